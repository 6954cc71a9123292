//! The reported gap against optima that are found without the solver.

use core_linalg::{factor, product::multiply, random::Random};
use low_rank::{Mat, Missing, Rpca, planted::Planted};
use proptest::prelude::*;

use crate::{SOLVERS, awkward::awkward_matrix, nuclear_norm, objective};

/// The most by which a result says that it misses the optimum.
fn claimed_excess(parts: &low_rank::Decomposition<f64>) -> f64 {
    let (report, nuclear_norm) = (parts.report(), parts.singular_values().iter().sum::<f64>());
    report.gap.unwrap() * nuclear_norm.max(report.objective.unwrap() / 100.0)
}

#[test]
fn one_sample_has_a_closed_form() {
    // For one row the nuclear norm is the Euclidean one, and L is D clipped where λ‖L‖ is the level.
    let (data, lambda) = (Mat::from_fn(1, 5, |_, j| [1.0, -1.0, 2.0, 50.0, -90.0][j]), 0.6_f64);
    let level = (lambda.powi(2) * 6.0 / (1.0 - 2.0 * lambda.powi(2))).sqrt();
    let parts = Rpca::new().lambda(lambda).tolerance(1e-9).fit(&data).unwrap();
    let expected = Mat::from_fn(1, 5, |_, j| f64::clamp(data[(0, j)], -level, level));
    assert!((parts.low_rank() - expected).norm_max() < 1e-6);
}

#[test]
fn the_stable_variant_meets_its_optimality_conditions() {
    let (problem, sigma, mut random) =
        (Planted::new(60, 90, 3).generate::<f64>().unwrap(), 1e-3, Random::new(1));
    let data = Mat::from_fn(60, 90, |i, j| problem.data[(i, j)] + sigma * random.normal());
    let parts = Rpca::new().noise(sigma).tolerance(1e-9).fit(&data).unwrap();
    let (lambda, nu) = (90_f64.sqrt().recip(), sigma * (60_f64.sqrt() + 90_f64.sqrt()));

    // Y = (D − L − S) / ν must be a subgradient of both norms.
    let noise = &data - parts.low_rank() - parts.sparse();
    let y = Mat::from_fn(60, 90, |i, j| noise[(i, j)] / nu);
    let overlap = |other| multiply(y.transpose(), other).diagonal().column_vector().sum();
    let (nuclear, l1) = (nuclear_norm(parts.low_rank()), lambda * parts.sparse().norm_l1());
    assert!(
        y.norm_max() <= lambda * (1.0 + 1e-9) && (overlap(parts.sparse()) / l1 - 1.0).abs() < 1e-9
    );
    assert!(factor::singular_values(y.as_ref()).unwrap()[0] <= 1.0 + 1e-5);
    assert!((overlap(parts.low_rank()) / nuclear - 1.0).abs() < 1e-5);

    let measured = nuclear + l1 + noise.squared_norm_l2() / (2.0 * nu);
    assert!((parts.report().objective.unwrap() / measured - 1.0).abs() < 1e-10);
    assert_eq!(Rpca::new().noise(sigma).fit(&data).unwrap().rank(), 3);
}

#[test]
fn the_gap_bounds_the_distance_from_a_planted_optimum_at_every_stop() {
    // Large enough for the block route and for the proof by Cholesky factorisation.
    let problem = Planted::new(420, 450, 8).generate::<f64>().unwrap();
    let optimum = objective(&problem.data, problem.low_rank.as_ref(), 450_f64.sqrt().recip());
    for iterations in [1, 2, 4, 8, 12, 100] {
        let parts = Rpca::new().max_iterations(iterations).fit(&problem.data).unwrap();
        let excess = objective(&problem.data, parts.low_rank(), parts.lambda().unwrap()) - optimum;
        assert!(-1e-9 <= excess && excess <= claimed_excess(&parts), "after {iterations}");
    }
}

#[test]
fn an_early_stop_is_measured_with_the_stated_weight() {
    let data = Planted::new(20, 30, 2).generate::<f64>().unwrap().data;
    let parts = Rpca::new().lambda(1e3).max_iterations(1).fit(&data).unwrap();
    let measured = objective(&data, parts.low_rank(), 1e3);
    assert!((parts.report().objective.unwrap() / measured - 1.0).abs() < 1e-9);
}

#[test]
fn a_gap_that_f32_cannot_hold_is_not_called_converged() {
    let data = Planted::new(40, 50, 2).generate::<f32>().unwrap().data;
    let error = Rpca::new().tolerance(1e-11).fit(&data).unwrap_err();
    assert!(matches!(error, low_rank::Error::NotConverged { .. }), "{error}");
}

#[test]
fn the_size_of_a_spike_changes_neither_the_answer_nor_the_work() {
    let noise: Mat<f64> = Random::new(2).normal_matrix(40, 200);
    let fit = |spike: f64| {
        let entry = |i, j| if (7 * i + j) % 53 == 0 { spike } else { 10.0 + noise[(i, j)] };
        Rpca::new().fit(Mat::from_fn(40, 200, entry)).unwrap()
    };
    let (large, huge) = (fit(1e6), fit(1e300));
    assert!(large.low_rank() == huge.low_rank() && large.report().gap == huge.report().gap);
    assert!(huge.report().iterations < 150);
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(60))]

    /// No solver's lower bound may exceed the objective that any other reaches.
    #[test]
    fn every_gap_is_a_true_bound(seed: u64, budget in 1..40_usize) {
        let data = awkward_matrix(seed, 16);
        let base = Rpca::new().missing(Missing::Nan);
        let mut results: Vec<_> = SOLVERS.map(|solver| base.clone().solver(solver).max_iterations(budget)).into();
        results.extend([base.clone(), base.tolerance(1e-8).max_iterations(3000)]);
        let results: Vec<_> = results.iter().map(|rpca| rpca.fit(&data).or_else(low_rank::Error::into_last_iterate).unwrap()).collect();
        let value = |parts: &low_rank::Decomposition<f64>| objective(&data, parts.low_rank(), parts.lambda().unwrap());
        let best = results.iter().map(value).fold(f64::INFINITY, f64::min);
        for parts in &results {
            prop_assert!(value(parts) - claimed_excess(parts) <= best * (1.0 + 1e-12), "{}", parts.report());
        }
    }
}
