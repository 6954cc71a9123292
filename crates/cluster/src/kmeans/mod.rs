//! k-means: the settings, and the choice among starts.

mod lloyd;
mod seeding;

use core_linalg::{
    Control, Error, Monitor, Real, Report, Result, Stages, check,
    random::{DEFAULT_SEED, Random, scramble},
    simd::squared_distance,
};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    ClusterModel, Clustering,
    clustering::Partition,
    neighbors::{Frame, Index, Metric, Space, assign},
    samples::{Rows, check_clusters, map_rows, select},
};

const DEFAULT_ITERATIONS: usize = 3000;
const DEFAULT_TOLERANCE: f64 = 1e-6;
/// Further starts are made, up to ten, while one step of all takes fewer multiply-adds than this.
const STARTS_WORK: usize = 1 << 30;
/// The mean squared distance to a centre must be this many roundings of a sample's square.
const RESOLVED: f64 = 1e4;

/// Settings for k-means: the centres with the least inertia Σ‖x − nearest centre‖², locally.
///
/// It starts by greedy k-means++ (Arthur and Vassilvitskii 2007) and runs Lloyd's steps, skipping
/// the samples whose label a bound proves (Hamerly 2010). The report's objective is the inertia, and
/// its residual is the share of it that the last move of the centres saved.
///
/// ```
/// let line = cluster::view::row_major(&[0.0, 2.0, 10.0, 14.0], 4, 1)?;
/// let found = cluster::KMeans::new(2).fit(line)?;
/// assert_eq!((found.labels(), found.report().objective), (&[0, 0, 1, 1][..], Some(10.0)));
/// # Ok::<(), cluster::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct KMeans {
    clusters: usize,
    starts: Option<usize>,
    tolerance: f64,
    max_iterations: Option<usize>,
    seed: u64,
}

impl KMeans {
    /// This many clusters, or as many as there are different samples.
    pub fn new(clusters: usize) -> Self {
        let (tolerance, seed) = (DEFAULT_TOLERANCE, DEFAULT_SEED);
        Self { clusters, starts: None, tolerance, max_iterations: None, seed }
    }

    /// The starts, of which the best counts. The default is ten, falling to one as samples ×
    /// features × clusters grows from 2²⁷ to 2³⁰.
    pub fn starts(self, count: usize) -> Self {
        Self { starts: Some(count), ..self }
    }

    /// The residual at which to stop. The default is 1e-6.
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    /// Ends each start after this many steps. Without it, running past 3,000 is an error.
    pub fn max_iterations(self, count: usize) -> Self {
        Self { max_iterations: Some(count), ..self }
    }

    /// The seed of the starts.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    crate::fit_methods!();

    fn fit_in(&self, rows: Rows, stages: &Stages<'_>) -> Result<Clustering> {
        let (centres, partition) = self.partition(&rows, stages)?;
        let model = Some(ClusterModel::of_centres(select(&centres, &partition.former)));
        Ok(Clustering { model, ..partition.into() })
    }

    /// The centres, and each row's nearest.
    pub(crate) fn partition(&self, rows: &Rows, stages: &Stages<'_>) -> Result<(Rows, Partition)> {
        check_clusters(Some(self.clusters), rows.shape().0)?;
        check::tolerance(self.tolerance)?;
        let Start { centres, report, .. } = match self.best_start::<f32>(rows, stages)? {
            Some(best) => best,
            None => self.best_start::<f64>(rows, stages)?.ok_or_else(Error::overflow::<f64>)?,
        };
        let labels = assign(Space::euclidean(&centres), rows);
        let objective = Some(inertia(rows, &centres, &labels));
        Ok((centres, Partition::new(labels, Report { objective, ..report })))
    }

    /// Gives none if `T` is `f32` and lacks the digits for these clusters.
    fn best_start<T: Real>(&self, rows: &Rows, stages: &Stages<'_>) -> Result<Option<Start>> {
        let work = rows.values().len().saturating_mul(self.clusters);
        let starts = self.starts.unwrap_or((STARTS_WORK / work).clamp(1, 10));
        check::count("the number of starts", starts, 1 << 16)?;
        let frame = Frame::of(Space::euclidean(rows));
        let points = frame.place::<T>(rows);
        let index = Index::new(&points, Metric::Euclidean);
        let halves = index.cells.iter().flat_map(|cell| &cell.halves()[..cell.members.len()]);
        let noise: f64 = halves.map(|half| 2.0 * T::EPS * (half.widen() + T::EPS.powi(3))).sum();

        let run = |start: usize| {
            let mut random = Random::new(scramble(self.seed).wrapping_add(start as u64));
            let (seeds, spread) =
                seeding::greedy(&points, &index, self.clusters, &mut random, stages);
            if T::EPS > f64::EPSILON && spread < RESOLVED * noise {
                return Ok(None);
            }
            let share = start as f64 / starts as f64..(start + 1) as f64 / starts as f64;
            let descend = |control: &Control<'_>| {
                let mut monitor =
                    Monitor::start("k-means", control, self.max_iterations, DEFAULT_ITERATIONS)?;
                let (centres, labels, report) =
                    lloyd::run((rows, &points, &frame), &seeds, self.tolerance, &mut monitor);
                let inertia = inertia(rows, &centres, &labels);
                monitor.finish(report.clone(), Start { centres, inertia, report })
            };
            stages.run(share, descend).map(Some)
        };
        // The first runs on the caller's thread, where its progress is shown.
        let Some(first) = run(0)? else { return Ok(None) };
        let later = (1..starts).into_par_iter().with_min_len(STARTS_WORK / 1024 / work + 1);
        let later = later.filter(|_| stages.stop().is_none()).map(run);
        // Rounding must not decide between starts that found the same clusters.
        let better = |best: Start, next: Start| {
            if next.inertia < best.inertia * (1.0 - 1e-12) { next } else { best }
        };
        Ok(Some(later.collect::<Result<Vec<_>>>()?.into_iter().flatten().fold(first, better)))
    }
}

struct Start {
    centres: Rows,
    inertia: f64,
    report: Report,
}

fn inertia(rows: &Rows, centres: &Rows, labels: &[usize]) -> f64 {
    map_rows(rows, |i| squared_distance(&rows[i], &centres[labels[i]])).iter().sum()
}
