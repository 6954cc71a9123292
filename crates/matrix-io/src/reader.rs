//! The way in: settings, and the choice of a format.

use std::fs::{self, File};
use std::io::BufReader;
use std::path::Path;

use crate::layout::Axes;
use crate::loaded::Loaded;
use crate::table::{TableRows, Wanted, is_table};
use crate::{
    Array, Data, Error, ErrorKind, Raster, Real, Stored, Table, images, market, matlab, numpy,
    sound,
};

/// Reads a matrix from a file, by its extension, or from a folder of images.
///
/// The [crate documentation](crate) lists the formats.
///
/// ```
/// # let path = std::env::temp_dir().join(format!("people-{}.csv", std::process::id()));
/// std::fs::write(&path, "height,weight\n1.5,60\n1.9,85\n1.7,70\n")?;
/// let data = matrix_io::Reader::new().read::<f64>(&path)?;
/// assert_eq!(data.matrix().shape(), (3, 2));
/// assert_eq!(data.matrix()[(1, 1)], 85.0);
/// # std::fs::remove_file(&path)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Reader {
    pub(crate) variable: Option<String>,
    pub(crate) expansion_limit: u64,
    pub(crate) transpose: bool,
    pub(crate) table: Table,
}

impl Default for Reader {
    fn default() -> Self {
        Self {
            variable: None,
            expansion_limit: Self::DEFAULT_EXPANSION_LIMIT,
            transpose: false,
            table: Table::default(),
        }
    }
}

impl Reader {
    /// 8 GiB: about the most that leaves a workstation room to compute on the matrix.
    pub const DEFAULT_EXPANSION_LIMIT: u64 = 8 << 30;

    /// A reader with the default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// Chooses an array of a `.mat` or `.npz` file, or columns of a table. For other input it is an error.
    ///
    /// A file needs none if, scalars aside, it has just one real array. One inside a cell or struct is
    /// named as in MATLAB: `trials{2}.x`. Columns are listed by name, number from 1 or range: `age,4-9`.
    #[must_use]
    pub fn variable(self, name: impl Into<String>) -> Self {
        Self { variable: Some(name.into()), ..self }
    }

    /// Says how to read a table. For other input, settings are an error.
    #[must_use]
    pub fn table(self, table: Table) -> Self {
        Self { table, ..self }
    }

    /// Swaps rows and columns, for files that hold one sample a column. Dense values are not copied.
    #[must_use]
    pub fn transpose(self, yes: bool) -> Self {
        Self { transpose: yes, ..self }
    }

    /// Sets the most memory that a matrix may take if it comes from images, a compressed array or
    /// a sparse file.
    #[must_use]
    pub fn expansion_limit(self, bytes: u64) -> Self {
        Self { expansion_limit: bytes, ..self }
    }

    /// Reads the matrix at `path`. NaN and infinity pass through, and the entries that a sparse
    /// file leaves out become zeros.
    ///
    /// # Errors
    ///
    /// If the input is missing, damaged, empty, unsupported, ambiguous or too large, if a finite
    /// value is out of the range of `T`, or if a place is stored twice. See [`ErrorKind`].
    pub fn read<T: Real>(&self, path: impl AsRef<Path>) -> Result<Data<T>, Error> {
        let path = path.as_ref();
        let loaded = self.load(path, Axes::OfMatrix)?;
        let data = loaded.into_dense(self.expansion_limit).map_err(|kind| kind.at(path))?;
        Ok(if self.transpose { data.transposed() } else { data })
    }

    /// Reads the matrix at `path`, and keeps a sparse one sparse. Stored zeros stay stored.
    ///
    /// ```
    /// use matrix_io::{Reader, Stored};
    ///
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("ratings.mtx");
    /// std::fs::write(&path, "%%MatrixMarket matrix coordinate real general\n2 3 1\n2 1 4.5\n")?;
    /// let Stored::Sparse(ratings) = Reader::new().read_stored::<f64>(&path)? else { panic!() };
    /// assert!(ratings.matrix().triplets().eq([(1, 0, 4.5)]));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`read`](Self::read).
    pub fn read_stored<T: Real>(&self, path: impl AsRef<Path>) -> Result<Stored<T>, Error> {
        let path = path.as_ref();
        let loaded = self.load(path, Axes::OfMatrix)?;
        let stored = loaded.into_stored(self.expansion_limit).map_err(|kind| kind.at(path))?;
        Ok(if self.transpose { stored.transposed() } else { stored })
    }

