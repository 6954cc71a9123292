//! The fitted pairs.

use core_linalg::{Dense, Mat, Matrix, Real, Result, check, model_file::Model, model_methods};
use serde::{Deserialize, Serialize};

use crate::{
    affine::{Affine, expand},
    valid,
};

/// Canonical pairs, by falling correlation.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CcaModel {
    pub(super) sides: [Side; 2],
    pub(super) correlations: Vec<f64>,
    pub(super) p_values: Option<Vec<f64>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Side {
    pub(super) scores: Affine,
    /// This view's regression on the other's scores: features x pairs.
    pub(super) predictions: Dense<f64>,
}

impl CcaModel {
    /// The correlation of each pair. With a ridge it is the penalised one, which is lower than that
    /// of the scores that were fitted.
    pub fn correlations(&self) -> &[f64] {
        &self.correlations
    }

    /// For each pair, the chance of such correlations from it on if all of them were truly zero, by
    /// Bartlett's test for Gaussian samples. The test does not hold with a ridge.
    pub fn p_values(&self) -> Option<&[f64]> {
        self.p_values.as_deref()
    }

    /// The weights of the first view's centred features, a pair a row.
    pub fn x_weights(&self) -> Mat<f64> {
        self.sides[0].scores.directions()
    }

    /// The same for the second view.
    pub fn y_weights(&self) -> Mat<f64> {
        self.sides[1].scores.directions()
    }

    /// The scores of samples in the first view: samples x pairs. Those of the fit have the variance 1.
    ///
    /// # Errors
    ///
    /// The samples are empty, are not finite or have another number of features.
    pub fn transform_x<T: Real>(&self, samples: impl Matrix<T>) -> Result<Mat<T>> {
        self.sides[0].scores.apply(samples.as_mat_ref())
    }

    /// The same for the second view.
    ///
    /// # Errors
    ///
    /// As for [`transform_x`](Self::transform_x).
    pub fn transform_y<T: Real>(&self, samples: impl Matrix<T>) -> Result<Mat<T>> {
        self.sides[1].scores.apply(samples.as_mat_ref())
    }

    /// The second view, by least squares on the scores of the first.
    ///
    /// # Errors
    ///
    /// As for [`transform_x`](Self::transform_x).
    pub fn predict_y<T: Real>(&self, x: impl Matrix<T>) -> Result<Mat<T>> {
        self.sides[1].predict(&self.transform_x(x)?)
    }

    /// The first view, by least squares on the scores of the second.
    ///
    /// # Errors
    ///
    /// As for [`transform_x`](Self::transform_x).
    pub fn predict_x<T: Real>(&self, y: impl Matrix<T>) -> Result<Mat<T>> {
        self.sides[0].predict(&self.transform_y(y)?)
    }

    model_methods!();
}

impl Side {
    fn predict<T: Real>(&self, scores: &Mat<T>) -> Result<Mat<T>> {
        expand(scores.as_ref(), self.predictions.view(), &self.scores.frame)
    }
}

impl Model for CcaModel {
    const KIND: &'static str = "cca";
    type Scalar = f64;

    fn validate(&self) -> Result<()> {
        let count = self.correlations.len();
        self.p_values
            .iter()
            .chain([&self.correlations])
            .try_for_each(|list| valid::list(list, count))?;
        self.sides.iter().try_for_each(|Side { scores, predictions }| {
            check::size("the number of pairs", scores.validate()?, count)?;
            valid::shape(predictions, (scores.frame.features(), count))
        })
    }
}
