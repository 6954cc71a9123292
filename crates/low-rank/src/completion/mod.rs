//! Matrix completion: the settings, and the choice of solver.

mod certificate;
mod completed;
mod coverage;
mod directions;
mod factors;
mod fixed_rank;
mod input;
mod known;
mod model;
mod nuclear;
mod selection;
mod solution;

use core_linalg::{Control, Matrix, Monitor, Real, Result, Sparse, check, random::DEFAULT_SEED};
use serde::{Deserialize, Serialize};

pub use completed::Completed;
use fixed_rank::{Accuracy, FixedRank};
use input::Input;
use known::Known;
pub use model::CompletionModel;
use nuclear::{Goal, Nuclear};
use solution::Solution;

/// Well-sampled data takes about 10 sweeps, real data a few hundred, and a tiny λ thousands.
const DEFAULT_ITERATIONS: usize = 20_000;
const DEFAULT_GAP: f64 = 1e-4;
/// The relative residual at which data counts as exactly low rank, if its type has the digits.
const DEFAULT_RESIDUAL: f64 = 5e-7;
/// The same where entries are few for the rank: the unknown ones are then far less accurate.
const CROWDED_RESIDUAL: f64 = 1e-8;
/// A relative step below this is rounding.
const LEAST_STEP: f64 = 1e-12;

/// Settings for matrix completion.
///
/// Given some entries of X (samples x features), it finds L of low rank that is close to them. With
/// P keeping the known entries and ‖L‖\* the sum of the singular values:
///
/// | Set | L has |
/// | --- | --- |
/// | [`lambda`](Self::lambda) | The least ½‖P(X − L)‖² + λ‖L‖\*, with a proven gap |
/// | [`rank`](Self::rank) | At most that rank and the least ‖P(X − L)‖, under a ridge that follows the noise |
/// | Both | The least of the first objective, at no more than that rank |
/// | Neither | The rank at which it fits exactly, or else the rank or λ that best predicts held-out entries |
///
/// ```
/// use low_rank::{Completion, Mat};
///
/// let table = Mat::from_fn(6, 6, |i, j| if i == j { f64::NAN } else { ((i + 1) * (j + 1)) as f64 });
/// let completed = Completion::new().fit(&table)?;
/// assert_eq!(completed.rank(), 1);
/// assert!((completed.predict(&[(4, 4)])?[0] - 25.0).abs() < 1e-4);
/// # Ok::<(), low_rank::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct Completion {
    rank: Option<usize>,
    lambda: Option<f64>,
    tolerance: Option<f64>,
    max_iterations: Option<usize>,
    seed: u64,
}

impl Default for Completion {
    fn default() -> Self {
        Self::new()
    }
}

impl Completion {
    /// The default settings, which need no tuning.
    pub fn new() -> Self {
        Self { rank: None, lambda: None, tolerance: None, max_iterations: None, seed: DEFAULT_SEED }
    }

    /// The highest rank of L. Components that are no stronger than the noise are left out.
    pub fn rank(self, rank: usize) -> Self {
        Self { rank: Some(rank), ..self }
    }

    /// The weight of the nuclear norm, in the data's unit. More of it gives a lower rank.
    ///
    /// With noise of standard deviation σ in a share p of the entries, σ√p (√samples + √features)
    /// keeps the noise out of L, and about half of that predicts best.
    pub fn lambda(self, lambda: f64) -> Self {
        Self { lambda: Some(lambda), ..self }
    }

    /// With a λ, the gap to reach: 1e-4 by default, or 1e-3 for a λ chosen on held-out entries.
    ///
    /// With a rank, the relative residual at which the data is exact: 5e-7 by default, or in `f64`
    /// 1e-8 with under five entries for each unknown. If it is set, a fit to noisy data also goes on
    /// until its relative step is this small.
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance: Some(tolerance), ..self }
    }

    /// Returns the iterate reached after this many sweeps. Without it, running past 20,000 is an
    /// error.
    pub fn max_iterations(self, count: usize) -> Self {
        Self { max_iterations: Some(count), ..self }
    }

    /// The seed of the starting vectors, and of the choice of held-out entries.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Completes `data` (samples x features), in which NaN marks an unknown entry.
    ///
    /// # Errors
    ///
    /// The data has no known entry or an infinite one, a setting is out of range, or the solver
    /// does not converge.
    pub fn fit<T: Real>(&self, data: impl Matrix<T>) -> Result<Completed<T>> {
        self.fit_with(data, Control::idle())
    }

    /// [`fit`](Self::fit) with progress, cancellation or a time limit.
    ///
    /// # Errors
    ///
    /// As for `fit`.
    pub fn fit_with<T: Real>(
        &self,
        data: impl Matrix<T>,
        control: &Control<'_>,
    ) -> Result<Completed<T>> {
        self.fit_sparse_with(&Sparse::from_observed(data.as_mat_ref())?, control)
    }

    /// Completes `data`, in which an absent entry is unknown. It is never made dense.
    ///
    /// # Errors
    ///
    /// As for [`fit`](Self::fit), or a stored entry is NaN.
    pub fn fit_sparse<T: Real>(&self, data: &Sparse<T>) -> Result<Completed<T>> {
        self.fit_sparse_with(data, Control::idle())
    }

    /// [`fit_sparse`](Self::fit_sparse) with progress, cancellation or a time limit.
    ///
    /// # Errors
    ///
    /// As for `fit_sparse`.
    pub fn fit_sparse_with<T: Real>(
        &self,
        data: &Sparse<T>,
        control: &Control<'_>,
    ) -> Result<Completed<T>> {
        self.tolerance.map(check::tolerance).transpose()?;
        self.lambda.map(|lambda| check::positive("lambda", lambda)).transpose()?;
        let mut monitor =
            Monitor::start("matrix completion", control, self.max_iterations, DEFAULT_ITERATIONS)?;
        let input = Input::new(data)?;
        self.rank.map(|rank| check::rank(rank, data.shape())).transpose()?;

        let [exact, exact_if_crowded] = [DEFAULT_RESIDUAL, CROWDED_RESIDUAL]
            .map(|default| self.tolerance.unwrap_or(default.max(8.0 * T::EPS)));
        let accuracy = Accuracy { exact, exact_if_crowded, step: self.tolerance.unwrap_or(1.0) };
        let solution = self.solve(&input.known, input.scale, accuracy, &mut monitor)?;
        let completed = Completed::assemble(&input, solution, self, &monitor)?;
        monitor.finish(completed.report().clone(), completed)
    }

    fn solve(
        &self,
        known: &Known,
        scale: f64,
        accuracy: Accuracy,
        monitor: &mut Monitor<'_>,
    ) -> Result<Solution> {
        let gap = self.tolerance.unwrap_or(DEFAULT_GAP);
        match (self.lambda, self.rank) {
            (Some(lambda), rank) => {
                let most_rank = rank.unwrap_or(known.short_side());
                let lambda = (lambda / scale).clamp(f64::MIN_POSITIVE, f64::MAX);
                let goal = Goal { lambda, most_rank, gap, proven: true };
                let mut solver = Nuclear::new(known, self.seed)?;
                let flow = solver.solve(goal, monitor);
                solver.into_solution(goal, flow)
            }
            (None, Some(rank)) => {
                let mut solver = FixedRank::new(known, accuracy, self.seed);
                let flow = solver.rough(rank, monitor).and_then(|()| solver.polish(rank, monitor));
                solver.into_solution(flow)
            }
            (None, None) => selection::solve(known, accuracy, self.tolerance, self.seed, monitor),
        }
    }
}
