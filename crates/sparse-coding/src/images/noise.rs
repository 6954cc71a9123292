//! Estimating the noise in an image.

use core_linalg::{
    Error, Mat, Missing, Real, Result, binary_scale, product::multiply, random::DEFAULT_SEED,
    statistics::median,
};

use super::{Image, Patches};
use crate::dct;

/// More patches change the estimate by under a hundredth.
const MOST_PATCHES: usize = 40_000;
/// The share of the patches that counts as flat, and the fewest that give a steady estimate.
const FLAT_SHARE: f64 = 0.05;
const FEWEST_FLAT: usize = 1000;

/// The standard deviation of white noise in `image`, taken to be the same in all channels.
///
/// It finds the patches with the least energy at low frequencies, and measures them at high ones
/// (Ponomarenko, Lukin, Zriakhov, Kaarna and Astola 2007). White noise is independent in the two, so
/// the choice does not bias it. Grain that covers the whole picture counts as noise.
///
/// # Errors
///
/// A value is not finite, or the image is under 2 x 2.
pub fn estimate_noise<T: Real>(image: &Image<T>) -> Result<f64> {
    image.check(Missing::Reject)?;
    let ((height, width, channels), (low, high)) = (image.shape, image.range());
    let size = height.min(width).min(8);
    if size < 2 {
        return Err(Error::parameter("the shape of the image", (height, width), "at least 2 x 2"));
    }
    let (grid, pixels, scale) =
        (Patches::new(size), size * size, binary_scale(low.abs().max(high.abs())));
    let corners = grid.draw(image.shape, MOST_PATCHES / channels, DEFAULT_SEED)?;
    let patches = grid.cut_all(image, &corners, |value| value.widen() / scale);
    let pixel = |row: usize, at: usize| patches[row / channels][at * channels + row % channels];

    // Borders and clipped areas have lost their noise, and would be taken for the flattest.
    let is_clipped = |row: usize| {
        (0..pixels).filter(|&at| [low, high].contains(&(pixel(row, at) * scale))).nth(1).is_some()
    };
    let is_constant = |row: usize| (1..pixels).all(|at| pixel(row, at) == pixel(row, 0));
    let mut rows: Vec<usize> =
        (0..corners.len() * channels).filter(|&row| !is_constant(row)).collect();
    let whole: Vec<usize> = rows.iter().copied().filter(|&row| !is_clipped(row)).collect();
    if 10 * whole.len() >= rows.len() {
        rows = whole;
    }
    let samples = Mat::from_fn(pixels, rows.len(), |at, index| {
        pixel(rows[index], at) - pixel(rows[index], 0)
    });
    let spectra =
        multiply(dct::overcomplete::<f64>((size, size), pixels)?.as_ref(), samples.as_ref());

    let (fine, coarse): (Vec<usize>, Vec<usize>) =
        (1..pixels).partition(|at| at / size + at % size >= size);
    let detail =
        |index| (coarse.iter().map(|&at| spectra[(at, index)].powi(2)).sum::<f64>(), index);
    let mut flat: Vec<(f64, usize)> = (0..rows.len()).map(detail).collect();
    flat.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    flat.truncate(
        ((FLAT_SHARE * rows.len() as f64) as usize).max(FEWEST_FLAT.min(rows.len().div_ceil(2))),
    );
    let variance = |&at: &usize| {
        flat.iter().map(|&(_, index)| spectra[(at, index)].powi(2)).sum::<f64>() / flat.len() as f64
    };
    // The median passes over the few frequencies of a fine pattern.
    Ok(scale * median(&Vec::from_iter(fine.iter().map(variance))).unwrap_or(0.0).sqrt())
}
