//! `subspace inpaint`.

use std::{path::PathBuf, process::ExitCode};

use anyhow::{Result, ensure};
use matrix_io::Reader;
use sparse_coding::{Image, Inpainter, Real};

use super::{atoms::PatchOptions, given};
use crate::{job::Job, results};

pub(super) const ABOUT: &str = "Fill in the missing pixels of a grey or colour image";
pub(super) const EXAMPLES: &str = "\
Writes inpainted, inpainted.png, dictionary, atoms.png and report.json. NaN is always missing.

Examples:
  subspace inpaint photo.png --mask scratches.png --out repaired
  subspace inpaint gaps.npy --out repaired";

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub(crate) struct Inpaint {
    /// An image, or an array of height x width, or of height x width x channels
    image: PathBuf,

    /// An image or array of the same height and width that is white, or 1, where a pixel is missing
    #[arg(long, value_name = "FILE")]
    mask: Option<PathBuf>,

    #[command(flatten)]
    patches: PatchOptions,
}

impl super::Command for Inpaint {
    fn run<T: Real>(&self, mut job: Job<'_>) -> Result<ExitCode> {
        let inpainter = Inpainter::new().seed(job.options.seed);
        let inpainter = given!(
            inpainter,
            self.patches,
            patch_size,
            atoms,
            sparsity,
            iterations,
            training_patches
        );

        let start = self.patches.start.read::<T>(&mut job)?;
        let (mut image, white) = job.read_image::<T>(&self.image)?;
        if let Some(path) = &self.mask {
            let mask =
                Reader::new().transpose(job.options.reading.transpose).read_image::<f32>(path)?;
            job.note_file("mask", path)?;
            image = image.without(&Image::new(mask.values, mask.shape)?)?;
        }
        let missing = image.values().iter().filter(|value| value.is_nan()).count();
        ensure!(missing > 0, "no pixel is missing; mark some with NaN, or with white in a --mask");
        job.figure("missing_share", missing as f64 / image.values().len() as f64);
        results::reserve_restored(&job, "inpainted")?;
        let restored =
            job.fit(move |control| inpainter.fit_from_with(start.as_ref(), &image, control))?;

        let (settings, report) =
            (inpainter.patch_size(restored.patch_size()), restored.report().clone());
        results::write_restored(&mut job, "inpainted", restored, white)?;
        job.finish("inpaint", &settings, Some(&report))
    }
}
