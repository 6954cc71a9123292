//! Lists of places in a matrix.

use std::path::Path;

use crate::archive::shape_text;
use crate::element::as_index;
use crate::{Array, Error, ErrorKind, Reader};

/// Reads (row, column) places, counted from 0, from an n x 2 array in any dense format.
///
/// ```
/// use matrix_io::{Format, MatRef, read_pairs, write_matrix};
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("pairs.npy");
/// let places = MatRef::from_row_major_slice(&[0.0, 7.0, 3.0, 1.0], 2, 2);
/// write_matrix(&path, "pairs", places, Format::Npy)?;
/// assert_eq!(read_pairs(&path)?, [(0, 7), (3, 1)]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
///
/// As for [`Reader::read_array`], or [`ErrorKind::NotPairs`] for another shape or a value that is
/// not a whole number from 0.
pub fn read_pairs(path: impl AsRef<Path>) -> Result<Vec<(usize, usize)>, Error> {
    let path = path.as_ref();
    pairs(&Reader::new().read_array(path)?).map_err(|cause| ErrorKind::NotPairs(cause).at(path))
}

fn pairs(array: &Array<f64>) -> Result<Vec<(usize, usize)>, String> {
    let [count, 2] = *array.shape() else {
        let shape = shape_text(array.shape());
        return Err(format!(
            "pairs must be n x 2, a row and a column each, but the shape is {shape}"
        ));
    };
    let index = |pair, side| {
        let value = array[[pair, side]];
        as_index(value).ok_or_else(|| {
            format!("pair {pair} (counting from 0) has {value:?}, but needs whole numbers from 0")
        })
    };
    (0..count).map(|pair| Ok((index(pair, 0)?, index(pair, 1)?))).collect()
}
