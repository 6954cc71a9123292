//! The result of outlier pursuit, and its model for new samples.

use core_linalg::{
    Dense, MatRef, Matrix, Missing, Real, Report, Result, model_file::Model, model_methods,
    threshold::Factors,
};
use serde::{Deserialize, Serialize};

use crate::{
    Subspace,
    outliers::Outliers,
    regression::{Dictionary, Fit},
};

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
        Self {
            outliers: Outliers::of(&fit),
            low_rank: fit.corrected.transposed(),
            error: fit.error.transposed(),
            singular_values: fit.coefficients.values,
            model: OutlierModel {
                subspace: Subspace::from_orthonormal(
                    fit.coefficients.left.cast().transposed(),
                    Missing::Reject,
                ),
            },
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

    /// The span of the rows of L, or for new samples that of the model.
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

/// The subspace of the inliers, which screens new samples.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(bound = "T: Real")]
pub struct OutlierModel<T> {
    subspace: Subspace<T>,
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
        let screening = Screening::new(projector.represent(samples.as_mat_ref())?);
        Ok(Screening { model: self.clone(), ..screening })
    }

    model_methods!();
}

impl<T: Real> Model for OutlierModel<T> {
    const KIND: &'static str = "outlier-pursuit";
    type Scalar = T;

    fn validate(&self) -> Result<()> {
        self.subspace.validate()
    }
}
