//! `subspace learn`.

use std::{path::PathBuf, process::ExitCode};

use anyhow::{Result, bail, ensure};
use clap::ValueEnum;
use serde_json::{Value, json};
use sparse_coding::{
    Coder, Dictionary, KSvd, Learned, MatRef, Online, Patches, Real, Reservoir, Update,
};

use super::{
    atoms::{Atoms, Coding},
    given,
};
use crate::{
    job::Job,
    output::MODEL,
    results,
    samples::{LARGE, Samples, Streams},
};

/// The patches of an image are spaced so that there are about this many at most.
const MOST_PATCHES: usize = 1 << 18;

pub(super) const ABOUT: &str = "Learn atoms by which the samples have sparse codes";
pub(super) const EXAMPLES: &str = "\
Writes dictionary (an atom a row), codes (sparse), errors, atoms.png, model.subspace and report.json.

Examples:
  subspace learn patches.npy --atoms 256 --sparsity 8 --out learned
  subspace learn more.npy --dictionary learned/model.subspace --method ksvd --out better
  subspace learn photo.png --patch-size 8 --atoms 256 --out atoms";

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub(crate) struct Learn {
    /// An array, a table, a video or a folder of images; with --patch-size, one image
    input: PathBuf,

    /// The number of atoms [default: those of the --dictionary to start from]
    #[arg(long, value_name = "N", required_unless_present = "dictionary")]
    atoms: Option<usize>,

    /// The learner
    #[arg(long, value_enum, default_value_t = Method::Online, ignore_case = true)]
    method: Method,

    /// How ksvd refits the atoms [default: approximate]
    #[arg(long, value_enum, ignore_case = true)]
    solver: Option<Solver>,

    /// The sweeps of ksvd and mod [default: 40], or the batches of online [default: by the data's size]
    #[arg(long = "max-iterations", alias = "iterations", value_name = "N")]
    iterations: Option<usize>,

    /// The samples in a batch of online [default: four for each atom]
    #[arg(long, value_name = "N")]
    batch_size: Option<usize>,

    /// Learn from the mean-free N x N patches of an image
    #[arg(long, value_name = "N")]
    patch_size: Option<usize>,

    #[command(flatten)]
    start: Atoms,

    /// Keep the first N atoms of the --dictionary as they are
    #[arg(long, value_name = "N", requires = "dictionary")]
    fixed: Option<usize>,

    #[command(flatten)]
    coding: Coding,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Method {
    /// Mini-batches: the fastest to a good fit
    Online,
    /// K-SVD
    Ksvd,
    /// The method of optimal directions
    Mod,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Solver {
    /// One step of power iteration for each atom in turn
    Approximate,
    /// The best rank-one fit for each atom in turn
    Exact,
    /// One step for all atoms at once
    Parallel,
}

impl super::Command for Learn {
    fn run<T: Real>(&self, mut job: Job<'_>) -> Result<ExitCode> {
        ensure!(
            self.solver.is_none() || self.method == Method::Ksvd,
            "--solver needs --method ksvd"
        );
        ensure!(
            self.batch_size.is_none() || self.method == Method::Online,
            "--batch-size needs --method online"
        );
        let start = self.start.read::<T>(&mut job)?;
        let streams =
            Streams::Rows.only_if(self.method == Method::Online && self.patch_size.is_none());
        let stream = Samples::<T>::streamed(&mut job, &self.input, streams)?;
        let (data, patches, drawn);
        let (samples, shape) = if let Some(size) = self.patch_size {
            let (image, _) = job.read_image::<T>(&self.input)?;
            let (height, width, channels) = image.shape();
            let stride = (height * width / MOST_PATCHES).isqrt().min(size).max(1);
            patches = Patches::new(size).stride(stride).mean_free(true).extract(&image)?;
            (patches.as_ref(), Some((size, size, channels)))
        } else if let Some(stream) = &stream {
            drawn = draw(&mut job, stream)?;
            (drawn.rows(), None)
        } else {
            data = job.read::<T>(&self.input)?;
            (data.matrix(), data.frames().map(|frames| (frames.height, frames.width, 1)))
        };
        results::reserve_codes(&job, &["dictionary"], &[MODEL, results::ATOMS])?;
        let (learned, mut settings) = self.learn(&mut job, start.as_ref(), samples)?;

        job.list("unused atoms", learned.unused_atoms());
        results::write_atoms(&mut job, learned.dictionary(), shape)?;
        if let Some(stream) = &stream {
            results::encode(&mut job, stream, learned.dictionary(), learned.encoder().coder())?;
        } else {
            results::write_codes(&mut job, learned.codes())?;
        }
        job.output.model(|path| learned.encoder().save(path))?;
        settings["coder"] = json!(learned.encoder().coder());
        settings["method"] =
            json!(self.method.to_possible_value().as_ref().map(|value| value.get_name()));
        job.finish("learn", &settings, Some(learned.report()))
    }

    fn takes_missing(&self) -> bool {
        true
    }
}

/// Batches in the file's order would forget the first samples of a sorted file.
fn draw<T: Real>(job: &mut Job<'_>, stream: &Samples<T>) -> Result<Reservoir<T>> {
    let (mut drawn, missing) = (Reservoir::new(LARGE / 2, job.options.seed), job.options.missing());
    stream.each(job, &mut |_, views| Ok(drawn.offer(views[0].matrix(), missing)?))?;
    job.record("training_samples", json!(drawn.rows().nrows()));
    Ok(drawn)
}

impl Learn {
    /// Returns the settings too.
    fn learn<T: Real>(
        &self,
        job: &mut Job<'_>,
        start: Option<&Dictionary<T>>,
        samples: MatRef<'_, T>,
    ) -> Result<(Learned<T>, Value)> {
        let atoms = self.atoms.unwrap_or(start.map_or(0, |start| start.atoms().nrows()));
        let (coder, seed) = (self.coding.coder(job), job.options.seed);
        if self.method == Method::Online {
            let online = given!(
                Online::new(atoms).coder(coder).seed(seed),
                self,
                iterations,
                batch_size,
                fixed
            );
            return Ok((
                job.fit(|control| online.fit_from_with(start, samples, control))?,
                json!(online),
            ));
        }
        let Coder::Omp(omp) = coder else { bail!("--lasso needs --method online") };
        let update = match (self.method, self.solver) {
            (Method::Mod, _) => Update::Mod,
            (_, Some(Solver::Exact)) => Update::Exact,
            _ => Update::Approximate,
        };
        let ksvd = KSvd::new(atoms)
            .coder(omp)
            .update(update)
            .parallel(self.solver == Some(Solver::Parallel));
        let ksvd = given!(ksvd.seed(seed), self, iterations, fixed);
        Ok((job.fit(|control| ksvd.fit_from_with(start, samples, control))?, json!(ksvd)))
    }
}
