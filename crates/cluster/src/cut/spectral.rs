//! Spectral clustering.

use core_linalg::{Result, Stages, random::DEFAULT_SEED};
use serde::{Deserialize, Serialize};

use super::Cut;
use crate::{
    Clustering, Graph,
    graph::{Linker, linker_settings},
    neighbors::Space,
    samples::check_clusters,
};

/// Settings for spectral clustering: it links the samples, places them by the lowest eigenvectors
/// of the graph's Laplacian, and groups those places. Time and memory are about linear in the samples.
///
/// ```
/// use cluster::{Spectral, planted};
///
/// let (samples, truth) = planted::rings::<f64>(2, 200, 0.05, 0);
/// assert_eq!(Spectral::new().clusters(2).fit(&samples)?.labels(), truth);
/// # Ok::<(), cluster::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct Spectral {
    clusters: Option<usize>,
    #[serde(flatten)]
    linker: Linker,
    cut: Cut,
    seed: u64,
}

impl Default for Spectral {
    fn default() -> Self {
        Self { clusters: None, linker: Linker::default(), cut: Cut::new(), seed: DEFAULT_SEED }
    }
}

/// `fit` and `fit_graph`, for a type with `linker`, `clusters`, `seed` and `cut_graph`.
macro_rules! graph_methods {
    () => {
        /// The seed of the neighbour search, the eigensolver and k-means.
        pub fn seed(self, seed: u64) -> Self {
            Self { seed, ..self }
        }

        $crate::fit_methods!();

        /// Clusters the vertices of a given `graph`.
        ///
        /// # Errors
        ///
        /// A setting is out of range, or a solver does not converge.
        pub fn fit_graph(&self, graph: &Graph) -> Result<Clustering> {
            self.fit_graph_with(graph, $crate::Control::idle())
        }

        /// [`fit_graph`](Self::fit_graph) with progress, cancellation or a time limit.
        ///
        /// # Errors
        ///
        /// As for `fit_graph`.
        pub fn fit_graph_with(
            &self,
            graph: &Graph,
            control: &$crate::Control<'_>,
        ) -> Result<Clustering> {
            check_clusters(self.clusters, graph.vertices())?;
            let stages = Stages::start(control);
            self.cut_graph(graph.clone(), None, &stages)?.finish(&stages)
        }

        fn fit_in(&self, rows: $crate::samples::Rows, stages: &Stages<'_>) -> Result<Clustering> {
            check_clusters(self.clusters, rows.shape().0)?;
            let $crate::samples::Samples { rows, places } =
                $crate::samples::Samples::distinct(rows);
            let graph = self.linker.link(&rows, self.seed, stages)?;
            let found = self.cut_graph(graph, Some(Space::euclidean(&rows)), stages)?;
            let model = Some($crate::ClusterModel::of_voters(rows, &found.labels, None));
            Ok(Clustering { model, ..found }.spread(&places))
        }
    };
}

pub(super) use graph_methods;

impl Spectral {
    /// The default settings, which estimate the number of clusters.
    pub fn new() -> Self {
        Self::default()
    }

    /// The number of clusters.
    pub fn clusters(self, count: usize) -> Self {
        Self { clusters: Some(count), ..self }
    }

    /// The embedding, the labelling and the estimate of the count.
    pub fn cut(self, cut: Cut) -> Self {
        Self { cut, ..self }
    }

    linker_settings!();
    graph_methods!();

    fn cut_graph(
        &self,
        graph: Graph,
        space: Option<Space<'_>>,
        stages: &Stages<'_>,
    ) -> Result<Clustering> {
        let partition = self.cut.partition((&graph, space), self.clusters, self.seed, stages)?;
        Ok(Clustering::of_graph(partition, graph))
    }
}
