//! NumPy's files, and SciPy's sparse matrices in them.

mod header;
mod npy;
mod npz;
mod scipy;

pub(crate) use npy::{read as read_npy, write as write_npy, write_vector as write_npy_vector};
pub(crate) use npz::read as read_npz;
