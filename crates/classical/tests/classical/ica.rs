use classical::{Contrast, Ica, IcaSolver, KernelIca, Mat, Real, amari_error};
use core_linalg::{product::scaled, random::Random};

use crate::{assert_small, covariance, identity, normal};

#[test]
fn two_exact_sources_survive_constants_sums_and_scales() {
    fn check<T: Real>(extra: &[f64], scale: f64, seed: u64) {
        let sources = Mat::from_fn(700, 2, |i, k| [(i % 5) as f64 - 2.0, f64::from(i % 7 == 0)][k]);
        let weights = [&[1.0, 2.0, 3.0, 1.0], extra].concat();
        let data: Mat<T> = scaled(
            (&sources * classical::view::column_major(&weights, 2, weights.len() / 2).unwrap())
                .as_ref(),
            scale,
        );
        let found: Mat<f64> = scaled(
            Ica::new().seed(seed).fit(&data).unwrap().transform(&data).unwrap().as_ref(),
            1.0,
        );
        let (products, variances) = (covariance(&found, &sources), covariance(&sources, &sources));
        assert_small(
            Mat::from_fn(2, 2, |i, k| products[(i, k)] / variances[(k, k)].sqrt()) - identity(2),
            1e-4,
        );
    }
    for (extra, scale) in [(&[][..], 1.0), (&[0.0, 0.0], 1.0), (&[4.0, 3.0], 1.0), (&[], 1e-10)] {
        (0..10).for_each(|seed| check::<f64>(extra, scale, seed));
        check::<f32>(extra, scale, 0);
    }
}

#[test]
fn every_solver_separates_light_and_heavy_tails() {
    let (mut random, mixing) = (Random::new(0), normal(6, 6, 1));
    let source = |_, k: usize| {
        if k < 3 { 4.0 * random.uniform() } else { (random.uniform() / random.uniform()).ln() }
    };
    let data = Mat::from_fn(20_000, 6, source) * mixing.transpose();
    for solver in [IcaSolver::Picard, IcaSolver::Symmetric, IcaSolver::Deflation] {
        for contrast in [Contrast::LogCosh, Contrast::Gaussian, Contrast::Cube] {
            let model = Ica::new().solver(solver).contrast(contrast).fit(&data).unwrap();
            assert!(
                amari_error(model.unmixing(), &mixing).unwrap() < 0.025
                    && model.gaussian_sources().is_empty()
            );
            assert_small(model.unmixing() * model.mixing() - identity(6), 1e-9);
            assert_small(
                model.inverse_transform(model.transform(&data).unwrap()).unwrap() - &data,
                1e-9,
            );
        }
    }
    let tight = Ica::new().tolerance(1e-11).fit(&data).unwrap();
    assert_small(tight.unmixing() - Ica::new().fit(&data).unwrap().unmixing(), 1e-3);
}

#[test]
fn gaussian_noise_is_not_identifiable() {
    for (seed, (samples, channels)) in
        (0..).zip([(200, 2), (1000, 3), (5000, 4), (2000, 10), (3000, 30)])
    {
        let model = Ica::new().fit(normal(samples, channels, seed)).unwrap();
        assert!(!model.is_identifiable() && model.report().converged(), "{samples} x {channels}");
    }
}

#[test]
fn kernel_ica_separates_skewed_sources_without_kurtosis() {
    let (mut random, mixing) = (Random::new(0), normal(3, 3, 1));
    let source = |_, _| 0.3 * random.normal() + 2.0 * f64::from(random.uniform() < 0.21);
    let data = Mat::from_fn(1000, 3, source) * mixing.transpose();
    assert!(amari_error(KernelIca::new().fit(data).unwrap().unmixing(), mixing).unwrap() < 0.03);
}

#[test]
fn the_amari_error_runs_from_zero_to_one() {
    let swapped = Mat::from_fn(3, 3, |i, j| if (i + 1) % 3 == j { -2.0 } else { 0.0 });
    assert_eq!(amari_error(swapped, identity(3)).unwrap(), 0.0);
    assert_eq!(amari_error(Mat::<f64>::ones(3, 3), identity(3)).unwrap(), 1.0);
}
