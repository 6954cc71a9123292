//! Normalised cuts.

use core_linalg::{Report, Result, Stages, Stop, check, random::DEFAULT_SEED};
use serde::{Deserialize, Serialize};

use super::{ANGLE, Cut, Labelling, spectral::graph_methods};
use crate::{
    Clustering, Graph,
    clustering::Partition,
    graph::{Linker, Piece, Request, Spectrum, entries, join, linker_settings},
    neighbors::Space,
    samples::{check_clusters, groups, place_of_largest, select},
};

/// The paper's limits: on the NCut, and on the emptiest bin of an eigenvector's histogram over the
/// fullest.
const DEFAULT_THRESHOLD: f64 = 0.04;
const SMOOTH: f64 = 0.06;
const BINS: usize = 10;

/// Settings for normalised cuts (Shi and Malik 2000).
///
/// A segment is split in two at the point along its second eigenvector with the least
///
/// > NCut(A, B) = cut(A, B) / degree(A) + cut(A, B) / degree(B),
///
/// and the segment with the least such value is split first.
///
/// ```
/// use cluster::{Graph, Mat, NCut};
///
/// let path = Mat::from_fn(8, 8, |i, j| f64::from(i.abs_diff(j) == 1));
/// let found = NCut::new().clusters(2).fit_graph(&Graph::from_dense(&path)?)?;
/// assert_eq!(found.labels(), [0, 0, 0, 0, 1, 1, 1, 1]);
/// assert_eq!(found.tree()[0], cluster::Node::Split { ncut: 2.0 / 7.0, children: [1, 2] });
/// # Ok::<(), cluster::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct NCut {
    clusters: Option<usize>,
    threshold: Option<f64>,
    k_way: bool,
    #[serde(flatten)]
    linker: Linker,
    seed: u64,
}

/// A segment in the tree of cuts.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Node {
    /// It is the cluster with this label.
    Leaf(usize),
    /// It was cut in two.
    Split {
        /// The value of that cut, within the segment.
        ncut: f64,
        /// The places of the two parts in the tree. An earlier cut has lower ones.
        children: [usize; 2],
    },
}

impl Default for NCut {
    fn default() -> Self {
        let (clusters, threshold, k_way, linker) = Default::default();
        Self { clusters, threshold, k_way, linker, seed: DEFAULT_SEED }
    }
}

struct Segment {
    node: usize,
    vertices: Vec<usize>,
    graph: Graph,
    /// Its best cut, once that has been looked for: the value, or infinity, and each vertex's side.
    cut: Option<(f64, Vec<usize>)>,
}

impl NCut {
    /// Cuts while the NCut is at most 0.04, except along an eigenvector that varies smoothly.
    pub fn new() -> Self {
        Self::default()
    }

    /// Cuts until there are this many segments.
    pub fn clusters(self, count: usize) -> Self {
        Self { clusters: Some(count), ..self }
    }

    /// Makes every cut whose NCut is at most this, and no other.
    pub fn threshold(self, ncut: f64) -> Self {
        Self { threshold: Some(ncut), ..self }
    }

    /// Whether to make all cuts at once, by [`Labelling::Discretize`]. There is then no tree.
    pub fn k_way(self, k_way: bool) -> Self {
        Self { k_way, ..self }
    }

    linker_settings!();
    graph_methods!();

    fn cut_graph(
        &self,
        graph: Graph,
        space: Option<Space<'_>>,
        stages: &Stages<'_>,
    ) -> Result<Clustering> {
        self.threshold.map(|ncut| check::not_negative("threshold", ncut)).transpose()?;
        if self.k_way {
            let cut = Cut::new().labelling(Labelling::Discretize);
            let partition = cut.partition((&graph, space), self.clusters, self.seed, stages)?;
            return Ok(Clustering::of_graph(partition, graph));
        }
        let limit = self.threshold.unwrap_or(self.clusters.map_or(DEFAULT_THRESHOLD, |_| f64::MAX));
        let vertices = (0..graph.vertices()).collect();
        let mut segments = vec![Segment { node: 0, vertices, graph: graph.clone(), cut: None }];
        let mut report = Report { stop: Stop::Converged, ..Report::completed(0) };
        let mut tree = vec![Node::Leaf(0)];
        while segments.len() < self.clusters.unwrap_or(usize::MAX) && stages.stop().is_none() {
            for segment in segments.iter_mut().filter(|segment| segment.cut.is_none()) {
                segment.cut = Some(self.best_cut(segment, space, &mut report, stages)?);
            }
            let value = |segment: &Segment| segment.cut.as_ref().map_or(f64::INFINITY, |cut| cut.0);
            let best = place_of_largest(segments.iter().map(|segment| -value(segment)));
            let Some((ncut, sides)) = segments[best].cut.take().filter(|cut| cut.0 <= limit) else {
                break;
            };
            let parent = segments.swap_remove(best);
            tree[parent.node] = Node::Split { ncut, children: [tree.len(), tree.len() + 1] };
            for side in groups(&sides) {
                let vertices = side.iter().map(|&at| parent.vertices[at]).collect();
                let graph = parent.graph.among(&side)?;
                segments.push(Segment { node: tree.len(), vertices, graph, cut: None });
                tree.push(Node::Leaf(0));
            }
        }

        segments.sort_by_key(|segment| segment.vertices[0]);
        let mut labels = vec![0; graph.vertices()];
        for (label, segment) in segments.iter().enumerate() {
            segment.vertices.iter().for_each(|&vertex| labels[vertex] = label);
            tree[segment.node] = Node::Leaf(label);
        }
        report.objective = Some(graph.normalized_cut(&labels)?);
        Ok(Clustering { tree, ..Clustering::of_graph(Partition::new(labels, report), graph) })
    }

