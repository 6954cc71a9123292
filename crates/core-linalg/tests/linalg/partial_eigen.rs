use std::f64::consts::TAU;

use core_linalg::{
    Error, Mat, MatRef, Operator, PartialEigen, Real, Sparse, Stop,
    product::{multiply, scale_columns, scaled},
    random::Random,
};
use proptest::prelude::*;

use crate::orthonormal;

fn symmetric(values: &[f64], seed: u64) -> Mat<f64> {
    let basis = orthonormal(values.len(), values.len(), &mut Random::new(seed));
    multiply(scale_columns::<f64, f64>(basis.as_ref(), values).as_ref(), basis.transpose())
}

fn assert_finds<T: Real>(
    operator: &impl Operator<T>,
    solver: &PartialEigen,
    expected: &[f64],
    slack: f64,
) {
    let (eigen, report) = solver.solve(operator).unwrap();
    assert!(report.converged());
    for (found, expected) in eigen.values.iter().zip(expected) {
        assert!((found - expected).abs() <= slack, "{:?}", eigen.values);
    }
    let vectors = eigen.vectors.as_ref();
    let misfit = operator.apply(vectors) - scale_columns::<T, T>(vectors, &eigen.values);
    assert!(misfit.norm_max().widen() <= slack);
    let identity = Mat::<T>::identity(expected.len(), expected.len());
    assert!((multiply(vectors.transpose(), vectors) - identity).norm_max().widen() < 1e4 * T::EPS);
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(40))]

    #[test]
    fn both_ends_of_any_spectrum_with_repeats(size in 1..200_usize, count in 1..14_usize, kind in 0..5, power in -20..20, seed: u64) {
        let (mut random, count, scale) = (Random::new(seed), count.min(size), 10_f64.powi(power));
        let value = |i: usize| scale * match kind {
            0 => random.uniform() - 0.5,
            1 => (4.0 * random.uniform()).floor() / 3.0,
            2 => 0.5_f64.powi(i as i32 / 3),
            3 => f64::from(i < 2),
            _ => 1.0 + 1e-3 * random.uniform(),
        };
        let mut values: Vec<f64> = (0..size).map(value).collect();
        let matrix = symmetric(&values, seed);
        values.sort_by(|a, b| b.total_cmp(a));
        assert_finds(&matrix.as_ref(), &PartialEigen::largest(count), &values[..count], 1e-9 * scale);
        let single: Mat<f32> = scaled(matrix.as_ref(), 1.0);
        assert_finds(&single.as_ref(), &PartialEigen::largest(count), &values[..count], 1e-4 * scale);
        // The smallest of a geometric spectrum differ by less than any polynomial can resolve.
        if kind != 2 {
            values.reverse();
            assert_finds(&matrix.as_ref(), &PartialEigen::smallest(count), &values[..count], 1e-9 * scale);
        }
    }
}

/// The Laplacian of ten separate cycles of 30 vertices, without a matrix.
struct Cycles;

impl Operator<f64> for Cycles {
    fn shape(&self) -> (usize, usize) {
        (300, 300)
    }

    fn apply(&self, block: MatRef<'_, f64>) -> Mat<f64> {
        let beside = |i: usize, step: usize, j| block[(i / 30 * 30 + (i + step) % 30, j)];
        Mat::from_fn(300, block.ncols(), |i, j| {
            block[(i, j)] - 0.5 * (beside(i, 1, j) + beside(i, 29, j))
        })
    }

    fn apply_transpose(&self, block: MatRef<'_, f64>) -> Mat<f64> {
        self.apply(block)
    }
}

#[test]
fn a_tenfold_eigenvalue_is_found_with_and_without_a_matrix() {
    let expected = [&[0.0; 10][..], &[1.0 - (TAU / 30.0).cos(); 3]].concat();
    let sparse =
        Sparse::from_observed(Cycles.apply(Mat::identity(300, 300).as_ref()).as_ref()).unwrap();
    for count in [3, 10, 13] {
        assert_finds(&Cycles, &PartialEigen::smallest(count), &expected[..count], 1e-9);
        assert_finds(
            &sparse,
            &PartialEigen::smallest(count).bounds(0.0, 2.0),
            &expected[..count],
            1e-9,
        );
    }
    assert_finds(&Mat::<f64>::zeros(100, 100).as_ref(), &PartialEigen::largest(2), &[0.0; 2], 0.0);
}

#[test]
fn bad_operators_are_named_and_a_budget_is_kept() {
    let mut matrix: Mat<f64> = Random::new(1).normal_matrix(100, 100);
    let message = |matrix: MatRef<'_, f64>, count| {
        PartialEigen::largest(count).solve(&matrix).unwrap_err().to_string()
    };
    assert!(message(matrix.as_ref(), 2).contains("symmetric"));
    assert!(message(matrix.subcols(0, 9), 2).contains("columns"));
    assert!(message(matrix.as_ref(), 101).contains("from 1 to 100"));
    matrix[(3, 3)] = f64::NAN;
    assert!(matches!(
        PartialEigen::largest(2).solve(&matrix.as_ref()),
        Err(Error::NotFinite { .. })
    ));
    let report = PartialEigen::smallest(2).max_iterations(2).solve(&Cycles).unwrap().1;
    assert_eq!((report.stop, report.iterations), (Stop::IterationLimit, 2));
}
