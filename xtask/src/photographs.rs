//! The standard photographs of the denoising papers.

use anyhow::Result;
use core_linalg::random::Random;
use matrix_io::Reader;
use sparse_coding::Image;

use crate::data::locate;

/// Grey, from 0 to 255.
pub(crate) fn named(name: &str) -> Result<Image<f64>> {
    let path = locate("denoising-images")?.join(format!("{name}.png"));
    Ok(Image::grey(Reader::new().read::<f64>(path)?.matrix())?)
}

/// With white Gaussian noise, not clipped.
pub(crate) fn noisy(image: &Image<f64>, sigma: f64, seed: u64) -> Result<Image<f64>> {
    let mut random = Random::new(seed);
    let values = image.values().iter().map(|value| value + sigma * random.normal()).collect();
    Ok(Image::new(values, image.shape())?)
}
