//! `subspace rpca`.

use std::{path::PathBuf, process::ExitCode};

use anyhow::Result;
use low_rank::{Real, RpcaSolver};

use super::given;
use crate::{job::Job, output::MODEL, results};

pub(super) const ABOUT: &str =
    "Robust PCA: split a matrix or a video into a low-rank and a sparse part";
pub(super) const EXAMPLES: &str = "\
Writes low_rank, sparse, model.subspace and report.json, and for frames background/ and foreground/.

Examples:
  subspace rpca frames/ --out results
  subspace rpca clip.mat --var X --transpose --rank 3 --out results";

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub(crate) struct Rpca {
    /// An array, a table, an image, a video or a folder of images
    input: PathBuf,

    /// The weight of the sparse part; less gives a lower rank [default: 1/√(the longer side)]
    #[arg(long)]
    lambda: Option<f64>,

    /// The rank, if it is known: faster, and small noise stays out of both parts
    #[arg(long, value_name = "N", conflicts_with_all = ["lambda", "noise"])]
    rank: Option<usize>,

    /// The standard deviation of dense noise, which then stays out of both parts
    #[arg(long, value_name = "SIGMA")]
    noise: Option<f64>,

    /// The default solver, or a published one
    #[arg(long, value_enum, default_value_t = SolverName::Certified, ignore_case = true)]
    solver: SolverName,

    /// The duality gap to reach [default: 1e-3]; otherwise the residual [default: 1e-7]
    #[arg(long)]
    tolerance: Option<f64>,

    /// Stop after this many iterations, converged or not
    #[arg(long, value_name = "N")]
    max_iterations: Option<usize>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum SolverName {
    Certified,
    ExactAlm,
    InexactAlm,
    Apg,
    Adm,
}

impl super::Command for Rpca {
    fn run<T: Real>(&self, mut job: Job<'_>) -> Result<ExitCode> {
        use low_rank::Rpca;

        let solver = match self.solver {
            SolverName::Certified => RpcaSolver::Certified,
            SolverName::ExactAlm => RpcaSolver::ExactAlm,
            SolverName::InexactAlm => RpcaSolver::InexactAlm,
            SolverName::Apg => RpcaSolver::Apg,
            SolverName::Adm => RpcaSolver::Adm,
        };
        let rpca = Rpca::new().solver(solver).missing(job.options.missing()).seed(job.options.seed);
        let rpca = given!(rpca, self, lambda, rank, noise, tolerance, max_iterations);

        let data = job.read::<T>(&self.input)?;
        results::reserve_split(&job, &data, &[MODEL])?;
        let parts = job.fit(|control| rpca.fit_with(data.matrix(), control))?;

        results::write_split(&mut job, &data, parts.low_rank(), parts.sparse())?;
        job.output.model(|path| parts.subspace().save(path))?;
        job.finish(
            "rpca",
            &parts.lambda().into_iter().fold(rpca, Rpca::lambda),
            Some(parts.report()),
        )
    }

    fn takes_missing(&self) -> bool {
        true
    }
}
