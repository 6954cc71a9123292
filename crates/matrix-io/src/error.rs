//! What can go wrong, and with which file.

use std::fmt::{self, Display};
use std::io;
use std::path::{Path, PathBuf};

use crate::{ArrayInfo, Remedy};

/// A failure to read or write. Its message names the file and the cause.
#[derive(Debug, thiserror::Error)]
pub struct Error {
    path: Option<PathBuf>,
    kind: ErrorKind,
}

impl Error {
    /// The file or folder at fault; `None` only for work in memory.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// The cause.
    pub fn kind(&self) -> &ErrorKind {
        &self.kind
    }

    pub(crate) fn in_memory(kind: ErrorKind) -> Self {
        Self { path: None, kind }
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.path {
            Some(path) => write!(f, "{}: {}", path.display(), self.kind),
            None => self.kind.fmt(f),
        }
    }
}

/// The cause of an [`Error`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The operating system refused.
    #[error("{0}")]
    Io(io::Error),
    /// The file is damaged, or not of the format that its extension names.
    #[error("{0}")]
    Malformed(String),
    /// The format, or this use of it, is not supported.
    #[error("{0}")]
    Unsupported(String),
    /// The file, folder or array holds no values.
    #[error("{0}")]
    Empty(String),
    /// An image differs in size or bit depth from the first of its folder.
    #[error("{0}")]
    MismatchedImage(String),
    /// A sparse file stores one place twice. The values are not summed: they may be two ratings.
    #[error("{0}")]
    RepeatedEntry(String),
    /// The input of [`read_pairs`](crate::read_pairs) is not two columns of whole numbers from 0.
    #[error("{0}")]
    NotPairs(String),
    /// The input of [`read_labels`](crate::read_labels) is not one row or column of whole numbers or names.
    #[error("{0}")]
    NotLabels(String),
    /// A table is ambiguous, or has a row or a cell that is unlike the others.
    #[error("line {line}, column {column}: {cause}")]
    Table {
        /// Counting from 1.
        line: usize,
        /// Counting from 1.
        column: usize,
        /// What is there.
        cause: String,
        /// The setting that may settle it.
        remedy: Remedy,
    },
    /// The file holds several arrays; choose one with [`Reader::variable`](crate::Reader::variable).
    #[error("the file holds several arrays and none was chosen: {}", list(arrays))]
    SeveralArrays {
        /// Everything in the file.
        arrays: Vec<ArrayInfo>,
    },
    /// The file has no array of the chosen name.
    #[error("there is no variable {name}; the file holds {}", list(arrays))]
    NoSuchVariable {
        /// The chosen name.
        name: String,
        /// Everything in the file.
        arrays: Vec<ArrayInfo>,
    },
    /// A finite value is beyond the range of the scalar type that was asked for.
    #[error("the value {value:e} is too {} for {scalar}", if value.abs() > 1.0 { "large" } else { "small" })]
    OutOfRange {
        /// The largest value of its part of the file.
        value: f64,
        /// The name of the scalar type.
        scalar: &'static str,
    },
    /// The input expands past [`Reader::expansion_limit`](crate::Reader::expansion_limit).
    #[error("the data would expand to {bytes} bytes, past the limit of {limit}")]
    TooLarge {
        /// The size of the matrix in memory.
        bytes: u64,
        /// The limit in force.
        limit: u64,
    },
}

impl ErrorKind {
    pub(crate) fn at(self, path: &Path) -> Error {
        Error { path: Some(path.to_owned()), kind: self }
    }

    pub(crate) fn truncated() -> Self {
        Self::Malformed("the file is truncated: it ends before its data do".into())
    }

    pub(crate) fn damaged(cause: impl Display) -> Self {
        Self::Malformed(format!("the file is damaged: {}", cause.to_string().trim_end()))
    }

    pub(crate) fn out_of_memory() -> Self {
        Self::Io(io::ErrorKind::OutOfMemory.into())
    }
}

impl From<io::Error> for ErrorKind {
    fn from(error: io::Error) -> Self {
        // Decompressors report bad input as I/O errors, but without a system error code.
        match (error.raw_os_error(), error.kind()) {
            (None, io::ErrorKind::UnexpectedEof) => Self::truncated(),
            (None, io::ErrorKind::InvalidData | io::ErrorKind::InvalidInput) => {
                Self::damaged(error)
            }
            _ => Self::Io(error),
        }
    }
}

pub(crate) fn list(arrays: &[ArrayInfo]) -> String {
    if arrays.is_empty() {
        return "no named arrays".into();
    }
    arrays.iter().map(ArrayInfo::to_string).collect::<Vec<_>>().join(", ")
}
