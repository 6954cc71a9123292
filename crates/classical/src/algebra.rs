//! Small operations on matrices.

use std::ops::Range;

use core_linalg::{
    Mat, MatMut, MatRef, Matrix, Real, Result, factor,
    product::{multiply, scaled},
};

use crate::blocks::{WORK_PER_THREAD, fold};

/// Entries this close to the largest count as tied with it, whatever the rounding.
const TIED: f64 = 0.999;

/// `left`ᵀ · `right`, for tall matrices.
pub(crate) fn cross(left: MatRef<'_, f64>, right: MatRef<'_, f64>) -> Mat<f64> {
    let leaf = (WORK_PER_THREAD / (left.ncols() * right.ncols()).max(1)).max(left.nrows() / 8 + 1);
    let part =
        |rows: Range<usize>| multiply(left.get(rows.clone(), ..).transpose(), right.get(rows, ..));
    fold(0..left.nrows(), leaf, &part, &|sum, next| sum + next)
}

/// `matrix` · `block`. Formed transposed, the product packs the narrow block and only streams the matrix.
pub(crate) fn times_narrow<T: Real>(matrix: MatRef<'_, T>, block: MatRef<'_, f64>) -> Mat<f64> {
    let rows = scaled::<f64, T>(block.transpose(), 1.0);
    scaled(multiply(rows.as_ref(), matrix.transpose()).transpose(), 1.0)
}

/// Multiplies each row of `block` by its entry of `weights`.
pub(crate) fn weigh<T: Real>(block: MatMut<'_, T>, weights: &[f64]) {
    for (row, &weight) in block.row_iter_mut().zip(weights) {
        row.iter_mut().for_each(|value| *value *= T::of(weight));
    }
}

pub(crate) fn largest(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().fold(0.0, f64::max)
}

/// For each column, the sign that makes the first of its largest entries positive.
pub(crate) fn signs(vectors: MatRef<'_, f64>) -> Vec<f64> {
    let sign = |column: core_linalg::faer::ColRef<'_, f64>| {
        let least = TIED * column.norm_max();
        column.iter().find(|value| value.abs() >= least).map_or(1.0, |value| value.signum())
    };
    vectors.col_iter().map(sign).collect()
}

/// The symmetric matrix with this `lower` triangle, each side times its `scales`.
pub(crate) fn symmetric(lower: MatRef<'_, f64>, scales: &[f64]) -> Mat<f64> {
    let entry = |i: usize, j: usize| lower[(i.max(j), i.min(j))] * scales[i] * scales[j];
    Mat::from_fn(scales.len(), scales.len(), entry)
}

/// `matrix` + `ridge` · I.
pub(crate) fn with_ridge(matrix: MatRef<'_, f64>, ridge: f64) -> Mat<f64> {
    let mut sum = matrix.to_owned();
    (0..sum.nrows()).for_each(|i| sum[(i, i)] += ridge);
    sum
}

/// The inverse of a positive definite `matrix`.
pub(crate) fn inverse(matrix: MatRef<'_, f64>) -> Result<Mat<f64>> {
    let root = factor::inverse_cholesky(matrix, 1e-14)?;
    Ok(multiply(root.transpose(), root.as_ref()))
}

/// Turns two columns in their plane.
pub(crate) fn turn_pair(matrix: &mut Mat<f64>, (a, b): (usize, usize), angle: f64) {
    let (sine, cosine) = angle.sin_cos();
    for i in 0..matrix.nrows() {
        let (x, y) = (matrix[(i, a)], matrix[(i, b)]);
        (matrix[(i, a)], matrix[(i, b)]) = (cosine * x + sine * y, cosine * y - sine * x);
    }
}

/// `left` · `right`. faer's own operator would read a process-wide setting, and wake the threads.
pub(crate) fn times(left: impl Matrix<f64>, right: impl Matrix<f64>) -> Mat<f64> {
    multiply(left.as_mat_ref(), right.as_mat_ref())
}
