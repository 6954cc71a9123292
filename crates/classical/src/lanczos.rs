//! The largest eigenpairs of a covariance or a kernel, by block Lanczos with thick restarts.
//!
//! Such spectra fall quickly, so keeping every block takes far fewer products than the filter of
//! [`PartialEigen`](core_linalg::PartialEigen), which is made for the flat ends of graphs' spectra.

use core_linalg::{
    Control, Mat, MatRef, Monitor, Report, Result, Stop,
    factor::{self, Eigen},
    faer::Accum,
    product::{beside, multiply, multiply_into, scaled},
    random::Random,
};

use crate::algebra::{cross, largest, times_narrow};

pub(crate) const DEFAULT_ITERATIONS: usize = 1000;
/// Vectors beyond the count, so that convergence does not hang on the gap right after it.
const SPARE: usize = 4;
/// Narrow blocks need about half as many products in all, and below this width they are slow.
const NARROWEST: usize = 24;
/// Eigenvalues this close, for their size, may be copies of one.
const ALIKE: f64 = 1e-4;
/// The blocks that the basis holds before it restarts, and how many it then keeps.
const BLOCKS: (usize, usize) = (10, 3);
/// For a dense matrix, a full decomposition is faster below this many blocks, or after as many steps.
const DENSE_BLOCKS: usize = 24;

