//! From a graph to labels.

mod count;
mod labelling;
mod ncut;
mod spectral;

use core_linalg::{Report, Result, Stages, check};
use serde::{Deserialize, Serialize};

use crate::{
    Graph,
    clustering::Partition,
    graph::{Piece, Request, Spectrum, join},
    neighbors::Space,
    samples::{unit_rows, weighted_rows},
};
pub use count::Count;
pub use labelling::Labelling;
pub use ncut::{NCut, Node};
pub use spectral::Spectral;

/// Eigenvectors within this angle of the true ones give the same labels, but at a boundary.
pub(crate) const ANGLE: f64 = 2e-3;
/// Up to this many vertices, the digits that settle a boundary too cost little.
const SMALL: usize = 4096;
/// The default for the most clusters that an estimate considers.
pub(crate) const MOST_CLUSTERS: usize = 30;

/// Which Laplacian's eigenvectors place the vertices.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Embedding {
    /// I − D^-½ W D^-½ (Ng, Jordan and Weiss 2002).
    #[default]
    Symmetric,
    /// I − D⁻¹ W (Shi and Malik 2000). With unit rows the two are the same.
    RandomWalk,
}

/// Settings for the spectral cut of a graph: the last stage of [`Spectral`] and of
/// [`SubspaceClustering`](crate::SubspaceClustering).
///
/// A cluster spans several connected parts only if there are more parts than clusters. Then the
/// nearest are joined, or for a given graph each, from the largest, joins the smallest cluster.
///
/// ```
/// use cluster::{Cut, Graph, Labelling, Mat, Spectral};
///
/// let two_triangles = Mat::from_fn(6, 6, |i, j| if i / 3 == j / 3 { 1.0 } else { 0.01 });
/// let method = Spectral::new().cut(Cut::new().labelling(Labelling::PivotedQr));
/// let found = method.clusters(2).fit_graph(&Graph::from_dense(&two_triangles)?)?;
/// assert_eq!(found.labels(), [0, 0, 0, 1, 1, 1]);
/// # Ok::<(), cluster::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct Cut {
    embedding: Embedding,
    unit_rows: bool,
    labelling: Labelling,
    starts: Option<usize>,
    count: Option<Count>,
    max_clusters: usize,
}

impl Default for Cut {
    fn default() -> Self {
        let (embedding, labelling, starts, count) = Default::default();
        Self { embedding, unit_rows: true, labelling, starts, count, max_clusters: MOST_CLUSTERS }
    }
}

impl Cut {
    /// The symmetric embedding with unit rows, labelled by k-means.
    pub fn new() -> Self {
        Self::default()
    }

    /// Which Laplacian places the vertices.
    pub fn embedding(self, embedding: Embedding) -> Self {
        Self { embedding, ..self }
    }

    /// Whether the rows of the embedding are scaled to unit length.
    pub fn unit_rows(self, unit_rows: bool) -> Self {
        Self { unit_rows, ..self }
    }

    /// How the embedding becomes labels.
    pub fn labelling(self, labelling: Labelling) -> Self {
        Self { labelling, ..self }
    }

    /// The starts of k-means; see [`KMeans::starts`](crate::KMeans::starts).
    pub fn starts(self, count: usize) -> Self {
        Self { starts: Some(count), ..self }
    }

    /// How the number of clusters is estimated when none is given. The default is the soft
    /// threshold for the dense graphs of [`Linking::Angles`](crate::Linking), or else the eigengap.
    pub fn count_by(self, rule: Count) -> Self {
        Self { count: Some(rule), ..self }
    }

    /// The most clusters that an estimate considers, unless the graph has more parts. The default
    /// is 30.
    pub fn max_clusters(self, count: usize) -> Self {
        Self { max_clusters: count, ..self }
    }

    /// Sets the rule for the count, unless the caller has.
    pub(crate) fn or_count(self, rule: Count) -> Self {
        Self { count: self.count.or(Some(rule)), ..self }
    }

    /// Cuts `graph`, whose vertices may lie in a `space`.
    pub(crate) fn partition(
        &self,
        (graph, space): (&Graph, Option<Space<'_>>),
        clusters: Option<usize>,
        seed: u64,
        stages: &Stages<'_>,
    ) -> Result<Partition> {
        let most = check::count("max_clusters", self.max_clusters, usize::MAX)?;
        let needed = clusters.unwrap_or(most.saturating_add(1)).min(graph.vertices());
        let angle = if graph.vertices() <= SMALL { 0.01 * ANGLE } else { ANGLE };
        let request = Request { count: needed, angle, seed };
        let spectrum = Spectrum::of(graph, graph.components(), request, stages)?;
        let (eigenvalues, parts) = (spectrum.values(needed), spectrum.pieces.len());
        let estimate = || self.count.unwrap_or_default().estimate(&eigenvalues, graph.vertices());
        let count = clusters.map_or_else(|| estimate().max(parts), |_| needed);

        let labels = if count <= parts {
            let parts = spectrum.pieces.into_iter().map(|piece| piece.vertices);
            join(&parts.collect::<Vec<_>>(), count, space)
        } else {
            let (mut shares, mut labels, mut first) =
                (vec![0; parts], vec![0; graph.vertices()], 0);
            spectrum.smallest(count).iter().for_each(|pair| shares[pair.1] += 1);
            for (piece, share) in spectrum.pieces.iter().zip(shares) {
                let own = self.label(piece, share, seed, stages)?;
                piece.vertices.iter().zip(own).for_each(|(&v, label)| labels[v] = first + label);
                first += share;
            }
            labels
        };
        let report = Report { objective: Some(graph.normalized_cut(&labels)?), ..spectrum.report };
        Ok(Partition { eigenvalues, ..Partition::new(labels, report) })
    }

    fn label(
        &self,
        piece: &Piece,
        count: usize,
        seed: u64,
        stages: &Stages<'_>,
    ) -> Result<Vec<usize>> {
        if count == 1 {
            return Ok(vec![0; piece.vertices.len()]);
        }
        let points =
            weighted_rows(piece.vectors.view().subcols(0, count), |at| match self.embedding {
                Embedding::Symmetric => 1.0,
                Embedding::RandomWalk => piece.roots[at].recip(),
            });
        let points = if self.unit_rows { unit_rows(&points) } else { points };
        self.labelling.apply(&points, (self.starts, seed), stages)
    }
}
