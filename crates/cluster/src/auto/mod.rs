//! The default method: it builds several graphs, and cuts the one that falls apart most cleanly.

mod candidates;
mod whitening;

use std::{fmt, sync::Arc};

use core_linalg::{Result, Stages, check, random::DEFAULT_SEED};
use serde::{Deserialize, Serialize};

use crate::{
    ClusterModel, Clustering, Cut,
    cut::MOST_CLUSTERS,
    samples::{Rows, Samples, check_clusters, draw, select},
};
use candidates::{Contest, View};
pub(crate) use whitening::whitened;

/// The samples that settle the choice: so many for each cluster, within these limits.
const TRIED_EACH: usize = 400;
const TRIED: (usize, usize) = (2000, 4000);
/// With fewer neighbours, a graph of many samples crumbles.
const FEWEST_NEIGHBORS_AT_SCALE: usize = 10;

/// Settings for the default method, which needs none.
///
/// It tries twelve graphs, on 5, 7, 10 and 14 neighbours in three senses: by distance, which suits
/// blobs and curved shapes, and by the coefficients of ridge self-expression with λ = 0.1 and 1,
/// which suit subspaces. It cuts the graph whose k smallest Laplacian eigenvalues lie farthest below
/// the next, relative to their mean (after Fan, Tu, Zhang, Zhao and Zhang 2022).
///
/// The choice is made on at most 4,000 samples, and the ridge regression is on those alone, so time
/// and memory are about linear in the samples.
///
/// ```
/// use cluster::{AutoCluster, planted};
///
/// let (samples, truth) = planted::rings::<f32>(3, 300, 0.05, 0);
/// let found = AutoCluster::new().clusters(3).fit(&samples)?;
/// assert_eq!(found.labels(), truth);
/// assert!(found.choice().is_some_and(|choice| choice.lambda.is_none()));
/// # Ok::<(), cluster::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct AutoCluster {
    clusters: Option<usize>,
    max_clusters: usize,
    seed: u64,
}

/// The graph that [`AutoCluster`] chose.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Choice {
    /// The λ of the ridge self-expression, or `None` for neighbours by distance.
    pub lambda: Option<f64>,
    /// The links of each sample.
    pub neighbors: usize,
    /// The relative eigengap. Near 1 the clusters blend into one another; from 20 they lie apart.
    pub score: f64,
}

impl fmt::Display for Choice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.lambda {
            Some(lambda) => {
                write!(f, "{} neighbours by ridge coefficients (λ = {lambda})", self.neighbors)?
            }
            None => write!(f, "{} neighbours by distance", self.neighbors)?,
        }
        write!(f, ", relative eigengap {:.1}", self.score)
    }
}

impl Default for AutoCluster {
    fn default() -> Self {
        Self { clusters: None, max_clusters: MOST_CLUSTERS, seed: DEFAULT_SEED }
    }
}

impl AutoCluster {
    /// The default settings, which estimate the number of clusters, from two upwards.
    pub fn new() -> Self {
        Self::default()
    }

    /// The number of clusters.
    pub fn clusters(self, count: usize) -> Self {
        Self { clusters: Some(count), ..self }
    }

    /// The most clusters that the estimate considers, unless more lie wholly apart. The default is 30.
    pub fn max_clusters(self, count: usize) -> Self {
        Self { max_clusters: count, ..self }
    }

    /// The seed of all random choices.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    crate::fit_methods!();

    fn fit_in(&self, rows: Rows, stages: &Stages<'_>) -> Result<Clustering> {
        check_clusters(self.clusters, rows.shape().0)?;
        check::count("max_clusters", self.max_clusters, usize::MAX)?;
        let Samples { rows, places } = Samples::distinct(rows);
        let (total, expected) = (rows.shape().0, self.clusters.unwrap_or(self.max_clusters));
        // Each cluster needs more samples than a sample has neighbours.
        let tried = expected.saturating_mul(TRIED_EACH).clamp(TRIED.0, TRIED.1);
        let tried = tried.max(expected.saturating_mul(30));
        let sample = if total <= tried {
            Arc::clone(&rows)
        } else {
            select(&rows, &draw(total, tried, self.seed)).into()
        };
        let contest =
            Contest { clusters: self.clusters, most: self.max_clusters, seed: self.seed, stages };
        let mut winner = contest.run(&sample)?;

        if total > tried {
            winner.choice.neighbors = winner.choice.neighbors.max(FEWEST_NEIGHBORS_AT_SCALE);
            let (count, whitening) = (winner.choice.neighbors, winner.view.whitening);
            winner.view = View::new(&rows, whitening);
            winner.graph =
                winner.view.graph(&winner.view.neighbors(count, self.seed, stages)?, count)?;
        }

        let kept = winner.graph.without_crumbs(&vec![1; total], expected.max(winner.clusters));
        let (view, graph) = (winner.view.among(&kept), winner.graph.among(&kept)?);
        let input = (&graph, Some(view.space()));
        let partition = Cut::new().partition(input, Some(winner.clusters), self.seed, stages)?;
        let model = Some(ClusterModel::of_voters(view.rows, &partition.labels, view.whitening));
        let found = Clustering {
            model,
            choice: Some(winner.choice),
            ..Clustering::of_graph(partition, graph)
        };
        Ok(found
            .extended(&kept, total, |model, others| model.label(&select(&rows, others)))
            .spread(&places))
    }
}
