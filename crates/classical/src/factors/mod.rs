//! Factor analysis: the settings and the model.

mod likelihood;
mod rotation;

use std::f64::consts::TAU;

use core_linalg::{
    Control, Dense, Mat, MatRef, Matrix, Monitor, Real, Report, Result, check,
    model_file::Model,
    model_methods,
    product::{multiply, scale_columns},
};
use serde::{Deserialize, Serialize};

use crate::{
    Moments,
    affine::{Affine, expand},
    algebra::{inverse, signs, times},
    data::Data,
    moments::{Scatter, Weights},
    valid,
};
pub use rotation::Rotation;

const DEFAULT_TOLERANCE: f64 = 1e-6;
const DEFAULT_ITERATIONS: usize = 2000;

/// Settings for factor analysis by maximum likelihood: the covariance is Λᵀ·Φ·Λ + Ψ, with the
/// loadings Λ (factors x features), the factors' correlations Φ and a diagonal Ψ.
///
/// It works on correlations, so the units of the features do not matter. The report's objective is
/// the mean log-likelihood of a sample, and its residual the largest slope of that in a log Ψⱼ.
///
/// ```
/// use classical::{FactorAnalysis, Mat};
///
/// // Four orthogonal signals: one that all features share, and one of its own for each.
/// let signal = |i: usize, k: usize| if (i & k).count_ones() % 2 == 0 { 1.0 } else { -1.0 };
/// let data = Mat::from_fn(8, 3, |i, j| 0.8 * signal(i, 4) + 0.6 * signal(i, j + 1));
/// let model = FactorAnalysis::new(1).fit(&data)?;
/// assert!((model.loadings()[(0, 2)] - 0.8).abs() < 1e-5);
/// # Ok::<(), classical::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct FactorAnalysis {
    factors: usize,
    rotation: Rotation,
    tolerance: f64,
    max_iterations: Option<usize>,
}

impl FactorAnalysis {
    /// This many factors, unrotated.
    pub fn new(factors: usize) -> Self {
        Self {
            factors,
            rotation: Rotation::None,
            tolerance: DEFAULT_TOLERANCE,
            max_iterations: None,
        }
    }

    /// How the factors are turned towards a simple structure. The fit stays the same.
    pub fn rotation(self, rotation: Rotation) -> Self {
        Self { rotation, ..self }
    }

    /// The residual at which to stop. The default is 1e-6.
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    /// Ends after this many steps. Without it, running past 2,000 is an error.
    pub fn max_iterations(self, count: usize) -> Self {
        Self { max_iterations: Some(count), ..self }
    }

    /// Fits `data` (samples x features). A constant feature gets no loading and no noise.
    ///
    /// # Errors
    ///
    /// The data is empty or not finite, no more features vary than there are factors, or the solver
    /// does not converge.
    pub fn fit<T: Real>(&self, data: impl Matrix<T>) -> Result<FactorModel> {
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
    ) -> Result<FactorModel> {
        let data = Data::new(data.as_mat_ref())?;
        self.fit_scatter(&Scatter::of(data, &Weights::equal(data), data.is_single())?, control)
    }

    /// Fits the samples that `moments` has seen.
    ///
    /// # Errors
    ///
    /// As for [`fit`](Self::fit).
    pub fn fit_moments(&self, moments: &Moments) -> Result<FactorModel> {
        self.fit_scatter(moments.scatter()?, Control::idle())
    }

