use classical::{Mat, Missing, Pca, PcaSolver, Sparse, Whitening, view};
use core_linalg::{product::scaled, random::Random};
use proptest::prelude::*;

use crate::{assert_near, assert_small, covariance, cross, identity, normal, planted};

const SOLVERS: [PcaSolver; 5] = [
    PcaSolver::Automatic,
    PcaSolver::Covariance,
    PcaSolver::Gram,
    PcaSolver::Krylov,
    PcaSolver::Qr,
];

fn solvers() -> impl Iterator<Item = Pca> {
    SOLVERS.into_iter().map(|solver| Pca::new().solver(solver))
}

#[test]
fn offsets_and_extreme_scales_cost_nothing() {
    let variances = [180.0 / 39.0, 20.0 / 39.0];
    for pca in solvers() {
        assert_near(&pca.fit(cross::<f64>(10, 1.0, 1e9)).unwrap().variances(), &variances, 1e-12);
        assert_near(&pca.fit(cross::<f32>(10, 1.0, 1e4)).unwrap().variances(), &variances, 1e-5);
        for scale in [1e170, 1e-170] {
            let model = pca.fit(cross::<f64>(10, scale, 0.0)).unwrap();
            assert_near(&model.variance_ratios(), &[0.9, 0.1], 1e-12);
            assert_near(
                &model.singular_values(),
                &[180_f64.sqrt() * scale, 20_f64.sqrt() * scale],
                1e-12,
            );
            assert_small(model.components() - identity(2), 1e-12);
        }
    }
}

#[test]
fn whitening_is_undone_and_drops_null_axes() {
    let data = cross::<f64>(1, 1.0, 0.0);
    let first = Pca::new().components(1).fit(&data).unwrap();
    assert_near(&[first.variances()[0], first.variance_ratios()[0]], &[6.0, 0.9], 1e-12);
    assert_eq!(first.reconstruction_errors(&data).unwrap(), [0.0, 0.0, 1.0, 1.0]);
    assert_eq!(Pca::new().variance(0.9).fit(&data).unwrap().variances().len(), 1);
    assert_eq!(Pca::new().variance(0.91).fit(&data).unwrap().variances().len(), 2);

    let (mixed, line) = (
        normal(50, 3, 0) * normal(3, 3, 1),
        Mat::from_fn(5, 3, |i, j| [i + 1, 2 * i + 2, 7][j] as f64),
    );
    for whitening in [Whitening::Pca, Whitening::Zca] {
        let model = Pca::new().whiten(whitening).fit(&mixed).unwrap();
        let scores = model.transform(&mixed).unwrap();
        assert_small(covariance(&scores, &scores) - identity(3), 1e-10);
        assert_small(model.inverse_transform(&scores).unwrap() - &mixed, 1e-10);
        let pull = covariance(&scores, &mixed);
        assert_eq!((&pull - pull.transpose()).norm_max() < 1e-10, whitening == Whitening::Zca);
        for pca in solvers()
            .flat_map(|pca| [pca.clone(), pca.components(3)])
            .map(|pca| pca.whiten(whitening))
        {
            assert_near(&pca.fit(&line).unwrap().variances(), &[12.5], 1e-12);
            assert_near(
                &pca.fit(scaled::<f64, f32>(line.as_ref(), 0.1)).unwrap().variances(),
                &[0.125],
                1e-5,
            );
        }
    }
}

#[test]
fn the_sign_survives_a_tie() {
    for order in [[1.0, -1.0, 2.0, -2.0], [-2.0, 1.0, -1.0, 2.0]] {
        for pca in solvers() {
            let model = pca.fit(Mat::from_fn(4, 2, |i, j| order[i] * [1.0, -1.0][j])).unwrap();
            assert_small(
                model.components()
                    - view::row_major(&[1.0, -1.0].map(|x| x * 0.5_f64.sqrt()), 1, 2).unwrap(),
                1e-12,
            );
        }
    }
}

#[test]
fn krylov_finds_more_copies_of_an_eigenvalue_than_its_blocks_hold() {
    let values = Vec::from_iter((0..60).map(|k| if k < 22 { 2.0 } else { f64::powi(0.7, k - 22) }));
    let pca = Pca::new().components(24).solver(PcaSolver::Krylov);
    assert_near(
        &pca.fit(planted((300, 280), &values, 0).0).unwrap().singular_values(),
        &values[..24],
        1e-8,
    );
}

