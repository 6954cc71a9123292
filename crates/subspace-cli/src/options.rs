//! The options that commands share.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum, builder::BoolishValueParser, value_parser};
use low_rank::Missing;
use matrix_io::{Format, Reader, Table, is_table};
use serde::Serialize;

/// Far more than any machine has cores; a larger number is a slip.
const MOST_THREADS: i64 = 4096;

/// The options of every command.
#[derive(Args)]
#[command(next_help_heading = "Input and output")]
pub(crate) struct Common {
    /// The folder for the results; it is made if need be
    #[arg(long, value_name = "DIR")]
    pub(crate) out: PathBuf,

    /// Replace earlier results in that folder
    #[arg(long)]
    pub(crate) overwrite: bool,

    /// The format of the arrays that are written
    #[arg(long, value_enum, default_value_t = ArrayFormat::Npy, ignore_case = true)]
    format: ArrayFormat,

    /// Read and write this many samples at a time [default: when the input is over 256 MiB]; for pca, factor, cca, lda, learn, encode and apply
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    pub(crate) block_rows: Option<u32>,

    /// Take NaN, NA or an empty cell as a missing entry; for pca, rpca, complete, encode and learn
    #[arg(long)]
    missing: bool,

    /// Read, compute and write in single precision
    #[arg(long)]
    pub(crate) f32: bool,

    /// The number of threads [default: one a core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=MOST_THREADS))]
    pub(crate) threads: Option<u16>,

    /// The seed of any random choice
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub(crate) seed: u64,

    /// Print nothing but errors
    #[arg(long, short)]
    pub(crate) quiet: bool,

    /// Log each iteration to standard error
    #[arg(long, short, conflicts_with = "quiet")]
    pub(crate) verbose: bool,

    #[command(flatten)]
    pub(crate) reading: Reading,
}

/// How the first input is read.
#[derive(Args, Serialize)]
#[command(next_help_heading = "Reading the input")]
pub(crate) struct Reading {
    /// The array to take from a .mat or .npz file, or a table's columns: names, numbers from 1 or ranges, as in age,4-9
    #[arg(long, visible_alias = "columns", value_name = "NAME")]
    var: Option<String>,

    /// Take the input's columns as the samples
    #[arg(long)]
    pub(crate) transpose: bool,

    /// Columns of a table that are no features
    #[arg(long, value_name = "LIST")]
    drop_columns: Option<String>,

    /// Whether a table's first row names its columns [default: by the look of it]
    #[arg(long, value_name = "yes|no", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    header: Option<bool>,

    /// The lines to pass over at a table's start
    #[arg(long, value_name = "N", default_value_t = 0)]
    skip_lines: usize,

    /// What stands between a table's cells: one character, tab or space [default: by the look of it]
    #[arg(long, value_name = "CHARACTER", value_parser = separator)]
    separator: Option<char>,

    /// A table's decimal mark [default: by the look of it]
    #[arg(long, value_name = "MARK", value_parser = [".", ",", "point", "comma"])]
    decimal: Option<String>,
}

fn separator(text: &str) -> Result<char, &'static str> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok('\t'),
        b"space" => Ok(' '),
        &[byte] if !b"\"\r\n".contains(&byte) => Ok(byte.into()),
        _ => Err("give one ASCII character other than a quote, or tab or space"),
    }
}

impl Reading {
    /// For the first input, less a column that holds its `labels`.
    pub(crate) fn reader(&self, labels: Option<&str>) -> Reader {
        let dropped = Vec::from_iter(self.drop_columns.as_deref().into_iter().chain(labels));
        let table = Table {
            drop_columns: (!dropped.is_empty()).then(|| dropped.join(",")),
            ..self.table()
        };
        self.var.iter().fold(Reader::new().transpose(self.transpose).table(table), Reader::variable)
    }

    /// For another input that is laid out like the first.
    pub(crate) fn alike(&self, path: &Path, variable: &Option<String>) -> Reader {
        let table = if is_table(path) { self.table() } else { Table::default() };
        variable.iter().fold(Reader::new().transpose(self.transpose).table(table), Reader::variable)
    }

    fn table(&self) -> Table {
        Table {
            header: self.header,
            skip_lines: self.skip_lines,
            separator: self.separator.map(|mark| mark as u8),
            decimal_comma: self.decimal.as_ref().map(|mark| mark == "," || mark == "comma"),
            drop_columns: None,
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum ArrayFormat {
    Npy,
    Csv,
    Mat,
}

impl Common {
    pub(crate) fn missing(&self) -> Missing {
        if self.missing { Missing::Nan } else { Missing::Reject }
    }

    pub(crate) fn format(&self) -> Format {
        match self.format {
            ArrayFormat::Npy => Format::Npy,
            ArrayFormat::Csv => Format::Csv,
            ArrayFormat::Mat => Format::Mat,
        }
    }

    /// The settings that decide how the input was read, for the report.
    pub(crate) fn input_settings(&self) -> serde_json::Value {
        let mut settings = serde_json::json!(self.reading);
        settings["f32"] = self.f32.into();
        settings
    }
}
