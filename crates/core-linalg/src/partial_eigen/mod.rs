//! A few eigenpairs of a symmetric operator, by subspace iteration with a Chebyshev filter (Zhou and
//! Saad 2007).
//!
//! Each iteration applies to a block a polynomial of A that is small on the unwanted part of the
//! spectrum and steep beyond it, and takes the best pairs in the span of the result. The block is
//! wider than the count, so repeated eigenvalues are found as readily as simple ones.

mod filter;
mod ritz;

use faer::Mat;

use crate::{
    Control, Error, Monitor, Operator, Real, Report, Result, Stop, check,
    factor::{self, Eigen},
    gather::Block,
    product::scaled,
    random::DEFAULT_SEED,
    simd::Padded,
};
use filter::Filter;
use ritz::{Oriented, Pairs};

/// Vectors beyond the count, so that convergence does not hang on the gap right after it.
const SPARE_VECTORS: usize = 4;
/// Up to this size, or four times the block's width, a dense solver is faster.
const DENSE_SIZE: usize = 64;
const DEFAULT_ITERATIONS: usize = 1000;

/// Settings for a partial eigendecomposition of a dense, sparse or matrix-free symmetric operator.
///
/// The report's residual is the largest ‖Av − λv‖ / ‖A‖.
///
/// ```
/// use core_linalg::{PartialEigen, Sparse};
///
/// let twice_each: Vec<_> = (0..500).map(|i| (i, i, (i / 2) as f64)).collect();
/// let matrix = Sparse::from_triplets((500, 500), &twice_each)?;
/// let (eigen, report) = PartialEigen::smallest(4).solve(&matrix)?;
/// assert!(report.converged() && (eigen.values[3] - 1.0).abs() < 1e-10);
/// # Ok::<(), core_linalg::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct PartialEigen {
    count: usize,
    /// 1 for the largest values, and −1 for the smallest.
    sign: f64,
    bounds: Option<(f64, f64)>,
    tolerance: Option<f64>,
    angle: f64,
    max_iterations: Option<usize>,
    seed: u64,
}

impl PartialEigen {
    /// Asks for the `count` largest eigenvalues, by value and not by magnitude, largest first.
    pub fn largest(count: usize) -> Self {
        let (bounds, tolerance, max_iterations) = (None, None, None);
        Self { count, sign: 1.0, bounds, tolerance, angle: 0.0, max_iterations, seed: DEFAULT_SEED }
    }

    /// Asks for the `count` smallest, smallest first.
    pub fn smallest(count: usize) -> Self {
        Self { sign: -1.0, ..Self::largest(count) }
    }

    /// An interval that holds the whole spectrum. By default a few Lanczos steps find one.
    pub fn bounds(self, lowest: f64, highest: f64) -> Self {
        Self { bounds: Some((lowest, highest)), ..self }
    }

