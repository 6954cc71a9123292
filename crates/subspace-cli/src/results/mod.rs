//! The files of each kind of result. A command and `apply` write the same ones.

mod classical_files;
mod cluster_files;
mod coding_files;
mod low_rank_files;

pub(crate) use classical_files::*;
pub(crate) use cluster_files::*;
pub(crate) use coding_files::*;
pub(crate) use low_rank_files::*;
