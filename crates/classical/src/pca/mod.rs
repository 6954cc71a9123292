//! Principal component analysis: the settings, and the choice of a solver.

mod dense;
mod incremental;
mod krylov;
mod missing;
mod model;

use core_linalg::{
    Control, Error, Matrix, Missing, Monitor, Real, Report, Result, Sparse, Stages, check,
    factor::Eigen, random::DEFAULT_SEED,
};
use serde::{Deserialize, Serialize};

use crate::{
    Moments,
    data::Data,
    frame::Frame,
    lanczos::Lanczos,
    moments::{Scatter, Summary, Weights},
};
pub use incremental::IncrementalPca;
pub use model::PcaModel;

/// Block Krylov wins once the shorter side exceeds this many blocks, each at least the second figure wide.
const KRYLOV_FROM: (usize, usize) = (40, 32);

/// What is done to the scores.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Whitening {
    /// Nothing: each has the variance of its component.
    #[default]
    None,
    /// Each has the variance 1.
    Pca,
    /// Those are turned back, so that there is one for each feature and they lie nearest to the data.
    Zca,
}

/// How the components are found, for n samples, d features and k components.
///
/// All but the last square the data. If that leaves a wanted component too few digits, the fit goes
/// on from `f32` to `f64`, and from there to QR.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PcaSolver {
    /// The cheapest for the shape.
    #[default]
    Automatic,
    /// From the d x d covariance, in n·d² steps.
    Covariance,
    /// From the n x n products of the samples, in n²·d steps.
    Gram,
    /// By block Lanczos to the tolerance, in about 40·n·d·k steps.
    Krylov,
    /// By QR and the SVD, at several times the cost of the first two.
    Qr,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Keep {
    All,
    Count(usize),
    Share(f64),
}

/// Settings for principal component analysis: the orthonormal V (components x features) for which
/// the scores (X − mean)·Vᵀ have the most variance.
///
/// ```
/// let line = classical::Mat::from_fn(5, 3, |i, j| [i as f64, 2.0 * i as f64, 7.0][j]);
/// let model = classical::Pca::new().whiten(classical::Whitening::Pca).fit(&line)?;
/// assert_eq!(model.components().nrows(), 1);
/// assert!((model.inverse_transform(&model.transform(&line)?)? - line).norm_max() < 1e-12);
/// # Ok::<(), classical::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct Pca {
    keep: Keep,
    center: bool,
    standardize: bool,
    whiten: Whitening,
    missing: Missing,
    solver: PcaSolver,
    tolerance: Option<f64>,
    max_iterations: Option<usize>,
    seed: u64,
}

impl Default for Pca {
    fn default() -> Self {
        let (standardize, whiten, missing, solver, tolerance, max_iterations) = Default::default();
        let (keep, center, seed) = (Keep::All, true, DEFAULT_SEED);
        Self { keep, center, standardize, whiten, missing, solver, tolerance, max_iterations, seed }
    }
}

/// The data as a solver sees it.
struct Problem {
    summary: Summary,
    frame: Frame,
    /// What 1 in the frame is as a score.
    unit: f64,
    /// The sum of all variances in the frame.
    total: f64,
    /// What the shape and the constant features allow.
    most: usize,
}

/// Variances in the frame, with their axes.
struct Axes {
    eigen: Eigen<f64>,
    /// The rounding in each variance, relative to the largest.
    noise: f64,
    solver: PcaSolver,
    report: Report,
}

impl Pca {
    /// Keeps every component whose variance is more than rounding.
    pub fn new() -> Self {
        Self::default()
    }

    /// Keeps this many components. Whitening drops those without variance.
    pub fn components(self, count: usize) -> Self {
        Self { keep: Keep::Count(count), ..self }
    }

    /// Keeps the fewest components that hold this share of the variance.
    pub fn variance(self, share: f64) -> Self {
        Self { keep: Keep::Share(share), ..self }
    }

    /// Whether the mean is taken off. Without that, this is the truncated SVD.
    pub fn center(self, center: bool) -> Self {
        Self { center, ..self }
    }

    /// Whether each feature is first scaled to the variance 1.
    pub fn standardize(self, standardize: bool) -> Self {
        Self { standardize, ..self }
    }

    /// What is done to the scores.
    pub fn whiten(self, whiten: Whitening) -> Self {
        Self { whiten, ..self }
    }

