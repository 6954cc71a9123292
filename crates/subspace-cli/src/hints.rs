//! The option that answers a library's error, which the library cannot know.

use matrix_io::{ErrorKind, Remedy};

pub(crate) fn for_error(error: &anyhow::Error, takes_missing: bool) -> Option<&'static str> {
    if let Some(low_rank::Error::NotFinite { value, .. }) = error.downcast_ref() {
        return value.is_nan().then_some(if takes_missing {
            "if NaN marks a missing entry, pass --missing"
        } else {
            "this method takes no missing entries; `subspace complete` fills them in, and `subspace inpaint` those of an image"
        });
    }
    if let Some(low_rank::Error::Shape { what, .. }) = error.downcast_ref() {
        let hint =
            "rows are samples: try --transpose, or put an image that is one sample in a folder";
        if what.contains("of the signals") {
            return Some(
                "a signal and an atom are each a row, of one length; see --transpose and --transpose-dictionary",
            );
        }
        return what.contains("number of features").then_some(hint);
    }
    match error.downcast_ref::<matrix_io::Error>()?.kind() {
        ErrorKind::SeveralArrays { .. } => Some("choose one with --var NAME"),
        ErrorKind::OutOfRange { .. } => Some("leave out --f32"),
        ErrorKind::Io(cause) if cause.kind() == std::io::ErrorKind::OutOfMemory => Some(
            "--f32 halves the memory, and --block-rows N reads a .npy file or a table in parts",
        ),
        ErrorKind::Table { remedy, .. } => Some(match remedy {
            Remedy::Header => {
                "pass --header yes if that row names the columns, or --header no if it holds values"
            }
            Remedy::SkipLines => {
                "mend the row, or pass --skip-lines N for a title or --separator for the cells"
            }
            Remedy::Separator => "check the quotes, or pass --separator CHARACTER",
            Remedy::Decimal => "pass --decimal point or --decimal comma",
            Remedy::Columns => {
                "mend the cell, or choose the columns with --drop-columns or --columns"
            }
        }),
        _ => None,
    }
}

/// `--var` applies only to the first input; a further one has `--{role}-var`.
pub(crate) fn of_further_file(error: matrix_io::Error, role: &str) -> anyhow::Error {
    match error.kind() {
        ErrorKind::SeveralArrays { .. } => anyhow::anyhow!("{error}; choose one with --{role}-var"),
        ErrorKind::NotLabels(cause) if cause.contains("shape") => {
            anyhow::anyhow!("{error}; choose a table's column with --{role}-var")
        }
        _ => error.into(),
    }
}
