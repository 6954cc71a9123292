//! `subspace lrr`.

use std::{path::PathBuf, process::ExitCode};

use anyhow::Result;
use low_rank::{ErrorModel, LrrSolver, Real};
use matrix_io::Reader;

use super::given;
use crate::{job::Job, output::MODEL, results};

pub(super) const ABOUT: &str =
    "Low-rank representation: write each sample by the others, and find the outliers";
pub(super) const EXAMPLES: &str = "\
Writes left and right (Z = left · rightᵀ), corrected (Z·X), error, outlier_scores, coefficients.png,
model.subspace and report.json, and for frames corrected/ and error/.

Examples:
  subspace lrr samples.npy --out results
  subspace lrr tracks.npy --lambda 4 --solver inexact-alm --out results";

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub(crate) struct Lrr {
    /// An array, a table, an image, a video or a folder of images
    input: PathBuf,

    /// The weight of the errors, in 1 / the data's unit; less gives a lower rank [default: from the data]
    #[arg(long)]
    lambda: Option<f64>,

    /// What the errors are like
    #[arg(long, value_enum, default_value_t = Errors::Samples, ignore_case = true)]
    errors: Errors,

    /// Write the samples by the rows of this matrix, which --var and --transpose do not affect
    #[arg(long, value_name = "FILE")]
    dictionary: Option<PathBuf>,

    /// The default solver, or the published one
    #[arg(long, value_enum, default_value_t = SolverName::Certified, ignore_case = true)]
    solver: SolverName,

    /// The duality gap to reach [default: 1e-4, or 1e-3 for entries]; for inexact-alm the residual [default: 1e-8]
    #[arg(long)]
    tolerance: Option<f64>,

    /// Stop after this many iterations, converged or not
    #[arg(long, value_name = "N")]
    max_iterations: Option<usize>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Errors {
    /// Some samples are corrupted or are outliers (l2,1)
    Samples,
    /// Some entries are corrupted (l1)
    Entries,
    /// Every entry has a little noise (squared Frobenius)
    Gaussian,
    /// The data is clean; the answer has a closed form
    None,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum SolverName {
    Certified,
    InexactAlm,
}

impl From<SolverName> for LrrSolver {
    fn from(name: SolverName) -> Self {
        match name {
            SolverName::Certified => Self::Certified,
            SolverName::InexactAlm => Self::InexactAlm,
        }
    }
}

impl super::Command for Lrr {
    fn run<T: Real>(&self, mut job: Job<'_>) -> Result<ExitCode> {
        use low_rank::Lrr;

        let errors = match self.errors {
            Errors::Samples => ErrorModel::Samples,
            Errors::Entries => ErrorModel::Entries,
            Errors::Gaussian => ErrorModel::Gaussian,
            Errors::None => ErrorModel::None,
        };
        let lrr = Lrr::new().errors(errors).solver(self.solver.into()).seed(job.options.seed);
        let lrr = given!(lrr, self, lambda, tolerance, max_iterations);

        let data = job.read::<T>(&self.input)?;
        let dictionary =
            self.dictionary.as_ref().map(|path| Reader::new().read::<T>(path)).transpose()?;
        self.dictionary.iter().try_for_each(|path| job.note_file("dictionary", path))?;
        results::reserve_representation(&job, &data, &[MODEL])?;
        let found = job.fit(|control| match &dictionary {
            Some(atoms) => lrr.fit_dictionary_with(data.matrix(), atoms.matrix(), control),
            None => lrr.fit_with(data.matrix(), control),
        })?;

        results::write_representation(&mut job, &data, &found, (found.left(), found.right()))?;
        job.output.model(|path| found.model()?.save(path))?;
        job.finish("lrr", &found.lambda().into_iter().fold(lrr, Lrr::lambda), Some(found.report()))
    }
}
