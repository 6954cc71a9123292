//! The way out: whole files or none, from matrices of any strides.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;
use core_linalg::view;

use crate::numpy::Member;
use crate::{BlockWriter, Error, ErrorKind, MatRef, Raster, Real, Sparse, matlab, numpy, table};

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
        Format::Csv => Ok(table::write_rows(out, matrix, &[])?),
        Format::Mat => matlab::write(out, name, &[matrix.nrows(), matrix.ncols()], &[matrix]),
    })
}

/// Writes several matrices by name to a `.npz` file, as `numpy.savez` does.
///
/// # Errors
///
/// If the file cannot be written, or two names are alike.
pub fn write_arrays<T: Real>(
    path: impl AsRef<Path>,
    arrays: &[(&str, MatRef<'_, T>)],
) -> Result<(), Error> {
    write_atomically(path.as_ref(), |out| {
        let mut members = Vec::new();
        for &(name, matrix) in arrays {
            let (mut bytes, shape) = (Vec::new(), vec![matrix.nrows(), matrix.ncols()]);
            write_columns(&mut bytes, matrix.transpose())?;
            members.push(Member {
                name,
                element: ('f', size_of::<T>()),
                shape,
                bytes: Box::new(io::Cursor::new(bytes)),
            });
        }
        numpy::write_members(out, members).map_err(ErrorKind::Io)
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
        Format::Npy => write_atomically(path.as_ref(), |out| {
            Ok(numpy::write_npy_values(out, 'f', &[values.len()], values)?)
        }),
        _ => write_matrix(
            path,
            name,
            MatRef::from_column_major_slice(values, values.len(), 1),
            format,
        ),
    }
}

/// Like [`write_matrix`] for an image: height x width, with a third axis if it has several
/// channels. In CSV, a pixel's channels stand side by side.
///
/// # Errors
///
/// As for `write_matrix`, or if the values do not fit the shape.
pub fn write_image<T: Real>(
    path: impl AsRef<Path>,
    name: &str,
    image: &Raster<T>,
    format: Format,
) -> Result<(), Error> {
    let (path, (height, width, channels)) = (path.as_ref(), image.shape);
    let misfit = |error: core_linalg::Error| ErrorKind::Unsupported(error.to_string());
    let lines = view::row_major(&image.values, height, width.saturating_mul(channels));
    let lines = lines.map_err(|error| misfit(error).at(path))?;
    if channels == 1 || image.values.is_empty() || format == Format::Csv {
        return write_matrix(path, name, lines, format);
    }
    write_atomically(path, |out| {
        if format == Format::Npy {
            return Ok(numpy::write_npy_values(
                out,
                'f',
                &[height, width, channels],
                &image.values,
            )?);
        }
        let strides = (lines.ncols() as isize, channels as isize);
        let plane = |channel| view::strided(&image.values[channel..], (height, width), strides);
        let planes: Result<Vec<_>, _> = (0..channels).map(plane).collect();
        matlab::write(out, name, &[height, width, channels], &planes.map_err(misfit)?)
    })
}

/// Like [`write_matrix`] for a sparse matrix. [`Format::Npy`] gives the `.npz` file of
/// `scipy.sparse.save_npz`, and CSV a line of row, column and value for each entry, counting from 0.
///
/// # Errors
///
/// As for `write_matrix`.
pub fn write_sparse<T: Real>(
    path: impl AsRef<Path>,
    name: &str,
    matrix: &Sparse<T>,
    format: Format,
) -> Result<(), Error> {
    if format == Format::Mat {
        return write_atomically(path.as_ref(), |out| matlab::write_sparse(out, name, matrix));
    }
    let mut writer = BlockWriter::create(path, format)?;
    writer.write_sparse(matrix).and_then(|()| writer.finish())
}

pub(crate) fn write_atomically(
    path: &Path,
    fill: impl FnOnce(&mut BufWriter<AtomicWriteFile>) -> Result<(), ErrorKind>,
) -> Result<(), Error> {
    create(path)
        .and_then(|mut out| fill(&mut out).and_then(|()| commit(out)))
        .map_err(|kind| kind.at(path))
}

pub(crate) fn create(path: &Path) -> Result<BufWriter<AtomicWriteFile>, ErrorKind> {
    Ok(BufWriter::with_capacity(BUFFER_BYTES, AtomicWriteFile::open(path).map_err(ErrorKind::Io)?))
}

pub(crate) fn commit(out: BufWriter<AtomicWriteFile>) -> Result<(), ErrorKind> {
    Ok(out.into_inner().map_err(io::IntoInnerError::into_error)?.commit()?)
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
