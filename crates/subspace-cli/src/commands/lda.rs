//! `subspace lda`.

use std::{path::PathBuf, process::ExitCode};

use anyhow::Result;
use classical::{KernelLda, Moments, Real};
use serde_json::json;

use super::{given, kernels::Kernels};
use crate::{
    job::Job,
    output::MODEL,
    results::{self, COMPONENTS, Classes, FEATURES, SCORES},
    samples::{Samples, Streams},
};

pub(super) const ABOUT: &str =
    "Discriminant analysis: the directions that tell known classes apart";
pub(super) const EXAMPLES: &str = "\
Writes scores, labels (predicted), scores.svg, model.subspace and report.json, and without --kernel directions
(one a row). The accuracy is that on the samples of the fit; `apply --truth` gives it on others.

Examples:
  subspace lda table.csv table.csv --labels-var species --format csv --out results
  subspace lda samples.npy classes.npy --components 2 --out results";

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub(crate) struct Lda {
    /// An array, a table, a video or a folder of images
    input: PathBuf,

    /// A whole number or a name for each sample
    labels: PathBuf,

    /// The array or column to take from the file of labels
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
        let kernel = self.kernels.kernel()?;
        let truth =
            Classes::read(&mut job, (&self.labels, &self.labels_var), "labels", &self.input)?;
        let samples =
            Samples::<T>::open(&mut job, &self.input, Streams::Moments.only_if(kernel.is_none()))?;
        let whole = samples.whole().map(|views| views[0].matrix());
        whole.iter().try_for_each(|whole| truth.check_block(&job, whole.nrows()))?;
        job.output.reserve(
            &["scores", "labels", "directions"],
            &[MODEL, SCORES, COMPONENTS, FEATURES],
            &[],
        )?;
        let settings = if let Some((kernel, whole)) = kernel.zip(whole) {
            let lda = KernelLda::new().kernel(kernel).seed(job.options.seed);
            let lda = given!(given!(lda, self.kernels, landmarks), self, components, ridge);
            let model = job.time(|| lda.fit(whole, &truth.labels))?;
            results::classify(
                &mut job,
                &samples,
                (&|x| model.transform(x), &|x| model.predict(x)),
                Some(&truth),
            )?;
            job.output.model(|path| model.save(path))?;
            json!(lda)
        } else {
            let lda = given!(classical::Lda::new(), self, components, shrinkage);
            let model = if let Some(whole) = whole {
                job.time(|| lda.fit(whole, &truth.labels))?
            } else {
                let moments = moments(&mut job, &samples, &truth)?;
                job.time(|| lda.fit_moments(&moments))?
            };
            results::classify(
                &mut job,
                &samples,
                (&|x| model.transform(x), &|x| model.predict(x)),
                Some(&truth),
            )?;
            results::write_components(&mut job, &samples, model.directions().as_ref())?;
            job.output.rounded::<T>("directions", model.directions().as_ref())?;
            job.output.model(|path| model.save(path))?;
            json!(lda.shrinkage(model.shrinkage()))
        };
        job.finish("lda", &settings, None)
    }
}

fn moments<T: Real>(job: &mut Job<'_>, samples: &Samples<T>, truth: &Classes) -> Result<Moments> {
    let mut moments = Moments::new();
    let count = samples.each(job, &mut |job, views| {
        let labels = truth.of_block(job, views[0].matrix().nrows())?;
        Ok(job.time(|| moments.update_labelled(views[0].matrix(), labels))?)
    })?;
    truth.check(count).map(|()| moments)
}
