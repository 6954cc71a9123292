//! The penalised problem, against its closed form, its optimality conditions and a plain solver.

use core_linalg::{
    factor,
    product::{multiply, scale_columns},
};
use low_rank::{Completion, Mat, MatRef, Sparse, planted::Sampled};
use proptest::prelude::*;

use super::dense;
use crate::nuclear_norm;

fn residual(known: &Sparse<f64>, fit: MatRef<'_, f64>) -> Mat<f64> {
    let mut residual = Mat::zeros(fit.nrows(), fit.ncols());
    known.triplets().for_each(|(i, j, value)| residual[(i, j)] = value - fit[(i, j)]);
    residual
}

fn objective(known: &Sparse<f64>, fit: &Mat<f64>, lambda: f64) -> f64 {
    0.5 * residual(known, fit.as_ref()).squared_norm_l2() + lambda * nuclear_norm(fit.as_ref())
}

fn spectral_norm(matrix: &Mat<f64>) -> f64 {
    factor::singular_values(matrix.as_ref()).unwrap()[0]
}

/// Soft-impute (Mazumder, Hastie and Tibshirani 2010), with a full SVD in each step.
fn soft_impute(known: &Sparse<f64>, lambda: f64, steps: usize) -> Mat<f64> {
    (0..steps).fold(Mat::zeros(known.shape().0, known.shape().1), |fit, _| {
        let svd = factor::svd((residual(known, fit.as_ref()) + fit).as_ref()).unwrap();
        let shrunk: Vec<f64> = svd.values.iter().map(|value| (value - lambda).max(0.0)).collect();
        multiply(scale_columns(svd.left.as_ref(), &shrunk).as_ref(), svd.right.transpose())
    })
}

#[test]
fn with_every_entry_known_the_singular_values_are_shrunk() {
    let known = Sampled::new(50, 70, 5).known(1.0).noise(0.3).generate().unwrap().known;
    let completed = Completion::new().lambda(3.0).tolerance(1e-10).fit_sparse(&known).unwrap();
    assert!((completed.to_dense().unwrap() - soft_impute(&known, 3.0, 1)).norm_max() < 1e-7);
}

#[test]
fn a_lambda_above_the_spectral_norm_gives_zero() {
    let known = Sampled::new(30, 20, 2).generate().unwrap().known;
    for lambda in [1.001 * spectral_norm(&dense(&known, 0.0)), f64::MAX] {
        let completed = Completion::new().lambda(lambda).fit_sparse(&known).unwrap();
        assert_eq!((completed.rank(), completed.predict(&[(1, 1)]).unwrap()), (0, vec![0.0]));
        assert!(completed.report().gap.unwrap() < 1e-12);
    }
}

#[test]
fn a_rank_that_holds_the_fit_back_gives_a_stationary_point_and_no_gap() {
    let known = Sampled::new(60, 40, 6).noise(0.1).generate().unwrap().known;
    let completed =
        Completion::new().lambda(0.5).rank(3).tolerance(1e-9).fit_sparse(&known).unwrap();
    let residual = residual(&known, completed.to_dense().unwrap().as_ref());
    assert_eq!((completed.rank(), completed.report().gap), (3, None));
    assert!(
        (multiply(residual.transpose(), completed.left()) - 0.5 * completed.right()).norm_max()
            < 1e-6
    );
}

#[test]
fn a_high_rank_meets_the_optimality_conditions() {
    let known = Sampled::new(150, 120, 5).noise(0.5).generate().unwrap().known;
    let completed = Completion::new().lambda(2.0).tolerance(1e-7).fit_sparse(&known).unwrap();
    let residual = residual(&known, completed.to_dense().unwrap().as_ref());
    assert!(completed.rank() > 50 && spectral_norm(&residual) < 2.0 * (1.0 + 1e-6));
    assert!(
        (multiply(residual.transpose(), completed.left()) - 2.0 * completed.right()).norm_max()
            < 1e-4
    );
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(40))]

    /// The residual R must have ‖R‖₂ ≤ λ and ⟨R, L⟩ = λ‖L‖\*.
    #[test]
    fn the_residual_is_a_subgradient(rows in 3..40_usize, columns in 3..40_usize, share in 0.4..1.0, power in -2.5..0.0_f64, seed: u64) {
        let known = Sampled::new(rows, columns, 3).known(share).noise(0.2).seed(seed).generate().unwrap().known;
        let lambda = 10_f64.powf(power) * spectral_norm(&dense(&known, 0.0));
        let completed = Completion::new().lambda(lambda).tolerance(1e-9).fit_sparse(&known).unwrap();
        let fit = completed.to_dense().unwrap();
        let (residual, norm) = (residual(&known, fit.as_ref()), nuclear_norm(fit.as_ref()));
        let overlap: f64 = known.triplets().map(|(i, j, _)| residual[(i, j)] * fit[(i, j)]).sum();
        prop_assert!(spectral_norm(&residual) <= lambda * (1.0 + 1e-5));
        prop_assert!((overlap - lambda * norm).abs() <= 1e-5 * lambda * norm);
        prop_assert!((completed.singular_values().iter().sum::<f64>() - norm).abs() <= 1e-9 * norm);
    }

    #[test]
    fn every_gap_is_a_true_bound(rows in 3..16_usize, columns in 3..16_usize, sweeps in 1..30_usize, power in -1.5..0.0_f64, seed: u64) {
        let known = Sampled::new(rows, columns, 2).known(0.7).noise(0.3).seed(seed).generate().unwrap().known;
        let lambda = 10_f64.powf(power) * spectral_norm(&dense(&known, 0.0));
        let completed = Completion::new().lambda(lambda).max_iterations(sweeps).fit_sparse(&known).unwrap();
        let (report, reached) = (completed.report(), objective(&known, &completed.to_dense().unwrap(), lambda));
        let best = objective(&known, &soft_impute(&known, lambda, 1000), lambda);
        prop_assert!((report.objective.unwrap() / reached - 1.0).abs() < 1e-10);
        prop_assert!(reached - best <= (report.gap.unwrap() + 1e-12) * reached);
        prop_assert!(!report.converged() || report.gap.unwrap() <= 1e-4);
    }

    #[test]
    fn a_tiny_lambda_converges(rows in 3..25_usize, columns in 3..25_usize, power in -10..-3, seed: u64) {
        let known = Sampled::new(rows, columns, 2).known(0.7).noise(0.1).seed(seed).generate::<f64>().unwrap().known;
        let completed = Completion::new().lambda(10_f64.powi(power)).fit_sparse(&known).unwrap();
        prop_assert!(completed.report().gap.unwrap() <= 1e-4 && completed.report().residual < 1e-3);
    }
}
