use core_linalg::random::Random;
use criterion::Criterion;
use sparse_coding::{
    Coder, Denoiser, Dictionary, Image, Inpainter, KSvd, Lasso, Mat, Missing, Omp, Online, Real,
    Result, Rule, Update, planted::Mixtures,
};

pub(crate) fn run<T: Real>(criterion: &mut Criterion) -> Result<()> {
    let mut group = criterion.benchmark_group(format!("sparse-coding/{}", T::NAME));
    let mut bench = |name: String, work: &dyn Fn() -> Result<()>| {
        group.bench_function(name, |b| b.iter(|| work().expect("the settings are valid")));
    };
    for (count, features, atoms, sparsity) in [
        (1, 64, 256, 8),
        (10, 3, 5, 2),
        (20_000, 37, 101, 5),
        (2000, 256, 1024, 24),
        (1000, 64, 12_000, 5),
    ] {
        let planted =
            Mixtures::new(count, features, atoms, sparsity).decibels(20.0).generate::<T>()?;
        let (dictionary, whole) = (Dictionary::new(&planted.atoms)?, &planted.signals);
        let gappy =
            Mat::from_fn(
                count,
                features,
                |i, j| if (i + j) % 3 == 0 { T::nan() } else { whole[(i, j)] },
            );
        let (omp, size) = (Omp::new().sparsity(sparsity), format!("{count}x{features}x{atoms}"));
        let coders: [(_, Coder, _); 5] = [
            ("omp", omp.into(), whole),
            ("omp-correlation", omp.rule(Rule::Correlation).into(), whole),
            ("omp-missing", omp.missing(Missing::Nan).into(), &gappy),
            ("lasso", Lasso::new(0.2).into(), whole),
            ("elastic-net", Lasso::new(0.2).ridge(0.1).non_negative(true).into(), whole),
        ];
        for (name, coder, signals) in coders {
            bench(format!("{name}/{size}"), &|| dictionary.encode(signals, coder).map(drop));
        }
        if count > atoms && atoms < 1000 {
            let ksvd = KSvd::new(atoms).sparsity(sparsity).iterations(10);
            for (name, ksvd) in [
                ("ksvd", ksvd),
                ("ksvd-exact", ksvd.update(Update::Exact)),
                ("ksvd-parallel", ksvd.parallel(true)),
                ("mod", ksvd.update(Update::Mod)),
            ] {
                bench(format!("{name}/{size}"), &|| ksvd.fit(whole).map(drop));
            }
            bench(format!("online/{size}"), &|| {
                Online::new(atoms).sparsity(sparsity).fit(whole).map(drop)
            });
        }
    }

    for (side, channels) in [(32, 1), (512, 1), (256, 3)] {
        let (shape, mut random) = ((side, side, channels), Random::new(1));
        let value = |at: usize| {
            T::of(
                (2e-3 * (at / channels / side * (at / channels % side)) as f64).sin()
                    + 0.2 * random.normal(),
            )
        };
        let image = Image::new((0..side * side * channels).map(value).collect(), shape)?;
        let damaged = image
            .clone()
            .without(&Image::grey(Mat::from_fn(side, side, |_, _| random.uniform()))?)?;
        bench(format!("denoise/{side}x{side}x{channels}"), &|| {
            Denoiser::new().fit(&image).map(drop)
        });
        bench(format!("inpaint/{side}x{side}x{channels}"), &|| {
            Inpainter::new().fit(&damaged).map(drop)
        });
    }
    Ok(())
}
