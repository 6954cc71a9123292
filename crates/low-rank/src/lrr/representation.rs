//! The result of low-rank representation.

use core_linalg::{
    Dense, Mat, MatRef, Real, Report, Result, check,
    product::{multiply, scale_columns},
    threshold::Factors,
};

use super::LrrModel;
use crate::{
    outliers::Outliers,
    regression::{ErrorModel, Fit},
};

/// X = Z·X + E with Z = left · rightᵀ, and the evidence.
///
/// With a dictionary, Z and `right` have an atom where they otherwise have a sample.
#[derive(Clone, Debug)]
pub struct Representation<T> {
    left: Mat<T>,
    singular_values: Vec<f64>,
    right: Dense<T>,
    /// The corrected data is `left` · diag(1/σ) times the transpose of this.
    image: Mat<f64>,
    corrected: Dense<T>,
    error: Dense<T>,
    outliers: Outliers,
    errors: ErrorModel,
    lambda: Option<f64>,
    report: Report,
}

impl<T: Real> Representation<T> {
    pub(super) fn new(fit: Fit<T>) -> Self {
        Self::judged(fit, None)
    }

    /// With a model's `cutoff` for outliers.
    pub(super) fn judged(fit: Fit<T>, cutoff: Option<f64>) -> Self {
        let outliers = Outliers::of(&fit, cutoff);
        let Factors { left, values, right } = fit.coefficients;
        Self {
            left: scale_columns(right.view(), &values),
            singular_values: values,
            right: left.cast(),
            image: fit.image,
            corrected: fit.corrected.transposed(),
            error: fit.error.transposed(),
            outliers,
            errors: fit.errors,
            lambda: fit.lambda,
            report: fit.report,
        }
    }

    /// U · diag(σ) in the SVD Z = U · diag(σ) · Vᵀ: samples x rank.
    pub fn left(&self) -> MatRef<'_, T> {
        self.left.as_ref()
    }

    /// σ, largest first.
    pub fn singular_values(&self) -> &[f64] {
        &self.singular_values
    }

    /// V: samples x rank, with orthonormal columns.
    pub fn right(&self) -> MatRef<'_, T> {
        self.right.view()
    }

    /// The rank of Z.
    pub fn rank(&self) -> usize {
        self.singular_values.len()
    }

    /// Z itself: samples x samples. Row i holds the coefficients of sample i.
    ///
    /// # Errors
    ///
    /// It would have over 2²⁸ entries, as for 16,385 samples. Multiply the factors to go past that.
    pub fn to_dense(&self) -> Result<Mat<T>> {
        check::dense_size((self.left.nrows(), self.right().nrows()))?;
        Ok(multiply(self.left(), self.right().transpose()))
    }

    /// Z·X, the data without its errors: samples x features.
    pub fn corrected(&self) -> MatRef<'_, T> {
        self.corrected.view()
    }

    /// E: samples x features. It is exactly zero wherever an exact fit explains the data.
    pub fn error(&self) -> MatRef<'_, T> {
        self.error.view()
    }

    /// For each sample, the length of what the other samples leave unexplained, in the data's unit.
    ///
    /// That is the length of its error over 1 − Zᵢᵢ, and at most its own length. So a huge outlier,
    /// which has no error because it represents itself, still scores high.
    pub fn outlier_scores(&self) -> &[f64] {
        &self.outliers.scores
    }

    /// The samples whose score is most of their length, or is over a fifth of it and far above the
    /// usual score.
    pub fn outliers(&self) -> &[usize] {
        &self.outliers.flagged
    }

    /// The model that represents new samples by the corrected data, and that is saved.
    ///
    /// # Errors
    ///
    /// The corrected data is too large to factorise in `f64`.
    pub fn model(&self) -> Result<LrrModel<T>> {
        let weights: Vec<f64> = self.singular_values.iter().map(|value| value.recip()).collect();
        LrrModel::new(
            self.image.as_ref(),
            scale_columns(self.left(), &weights),
            self.errors,
            self.outliers.cutoff,
        )
    }

    /// The λ that was used, or `None` for clean data.
    pub fn lambda(&self) -> Option<f64> {
        self.lambda
    }

    /// How the solver ended.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// Takes `samples` as the data, of which `self` represents a cleaned form.
    pub(super) fn with_original(self, samples: MatRef<'_, T>) -> Self {
        let error = samples - self.corrected();
        let lengths = |matrix: MatRef<'_, T>| {
            matrix.row_iter().map(|row| row.norm_l2().widen()).collect::<Vec<_>>()
        };
        let outliers =
            Outliers::scored(lengths(error.as_ref()), &lengths(samples), self.outliers.cutoff);
        Self { error: Dense::copy_of(error.as_ref()), outliers, ..self }
    }
}
