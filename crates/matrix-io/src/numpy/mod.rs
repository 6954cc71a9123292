//! NumPy's files, and SciPy's sparse matrices in them.

mod header;
mod npy;
mod npz;
mod rows;
mod scipy;

pub(crate) use header::write as write_header;
pub(crate) use npy::{write as write_npy, write_values as write_npy_values};
pub(crate) use npz::{Member, read as read_npz, write as write_members};
pub(crate) use rows::{NpyFile, NpyRows};
