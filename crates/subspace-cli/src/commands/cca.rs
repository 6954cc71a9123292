//! `subspace cca`.

use std::{path::PathBuf, process::ExitCode};

use anyhow::Result;
use classical::{KernelCca, Real};
use serde_json::json;

use super::{given, kernels::Kernels};
use crate::{
    job::Job,
    output::MODEL,
    plots,
    results::{self, SCREE},
};

const KERNEL_PAIRS: usize = 10;

pub(super) const ABOUT: &str = "Canonical correlations: what two views of the same samples share";
pub(super) const EXAMPLES: &str = "\
Writes x_scores, y_scores, correlations, scree.svg, model.subspace and report.json, and without --kernel
x_weights and y_weights (a pair a row).

Examples:
  subspace cca samples.npy other.npy --components 3 --out results
  subspace cca samples.npy other.npy --ridge 0.5 --out results";

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub(crate) struct Cca {
    /// The first view: a .npy, .npz, .mat or .mtx file, or a folder of images
    x: PathBuf,

    /// The second view, of the same samples
    y: PathBuf,

    /// The array to take from the second file
    #[arg(long, value_name = "NAME")]
    y_var: Option<String>,

    /// The number of pairs, at most [default: all; 10 with --kernel]
    #[arg(long, value_name = "N")]
    components: Option<usize>,

    /// Added to the diagonal of each view's correlations [default: 0; with --kernel, 0.001 of the whole variance]
    #[arg(long)]
    ridge: Option<f64>,

    #[command(flatten)]
    kernels: Kernels,
}

impl super::Command for Cca {
    fn run<T: Real>(&self, mut job: Job<'_>) -> Result<ExitCode> {
        let kernel = self.kernels.kernel()?;
        let (x, y) = (
            job.read::<T>(&self.x)?,
            results::read_second_view::<T>(&mut job, &self.y, &self.y_var)?,
        );
        let (x, y) = (x.matrix(), y.matrix());
        job.output.reserve(
            &["x_scores", "y_scores", "correlations", "x_weights", "y_weights"],
            &[MODEL, SCREE],
            &[],
        )?;
        let (scores, correlations, settings) = if let Some(kernel) = kernel {
            let cca = KernelCca::new(self.components.unwrap_or(KERNEL_PAIRS))
                .kernel(kernel)
                .seed(job.options.seed);
            let cca = given!(given!(cca, self.kernels, landmarks), self, ridge);
            let model = job.time(|| cca.fit(x, y))?;
            job.output.model(|path| model.save(path))?;
            (
                [model.transform_x(x)?, model.transform_y(y)?],
                model.correlations().to_vec(),
                json!(cca),
            )
        } else {
            let cca = given!(classical::Cca::new(), self, components, ridge);
            let model = job.time(|| cca.fit(x, y))?;
            model.p_values().inspect(|values| job.record("p_values", json!(values)));
            job.output.rounded::<T>("x_weights", model.x_weights().as_ref())?;
            job.output.rounded::<T>("y_weights", model.y_weights().as_ref())?;
            job.output.model(|path| model.save(path))?;
            (
                [model.transform_x(x)?, model.transform_y(y)?],
                model.correlations().to_vec(),
                json!(cca),
            )
        };

        job.figure("first_correlation", correlations[0]);
        job.output.array("x_scores", scores[0].as_ref())?;
        job.output.array("y_scores", scores[1].as_ref())?;
        job.output.figures::<T>("correlations", &correlations)?;
        job.output.picture(SCREE, plots::scree("correlation", &correlations)?)?;
        job.finish("cca", &settings, None)
    }
}
