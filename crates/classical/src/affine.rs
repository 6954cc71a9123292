//! The linear maps that all models come down to.

use core_linalg::{
    Dense, Error, Mat, MatRef, Matrix, Missing, Real, Result, factor,
    faer::{Accum, MatMut, reborrow::ReborrowMut},
    product::{multiply, multiply_into, scaled},
};
use serde::{Deserialize, Serialize};

use crate::{
    data::{Data, Frame, block_samples, for_blocks},
    valid,
};

/// Entries this close to the largest count as tied with it, whatever the rounding.
const TIED: f64 = 0.999;

/// From samples to scores: their coordinates in a frame, times `weights` (features x scores).
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Affine {
    pub(crate) frame: Frame,
    pub(crate) weights: Dense<f64>,
}

impl Affine {
    pub(crate) fn new(frame: Frame, weights: MatRef<'_, f64>) -> Self {
        Self { frame, weights: Dense::copy_of(weights) }
    }

    pub(crate) fn apply<T: Real>(&self, samples: MatRef<'_, T>) -> Result<Mat<T>> {
        let data = Data::unseen(samples, self.frame.features())?;
        project(data, &self.frame, self.weights.view(), &[])
    }

    /// The weights of the features in their own units, a score a row.
    pub(crate) fn directions(&self) -> Mat<f64> {
        let weights = self.weights.view();
        Mat::from_fn(weights.ncols(), weights.nrows(), |k, j| {
            weights[(j, k)] * self.frame.factors[j]
        })
    }

    /// Returns the number of scores.
    pub(crate) fn validate(&self) -> Result<usize> {
        valid::rows(&self.weights, self.frame.validate()?)
    }
}

/// `data` in a `frame`, times `weights`, with the first columns times their `scales`.
pub(crate) fn project<T: Real>(
    data: Data<'_>,
    frame: &Frame,
    weights: MatRef<'_, f64>,
    scales: &[f64],
) -> Result<Mat<T>> {
    let (weights, mut scores): (Mat<T>, _) =
        (scaled(weights, 1.0), Mat::zeros(data.samples(), weights.ncols()));
    let fill = |first: usize, mut out: MatMut<'_, T>| {
        let mut buffer = Vec::new();
        let block = data.read(first..first + out.nrows(), frame, &mut buffer);
        multiply_into(out.rb_mut(), Accum::Replace, block.as_ref(), weights.as_ref());
        for (column, scale) in out.col_iter_mut().zip(scales) {
            column.iter_mut().for_each(|value| *value = T::of(value.widen() * scale));
        }
    };
    for_blocks(scores.as_mut(), 0, block_samples(data.features()), &fill);
    finite(scores, data)
}

/// Hands on a result, or names the entry of `data` that has spoilt it.
pub(crate) fn finite<T: Real>(result: Mat<T>, data: Data<'_>) -> Result<Mat<T>> {
    if result.is_all_finite() {
        return Ok(result);
    }
    data.check(Missing::Reject)?;
    Err(Error::overflow::<T>())
}

/// The samples whose coordinates in a `frame` are `scores` · `patterns`ᵀ.
pub(crate) fn expand<T: Real>(
    scores: MatRef<'_, T>,
    patterns: MatRef<'_, f64>,
    frame: &Frame,
) -> Result<Mat<T>> {
    frame.restore(
        multiply(widened(scores, patterns.ncols())?.as_ref(), patterns.transpose()).as_ref(),
    )
}

/// A checked copy of so many scores of each sample.
pub(crate) fn widened<T: Real>(scores: MatRef<'_, T>, count: usize) -> Result<Mat<f64>> {
    core_linalg::check::size("the number of scores", scores.ncols(), count)?;
    Data::new(scores)?.check(Missing::Reject)?;
    Ok(scaled(scores, 1.0))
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
