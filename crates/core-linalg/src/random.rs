//! Seeded random numbers that are the same on every machine.

use faer::Mat;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

use crate::Real;

/// The seed of every method that is not given one.
pub const DEFAULT_SEED: u64 = 0;

/// Bits that look random, for any `key`: the mixing step of SplitMix64 (Steele, Lea and Flood 2014).
#[inline]
pub fn scramble(key: u64) -> u64 {
    let mix = |bits: u64, shift: u32, factor: u64| (bits ^ (bits >> shift)).wrapping_mul(factor);
    let start = key.wrapping_add(0x9e37_79b9_7f4a_7c15);
    mix(mix(mix(start, 30, 0xbf58_476d_1ce4_e5b9), 27, 0x94d0_49bb_1331_11eb), 31, 1)
}

/// A stream of random numbers.
#[derive(Clone, Debug)]
pub struct Random(ChaCha8Rng);

impl Random {
    /// The stream for `seed`.
    pub fn new(seed: u64) -> Self {
        Self(ChaCha8Rng::seed_from_u64(seed))
    }

    /// A number drawn uniformly from 0 to 1.
    pub fn uniform(&mut self) -> f64 {
        self.0.random()
    }

    /// A standard normal number.
    pub fn normal(&mut self) -> f64 {
        self.0.sample(StandardNormal)
    }

    /// A matrix of standard normal numbers.
    pub fn normal_matrix<T: Real>(&mut self, rows: usize, columns: usize) -> Mat<T> {
        Mat::from_fn(rows, columns, |_, _| T::of(self.normal()))
    }

    /// `count` different indices below `length`, each such set being equally likely.
    ///
    /// # Panics
    ///
    /// If `count` exceeds `length`.
    pub fn indices(&mut self, length: usize, count: usize) -> Vec<usize> {
        rand::seq::index::sample(&mut self.0, length, count).into_vec()
    }
}
