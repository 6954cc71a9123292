//! `subspace ica`.

use std::{path::PathBuf, process::ExitCode};

use anyhow::Result;
use classical::{Contrast, IcaSolver, KernelIca, Real};
use serde_json::json;

use super::{given, kernels::Kernels, refuse};
use crate::{
    job::Job,
    output::MODEL,
    results::{self, SCORES, SOUNDS},
};

pub(super) const ABOUT: &str = "Independent components: take a mixture of signals apart";
pub(super) const EXAMPLES: &str = "\
Writes sources, unmixing (a source a row), mixing, scores.svg, model.subspace and report.json, and for
recordings a WAV file of each source in sources/.

Examples:
  subspace ica samples.npy --components 4 --out results
  subspace ica left.wav right.wav --out voices";

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub(crate) struct Ica {
    /// Arrays or .wav files, with a channel a column; several are put side by side
    #[arg(required = true)]
    input: Vec<PathBuf>,

    /// The number of sources [default: the data's rank]
    #[arg(long, value_name = "N")]
    components: Option<usize>,

    /// The solver [default: picard]
    #[arg(long, value_enum, ignore_case = true, conflicts_with = "kernel")]
    solver: Option<Solver>,

    /// What tells a source from a Gaussian [default: logcosh]
    #[arg(long, value_enum, ignore_case = true, conflicts_with = "kernel")]
    contrast: Option<Function>,

    /// The largest slope of the contrast [default: 1e-6]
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
    /// Picard-O, which converges on real recordings
    Picard,
    /// FastICA on all sources at once
    Symmetric,
    /// FastICA on one after another
    Deflation,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Function {
    Logcosh,
    Gaussian,
    Cube,
}

impl super::Command for Ica {
    fn run<T: Real>(&self, mut job: Job<'_>) -> Result<ExitCode> {
        let (kernel, seed) = (self.kernels.kernel()?, job.options.seed);
        let unused = [
            ("landmarks", self.kernels.landmarks.is_some()),
            ("tolerance", kernel.is_some() && self.tolerance.is_some()),
        ];
        refuse(&unused, "has no meaning for kernel ICA")?;
        let (data, rate) = results::read_channels::<T>(&mut job, &self.input)?;
        job.output.reserve(&["sources", "unmixing", "mixing"], &[MODEL, SCORES], &[SOUNDS])?;
        let (model, settings) = if let Some(kernel) = kernel {
            let ica = given!(KernelIca::new().kernel(kernel).seed(seed), self, components);
            let ica = self.max_iterations.into_iter().fold(ica, KernelIca::iterations);
            (job.fit(|control| ica.fit_with(&data, control))?, json!(ica))
        } else {
            let ica = self.settings().seed(seed);
            (job.fit(|control| ica.fit_with(&data, control))?, json!(ica))
        };

        job.record("identifiable", json!(model.is_identifiable()));
        job.list("gaussian sources", model.gaussian_sources());
        if !model.is_identifiable() {
            job.say("those sources are not identifiable: any rotation of them is as good");
        }
        results::write_sources(&mut job, &model.transform(&data)?, rate)?;
        job.output.rounded::<T>("unmixing", model.unmixing().as_ref())?;
        job.output.rounded::<T>("mixing", model.mixing().as_ref())?;
        job.output.model(|path| model.save(path))?;
        job.finish("ica", &settings, Some(model.report()))
    }
}

impl Ica {
    fn settings(&self) -> classical::Ica {
        let solver = match self.solver {
            None | Some(Solver::Picard) => IcaSolver::Picard,
            Some(Solver::Symmetric) => IcaSolver::Symmetric,
            Some(Solver::Deflation) => IcaSolver::Deflation,
        };
        let contrast = match self.contrast {
            None | Some(Function::Logcosh) => Contrast::LogCosh,
            Some(Function::Gaussian) => Contrast::Gaussian,
            Some(Function::Cube) => Contrast::Cube,
        };
        given!(
            classical::Ica::new().solver(solver).contrast(contrast),
            self,
            components,
            tolerance,
            max_iterations
        )
    }
}
