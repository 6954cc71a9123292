use classical::{
    Cca, FactorAnalysis, Ica, IncrementalPca, KernelCca, KernelIca, KernelLda, KernelPca, Lda, Mat,
    Pca, Real, Result,
};
use core_linalg::{product::scaled, random::Random};
use criterion::Criterion;

pub(crate) fn run<T: Real>(criterion: &mut Criterion) -> Result<()> {
    let mut group = criterion.benchmark_group(format!("classical/{}", T::NAME));
    for (samples, features, count) in [(150, 4, 2), (50_000, 101, 8), (1500, 3000, 8)] {
        let (mut random, labels) = (Random::new(0), Vec::from_iter((0..samples).map(|i| i % 3)));
        let sources =
            Mat::from_fn(samples, count, |i, k| random.uniform() * (1 + k + i % 3) as f64);
        let data = sources * random.normal_matrix::<f64>(count, features);
        let data: Mat<T> = scaled(
            Mat::from_fn(samples, features, |i, j| data[(i, j)] + 0.1 * random.normal()).as_ref(),
            1.0,
        );
        let ((x, y), model) =
            (data.split_at_col(features / 2), Pca::new().components(count).fit(&data)?);
        let mut bench = |name: &str, work: &dyn Fn() -> Result<()>| {
            let name = format!("{name}/{samples}x{features}");
            group.bench_function(name, |b| b.iter(|| work().expect("the settings are valid")));
        };
        bench("pca", &|| Pca::new().components(count).fit(&data).map(drop));
        bench("transform", &|| model.transform(&data).map(drop));
        bench("transform-one", &|| model.transform(data.subrows(0, 1)).map(drop));
        bench("ica", &|| Ica::new().components(count).fit(&data).map(drop));
        bench("nystroem", &|| KernelPca::new(count).landmarks(200).fit(&data).map(drop));
        bench("kernel-cca", &|| KernelCca::new(count).landmarks(200).fit(x, y).map(drop));
        bench("kernel-lda", &|| KernelLda::new().landmarks(200).fit(&data, &labels).map(drop));
        if samples < 10_000 {
            bench("kernel-pca", &|| KernelPca::new(count).fit(&data).map(drop));
            bench("kernel-ica", &|| KernelIca::new().components(2).fit(&data).map(drop));
            bench("incremental-pca", &|| IncrementalPca::new(count).update(&data));
        }
        if samples > features {
            bench("factor", &|| FactorAnalysis::new(count).fit(&data).map(drop));
            bench("cca", &|| Cca::new().fit(x, y).map(drop));
            bench("lda", &|| Lda::new().fit(&data, &labels).map(drop));
        }
    }
    Ok(())
}
