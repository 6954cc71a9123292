//! A class for each sample.

use std::path::Path;

use crate::archive::shape_text;
use crate::writer::write_atomically;
use crate::{Error, ErrorKind, Format, Reader, numpy, write_matrix};

/// Reads one row or column of whole numbers, and numbers its different values from 0, rising.
///
/// ```
/// use matrix_io::{Format, Reader, read_labels, write_labels};
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("labels.npy");
/// write_labels(&path, "labels", &[7, 2, 7, 9], (4, 1), Format::Npy)?;
/// assert_eq!(read_labels(&Reader::new(), &path)?, [1, 0, 1, 2]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
///
/// As for [`Reader::read`], or [`ErrorKind::NotLabels`] for another shape or other values.
pub fn read_labels(reader: &Reader, path: impl AsRef<Path>) -> Result<Vec<usize>, Error> {
    let path = path.as_ref();
    let data = reader.read::<f64>(path)?;
    let (rows, columns) = data.matrix().shape();
    if rows.min(columns) > 1 {
        let shape = shape_text(&[rows, columns]);
        let cause = format!("labels must be one row or column, but the shape is {shape}");
        return Err(ErrorKind::NotLabels(cause).at(path));
    }
    let line = if columns == 1 { data.matrix().transpose() } else { data.matrix() };
    // Adding zero makes −0 into 0.
    let values = Vec::from_iter(line.row(0).iter().map(|value| value + 0.0));
    if let Some(at) = values.iter().position(|value| value.fract() != 0.0) {
        let cause = format!("label {at} (counting from 0) is {:?}, not a whole number", values[at]);
        return Err(ErrorKind::NotLabels(cause).at(path));
    }
    let mut classes = values.clone();
    classes.sort_unstable_by(f64::total_cmp);
    classes.dedup();
    Ok(values.iter().map(|value| classes.partition_point(|class| class < value)).collect())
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
    labels: &[usize],
    (rows, columns): (usize, usize),
    format: Format,
) -> Result<(), Error> {
    let (path, reals) = (path.as_ref(), Vec::from_iter(labels.iter().map(|&label| label as f64)));
    let matrix = core_linalg::view::row_major(&reals, rows, columns)
        .map_err(|error| ErrorKind::NotLabels(error.to_string()).at(path))?;
    if format != Format::Npy {
        return write_matrix(path, name, matrix, format);
    }
    let integers = Vec::from_iter(labels.iter().map(|&label| label as i64));
    write_atomically(path, |out| match columns {
        1 => Ok(numpy::write_npy_values(out, 'i', (rows,), &integers)?),
        _ => Ok(numpy::write_npy_values(out, 'i', (rows, columns), &integers)?),
    })
}
