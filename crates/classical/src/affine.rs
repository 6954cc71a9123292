//! The linear maps that all models come down to.

use core_linalg::{
    Dense, Error, Mat, MatRef, Missing, Real, Result,
    faer::{Accum, MatMut, reborrow::ReborrowMut},
    product::{multiply, multiply_into, scaled},
};
use serde::{Deserialize, Serialize};

use crate::{
    blocks::{block_samples, for_blocks},
    data::Data,
    frame::Frame,
    valid,
};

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
