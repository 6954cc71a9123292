//! NumPy's files, and SciPy's sparse matrices in them.

mod header;
mod npy;
mod npz;
mod scipy;

pub(crate) use npy::{read as read_npy, write as write_npy, write_values as write_npy_values};
pub(crate) use npz::read as read_npz;
pub(crate) use scipy::write as write_sparse;
