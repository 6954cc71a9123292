//! Tables of text: CSV, TSV and columns between spaces.
//!
//! The first lines settle the [`dialect`] and the [`layout`]. Every later line is held to them.

mod cell;
mod decimal;
mod dialect;
mod layout;
mod numbered;
mod piece;
mod plain;
mod records;
mod roles;
mod rows;
mod text;
mod write;

use std::path::Path;

pub(crate) use cell::is_missing;
pub(crate) use rows::{TableRows, Wanted};
pub(crate) use write::{write_header, write_labels, write_rows, write_triplets};

use crate::ErrorKind;
use crate::reader::extension;

const EXTENSIONS: [&str; 6] = ["csv", "tsv", "tab", "txt", "dat", "data"];

/// Whether the extension is that of a table: csv, tsv, tab, txt, dat or data.
pub fn is_table(path: &Path) -> bool {
    EXTENSIONS.contains(&extension(path).as_str())
}

/// Settings for a table whose first lines do not show how to read it.
///
/// ```
/// use matrix_io::{Reader, Table};
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("yields.csv");
/// std::fs::write(&path, "field;2020;2021;2022\nnorth;1,5;2,25;3\nsouth;4;5;6\n")?;
/// assert!(Reader::new().read::<f64>(&path).is_err(), "are the years names or values?");
///
/// let data = Reader::new().table(Table { header: Some(true), ..Table::default() }).read::<f64>(&path)?;
/// assert_eq!(data.matrix()[(0, 1)], 2.25);
/// assert_eq!(data.names().rows, ["north", "south"]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Table {
    /// Whether the first row names the columns.
    pub header: Option<bool>,
    /// The lines to pass over at the start.
    pub skip_lines: usize,
    /// The byte between cells. A space stands for any run of spaces and tabs.
    pub separator: Option<u8>,
    /// Whether numbers are written like `1.234,5`, and not like `1,234.5`.
    pub decimal_comma: Option<bool>,
    /// Columns that are no features, listed as for [`Reader::variable`](crate::Reader::variable).
    pub drop_columns: Option<String>,
}

/// The setting that may settle an [`ErrorKind::Table`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remedy {
    /// [`Table::header`].
    Header,
    /// [`Table::skip_lines`].
    SkipLines,
    /// [`Table::separator`].
    Separator,
    /// [`Table::decimal_comma`].
    Decimal,
    /// [`Table::drop_columns`], or [`Reader::variable`](crate::Reader::variable).
    Columns,
}

impl Remedy {
    /// The error for a `column` counted from 0.
    fn at(self, line: usize, column: usize, cause: impl Into<String>) -> ErrorKind {
        ErrorKind::Table { line, column: column + 1, cause: cause.into(), remedy: self }
    }
}

/// A cell as messages show it: quoted, escaped and short.
fn shown(cell: &str) -> String {
    const MOST_CHARACTERS: usize = 40;
    let ending = if cell.chars().nth(MOST_CHARACTERS).is_some() { "..." } else { "" };
    format!("{:?}{ending}", String::from_iter(cell.chars().take(MOST_CHARACTERS)))
}
