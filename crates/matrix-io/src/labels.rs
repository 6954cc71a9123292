//! A class for each sample.

use std::path::Path;

use crate::archive::shape_text;
use crate::table::{TableRows, Wanted, is_missing, is_table};
use crate::writer::write_atomically;
use crate::{Error, ErrorKind, Format, Reader, numpy, write_matrix};

/// A class for each sample.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Labels {
    /// The file's numbers or, if it has names, their places in `classes`.
    pub values: Vec<i64>,
    /// The distinct names, sorted; none if the file has numbers.
    pub classes: Vec<String>,
    /// The names of the samples, if a table has them beside the labels.
    pub samples: Vec<String>,
    /// One line on how the file was read.
    pub description: String,
}

/// Reads one row or column of whole numbers, or a table's column of names.
///
/// Of several columns it takes the one that [`Reader::variable`] names, or else the one called
/// `label`, `class` or `target`, or the only one with text.
///
/// ```
/// use matrix_io::{Format, Reader, read_labels, write_labels};
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("labels.npy");
/// write_labels(&path, "labels", &[7, -1, 7, 9], (4, 1), Format::Npy)?;
/// assert_eq!(read_labels(&Reader::new(), &path)?.values, [7, -1, 7, 9]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
///
/// As for [`Reader::read`], or [`ErrorKind::NotLabels`] for another shape or other values.
pub fn read_labels(reader: &Reader, path: impl AsRef<Path>) -> Result<Labels, Error> {
    let path = path.as_ref();
    let read_table = || {
        let mut rows = TableRows::open(path, reader, Wanted::Labels)?;
        Ok((rows.read::<f64>(usize::MAX)?, rows.labels))
    };
    let (data, cells) = if is_table(path) {
        read_table().map_err(|kind: ErrorKind| kind.at(path))?
    } else {
        (reader.read::<f64>(path)?, Vec::new())
    };
    let found = match (data.rows, data.columns) {
        (_, 0) => of_cells(&cells),
        (1, _) | (_, 1) => whole_numbers(&data.values).map(|values| (values, Vec::new())),
        (rows, columns) => Err(format!(
            "labels must be one row or column, but the shape is {}",
            shape_text(&[rows, columns])
        )),
    };
    let (values, classes) = found.map_err(|cause| ErrorKind::NotLabels(cause).at(path))?;
    Ok(Labels { values, classes, samples: data.names.rows, description: data.description })
}

/// A class may well be called "none".
fn of_cells(cells: &[String]) -> Result<(Vec<i64>, Vec<String>), String> {
    if let Some(at) =
        cells.iter().position(|cell| is_missing(cell) && !cell.eq_ignore_ascii_case("none"))
    {
        return Err(format!("label {at} (counting from 0) is missing"));
    } else if let Some(at) =
        cells.iter().position(|cell| cell.contains(char::REPLACEMENT_CHARACTER))
    {
        return Err(format!(
            "label {at} (counting from 0) is not UTF-8; save the file as CSV UTF-8"
        ));
    } else if let Ok(numbers) = cells.iter().map(|cell| cell.parse()).collect::<Result<Vec<_>, _>>()
    {
        return Ok((whole_numbers(&numbers)?, Vec::new()));
    }
    let classes = Vec::from_iter(std::collections::BTreeSet::from_iter(cells).into_iter().cloned());
    Ok((
        cells.iter().map(|cell| classes.partition_point(|class| class < cell) as i64).collect(),
        classes,
    ))
}

fn whole_numbers(values: &[f64]) -> Result<Vec<i64>, String> {
    // Past 2⁵³ different labels could have become one.
    match values.iter().position(|x| x.fract() != 0.0 || x.abs() >= 2_f64.powi(53)) {
        Some(at) => Err(format!(
            "label {at} (counting from 0) is {:?}, not a whole number below 9e15",
            values[at]
        )),
        None => Ok(values.iter().map(|&value| value as i64).collect()),
    }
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
        1 => Ok(numpy::write_npy_values(out, 'i', &[rows], labels)?),
        _ => Ok(numpy::write_npy_values(out, 'i', &[rows, columns], labels)?),
    })
}
