//! The way out: whole files or none, from matrices of any strides.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;

use crate::{Error, ErrorKind, MatRef, Real, csv, matlab, numpy};

/// Large enough that system calls cost little beside the copy.
const BUFFER_BYTES: usize = 1 << 18;
/// Strided columns gathered at a time: a cache line of `f32`, so that each line is fetched once.
const PANEL_COLUMNS: usize = 16;
/// Very tall matrices get fewer columns to a panel, so that it stays small beside them.
const PANEL_VALUES: usize = 1 << 22;

/// A format that matrices can be written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// A NumPy array, in C or Fortran order as the matrix lies in memory.
    Npy,
    /// Comma-separated text without a header, in the fewest digits that read back exactly.
    Csv,
    /// An uncompressed MATLAB level-5 file, which holds less than 2 GiB.
    Mat,
}

impl Format {
    /// The usual file extension, without the dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Npy => "npy",
            Self::Csv => "csv",
            Self::Mat => "mat",
        }
    }
}

/// Writes `matrix` to `path`, replacing any earlier file only once the new one is complete.
///
/// `name` is the variable's name in a `.mat` file; the other formats ignore it.
///
/// # Errors
///
/// If the file cannot be written or, for [`Format::Mat`], if MATLAB would refuse the name or size.
pub fn write_matrix<T: Real>(
    path: impl AsRef<Path>,
    name: &str,
    matrix: MatRef<'_, T>,
    format: Format,
) -> Result<(), Error> {
    write_atomically(path.as_ref(), |out| match format {
        Format::Npy => Ok(numpy::write_npy(out, matrix)?),
        Format::Csv => Ok(csv::write(out, matrix)?),
        Format::Mat => matlab::write(out, name, matrix),
    })
}

/// Like [`write_matrix`] for one column, which in a `.npy` file has only one axis.
///
/// # Errors
///
/// As for `write_matrix`.
pub fn write_vector<T: Real>(
    path: impl AsRef<Path>,
    name: &str,
    values: &[T],
    format: Format,
) -> Result<(), Error> {
    match format {
        Format::Npy => {
            write_atomically(path.as_ref(), |out| Ok(numpy::write_npy_vector(out, values)?))
        }
        _ => write_matrix(
            path,
            name,
            MatRef::from_column_major_slice(values, values.len(), 1),
            format,
        ),
    }
}

pub(crate) fn write_atomically(
    path: &Path,
    fill: impl FnOnce(&mut BufWriter<AtomicWriteFile>) -> Result<(), ErrorKind>,
) -> Result<(), Error> {
    let write = || -> Result<(), ErrorKind> {
        let file = AtomicWriteFile::open(path).map_err(ErrorKind::Io)?;
        let mut out = BufWriter::with_capacity(BUFFER_BYTES, file);
        fill(&mut out)?;
        Ok(out.into_inner().map_err(io::IntoInnerError::into_error)?.commit()?)
    };
    write().map_err(|kind| kind.at(path))
}

/// Writes the values column by column, in native byte order.
pub(crate) fn write_columns<T: Real>(
    out: &mut impl Write,
    matrix: MatRef<'_, T>,
) -> io::Result<()> {
    let (rows, columns) = matrix.shape();
    if rows == 0 {
        return Ok(());
    }
    if let Some(matrix) = matrix.try_as_col_major() {
        return (0..columns)
            .try_for_each(|j| out.write_all(bytemuck::cast_slice(matrix.col(j).as_slice())));
    }
    let panel_columns = (PANEL_VALUES / rows).clamp(1, PANEL_COLUMNS);
    let mut panel = vec![T::of(0.0); rows * panel_columns.min(columns)];
    for first in (0..columns).step_by(panel_columns) {
        let width = panel_columns.min(columns - first);
        for i in 0..rows {
            for j in 0..width {
                panel[j * rows + i] = matrix[(i, first + j)];
            }
        }
        out.write_all(bytemuck::cast_slice(&panel[..rows * width]))?;
    }
    Ok(())
}
