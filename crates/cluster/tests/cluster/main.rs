//! Tests of cluster against closed forms, optimality conditions and planted answers.
#![expect(clippy::unwrap_used, reason = "a test's helpers may panic")]

mod expressions;
mod graphs;
mod hard_cases;
mod kmeans;
mod neighbors;
mod pipelines;
mod saved;
mod scores;

use cluster::{Graph, Mat, MatRef, Sparse};

/// The graph with these edges, each given once.
fn graph(vertices: usize, edges: impl IntoIterator<Item = (usize, usize, f64)>) -> Graph {
    let both = edges.into_iter().flat_map(|(i, j, w)| [(i, j, w), (j, i, w)]).filter(|e| e.2 > 0.0);
    let mut triplets = Vec::from_iter(both);
    triplets.dedup();
    Graph::from_sparse(&Sparse::from_triplets((vertices, vertices), &triplets).unwrap()).unwrap()
}

/// The labels of so many runs of this length.
fn runs(count: usize, each: usize) -> Vec<usize> {
    (0..count * each).map(|sample| sample / each).collect()
}

fn distance(a: MatRef<'_, f64>, i: usize, b: MatRef<'_, f64>, j: usize) -> f64 {
    (0..a.ncols()).map(|at| (a[(i, at)] - b[(j, at)]).powi(2)).sum::<f64>().sqrt()
}

fn points(count: usize, point: impl Fn(usize) -> [f64; 2]) -> Mat<f64> {
    Mat::from_fn(count, 2, |i, j| point(i)[j])
}
