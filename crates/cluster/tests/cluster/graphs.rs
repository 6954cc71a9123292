//! Spectra and cuts against their definitions.

use cluster::{Affinity, Cut, Embedding, Graph, Labelling, Mat, NCut, Node, Spectral, planted};
use core_linalg::{factor, random::Random};
use proptest::prelude::*;

use crate::{points, runs};

fn dense(graph: &Graph) -> Mat<f64> {
    let mut weights = Mat::zeros(graph.vertices(), graph.vertices());
    graph.weights().triplets().for_each(|(i, j, weight)| weights[(i, j)] = weight);
    weights
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(12))]

    #[test]
    fn the_spectrum_is_that_of_the_dense_laplacian(
        seed: u64, each in 5..200_usize, count in 1..12_usize, spread in 0.0..6.0
    ) {
        let data = planted::blobs::<f64>(3, (each, 3), spread, seed).0;
        let graph = Affinity::Neighbors(4).graph(&data).unwrap();
        let weights = dense(&graph);
        let roots = Vec::from_iter(weights.col_iter().map(|column| column.sum().sqrt()));
        let entry = |i, j| f64::from(i == j) - weights[(i, j)] / roots[i] / roots[j];
        let laplacian = Mat::from_fn(3 * each, 3 * each, entry);
        let exact = factor::symmetric_eigen(laplacian.as_ref()).unwrap().values;
        let (values, vectors) = graph.laplacian_eigen(count).unwrap();
        assert!(values.iter().zip(exact.iter().rev()).all(|(a, b)| (a - b).abs() < 1e-8));
        let stretched = Mat::from_fn(3 * each, count, |i, j| vectors[(i, j)] * values[j]);
        assert!((&laplacian * &vectors - stretched).norm_max() < 1e-5);
        assert!((vectors.transpose() * &vectors - Mat::<f64>::identity(count, count)).norm_max() < 1e-5);
    }
}

#[test]
fn affinities_follow_their_formulas() {
    let line = points(3, |i| [[0.0, 1.0, 3.0][i], 0.0]);
    let rbf = dense(&Affinity::Rbf(Some(0.5)).graph(&line).unwrap());
    assert!((rbf[(0, 2)] - f64::exp(-4.5)).abs() < 1e-15 && rbf[(1, 1)] == 0.0);
    let nearest = dense(&Affinity::Neighbors(1).graph(&line).unwrap());
    assert_eq!([nearest[(0, 1)], nearest[(1, 2)], nearest[(0, 2)]], [1.0, 0.5, 0.0]);
    // The farthest neighbours give the scales 3, 2 and 3.
    let tuned = dense(&Affinity::SelfTuning(2).graph(&line).unwrap());
    assert!((tuned[(1, 2)] - f64::exp(-4.0 / 6.0)).abs() < 1e-15);
}

#[test]
fn every_cut_finds_planted_blocks_and_their_number() {
    let mut random = Random::new(0);
    let weight = |i: usize, j: usize| random.uniform() * if i / 40 == j / 40 { 1.0 } else { 0.02 };
    let graph = Graph::from_dense(Mat::from_fn(200, 200, weight)).unwrap();
    for labelling in [Labelling::KMeans, Labelling::Discretize, Labelling::PivotedQr] {
        for embedding in [Embedding::Symmetric, Embedding::RandomWalk] {
            for unit_rows in [false, true] {
                let cut = Cut::new().labelling(labelling).embedding(embedding).unit_rows(unit_rows);
                let found = Spectral::new().cut(cut).fit_graph(&graph).unwrap();
                assert_eq!(found.labels(), runs(5, 40), "{cut:?}");
            }
        }
    }
    assert_eq!(NCut::new().threshold(0.3).fit_graph(&graph).unwrap().labels(), runs(5, 40));
}

#[test]
fn the_tree_has_the_weakest_cut_at_its_root() {
    let weight = |i: usize, j: usize| match (i / 5 == j / 5, i / 10 == j / 10) {
        (true, _) => 1.0,
        (_, true) => 1e-2,
        _ => 1e-4,
    };
    let graph = Graph::from_dense(Mat::from_fn(20, 20, weight)).unwrap();
    assert_eq!(NCut::new().threshold(1e-3).fit_graph(&graph).unwrap().labels(), runs(2, 10));
    let found = NCut::new().fit_graph(&graph).unwrap();
    assert_eq!((found.labels(), found.tree().len()), (&runs(4, 5)[..], 7));
    let Node::Split { ncut, .. } = found.tree()[0] else { panic!("no cut") };
    assert!((ncut - 2.0 * 0.01 / 50.51).abs() < 1e-12);
}
