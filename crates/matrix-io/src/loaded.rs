//! What a format's reader hands over, and the forms in which a caller can have it.

use crate::entries::Entries;
use crate::{Array, Data, ErrorKind, Real, Stored};

pub(crate) enum Loaded<T> {
    Array(Array<T>),
    Matrix(Data<T>),
    Entries(Entries<T>),
}

impl<T: Real> Loaded<T> {
    pub(crate) fn named(mut self, variable: &str) -> Self {
        let (Self::Array(Array { description, .. })
        | Self::Matrix(Data { description, .. })
        | Self::Entries(Entries { description, .. })) = &mut self;
        *description = format!("variable {variable}, {description}");
        self
    }

    pub(crate) fn into_dense(self, limit: u64) -> Result<Data<T>, ErrorKind> {
        match self {
            Self::Array(array) => Ok(array.into_matrix()),
            Self::Matrix(data) => Ok(data),
            Self::Entries(entries) => entries.into_dense(limit),
        }
    }

    pub(crate) fn into_stored(self, limit: u64) -> Result<Stored<T>, ErrorKind> {
        match self {
            Self::Entries(entries) => entries.into_sparse(limit).map(Stored::Sparse),
            dense => dense.into_dense(limit).map(Stored::Dense),
        }
    }

    pub(crate) fn into_array(self) -> Result<Array<T>, ErrorKind> {
        match self {
            Self::Array(array) => Ok(array),
            Self::Matrix(data) => Ok(data.into()),
            Self::Entries(_) => Err(ErrorKind::Unsupported(
                "this is a sparse matrix, but a dense array is needed".into(),
            )),
        }
    }
}
