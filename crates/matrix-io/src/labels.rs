//! A class for each sample.

use std::path::Path;

use crate::archive::shape_text;
use crate::writer::write_atomically;
use crate::{Error, ErrorKind, Format, Reader, numpy, write_matrix};

/// Reads one row or column of whole numbers.
///
/// ```
/// use matrix_io::{Format, Reader, read_labels, write_labels};
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("labels.npy");
/// write_labels(&path, "labels", &[7, -1, 7, 9], (4, 1), Format::Npy)?;
/// assert_eq!(read_labels(&Reader::new(), &path)?, [7, -1, 7, 9]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
///
/// As for [`Reader::read`], or [`ErrorKind::NotLabels`] for another shape or other values.
pub fn read_labels(reader: &Reader, path: impl AsRef<Path>) -> Result<Vec<i64>, Error> {
    let path = path.as_ref();
    let data = reader.read::<f64>(path)?;
    let (rows, columns) = data.matrix().shape();
    if rows.min(columns) > 1 {
        let shape = shape_text(&[rows, columns]);
        let cause = format!("labels must be one row or column, but the shape is {shape}");
        return Err(ErrorKind::NotLabels(cause).at(path));
    }
    let line = if columns == 1 { data.matrix().transpose() } else { data.matrix() };
    let values = Vec::from_iter(line.row(0).iter().copied());
    // Past 2⁵³ different labels could have become one.
    if let Some(at) = values.iter().position(|x| x.fract() != 0.0 || x.abs() >= 2_f64.powi(53)) {
        let cause = format!(
            "label {at} (counting from 0) is {:?}, not a whole number below 9e15",
            values[at]
        );
        return Err(ErrorKind::NotLabels(cause).at(path));
    }
    Ok(values.into_iter().map(|value| value as i64).collect())
}

/// Writes `labels`, row after row of a `shape`. A `.npy` file holds 64-bit integers, and has only
/// one axis if there is one column.
///
/// # Errors
///
/// As for [`write_matrix`], or if the labels do not fit the shape.
pub fn write_labels(
    path: impl AsRef<Path>,
    name: &str,
    labels: &[i64],
    (rows, columns): (usize, usize),
    format: Format,
) -> Result<(), Error> {
    let (path, reals) = (path.as_ref(), Vec::from_iter(labels.iter().map(|&label| label as f64)));
    let matrix = core_linalg::view::row_major(&reals, rows, columns)
        .map_err(|error| ErrorKind::NotLabels(error.to_string()).at(path))?;
    if format != Format::Npy {
        return write_matrix(path, name, matrix, format);
    }
    write_atomically(path, |out| match columns {
        1 => Ok(numpy::write_npy_values(out, 'i', (rows,), labels)?),
        _ => Ok(numpy::write_npy_values(out, 'i', (rows, columns), labels)?),
    })
}
