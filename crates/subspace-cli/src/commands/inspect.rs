//! `subspace inspect`.

use std::{
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
};

use anyhow::Result;
use low_rank::model_file;
use matrix_io::{Data, ErrorKind, Stored, read_labels};

use super::atoms::is_model;
use crate::options::Reading;

/// The rows and columns that are shown, and those that are read at a time.
const SHOWN: usize = 6;
const BLOCK: usize = 1 << 20;

pub(super) const ABOUT: &str = "Show how a data file is read, or check a model file";
pub(super) const EXAMPLES: &str = "\
Examples:
  subspace inspect table.csv
  subspace inspect faces.npz --var fea";

#[derive(clap::Args)]
pub(crate) struct Inspect {
    /// Anything that another command reads, or a model.subspace file
    file: PathBuf,

    #[command(flatten)]
    reading: Reading,
}

impl Inspect {
    pub(super) fn run(&self) -> Result<ExitCode> {
        let text = if is_model(&self.file) {
            self.model()?
        } else {
            self.data().or_else(|error| self.classes().ok_or(error))?
        };
        // A reader that has gone away, as `head` does, is no fault.
        writeln!(io::stdout(), "{}: {text}", self.file.display()).ok();
        Ok(ExitCode::SUCCESS)
    }

    fn model(&self) -> Result<String> {
        let header = model_file::verify(&self.file)?;
        Ok(format!(
            "a model of the kind {:?} in {}; its checksum holds",
            header.kind, header.scalar
        ))
    }

    /// For a table with nothing but text.
    fn classes(&self) -> Option<String> {
        let labels = read_labels(&self.reading.reader(None), &self.file).ok()?;
        let (count, classes, how) = (labels.values.len(), labels.classes.len(), labels.description);
        let is_plain = how.starts_with("one column") && (1..count / 2 + 1).contains(&classes);
        is_plain.then(|| format!("{count} labels of {classes} classes ({how})"))
    }

    fn data(&self) -> Result<String> {
        let (reader, mut survey) = (self.reading.reader(None), Survey::default());
        if let Ok(mut blocks) = reader.blocks(&self.file) {
            while let Some(block) = blocks.read(BLOCK.div_ceil(blocks.estimated_shape().1))? {
                survey.add(&block);
            }
            return Ok(survey.text(&blocks.description()));
        }
        let stored = match reader.read_stored(&self.file) {
            Ok(stored) => stored,
            Err(error) => {
                let ErrorKind::SeveralArrays { arrays } = error.kind() else {
                    return Err(error.into());
                };
                let lines = String::from_iter(arrays.iter().map(|array| format!("\n  {array}")));
                return Ok(format!("{} arrays; choose one with --var NAME{lines}", arrays.len()));
            }
        };
        match &stored {
            Stored::Dense(data) => survey.add(data),
            Stored::Sparse(data) => {
                survey.shape = stored.shape();
                data.matrix().values().iter().for_each(|&value| survey.count(value));
            }
        }
        Ok(survey.text(stored.description()))
    }
}

#[derive(Default)]
struct Survey {
    shape: (usize, usize),
    range: Option<(f64, f64)>,
    missing: usize,
    /// The first rows and columns, as lines of text.
    corner: String,
}

impl Survey {
    fn add(&mut self, block: &Data<f64>) {
        let (matrix, names) = (block.matrix(), block.names());
        let line = |name: Option<&String>, cells: Vec<String>| {
            let name = name
                .map(|name| format!("{:<16}", name.escape_debug().to_string()))
                .unwrap_or_default();
            format!(
                "\n{name}{}",
                String::from_iter(cells.iter().map(|cell| format!(" {cell:>13}")))
            )
        };
        if self.shape.0 == 0 && !names.columns.is_empty() {
            let cells =
                names.columns.iter().take(SHOWN).map(|name| name.escape_debug().to_string());
            self.corner += &line(names.rows.first().and(Some(&names.corner)), cells.collect());
        }
        for (i, row) in matrix.row_iter().enumerate().take(SHOWN.saturating_sub(self.shape.0)) {
            self.corner += &line(
                names.rows.get(i),
                row.iter().take(SHOWN).map(|&value| short(value)).collect(),
            );
        }
        let lines = if matrix.col_stride() == 1 { matrix } else { matrix.transpose() };
        lines.row_iter().flat_map(|line| line.iter()).for_each(|&value| self.count(value));
        self.shape = (self.shape.0 + matrix.nrows(), matrix.ncols());
    }

    fn count(&mut self, value: f64) {
        if value.is_nan() {
            self.missing += 1;
        } else {
            let (low, high) = self.range.unwrap_or((value, value));
            self.range = Some((low.min(value), high.max(value)));
        }
    }

    fn text(&self, how: &str) -> String {
        let Self { shape: (samples, features), range, missing, corner } = self;
        let range = range
            .map(|(low, high)| format!("values from {} to {}, ", short(low), short(high)))
            .unwrap_or_default();
        format!("{samples} samples x {features} features ({how})\n{range}{missing} missing{corner}")
    }
}

/// With seven digits at most.
fn short(value: f64) -> String {
    format!("{:?}", format!("{value:.6e}").parse().unwrap_or(value))
}
