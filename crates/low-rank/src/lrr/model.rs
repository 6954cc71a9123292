//! The corrected data of a low-rank representation, as a dictionary for new samples.

use core_linalg::{
    Dense, Mat, MatRef, Matrix, Missing, Real, Result, check, model_file::Model, model_methods,
    product::multiply, threshold::Factors,
};
use serde::{Deserialize, Serialize};

use super::Representation;
use crate::{
    Subspace,
    regression::{Dictionary, ErrorModel},
};

/// Represents new samples by the corrected samples of a fit, and scores them as outliers.
///
/// ```
/// use low_rank::{Lrr, planted::Union};
///
/// let data = Union::new(1, 3, 40).samples_each(60).outliers(2).generate::<f64>()?.data;
/// let model = Lrr::new().fit(data.subrows(0, 50))?.model()?;
/// assert_eq!(model.transform(data.subrows(50, 12))?.outliers(), [10, 11]);
/// # Ok::<(), low_rank::Error>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(bound = "T: Real")]
pub struct LrrModel<T> {
    /// The SVD of the transposed corrected data, over `unit`.
    svd: Factors<T>,
    unit: f64,
    errors: ErrorModel,
    /// The score that was far above the usual in the fit.
    cutoff: f64,
}

impl<T: Real> LrrModel<T> {
    /// For the corrected data `samples` · `image`ᵀ, where `samples` has orthonormal columns.
    pub(super) fn new(
        image: MatRef<'_, f64>,
        samples: Mat<f64>,
        errors: ErrorModel,
        cutoff: f64,
    ) -> Result<Self> {
        let Dictionary { mut svd, unit } = Dictionary::rounded_at(image, f64::EPS)?;
        svd.right = Dense::product(samples.as_ref(), svd.right.view());
        Ok(Self { svd: svd.cast(), unit, errors, cutoff })
    }

    /// Writes each sample as the shortest combination of the corrected samples that is nearest to it.
    ///
    /// Nearness is in the l1 norm if the fit was for [`ErrorModel::Entries`], and otherwise in the
    /// l2 norm. There is no λ: a sample's coefficients, score and flag do not depend on the others.
    ///
    /// # Errors
    ///
    /// The samples are empty, are not finite or have another number of features.
    pub fn transform(&self, samples: impl Matrix<T>) -> Result<Representation<T>> {
        let samples = samples.as_mat_ref();
        if self.errors != ErrorModel::Entries {
            return self.represent(samples);
        }
        let span = Subspace::from_orthonormal(self.svd.left.clone().transposed(), Missing::Reject);
        Ok(self.represent(span.project_robust(samples)?.0.as_ref())?.with_original(samples))
    }

    /// The Z of what [`transform`](Self::transform) `found`, as left · rightᵀ with the same right
    /// factor for all samples, so that the left ones of several batches can be stacked.
    ///
    /// # Errors
    ///
    /// It comes from a model of another number of samples.
    pub fn factors(&self, found: &Representation<T>) -> Result<(Mat<T>, MatRef<'_, T>)> {
        let right = self.svd.right.view();
        check::size("the number of fitted samples", found.right().nrows(), right.nrows())?;
        Ok((multiply(found.left(), multiply(found.right().transpose(), right).as_ref()), right))
    }

    fn represent(&self, samples: MatRef<'_, T>) -> Result<Representation<T>> {
        let dictionary = Dictionary { svd: self.svd.clone().cast(), unit: self.unit };
        Ok(Representation::judged(dictionary.represent(samples)?, Some(self.cutoff)))
    }

    model_methods!();
}

impl<T: Real> Model for LrrModel<T> {
    const KIND: &'static str = "lrr";
    type Scalar = T;

    fn validate(&self) -> Result<()> {
        check::positive("the unit", self.unit)?;
        check::not_negative("the cutoff", self.cutoff)?;
        self.svd.validate()
    }
}
