//! `subspace lda`.

use std::{path::PathBuf, process::ExitCode};

use anyhow::Result;
use classical::{KernelLda, Real};
use serde_json::json;

use super::{given, kernels::Kernels};
use crate::{
    job::Job,
    output::MODEL,
    results::{self, COMPONENTS, SCORES},
};

pub(super) const ABOUT: &str =
    "Discriminant analysis: the directions that tell known classes apart";
pub(super) const EXAMPLES: &str = "\
Writes scores, labels (predicted), scores.svg, model.subspace and report.json, and without --kernel directions
(one a row). The accuracy is that on the samples of the fit; `apply --truth` gives it on others.

Example:
  subspace lda samples.npy classes.npy --components 2 --out results";

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub(crate) struct Lda {
    /// A .npy, .npz, .mat or .mtx file, or a folder of images
    input: PathBuf,

    /// A whole number for each sample
    labels: PathBuf,

    /// The array to take from the file of labels
    #[arg(long, value_name = "NAME")]
    labels_var: Option<String>,

    /// The number of scores [default: one fewer than the classes]
    #[arg(long, value_name = "N")]
    components: Option<usize>,

    /// From 0 to 1: how far correlations within classes are shrunk [default: estimated if samples are few]
    #[arg(long, value_name = "SHARE", conflicts_with = "kernel")]
    shrinkage: Option<f64>,

    /// The share of the whole variance that is added to each direction [default: 0.0001]
    #[arg(long, requires = "kernel")]
    ridge: Option<f64>,

    #[command(flatten)]
    kernels: Kernels,
}

impl super::Command for Lda {
    fn run<T: Real>(&self, mut job: Job<'_>) -> Result<ExitCode> {
        let (kernel, data) = (self.kernels.kernel()?, job.read::<T>(&self.input)?);
        let samples = data.matrix();
        let truth = results::read_classes(
            &mut job,
            (&self.labels, &self.labels_var),
            "labels",
            samples.nrows(),
        )?;
        job.output.reserve(
            &["scores", "labels", "directions"],
            &[MODEL, SCORES, COMPONENTS],
            &[],
        )?;
        let (scores, labels, settings) = if let Some(kernel) = kernel {
            let lda = KernelLda::new().kernel(kernel).seed(job.options.seed);
            let lda = given!(given!(lda, self.kernels, landmarks), self, components, ridge);
            let model = job.time(|| lda.fit(samples, &truth))?;
            job.output.model(|path| model.save(path))?;
            (model.transform(samples)?, model.predict(samples)?, json!(lda))
        } else {
            let lda = given!(classical::Lda::new(), self, components, shrinkage);
            let model = job.time(|| lda.fit(samples, &truth))?;
            results::write_components(&mut job, &data, model.directions().as_ref())?;
            job.output.rounded::<T>("directions", model.directions().as_ref())?;
            job.output.model(|path| model.save(path))?;
            (
                model.transform(samples)?,
                model.predict(samples)?,
                json!(lda.shrinkage(model.shrinkage())),
            )
        };
        results::write_scores(&mut job, &scores, &truth)?;
        results::write_predictions(&mut job, &labels, Some(&truth))?;
        job.finish("lda", &settings, None)
    }
}
