//! Matrices from and to NumPy, SciPy, MATLAB, Matrix Market, CSV, image, video and sound files.
//!
//! ```
//! use matrix_io::{Format, MatRef, Reader, write_matrix};
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("samples.mat");
//! let samples = MatRef::from_row_major_slice(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0], 2, 3);
//! write_matrix(&path, "X", samples, Format::Mat)?;
//!
//! let data = Reader::new().transpose(true).read::<f64>(&path)?;
//! assert_eq!(data.matrix(), samples.transpose());
//! assert_eq!(data.description(), "variable X, stored as float64, transposed");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # What is read
//!
//! | Input | Matrix |
//! | --- | --- |
//! | `.npy`, `.npz` | The array: booleans, integers or floats of up to 64 bits. A 1-D array is one column; a 3-D array is frames x height x width, one frame a row |
//! | `.mat`, level 5 or v7.3 | A real or logical 2-D variable, dense or sparse, also inside cells and structs |
//! | `.csv`, `.tsv`, `.tab`, `.txt`, `.dat`, `.data` | The columns of numbers, with their [`Names`]. [`Table`] settles what is ambiguous |
//! | `.npz` from `scipy.sparse.save_npz` | The sparse matrix, in CSR, CSC or COO layout |
//! | `.mtx` (Matrix Market) | The coordinate (sparse) or array (dense) matrix: real, integer or pattern; general, symmetric or skew-symmetric |
//! | `.wav` | An instant a row, and a channel a column |
//! | `.y4m`, an animated GIF | A frame a row |
//! | A PNG, JPEG, GIF, BMP, PGM, PPM or TIFF file | Its height x width grey values |
//! | A folder of such images | One image a row, in natural sort order, pixels row by row |
//!
//! | Call | Gives |
//! | --- | --- |
//! | [`Reader::read`] | A dense matrix, with zeros where a sparse file stores nothing |
//! | [`Reader::read_stored`] | A dense or a sparse matrix, as the file has it |
//! | [`Reader::read_array`] | A dense array with any number of axes |
//! | [`Reader::read_image`] | One image, with its colours |
//! | [`Reader::blocks`] | A matrix larger than memory, some rows at a time. [`BlockWriter`] writes one |
//! | [`read_labels`] | A class for each sample |
//! | [`read_pairs`] | A list of (row, column) places |
//!
//! A place that a sparse file stores twice is an error, where SciPy would add the values.
//!
//! Grey values run from 0 to 255 or, in 16-bit files, to 65535. As in Pillow's `convert("L")`,
//! colour becomes grey by the BT.601 weights, fewer bits are stretched to the full range, and
//! transparency and EXIF orientation are ignored. Multi-page, palette and floating-point TIFF files
//! are refused, as are animated PNG files.
//!
//! # Limits
//!
//! A header that claims more than its file can hold is refused before memory is set aside for it.
//! Compressed arrays, sparse files and images may expand to [`Reader::DEFAULT_EXPANSION_LIMIT`],
//! which is adjustable, and one image to 512 MiB of decoded pixels.

mod archive;
mod array;
mod block_writer;
mod blocks;
mod data;
mod element;
mod entries;
mod error;
mod images;
mod labels;
mod layout;
mod limits;
mod loaded;
mod market;
mod matlab;
mod numpy;
mod pairs;
mod reader;
mod sound;
mod stored;
mod table;
mod writer;

pub use archive::ArrayInfo;
pub use array::Array;
pub use block_writer::BlockWriter;
pub use blocks::Blocks;
pub use core_linalg::{Mat, MatRef, Real, Sparse, faer, view};
pub use data::{Data, Frames, Names};
pub use error::{Error, ErrorKind};
pub use images::Raster;
pub use labels::{Labels, read_labels, write_labels};
pub use pairs::read_pairs;
pub use reader::Reader;
pub use sound::write_sound;
pub use stored::{SparseData, Stored};
pub use table::{Remedy, Table, is_table};
pub use writer::{Format, write_arrays, write_image, write_matrix, write_sparse, write_vector};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
