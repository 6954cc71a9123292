//! `subspace encode`.

use std::{path::PathBuf, process::ExitCode};

use anyhow::{Context, Result};
use clap::ArgGroup;
use sparse_coding::{Encoder, Real};

use super::atoms::{Atoms, Coding};
use crate::{job::Job, output::MODEL, results};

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
    /// A .npy, .npz, .mat or .mtx file, or a folder of images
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
        let data = job.read::<T>(&self.input)?;
        results::reserve_codes(&job, &[], &[MODEL])?;
        let codes = job.fit(|control| encoder.transform_with(data.matrix(), control))?;

        results::write_codes(&mut job, &codes)?;
        job.output.model(|path| encoder.save(path))?;
        job.finish("encode", &encoder.coder(), Some(codes.report()))
    }

    fn takes_missing(&self) -> bool {
        true
    }
}
