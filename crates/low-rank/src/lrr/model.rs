//! The corrected data of a low-rank representation, as a dictionary for new samples.

use std::path::Path;

use core_linalg::{
    Control, Dense, Mat, MatRef, Matrix, Missing, Real, Result, check,
    model_file::{self, Model},
    threshold::Factors,
};
use serde::{Deserialize, Serialize};

use super::{METHOD, Representation};
use crate::{
    Subspace,
    regression::{Dictionary, ErrorModel, Problem, Settings},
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
}

impl<T: Real> LrrModel<T> {
    /// For the corrected data `samples` · `image`ᵀ, where `samples` has orthonormal columns.
    pub(super) fn new(
        image: MatRef<'_, f64>,
        samples: Mat<f64>,
        errors: ErrorModel,
    ) -> Result<Self> {
        let Dictionary { mut svd, unit } = Dictionary::new(image)?;
        svd.right = Dense::product(samples.as_ref(), svd.right.view());
        Ok(Self { svd: svd.cast(), unit, errors })
    }

    /// Writes each sample as the shortest combination of the corrected samples that is nearest to it.
    ///
    /// Nearness is in the l1 norm if the fit was for [`ErrorModel::Entries`], and otherwise in the
    /// l2 norm. There is no λ: a sample's result does not depend on the others.
    ///
    /// # Errors
    ///
    /// The samples are empty, are not finite or have another number of features.
    pub fn transform(&self, samples: impl Matrix<T>) -> Result<Representation<T>> {
        let samples = samples.as_mat_ref();
        check::size("the number of features", samples.ncols(), self.svd.left.view().nrows())?;
        check::input(samples, Missing::Reject)?;
        if self.errors != ErrorModel::Entries {
            return self.represent(samples);
        }
        let span = Subspace::from_orthonormal(self.svd.left.clone().transposed(), Missing::Reject);
        Ok(self.represent(span.project_robust(samples)?.0.as_ref())?.with_original(samples))
    }

    fn represent(&self, samples: MatRef<'_, T>) -> Result<Representation<T>> {
        let dictionary = Dictionary { svd: self.svd.clone().cast(), unit: self.unit };
        let problem =
            Problem::on_dictionary(samples.transpose(), dictionary, None, ErrorModel::None);
        Settings::default().fit(METHOD, Control::idle(), || Ok(problem), Representation::new)
    }

    /// Writes the model to `path`, whole or not at all.
    ///
    /// # Errors
    ///
    /// The file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        model_file::save(self, path.as_ref())
    }

    /// Reads a model that [`save`](Self::save) wrote.
    ///
    /// # Errors
    ///
    /// The file cannot be read, is damaged, or holds another kind of model or scalar.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        model_file::load(path.as_ref())
    }
}

impl<T: Real> Model for LrrModel<T> {
    const KIND: &'static str = "lrr";
    type Scalar = T;

    fn validate(&self) -> Result<()> {
        check::positive("the unit", self.unit)?;
        self.svd.validate()
    }
}