    fn best_cut(
        &self,
        Segment { vertices, graph, .. }: &Segment,
        space: Option<Space<'_>>,
        report: &mut Report,
        stages: &Stages<'_>,
    ) -> Result<(f64, Vec<usize>)> {
        let parts = graph.components();
        if parts.len() > 1 {
            let rows = space.map(|space| select(space.rows, vertices));
            return Ok((0.0, join(&parts, 2, rows.as_ref().map(Space::euclidean))));
        } else if vertices.len() == 1 {
            return Ok((f64::INFINITY, Vec::new()));
        }
        let request = Request { count: 2, angle: 0.1 * ANGLE, seed: self.seed };
        let spectrum = Spectrum::of(graph, parts, request, stages)?;
        report.iterations += spectrum.report.iterations;
        report.residual = report.residual.max(spectrum.report.residual);
        let places = second_eigenvector(&spectrum.pieces[0]);
        if self.clusters.is_none() && self.threshold.is_none() && is_smooth(&places) {
            return Ok((f64::INFINITY, Vec::new()));
        }
        let sides = sweep(graph, &places);
        Ok((graph.normalized_cut(&sides)?, sides))
    }
}

/// That of the random walk. Across a very weak link the solver may return any two vectors of the
/// span, so this takes the one there that is orthogonal to the first.
fn second_eigenvector(Piece { roots, vectors, .. }: &Piece) -> Vec<f64> {
    let [first, second] =
        [0, 1].map(|j| roots.iter().enumerate().map(|(i, root)| root * vectors[i][j]).sum::<f64>());
    let place = |(i, root): (usize, &f64)| (first * vectors[i][1] - second * vectors[i][0]) / root;
    roots.iter().enumerate().map(place).collect()
}

fn is_smooth(places: &[f64]) -> bool {
    let [low, high] = [f64::min, f64::max].map(|pick| places.iter().copied().fold(places[0], pick));
    let mut counts = [0_usize; BINS];
    for place in places {
        counts[(((place - low) / (high - low) * BINS as f64) as usize).min(BINS - 1)] += 1;
    }
    counts.sort_unstable();
    counts[0] as f64 > SMOOTH * counts[BINS - 1] as f64
}

/// The sides of the best cut between lower and higher `places`.
fn sweep(graph: &Graph, places: &[f64]) -> Vec<usize> {
    let (degrees, mut order) = (graph.degrees(), Vec::from_iter(0..places.len()));
    order.sort_unstable_by(|&a, &b| places[a].total_cmp(&places[b]).then(a.cmp(&b)));
    let mut above = vec![0.0; order.len() + 1];
    (0..order.len()).rev().for_each(|at| above[at] = above[at + 1] + degrees[order[at]]);

    let (mut sides, mut cut, mut below) = (vec![1; order.len()], 0.0, 0.0);
    let values = order[..order.len() - 1].iter().enumerate().map(|(at, &vertex)| {
        sides[vertex] = 0;
        for (other, weight) in entries(graph.weights(), vertex).filter(|e| e.0 as usize != vertex) {
            cut += if sides[other as usize] == 0 { -weight } else { weight };
        }
        below += degrees[vertex];
        // The running sum is no better than its rounding.
        -(f64::abs(cut) + f64::EPSILON * below) * (below.recip() + above[at + 1].recip())
    });
    let last = place_of_largest(values);
    order[last + 1..].iter().for_each(|&vertex| sides[vertex] = 1);
    sides
}
