//! What a completion keeps for rows that come later.

use core_linalg::{
    Dense, Error, Mat, MatRef, Matrix, Missing, Real, Result, Sparse, check,
    gather::{self, Block, Effort},
    model_file::Model,
    model_methods,
    product::scaled,
};
use serde::{Deserialize, Serialize};

use super::{
    Completed,
    input::{divided, largest_magnitude},
};

/// The right factor of a completion and its ridge, which together complete new rows.
///
/// A new row is fitted as the training rows were, so folding those in gives their left factor again.
///
/// ```
/// use low_rank::{Completion, Mat, Sparse};
///
/// let table = Mat::from_fn(8, 6, |i, j| ((i + 1) * (j + 1)) as f64);
/// let completed = Completion::new().rank(1).fit(&table)?;
///
/// let new_row = Sparse::from_triplets((1, 6), &[(0, 1, 20.0)])?;
/// let folded = completed.model().transform_sparse(&new_row)?;
/// assert!((folded.predict(&[(0, 5)])?[0] - 60.0).abs() < 1e-4);
/// # Ok::<(), low_rank::Error>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(bound = "T: Real")]
pub struct CompletionModel<T> {
    pub(super) right: Dense<T>,
    pub(super) singular_values: Vec<f64>,
    /// For data divided by `scale`.
    pub(super) ridge: Vec<f64>,
    pub(super) scale: f64,
    pub(super) lambda: Option<f64>,
    /// The entries that determine a row.
    pub(super) fewest_entries: usize,
    pub(super) undetermined_columns: Vec<usize>,
}

impl<T: Real> CompletionModel<T> {
    /// The right factor: features x rank.
    pub fn right(&self) -> MatRef<'_, T> {
        self.right.view()
    }

    /// Completes new `rows` (samples x features), in which NaN marks an unknown entry.
    ///
    /// # Errors
    ///
    /// The rows are empty, have another number of features, or have an infinite entry.
    pub fn transform(&self, rows: impl Matrix<T>) -> Result<Completed<T>> {
        self.transform_sparse(&Sparse::from_observed(rows.as_mat_ref())?)
    }

    /// Completes new `rows`, in which an absent entry is unknown.
    ///
    /// # Errors
    ///
    /// As for [`transform`](Self::transform), or a stored entry is NaN.
    pub fn transform_sparse(&self, rows: &Sparse<T>) -> Result<Completed<T>> {
        check::size("the number of features", rows.shape().1, self.right().nrows())?;
        largest_magnitude(rows)?;
        Completed::fold(self.clone(), &divided(rows, self.scale))
    }

    model_methods!();

    /// The left factor of `rows`, which are divided by the scale, and its squared error on them.
    pub(super) fn left_factor(&self, rows: &Sparse<f64>) -> Result<(Mat<T>, f64)> {
        let (basis, mut left) =
            (self.at_unit_scale(self.right()), Block::zeros(rows.shape().0, self.ridge.len()));
        let error = gather::fit_rows(rows, &basis, &self.ridge, Effort::Exact, &mut left);
        let left: Mat<T> = scaled(left.view(), self.scale.sqrt());
        if !(left.is_all_finite() && error.is_finite()) {
            let cause = format!("the rows are too large beside the model's data for {}", T::NAME);
            return Err(Error::Numerical(cause));
        }
        Ok((left, error))
    }

    /// Either factor, as it is for data divided by the scale.
    pub(super) fn at_unit_scale(&self, factor: MatRef<'_, T>) -> Block {
        let shrink = self.scale.sqrt().recip();
        Block::from_fn(factor.nrows(), factor.ncols(), |i, k| factor[(i, k)].widen() * shrink)
    }
}

impl<T: Real> Model for CompletionModel<T> {
    const KIND: &'static str = "completion";
    type Scalar = T;

    fn validate(&self) -> Result<()> {
        let (features, rank) = self.right().shape();
        check::entries(self.right(), Missing::Reject)?;
        check::size("the number of ridge weights", self.ridge.len(), rank)?;
        check::size("the number of singular values", self.singular_values.len(), rank)?;
        check::positive("the scale", self.scale)?;
        let mut weights = self.ridge.iter().chain(&self.singular_values).chain(&self.lambda);
        if let Some(weight) = weights.find(|weight| weight.is_nan() || **weight < 0.0) {
            return Err(Error::parameter("a weight", weight, "at least 0"));
        }
        if !self.undetermined_columns.iter().chain([&features]).is_sorted_by(|a, b| a < b) {
            return Err(Error::Numerical(
                "the undetermined columns are out of order or range".into(),
            ));
        }
        Ok(())
    }
}
