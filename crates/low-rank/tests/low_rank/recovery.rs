use core_linalg::{
    product::{multiply, scale_columns},
    random::Random,
};
use low_rank::{
    Mat, Missing, Real, Rpca,
    planted::{Errors, Instance, Planted},
};
use proptest::prelude::*;

use crate::SOLVERS;

fn both(rank: usize) -> [Rpca; 2] {
    [Rpca::new(), Rpca::new().rank(rank)]
}

#[test]
fn every_solver_recovers_a_planted_matrix_with_holes() {
    let mut problem =
        Planted::new(90, 70, 3).errors(Errors::Uniform(50.0)).generate::<f64>().unwrap();
    let holes = Random::new(3).indices(90 * 70, 600);
    holes.iter().for_each(|hole| problem.data[(hole % 90, hole / 90)] = f64::NAN);
    for rpca in
        SOLVERS.map(|solver| Rpca::new().solver(solver)).into_iter().chain([Rpca::new().rank(3)])
    {
        let parts = rpca.clone().missing(Missing::Nan).fit(&problem.data).unwrap();
        assert!(
            problem.error_of(parts.low_rank()) < 5e-5,
            "{rpca:?}: {}",
            problem.error_of(parts.low_rank())
        );
        assert!(holes.iter().all(|hole| parts.sparse()[(hole % 90, hole / 90)] == 0.0));
    }
}

/// Errors of ±1 on 5% of a 150 x 200 matrix with the given low-rank part.
fn corrupt(low_rank: Mat<f64>) -> Instance<f64> {
    let sparse = Planted::new(150, 200, 1).generate().unwrap().sparse;
    Instance { data: &low_rank + &sparse, low_rank, sparse }
}

#[test]
fn components_far_below_the_first_are_found() {
    let mut random = Random::new(4);
    let left: Mat<f64> =
        scale_columns(random.normal_matrix::<f64>(150, 4).as_ref(), &[1e-2, 1e-4, 1e-6, 1e-7]);
    let problem = corrupt(multiply(left.as_ref(), random.normal_matrix(4, 200).as_ref()));
    for rpca in both(4) {
        let parts = rpca.fit(&problem.data).unwrap();
        assert!(parts.rank() == 4 && problem.error_of(parts.low_rank()) < 1e-7, "{rpca:?}");
    }
}

#[test]
fn detail_under_a_large_offset_is_recovered() {
    let detail = Planted::new(150, 200, 3).generate::<f64>().unwrap().low_rank;
    for offset in [1.0, 1e3, 1e6] {
        let problem = corrupt(Mat::from_fn(150, 200, |i, j| offset + detail[(i, j)]));
        for rpca in both(4) {
            let error = (rpca.fit(&problem.data).unwrap().low_rank() - &problem.low_rank).norm_l2();
            assert!(error < 1e-4 * detail.norm_l2(), "offset {offset}, {rpca:?}: {error:e}");
        }
    }
}

#[test]
fn a_known_rank_survives_rows_of_uneven_size() {
    let even = Planted::new(150, 200, 3).generate::<f64>().unwrap().low_rank;
    let problem =
        corrupt(Mat::from_fn(150, 200, |i, j| even[(i, j)] * if i % 25 == 0 { 12.0 } else { 1.0 }));
    assert!(problem.error_of(Rpca::new().rank(3).fit(&problem.data).unwrap().low_rank()) < 1e-6);
}

#[test]
fn a_known_rank_keeps_lines_in_other_units() {
    let even = Planted::new(150, 200, 3).generate::<f64>().unwrap().low_rank;
    for line in [(0, usize::MAX), (usize::MAX, 7)] {
        let unit = |i, j| if i == line.0 || j == line.1 { 1e3 } else { 1.0 };
        let problem = corrupt(Mat::from_fn(150, 200, |i, j| even[(i, j)] * unit(i, j)));
        let parts = Rpca::new().rank(3).fit(&problem.data).unwrap();
        assert!(
            problem.error_of(parts.low_rank()) < 1e-4,
            "{}",
            problem.error_of(parts.low_rank())
        );
    }
}

#[test]
fn a_known_rank_leaves_noise_out_of_both_parts() {
    let (problem, mut random) =
        (Planted::new(150, 200, 3).generate::<f64>().unwrap(), Random::new(5));
    let data = Mat::from_fn(150, 200, |i, j| problem.data[(i, j)] + 1e-3 * random.normal());
    let parts = Rpca::new().rank(3).fit(&data).unwrap();
    // Least squares on the true support would leave σ√(parameters).
    assert!((parts.low_rank() - &problem.low_rank).norm_l2() < 1.2e-3 * f64::sqrt(3.0 * 347.0));
    assert_eq!(problem.support_mismatches(parts.sparse()), 0);
}

#[test]
fn a_rank_that_is_too_high_is_not_spent_on_errors() {
    let problem = Planted::new(150, 200, 3).generate::<f64>().unwrap();
    let parts = Rpca::new().rank(8).fit(&problem.data).unwrap();
    assert!(parts.rank() == 3 && problem.error_of(parts.low_rank()) < 1e-6, "{}", parts.report());
}

#[test]
fn a_rank_that_is_too_high_is_not_spent_on_noise() {
    let planted = Planted::new(60, 80, 3).errors(Errors::Uniform(10.0));
    let (problem, mut random) = (planted.generate::<f64>().unwrap(), Random::new(6));
    let data = Mat::from_fn(60, 80, |i, j| problem.data[(i, j)] + 0.1 * random.normal());
    for rank in [3, 4, 5, 8] {
        let parts = Rpca::new().rank(rank).fit(&data).unwrap();
        assert!(parts.rank() == 3 && problem.error_of(parts.low_rank()) < 0.025, "rank {rank}");
    }
}

#[test]
fn full_rank_leaves_nothing_in_the_sparse_part() {
    let column = Mat::from_fn(10, 1, |i, _| i as f64);
    let parts = Rpca::new().rank(1).fit(&column).unwrap();
    assert!((parts.low_rank() - &column).norm_max() < 1e-12 && parts.sparse().norm_max() == 0.0);
}

fn recovers<T: Real>(planted: &Planted, rank: usize, tolerance: f64) {
    let problem = planted.generate::<T>().unwrap();
    for rpca in both(rank) {
        let parts = rpca.fit(&problem.data).unwrap();
        assert!(problem.error_of(parts.low_rank()) < tolerance, "{rpca:?}");
        assert_eq!(
            (parts.rank(), problem.support_mismatches(parts.sparse())),
            (rank, 0),
            "{rpca:?}"
        );

        let weighted: Mat<T> = scale_columns(parts.left(), parts.singular_values());
        assert!(
            problem.error_of(multiply(weighted.as_ref(), parts.right().transpose()).as_ref())
                < tolerance
        );
        for factor in [parts.left(), parts.right()] {
            let departure = multiply(factor.transpose(), factor) - Mat::<T>::identity(rank, rank);
            assert!(departure.norm_max().widen() < T::EXACT_ENOUGH);
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(24))]

    #[test]
    fn rank_support_and_factors_are_exact(rows in 100..330_usize, columns in 100..330_usize, rank in 1..5_usize, share in 0.0..0.1, seed: u64) {
        let planted = Planted::new(rows, columns, rank).corrupted(share).seed(seed);
        recovers::<f64>(&planted, rank, 1e-6);
        recovers::<f32>(&planted, rank, 1e-4);
    }
}
