//! `subspace denoise`.

use std::{path::PathBuf, process::ExitCode};

use anyhow::Result;
use sparse_coding::{Denoiser, Real};

use super::{atoms::PatchOptions, given};
use crate::{job::Job, results};

pub(super) const ABOUT: &str = "Remove white noise from a grey or colour image, by K-SVD";
pub(super) const EXAMPLES: &str = "\
Writes denoised (not clipped), denoised.png, dictionary, atoms.png and report.json.

Examples:
  subspace denoise photo.png --out clean
  subspace denoise noisy.npy --sigma 25 --out clean";

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub(crate) struct Denoise {
    /// An image, or an array of height x width, or of height x width x channels
    image: PathBuf,

    /// The noise's standard deviation, in the image's unit: 0 to 255 for an 8-bit file [default: estimated]
    #[arg(long)]
    sigma: Option<f64>,

    #[command(flatten)]
    patches: PatchOptions,
}

impl super::Command for Denoise {
    fn run<T: Real>(&self, mut job: Job<'_>) -> Result<ExitCode> {
        let denoiser =
            self.sigma.into_iter().fold(Denoiser::new().seed(job.options.seed), Denoiser::noise);
        let denoiser = given!(
            denoiser,
            self.patches,
            patch_size,
            atoms,
            sparsity,
            iterations,
            training_patches
        );

        let start = self.patches.start.read::<T>(&mut job)?;
        let (image, white) = job.read_image::<T>(&self.image)?;
        results::reserve_restored(&job, "denoised")?;
        let restored =
            job.fit(move |control| denoiser.fit_from_with(start.as_ref(), &image, control))?;

        let (sigma, report) = (restored.noise().unwrap_or_default(), restored.report().clone());
        let settings = denoiser.noise(sigma).patch_size(restored.patch_size());
        job.figure("sigma", sigma);
        results::write_restored(&mut job, "denoised", restored, white)?;
        job.finish("denoise", &settings, Some(&report))
    }
}
