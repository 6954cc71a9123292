//! `subspace complete`.

use std::{path::PathBuf, process::ExitCode};

use anyhow::{Result, bail};
use low_rank::{Completion, Real};
use matrix_io::{Stored, read_pairs};

use super::given;
use crate::{job::Job, output::MODEL, results};

pub(super) const ABOUT: &str = "Matrix completion: predict the unknown entries from the known ones";
pub(super) const EXAMPLES: &str = "\
Writes left and right (the completion is left · rightᵀ), model.subspace and report.json; for dense input
completed, which keeps the known entries; and with --at, predicted.

Examples:
  subspace complete table.npy --out results
  subspace complete ratings.npz --rank 10 --at pairs.npy --out results";

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub(crate) struct Complete {
    /// A dense matrix with NaN in its gaps, or a sparse .npz, .mat or .mtx file whose absent entries are unknown
    input: PathBuf,

    /// The highest rank [default: the rank or the lambda that the data supports]
    #[arg(long, value_name = "N")]
    rank: Option<usize>,

    /// The weight of the nuclear norm, in the data's unit; more gives a lower rank
    #[arg(long)]
    lambda: Option<f64>,

    #[command(flatten)]
    places: Places,

    /// With --lambda the duality gap to reach [default: 1e-4]; otherwise the residual [default: 5e-7]
    #[arg(long)]
    tolerance: Option<f64>,

    /// Stop after this many sweeps, converged or not
    #[arg(long, value_name = "N")]
    max_iterations: Option<usize>,
}

#[derive(clap::Args)]
pub(super) struct Places {
    /// The entries of a completion to predict: an n x 2 array of (sample, feature), counting from 0
    #[arg(long, value_name = "PAIRS")]
    pub(super) at: Option<PathBuf>,
}

impl Places {
    /// Reads them, and refuses a bad one before any work is spent.
    pub(super) fn read(
        &self,
        job: &mut Job<'_>,
        (rows, columns): (usize, usize),
    ) -> Result<Option<Vec<(usize, usize)>>> {
        let Some(path) = &self.at else { return Ok(None) };
        let pairs = read_pairs(path)?;
        job.note_file("at", path)?;
        if let Some(pair) = pairs.iter().find(|(row, column)| *row >= rows || *column >= columns) {
            bail!(
                "{}: {pair:?} is outside the {rows} x {columns} matrix, counting from 0",
                path.display()
            );
        }
        Ok(Some(pairs))
    }
}

impl super::Command for Complete {
    fn run<T: Real>(&self, mut job: Job<'_>) -> Result<ExitCode> {
        let completion = given!(
            Completion::new().seed(job.options.seed),
            self,
            rank,
            lambda,
            tolerance,
            max_iterations
        );

        let data = job.read_stored::<T>(&self.input)?;
        let places = self.places.read(&mut job, data.shape())?;
        results::reserve_completion(&job, &data, places.is_some(), &[MODEL])?;
        let found = job.fit(|control| match &data {
            Stored::Dense(data) => completion.fit_with(data.matrix(), control),
            Stored::Sparse(data) => completion.fit_sparse_with(data.matrix(), control),
        })?;

        results::write_completion(&mut job, &data, places.as_deref(), &found)?;
        job.output.model(|path| found.model().save(path))?;
        let settings = found.lambda().into_iter().fold(completion, Completion::lambda);
        job.finish("complete", &settings, Some(found.report()))
    }
}
