//! Thresholding inside a solver's loop, in one pass over memory an iteration.

use std::ops::Range;

use faer::{Accum, Mat, MatMut, MatRef};

use super::{
    Route, Rule,
    factors::{Factors, orthonormalize},
    route::{Costs, block_width, vectors_to_deflate},
    sketch::{Panel, Probe, Sketcher, resized},
    spectrum::Spectrum,
};
use crate::{
    Dense, Real, Result, factor, memory,
    product::{beside, cast, multiply, multiply_into, project_out, scale_columns, scaled},
    random::Random,
};

/// Singular values within this share of the threshold may cross it, so the block holds them too.
const NEARLY_KEPT: f64 = 0.95;

/// With fewer rows, deflating costs more than the narrower Gram matrix saves.
const SMALLEST_DEFLATED: usize = 96;

/// How exact each thresholding must be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Accuracy {
    /// One block step a matrix, and in `f32` a Gram matrix good to 1e-4 of the threshold.
    /// For a solver whose matrices converge and that checks its own answer.
    Tracking,
    /// Steps until the answer moves by less than 1e-10 σ₁ (1e-5 σ₁ in `f32`), or else a direct
    /// route.
    Exact,
}

/// Thresholds a sequence of matrices M that have entries near 1. It is built for wide ones.
///
/// M is given as a function that writes any [panel](crate::panel) of it. Each iteration calls
/// [`solve`](Self::solve), which finds the thresholded matrix L in factored form, and then
/// [`sweep`](Self::sweep), which forms L a panel at a time, lets the solver update its state, and
/// reads the next M while it is still in cache.
///
/// ```
/// use core_linalg::threshold::{Accuracy, Rule, Thresholder};
/// use core_linalg::{panel, view};
///
/// let matrix = view::row_major(&[1.5_f64, 0.0, 0.0, 0.25], 2, 2)?;
/// let mut thresholder = Thresholder::<f64>::new(2, 2, Accuracy::Exact, 0);
/// thresholder.solve(Rule::Shrink(0.5), |entries, out| panel::read(matrix, entries, out, |x| x))?;
/// assert!(thresholder.values().len() == 1 && (thresholder.values()[0] - 1.0).abs() < 1e-10);
/// # Ok::<(), core_linalg::Error>(())
/// ```
pub struct Thresholder<T> {
    costs: Costs,
    accuracy: Accuracy,
    sketcher: Sketcher<T>,
    /// Whether the last sweep has already probed the matrix to be solved.
    sketched: bool,
    spectrum: Spectrum,
    /// The singular values of L.
    values: Vec<f64>,
    /// L = `expander` · `coefficients`.
    expander: Mat<T>,
    coefficients: Vec<T>,
    /// On the direct routes, `coefficients` is yet to be computed, as this times M.
    projector: Option<Mat<T>>,
    route: Route,
    random: Random,
}

impl<T: Real> Thresholder<T> {
    /// A thresholder that knows nothing yet.
    ///
    /// # Panics
    ///
    /// If M is empty.
    pub fn new(rows: usize, columns: usize, accuracy: Accuracy, seed: u64) -> Self {
        assert!(rows > 0 && columns > 0, "a thresholder takes no empty matrix");
        Self {
            costs: Costs { rows, columns },
            accuracy,
            sketcher: Sketcher::new(rows, columns),
            sketched: false,
            spectrum: Spectrum::unknown(rows),
            values: Vec::new(),
            expander: Mat::zeros(rows, 0),
            coefficients: Vec::new(),
            projector: None,
            route: Route::Gram,
            random: Random::new(seed),
        }
    }

    /// A thresholder in another precision that starts from this one's subspace.
    pub fn warm_start<U: Real>(self) -> Thresholder<U> {
        let fork = self.fork();
        drop(self);
        memory::return_freed();
        fork
    }

