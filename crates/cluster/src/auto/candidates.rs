//! The graphs that the default method tries, and their score.

use std::sync::Arc;

use core_linalg::{Dense, Result, Stages};
use rayon::prelude::*;

use super::{Choice, whitened, whitening::Whitener};
use crate::{
    Count, Graph, Neighborhoods, Neighbors,
    graph::{Request, Spectrum, by_cosines, self_tuning},
    neighbors::{Space, search},
    samples::{Rows, select},
};

/// A tie goes to the earlier one.
const NEIGHBORS: [usize; 4] = [14, 10, 7, 5];
const LAMBDAS: [f64; 2] = [0.1, 1.0];
/// A score needs eigenvalues alone, whose error is about the square of this.
const ANGLE: f64 = 0.02;

/// Mean eigenvalues below the floor count as equally good. It is higher for subspaces, because
/// scaling to unit length can string blobs into a chain, whose eigenvalues are all tiny.
const DISTANCE_FLOOR: f64 = 1e-5;
const RIDGE_FLOOR: f64 = 1e-3;
/// A next eigenvalue above the first figure shows that there is no chain, and the floor is the second.
const NO_CHAIN: (f64, f64) = (0.02, 1e-6);
/// The least score of a graph by distance that is in as many pieces as there are clusters, or more.
const APART: f64 = 20.0;

/// The samples, in the coordinates in which their neighbours are found.
#[derive(Clone)]
pub(super) struct View {
    pub(super) rows: Arc<Rows>,
    pub(super) whitening: Option<Dense<f64>>,
}

impl View {
    pub(super) fn new(rows: &Arc<Rows>, whitening: Option<Dense<f64>>) -> Self {
        let rows =
            whitening.as_ref().map_or_else(|| Arc::clone(rows), |w| whitened(rows, w).into());
        Self { rows, whitening }
    }

    pub(super) fn among(self, kept: &[usize]) -> Self {
        let is_all = kept.len() == self.rows.shape().0;
        if is_all { self } else { Self { rows: select(&self.rows, kept).into(), ..self } }
    }

    pub(super) fn space(&self) -> Space<'_> {
        if self.whitening.is_some() {
            Space::of_lines(&self.rows)
        } else {
            Space::euclidean(&self.rows)
        }
    }

    pub(super) fn neighbors(
        &self,
        count: usize,
        seed: u64,
        stages: &Stages<'_>,
    ) -> Result<Neighborhoods> {
        search(self.space(), &Neighbors::new(count).seed(seed), stages)
    }

    pub(super) fn graph(&self, found: &Neighborhoods, count: usize) -> Result<Graph> {
        if self.whitening.is_some() {
            by_cosines(found, count, 1.0)
        } else {
            self_tuning(found, count)
        }
    }
}

pub(super) struct Candidate {
    pub(super) choice: Choice,
    pub(super) clusters: usize,
    pub(super) view: View,
    pub(super) graph: Graph,
}

pub(super) struct Contest<'a> {
    pub(super) clusters: Option<usize>,
    pub(super) most: usize,
    pub(super) seed: u64,
    pub(super) stages: &'a Stages<'a>,
}

impl Contest<'_> {
    pub(super) fn run(&self, rows: &Arc<Rows>) -> Result<Candidate> {
        let mut best = self.best_in(View::new(rows, None), None)?;
        let whitener = Whitener::of(rows)?;
        for lambda in LAMBDAS.into_iter().take_while(|_| self.stages.stop().is_none()) {
            let view = View::new(rows, Some(whitener.whitening(lambda)?));
            let next = self.best_in(view, Some(lambda))?;
            best = if next.choice.score > best.choice.score { next } else { best };
        }
        Ok(best)
    }

    fn best_in(&self, view: View, lambda: Option<f64>) -> Result<Candidate> {
        let found = view.neighbors(NEIGHBORS[0], self.seed, self.stages)?;
        let judge = |&neighbors: &usize| {
            let graph = view.graph(&found, neighbors)?;
            let kept = graph
                .without_crumbs(&vec![1; graph.vertices()], self.clusters.unwrap_or(self.most));
            let (clusters, score) = self.score(&graph.among(&kept)?, lambda.is_some())?;
            tracing::debug!(lambda, neighbors, clusters, score);
            Ok((Choice { lambda, neighbors, score }, clusters, graph))
        };
        let mut all = NEIGHBORS.par_iter().map(judge).collect::<Result<Vec<_>>>()?;
        let best = crate::samples::place_of_largest(all.iter().map(|next| next.0.score));
        let (choice, clusters, graph) = all.swap_remove(best);
        Ok(Candidate { choice, clusters, view, graph })
    }

    /// The number of clusters, and how cleanly `graph` falls into them.
    fn score(&self, graph: &Graph, is_ridge: bool) -> Result<(usize, f64)> {
        let (size, parts) = (graph.vertices(), graph.components());
        let count = self.clusters.unwrap_or(self.most.max(parts.len())).saturating_add(1).min(size);
        let request = Request { count, angle: ANGLE, seed: self.seed };
        let is_apart = !is_ridge && parts.len() >= self.clusters.unwrap_or(2);
        let fewest = parts.len();
        let values = Spectrum::of(graph, parts, request, self.stages)?.values(count);
        let estimate = || Count::Eigengap.estimate(&values, size).min(self.most).max(fewest);
        let clusters = self.clusters.unwrap_or_else(estimate);
        let Some(&next) = values.get(clusters) else { return Ok((clusters, 0.0)) };

        let mean = values[..clusters].iter().sum::<f64>() / clusters as f64;
        let floor = match is_ridge {
            false => DISTANCE_FLOOR,
            true if next > NO_CHAIN.0 => NO_CHAIN.1,
            true => RIDGE_FLOOR,
        };
        Ok((clusters, ((next - mean) / (mean + floor)).max(if is_apart { APART } else { 0.0 })))
    }
}
