//! Nearest neighbours: products in `f32` pick candidates, and exact distances rank them.

mod cell;
mod index;
mod lists;
mod probing;
mod search;
mod space;

use core_linalg::{Control, Matrix, Real, Result, Stages, check, random::DEFAULT_SEED};
use serde::{Deserialize, Serialize};

use crate::samples;
pub(crate) use cell::{Cell, half_square};
pub(crate) use index::{Index, assign};
pub(crate) use search::search;
pub(crate) use space::{Frame, Metric, Space};

/// How neighbours are searched for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Search {
    /// Exact up to 32,768 samples, and beyond that approximate with a recall of 0.93.
    #[default]
    Automatic,
    /// All pairs are compared, in time quadratic in the samples. Squared distances within 0.1% of
    /// one another may count as tied.
    Exact,
    /// Each sample is compared with the cells nearest to it: with enough of them that trial samples
    /// find this share of their neighbours.
    Approximate {
        /// Above 0 and at most 1.
        recall: f64,
    },
}

/// Settings for finding each sample's nearest other samples, by Euclidean distance.
///
/// ```
/// let line = cluster::view::row_major(&[0.0, 1.0, 3.0, 7.0], 4, 1)?;
/// let found = cluster::Neighbors::new(2).find(line)?;
/// assert_eq!(found.of(2), (&[1, 0][..], &[2.0, 3.0][..]));
/// # Ok::<(), cluster::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Neighbors {
    pub(crate) count: usize,
    pub(crate) search: Search,
    pub(crate) seed: u64,
}

impl Neighbors {
    /// Asks for `count` neighbours of each sample, or all others if there are fewer.
    pub fn new(count: usize) -> Self {
        Self { count, search: Search::Automatic, seed: DEFAULT_SEED }
    }

    /// Exact or approximate.
    pub fn search(self, search: Search) -> Self {
        Self { search, ..self }
    }

    /// The seed of an approximate search.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Searches `data` (samples x features).
    ///
    /// # Errors
    ///
    /// The data is empty or not finite, a setting is out of range, or there would be over 2²⁸
    /// neighbours in all.
    pub fn find<T: Real>(&self, data: impl Matrix<T>) -> Result<Neighborhoods> {
        let rows = samples::checked(data.as_mat_ref())?;
        search(Space::euclidean(&rows), self, &Stages::start(Control::idle()))
    }

    /// The number of neighbours that each of so many `samples` gets.
    fn checked_count(&self, samples: usize) -> Result<usize> {
        if let Search::Approximate { recall } = self.search
            && !(recall > 0.0 && recall <= 1.0)
        {
            return Err(crate::Error::parameter("recall", recall, "above 0 and at most 1"));
        }
        let count = self.count.min(samples.max(2) - 1);
        check::count("the number of neighbors", count, (1 << 28) / samples)
    }
}

/// The neighbours of each sample.
#[derive(Clone, Debug)]
pub struct Neighborhoods {
    width: usize,
    /// A short list is filled up with `u32::MAX`.
    indices: Vec<u32>,
    distances: Vec<f64>,
    recall: Option<f64>,
}

impl Neighborhoods {
    /// The number of samples.
    pub fn samples(&self) -> usize {
        self.indices.len() / self.width
    }

    /// The neighbours of a sample and their distances, nearest first. Ties go to the lowest index.
    ///
    /// # Panics
    ///
    /// If there is no such sample.
    pub fn of(&self, sample: usize) -> (&[u32], &[f64]) {
        let indices = &self.indices[sample * self.width..][..self.width];
        let count = indices.partition_point(|&index| index != u32::MAX);
        (&indices[..count], &self.distances[sample * self.width..][..count])
    }

    /// After an approximate search, the share of the true neighbours that was found, as measured on
    /// 384 samples that had no part in setting it up.
    pub fn recall(&self) -> Option<f64> {
        self.recall
    }
}
