//! Sparse matrices and their kernels, against the same matrices made dense.

use core_linalg::{
    Mat, Operator, Sparse,
    gather::{self, Block, Effort},
    product::{gram, multiply},
    random::Random,
};
use proptest::prelude::*;

use crate::{assert_close, on_threads};

/// A sparse matrix, and the same with zeros for its absent entries.
fn drawn(rows: usize, columns: usize, share: f64, random: &mut Random) -> (Sparse<f64>, Mat<f64>) {
    let places = random.indices(rows * columns, (share * (rows * columns) as f64) as usize);
    let triplets: Vec<_> =
        places.iter().map(|at| (at / columns, at % columns, random.normal())).collect();
    let mut dense = Mat::zeros(rows, columns);
    triplets.iter().for_each(|&(i, j, value)| dense[(i, j)] = value);
    (Sparse::from_triplets((rows, columns), &triplets).unwrap(), dense)
}

fn block(rows: usize, columns: usize, random: &mut Random) -> Block {
    Block::copy_of(random.normal_matrix::<f64>(rows, columns).as_ref())
}

#[test]
fn entries_outside_the_shape_or_given_twice_are_named() {
    let refusal =
        |triplets: &[_]| Sparse::<f64>::from_triplets((2, 3), triplets).unwrap_err().to_string();
    assert!(refusal(&[(1, 3, 1.0)]).contains("(1, 3)"));
    assert!(refusal(&[(1, 2, 1.0), (1, 0, 1.0), (1, 2, 1.0)]).contains("(1, 2)"));
}

#[test]
fn the_thread_count_changes_no_bit() {
    let mut random = Random::new(1);
    let ((matrix, _), basis) = (drawn(900, 700, 0.4, &mut random), block(700, 5, &mut random));
    let work = || {
        let mut fitted = Block::zeros(900, 5);
        let error = gather::fit_rows(&matrix, &basis, &[0.1; 5], Effort::Exact, &mut fitted);
        (matrix.transposed(), error, fitted.gram(), gather::residual(&matrix, &fitted, &basis))
    };
    assert!(on_threads(1, work) == on_threads(3, work));
    assert!(on_threads(3, || matrix.transposed().transposed()) == matrix);
}

#[test]
fn what_the_entries_leave_open_is_zero_without_a_ridge() {
    let (row, mut fitted) =
        (Sparse::from_triplets((2, 1), &[(0, 0, 6.0)]).unwrap(), Block::zeros(2, 3));
    let basis = Block::from_fn(1, 3, |_, k| [1.0, 1.0, 0.0][k]);
    gather::fit_rows(&row, &basis, &[0.0; 3], Effort::Exact, &mut fitted);
    let expected = Mat::from_fn(2, 3, |i, k| if i == 0 && k < 2 { 3.0 } else { 0.0 });
    assert_close(&fitted.view().to_owned(), &expected, 1e-3);
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(60))]

    #[test]
    fn products_match_the_dense_ones(rows in 1..90_usize, columns in 1..90_usize, width in 0..30_usize, share in 0.0..0.4, seed: u64) {
        let mut random = Random::new(seed);
        let (matrix, dense) = drawn(rows, columns, share, &mut random);
        let (left, right) = (block(rows, width, &mut random), block(columns, width, &mut random));
        assert_close(&matrix.apply(right.view()), &multiply(dense.as_ref(), right.view()), 1e-13);
        assert_close(&matrix.apply_transpose(left.view()), &multiply(dense.transpose(), left.view()), 1e-13);
        assert_close(&gather::column_gram(&matrix, &matrix.transposed()), &gram(dense.transpose()), 1e-13);
        let difference = &dense - multiply(left.view(), right.view().transpose());
        for (i, j, value) in gather::residual(&matrix, &left, &right).triplets() {
            prop_assert!((value - difference[(i, j)]).abs() < 1e-12);
        }
    }

    #[test]
    fn the_observed_entries_are_found_in_either_layout(rows in 1..40_usize, columns in 1..40_usize, seed: u64) {
        let (matrix, dense) = drawn(rows, columns, 0.5, &mut Random::new(seed));
        let gaps = Mat::from_fn(rows, columns, |i, j| if dense[(i, j)] == 0.0 { f64::NAN } else { dense[(i, j)] });
        prop_assert_eq!(&Sparse::from_observed(gaps.as_ref()).unwrap(), &matrix);
        prop_assert_eq!(Sparse::from_observed(gaps.transpose()).unwrap(), matrix.transposed());
        prop_assert!(matrix.filtered(|at| at % 3 == 0).triplets().eq(matrix.triplets().step_by(3)));
    }

    #[test]
    fn fitted_rows_have_no_gradient(width in 1..70_usize, share in 0.0..1.0, power in -6..2, seed: u64) {
        let mut random = Random::new(seed);
        let ((matrix, _), basis) = (drawn(6, 200, share, &mut random), block(200, width, &mut random));
        let ridge: Vec<f64> = (0..width).map(|_| 10_f64.powi(power) * (1.0 + random.uniform())).collect();
        let mut fitted = Block::zeros(6, width);
        let error = gather::fit_rows(&matrix, &basis, &ridge, Effort::Exact, &mut fitted);

        let product = multiply(fitted.view(), basis.view().transpose());
        let mut residual = Mat::zeros(6, 200);
        matrix.triplets().for_each(|(i, j, value)| residual[(i, j)] = value - product[(i, j)]);
        let pull = Mat::from_fn(6, width, |i, k| ridge[k] * fitted.row(i)[k]);
        prop_assert!((multiply(residual.as_ref(), basis.view()) - pull).norm_max() < 1e-8);
        prop_assert!((error - residual.squared_norm_l2()).abs() < 1e-8);
    }
}
