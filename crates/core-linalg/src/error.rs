//! The one error type of all methods.

use std::{any::Any, fmt, io, path::PathBuf};

use crate::{Real, Report};

/// A result whose error is [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a method gave no answer. Rows and columns count from 0.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The input has no rows or no columns.
    #[error("the input is empty: it has {rows} rows and {columns} columns")]
    Empty {
        /// The number of rows.
        rows: usize,
        /// The number of columns.
        columns: usize,
    },

    /// An entry is infinite, or is NaN where NaN does not mean missing.
    #[error("the entry at row {row}, column {column} (counting from 0) is {value}")]
    NotFinite {
        /// The entry's row.
        row: usize,
        /// The entry's column.
        column: usize,
        /// The entry.
        value: f64,
    },

    /// The fault is in an input other than the data.
    #[error("in {input}, {cause}")]
    Within {
        /// Which input.
        input: &'static str,
        /// The fault.
        cause: Box<Error>,
    },

    /// A whole row or column is missing, so nothing determines it.
    #[error("every entry of {line} {index} (counting from 0) is missing; remove that {line}")]
    Unobserved {
        /// `"row"` or `"column"`.
        line: &'static str,
        /// Which one.
        index: usize,
    },

    /// A setting is outside its range.
    #[error("{name} is {value}, but must be {valid}")]
    Parameter {
        /// The setting.
        name: &'static str,
        /// What was given.
        value: String,
        /// What is allowed.
        valid: String,
    },

    /// Two sizes that must agree do not.
    #[error("{what} is {found}, but must be {expected}")]
    Shape {
        /// The size in question.
        what: &'static str,
        /// What it must be.
        expected: usize,
        /// What it is.
        found: usize,
    },

    /// Floating-point arithmetic cannot give the answer.
    #[error("{0}")]
    Numerical(String),

    /// The solver missed its tolerance, and not because of a budget that the caller set.
    #[error("{method} did not converge: {report}")]
    NotConverged {
        /// The method.
        method: &'static str,
        /// How far it got.
        report: Box<Report>,
        /// The work done so far; see [`Error::into_last_iterate`].
        last: LastIterate,
    },

    /// A file is not a sound model of the expected kind.
    #[error("{}: {cause}", path.display())]
    Model {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },

    /// A model file could not be read or written.
    #[error("{}: {cause}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
}

impl Error {
    /// An [`Error::Parameter`]: `name` is `value`, but must be `valid`.
    pub fn parameter(name: &'static str, value: impl fmt::Debug, valid: impl Into<String>) -> Self {
        Self::Parameter { name, value: format!("{value:?}"), valid: valid.into() }
    }

    /// An [`Error::Numerical`]: the answer does not fit in `T`.
    pub fn overflow<T: Real>() -> Self {
        Self::Numerical(format!("the answer is too large for {}", T::NAME))
    }

    /// An [`Error::Within`] this `input`.
    #[must_use]
    pub fn within(self, input: &'static str) -> Self {
        Self::Within { input, cause: Box::new(self) }
    }

    /// An [`Error::NotConverged`] that holds `last`.
    pub fn not_converged(
        method: &'static str,
        report: Report,
        last: impl Any + Send + Sync,
    ) -> Self {
        Self::NotConverged { method, report: Box::new(report), last: LastIterate(Box::new(last)) }
    }

    /// The result that [`Error::NotConverged`] holds, where `R` is the type that `fit` returns.
    ///
    /// # Errors
    ///
    /// Any other error, or one that holds another type, comes back unchanged.
    pub fn into_last_iterate<R: Any>(self) -> Result<R> {
        match self {
            Self::NotConverged { method, report, last } => match last.0.downcast() {
                Ok(result) => Ok(*result),
                Err(other) => Err(Self::NotConverged { method, report, last: LastIterate(other) }),
            },
            other => Err(other),
        }
    }
}

/// The result of a fit that did not converge, with its type erased so that [`Error`] is not generic.
pub struct LastIterate(Box<dyn Any + Send + Sync>);

impl fmt::Debug for LastIterate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("LastIterate(..)")
    }
}
