//! Subspace clustering as a pipeline: self-expression, links, cut.

mod coefficients;
mod elastic_net;
mod expression;
mod half_norm;
mod least_squares;
mod linking;
mod shape;
mod ssc;
mod ssc_outliers;
mod ssc_published;

use core_linalg::{Report, Result, Stages, random::DEFAULT_SEED};
use serde::{Deserialize, Serialize};

use crate::{
    ClusterModel, Clustering, Count, Cut,
    flats::flats_of,
    neighbors::Space,
    samples::{Rows, check_clusters, groups, select, unit_rows},
};
pub use coefficients::Coefficients;
pub use elastic_net::ElasticNet;
pub use expression::Expression;
pub use half_norm::HalfNorm;
pub use least_squares::LeastSquares;
pub(crate) use least_squares::ridge_factor;
pub use linking::Linking;
pub use shape::Shape;
pub use ssc::Ssc;

/// Settings for clustering samples that lie near several subspaces, in three exchangeable stages.
///
/// 1. An [`Expression`] writes each sample by the others: X ≈ C·X.
/// 2. A [`Linking`] makes a graph of C.
/// 3. A [`Cut`] splits the graph.
///
/// Each cluster then gets its subspace, of the dimension that its singular values show. To replace
/// a stage with your own, call [`Expression::solve`], [`Linking::graph`] and
/// [`Spectral::fit_graph`](crate::Spectral::fit_graph) yourself.
///
/// ```
/// use cluster::{Linking, Ssc, SubspaceClustering, planted};
///
/// let (samples, truth) = planted::subspaces::<f64>(3, 4, (60, 40), 0.05, 0)?;
/// let method = SubspaceClustering::new(Ssc::new()).linking(Linking::Neighbors(6));
/// let found = method.clusters(3).fit(&samples)?;
/// assert_eq!(found.labels(), truth);
/// assert!(found.subspaces().iter().all(|subspace| subspace.dimension() == 4));
/// # Ok::<(), cluster::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct SubspaceClustering {
    expression: Expression,
    linking: Linking,
    cut: Cut,
    clusters: Option<usize>,
    keep_outliers: bool,
    max_samples: Option<usize>,
    seed: u64,
}

impl SubspaceClustering {
    /// This self-expression, with the links of its paper. The number of clusters is estimated.
    pub fn new(expression: impl Into<Expression>) -> Self {
        let (expression, (cut, clusters, keep_outliers, max_samples)) =
            (expression.into(), Default::default());
        let linking = expression.linking();
        Self { expression, linking, cut, clusters, keep_outliers, max_samples, seed: DEFAULT_SEED }
    }

    /// The number of clusters.
    pub fn clusters(self, count: usize) -> Self {
        Self { clusters: Some(count), ..self }
    }

    /// How the coefficients become a graph.
    pub fn linking(self, linking: Linking) -> Self {
        Self { linking, ..self }
    }

    /// How the graph is cut.
    pub fn cut(self, cut: Cut) -> Self {
        Self { cut, ..self }
    }

    /// Whether the samples that LRR flags as outliers take part in the cut. By default they do not.
    pub fn keep_outliers(self, keep: bool) -> Self {
        Self { keep_outliers: keep, ..self }
    }

    /// The most samples for a stage whose cost is quadratic. The default is 8,192 if it forms a
    /// samples x samples matrix, and 131,072 for the sparse coders, whose memory is linear.
    pub fn max_samples(self, count: usize) -> Self {
        Self { max_samples: Some(count), ..self }
    }

    /// The seed of the neighbour search, the eigensolver and k-means.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    crate::fit_methods!();

    fn fit_in(&self, rows: Rows, stages: &Stages<'_>) -> Result<Clustering> {
        check_clusters(self.clusters, rows.shape().0)?;
        let context = Context {
            clusters: self.clusters,
            max_samples: self.max_samples,
            seed: self.seed,
            stages,
        };
        self.linking.check()?;
        let samples = self.expression.distinct(rows);
        let (rows, total) = (&*samples.rows, samples.count());
        let coefficients = self.expression.solve_in(rows, &context)?;

        let flagged = coefficients.outliers();
        let is_dropped = !self.keep_outliers && 2 * flagged.len() < total;
        let inliers =
            Vec::from_iter((0..total).filter(|i| !is_dropped || flagged.binary_search(i).is_err()));
        let graph = self.linking.graph_in(&coefficients, &context)?.among(&inliers)?;
        let mut copies = vec![0; total];
        samples.places.iter().for_each(|&place| copies[place] += 1);
        let copies: Vec<usize> = inliers.iter().map(|&row| copies[row]).collect();
        let linked =
            graph.without_crumbs(&copies, self.clusters.unwrap_or(crate::cut::MOST_CLUSTERS));
        let (graph, kept) =
            (graph.among(&linked)?, Vec::from_iter(linked.iter().map(|&at| inliers[at])));

        let is_dense = self.linking.is_dense_by_angles(total);
        let cut = if is_dense { self.cut.or_count(Count::SoftThreshold) } else { self.cut };
        let lines = unit_rows(&select(rows, &kept));
        let input = (&graph, Some(Space::of_lines(&lines)));
        let partition = cut.partition(input, self.clusters, self.seed, stages)?;

        let mut members = groups(&partition.labels);
        members.iter_mut().flatten().for_each(|member| *member = kept[*member]);
        let model =
            Some(ClusterModel::of_flats(flats_of(rows, &members, self.expression.is_affine())?));
        let report: Report = coefficients.report().clone();
        let found = Clustering { model, report, ..Clustering::of_graph(partition, graph) };
        Ok(found
            .extended(&kept, total, |model, others| model.label(&select(rows, others)))
            .spread(&samples.places))
    }
}

/// What the stages need to know of the whole fit.
#[derive(Clone, Copy)]
struct Context<'a> {
    clusters: Option<usize>,
    max_samples: Option<usize>,
    seed: u64,
    stages: &'a Stages<'a>,
}

impl<'a> Context<'a> {
    /// For a stage that runs by itself.
    fn alone(stages: &'a Stages<'a>) -> Self {
        Self { clusters: None, max_samples: None, seed: DEFAULT_SEED, stages }
    }

    fn check_dense(&self, samples: usize, method: &str) -> Result<()> {
        self.check_limit(samples, crate::samples::MOST_DENSE, method)
    }

    fn check_limit(&self, samples: usize, default: usize, method: &str) -> Result<()> {
        let instead = "the default method (AutoCluster) or LRR, which are linear";
        core_linalg::check::sample_limit(
            samples,
            self.max_samples.unwrap_or(default),
            method,
            instead,
        )
    }
}
