//! Inpainting.

use core_linalg::{
    Control, Error, Missing, Real, Result,
    random::DEFAULT_SEED,
    simd::{Padded, add_rows},
};
use serde::{Deserialize, Serialize};

use super::{
    Image, Patches, Restored,
    levels::Levels,
    pyramid::fill_smoothly,
    restore::{Learning, Restoration, learning_methods},
};
use crate::{
    Coder, Dictionary, Omp,
    coding::{Batch, Job},
};

/// A code has one atom for this many observed values of a typical patch, up to [`MOST_ATOMS`].
const VALUES_PER_ATOM: f64 = 4.0;
const MOST_ATOMS: usize = 10;
/// A patch with fewer observed values for each atom would fit them by chance.
const FEWEST_VALUES_PER_ATOM: usize = 2;

/// Fills in the values of an image that are NaN (Mairal, Elad and Sapiro 2008).
///
/// It learns atoms from the observed parts of patches, codes each patch that has a gap on its observed
/// values, and averages what the codes say of the rest. Observed values are kept. It suits scattered
/// pixels, scratches and text. Holes wider than a patch are filled smoothly, without texture.
///
/// ```
/// use sparse_coding::{Image, Inpainter, Mat};
///
/// let wave = |i: usize, j: usize| f64::sin(0.9 * i as f64 + 0.4 * j as f64);
/// let damaged = Mat::from_fn(40, 40, |i, j| if (i * 40 + j).pow(2) % 101 < 30 { f64::NAN } else { wave(i, j) });
///
/// let restored = Inpainter::new().fit(&Image::grey(damaged)?)?;
/// assert!((restored.image().channel(0) - Mat::from_fn(40, 40, wave)).norm_l2() / 40.0 < 0.05);
/// # Ok::<(), sparse_coding::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct Inpainter {
    sparsity: Option<usize>,
    #[serde(flatten)]
    learning: Learning,
}

impl Default for Inpainter {
    fn default() -> Self {
        let learning = Learning {
            patch_size: None,
            atoms: None,
            iterations: 10,
            training_patches: 30_000,
            seed: DEFAULT_SEED,
        };
        Self { sparsity: None, learning }
    }
}

impl Inpainter {
    /// The default settings, which learn from 30,000 patches.
    pub fn new() -> Self {
        Self::default()
    }

    /// The most atoms for a patch: by default a quarter of its usual number of observed values, up to 10.
    pub fn sparsity(self, atoms: usize) -> Self {
        Self { sparsity: Some(atoms), ..self }
    }

    learning_methods!();

    /// Fills in `image`, within the range of its observed values.
    ///
    /// # Errors
    ///
    /// A value is infinite, a whole channel is missing, the image is smaller than a patch, or a
    /// setting is out of range.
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
            Restoration::new("inpainting", image, (self.learning, start), control)?;
        let (grid, channels) = (restoration.grid, image.shape.2);
        let missing = image.check(Missing::Nan)?;
        let is_lost =
            |&channel: &usize| image.values[channel..].iter().step_by(channels).all(|x| x.is_nan());
        if let Some(index) = (0..channels).find(is_lost) {
            return Err(Error::Unobserved { line: "channel", index });
        }
        let observed =
            grid.length(image.shape) as f64 * (1.0 - missing as f64 / image.values.len() as f64);
        let sparsity =
            self.sparsity.unwrap_or(((observed / VALUES_PER_ATOM) as usize).clamp(1, MOST_ATOMS));
        let coder = Omp {
            patch: Some((grid.size, channels)),
            ..Omp::new().sparsity(sparsity).missing(Missing::Nan)
        };
        Coder::from(coder).check()?;

        let (levels, mut out) = (Levels::of(image)?, image.clone());
        fill_smoothly(&mut out);
        if missing > 0 && levels.reach() > 0.0 {
            let (Levels { low, high, median, .. }, reach) = (levels, levels.reach());
            let to_unit = |value: T| (value.widen() / reach - median / reach) as f32;
            let fewest =
                sparsity.saturating_mul(FEWEST_VALUES_PER_ATOM).min(observed as usize).max(1);
            restoration.learn(coder, to_unit, |patch| count_observed(patch) >= fewest)?;
            let fill = |dictionary: &_, tile: &_| fill_tile(tile, grid, dictionary, coder, fewest);
            restoration.restore(&mut out, to_unit, fill, |value, filled| {
                if !filled.is_nan() {
                    *value = T::of((median + reach * f64::from(filled)).clamp(low, high));
                }
            })?;
        }
        restoration.finish(out, None)
    }
}

fn count_observed(patch: &[f32]) -> usize {
    patch.iter().filter(|value| !value.is_nan()).count()
}

/// The mean of what the patches say of each missing value. It is NaN where the value is observed,
/// or no patch over it has the `fewest` observed values.
fn fill_tile(
    tile: &Image<f32>,
    grid: Patches,
    dictionary: &Dictionary<f32>,
    coder: Omp,
    fewest: usize,
) -> Result<Image<f32>> {
    let ([tops, lefts], length) = (grid.corners(tile.shape)?, grid.length(tile.shape));
    let (bank, mut batch) = (dictionary.bank(), Batch::new(false));
    let (mut sums, mut weights) = (Image::zeros(tile.shape), Image::zeros(tile.shape));
    let (mut patches, mut said) = (Padded::zeros(lefts.len(), length), Padded::zeros(2, length));
    let mut chosen = Vec::new();
    for &top in &tops {
        chosen.clear();
        for &left in &lefts {
            let patch = &mut patches[chosen.len()];
            let means = grid.cut(tile, (top, left), |value| value, patch);
            let observed = count_observed(&patch[..length]);
            if (fewest..length).contains(&observed) && !means.iter().any(|mean| mean.is_nan()) {
                chosen.push((left, means, observed));
            }
        }
        Job::new(bank, coder.into(), 0).code(
            patches.view().subrows(0, chosen.len()),
            &[],
            &mut batch,
        );
        for (row, &(left, means, observed)) in chosen.iter().enumerate() {
            let weight = (observed as f32 / length as f32).powi(2);
            said[0]
                .iter_mut()
                .zip(means[..tile.shape.2].iter().cycle())
                .for_each(|(x, &mean)| *x = mean);
            add_rows(&mut said[0], 1.0, &bank.atoms, batch.code(row));
            said[0].iter_mut().for_each(|value| *value *= weight);
            said[1].fill(weight);
            grid.add(&mut sums, (top, left), &said[0]);
            grid.add(&mut weights, (top, left), &said[1]);
        }
    }
    for ((sum, weight), known) in sums.values.iter_mut().zip(weights.values).zip(&tile.values) {
        *sum = if known.is_nan() { *sum / weight } else { f32::NAN };
    }
    Ok(sums)
}
