//! K-SVD denoising.

use core_linalg::{
    Control, Error, Missing, Real, Result, check, random::DEFAULT_SEED, simd::Padded,
};
use serde::{Deserialize, Serialize};

use super::{
    Image, Patches, Restored, estimate_noise,
    levels::{Levels, WIDEST_RANGE},
    restore::{Learning, Restoration, learning_methods},
};
use crate::{
    Dictionary, Omp,
    coding::{Batch, Job},
};

/// The squared length of n values of noise has the standard deviation √(2n) σ². A patch is fitted to
/// this many of those above its mean n σ², which for 8 x 8 is the paper's n (1.15 σ)².
const DEVIATIONS: f64 = 1.825;
/// The paper's weight of the noisy image, 30 / σ for a range of 255, over the range in units of σ.
const NOISY_WEIGHT: f64 = 30.0 / 255.0;
/// That weight is at most this share of the patches over a pixel, or one stray pixel would raise it.
const MOST_NOISY_SHARE: f64 = 0.05;
/// An estimate below this share of the image's values is no noise.
const NEGLIGIBLE: f64 = 1e-4;

/// Removes white Gaussian noise from a grey or colour image (Elad and Aharon 2006).
///
/// It learns atoms from the noisy patches, starting from the overcomplete DCT. Then it codes every
/// patch until the residual is as small as noise, and averages the results with the noisy image. The
/// channels of a patch are coded together. Beside the image and its result, memory is constant.
///
/// ```
/// use sparse_coding::{Denoiser, Image, Mat};
///
/// let wave = |i: usize, j: usize| 100.0 * f64::sin(0.3 * i as f64 + 0.2 * j as f64);
/// let grain = |i: usize, j: usize| 40.0 * (f64::sin((i * 64 + j).pow(2) as f64) * 1e4).fract();
/// let clean = Image::grey(Mat::from_fn(64, 64, wave))?;
/// let noisy = Image::grey(Mat::from_fn(64, 64, |i, j| wave(i, j) + grain(i, j)))?;
///
/// let restored = Denoiser::new().fit(&noisy)?;
/// assert!(restored.image().psnr(&clean, 255.0)? > noisy.psnr(&clean, 255.0)? + 8.0);
/// # Ok::<(), sparse_coding::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct Denoiser {
    sigma: Option<f64>,
    sparsity: Option<usize>,
    noisy_weight: Option<f64>,
    #[serde(flatten)]
    learning: Learning,
}

impl Default for Denoiser {
    fn default() -> Self {
        let learning = Learning {
            patch_size: None,
            atoms: None,
            iterations: 10,
            training_patches: 65_000,
            seed: DEFAULT_SEED,
        };
        Self { sigma: None, sparsity: None, noisy_weight: None, learning }
    }
}

impl Denoiser {
    /// The default settings, which learn from 65,000 patches.
    pub fn new() -> Self {
        Self::default()
    }

    /// The standard deviation of the noise, in the image's unit. By default it is [`estimate_noise`].
    pub fn noise(self, sigma: f64) -> Self {
        Self { sigma: Some(sigma), ..self }
    }

    /// The most atoms for a patch. By default there is no limit.
    pub fn sparsity(self, atoms: usize) -> Self {
        Self { sparsity: Some(atoms), ..self }
    }

    /// The weight of the noisy pixel in the average, where each patch has 1. By default it is
    /// 30 / σ with the image's range scaled to 255, and at most a twentieth of the patches' weight.
    pub fn noisy_weight(self, weight: f64) -> Self {
        Self { noisy_weight: Some(weight), ..self }
    }

    learning_methods!();

    /// Denoises `image`. The result is not clipped to any range.
    ///
    /// # Errors
    ///
    /// A value is not finite or is a million times the usual ones, the image is smaller than a patch, or a setting is out of range.
    pub fn fit<T: Real>(&self, image: &Image<T>) -> Result<Restored<T>> {
        self.fit_with(image, Control::idle())
    }

