//! A matrix that is written a block of rows at a time.

use std::fmt;
use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

use crate::numpy::{self, Member};
use crate::writer::{commit, create, write_columns};
use crate::{Error, ErrorKind, Format, MatRef, Names, Real, Sparse, table};

/// A `.npy`, `.npz` or CSV file that grows by blocks. It appears whole at [`finish`](Self::finish),
/// and not at all if the writer is dropped.
///
/// ```
/// use matrix_io::{BlockWriter, Format, MatRef, Names, Reader};
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("scores.npy");
/// let mut writer = BlockWriter::create(&path, Format::Npy)?;
/// for row in [[1.0, 2.0], [3.0, 4.0]] {
///     writer.write_matrix(MatRef::from_row_major_slice(&row, 1, 2), &Names::default())?;
/// }
/// writer.finish()?;
/// assert_eq!(Reader::new().read::<f64>(&path)?.matrix()[(1, 0)], 3.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct BlockWriter {
    path: PathBuf,
    format: Format,
    out: BufWriter<AtomicWriteFile>,
    form: Option<Form>,
    rows: usize,
    /// A sparse matrix's row starts, columns and values wait in a file each, since they cannot mix.
    spools: Vec<File>,
    entries: usize,
}

/// What all blocks of a file have in common.
#[derive(Clone, Copy, PartialEq)]
struct Form {
    /// NumPy's letter for the values, and their bytes.
    element: (char, usize),
    /// A vector has none.
    columns: Option<usize>,
    is_sparse: bool,
}

impl BlockWriter {
    /// Starts a file.
    ///
    /// # Errors
    ///
    /// It cannot be written, or the format is [`Format::Mat`], which stores columns.
    pub fn create(path: impl AsRef<Path>, format: Format) -> Result<Self, Error> {
        let path = path.as_ref();
        if format == Format::Mat {
            return Err(
                ErrorKind::Unsupported("a .mat file cannot be written in blocks".into()).at(path)
            );
        }
        let out = create(path).map_err(|kind| kind.at(path))?;
        Ok(Self {
            path: path.into(),
            format,
            out,
            form: None,
            rows: 0,
            spools: Vec::new(),
            entries: 0,
        })
    }

    /// Adds the rows of `block`. CSV has their `names`, under those of the first block's columns.
    ///
    /// # Errors
    ///
    /// The file cannot be written, the names do not fit, or the block is unlike the earlier ones.
    pub fn write_matrix<T: Real>(
        &mut self,
        block: MatRef<'_, T>,
        names: &Names,
    ) -> Result<(), Error> {
        let form =
            Form { element: ('f', size_of::<T>()), columns: Some(block.ncols()), is_sparse: false };
        self.write_reals(form, block, names)
    }

    /// Like [`write_matrix`](Self::write_matrix) for a column, which in `.npy` has only one axis.
    ///
    /// # Errors
    ///
    /// As for `write_matrix`.
    pub fn write_vector<T: Real>(&mut self, values: &[T], names: &Names) -> Result<(), Error> {
        let form = Form { element: ('f', size_of::<T>()), columns: None, is_sparse: false };
        self.write_reals(form, MatRef::from_column_major_slice(values, values.len(), 1), names)
    }

    /// Like [`write_vector`](Self::write_vector) for 64-bit integers. If the `classes` have names, CSV
    /// has those in place of their numbers.
    ///
    /// # Errors
    ///
    /// As for `write_matrix`.
    pub fn write_labels(
        &mut self,
        labels: &[i64],
        classes: &[String],
        names: &Names,
    ) -> Result<(), Error> {
        let form = Form { element: ('i', size_of::<i64>()), columns: None, is_sparse: false };
        self.add(form, labels.len(), names, |writer| match writer.format {
            Format::Csv => table::write_labels(&mut writer.out, labels, classes, &names.rows),
            _ => writer.out.write_all(bytemuck::cast_slice(labels)),
        })
    }

