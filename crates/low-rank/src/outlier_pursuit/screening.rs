//! The result of outlier pursuit, and its model for new samples.

use core_linalg::{
    Dense, MatRef, Matrix, Missing, Real, Report, Result, check, model_file::Model, model_methods,
    threshold::Factors,
};
use serde::{Deserialize, Serialize};

use crate::{
    Subspace,
    outliers::{Outliers, far_above_usual},
    regression::{Dictionary, Fit},
};

/// The share of ‖L‖² that may be noise. Leaving it out raises a usual score by less than half of
/// what a flag needs.
const NOISE_SHARE: f64 = 0.01;

/// X split into a low-rank part L and the errors E of whole samples, with the evidence.
#[derive(Clone, Debug)]
pub struct Screening<T> {
    low_rank: Dense<T>,
    error: Dense<T>,
    singular_values: Vec<f64>,
    model: OutlierModel<T>,
    outliers: Outliers,
    lambda: Option<f64>,
    report: Report,
}

impl<T: Real> Screening<T> {
    pub(super) fn new(fit: Fit<T>) -> Self {
        let (Factors { left, values, right }, rank) = (&fit.coefficients, signal_rank(&fit));
        let basis = Dense::copy_of(left.view().subcols(0, rank)).transposed();
        let subspace = Subspace::from_orthonormal(basis, Missing::Reject);
        // What the subspace leaves out counts towards the scores of new samples.
        let score = |(sample, &error): (usize, &f64)| {
            (rank..values.len())
                .map(|k| values[k] * right.view()[(sample, k)])
                .fold(error, f64::hypot)
        };
        let cutoff =
            far_above_usual(&Vec::from_iter(fit.error_lengths.iter().enumerate().map(score)));
        let outliers = Outliers::of(&fit, None);
        Self::with_model(fit, OutlierModel { subspace, cutoff }, outliers)
    }

    fn with_model(fit: Fit<T>, model: OutlierModel<T>, outliers: Outliers) -> Self {
        Self {
            outliers,
            low_rank: fit.corrected.transposed(),
            error: fit.error.transposed(),
            singular_values: fit.coefficients.values,
            model,
            lambda: fit.lambda,
            report: fit.report,
        }
    }

    /// L: samples x features. An outlier's row lies in the subspace but means nothing.
    pub fn low_rank(&self) -> MatRef<'_, T> {
        self.low_rank.view()
    }

    /// E: samples x features. A sample that is fitted exactly has a row of zeros.
    pub fn error(&self) -> MatRef<'_, T> {
        self.error.view()
    }

    /// The rank of L.
    pub fn rank(&self) -> usize {
        self.singular_values.len()
    }

    /// The singular values of L, largest first.
    pub fn singular_values(&self) -> &[f64] {
        &self.singular_values
    }

    /// The span of the rows of L, or for new samples that of the model. If noise has filled over half
    /// of the dimensions, it leaves out the weakest, which hold up to 1% of ‖L‖².
    pub fn subspace(&self) -> &Subspace<T> {
        &self.model.subspace
    }

    /// The model that screens new samples, and that is saved.
    pub fn model(&self) -> &OutlierModel<T> {
        &self.model
    }

    /// The length of each sample's error.
    pub fn outlier_scores(&self) -> &[f64] {
        &self.outliers.scores
    }

    /// The samples whose score is most of their length, or is over a fifth of it and far above the
    /// usual score.
    pub fn outliers(&self) -> &[usize] {
        &self.outliers.flagged
    }

    /// The λ that was used, or `None` for new samples.
    pub fn lambda(&self) -> Option<f64> {
        self.lambda
    }

    /// How the solver ended.
    pub fn report(&self) -> &Report {
        &self.report
    }
}

/// With many samples and few features, a λ that spares the inliers lets their noise into L too. A
/// subspace with those directions would hold every outlier.
fn signal_rank<T>(fit: &Fit<T>) -> usize {
    let (values, features) = (&fit.coefficients.values, fit.coefficients.left.view().nrows());
    let inexact = fit.error_lengths.iter().filter(|&&length| length > 0.0).count();
    let is_noisy = values.len() == features || 2 * inexact > fit.error_lengths.len();
    if !is_noisy || 2 * values.len() <= features {
        return values.len();
    }
    let energy =
        |first: usize| values[first..].iter().map(|value| (value / values[0]).powi(2)).sum::<f64>();
    (1..values.len()).find(|&rank| energy(rank) <= NOISE_SHARE * energy(0)).unwrap_or(values.len())
}

/// The subspace of the inliers, which screens new samples.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(bound = "T: Real")]
pub struct OutlierModel<T> {
    subspace: Subspace<T>,
    /// The score that was far above the usual in the fit.
    cutoff: f64,
}

impl<T: Real> OutlierModel<T> {
    /// Splits each sample into its projection on the subspace and the rest, which gives its score.
    ///
    /// # Errors
    ///
    /// The samples are empty, are not finite or have another number of features.
    pub fn transform(&self, samples: impl Matrix<T>) -> Result<Screening<T>> {
        let basis = Dense::copy_of(self.subspace.components().transpose());
        let values = vec![1.0; basis.view().ncols()];
        let projector =
            Dictionary { svd: Factors { left: basis.clone(), values, right: basis }, unit: 1.0 };
        let fit = projector.represent(samples.as_mat_ref())?;
        let outliers = Outliers::of(&fit, Some(self.cutoff));
        Ok(Screening::with_model(fit, self.clone(), outliers))
    }

    model_methods!();
}

impl<T: Real> Model for OutlierModel<T> {
    const KIND: &'static str = "outlier-pursuit";
    type Scalar = T;

    fn validate(&self) -> Result<()> {
        check::not_negative("the cutoff", self.cutoff)?;
        self.subspace.validate()
    }
}
