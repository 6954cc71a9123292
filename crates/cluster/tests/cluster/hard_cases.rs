//! Small inputs that established libraries get wrong.

use std::f64::consts::PI;

use cluster::{
    Affinity, AutoCluster, ElasticNet, Expression, Graph, KMeans, LeastSquares, Lrr, Mat, NCut,
    Node, Omp, Real, Shape, Spectral, Ssc, SubspaceClustering, planted,
};
use core_linalg::{product::scaled, random::Random};

use crate::{graph, points, runs};

fn triangles(count: usize) -> impl Iterator<Item = (usize, usize, f64)> {
    (0..3 * count).map(|i| (i, i / 3 * 3 + (i + 1) % 3, 1.0))
}

fn grid_point(i: usize) -> [f64; 2] {
    if i < 50 { [(i % 5 + 20 * (i / 25)) as f64, (i / 5 % 5) as f64] } else { [1000.0; 2] }
}

#[test]
fn separate_triangles_stay_whole() {
    let four = graph(12, triangles(4));
    assert_eq!(Spectral::new().clusters(4).fit_graph(&four).unwrap().labels(), runs(4, 3));
    assert_eq!(Spectral::new().fit_graph(&four).unwrap().labels(), runs(4, 3));
    for seed in 0..3 {
        let found = Spectral::new().clusters(2).seed(seed).fit_graph(&four).unwrap();
        assert_eq!(found.labels(), [0, 0, 0, 1, 1, 1, 0, 0, 0, 1, 1, 1]);
    }
}

#[test]
fn a_far_point_is_a_cluster_of_its_own() {
    let method = Spectral::new().clusters(3).affinity(Affinity::Rbf(Some(1.0)));
    assert_eq!(method.fit(points(51, grid_point)).unwrap().labels(), &runs(3, 25)[..51]);
}

#[test]
fn grids_blobs_and_circles_need_no_settings() {
    fn check<T: Real>(data: &Mat<f64>, scale: f64, truth: &[usize]) {
        let (data, count): (Mat<T>, _) = (scaled(data.as_ref(), scale), truth[truth.len() - 1] + 1);
        assert_eq!(Spectral::new().clusters(count).fit(&data).unwrap().labels(), truth);
        assert_eq!(AutoCluster::new().clusters(count).fit(&data).unwrap().labels(), truth);
        assert_eq!(Spectral::new().fit(&data).unwrap().labels(), truth);
        assert_eq!(AutoCluster::new().fit(&data).unwrap().labels(), truth);
    }
    let noise = Random::new(0).normal_matrix::<f64>(150, 2);
    let blobs = points(150, |i| [1.0, 0.5].map(|slope| slope * 30.0 * (1 + i / 50) as f64)) + noise;
    let circles = planted::rings(2, 150, 0.03, 0).0;
    for (data, truth) in
        [(points(50, grid_point), runs(2, 25)), (blobs, runs(3, 50)), (circles, runs(2, 150))]
    {
        for scale in [1.0, 10.0, 100.0] {
            check::<f32>(&data, scale, &truth);
            check::<f64>(&data, scale, &truth);
        }
    }
}

#[test]
fn repeated_eigenvalues_are_all_found() {
    let cycles = |count: usize, n: usize| {
        graph(count * n, (0..count * n).map(|i| (i, i / n * n + (i + 1) % n, 1.0)))
    };
    assert_eq!(cycles(10, 30).laplacian_eigen(10).unwrap().0, [0.0; 10]);
    for length in [12, 600] {
        let values = cycles(1, length).laplacian_eigen(5).unwrap().0;
        for (at, value) in values.into_iter().enumerate() {
            let exact = 1.0 - (2.0 * PI * at.div_ceil(2) as f64 / length as f64).cos();
            assert!((value - exact).abs() < 1e-9, "{length}: {value} for {exact}");
        }
    }
}

#[test]
fn copies_share_a_label() {
    let data = points(40, |i| [(i / 20) as f64, 1.0]);
    for found in [
        KMeans::new(3).fit(&data),
        Spectral::new().clusters(3).fit(&data),
        NCut::new().clusters(3).fit(&data),
        AutoCluster::new().clusters(3).fit(&data),
        SubspaceClustering::new(Ssc::new()).clusters(3).fit(&data),
    ] {
        let found = found.unwrap();
        assert_eq!((found.labels(), found.count()), (&runs(2, 20)[..], 2));
    }
}