    fn fit_scatter(&self, scatter: &Scatter, control: &Control<'_>) -> Result<FactorModel> {
        let summary = scatter.summary();
        summary.check_spread()?;
        let mut frame = summary.standardized();
        let active = Vec::from_iter((0..frame.features()).filter(|&j| summary.varies(j)));
        let count = check::count("the number of factors", self.factors, active.len() - 1)?;
        let all = scatter.covariance(&frame);
        let correlations =
            Mat::from_fn(active.len(), active.len(), |i, j| all[(active[i], active[j])]);
        // Maximum likelihood divides by n, and not by n − 1.
        active.iter().for_each(|&j| frame.factors[j] = summary.deviations[j].recip());

        let mut monitor =
            Monitor::start("factor analysis", control, self.max_iterations, DEFAULT_ITERATIONS)?;
        let (best, report) = likelihood::maximize(
            correlations.as_ref(),
            count,
            check::tolerance(self.tolerance)?,
            &mut monitor,
        )?;
        let units: f64 = active.iter().map(|&j| summary.deviations[j].ln()).sum();
        let objective = Some(-0.5 * (best.value + active.len() as f64 * TAU.ln()) - units);
        let report = Report { objective, ..report };

        let (plain, uniquenesses) = (best.loadings(), best.uniquenesses());
        let turn = self.rotation.of(plain.as_ref())?;
        let turn: Mat<f64> =
            scale_columns(turn.as_ref(), &signs(multiply(plain.as_ref(), turn.as_ref()).as_ref()));
        let correlations = inverse(multiply(turn.transpose(), turn.as_ref()).as_ref())?;
        let spread = |rows: Mat<f64>| {
            let entry = |j, k| active.binary_search(&j).map_or(0.0, |at| rows[(at, k)]);
            Mat::from_fn(summary.mean.len(), rows.ncols(), entry)
        };
        let weights = spread(times(best.score_weights(), times(&turn, &correlations)));
        let model = FactorModel {
            scores: Affine::new(frame, weights.as_ref()),
            loadings: Dense::copy_of(spread(times(plain, turn)).as_ref()),
            uniquenesses: spread(Mat::from_fn(active.len(), 1, |at, _| uniquenesses[at]))
                .col_as_slice(0)
                .into(),
            correlations: Dense::copy_of(correlations.as_ref()),
            report: report.clone(),
        };
        monitor.finish(report, model)
    }
}

/// Fitted factors.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FactorModel {
    scores: Affine,
    /// Standardised: features x factors.
    loadings: Dense<f64>,
    uniquenesses: Vec<f64>,
    correlations: Dense<f64>,
    report: Report,
}

impl FactorModel {
    /// Λ in the features' units, a factor a row.
    pub fn loadings(&self) -> Mat<f64> {
        let units = Vec::from_iter((0..self.uniquenesses.len()).map(|j| self.scores.frame.unit(j)));
        scale_columns(self.standardized_loadings(), &units)
    }

    /// Λ for features of variance 1.
    pub fn standardized_loadings(&self) -> MatRef<'_, f64> {
        self.loadings.view().transpose()
    }

    /// The diagonal of Ψ, in the features' units.
    pub fn noise_variances(&self) -> Vec<f64> {
        let variance = |(j, share): (usize, &f64)| share * self.scores.frame.unit(j).powi(2);
        self.uniquenesses.iter().enumerate().map(variance).collect()
    }

    /// The share of each feature's variance that is its own noise.
    pub fn uniquenesses(&self) -> &[f64] {
        &self.uniquenesses
    }

    /// Φ, which is the identity but after promax.
    pub fn factor_correlations(&self) -> MatRef<'_, f64> {
        self.correlations.view()
    }

    /// The features whose noise the likelihood drives to zero (Heywood cases). A factor is then just
    /// such a feature, which suggests too many factors or too few samples.
    pub fn boundary_features(&self) -> Vec<usize> {
        let is_at_bound =
            |&j: &usize| self.uniquenesses[j] > 0.0 && self.uniquenesses[j] <= likelihood::BOUNDARY;
        (0..self.uniquenesses.len()).filter(is_at_bound).collect()
    }

    /// The mean of each feature.
    pub fn mean(&self) -> &[f64] {
        &self.scores.frame.origin
    }

    /// How the solver ended.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// The expected factors of each sample: samples x factors.
    ///
    /// # Errors
    ///
    /// The samples are empty, are not finite or have another number of features.
    pub fn transform<T: Real>(&self, samples: impl Matrix<T>) -> Result<Mat<T>> {
        self.scores.apply(samples.as_mat_ref())
    }

    /// The expected samples for these `scores`.
    ///
    /// # Errors
    ///
    /// They are empty, are not finite or are not one for each factor.
    pub fn inverse_transform<T: Real>(&self, scores: impl Matrix<T>) -> Result<Mat<T>> {
        expand(scores.as_mat_ref(), self.loadings.view(), &self.scores.frame)
    }

    model_methods!();
}

impl Model for FactorModel {
    const KIND: &'static str = "factors";
    type Scalar = f64;

    fn validate(&self) -> Result<()> {
        let (features, count) = (self.scores.frame.features(), self.scores.validate()?);
        valid::shape(&self.loadings, (features, count))?;
        valid::shape(&self.correlations, (count, count))?;
        valid::list(&self.uniquenesses, features)
    }
}