pub(crate) type Product<'a> = &'a dyn Fn(MatRef<'_, f64>) -> Mat<f64>;

/// A pair is accepted if ‖Av − λv‖ ≤ `relative` · |λ| + `floor` · ‖A‖.
#[derive(Clone, Copy)]
pub(crate) struct Lanczos {
    pub(crate) count: usize,
    pub(crate) relative: f64,
    pub(crate) floor: f64,
    pub(crate) seed: u64,
}

impl Lanczos {
    pub(crate) fn exact(count: usize) -> Self {
        Self { count, relative: 1e-10, floor: 1e-14, seed: 0 }
    }

    pub(crate) fn width(&self) -> usize {
        (self.count + SPARE).next_multiple_of(8)
    }

    /// At least `count` pairs of a symmetric `matrix`. The result may `start` a like problem.
    pub(crate) fn of_dense(
        &self,
        matrix: MatRef<'_, f64>,
        start: Option<&Mat<f64>>,
    ) -> Result<Eigen<f64>> {
        let blocks = if start.is_some() { DENSE_BLOCKS / 4 } else { DENSE_BLOCKS };
        if matrix.nrows() > blocks * self.width() {
            let mut monitor = Monitor::start("Lanczos", Control::idle(), Some(DENSE_BLOCKS), 0)?;
            let product = |block: MatRef<'_, f64>| times_narrow(matrix.transpose(), block);
            let (eigen, report) =
                self.iterate(&product, (matrix.nrows(), self.width()), start, &mut monitor)?;
            if report.converged() {
                return Ok(eigen);
            }
        }
        factor::symmetric_eigen(matrix)
    }

    /// At least `count` pairs of the operator of this `size`.
    pub(crate) fn solve(
        &self,
        product: Product<'_>,
        size: usize,
        monitor: &mut Monitor<'_>,
    ) -> Result<(Eigen<f64>, Report)> {
        let narrow = (self.width() / 4).next_multiple_of(NARROWEST).min(self.width());
        let (eigen, report) = self.iterate(product, (size, narrow), None, monitor)?;
        // A block finds no more copies of an eigenvalue than it has vectors, so that many may hide more.
        let are_copies = |run: &[f64]| {
            let (first, last) = (run[0], run[narrow - 1]);
            last.abs() > self.floor * eigen.values[0].abs() && first - last <= ALIKE * first.abs()
        };
        if report.converged() && eigen.values[..self.count - 1].windows(narrow).any(are_copies) {
            return self.iterate(product, (size, self.width()), None, monitor);
        }
        Ok((eigen, report))
    }

    /// With blocks of `step` vectors. An iteration is as many products as the full width has.
    fn iterate(
        &self,
        product: Product<'_>,
        (size, step): (usize, usize),
        start: Option<&Mat<f64>>,
        monitor: &mut Monitor<'_>,
    ) -> Result<(Eigen<f64>, Report)> {
        let width = self.width();
        if size <= (BLOCKS.1 + 2) * width {
            let eigen =
                factor::symmetric_eigen(product(Mat::identity(size, size).as_ref()).as_ref())?;
            monitor.advance(1.0, 0.0);
            return Ok((eigen, monitor.report(Stop::Converged, 0.0)));
        }
        let room = (BLOCKS.0 * width).min(size - width);
        let (mut basis, mut projected) = (Mat::with_capacity(size, room), Mat::zeros(room, room));
        basis.resize_with(size, 0, |_, _| 0.0);
        let mut rest = match start {
            Some(start) => start.subcols(0, width).to_owned(),
            None => Random::new(self.seed).normal_matrix(size, step),
        };
        let mut block = orthonormal(basis.as_ref(), rest)?;
        let mut products = 0;
        loop {
            let (first, used) = (basis.ncols(), basis.ncols() + step);
            basis.resize_with(size, used, |i, j| block[(i, j - first)]);
            rest = product(block.as_ref());
            let overlaps = remove_span(basis.as_ref(), &mut rest);
            projected.get_mut(first..used, ..used).copy_from(overlaps.transpose());
            products += step;
            if used < width {
                block = orthonormal(basis.as_ref(), rest)?;
                continue;
            }
            let ritz = factor::symmetric_eigen(projected.get(..used, ..used))?;

            let (residual, shortfall) = self.judge(&ritz, rest.as_ref());
            let counts = products % width < step || shortfall <= 1.0;
            let budget =
                counts.then(|| monitor.step(residual, residual / shortfall, None)).flatten();
            if let Some(stop) = (shortfall <= 1.0).then_some(Stop::Converged).or(budget) {
                let vectors = multiply(basis.as_ref(), ritz.vectors.subcols(0, width));
                let eigen = Eigen { values: ritz.values[..width].into(), vectors };
                return Ok((eigen, monitor.report(stop, residual)));
            }
            block = orthonormal(basis.as_ref(), rest)?;
            if used + step > room {
                let kept = BLOCKS.1 * width;
                let best = multiply(basis.as_ref(), ritz.vectors.subcols(0, kept));
                basis.truncate(size, kept);
                basis.copy_from(best);
                projected.fill(0.0);
                (0..kept).for_each(|i| projected[(i, i)] = ritz.values[i]);
            }
        }
    }

    /// The largest residual over ‖A‖, and over what is allowed. Only the last block has a `rest`.
    fn judge(&self, ritz: &Eigen<f64>, rest: MatRef<'_, f64>) -> (f64, f64) {
        let norm = largest(ritz.values.iter().map(|value| value.abs())).max(f64::MIN_POSITIVE);
        let last = ritz.vectors.get(ritz.values.len() - rest.ncols().., ..self.count);
        let lengths =
            Vec::from_iter(multiply(rest, last).col_iter().map(|misfit| misfit.norm_l2()));
        let allowed =
            ritz.values.iter().map(|value| self.relative * value.abs() + self.floor * norm);
        let shortfall =
            largest(lengths.iter().zip(allowed).map(|(length, allowed)| length / allowed));
        (largest(lengths) / norm, shortfall)
    }
}

/// Takes the span of `basis` out of `block`, and returns their products.
fn remove_span(basis: MatRef<'_, f64>, block: &mut Mat<f64>) -> Mat<f64> {
    let overlaps = cross(basis, block.as_ref());
    multiply_into(block.as_mut(), Accum::Add, basis, scaled(overlaps.as_ref(), -1.0).as_ref());
    overlaps
}

/// Orthonormal columns beside `basis` that span `block`, from which it has been taken out once.
fn orthonormal(basis: MatRef<'_, f64>, mut block: Mat<f64>) -> Result<Mat<f64>> {
    let identity = Mat::<f64>::identity(block.ncols(), block.ncols());
    for round in 0..4 {
        if round > 0 {
            remove_span(basis, &mut block);
        }
        let gram = cross(block.as_ref(), block.as_ref());
        block =
            multiply(block.as_ref(), factor::inverse_cholesky(gram.as_ref(), 1e-13)?.transpose());
        if round > 0 && (gram - &identity).norm_l2() < 0.5 {
            return Ok(block);
        }
    }
    // The block has lost rank. Householder QR completes it regardless.
    Ok(factor::qr(beside(basis, block.as_ref()).as_ref())?.q.get(.., basis.ncols()..).to_owned())
}
