//! K-subspaces.

use core_linalg::{
    Monitor, Report, Result, Stages, Stop, check,
    random::{DEFAULT_SEED, Random},
};
use serde::{Deserialize, Serialize};

use super::{Flat, check_union, clustering_by, nearest_flats, refit};
use crate::{
    Clustering,
    neighbors::Space,
    samples::{Rows, draw, locate, map_rows, select, unit_rows},
};

const DEFAULT_ITERATIONS: usize = 1000;
/// A step that saves a smaller share of the objective is the last.
const TOLERANCE: f64 = 1e-6;
/// The starts are compared on this many samples for each direction to be found, or on 2,000.
const TRIED: (usize, usize) = (40, 2000);

/// Settings for K-subspaces (Bradley and Mangasarian 2000): in turn, each sample goes to its nearest
/// subspace, and each subspace is fitted to its samples. Time is linear in the samples.
///
/// Each subspace starts from the neighbourhood of a sample that those before it fit badly. The
/// objective is the sum of the squared distances, and the residual the share of it that the last
/// step saved.
///
/// ```
/// let (samples, truth) = cluster::planted::subspaces::<f64>(3, 2, (40, 6), 0.0, 0)?;
/// assert_eq!(cluster::KSubspaces::new(3, 2).fit(&samples)?.labels(), truth);
/// # Ok::<(), cluster::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct KSubspaces {
    clusters: usize,
    dimension: usize,
    affine: bool,
    starts: usize,
    max_iterations: Option<usize>,
    seed: u64,
}

impl KSubspaces {
    /// This many subspaces of this dimension.
    pub fn new(clusters: usize, dimension: usize) -> Self {
        let (affine, max_iterations) = Default::default();
        Self { clusters, dimension, affine, starts: 10, max_iterations, seed: DEFAULT_SEED }
    }

    /// Whether the subspaces need not pass through zero.
    pub fn affine(self, affine: bool) -> Self {
        Self { affine, ..self }
    }

    /// The starts, of which the best counts. The default is ten.
    pub fn starts(self, count: usize) -> Self {
        Self { starts: count, ..self }
    }

    /// Ends each start after this many steps. Without it, running past 1,000 is an error.
    pub fn max_iterations(self, count: usize) -> Self {
        Self { max_iterations: Some(count), ..self }
    }

    /// The seed of the starts.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    crate::fit_methods!();

    fn fit_in(&self, rows: Rows, stages: &Stages<'_>) -> Result<Clustering> {
        check_union(self.clusters, self.dimension, &rows)?;
        check::count("the number of starts", self.starts, 1 << 16)?;
        let tried = (TRIED.0 * self.clusters * self.dimension).max(TRIED.1);
        let sample = select(&rows, &draw(rows.shape().0, tried, self.seed));
        let (units, mut random) = (unit_rows(&sample), Random::new(self.seed));
        let space = if self.affine { Space::euclidean(&sample) } else { Space::of_lines(&units) };

        let mut run = || self.descend(&sample, self.start(&sample, space, &mut random)?, stages);
        let mut best = run()?;
        for _ in (1..self.starts).take_while(|_| stages.stop().is_none()) {
            let next = run()?;
            best = if next.1.objective < best.1.objective { next } else { best };
        }
        if rows.shape().0 > tried {
            best = self.descend(&rows, best.0, stages)?;
        }
        Ok(clustering_by(&best.0, &rows, best.1))
    }

    fn start(&self, rows: &Rows, space: Space<'_>, random: &mut Random) -> Result<Vec<Flat>> {
        let (count, mut flats) = (space.count(), Vec::new());
        let mut misfits = vec![1.0; count];
        for round in 0..self.clusters {
            let target = random.uniform() * misfits.iter().sum::<f64>();
            let seed = locate(misfits.iter().copied(), target).0;
            let squares = map_rows(rows, |i| space.squared_distance(&space.rows[seed], i));
            let mut near = Vec::from_iter(0..count);
            near.sort_by(|&a, &b| squares[a].total_cmp(&squares[b]));
            near.truncate(2 * self.dimension + 2);
            flats.push(Flat::fit(rows, &near, self.affine, Some(self.dimension))?);
            for (misfit, (_, square)) in
                misfits.iter_mut().zip(nearest_flats(&flats[round..], rows))
            {
                *misfit = if round == 0 { square } else { square.min(*misfit) };
            }
        }
        Ok(flats)
    }

    fn descend(
        &self,
        rows: &Rows,
        mut flats: Vec<Flat>,
        stages: &Stages<'_>,
    ) -> Result<(Vec<Flat>, Report)> {
        stages.run(0.0..1.0, |control| {
            let mut monitor =
                Monitor::start("K-subspaces", control, self.max_iterations, DEFAULT_ITERATIONS)?;
            let mut previous = f64::MAX;
            loop {
                let (labels, squares): (Vec<_>, Vec<_>) =
                    nearest_flats(&flats, rows).into_iter().unzip();
                let objective: f64 = squares.iter().sum();
                let residual = (1.0 - objective / previous).max(0.0);
                let budget = monitor.step(residual, TOLERANCE, None);
                if let Some(stop) = (residual <= TOLERANCE).then_some(Stop::Converged).or(budget) {
                    let report =
                        Report { objective: Some(objective), ..monitor.report(stop, residual) };
                    return monitor.finish(report.clone(), (flats, report));
                }
                refit(&mut flats, (rows, &labels), self.dimension, self.affine)?;
                previous = objective;
            }
        })
    }
}
