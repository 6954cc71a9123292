//! Runs a splitting until a duality gap proves its answer.
//!
//! An answer that fits much of the data exactly is then refined for as long as that goes quickly.
//! Large problems run in `f32` where its rounding cannot matter, and go on in `f64` if it does,
//! or to refine.

use core_linalg::{
    Error, Monitor, Real, Report, Result, Stop,
    faer::ColRef,
    threshold::{Factors, Thresholder},
};

use super::{
    ErrorModel, Problem,
    fit::{Proof, Solution},
    general::General,
    guess::Guess,
    reduced::Reduced,
};
use crate::steps::Steps;

/// The solver aims a little inside the tolerance, to leave room for rounding.
const MARGIN: f64 = 0.95;
/// A gap proves little of Z if errors that no Z can explain dominate the objective, so the relative
/// steps must also be within this multiple of the tolerance.
const UNREST_PER_GAP: f64 = 30.0;
/// Under too small a penalty the multiplier dwarfs W, so past this multiple W is the yardstick.
const LARGEST_MULTIPLIER: f64 = 10.0;
/// The relative steps at which an exact answer is done, as a share of the tolerance.
const EXACT_PER_GAP: f64 = 1e-4;
/// Past this multiple of the data's ε its rounding would be solved for as noise.
const EXACT_PER_EPS: f64 = 8.0;
/// Refining ends when this many iterations have not halved the steps, and the search when this
/// many have been only rounding.
const PATIENCE: usize = 10;
/// The error of an exact answer is within this multiple of its relative steps.
const ERROR_PER_UNREST: f64 = 30.0;
/// Below this many entries `f32` saves less than changing precision costs.
const SMALLEST_FOR_F32: usize = 1 << 15;
/// `f32` gets no more iterations than this, in case its rounding is what keeps the gap open.
const MOST_F32_ITERATIONS: usize = 200;
/// A larger λ would overflow.
const LARGEST_LAMBDA: f64 = 1e100;

/// One way to split the problem for alternating directions, in one precision.
pub(super) trait Splitting {
    /// The usual gap over the relative steps.
    const GAP_PER_UNREST: f64;

    fn step(&mut self) -> Result<Progress>;

    /// The objective at the last iterate, and a lower bound on every objective.
    fn prove(&self) -> Result<(f64, f64)>;

    /// Thresholds exactly from now on. Returns whether that may change anything.
    fn make_exact(&mut self) -> bool;

    fn to_warm(&self) -> Warm;

    /// The SVD of the last iterate.
    fn into_factors(self) -> Result<Factors<f64>>;
}

/// What one iteration did.
#[derive(Clone, Copy, Debug)]
pub(super) struct Progress {
    /// The size of the steps, relative to the multipliers.
    pub(super) unrest: f64,
    pub(super) is_only_rounding: bool,
    /// Whether far more of the data has no error than chance would allow.
    pub(super) fits_exactly: bool,
    pub(super) rank: usize,
}

impl Progress {
    /// From the steps of each constraint and the singular values of its two sides, W's first.
    pub(super) fn new<W: Real>(blocks: &[(Steps, &[f64])], scale: f64, fits_exactly: bool) -> Self {
        let is_rounding = |(steps, values): &(Steps, &[f64])| {
            steps.are_within(Steps::rounding::<W>(), ColRef::from_slice(values).norm_l2())
        };
        let (steps, values) = blocks[0];
        let beside_w =
            steps.fit / (LARGEST_MULTIPLIER * ColRef::from_slice(values).norm_l2().max(scale));
        Self {
            unrest: blocks.iter().map(|(steps, _)| steps.unrest()).fold(beside_w, f64::max),
            is_only_rounding: blocks.iter().all(is_rounding),
            fits_exactly,
            rank: values.len(),
        }
    }
}

/// All that a splitting needs to go on in another precision or with another λ.
pub(super) struct Warm {
    pub(super) matrices: Vec<Vec<f64>>,
    pub(super) penalties: Vec<f64>,
    pub(super) thresholder: Thresholder<f64>,
}

/// Where a splitting starts.
pub(super) struct Start<'a> {
    pub(super) lambda: f64,
    pub(super) seed: u64,
    pub(super) guess: &'a Guess,
    pub(super) warm: Option<Warm>,
}

pub(super) fn solve<T: Real>(
    problem: &Problem<'_, T>,
    lambda: f64,
    tolerance: f64,
    seed: u64,
    mut warm: Option<&mut Option<Warm>>,
    monitor: &mut Monitor<'_>,
) -> Result<Solution> {
    if lambda > LARGEST_LAMBDA {
        return Err(Error::Numerical("lambda is over 1e100 times too large for this data".into()));
    }
    let guess = Guess::new(problem, lambda);
    let suits_f32 = problem.rank() * problem.count() >= SMALLEST_FOR_F32
        && 8.0 * f32::EPS * guess.sensitivity <= tolerance;
    let last = warm.as_mut().and_then(|kept| kept.take());
    let mut start = Start { lambda, seed, guess: &guess, warm: last };
    let mut search = Search::new(MARGIN * tolerance, warm, T::EPS);
    if suits_f32 {
        match search.run_in::<T, f32>(problem, start, monitor)? {
            Outcome::Done(solution) => return Ok(solution),
            Outcome::TooNarrow(warm) => {
                start = Start { lambda, seed, guess: &guess, warm: Some(warm) }
            }
        }
    }
    match search.run_in::<T, f64>(problem, start, monitor)? {
        Outcome::Done(solution) => Ok(solution),
        Outcome::TooNarrow(_) => unreachable!("nothing is wider than f64"),
    }
}