    /// Adds the rows of a sparse `block`, as [`write_sparse`](crate::write_sparse) does.
    ///
    /// # Errors
    ///
    /// As for [`write_matrix`](Self::write_matrix).
    pub fn write_sparse<T: Real>(&mut self, block: &Sparse<T>) -> Result<(), Error> {
        let (rows, columns) = block.shape();
        let form = Form { element: ('f', size_of::<T>()), columns: Some(columns), is_sparse: true };
        self.add(form, rows, &Names::default(), |writer| {
            if writer.format == Format::Csv {
                return table::write_triplets(&mut writer.out, block, writer.rows);
            }
            let mut starts = Vec::from_iter(writer.spools.is_empty().then_some(0));
            while writer.spools.len() < 3 {
                // Beside the result, since the temporary folder may be in memory.
                let folder = std::path::absolute(&writer.path)?.with_file_name("");
                writer.spools.push(tempfile::tempfile_in(folder)?);
            }
            let mut indices = Vec::with_capacity(block.values().len());
            for row in 0..rows {
                indices.extend_from_slice(block.row(row).0);
                starts.push((writer.entries + indices.len()) as i64);
            }
            writer.entries += indices.len();
            let parts: [&[u8]; 3] = [
                bytemuck::cast_slice(&starts),
                bytemuck::cast_slice(&indices),
                bytemuck::cast_slice(block.values()),
            ];
            writer.spools.iter_mut().zip(parts).try_for_each(|(spool, part)| spool.write_all(part))
        })
    }

    /// Puts the file in place of any earlier one.
    ///
    /// # Errors
    ///
    /// It cannot be written, or has no block.
    pub fn finish(mut self) -> Result<(), Error> {
        let ending = match self.form {
            None => Err(ErrorKind::Empty("no block was written".into())),
            Some(_) if self.format == Format::Csv => Ok(()),
            Some(form) if form.is_sparse => self.gather(form).map_err(ErrorKind::Io),
            Some(form) => {
                self.out.rewind().and_then(|()| self.write_header(form)).map_err(ErrorKind::Io)
            }
        };
        ending.and_then(|()| commit(self.out)).map_err(|kind| kind.at(&self.path))
    }

    fn write_reals<T: Real>(
        &mut self,
        form: Form,
        block: MatRef<'_, T>,
        names: &Names,
    ) -> Result<(), Error> {
        self.add(form, block.nrows(), names, |writer| match writer.format {
            Format::Csv => table::write_rows(&mut writer.out, block, &names.rows),
            _ => write_columns(&mut writer.out, block.transpose()),
        })
    }

    fn add(
        &mut self,
        form: Form,
        rows: usize,
        names: &Names,
        write: impl FnOnce(&mut Self) -> io::Result<()>,
    ) -> Result<(), Error> {
        let fits = |names: &[String], count| names.is_empty() || names.len() == count;
        let refusal = if self.form.is_some_and(|earlier| earlier != form) {
            Some("a block differs from the first in its columns or its type")
        } else {
            (!fits(&names.rows, rows) || !fits(&names.columns, form.columns.unwrap_or(1)))
                .then_some("the names do not fit the block's shape")
        };
        if let Some(cause) = refusal {
            return Err(ErrorKind::Unsupported(cause.into()).at(&self.path));
        }
        let started = match (self.form.replace(form), self.format) {
            (None, Format::Csv) => table::write_header(&mut self.out, names),
            (None, _) if !form.is_sparse => self.write_header(form),
            _ => Ok(()),
        };
        started.and_then(|()| write(self)).map_err(|error| ErrorKind::Io(error).at(&self.path))?;
        self.rows += rows;
        Ok(())
    }

    /// Its length does not depend on the rows.
    fn write_header(&mut self, Form { element, columns, .. }: Form) -> io::Result<()> {
        let shape = Vec::from_iter([self.rows].into_iter().chain(columns));
        numpy::write_header(&mut self.out, element, &shape, crate::data::Order::RowMajor)
    }

    /// Writes SciPy's CSR layout.
    fn gather(&mut self, Form { element, columns, .. }: Form) -> io::Result<()> {
        let size = [self.rows as i64, columns.unwrap_or(1) as i64];
        let mut members = vec![
            Member {
                name: "format",
                element: ('S', 3),
                shape: Vec::new(),
                bytes: Box::new(&b"csr"[..]),
            },
            Member {
                name: "shape",
                element: ('i', 8),
                shape: vec![2],
                bytes: Box::new(bytemuck::bytes_of(&size)),
            },
        ];
        let parts = [
            ("indptr", ('i', 8), self.rows + 1),
            ("indices", ('i', 4), self.entries),
            ("data", element, self.entries),
        ];
        for ((name, element, length), spool) in parts.into_iter().zip(&mut self.spools) {
            spool.rewind()?;
            members.push(Member { name, element, shape: vec![length], bytes: Box::new(spool) });
        }
        numpy::write_members(&mut self.out, members)
    }
}

impl fmt::Debug for BlockWriter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BlockWriter")
            .field("path", &self.path)
            .field("rows", &self.rows)
            .finish_non_exhaustive()
    }
}
