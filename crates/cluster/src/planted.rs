//! Samples with known clusters, cluster after cluster, and their labels.

use std::f64::consts::TAU;

use core_linalg::{Mat, Real, Result, random::Random};
use low_rank::planted::Union;

fn labels(clusters: usize, each: usize) -> Vec<usize> {
    (0..clusters * each).map(|sample| sample / each).collect()
}

/// Samples of unit length in random subspaces, plus Gaussian `noise` of that expected length.
///
/// # Errors
///
/// The dimension is zero or exceeds the number of features.
pub fn subspaces<T: Real>(
    clusters: usize,
    dimension: usize,
    (each, features): (usize, usize),
    noise: f64,
    seed: u64,
) -> Result<(Mat<T>, Vec<usize>)> {
    let union = Union::new(clusters, dimension, features).samples_each(each).noise(noise);
    Ok((union.seed(seed).generate()?.data, labels(clusters, each)))
}

/// Gaussian blobs of deviation 1, around centres whose coordinates have the deviation `spread`.
pub fn blobs<T: Real>(
    clusters: usize,
    (each, features): (usize, usize),
    spread: f64,
    seed: u64,
) -> (Mat<T>, Vec<usize>) {
    let mut random = Random::new(seed);
    let centres = random.normal_matrix::<f64>(clusters, features);
    let entry = |i: usize, j| T::of(spread * centres[(i / each, j)] + random.normal());
    (Mat::from_fn(clusters * each, features, entry), labels(clusters, each))
}

/// Points evenly spaced on circles of radius 1, 2, …, plus Gaussian noise of this `deviation`.
pub fn rings<T: Real>(
    clusters: usize,
    each: usize,
    deviation: f64,
    seed: u64,
) -> (Mat<T>, Vec<usize>) {
    let mut random = Random::new(seed);
    let entry = |i: usize, j: usize| {
        let angle = TAU * (i as f64 / each as f64 - j as f64 / 4.0);
        T::of((1 + i / each) as f64 * angle.cos() + deviation * random.normal())
    };
    (Mat::from_fn(clusters * each, 2, entry), labels(clusters, each))
}
