//! `subspace pca`.

use std::{path::PathBuf, process::ExitCode};

use anyhow::{Result, ensure};
use classical::{Kernel, KernelPca, Missing, PcaModel, PcaSolver, Real, Whitening};
use matrix_io::Reader;

use super::{given, kernels::Kernels, refuse};
use crate::{
    job::Job,
    output::MODEL,
    plots,
    results::{self, COMPONENTS, FEATURES, SCORES, SCREE},
    samples::{Opened, Samples, Streams},
};

const KERNEL_COMPONENTS: usize = 10;

pub(super) const ABOUT: &str = "Principal components: the directions of most variance";
pub(super) const EXAMPLES: &str = "\
Writes scores, components (one a row), variances, mean, scree.svg, scores.svg, model.subspace and report.json,
and for images components.png. With --kernel the arrays are scores and eigenvalues.

Examples:
  subspace pca samples.npy --components 10 --out results
  subspace pca samples.npy --variance 0.95 --standardize --whiten --out results
  subspace pca samples.npy --kernel rbf --components 5 --out results";

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub(crate) struct Pca {
    /// An array, a table, a video or a folder of images
    input: PathBuf,

    /// The number of components [default: all that vary; 10 with --kernel]
    #[arg(long, value_name = "N")]
    components: Option<usize>,

    /// Keep the fewest components that hold this share of the variance
    #[arg(long, value_name = "SHARE", conflicts_with_all = ["components", "kernel"])]
    variance: Option<f64>,

    /// Give each score the variance 1
    #[arg(long, conflicts_with = "kernel")]
    whiten: bool,

    /// Whiten, and turn the scores back to the features' axes
    #[arg(long, conflicts_with = "kernel")]
    zca: bool,

    /// First scale each feature to the variance 1
    #[arg(long, conflicts_with = "kernel")]
    standardize: bool,

    /// Leave the mean in: the truncated SVD
    #[arg(long, conflicts_with = "kernel")]
    no_center: bool,

    /// How often each sample counts: a file with one row or column
    #[arg(long, value_name = "FILE", conflicts_with_all = ["kernel", "missing"])]
    weights: Option<PathBuf>,

    /// The solver for dense input [default: by the shape]
    #[arg(long, value_enum, ignore_case = true, conflicts_with = "kernel")]
    solver: Option<Solver>,

    /// The relative residual of an iterative solver [default: 1e-7]
    #[arg(long)]
    tolerance: Option<f64>,

    /// Stop after this many iterations, converged or not
    #[arg(long, value_name = "N")]
    max_iterations: Option<usize>,

    #[command(flatten)]
    kernels: Kernels,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Solver {
    Covariance,
    Gram,
    Krylov,
    Qr,
}

impl super::Command for Pca {
    fn run<T: Real>(&self, mut job: Job<'_>) -> Result<ExitCode> {
        if let Some(kernel) = self.kernels.kernel()? {
            return self.run_kernel::<T>(kernel, job);
        }
        let (pca, weights) = (self.settings(&job), self.read_weights(&mut job)?);
        let has_moments = job.options.missing() == Missing::Reject
            && weights.is_none()
            && matches!(self.solver, None | Some(Solver::Covariance));
        let streams = Streams::Moments.only_if(has_moments);
        let samples = match Samples::<T>::or_sparse(&mut job, &self.input, streams)? {
            Opened::Dense(samples) => samples,
            Opened::Sparse(data) => {
                refuse(&[("weights", weights.is_some())], "needs dense input")?;
                reserve(&job)?;
                let model = job.fit(|control| pca.fit_sparse_with(data.matrix(), control))?;
                results::write_scores(
                    &mut job,
                    "scores",
                    &model.transform_sparse(data.matrix())?,
                    &[],
                )?;
                return finish::<T>(job, &pca, &model);
            }
        };
        reserve(&job)?;
        let model = match (samples.whole(), &weights) {
            (Some(views), Some(weights)) => {
                job.fit(|_| pca.fit_weighted(views[0].matrix(), weights))?
            }
            (Some(views), None) => job.fit(|control| pca.fit_with(views[0].matrix(), control))?,
            (None, _) => {
                let (moments, _) = samples.moments(&mut job)?;
                job.time(|| pca.fit_moments(&moments))?
            }
        };
        results::score(&mut job, &samples, &|block| model.transform(block))?;
        results::write_components(&mut job, &samples, model.components())?;
        finish::<T>(job, &pca, &model)
    }

    fn takes_missing(&self) -> bool {
        matches!(self.kernels.kernel(), Ok(None))
    }
}

fn reserve(job: &Job<'_>) -> Result<()> {
    job.output.reserve(
        &["scores", "components", "variances", "mean"],
        &[MODEL, SCORES, SCREE, COMPONENTS, FEATURES],
        &[],
    )
}

fn finish<T: Real>(mut job: Job<'_>, pca: &classical::Pca, model: &PcaModel) -> Result<ExitCode> {
    job.record("solver", serde_json::json!(model.solver()));
    job.figure("variance_share", model.variance_ratios().iter().sum());
    job.output.rounded::<T>("components", model.components())?;
    job.output.figures::<T>("variances", &model.variances())?;
    job.output.figures::<T>("mean", model.mean())?;
    job.output.picture(SCREE, plots::scree("share of the variance", &model.variance_ratios())?)?;
    job.output.model(|path| model.save(path))?;
    job.finish("pca", pca, Some(model.report()))
}

impl Pca {
    fn settings(&self, job: &Job<'_>) -> classical::Pca {
        let whitening = match (self.zca, self.whiten) {
            (true, _) => Whitening::Zca,
            (_, true) => Whitening::Pca,
            _ => Whitening::None,
        };
        let solver = self.solver.map_or(PcaSolver::Automatic, |solver| match solver {
            Solver::Covariance => PcaSolver::Covariance,
            Solver::Gram => PcaSolver::Gram,
            Solver::Krylov => PcaSolver::Krylov,
            Solver::Qr => PcaSolver::Qr,
        });
        let pca = classical::Pca::new().whiten(whitening).solver(solver).seed(job.options.seed);
        let pca = pca
            .standardize(self.standardize)
            .center(!self.no_center)
            .missing(job.options.missing());
        given!(pca, self, components, variance, tolerance, max_iterations)
    }

    fn read_weights(&self, job: &mut Job<'_>) -> Result<Option<Vec<f64>>> {
        let Some(path) = &self.weights else { return Ok(None) };
        let data = Reader::new().read::<f64>(path)?;
        let (rows, columns) = data.matrix().shape();
        ensure!(
            rows.min(columns) == 1,
            "{} is {rows} x {columns}, not one row or column",
            path.display()
        );
        job.say(&format!(
            "{}: {} weights ({})",
            path.display(),
            rows * columns,
            data.description()
        ));
        job.note_file("weights", path)?;
        Ok(Some(data.matrix().row_iter().flat_map(|row| row.iter().copied()).collect()))
    }

    fn run_kernel<T: Real>(&self, kernel: Kernel, mut job: Job<'_>) -> Result<ExitCode> {
        let pca = KernelPca::new(self.components.unwrap_or(KERNEL_COMPONENTS))
            .kernel(kernel)
            .seed(job.options.seed);
        let pca = given!(given!(pca, self.kernels, landmarks), self, tolerance, max_iterations);
        let data = job.read::<T>(&self.input)?;
        job.output.reserve(&["scores", "eigenvalues"], &[MODEL, SCORES, SCREE], &[])?;
        let model = job.fit(|control| pca.fit_with(data.matrix(), control))?;

        model.negative_eigenvalue().inspect(|&value| job.figure("negative_eigenvalue", value));
        results::write_scores(&mut job, "scores", &model.transform(data.matrix())?, &[])?;
        job.output.figures::<T>("eigenvalues", model.eigenvalues())?;
        job.output.picture(SCREE, plots::scree("eigenvalue", model.eigenvalues())?)?;
        job.output.model(|path| model.save(path))?;
        job.finish("pca", &pca.kernel(model.kernel()), Some(model.report()))
    }
}
