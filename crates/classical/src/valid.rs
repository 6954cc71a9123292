//! Checks of a model that was read from a file.

use core_linalg::{Dense, MatRef, Missing, Result, check};

pub(crate) fn list(values: &[f64], length: usize) -> Result<()> {
    check::size("the length of a list", values.len(), length)?;
    check::entries(MatRef::from_column_major_slice(values, length, 1), Missing::Reject).map(drop)
}

/// Returns the number of columns, which is not zero.
pub(crate) fn rows(matrix: &Dense<f64>, rows: usize) -> Result<usize> {
    check::size("the number of rows of a matrix", matrix.view().nrows(), rows)?;
    check::input(matrix.view(), Missing::Reject)?;
    Ok(matrix.view().ncols())
}

pub(crate) fn shape(matrix: &Dense<f64>, shape: (usize, usize)) -> Result<()> {
    check::size("the number of columns of a matrix", rows(matrix, shape.0)?, shape.1)
}
