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
    samples::{Samples, Streams, View},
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
    /// The first view: an array, a table, a video or a folder of images
    x: PathBuf,

    /// The second view, of the same samples
    y: PathBuf,

    /// The array or columns to take from the second file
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
        let views = vec![View::first(&job, &self.x), View::second(&job, &self.y, &self.y_var)];
        let samples =
            Samples::<T>::of_views(&mut job, views, Streams::Moments.only_if(kernel.is_none()))?;
        let whole = samples.whole().map(|views| (views[0].matrix(), views[1].matrix()));
        job.output.reserve(
            &["x_scores", "y_scores", "correlations", "x_weights", "y_weights"],
            &[MODEL, SCREE],
            &[],
        )?;
        let (correlations, settings) = if let Some((kernel, (x, y))) = kernel.zip(whole) {
            let cca = KernelCca::new(self.components.unwrap_or(KERNEL_PAIRS))
                .kernel(kernel)
                .seed(job.options.seed);
            let cca = given!(given!(cca, self.kernels, landmarks), self, ridge);
            let model = job.time(|| cca.fit(x, y))?;
            results::score_views(
                &mut job,
                &samples,
                [&|x| model.transform_x(x), &|y| model.transform_y(y)],
            )?;
            job.output.model(|path| model.save(path))?;
            (model.correlations().to_vec(), json!(cca))
        } else {
            let cca = given!(classical::Cca::new(), self, components, ridge);
            let model = if let Some((x, y)) = whole {
                job.time(|| cca.fit(x, y))?
            } else {
                let (moments, x_features) = samples.moments(&mut job)?;
                job.time(|| cca.fit_moments(&moments, x_features))?
            };
            results::score_views(
                &mut job,
                &samples,
                [&|x| model.transform_x(x), &|y| model.transform_y(y)],
            )?;
            model.p_values().inspect(|values| job.record("p_values", json!(values)));
            job.output.rounded::<T>("x_weights", model.x_weights().as_ref())?;
            job.output.rounded::<T>("y_weights", model.y_weights().as_ref())?;
            job.output.model(|path| model.save(path))?;
            (model.correlations().to_vec(), json!(cca))
        };

        job.figure("first_correlation", correlations[0]);
        job.output.figures::<T>("correlations", &correlations)?;
        job.output.picture(SCREE, plots::scree("correlation", &correlations)?)?;
        job.finish("cca", &settings, None)
    }
}
