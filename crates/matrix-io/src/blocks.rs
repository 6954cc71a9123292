//! A matrix that is read a block of rows at a time.

use std::fmt;
use std::path::{Path, PathBuf};

use crate::numpy::NpyRows;
use crate::reader::extension;
use crate::table::{TableRows, Wanted, is_table};
use crate::{Data, Error, ErrorKind, Reader, Real};

/// A `.npy` file or a table, open at some row. See [`Reader::blocks`].
pub struct Blocks {
    path: PathBuf,
    source: Source,
}

enum Source {
    Array(NpyRows),
    Table(Box<TableRows>),
}

impl Reader {
    /// Opens a matrix that may exceed memory. Its blocks have the values that [`read`](Self::read) gives.
    ///
    /// ```
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("large.csv");
    /// std::fs::write(&path, "x,y\n1,2\n3,4\n5,6\n")?;
    /// let (mut blocks, mut sum) = (matrix_io::Reader::new().blocks(&path)?, 0.0);
    /// while let Some(block) = blocks.read::<f64>(2)? {
    ///     sum += block.matrix().sum();
    /// }
    /// assert_eq!(sum, 21.0);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for `read`, or if it is neither a `.npy` file of up to two axes nor a table that needs no
    /// transposing.
    pub fn blocks(&self, path: impl AsRef<Path>) -> Result<Blocks, Error> {
        let path = path.as_ref();
        let open = || match extension(path).as_str() {
            "npy" => {
                self.refuse_variable()?;
                NpyRows::open(path, self.transpose).map(Source::Array)
            }
            _ if is_table(path) && !self.transpose => {
                TableRows::open(path, self, Wanted::Samples).map(|rows| Source::Table(rows.into()))
            }
            _ => Err(ErrorKind::Unsupported(
                "only .npy files, and tables with a sample a row, can be read in blocks".into(),
            )),
        };
        Ok(Blocks { path: path.into(), source: open().map_err(|kind| kind.at(path))? })
    }
}

impl Blocks {
    /// The rows and the columns of the whole. For a table, the rows are an estimate.
    pub fn estimated_shape(&self) -> (usize, usize) {
        match &self.source {
            Source::Array(array) => array.shape,
            Source::Table(table) => (table.estimated_rows, table.columns),
        }
    }

    /// One line on how the rows so far were read.
    pub fn description(&self) -> String {
        match &self.source {
            Source::Array(array) => array.description.clone(),
            Source::Table(table) => table.description(),
        }
    }

    /// The next `rows` rows, or those that are left; `None` after the last.
    ///
    /// # Errors
    ///
    /// As for [`Reader::read`].
    pub fn read<T: Real>(&mut self, rows: usize) -> Result<Option<Data<T>>, Error> {
        let block = match &mut self.source {
            Source::Array(array) => array.read(rows.max(1)),
            Source::Table(table) => table.read(rows.max(1)),
        };
        Ok(Some(block.map_err(|kind| kind.at(&self.path))?).filter(|block| block.rows > 0))
    }
}

impl fmt::Debug for Blocks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Blocks").field("path", &self.path).finish_non_exhaustive()
    }
}
