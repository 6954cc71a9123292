//! Whole methods on planted problems.

use cluster::{
    Affinity, AutoCluster, Clustering, ElasticNet, Gpca, KSubspaces, LeastSquares, Linking, Lrr,
    Mat, Omp, Ransac, Result, Shape, Spectral, Ssc, SubspaceClustering, planted, scores,
};
use low_rank::planted::Union;

use crate::runs;

#[test]
fn subspaces_are_found_and_label_new_samples() {
    let (all, truth) = planted::subspaces::<f64>(3, 3, (120, 20), 0.02, 0).unwrap();
    let seen = Mat::from_fn(180, 20, |i, j| all[(2 * i, j)]);
    let check = |found: Result<Clustering>| {
        let found = found.unwrap();
        assert_eq!(found.labels(), runs(3, 60));
        assert_eq!(found.predict(&all).unwrap(), truth);
        assert!(found.subspaces().iter().all(|subspace| subspace.dimension() == 3));
    };
    for method in [
        SubspaceClustering::new(Lrr::new()),
        SubspaceClustering::new(Lrr::new()).linking(Linking::Neighbors(8)),
        SubspaceClustering::new(Shape::Rank(9)),
        SubspaceClustering::new(Shape::Robust(4)),
        SubspaceClustering::new(Ssc::new()),
        SubspaceClustering::new(Omp::new().sparsity(3)),
        SubspaceClustering::new(ElasticNet::new()),
        SubspaceClustering::new(LeastSquares::new()),
        SubspaceClustering::new(LeastSquares::new()).linking(Linking::Angles(4.0)),
    ] {
        check(method.clusters(3).fit(&seen));
    }
    check(AutoCluster::new().fit(&seen));
    check(KSubspaces::new(3, 3).fit(&seen));
    check(Ransac::new(3, 3).fit(&seen));
}

#[test]
fn gpca_is_exact_on_clean_planes() {
    let (data, truth) = planted::subspaces::<f64>(3, 2, (40, 6), 0.0, 0).unwrap();
    assert_eq!(Gpca::new(3, 2).fit(&data).unwrap().labels(), truth);
}

#[test]
fn lrr_sets_outliers_aside_and_counts_the_rest() {
    let data = Union::new(4, 4, 100).samples_each(40).outliers(20).generate::<f64>().unwrap().data;
    let found = SubspaceClustering::new(Lrr::new()).fit(&data).unwrap();
    assert_eq!(found.outliers(), Vec::from_iter(160..180));
    assert_eq!((&found.labels()[..160], found.count()), (&runs(4, 40)[..], 4));
}

#[test]
fn the_linear_forms_take_over_on_many_samples() {
    let (data, truth) = planted::subspaces::<f32>(4, 3, (2500, 30), 0.01, 0).unwrap();
    let found = [AutoCluster::new().fit(&data), SubspaceClustering::new(Lrr::new()).fit(&data)];
    for found in found.map(Result::unwrap) {
        assert!(scores::error(&truth, found.labels()).unwrap() < 1e-3);
    }
}

#[test]
fn dense_methods_refuse_too_many_samples() {
    let (data, _) = planted::blobs::<f64>(1, (9000, 3), 1.0, 0);
    for (refused, instead) in [
        (SubspaceClustering::new(LeastSquares::new()).fit(&data), "AutoCluster"),
        (SubspaceClustering::new(Ssc::new().outlier_entries(true)).fit(&data), "AutoCluster"),
        (SubspaceClustering::new(Ssc::new()).max_samples(100).fit(&data), "AutoCluster"),
        (Spectral::new().affinity(Affinity::Rbf(None)).fit(&data), "neighbours"),
    ] {
        let message = refused.unwrap_err().to_string();
        assert!(message.contains("9000") && message.contains(instead), "{message}");
    }
}