#[test]
fn a_flat_spectrum_gives_the_planted_axes() {
    let (data, axes) =
        planted((600, 300), &Vec::from_iter((0..300).map(|i| 2.0 - f64::from(i) / 300.0)), 0);
    for pca in solvers() {
        let overlaps = pca.components(3).fit(&data).unwrap().components() * &axes;
        assert_small(Mat::from_fn(3, 300, |k, j| overlaps[(k, j)].abs() - f64::from(k == j)), 1e-4);
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(20))]

    #[test]
    fn steep_spectra_keep_their_digits(seed: u64, samples in 12..300_usize, features in 10..300_usize, fall in 0.1..0.9) {
        let values = Vec::from_iter((0..8).map(|k| f64::powi(fall, k)));
        let data = planted((samples, features), &values, seed).0;
        for pca in solvers() {
            assert_near(&pca.clone().components(8).fit(&data).unwrap().singular_values(), &values, 1e-6);
            assert_near(&pca.fit(&data).unwrap().singular_values(), &values, 1e-6);
            let single = pca.components(4).fit(scaled::<f64, f32>(data.as_ref(), 1.0)).unwrap();
            assert_near(&single.singular_values(), &values[..4], 1e-3);
        }
    }
}

#[test]
fn weights_count_as_repeats() {
    let (data, weights) = (normal(90, 70, 0), Vec::from_iter((0..90).map(|i| f64::from(i % 3))));
    let rows = Vec::from_iter((0..90).flat_map(|i| vec![i; i % 3]));
    let expected = Pca::new()
        .components(3)
        .fit(Mat::from_fn(rows.len(), 70, |i, j| data[(rows[i], j)]))
        .unwrap();
    for pca in solvers() {
        let found = pca.components(3).fit_weighted(&data, &weights).unwrap();
        assert_near(&found.variances(), &expected.variances(), 1e-9);
        assert_small(found.transform(&data).unwrap() - expected.transform(&data).unwrap(), 1e-4);
    }
}

#[test]
fn sparse_input_gives_the_dense_answer() {
    let mut random = Random::new(0);
    let dense = Mat::from_fn(400, 200, |_, j| {
        if random.uniform() < 0.1 { 1.0 + 9.0 / (1 + j) as f64 } else { 0.0 }
    });
    let entries =
        (0..400).flat_map(|i| (0..200).map(move |j| (i, j))).map(|(i, j)| (i, j, dense[(i, j)]));
    let sparse =
        Sparse::from_triplets((400, 200), &Vec::from_iter(entries.filter(|entry| entry.2 != 0.0)))
            .unwrap();
    for pca in [
        Pca::new().components(3),
        Pca::new().components(3).center(false),
        Pca::new().variance(0.6).standardize(true),
    ] {
        let (found, expected) = (pca.fit_sparse(&sparse).unwrap(), pca.fit(&dense).unwrap());
        assert_near(&found.variances(), &expected.variances(), 1e-9);
        assert_small(
            found.transform_sparse(&sparse).unwrap() - expected.transform(&dense).unwrap(),
            1e-3,
        );
    }
    let plain = Pca::new().components(3).center(false).fit(&dense).unwrap();
    assert_near(
        &plain.singular_values(),
        &core_linalg::factor::singular_values(dense.as_ref()).unwrap()[..3],
        1e-10,
    );
}

#[test]
fn gaps_are_filled_from_the_components() {
    let (clean, mut random) =
        (normal(200, 3, 0) * normal(3, 12, 1) + Mat::<f64>::full(200, 12, 1e3), Random::new(2));
    for (noise, error) in [(0.0, 1e-4), (0.01, 0.1)] {
        let entry = |i: usize, j: usize| {
            if (7 * i + 3 * j).is_multiple_of(5) {
                f64::NAN
            } else {
                clean[(i, j)] + noise * random.normal()
            }
        };
        let (data, pca) = (Mat::from_fn(200, 12, entry), Pca::new().components(3));
        let model = pca.clone().missing(Missing::Nan).fit(&data).unwrap();
        assert_small(
            model.inverse_transform(model.transform(&data).unwrap()).unwrap() - &clean,
            error,
        );
        assert_near(&model.variances(), &pca.fit(&clean).unwrap().variances(), 0.01);
    }
}