    /// The same, leaving this one as it is.
    pub fn fork<U: Real>(&self) -> Thresholder<U> {
        let fresh = Thresholder::new(self.costs.rows, self.costs.columns, self.accuracy, 0);
        let (spectrum, values) = (self.spectrum.clone(), self.values.clone());
        Thresholder { spectrum, values, random: self.random.clone(), ..fresh }
    }

    /// Tells that the rows of the first M are about orthogonal, with these falling lengths.
    pub fn expect_orthogonal_rows(&mut self, lengths: Vec<f64>) {
        let left = Mat::identity(self.costs.rows, self.costs.rows);
        self.spectrum = Spectrum { values: lengths, left, mixing: None };
    }

    /// Changes to [`Accuracy::Exact`]. Returns whether the last L may have been inexact.
    pub fn make_exact(&mut self) -> bool {
        self.sketched = false;
        let was_tracking =
            std::mem::replace(&mut self.accuracy, Accuracy::Exact) == Accuracy::Tracking;
        was_tracking && matches!(self.route, Route::Block(_))
    }

    /// The singular values of L, largest first.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// The route that gave L.
    pub fn route(&self) -> Route {
        self.route
    }

    /// Finds L for the matrix that `fill` writes.
    ///
    /// # Errors
    ///
    /// The matrix has an entry that is not finite, or whose square is not.
    pub fn solve(
        &mut self,
        rule: Rule,
        fill: impl Fn(Range<usize>, &mut [T]) + Sync,
    ) -> Result<()> {
        let (mut expected_rank, mut refinements) = (self.expected_rank(rule), 0);
        loop {
            if !std::mem::take(&mut self.sketched) {
                self.aim(rule, expected_rank, refinements)?;
                self.sketcher.read(&fill);
            }
            // Freed first, to keep the peak of memory low.
            (self.spectrum.left, self.expander) = (Mat::new(), Mat::new());
            self.spectrum = self.resolve(rule)?;
            self.values = rule.apply(&self.spectrum.values);
            expected_rank = self.expected_rank(rule);
            let done = match self.sketcher.probe() {
                Probe::Block(block) if self.values.len() == block.ncols() => {
                    expected_rank = 2 * block.ncols();
                    false
                }
                Probe::Block(block) if self.accuracy == Accuracy::Exact => {
                    refinements += 1;
                    let (block, tolerance) = (scaled(block.as_ref(), 1.0), T::EXACT_ENOUGH);
                    self.spectrum.has_settled(block.as_ref(), rule, tolerance)
                }
                Probe::Gram => self.spectrum.is_accurate_if_squared(rule),
                _ => true,
            };
            if done {
                tracing::trace!(route = ?self.route, rank = self.values.len(), "thresholded");
                self.prepare_expansion();
                return Ok(());
            }
        }
    }

    fn expected_rank(&self, rule: Rule) -> usize {
        match rule {
            Rule::Shrink(threshold) => {
                Rule::Shrink(NEARLY_KEPT * threshold).apply(&self.spectrum.values).len()
            }
            Rule::Truncate { rank, .. } => rank,
        }
    }

    /// Chooses the route of the next pass.
    fn aim(&mut self, rule: Rule, rank: usize, steps_taken: usize) -> Result<()> {
        self.sketcher.forget_probe();
        let probe = if steps_taken < self.costs.affordable_block_steps(rank) {
            let mut block = self.warm_block(block_width(rank));
            if self.accuracy == Accuracy::Exact {
                block = factor::qr(block.as_ref())?.q;
            }
            Probe::Block(cast(block))
        } else if let Some(count) = self.deflation(rule) {
            Probe::DeflatedGram(scaled(self.spectrum.left.subcols(0, count), 1.0))
        } else if self.spectrum.is_accurate_if_squared(rule) {
            Probe::Gram
        } else {
            Probe::Triangle
        };
        self.sketcher.aim(probe);
        Ok(())
    }

