use core_linalg::{Mat, MatRef, Operator, PartialSvd, Real, Stop, product::scaled};
use proptest::prelude::*;

use crate::{assert_orthonormal, with_spectrum};

fn finds<T: Real>(rows: usize, columns: usize, values: &[f64], count: usize, scale: f64) {
    let matrix: Mat<T> = scaled(with_spectrum(rows, columns, values, 5).as_ref(), scale);
    let (svd, report) = PartialSvd::new(count).solve(&matrix.as_ref()).unwrap();
    assert!(report.converged() && svd.values.len() == count);
    for (j, found) in svd.values.iter().enumerate() {
        let planted = values.get(j).unwrap_or(&0.0);
        assert!((found / scale - planted).abs() < 10.0 * T::EXACT_ENOUGH, "{found} for {planted}");
    }
    assert_orthonormal(svd.left.as_ref(), T::EXACT_ENOUGH);
    assert_orthonormal(svd.right.as_ref(), T::EXACT_ENOUGH);
}

#[test]
fn repeated_values_are_all_found() {
    let values: Vec<f64> = (0..100).map(|i| if i < 6 { 2.0 } else { 1.0 / f64::from(i) }).collect();
    finds::<f64>(300, 200, &values, 7, 1.0);
    finds::<f32>(200, 300, &values, 7, 1e25);
}

#[test]
fn a_flat_spectrum_converges() {
    let values: Vec<f64> = (0..300).map(|i| 2.0 - f64::from(i) / 300.0).collect();
    finds::<f64>(600, 300, &values, 3, 1e-170);
}

/// diag(1, 1/2, 1/3, ...), too large to store.
struct Harmonic;

impl Operator<f64> for Harmonic {
    fn shape(&self) -> (usize, usize) {
        (20_000, 20_000)
    }

    fn apply(&self, block: MatRef<'_, f64>) -> Mat<f64> {
        Mat::from_fn(block.nrows(), block.ncols(), |i, j| block[(i, j)] / (i + 1) as f64)
    }

    fn apply_transpose(&self, block: MatRef<'_, f64>) -> Mat<f64> {
        self.apply(block)
    }
}

#[test]
fn an_operator_needs_no_matrix() {
    let (svd, _) = PartialSvd::new(3).solve(&Harmonic).unwrap();
    assert!(
        (svd.values[2] - 1.0 / 3.0).abs() < 1e-12 && (svd.right[(2, 2)].abs() - 1.0).abs() < 1e-9
    );
    let (_, report) =
        PartialSvd::new(3).tolerance(1e-30).max_iterations(1).solve(&Harmonic).unwrap();
    assert_eq!(report.stop, Stop::IterationLimit);
    let error = PartialSvd::new(0).solve(&Harmonic).unwrap_err();
    assert_eq!(
        error.to_string(),
        "rank is 0, but must be from 1 to 20000 for a 20000 x 20000 matrix"
    );
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(150))]

    /// faer's own solver panics up to 64 rows.
    #[test]
    fn small_and_deficient_matrices_work(rows in 1..80_usize, columns in 1..80_usize, rank in 0..80_usize, count in 1..12_usize) {
        let most = rows.min(columns);
        let values: Vec<f64> = (0..rank.min(most)).map(|i| 1.0 / (1 + i / 2) as f64).collect();
        finds::<f64>(rows, columns, &values, count.min(most), 1.0);
        finds::<f32>(rows, columns, &values, count.min(most), 1.0);
    }
}
