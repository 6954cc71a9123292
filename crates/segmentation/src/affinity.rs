//! From the superpixels' histograms to their places in a spectral embedding.

use std::collections::BTreeMap;

use cluster::{Coefficients, Expression, Graph, Mat};
use core_linalg::{Control, Result};

use crate::{
    features::{BINS, Histogram, distance},
    regions::{Borders, graph_of},
};

/// The eigenvectors of the embedding.
const DIMENSIONS: usize = 10;
/// Beside the fastest of them, a slower mode counts as this, so that one loose part is not all there is.
const SLOWEST: f64 = 0.02;
/// A link falls by e over this distance between histograms, and over this contrast in Lab.
const FADING: (f64, f64) = (0.04, 10.0);
/// No link is weaker, so that the graph holds together.
const WEAKEST: f64 = 1e-4;

/// Writes each superpixel's `roots` by those of others.
pub(crate) fn express(
    expression: &Expression,
    roots: &[Histogram],
    adjacency: &Graph,
    control: &Control<'_>,
) -> Result<Coefficients> {
    let data = Mat::from_fn(roots.len(), BINS, |region, bin| f64::from(roots[region][bin]));
    match expression {
        Expression::HalfNorm(half) => half.solve_on_with(data, adjacency, control),
        other => other.solve_with(data, control),
    }
}

/// Superpixels that touch are linked by how alike they are and how faint their border is. Those within
/// two steps that write one another are linked besides.
pub(crate) fn links(
    roots: &[Histogram],
    borders: &Borders,
    adjacency: &Graph,
    coefficients: &Coefficients,
) -> Result<Graph> {
    let (codes, mut edges) = (coefficients.to_dense()?, BTreeMap::<_, f64>::new());
    let likeness = |a: u32, b: u32| {
        (-distance(&roots[a as usize], &roots[b as usize], f64::INFINITY) / FADING.0).exp()
    };
    for (&[a, b], border) in borders {
        edges.insert(
            [a, b],
            WEAKEST + likeness(a, b) * (-border.contrast / border.length / FADING.1).exp(),
        );
    }
    for a in 0..roots.len() as u32 {
        let (near, weight) = (adjacency.within_two_steps(a as usize), |b: u32| {
            codes[(a as usize, b as usize)].abs()
        });
        let total: f64 = near.iter().map(|&b| weight(b)).sum();
        for b in near.into_iter().filter(|&b| weight(b) > 0.0) {
            *edges.entry([a.min(b), a.max(b)]).or_default() += likeness(a, b) * weight(b) / total;
        }
    }
    graph_of(roots.len(), edges.into_iter())
}

/// Places by the slowest modes of a walk on the `graph`, each weighted as in the commute time, with a
/// mean square of 1: a superpixel a column.
pub(crate) fn embedding(graph: &Graph) -> Result<Mat<f64>> {
    let (values, vectors) = graph.laplacian_eigen(DIMENSIONS.min(graph.vertices()))?;
    let floor = SLOWEST * values[values.len() - 1] + f64::EPSILON;
    let lengths = Vec::from_iter(vectors.row_iter().map(|row| row.norm_l2().max(f64::EPSILON)));
    let places = Mat::from_fn(values.len() - 1, graph.vertices(), |k, i| {
        vectors[(i, k + 1)] / lengths[i] / (values[k + 1] + floor).sqrt()
    });
    let size = (places.norm_l2() / (graph.vertices() as f64).sqrt()).max(f64::EPSILON);
    Ok(core_linalg::product::scaled(places.as_ref(), size.recip()))
}
