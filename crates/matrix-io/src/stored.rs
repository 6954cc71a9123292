//! A matrix that has been read and is still dense or sparse, as in its file.

use std::fmt;

use crate::{Data, Real, Sparse};

/// What [`Reader::read_stored`](crate::Reader::read_stored) found.
#[derive(Clone, Debug)]
pub enum Stored<T> {
    /// The file has a value for every place.
    Dense(Data<T>),
    /// The file lists some places and their values.
    Sparse(SparseData<T>),
}

impl<T: Real> Stored<T> {
    /// The rows and columns.
    pub fn shape(&self) -> (usize, usize) {
        match self {
            Self::Dense(data) => data.matrix().shape(),
            Self::Sparse(data) => data.matrix().shape(),
        }
    }

    /// One line on how the input was read.
    pub fn description(&self) -> &str {
        match self {
            Self::Dense(data) => data.description(),
            Self::Sparse(data) => data.description(),
        }
    }

    pub(crate) fn transposed(self) -> Self {
        match self {
            Self::Dense(data) => Self::Dense(data.transposed()),
            Self::Sparse(SparseData { matrix, description }) => Self::Sparse(SparseData {
                matrix: matrix.transposed(),
                description: format!("{description}, transposed"),
            }),
        }
    }
}

/// A sparse matrix read from a file.
#[derive(Clone)]
pub struct SparseData<T> {
    pub(crate) matrix: Sparse<T>,
    pub(crate) description: String,
}

impl<T> SparseData<T> {
    /// The matrix, without a copy.
    pub fn matrix(&self) -> &Sparse<T> {
        &self.matrix
    }

    /// One line on how the input was read, such as `SciPy csr, stored as int8, sparse with 9 entries`.
    pub fn description(&self) -> &str {
        &self.description
    }
}

/// Leaves out the values, of which there may be billions.
impl<T> fmt::Debug for SparseData<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SparseData").field("description", &self.description).finish_non_exhaustive()
    }
}
