use anyhow::Result;
use core_linalg::random::Random;
use sparse_coding::{
    Coder, Denoiser, Dictionary, Image, Inpainter, KSvd, Lasso, Learned, Mat, Missing, Omp, Online,
    Real, Restored, Rule, Update, planted::Mixtures,
};

use crate::case::{Evidence, Suite};

pub(crate) fn add<T: Real>(suite: &mut Suite<'_>) {
    coders::<T>(suite);
    learners::<T>(suite);
    images::<T>(suite);
}

fn coders<T: Real>(suite: &mut Suite<'_>) {
    let (count, features, atoms, sparsity) =
        suite.pick([(1, 64, 256, 8), (200, 37, 101, 5), (10_000, 100, 500, 12)]);
    let omp = Omp::new().sparsity(sparsity);
    let coders: [(_, Coder, _); _] = [
        ("omp", omp.into(), false),
        ("omp-correlation", omp.rule(Rule::Correlation).into(), false),
        ("omp-missing", omp.missing(Missing::Nan).into(), true),
        ("lasso", Lasso::new(0.2).into(), false),
        ("elastic-net", Lasso::new(0.2).ridge(0.1).non_negative(true).into(), false),
    ];
    for (name, coder, has_gaps) in coders {
        let input = move || {
            let planted =
                Mixtures::new(count, features, atoms, sparsity).decibels(20.0).generate::<T>()?;
            let entry = |i, j| {
                if has_gaps && (i + j) % 3 == 0 { T::nan() } else { planted.signals[(i, j)] }
            };
            Ok((Dictionary::new(&planted.atoms)?, Mat::from_fn(count, features, entry)))
        };
        suite.add(
            name,
            input,
            move |(dictionary, signals)| dictionary.encode(signals, coder),
            |_, codes| Evidence::reported(codes.report()),
        );
    }
}

fn learners<T: Real>(suite: &mut Suite<'_>) {
    let (count, features, atoms, sparsity) =
        suite.pick([(10, 3, 4, 1), (300, 12, 20, 3), (10_000, 37, 101, 5)]);
    let signals = move || {
        Ok(Mixtures::new(count, features, atoms, sparsity).decibels(20.0).generate::<T>()?.signals)
    };
    let judge = |_: &Mat<T>, learned: Learned<T>| Evidence::reported(learned.report());
    let ksvd = KSvd::new(atoms).sparsity(sparsity).iterations(5);
    for (name, ksvd) in [
        ("ksvd", ksvd),
        ("ksvd-exact", ksvd.update(Update::Exact)),
        ("ksvd-parallel", ksvd.parallel(true)),
        ("mod", ksvd.update(Update::Mod)),
    ] {
        suite.add(name, signals, move |x| ksvd.fit(x), judge);
    }
    let online = Online::new(atoms).sparsity(sparsity).iterations(suite.pick([5, 10, 100]));
    suite.add("online", signals, move |x| online.fit(x), judge);
}

fn images<T: Real>(suite: &mut Suite<'_>) {
    let side = suite.pick([10, 16, 256]);
    let damaged = move |sigma: f64, lost: f64| -> Result<[Image<T>; 2]> {
        let (mut random, wave) = (Random::new(1), |i, j| ((i * j) as f64 / side as f64).sin());
        let mut pixel = |i, j| {
            T::of(if random.uniform() < lost {
                f64::NAN
            } else {
                wave(i, j) + sigma * random.normal()
            })
        };
        let clean = Mat::from_fn(side, side, |i, j| T::of(wave(i, j)));
        Ok([Image::grey(clean)?, Image::grey(Mat::from_fn(side, side, &mut pixel))?])
    };
    let judge = |[clean, _]: &[Image<T>; 2], restored: Restored<T>| {
        let rmse = 10_f64.powf(-restored.image().psnr(clean, 1.0)? / 20.0);
        Evidence::iterated(rmse, restored.report())
    };
    suite.add("denoise", move || damaged(0.2, 0.0), |[_, x]| Denoiser::new().fit(x), judge);
    suite.add("inpaint", move || damaged(0.0, 0.3), |[_, x]| Inpainter::new().fit(x), judge);
}
