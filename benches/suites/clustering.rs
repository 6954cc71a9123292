use cluster::{
    AutoCluster, Clustering, ElasticNet, Expression, Gpca, KMeans, KSubspaces, LeastSquares, Lrr,
    NCut, Omp, Ransac, Real, Result, Shape, Spectral, Ssc, SubspaceClustering, planted,
};
use criterion::Criterion;

pub(crate) fn run<T: Real>(criterion: &mut Criterion) -> Result<()> {
    let mut group = criterion.benchmark_group(format!("cluster/{}", T::NAME));
    let mut bench = |name: &str, size: &str, work: &dyn Fn() -> Result<Clustering>| {
        let name = format!("{name}/{size}");
        group.bench_function(name, |b| b.iter(|| work().expect("the settings are valid")));
    };
    for (count, each, features) in [(2, 10, 3), (10, 3000, 19)] {
        let data = planted::blobs::<T>(count, (each, features), 1.5, 0).0;
        let size = format!("{}x{features}", count * each);
        bench("auto", &size, &|| AutoCluster::new().clusters(count).fit(&data));
        bench("kmeans", &size, &|| KMeans::new(count).fit(&data));
        bench("spectral", &size, &|| Spectral::new().clusters(count).fit(&data));
        bench("ncut", &size, &|| NCut::new().clusters(count).fit(&data));
    }
    for (count, dimension, each, features) in [(2, 1, 10, 3), (3, 4, 300, 50)] {
        let data = planted::subspaces::<T>(count, dimension, (each, features), 0.05, 0)?.0;
        let size = format!("{}x{features}", count * each);
        let expressions: [(_, Expression); _] = [
            ("lrr", Lrr::new().into()),
            ("shape", Shape::Robust(dimension).into()),
            ("ssc", Ssc::new().into()),
            ("ssc-outliers", Ssc::new().outliers(true).into()),
            ("ssc-omp", Omp::new().sparsity(dimension).into()),
            ("elastic-net", ElasticNet::new().into()),
            ("half-norm", cluster::HalfNorm::new().into()),
            ("least-squares", LeastSquares::new().into()),
        ];
        for (name, expression) in expressions {
            let method = SubspaceClustering::new(expression).clusters(count);
            bench(name, &size, &|| method.fit(&data));
        }
        bench("k-subspaces", &size, &|| KSubspaces::new(count, dimension).fit(&data));
        bench("ransac", &size, &|| Ransac::new(count, dimension).fit(&data));
        bench("gpca", &size, &|| Gpca::new(count, dimension).fit(&data));
    }
    Ok(())
}
