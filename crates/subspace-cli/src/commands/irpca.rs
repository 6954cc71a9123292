//! `subspace irpca`.

use std::{path::PathBuf, process::ExitCode};

use anyhow::Result;
use low_rank::Real;

use super::{given, lrr::SolverName};
use crate::{job::Job, output::MODEL, results};

pub(super) const ABOUT: &str =
    "Inductive robust PCA: learn a map that takes gross errors out of new samples";
pub(super) const EXAMPLES: &str = "\
Writes low_rank, sparse, model.subspace and report.json, and for frames background/ and foreground/.

Examples:
  subspace irpca training/ --out model
  subspace apply model/model.subspace unseen/ --out cleaned";

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub(crate) struct Irpca {
    /// An array, a table, an image, a video or a folder of images
    input: PathBuf,

    /// The weight of the errors, in 1 / the data's unit; less gives a lower rank [default: from the data]
    #[arg(long)]
    lambda: Option<f64>,

    /// The default solver, or the published one
    #[arg(long, value_enum, default_value_t = SolverName::Certified, ignore_case = true)]
    solver: SolverName,

    /// The duality gap to reach [default: 1e-3]; for inexact-alm the residual [default: 1e-8]
    #[arg(long)]
    tolerance: Option<f64>,

    /// Stop after this many iterations, converged or not
    #[arg(long, value_name = "N")]
    max_iterations: Option<usize>,
}

impl super::Command for Irpca {
    fn run<T: Real>(&self, mut job: Job<'_>) -> Result<ExitCode> {
        let irpca = low_rank::Irpca::new().solver(self.solver.into()).seed(job.options.seed);
        let irpca = given!(irpca, self, lambda, tolerance, max_iterations);

        let data = job.read::<T>(&self.input)?;
        results::reserve_split(&job, &data, &[MODEL])?;
        let model = job.fit(|control| irpca.fit_with(data.matrix(), control))?;

        let (low_rank, sparse) = model.split(data.matrix())?;
        results::write_split(&mut job, &data, low_rank.as_ref(), sparse.as_ref())?;
        job.output.model(|path| model.save(path))?;
        job.finish("irpca", &irpca.lambda(model.lambda()), Some(model.report()))
    }
}