    /// Reads a dense array with any number of axes. [`transpose`](Self::transpose) reverses them.
    ///
    /// ```no_run
    /// let tracks = matrix_io::Reader::new().variable("x").read_array::<f64>("cars1_truth.mat")?;
    /// if let [3, points, frames] = *tracks.shape() {
    ///     let last_height = tracks[[1, points - 1, frames - 1]];
    /// }
    /// # Ok::<(), matrix_io::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`read`](Self::read), or if the input is sparse.
    pub fn read_array<T: Real>(&self, path: impl AsRef<Path>) -> Result<Array<T>, Error> {
        let path = path.as_ref();
        let array = self.load(path, Axes::Any)?.into_array().map_err(|kind| kind.at(path))?;
        Ok(if self.transpose { array.transposed() } else { array })
    }

    /// Reads an image with its colours, or an array of height x width, or of height x width x up to 4
    /// channels. An image whose pixels are all grey has one channel.
    ///
    /// # Errors
    ///
    /// As for [`read_array`](Self::read_array), or if it is a folder or an array of another shape.
    pub fn read_image<T: Real>(&self, path: impl AsRef<Path>) -> Result<Raster<T>, Error> {
        let path = path.as_ref();
        let read = || match (path.is_dir(), images::is_image(path)) {
            (true, _) => {
                Err(ErrorKind::Unsupported("this is a folder, but one image is needed".into()))
            }
            (_, true) => {
                self.refuse_variable().and_then(|()| Raster::open(path, self.expansion_limit))
            }
            _ => Raster::from_array(self.load_file(path, Axes::Any)?.into_array()?),
        };
        let raster = read().map_err(|kind| kind.at(path))?;
        Ok(if self.transpose { raster.transposed() } else { raster })
    }

    fn load<T: Real>(&self, path: &Path, axes: Axes) -> Result<Loaded<T>, Error> {
        if path.is_dir() {
            self.refuse_variable().map_err(|kind| kind.at(path))?;
            images::read_folder(path, self.expansion_limit).map(Loaded::Matrix)
        } else {
            self.load_file(path, axes).map_err(|kind| kind.at(path))
        }
    }

    fn load_file<T: Real>(&self, path: &Path, axes: Axes) -> Result<Loaded<T>, ErrorKind> {
        let length = fs::metadata(path)?.len();
        if length == 0 {
            return Err(ErrorKind::Empty("the file is empty".into()));
        }
        let open = || File::open(path).map(BufReader::new);
        match extension(path).as_str() {
            "mat" => self.refuse_table().and_then(|()| matlab::read(path, length, self, axes)),
            "npz" => {
                self.refuse_table().and_then(|()| numpy::read_npz(open()?, length, self, axes))
            }
            "npy" => {
                self.refuse_variable()?;
                numpy::NpyFile::open(path)?.read_array(axes).map(Loaded::Array)
            }
            "mtx" => {
                self.refuse_variable()?;
                market::read(File::open(path)?, length)
            }
            "wav" => {
                self.refuse_variable()?;
                sound::read(open()?).map(Loaded::Matrix)
            }
            "y4m" => {
                self.refuse_variable()?;
                images::read_y4m(&File::open(path)?, length, self.expansion_limit)
                    .map(Loaded::Matrix)
            }
            _ if is_table(path) => {
                TableRows::open(path, self, Wanted::Samples)?.read(usize::MAX).map(Loaded::Matrix)
            }
            _ if images::is_image(path) => {
                self.refuse_variable()?;
                images::read_single(path, self.expansion_limit).map(Loaded::Matrix)
            }
            other => Err(unsupported_extension(other)),
        }
    }

    pub(crate) fn refuse_variable(&self) -> Result<(), ErrorKind> {
        match self.variable.clone() {
            Some(name) => Err(ErrorKind::NoSuchVariable { name, arrays: Vec::new() }),
            None => self.refuse_table(),
        }
    }

    fn refuse_table(&self) -> Result<(), ErrorKind> {
        if self.table == Table::default() {
            return Ok(());
        }
        Err(ErrorKind::Unsupported("the settings for a table were given, but this is none".into()))
    }
}

/// The extension in lower case; empty if there is none.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

fn unsupported_extension(extension: &str) -> ErrorKind {
    let files = match extension {
        "" => "files without an extension".into(),
        _ => format!(".{extension} files"),
    };
    ErrorKind::Unsupported(format!(
        "reading {files} is not supported; use .npy, .npz, .mat, .mtx, .csv, .tsv, .txt, .wav, .y4m, an image ({}) \
         or a folder of images",
        images::FORMATS
    ))
}
