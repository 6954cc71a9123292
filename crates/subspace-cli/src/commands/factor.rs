//! `subspace factor`.

use std::{path::PathBuf, process::ExitCode};

use anyhow::Result;
use classical::{FactorAnalysis, Real, Rotation};

use super::given;
use crate::{
    job::Job,
    output::MODEL,
    results::{self, COMPONENTS, FEATURES, SCORES},
    samples::{Samples, Streams},
};

pub(super) const ABOUT: &str = "Factor analysis: common factors beside each feature's own noise";
pub(super) const EXAMPLES: &str = "\
Writes scores, loadings (a factor a row), noise_variances, factor_correlations, scores.svg, model.subspace and
report.json, and for images components.png.

Example:
  subspace factor samples.npy --components 3 --rotation varimax --out results";

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub(crate) struct Factor {
    /// An array, a table, a video or a folder of images
    input: PathBuf,

    /// The number of factors
    #[arg(long, value_name = "N")]
    components: usize,

    /// Turn the factors so that each loads on few features
    #[arg(long, value_enum, ignore_case = true)]
    rotation: Option<Turn>,

    /// The largest slope of the likelihood [default: 1e-6]
    #[arg(long)]
    tolerance: Option<f64>,

    /// Stop after this many iterations, converged or not
    #[arg(long, value_name = "N")]
    max_iterations: Option<usize>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Turn {
    /// The factors stay uncorrelated
    Varimax,
    /// They may correlate
    Promax,
}

impl super::Command for Factor {
    fn run<T: Real>(&self, mut job: Job<'_>) -> Result<ExitCode> {
        let rotation = self.rotation.map_or(Rotation::None, |turn| match turn {
            Turn::Varimax => Rotation::Varimax,
            Turn::Promax => Rotation::Promax,
        });
        let settings = given!(
            FactorAnalysis::new(self.components).rotation(rotation),
            self,
            tolerance,
            max_iterations
        );
        let samples = Samples::<T>::open(&mut job, &self.input, Streams::Moments)?;
        job.output.reserve(
            &["scores", "loadings", "noise_variances", "factor_correlations"],
            &[MODEL, SCORES, COMPONENTS, FEATURES],
            &[],
        )?;
        let model = if let Some(views) = samples.whole() {
            job.fit(|control| settings.fit_with(views[0].matrix(), control))?
        } else {
            let (moments, _) = samples.moments(&mut job)?;
            job.fit(|_| settings.fit_moments(&moments))?
        };

        job.list("boundary features", &model.boundary_features());
        results::score(&mut job, &samples, &|block| model.transform(block))?;
        results::write_components(&mut job, &samples, model.loadings().as_ref())?;
        job.output.rounded::<T>("loadings", model.loadings().as_ref())?;
        job.output.figures::<T>("noise_variances", &model.noise_variances())?;
        job.output.rounded::<T>("factor_correlations", model.factor_correlations())?;
        job.output.model(|path| model.save(path))?;
        job.finish("factor", &settings, Some(model.report()))
    }
}
