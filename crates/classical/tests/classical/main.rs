//! Tests of classical against closed forms, optimality conditions and planted answers.
#![expect(clippy::unwrap_used, reason = "a test's helpers may panic")]

mod cca;
mod factors;
mod ica;
mod kernels;
mod lda;
mod pca;
mod saved;
mod streams;

use classical::{Mat, MatRef, Real};
use core_linalg::{
    factor,
    product::{scale_columns, scaled},
    random::Random,
};

/// The rows (3, 0), (−3, 0), (0, 1) and (0, −1), so many times over, times `scale` plus `offset`.
fn cross<T: Real>(repeats: usize, scale: f64, offset: f64) -> Mat<T> {
    let rows = [[3.0, 0.0], [-3.0, 0.0], [0.0, 1.0], [0.0, -1.0]];
    Mat::from_fn(4 * repeats, 2, |i, j| T::of(scale * rows[i % 4][j] + offset))
}

/// Entry `i` of column `k` of a Hadamard matrix.
fn hadamard(i: usize, k: usize) -> f64 {
    if (i & k).count_ones().is_multiple_of(2) { 1.0 } else { -1.0 }
}

fn normal(rows: usize, columns: usize, seed: u64) -> Mat<f64> {
    Random::new(seed).normal_matrix(rows, columns)
}

fn centred(matrix: MatRef<'_, f64>) -> Mat<f64> {
    let means =
        Vec::from_iter(matrix.col_iter().map(|column| column.sum() / matrix.nrows() as f64));
    Mat::from_fn(matrix.nrows(), matrix.ncols(), |i, j| matrix[(i, j)] - means[j])
}

fn covariance(a: &Mat<f64>, b: &Mat<f64>) -> Mat<f64> {
    scaled(
        (centred(a.as_ref()).transpose() * centred(b.as_ref())).as_ref(),
        (a.nrows() as f64 - 1.0).recip(),
    )
}

fn identity(size: usize) -> Mat<f64> {
    Mat::identity(size, size)
}

/// Centred data with these singular `values`, and its axes as columns.
fn planted((samples, features): (usize, usize), values: &[f64], seed: u64) -> (Mat<f64>, Mat<f64>) {
    let left =
        factor::qr(centred(normal(samples, values.len(), seed).as_ref()).as_ref()).unwrap().q;
    let right = factor::qr(normal(features, values.len(), !seed).as_ref()).unwrap().q;
    (scale_columns::<f64, f64>(left.as_ref(), values) * right.transpose(), right)
}

#[track_caller]
fn assert_near(found: &[f64], expected: &[f64], share: f64) {
    let is_near = found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= share * b.abs());
    assert!(is_near && found.len() == expected.len(), "{found:?} for {expected:?}");
}

#[track_caller]
fn assert_small(difference: Mat<f64>, most: f64) {
    assert!(
        difference.is_all_finite() && difference.norm_max() <= most,
        "off by {:e}",
        difference.norm_max()
    );
}
