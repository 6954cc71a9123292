//! `subspace encode`.

use std::{path::PathBuf, process::ExitCode};

use anyhow::{Context, Result};
use clap::ArgGroup;
use sparse_coding::{Encoder, Real};

use super::atoms::{Atoms, Coding};
use crate::{
    job::Job,
    output::MODEL,
    results,
    samples::{Samples, Streams},
};

pub(super) const ABOUT: &str =
    "Write each sample as a sum of a few given atoms, by OMP or the lasso";
pub(super) const EXAMPLES: &str = "\
Writes codes (sparse, samples x atoms), errors, model.subspace and report.json.

Examples:
  subspace encode signals.npy --dictionary atoms.npy --sparsity 8 --out coded
  subspace encode signals.npy --dictionary learned/model.subspace --lasso 0.15 --out coded";

#[derive(clap::Args)]
#[command(allow_negative_numbers = true, mut_arg("dictionary", |arg| arg.required(true)))]
#[command(group(ArgGroup::new("limit").args(["sparsity", "max_error", "lasso"]).required(true).multiple(true)))]
pub(crate) struct Encode {
    /// An array, a table, a video or a folder of images
    input: PathBuf,

    #[command(flatten)]
    atoms: Atoms,

    #[command(flatten)]
    coding: Coding,
}

impl super::Command for Encode {
    fn run<T: Real>(&self, mut job: Job<'_>) -> Result<ExitCode> {
        let dictionary = self.atoms.read::<T>(&mut job)?.context("--dictionary is needed")?;
        let encoder = Encoder::new(dictionary, self.coding.coder(&job))?;
        let samples = Samples::<T>::open(&mut job, &self.input, Streams::Rows)?;
        results::reserve_codes(&job, &[], &[MODEL])?;
        let report = results::encode(&mut job, &samples, encoder.dictionary(), encoder.coder())?;
        job.output.model(|path| encoder.save(path))?;
        job.finish("encode", &encoder.coder(), report.as_ref())
    }

    fn takes_missing(&self) -> bool {
        true
    }
}
