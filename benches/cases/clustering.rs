use anyhow::Result;
use cluster::{
    AutoCluster, Clustering, ElasticNet, Expression, Gpca, HalfNorm, KMeans, KSubspaces,
    LeastSquares, Lrr, Mat, NCut, Neighbors, Omp, Ransac, Real, Shape, Spectral, Ssc,
    SubspaceClustering, planted, scores,
};

use crate::case::{Evidence, Suite};

type Labelled<T> = (Mat<T>, Vec<usize>);

fn judge<T>((_, truth): &Labelled<T>, found: Clustering) -> Result<Evidence> {
    Evidence::iterated(scores::error(truth, found.labels())?, found.report())
}

pub(crate) fn add<T: Real>(suite: &mut Suite<'_>) {
    let (count, each, features) = suite.pick([(2, 10, 3), (3, 70, 8), (10, 1000, 19)]);
    let blobs = move || Ok(planted::blobs::<T>(count, (each, features), 1.5, 0));
    suite.add("kmeans", blobs, move |(x, _)| KMeans::new(count).fit(x), judge);
    suite.add("spectral", blobs, move |(x, _)| Spectral::new().clusters(count).fit(x), judge);
    suite.add("ncut", blobs, move |(x, _)| NCut::new().clusters(count).fit(x), judge);
    suite.add(
        "neighbors",
        blobs,
        |(x, _)| Neighbors::new(5).find(x),
        |_, near| Evidence::direct((0..near.samples()).flat_map(|i| near.of(i).1).sum()),
    );

    let (count, dimension, each, features) =
        suite.pick([(2, 1, 10, 3), (3, 2, 20, 12), (3, 4, 200, 50)]);
    let flats = move || Ok(planted::subspaces::<T>(count, dimension, (each, features), 0.05, 0)?);
    suite.add("auto", flats, move |(x, _)| AutoCluster::new().clusters(count).fit(x), judge);
    let expressions: [(_, Expression); _] = [
        ("lrr", Lrr::new().into()),
        ("shape", Shape::Robust(dimension).into()),
        ("ssc", Ssc::new().into()),
        ("ssc-outliers", Ssc::new().outlier_entries(true).into()),
        ("ssc-omp", Omp::new().sparsity(dimension).into()),
        ("elastic-net", ElasticNet::new().into()),
        ("half-norm", HalfNorm::new().into()),
        ("least-squares", LeastSquares::new().into()),
    ];
    for (name, expression) in expressions {
        let method = SubspaceClustering::new(expression).clusters(count);
        suite.add(name, flats, move |(x, _)| method.fit(x), judge);
    }
    suite.add("k-subspaces", flats, move |(x, _)| KSubspaces::new(count, dimension).fit(x), judge);
    suite.add("ransac", flats, move |(x, _)| Ransac::new(count, dimension).fit(x), judge);
    suite.add("gpca", flats, move |(x, _)| Gpca::new(count, dimension).fit(x), judge);
}