#[test]
fn a_negative_affinity_is_named() {
    let affinity = Mat::from_fn(3, 3, |i, j| if (i, j) == (1, 2) { -0.5 } else { 1.0 });
    let message = Graph::from_dense(&affinity).unwrap_err().to_string();
    assert!(message.contains("-0.5 at row 1, column 2"), "{message}");
}

#[test]
fn a_long_path_is_cut_in_the_middle() {
    let path = graph(2000, (1..2000).map(|i| (i - 1, i, 1.0)));
    let found = Spectral::new().clusters(2).fit_graph(&path).unwrap();
    assert_eq!(found.labels(), runs(2, 1000));
    assert!((found.eigenvalues()[1] / (1.0 - (PI / 1999.0).cos()) - 1.0).abs() < 1e-4);
    assert_eq!(NCut::new().clusters(2).fit_graph(&path).unwrap().labels(), runs(2, 1000));
}

#[test]
fn a_pixel_grid_is_halved() {
    const SIDE: usize = 240;
    let across = (0..SIDE * SIDE).filter(|i| i % SIDE > 0).map(|i| (i - 1, i, 1.0));
    let grid = graph(SIDE * SIDE, across.chain((SIDE..SIDE * SIDE).map(|i| (i - SIDE, i, 1.0))));
    let found = Spectral::new().clusters(2).fit_graph(&grid).unwrap();
    assert!(found.members()[0].len().abs_diff(SIDE * SIDE / 2) < SIDE);
    assert!((found.eigenvalues()[1] / (PI / 2.0 / SIDE as f64).powi(2) - 1.0).abs() < 0.01);
}

#[test]
fn ncut_finds_the_bridge_at_any_scale() {
    for scale in [1.0, 1e-30, 1e30] {
        let edges = triangles(2).chain([(2, 3, 0.1)]).map(|(i, j, weight)| (i, j, scale * weight));
        let bridged = graph(6, edges);
        for method in [NCut::new(), NCut::new().clusters(2), NCut::new().clusters(2).k_way(true)] {
            let found = method.fit_graph(&bridged).unwrap();
            assert_eq!(found.labels(), runs(2, 3));
            assert!((found.report().objective.unwrap() - 2.0 / 61.0).abs() < 1e-12);
        }
    }
}

#[test]
fn ncut_takes_the_smallest_graphs() {
    let pair = graph(2, [(0, 0, 1.0), (1, 1, 1.0), (0, 1, 1e-9)]);
    assert_eq!(NCut::new().fit_graph(&pair).unwrap().labels(), [0, 1]);
    assert_eq!(NCut::new().fit_graph(&graph(1, [(0, 0, 1.0)])).unwrap().tree(), [Node::Leaf(0)]);
}

#[test]
fn two_orthogonal_planes_are_told_apart() {
    let expressions: [Expression; _] = [
        Lrr::new().into(),
        Shape::Clean.into(),
        Shape::Robust(2).into(),
        Ssc::new().into(),
        Ssc::new().published(true).into(),
        Ssc::new().outlier_entries(true).into(),
        Omp::new().sparsity(2).into(),
        ElasticNet::new().into(),
        LeastSquares::new().into(),
    ];
    for (copies, scale) in [(1, 1.0), (2, 1.0), (1, 1e-7)] {
        let entry = |i: usize, j: usize| match (i / copies / 8 == j / 2, (i / copies % 8) as f64) {
            (true, step) => scale * (PI * (step / 8.0 - (j % 2) as f64 / 2.0)).cos(),
            _ => 0.0,
        };
        let (data, truth) = (Mat::from_fn(16 * copies, 4, entry), runs(2, 8 * copies));
        assert_eq!(AutoCluster::new().clusters(2).fit(&data).unwrap().labels(), truth);
        for expression in expressions.clone() {
            let found = SubspaceClustering::new(expression.clone()).clusters(2).fit(&data).unwrap();
            assert_eq!(found.labels(), truth, "{expression:?}, {copies}, {scale}");
            assert!(found.subspaces().iter().all(|plane| plane.dimension() == 2));
        }
    }
}
