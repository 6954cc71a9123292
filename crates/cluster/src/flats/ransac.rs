//! Random sample consensus.

use core_linalg::{
    Report, Result, Stages, check,
    random::{DEFAULT_SEED, Random},
    simd::dot,
};
use serde::{Deserialize, Serialize};

use super::{Flat, check_union, clustering_by, nearest_flats};
use crate::{
    Clustering,
    samples::{Rows, draw, select},
};

/// The samples that vote on each trial.
const VOTERS: usize = 4096;
/// The trials go on until a better subspace would have been missed with at most this chance.
const RISK: f64 = 1e-3;

/// Settings for RANSAC (Fischler and Bolles 1981), a baseline: it takes out one subspace after
/// another, each the span of random samples that most others lie near. It needs about
/// clusters^dimension trials, so it suits few subspaces of low dimension.
///
/// ```
/// let (samples, truth) = cluster::planted::subspaces::<f64>(3, 2, (40, 9), 0.0, 0)?;
/// assert_eq!(cluster::Ransac::new(3, 2).fit(&samples)?.labels(), truth);
/// # Ok::<(), cluster::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct Ransac {
    clusters: usize,
    dimension: usize,
    threshold: f64,
    trials: usize,
    seed: u64,
}

impl Ransac {
    /// This many subspaces of this dimension.
    pub fn new(clusters: usize, dimension: usize) -> Self {
        Self { clusters, dimension, threshold: 0.1, trials: 2000, seed: DEFAULT_SEED }
    }

    /// The sine of the largest angle between a subspace and its samples. The default is 0.1.
    pub fn threshold(self, sine: f64) -> Self {
        Self { threshold: sine, ..self }
    }

    /// The most trials for each subspace. The default is 2,000.
    pub fn trials(self, count: usize) -> Self {
        Self { trials: count, ..self }
    }

    /// The seed of the trials.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    crate::fit_methods!();

    fn fit_in(&self, rows: Rows, stages: &Stages<'_>) -> Result<Clustering> {
        check_union(self.clusters, self.dimension, &rows)?;
        check::positive("threshold", self.threshold)?;
        check::count("the number of trials", self.trials, usize::MAX)?;
        let mut rest = select(&rows, &draw(rows.shape().0, VOTERS, self.seed));
        let (mut flats, mut random, mut trials) = (Vec::new(), Random::new(self.seed), 0);
        while flats.len() < self.clusters && rest.shape().0 > 0 {
            let (count, mut best) = (rest.shape().0, Vec::new());
            for trial in 1..=self.trials {
                let picked = random.indices(count, self.dimension.min(count));
                let near = self.consensus(&rest, &picked)?;
                best = if near.len() > best.len() { near } else { best };
                trials += 1;
                let luck = (best.len() as f64 / count as f64).powi(self.dimension as i32);
                if (1.0 - luck).powf(trial as f64) <= RISK || stages.stop().is_some() {
                    break;
                }
            }
            let members = self.consensus(&rest, &best)?;
            flats.push(Flat::fit(&rest, &members, false, Some(self.dimension))?);
            let others = (0..count).filter(|row| members.binary_search(row).is_err());
            rest = select(&rest, &others.collect::<Vec<_>>());
        }
        Ok(clustering_by(&flats, &rows, Report::completed(trials)))
    }

    /// The `picked` rows, and those near their subspace.
    fn consensus(&self, rows: &Rows, picked: &[usize]) -> Result<Vec<usize>> {
        let squares = nearest_flats(&[Flat::fit(rows, picked, false, Some(self.dimension))?], rows);
        let is_near = |i: usize| squares[i].1 <= self.threshold.powi(2) * dot(&rows[i], &rows[i]);
        Ok((0..squares.len()).filter(|i| is_near(*i) || picked.contains(i)).collect())
    }
}