    /// Whether NaN marks a missing entry. Data with gaps gets probabilistic PCA (Tipping and Bishop
    /// 1999), which needs a number of components.
    pub fn missing(self, missing: Missing) -> Self {
        Self { missing, ..self }
    }

    /// How the components are found.
    pub fn solver(self, solver: PcaSolver) -> Self {
        Self { solver, ..self }
    }

    /// For block Krylov, the largest ‖Cv − λv‖ / λ: 1e-7 by default, or 1e-4 in `f32`. With gaps,
    /// the relative change in a step: 1e-7.
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance: Some(tolerance), ..self }
    }

    /// Ends an iterative solver after this many steps, converged or not.
    pub fn max_iterations(self, count: usize) -> Self {
        Self { max_iterations: Some(count), ..self }
    }

    /// The seed of the starting block.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Fits `data` (samples x features).
    ///
    /// # Errors
    ///
    /// The data is empty, constant or not finite, a setting is out of range, or an iterative solver
    /// does not converge.
    pub fn fit<T: Real>(&self, data: impl Matrix<T>) -> Result<PcaModel> {
        self.fit_with(data, Control::idle())
    }

    /// [`fit`](Self::fit) with progress, cancellation or a time limit for the iterative solvers.
    ///
    /// # Errors
    ///
    /// As for `fit`.
    pub fn fit_with<T: Real>(
        &self,
        data: impl Matrix<T>,
        control: &Control<'_>,
    ) -> Result<PcaModel> {
        self.fit_data(Data::new(data.as_mat_ref())?, control)
    }

    /// Fits samples that each count as often as their weight says.
    ///
    /// # Errors
    ///
    /// As for [`fit`](Self::fit), or a weight is negative, or they sum to less than 2.
    pub fn fit_weighted<T: Real>(&self, data: impl Matrix<T>, weights: &[f64]) -> Result<PcaModel> {
        let data = Data::new(data.as_mat_ref())?;
        self.fit_dense(data, &Weights::new(data, weights)?, Control::idle())
    }

    /// Fits a sparse matrix, whose absent entries are zero. It is centred without being filled in.
    ///
    /// # Errors
    ///
    /// As for [`fit`](Self::fit).
    pub fn fit_sparse<T: Real>(&self, data: &Sparse<T>) -> Result<PcaModel> {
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
    ) -> Result<PcaModel> {
        krylov::fit_sparse(self, &krylov::checked(data)?, T::EPS, control)
    }

    /// Fits the samples that `moments` has seen.
    ///
    /// # Errors
    ///
    /// There are fewer than two, they are constant, or a setting is out of range.
    pub fn fit_moments(&self, moments: &Moments) -> Result<PcaModel> {
        self.fit_scatter(moments.scatter()?)
    }

    pub(crate) fn fit_scatter(&self, scatter: &Scatter) -> Result<PcaModel> {
        let problem = self.problem(scatter.summary(), scatter.weight() as usize)?;
        let axes = dense::by_covariance(scatter, &problem, self.wanted(&problem), f64::EPS)?;
        PcaModel::new(self, problem, axes)
    }

    pub(crate) fn fit_data(&self, data: Data<'_>, control: &Control<'_>) -> Result<PcaModel> {
        if self.missing == Missing::Nan && data.check(Missing::Nan)? > 0 {
            return missing::fit(self, data, control);
        }
        self.fit_dense(data, &Weights::equal(data), control)
    }

    fn fit_dense(
        &self,
        data: Data<'_>,
        weights: &Weights<'_>,
        control: &Control<'_>,
    ) -> Result<PcaModel> {
        let (shape, stages) = ((data.samples(), data.features()), Stages::start(control));
        let (mut solver, mut in_single) = (self.choose(shape), data.is_single());
        loop {
            let covariance =
                (solver == PcaSolver::Covariance).then(|| Scatter::of(data, weights, in_single));
            let scatter = covariance.transpose()?;
            let summary =
                scatter.as_ref().map_or_else(|| Summary::of(data, weights), |s| Ok(s.summary()))?;
            let problem = self.problem(summary, shape.0)?;
            let (roots, wanted) = (weights.roots.as_deref(), self.wanted(&problem));
            let rounding = if in_single { f32::EPS } else { f64::EPS };
            let axes = match (solver, &scatter) {
                (_, Some(scatter)) => dense::by_covariance(scatter, &problem, wanted, rounding)?,
                (PcaSolver::Gram, _) if in_single => {
                    dense::by_gram::<f32>(data, roots, &problem, wanted)?
                }
                (PcaSolver::Gram, _) => dense::by_gram::<f64>(data, roots, &problem, wanted)?,
                (PcaSolver::Krylov, _) => {
                    krylov::of_dense(self, (data, roots), &problem, in_single, &stages)?
                }
                _ => dense::by_qr(data, roots, &problem)?,
            };
            let is_done = solver == PcaSolver::Qr || stages.stop().is_some();
            if is_done || axes.resolves(self.count(&problem, &axes.eigen.values)) {
                let report = axes.report.clone();
                let model = PcaModel::new(self, problem, axes)?;
                return match solver {
                    PcaSolver::Krylov => {
                        stages.finish(report, |report| model.with_stop(report.stop))
                    }
                    _ => Ok(model),
                };
            }
            tracing::debug!(?solver, in_single, "a component has too few digits");
            (solver, in_single) = (if in_single { solver } else { PcaSolver::Qr }, false);
        }
    }

    fn choose(&self, (samples, features): (usize, usize)) -> PcaSolver {
        let is_few = |count: usize| {
            Lanczos::exact(count.min(features)).width().max(KRYLOV_FROM.1) * KRYLOV_FROM.0
                < samples.min(features)
        };
        match (self.solver, self.keep) {
            (PcaSolver::Automatic, Keep::Count(count)) if is_few(count) => PcaSolver::Krylov,
            (PcaSolver::Automatic, Keep::Share(_)) if is_few(128) => PcaSolver::Krylov,
            (PcaSolver::Automatic, _) if samples < features => PcaSolver::Gram,
            (PcaSolver::Automatic, _) => PcaSolver::Covariance,
            (solver, _) => solver,
        }
    }

    fn problem(&self, summary: Summary, samples: usize) -> Result<Problem> {
        let features = summary.mean.len();
        self.tolerance.map(check::tolerance).transpose()?;
        match self.keep {
            Keep::Count(count) => {
                check::count("the number of components", count, samples.min(features))?;
            }
            Keep::Share(share) if !(share > 0.0 && share <= 1.0) => {
                return Err(Error::parameter(
                    "the share of variance",
                    share,
                    "above 0 and at most 1",
                ));
            }
            _ => {}
        }
        if self.center || self.standardize {
            summary.check_spread()?;
        }
        let (mut frame, mut unit) = summary.uniform(self.center);
        if self.standardize {
            (frame.factors, unit) = (summary.standardized().factors, 1.0);
        }
        let total = summary.total(&frame) * summary.weight / (summary.weight - 1.0).max(1.0);
        check::positive("the data's sum of squares", total)?;
        let most =
            if self.center { summary.varying().min(samples - 1) } else { features.min(samples) };
        Ok(Problem { summary, frame, unit, total, most: most.max(1) })
    }

    /// The pairs that a direct solver must find.
    fn wanted(&self, problem: &Problem) -> usize {
        if let Keep::Count(count) = self.keep { count } else { problem.most }
    }

    /// How many of these `variances` are asked for and can be more than zero.
    fn count(&self, problem: &Problem, variances: &[f64]) -> usize {
        let count = match self.keep {
            Keep::All => usize::MAX,
            Keep::Count(count) => count,
            Keep::Share(share) => {
                let mut lacking = share * problem.total * (1.0 - 1e-12);
                variances
                    .iter()
                    .take_while(|&&variance| {
                        let is_needed = lacking > 0.0;
                        lacking -= variance;
                        is_needed
                    })
                    .count()
            }
        };
        count.min(problem.most).min(variances.len())
    }

    fn monitor<'a>(&self, control: &'a Control<'a>, default: usize) -> Result<Monitor<'a>> {
        Monitor::start("PCA", control, self.max_iterations, default)
    }
}

impl Axes {
    /// Whether the first `count` variances have seven digits, or in `f32` three.
    fn resolves(&self, count: usize) -> bool {
        let needed = if self.noise < 1e-10 { 1e-7 } else { 1e-3 };
        self.noise * self.eigen.values[0] <= needed * self.eigen.values[count - 1]
    }
}

impl Problem {
    /// What sums of squares are divided by.
    fn freedom(&self) -> f64 {
        (self.summary.weight - 1.0).max(1.0)
    }
}