    /// The vectors to deflate, if M·Mᵀ may be formed in `f32` at twice the speed.
    fn deflation(&self, rule: Rule) -> Option<usize> {
        let Spectrum { values, mixing, .. } = &self.spectrum;
        let allowed =
            T::EPS > f64::EPSILON && self.accuracy == Accuracy::Tracking && mixing.is_none();
        let allowed = allowed
            && self.costs.rows >= SMALLEST_DEFLATED
            && self.spectrum.is_accurate_if_squared(rule);
        vectors_to_deflate(values, rule.cut(values)).filter(|_| allowed)
    }

    /// The last left vectors, filled up with random ones.
    fn warm_block(&mut self, width: usize) -> Mat<f64> {
        let known = self.spectrum.left.subcols(0, width.min(self.spectrum.left.ncols()));
        let mut fresh = self.random.normal_matrix(known.nrows(), width - known.ncols());
        project_out(known, &mut fresh);
        beside(known, fresh.as_ref())
    }

    fn resolve(&mut self, rule: Rule) -> Result<Spectrum> {
        match self.sketcher.probe() {
            Probe::Block(block) => {
                self.route = Route::Block(block.ncols());
                let image = self.sketcher.image();
                Spectrum::from_block(self.sketcher.gram().as_ref(), image, rule, T::EPS)
            }
            Probe::Gram => {
                self.route = Route::Gram;
                Spectrum::from_gram(self.sketcher.gram().as_ref())
            }
            Probe::DeflatedGram(leading) => {
                self.route = Route::Gram;
                let leading = scaled(leading.as_ref(), 1.0);
                Spectrum::from_deflated_gram(self.sketcher.image().as_ref(), leading.as_ref())
            }
            Probe::Triangle | Probe::Nothing => {
                self.route = Route::Dense;
                Spectrum::from_triangles(self.sketcher.triangles().as_ref())
            }
        }
    }

    fn prepare_expansion(&mut self) {
        let left = self.spectrum.left.subcols(0, self.values.len());
        if let Some(mixing) = &self.spectrum.mixing {
            let weighted: Mat<f64> = scale_columns(mixing.transpose(), &self.values);
            self.expander = cast(multiply(left, weighted.transpose()));
            self.projector = None;
            std::mem::swap(&mut self.coefficients, &mut self.sketcher.projection);
        } else {
            let pairs = self.values.iter().zip(&self.spectrum.values);
            let shares: Vec<f64> = pairs.map(|(kept, value)| kept / value).collect();
            self.expander = scale_columns(left, &shares);
            self.projector = Some(scaled(left.transpose(), 1.0));
        }
    }

    /// One pass that forms L and updates `state`: column-major matrices, each as wide as M.
    ///
    /// For each panel, `fill(entries, state, m)` writes M as `solve` saw it, if the route needs it,
    /// and then `advance(entries, state, l)` takes L and updates the state. If a `next` rule is given,
    /// `advance` also writes the next M over L, and the next `solve` starts without a pass of its
    /// own. Returns what `advance` returned, in panel order.
    ///
    /// # Errors
    ///
    /// None that follow a successful `solve`.
    pub fn sweep<R: Send, const COUNT: usize>(
        &mut self,
        state: [&mut [T]; COUNT],
        next: Option<Rule>,
        fill: impl Fn(Range<usize>, [&[T]; COUNT], &mut [T]) + Sync,
        advance: impl Fn(Range<usize>, [&mut [T]; COUNT], &mut [T]) -> R + Sync,
    ) -> Result<Vec<R>> {
        match next {
            Some(rule) => self.aim(rule, self.expected_rank(rule), 0)?,
            None => self.sketcher.aim(Probe::Nothing),
        }
        self.sketched = next.is_some();
        Ok(self.pass(state, fill, |entries, state, [expander, coefficients], values| {
            let (rows, width) = (expander.nrows(), coefficients.ncols());
            let low_rank = MatMut::from_column_major_slice_mut(values, rows, width);
            multiply_into(low_rank, Accum::Replace, expander, coefficients);
            advance(entries, state, values)
        }))
    }