    /// [`fit`](Self::fit), under a [`Control`].
    ///
    /// # Errors
    ///
    /// As for `fit`.
    pub fn fit_with<T: Real>(
        &self,
        image: &Image<T>,
        control: &Control<'_>,
    ) -> Result<Restored<T>> {
        self.fit_from_with(None, image, control)
    }

    /// [`fit_with`](Self::fit_with), from the atoms of `start` in place of the DCT.
    ///
    /// # Errors
    ///
    /// As for `fit`, or the atoms are not patches with the image's channels.
    pub fn fit_from_with<T: Real>(
        &self,
        start: Option<&Dictionary<T>>,
        image: &Image<T>,
        control: &Control<'_>,
    ) -> Result<Restored<T>> {
        let mut restoration =
            Restoration::new("denoising", image, (self.learning, start), control)?;
        let (grid, length) = (restoration.grid, restoration.grid.length(image.shape));
        let target = length as f64 + DEVIATIONS * (2.0 * length as f64).sqrt();
        let coder = Omp::new().max_error(target.sqrt()).sparsity(self.sparsity.unwrap_or(length));
        crate::Coder::from(coder).check()?;
        check::not_negative("noisy_weight", self.noisy_weight.unwrap_or(0.0))?;
        let sigma = match self.sigma {
            Some(sigma) => image.check(Missing::Reject).and(check::not_negative("sigma", sigma))?,
            None => estimate_noise(image)?,
        };

        let (levels, mut out) = (Levels::of(image)?, image.clone());
        let (range, is_given) = (2.0 * (levels.reach() / sigma), self.sigma.is_some());
        let is_clean = sigma == 0.0
            || levels.reach() == 0.0
            || (!is_given
                && range > WIDEST_RANGE
                && (levels.usual_reach == 0.0 || sigma < NEGLIGIBLE * levels.usual_reach));
        if !is_clean {
            if range > WIDEST_RANGE || (is_given && range < 1.0) {
                let Levels { low, high, .. } = levels;
                let valid = format!(
                    "from a millionth of the image's range to all of it; the image runs from {low:e} to {high:e}"
                );
                return Err(Error::parameter("sigma", sigma, valid));
            }
            let in_sigmas = |value: T| ((value.widen() - levels.median) / sigma) as f32;
            let usual = (NOISY_WEIGHT * range).min(MOST_NOISY_SHARE * grid.size.pow(2) as f64);
            let weight = self.noisy_weight.unwrap_or(usual);
            // A patch that is all noise has an empty code, and so teaches nothing.
            restoration.learn(coder, in_sigmas, |patch| {
                f64::from(patch.iter().map(|x| x * x).sum::<f32>()) > target
            })?;
            let noise = |dictionary: &_, tile: &_| noise_in(tile, grid, dictionary, coder, weight);
            restoration.restore(&mut out, in_sigmas, noise, |value, noise| {
                *value = T::of(value.widen() - sigma * f64::from(noise));
            })?;
        }
        restoration.finish(out, Some(sigma))
    }
}

/// The mean residual of the patches over each value. The noisy image counts as `weight` patches
/// without one.
fn noise_in(
    tile: &Image<f32>,
    grid: Patches,
    dictionary: &Dictionary<f32>,
    coder: Omp,
    weight: f64,
) -> Result<Image<f32>> {
    let [tops, lefts] = grid.corners(tile.shape)?;
    let job = Job::new(dictionary.bank(), coder.into(), tops.len() * lefts.len());
    let (mut sums, mut batch) = (Image::zeros(tile.shape), Batch::new(true));
    let mut patches = Padded::zeros(lefts.len(), grid.length(tile.shape));
    for &top in &tops {
        for &left in &lefts {
            grid.cut(tile, (top, left), |value| value, &mut patches[left]);
        }
        job.code(patches.view(), &[], &mut batch);
        lefts.iter().for_each(|&left| grid.add(&mut sums, (top, left), &batch.residuals[left]));
    }
    grid.divide_by_cover(&mut sums, [&tops, &lefts], weight);
    Ok(sums)
}
