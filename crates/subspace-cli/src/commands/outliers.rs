//! `subspace outliers`.

use std::{path::PathBuf, process::ExitCode};

use anyhow::Result;
use low_rank::{OutlierPursuit, Real};

use super::given;
use crate::{job::Job, output::MODEL, results};

pub(super) const ABOUT: &str =
    "Outlier pursuit: find the subspace of most samples, and the samples outside it";
pub(super) const EXAMPLES: &str = "\
Writes low_rank, error, outlier_scores, model.subspace and report.json, and for frames low_rank/ and error/.

Example:
  subspace outliers samples.npy --out results";

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub(crate) struct Outliers {
    /// An array, a table, an image, a video or a folder of images
    input: PathBuf,

    /// The weight of the errors, below 1; less gives a lower rank [default: from the shape]
    #[arg(long)]
    lambda: Option<f64>,

    /// The duality gap to reach [default: 1e-4]
    #[arg(long)]
    tolerance: Option<f64>,

    /// Stop after this many iterations, converged or not
    #[arg(long, value_name = "N")]
    max_iterations: Option<usize>,
}

impl super::Command for Outliers {
    fn run<T: Real>(&self, mut job: Job<'_>) -> Result<ExitCode> {
        let pursuit = given!(
            OutlierPursuit::new().seed(job.options.seed),
            self,
            lambda,
            tolerance,
            max_iterations
        );

        let data = job.read::<T>(&self.input)?;
        results::reserve_screening(&job, &data, &[MODEL])?;
        let found = job.fit(|control| pursuit.fit_with(data.matrix(), control))?;

        results::write_screening(&mut job, &data, &found)?;
        job.output.model(|path| found.model().save(path))?;
        let settings = found.lambda().into_iter().fold(pursuit, OutlierPursuit::lambda);
        job.finish("outliers", &settings, Some(found.report()))
    }
}
