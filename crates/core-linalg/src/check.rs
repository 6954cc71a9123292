//! The checks that every method makes of its input and settings.

use faer::{Mat, MatRef};
use serde::{Deserialize, Serialize};

use crate::{Error, Real, Result, panel, product::gram};

/// The most entries of a matrix that is formed from its factors: 2 GiB in `f64`.
const MOST_DENSE_ENTRIES: usize = 1 << 28;

/// What NaN in the input means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Missing {
    /// NaN is an error that names its row and column.
    #[default]
    Reject,
    /// NaN marks an entry that was not observed.
    Nan,
}

/// Checks that `matrix` has entries and that each is finite or missing; counts the missing ones.
///
/// # Errors
///
/// [`Error::Empty`], or [`Error::NotFinite`] for the first such entry in reading order.
pub fn input<T: Real>(matrix: MatRef<'_, T>, missing: Missing) -> Result<usize> {
    let (rows, columns) = matrix.shape();
    if rows == 0 || columns == 0 {
        return Err(Error::Empty { rows, columns });
    }
    entries(matrix, missing)
}

/// Like [`input`], but an empty matrix passes.
///
/// # Errors
///
/// [`Error::NotFinite`] for the first such entry in reading order.
pub fn entries<T: Real>(matrix: MatRef<'_, T>, missing: Missing) -> Result<usize> {
    let count = |total: &mut usize, run: &[T]| {
        *total += run.iter().filter(|value| !value.is_finite()).count();
    };
    let not_finite = panel::fold_entries(matrix, || 0, count).into_iter().sum();
    if not_finite > 0 {
        for (row, values) in matrix.row_iter().enumerate() {
            let refused = |x: &T| x.is_infinite() || (x.is_nan() && missing == Missing::Reject);
            if let Some(column) = values.iter().position(refused) {
                return Err(Error::NotFinite { row, column, value: values[column].widen() });
            }
        }
    }
    Ok(not_finite)
}

/// Checks that each row has an entry that is not NaN. `line` is the rows' name in the error.
///
/// # Errors
///
/// [`Error::Unobserved`] for the first row that has none.
pub fn observed_rows<T: Real>(matrix: MatRef<'_, T>, line: &'static str) -> Result<()> {
    match matrix.row_iter().position(|row| row.iter().all(|value| value.is_nan())) {
        Some(index) => Err(Error::Unobserved { line, index }),
        None => Ok(()),
    }
}

/// Checks that a setting is finite and above zero.
///
/// # Errors
///
/// [`Error::Parameter`].
pub fn positive(name: &'static str, value: f64) -> Result<f64> {
    if value > 0.0 && value.is_finite() {
        Ok(value)
    } else {
        Err(Error::parameter(name, value, "finite and above 0"))
    }
}

/// Checks that a setting is finite and not below zero.
///
/// # Errors
///
/// [`Error::Parameter`].
pub fn not_negative(name: &'static str, value: f64) -> Result<f64> {
    if value >= 0.0 && value.is_finite() {
        Ok(value)
    } else {
        Err(Error::parameter(name, value, "finite and at least 0"))
    }
}

/// Checks that a count is from 1 to `most`.
///
/// # Errors
///
/// [`Error::Parameter`].
pub fn count(name: &'static str, value: usize, most: usize) -> Result<usize> {
    match value {
        0 => Err(Error::parameter(name, value, "at least 1")),
        _ if value > most => Err(Error::parameter(name, value, format!("from 1 to {most}"))),
        _ => Ok(value),
    }
}

/// Checks that a relative tolerance is above zero and below one.
///
/// # Errors
///
/// [`Error::Parameter`].
pub fn tolerance(value: f64) -> Result<f64> {
    if value > 0.0 && value < 1.0 {
        Ok(value)
    } else {
        Err(Error::parameter("tolerance", value, "above 0 and below 1"))
    }
}

/// Checks that a matrix of this shape can have the given rank, and that it is not zero.
///
/// # Errors
///
/// [`Error::Parameter`].
pub fn rank(value: usize, (rows, columns): (usize, usize)) -> Result<usize> {
    let most = rows.min(columns);
    if (1..=most).contains(&value) {
        Ok(value)
    } else {
        let valid = format!("from 1 to {most} for a {rows} x {columns} matrix");
        Err(Error::parameter("rank", value, valid))
    }
}

/// Checks that two sizes agree.
///
/// # Errors
///
/// [`Error::Shape`].
pub fn size(what: &'static str, found: usize, expected: usize) -> Result<()> {
    if found == expected { Ok(()) } else { Err(Error::Shape { what, expected, found }) }
}

/// Checks that a product of factors is small enough to form.
///
/// # Errors
///
/// [`Error::Parameter`].
pub fn dense_size((rows, columns): (usize, usize)) -> Result<()> {
    if rows.saturating_mul(columns) <= MOST_DENSE_ENTRIES {
        return Ok(());
    }
    let valid = format!("at most {MOST_DENSE_ENTRIES} entries; use the factors left and right");
    Err(Error::parameter("the shape of the dense matrix", (rows, columns), valid))
}

/// Hands on a result unless it has overflowed.
///
/// # Errors
///
/// [`Error::Numerical`].
pub fn answer<T: Real>(matrix: Mat<T>) -> Result<Mat<T>> {
    entries(matrix.as_ref(), Missing::Reject).map(|_| matrix).map_err(|_| Error::overflow::<T>())
}

/// Checks a basis that was read from a file.
///
/// # Errors
///
/// It has no rows, is not finite, or its columns are not orthonormal.
pub fn orthonormal_columns<T: Real>(basis: MatRef<'_, T>) -> Result<()> {
    let (length, count) = basis.shape();
    if length < count.max(1) {
        return Err(Error::parameter(
            "the length of a basis vector",
            length,
            format!("at least {}", count.max(1)),
        ));
    }
    entries(basis, Missing::Reject)?;
    if (gram(basis.transpose()) - Mat::<T>::identity(count, count)).norm_max().widen() < 1e-3 {
        Ok(())
    } else {
        Err(Error::Numerical("the basis is not orthonormal".into()))
    }
}

/// That a sparse `matrix` has a row and a column, and only finite entries.
///
/// # Errors
///
/// [`Error::Empty`], or [`Error::NotFinite`] for the first such entry.
pub fn sparse<T: Real>(matrix: &crate::Sparse<T>) -> Result<()> {
    if let (rows @ 0, columns) | (rows, columns @ 0) = matrix.shape() {
        return Err(Error::Empty { rows, columns });
    }
    // Without places to track and without a branch, this is a vector loop.
    let is_finite = matrix.values().iter().fold(true, |all, value| all & value.is_finite());
    let first_bad = || matrix.triplets().find(|entry| !entry.2.is_finite());
    match (!is_finite).then(first_bad).flatten() {
        Some((row, column, value)) => Err(Error::NotFinite { row, column, value: value.widen() }),
        None => Ok(()),
    }
}

/// That a `method` of quadratic cost has at `most` so many `samples`.
///
/// # Errors
///
/// [`Error::Parameter`], which names what to use `instead`.
pub fn sample_limit(samples: usize, most: usize, method: &str, instead: &str) -> Result<()> {
    if samples <= most {
        return Ok(());
    }
    let valid = format!(
        "at most {most} for {method}, whose cost grows with its square; use {instead}, or raise max_samples"
    );
    Err(Error::parameter("the number of samples", samples, valid))
}
