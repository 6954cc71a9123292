//! The SVD of a thresholded matrix.

use std::ops::Range;

use faer::{Accum, Mat, MatMut, MatRef};
use serde::{Deserialize, Serialize};

use super::gram_of_panels;
use crate::{
    Dense, Error, Real, Result, check, factor, panel,
    product::{cast, multiply, multiply_into, scale_columns},
};

/// L = `left` · diag(`values`) · `right`ᵀ, with orthonormal columns in both factors.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(bound = "T: Real")]
pub struct Factors<T> {
    /// Rows x rank.
    pub left: Dense<T>,
    /// Positive, largest first.
    pub values: Vec<f64>,
    /// Columns x rank.
    pub right: Dense<T>,
}

impl<T: Real> Factors<T> {
    /// Drops all but the first `rank` components.
    pub fn truncate(&mut self, rank: usize) {
        if rank >= self.values.len() {
            return;
        }
        self.values.truncate(rank);
        for factor in [&mut self.left, &mut self.right] {
            *factor = Dense::copy_of(factor.view().subcols(0, self.values.len()));
        }
    }

    /// Checks factors that were read from a file.
    ///
    /// # Errors
    ///
    /// They are not an SVD.
    pub fn validate(&self) -> Result<()> {
        for factor in [self.left.view(), self.right.view()] {
            check::size("the rank", factor.ncols(), self.values.len())?;
            check::orthonormal_columns(factor)?;
        }
        if !self.values.is_sorted_by(|a, b| a >= b) {
            return Err(Error::Numerical("the singular values are out of order".into()));
        }
        self.values
            .iter()
            .try_for_each(|&value| check::positive("a singular value", value).map(drop))
    }

    /// The same factors rounded to `U`; free if `U` is `T`.
    pub fn cast<U: Real>(self) -> Factors<U> {
        Factors { left: self.left.cast(), values: self.values, right: self.right.cast() }
    }

    /// The factors of Lᵀ.
    #[must_use]
    pub fn transposed(self) -> Self {
        Self { left: self.right, values: self.values, right: self.left }
    }

    /// Writes L into `out`, one column after another.
    ///
    /// # Panics
    ///
    /// If `out` is not the size of L.
    pub fn expand_into(&self, out: &mut [T]) {
        let weighted: Mat<T> = scale_columns(self.left.view(), &self.values);
        let right = self.right.view().transpose();
        let out = MatMut::from_column_major_slice_mut(out, weighted.nrows(), right.ncols());
        multiply_into(out, Accum::Replace, weighted.as_ref(), right);
    }
}

/// Overwrites the first rows of the column-major C with the Gram–Schmidt basis of `mixing` · C.
///
/// Those rows are orthogonal already but for rounding, which is large for small singular values.
pub(super) fn orthonormalize<T: Real>(
    matrix: &mut [T],
    mixing: MatRef<'_, f64>,
    columns: usize,
) -> Result<()> {
    let (rank, height) = mixing.shape();
    let widen = |entries: Range<usize>, out: &mut [f64]| {
        out.iter_mut().zip(&matrix[entries]).for_each(|(out, value)| *out = value.widen());
    };
    let lower = gram_of_panels(height, columns, widen);
    let gram = Mat::from_fn(height, height, |i, j| lower[(i.max(j), i.min(j))]);
    let mixed_gram = multiply(multiply(mixing, gram.as_ref()).as_ref(), mixing.transpose());
    let whitening = factor::inverse_cholesky(mixed_gram.as_ref(), f64::EPSILON)?;
    let transform: Mat<T> = cast(multiply(whitening.as_ref(), mixing));
    panel::map(matrix, height, |_, values| {
        let panel = MatMut::from_column_major_slice_mut(values, height, values.len() / height);
        let rotated = multiply(transform.as_ref(), panel.as_ref());
        panel.subrows_mut(0, rank).copy_from(rotated);
    });
    Ok(())
}