#[expect(clippy::large_enum_variant, reason = "a fit makes two at most")]
enum Outcome {
    Done(Solution),
    TooNarrow(Warm),
}

/// All that carries over from one precision to the next.
struct Search<'a> {
    tolerance: f64,
    /// The relative steps at which an exact answer is done.
    exact_unrest: f64,
    /// Takes the last state, for the next λ.
    warm: Option<&'a mut Option<Warm>>,
    bound: f64,
    /// The gap over the relative steps at the last proof, and its iteration.
    last_proof: Option<(f64, usize)>,
    /// While refining: the relative steps when they last halved, and that iteration.
    last_halving: Option<(f64, usize)>,
}

impl<'a> Search<'a> {
    fn new(tolerance: f64, warm: Option<&'a mut Option<Warm>>, data_eps: f64) -> Self {
        let exact_unrest = (EXACT_PER_GAP * tolerance).max(EXACT_PER_EPS * data_eps);
        Self { tolerance, exact_unrest, warm, bound: 0.0, last_proof: None, last_halving: None }
    }

    fn run_in<T: Real, W: Real>(
        &mut self,
        problem: &Problem<'_, T>,
        start: Start<'_>,
        monitor: &mut Monitor<'_>,
    ) -> Result<Outcome> {
        if problem.errors == ErrorModel::Entries {
            self.run::<W, _>(General::<T, W>::new(problem, start), monitor)
        } else {
            self.run::<W, _>(Reduced::<T, W>::new(problem, start), monitor)
        }
    }

    fn run<W: Real, S: Splitting>(
        &mut self,
        mut splitting: S,
        monitor: &mut Monitor<'_>,
    ) -> Result<Outcome> {
        let is_widest = W::EPS == f64::EPSILON;
        let mut stuck_for = 0;
        loop {
            let progress = splitting.step()?;
            let budget = monitor.step(progress.unrest, self.tolerance, Some(progress.rank));
            let iteration = monitor.iterations();
            tracing::trace!(precision = W::NAME, ?progress);

            let stuck = progress.is_only_rounding;
            stuck_for = if stuck { stuck_for + 1 } else { 0 };
            let must_prove = budget.is_some() || stuck;
            let proven = (must_prove || self.is_proof_due::<S>(progress, iteration))
                && self.prove(&splitting, progress, iteration)?;
            let refine = proven && self.should_refine(progress, iteration) && budget.is_none();
            // A block can overlook a singular value just above the threshold, and then nothing moves.
            let settled = stuck || progress.unrest < self.exact_unrest;
            let stalled = !proven && settled && !splitting.make_exact() && stuck_for > PATIENCE;

            let converged = proven && (!refine || (stuck && is_widest));
            let stop = converged.then_some(Stop::Converged).or(budget);
            if let Some(stop) = stop.or(stalled.then_some(Stop::Stalled)) {
                return self.finish(splitting, progress, monitor.report(stop, progress.unrest));
            }
            if !is_widest && (refine || stuck || iteration >= MOST_F32_ITERATIONS) {
                return Ok(Outcome::TooNarrow(splitting.to_warm()));
            }
        }
    }

    /// A proof can cost several iterations, so it is tried only when it is likely to end the search.
    fn is_proof_due<S: Splitting>(&mut self, progress: Progress, iteration: usize) -> bool {
        if self.last_halving.is_some() && self.should_refine(progress, iteration) {
            return false;
        }
        let (gap_per_unrest, then) = self.last_proof.unwrap_or((S::GAP_PER_UNREST, iteration));
        let is_overdue = iteration > then + then / 4 + 2;
        progress.unrest <= UNREST_PER_GAP * self.tolerance
            && (is_overdue || gap_per_unrest * progress.unrest <= self.tolerance)
    }

    /// Raises the bound, and tells whether it proves the last iterate.
    fn prove(
        &mut self,
        splitting: &impl Splitting,
        progress: Progress,
        iteration: usize,
    ) -> Result<bool> {
        let (objective, bound) = splitting.prove()?;
        self.bound = self.bound.max(bound);
        let gap = (objective - self.bound) / objective;
        tracing::debug!(gap, "tried a proof");
        self.last_proof = Some((gap / progress.unrest, iteration));
        Ok(gap <= self.tolerance)
    }

    fn should_refine(&mut self, progress: Progress, iteration: usize) -> bool {
        if !progress.fits_exactly || progress.unrest <= self.exact_unrest {
            return false;
        }
        let (unrest, then) = self.last_halving.get_or_insert((progress.unrest, iteration));
        if progress.unrest <= *unrest / 2.0 {
            (*unrest, *then) = (progress.unrest, iteration);
        }
        iteration < *then + PATIENCE
    }

    fn finish(
        &mut self,
        splitting: impl Splitting,
        progress: Progress,
        report: Report,
    ) -> Result<Outcome> {
        if let Some(warm) = &mut self.warm {
            **warm = Some(splitting.to_warm());
        }
        let is_exact = progress.fits_exactly
            && (progress.is_only_rounding || progress.unrest <= self.exact_unrest);
        let accuracy =
            if is_exact { ERROR_PER_UNREST * progress.unrest.max(self.exact_unrest) } else { 0.0 };
        let proof = Proof::Bound { value: self.bound, accuracy };
        Ok(Outcome::Done(Solution { factors: splitting.into_factors()?, proof, report }))
    }
}
