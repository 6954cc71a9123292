//! From samples to a graph.

use core_linalg::{
    Control, Matrix, Real, Result, Stages, check, random::DEFAULT_SEED, simd::squared_distance,
    statistics::median,
};
use serde::{Deserialize, Serialize};

use super::{Graph, sparse_rows};
use crate::{
    Neighborhoods, Neighbors, Search,
    neighbors::{Space, search},
    samples::{self, MOST_DENSE, Rows},
};

/// The neighbour whose distance is a sample's scale (Zelnik-Manor and Perona 2004).
const SCALE_NEIGHBOR: usize = 7;
/// No self-tuning weight falls below e⁻³⁰, so a far sample joins its neighbours and takes no cluster.
const LARGEST_EXPONENT: f64 = 30.0;

/// How the samples are linked.
///
/// ```
/// use cluster::{Affinity, view};
///
/// let line = view::row_major(&[0.0_f64, 0.0, 1.0, 0.0, 3.0, 0.0], 3, 2)?;
/// let graph = Affinity::Neighbors(1).graph(line)?;
/// // The first two are each other's nearest; the link from the last is one-sided.
/// assert_eq!(graph.weights().row(1), (&[0, 2][..], &[1.0, 0.5][..]));
/// # Ok::<(), cluster::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Affinity {
    /// To this many nearest neighbours, by exp(−d² / σᵢσⱼ), where σ is the distance to a sample's
    /// seventh neighbour. With ten it is the default.
    SelfTuning(usize),
    /// To this many nearest neighbours, by 1 if the two choose each other and otherwise by ½.
    Neighbors(usize),
    /// All pairs, by exp(−γd²): quadratic in time and memory. Without a γ, it is 1 / 2σ² for the
    /// median of the σ above.
    Rbf(Option<f64>),
}

impl Default for Affinity {
    fn default() -> Self {
        Self::SelfTuning(10)
    }
}

impl Affinity {
    /// The graph of `data` (samples x features), with a vertex for each sample, copies included.
    ///
    /// # Errors
    ///
    /// The data is empty or not finite, a setting is out of range, or all pairs of over 8,192
    /// samples are asked for.
    pub fn graph<T: Real>(self, data: impl Matrix<T>) -> Result<Graph> {
        let (linker, rows) =
            (Linker { affinity: self, ..Linker::default() }, samples::checked(data.as_mat_ref())?);
        linker.link(&rows, DEFAULT_SEED, &Stages::start(Control::idle()))
    }
}

/// The settings that make a graph.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Linker {
    pub(crate) affinity: Affinity,
    pub(crate) search: Search,
    pub(crate) max_samples: usize,
}

impl Default for Linker {
    fn default() -> Self {
        Self { affinity: Affinity::default(), search: Search::Automatic, max_samples: MOST_DENSE }
    }
}

/// The builder methods of every type with a `linker` field.
macro_rules! linker_settings {
    () => {
        /// How the samples are linked. The default is self-tuning, on ten neighbours.
        pub fn affinity(mut self, affinity: $crate::Affinity) -> Self {
            self.linker.affinity = affinity;
            self
        }

        /// How neighbours are searched for.
        pub fn search(mut self, search: $crate::Search) -> Self {
            self.linker.search = search;
            self
        }

        /// The most samples of which all pairs may be linked. The default is 8,192.
        pub fn max_samples(mut self, count: usize) -> Self {
            self.linker.max_samples = count;
            self
        }
    };
}

pub(crate) use linker_settings;

impl Linker {
    pub(crate) fn link(&self, rows: &Rows, seed: u64, stages: &Stages<'_>) -> Result<Graph> {
        let size = rows.shape().0;
        let nearest = |count| {
            search(Space::euclidean(rows), &Neighbors { count, search: self.search, seed }, stages)
        };
        match self.affinity {
            Affinity::SelfTuning(count) => self_tuning(&nearest(count)?, count),
            Affinity::Neighbors(count) => {
                let found = nearest(count)?;
                Graph::symmetrized(&sparse_rows(size, |sample, row| {
                    row.extend(found.of(sample).0.iter().map(|&other| (other, 1.0)));
                })?)
            }
            Affinity::Rbf(gamma) => {
                core_linalg::check::sample_limit(
                    size,
                    self.max_samples,
                    "the RBF affinity",
                    "a graph of neighbours",
                )?;
                let gamma = match gamma {
                    Some(gamma) => check::positive("gamma", gamma)?,
                    None => median(&scales(&nearest(SCALE_NEIGHBOR)?, SCALE_NEIGHBOR))
                        .map_or(1.0, |scale| 0.5 / scale / scale),
                };
                Graph::symmetrized(&sparse_rows(size, |i, row| {
                    // Twice the weight on one side saves half of the distances.
                    let weight = |j| 2.0 * (-gamma * squared_distance(&rows[i], &rows[j])).exp();
                    row.extend((0..i).map(|j| (j as u32, weight(j))));
                })?)
            }
        }
    }
}

fn scales(found: &Neighborhoods, count: usize) -> Vec<f64> {
    let scale = |sample| found.of(sample).1.iter().take(count.min(SCALE_NEIGHBOR)).next_back();
    (0..found.samples()).map(|sample| scale(sample).map_or(0.0, |&distance| distance)).collect()
}

/// The self-tuning graph on the first `count` neighbours.
pub(crate) fn self_tuning(found: &Neighborhoods, count: usize) -> Result<Graph> {
    let scales = scales(found, count);
    Graph::symmetrized(&sparse_rows(found.samples(), |sample, row| {
        let (others, distances) = found.of(sample);
        row.extend(others.iter().zip(distances).take(count).map(|(&other, &distance)| {
            let exponent = distance / scales[sample] * (distance / scales[other as usize]);
            (other, if distance > 0.0 { (-exponent.min(LARGEST_EXPONENT)).exp() } else { 1.0 })
        }));
    })?)
}

/// Links each line to the first `count` of its nearest by |cos| to a `power`, scaled to sum to 1.
pub(crate) fn by_cosines(found: &Neighborhoods, count: usize, power: f64) -> Result<Graph> {
    /// Lines with a smaller cosine are orthogonal but for rounding.
    const ORTHOGONAL: f64 = 1e-6;

    Graph::symmetrized(&sparse_rows(found.samples(), |sample, row| {
        let (others, distances) = found.of(sample);
        let cosines = distances.iter().map(|distance| 1.0 - 0.5 * distance * distance);
        let links = others.iter().zip(cosines).take(count).filter(|link| link.1 > ORTHOGONAL);
        row.extend(links.map(|(&other, cosine)| (other, cosine.powf(power))));
        let total = row.iter().map(|link| link.1).sum::<f64>().max(f64::MIN_POSITIVE);
        row.iter_mut().for_each(|link| link.1 /= total);
    })?)
}