    /// A sweep that only writes L into `out`, column by column. `fill` is that of `solve`.
    ///
    /// # Errors
    ///
    /// None that follow a successful `solve`.
    pub fn expand_into(
        &mut self,
        out: &mut [T],
        fill: impl Fn(Range<usize>, &mut [T]) + Sync,
    ) -> Result<()> {
        let keep = |_, [out]: [&mut [T]; 1], low_rank: &mut [T]| out.copy_from_slice(low_rank);
        self.sweep([out], None, |entries, _, target| fill(entries, target), keep).map(drop)
    }

    /// Completes the factors of L without forming it, in place of a sweep.
    pub(super) fn project(&mut self, fill: impl Fn(Range<usize>, &mut [T]) + Sync) {
        self.sketcher.aim(Probe::Nothing);
        self.pass([], |entries, [], out| fill(entries, out), |_, [], _, _| ());
    }

    /// Completes the two factors of each panel of L and gives them to `visit`.
    fn pass<R: Send, const COUNT: usize>(
        &mut self,
        state: [&mut [T]; COUNT],
        fill: impl Fn(Range<usize>, [&[T]; COUNT], &mut [T]) + Sync,
        visit: impl Fn(Range<usize>, [&mut [T]; COUNT], [MatRef<'_, T>; 2], &mut [T]) -> R + Sync,
    ) -> Vec<R> {
        let (Costs { rows, columns }, lane_width) = (self.costs, self.sketcher.lane_width());
        let (expander, projector) = (self.expander.as_ref(), self.projector.take());
        let coefficients = resized(&mut self.coefficients, expander.ncols(), columns);
        let heights = state.each_ref().map(|matrix| matrix.len() / columns);
        let mut chunks =
            state.map(|matrix| matrix.chunks_mut(lane_width * (matrix.len() / columns)));
        let next_lane = |_| chunks.each_mut().map(|chunks| chunks.next().unwrap_or_default());
        let states: Vec<_> = (0..columns.div_ceil(lane_width)).map(next_lane).collect();
        let shares = states.into_iter().zip(super::sketch::column_chunks(coefficients, lane_width));

        self.sketcher.pass(shares, |(unvisited, coefficients), panel| {
            let Panel { entries, columns_in_lane: columns, values } = panel;
            let state: [_; COUNT] = std::array::from_fn(|k| {
                unvisited[k].split_off_mut(..columns.len() * heights[k]).unwrap_or_default()
            });
            let mut coefficients = coefficients.as_mut().get_mut(.., columns);
            if let Some(projector) = &projector {
                fill(entries.clone(), state.each_ref().map(|matrix| &**matrix), values);
                let target = MatRef::from_column_major_slice(values, rows, coefficients.ncols());
                multiply_into(coefficients.as_mut(), Accum::Replace, projector.as_ref(), target);
            }
            visit(entries, state, [expander, coefficients.as_ref()], values)
        })
    }

    /// The SVD of the L that the last sweep formed.
    ///
    /// # Errors
    ///
    /// None that follow a successful `solve`.
    pub fn into_factors(self) -> Result<Factors<T>> {
        let Self { costs, spectrum, values, mut coefficients, expander, sketcher, .. } = self;
        drop(sketcher);
        let (rank, height) = (values.len(), expander.ncols());
        if rank > 0 {
            let mixing = spectrum.mixing.unwrap_or_else(|| Mat::identity(rank, rank));
            orthonormalize(&mut coefficients, mixing.subrows(0, rank), costs.columns)?;
        }
        for column in (1..costs.columns).filter(|_| rank < height) {
            coefficients.copy_within(column * height..column * height + rank, column * rank);
        }
        coefficients.truncate(rank * costs.columns);
        coefficients.shrink_to_fit();
        let left = Dense::copy_of(spectrum.left.subcols(0, rank));
        let right = Dense::from_columns(coefficients, rank, costs.columns).transposed();
        Ok(Factors { left, values, right })
    }
}
