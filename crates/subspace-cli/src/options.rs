//! The options that commands share.

use std::path::PathBuf;

use clap::{Args, ValueEnum, value_parser};
use low_rank::Missing;
use matrix_io::{Format, Reader};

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

    /// The array to take from a .mat or .npz file
    #[arg(long, value_name = "NAME")]
    var: Option<String>,

    /// Take the input's columns as the samples
    #[arg(long)]
    pub(crate) transpose: bool,

    /// Take NaN as a missing entry; for pca, rpca, complete, encode and learn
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
}

#[derive(Clone, Copy, ValueEnum)]
enum ArrayFormat {
    Npy,
    Csv,
    Mat,
}

impl Common {
    pub(crate) fn reader(&self) -> Reader {
        self.var.iter().fold(Reader::new().transpose(self.transpose), Reader::variable)
    }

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
        serde_json::json!({ "var": self.var, "transpose": self.transpose, "f32": self.f32 })
    }
}