    /// The largest ‖Av − λv‖ / ‖A‖ to accept. The default is 1e-10, or 1e-5 in `f32`.
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance: Some(tolerance), ..self }
    }

    /// Also accepts a vector that is estimated to lie within this angle of an eigenspace: its
    /// residual over its value's distance from the last value in the block.
    pub fn angle(self, radians: f64) -> Self {
        Self { angle: radians, ..self }
    }

    /// Returns the pairs found after this many filters, converged or not.
    pub fn max_iterations(self, count: usize) -> Self {
        Self { max_iterations: Some(count), ..self }
    }

    /// The seed of the starting block.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The pairs and their evidence.
    ///
    /// # Errors
    ///
    /// A setting is out of range, the operator is not square or not symmetric, a product is not
    /// finite, or the default 1,000 iterations run out.
    pub fn solve<T: Real>(&self, operator: &impl Operator<T>) -> Result<(Eigen<T>, Report)> {
        self.solve_with(operator, Control::idle())
    }

    /// [`solve`](Self::solve) under a [`Control`].
    ///
    /// # Errors
    ///
    /// As for `solve`.
    pub fn solve_with<T: Real>(
        &self,
        operator: &impl Operator<T>,
        control: &Control<'_>,
    ) -> Result<(Eigen<T>, Report)> {
        let (size, columns) = operator.shape();
        check::size("the number of columns of a symmetric matrix", columns, size)?;
        check::count("the number of eigenvalues", self.count, size)?;
        check::not_negative("angle", self.angle)?;
        let tolerance = check::tolerance(self.tolerance.unwrap_or(T::EXACT_ENOUGH))?;
        if let Some((low, high)) = self.bounds.filter(|b| !(b.0 < b.1 && (b.1 - b.0).is_finite())) {
            return Err(Error::parameter("bounds", (low, high), "finite and rising"));
        }
        let mut monitor =
            Monitor::start("the eigensolver", control, self.max_iterations, DEFAULT_ITERATIONS)?;

        let recur = |block: &Block, weights, out: &mut Block| operator.recur(block, weights, out);
        let oriented = Oriented::new(&recur, size, self.sign, self.bounds, self.seed)?;
        let (pairs, report) = self.iterate(&oriented, tolerance, &mut monitor)?;
        let values =
            pairs.values[..self.count].iter().map(|value| value / oriented.factor).collect();
        let vectors: Mat<T> = scaled(pairs.vectors.view().subcols(0, self.count), 1.0);
        monitor.finish(report.clone(), (Eigen { values, vectors }, report))
    }

    fn iterate(
        &self,
        operator: &Oriented<'_>,
        tolerance: f64,
        monitor: &mut Monitor<'_>,
    ) -> Result<(Pairs, Report)> {
        let spare = SPARE_VECTORS.max(self.count / 4);
        let width = (self.count + spare).next_multiple_of(Padded::<f64>::LINE);
        if operator.size <= DENSE_SIZE.max(4 * width) {
            return self.solve_densely(operator, monitor);
        }
        let mut pairs = Pairs::in_span_of(operator.random_block(width), operator)?;
        let mut filter = Filter::new(operator.bounds);
        loop {
            let (wanted, last) = (&pairs.values[..self.count], pairs.values[width - 1]);
            let allowed =
                |value: f64| (tolerance * operator.norm()).max(self.angle * (value - last));
            let excess = |(value, residual): (&f64, &f64)| residual / allowed(*value);
            let shortfall = wanted.iter().zip(&pairs.residuals).map(excess).fold(0.0, f64::max);
            let residual =
                pairs.residuals[..self.count].iter().fold(0.0, |a, &b| b.max(a)) / operator.norm();

            let budget = monitor.step(residual, residual / shortfall, None);
            if let Some(stop) = (shortfall <= 1.0).then_some(Stop::Converged).or(budget) {
                return Ok((pairs, monitor.report(stop, residual)));
            }
            filter.aim(&pairs.values, self.count, shortfall);
            let block = filter.apply(operator, pairs.vectors, || monitor.exhausted().is_some());
            pairs = Pairs::in_span_of(block, operator)?;
        }
    }

    fn solve_densely(
        &self,
        operator: &Oriented<'_>,
        monitor: &mut Monitor<'_>,
    ) -> Result<(Pairs, Report)> {
        let identity = Block::from_fn(operator.size, operator.size, |i, j| f64::from(i == j));
        let matrix = operator.apply(&identity);
        let Eigen { values, vectors } =
            factor::symmetric_eigen(ritz::symmetric(matrix.view(), operator)?)?;
        let vectors = Block::copy_of(vectors.subcols(0, self.count));
        let pairs = Pairs::measured(values[..self.count].to_vec(), vectors, operator);
        let residual = pairs.residuals.iter().fold(0.0, |a, &b| b.max(a)) / operator.norm();
        monitor.advance(1.0, residual);
        Ok((pairs, monitor.report(Stop::Converged, residual)))
    }
}
