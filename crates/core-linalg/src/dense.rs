//! The owned matrix that results and models hold.

use faer::{Accum, MatMut, MatRef};
use serde::{Deserialize, Serialize};

use crate::{Error, Real, Result, panel, product::multiply_into, view};

/// A matrix in one contiguous vector, in either order.
///
/// Unlike [`Mat`](faer::Mat) it has no padding, is transposed for free, can take over a solver's
/// buffer, and serialises. Its shape is checked when it is deserialised.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Unchecked<T>", bound = "T: Real")]
pub struct Dense<T> {
    rows: usize,
    columns: usize,
    row_major: bool,
    values: Vec<T>,
}

impl<T: Real> Dense<T> {
    /// Takes `values`, one column after another.
    ///
    /// # Panics
    ///
    /// If there are not `rows * columns` of them.
    pub fn from_columns(values: Vec<T>, rows: usize, columns: usize) -> Self {
        assert_eq!(values.len(), rows * columns);
        Self { rows, columns, row_major: false, values }
    }

    /// A copy of `matrix`, rounded to `T`.
    pub fn copy_of<U: Real>(matrix: MatRef<'_, U>) -> Self {
        let values = panel::pack(matrix, |value| T::of(value.widen()));
        Self::from_columns(values, matrix.nrows(), matrix.ncols())
    }

    /// `left` · `right`.
    ///
    /// # Panics
    ///
    /// If the shapes do not fit.
    pub fn product(left: MatRef<'_, T>, right: MatRef<'_, T>) -> Self {
        let (rows, columns) = (left.nrows(), right.ncols());
        let mut values = panel::zeros(rows * columns);
        let out = MatMut::from_column_major_slice_mut(&mut values, rows, columns);
        multiply_into(out, Accum::Replace, left, right);
        Self::from_columns(values, rows, columns)
    }

    /// The matrix.
    pub fn view(&self) -> MatRef<'_, T> {
        if self.row_major {
            MatRef::from_row_major_slice(&self.values, self.rows, self.columns)
        } else {
            MatRef::from_column_major_slice(&self.values, self.rows, self.columns)
        }
    }

    /// The transpose, on the same memory.
    #[must_use]
    pub fn transposed(self) -> Self {
        Self { rows: self.columns, columns: self.rows, row_major: !self.row_major, ..self }
    }

    /// The same matrix rounded to `U`; free if `U` is `T`.
    pub fn cast<U: Real>(self) -> Dense<U> {
        let Self { rows, columns, row_major, values } = self;
        Dense { rows, columns, row_major, values: panel::cast(values) }
    }
}

#[derive(Deserialize)]
struct Unchecked<T> {
    rows: usize,
    columns: usize,
    row_major: bool,
    values: Vec<T>,
}

impl<T> TryFrom<Unchecked<T>> for Dense<T> {
    type Error = Error;

    fn try_from(Unchecked { rows, columns, row_major, values }: Unchecked<T>) -> Result<Self> {
        view::column_major(&values, rows, columns)?;
        Ok(Self { rows, columns, row_major, values })
    }
}
