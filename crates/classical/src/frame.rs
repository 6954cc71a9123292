//! Coordinates in which the samples are safe to multiply.

use std::ops::Range;

use core_linalg::{Error, Mat, MatRef, Missing, Real, Result, binary_scale, check};
use serde::{Deserialize, Serialize};

use crate::{algebra::largest, data::Data, valid};

/// The samples that set a frame.
const FRAME_SAMPLES: usize = 64;

/// The coordinates (x − origin) · factor, in which products neither cancel nor overflow.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Frame {
    pub(crate) origin: Vec<f64>,
    /// Zero hides a feature.
    pub(crate) factors: Vec<f64>,
}

impl Frame {
    pub(crate) fn identity(features: usize) -> Self {
        Self { origin: vec![0.0; features], factors: vec![1.0; features] }
    }

    /// Runs a `pass` in a frame guessed from a few samples, or from all if that overflows.
    pub(crate) fn fitting<R>(
        data: Data<'_>,
        weights: Option<&[f64]>,
        pass: impl Fn(&Self) -> Option<R>,
    ) -> Result<(Self, R)> {
        let (guess, is_flat) = Self::around(data, &spaced(data.samples(), weights));
        if let Some(result) = (!is_flat).then(|| pass(&guess)).flatten() {
            return Ok((guess, result));
        }
        data.check(Missing::Reject)?;
        let frame = Self::around(data, &Vec::from_iter(0..data.samples())).0;
        let result = pass(&frame).ok_or_else(Error::overflow::<f64>)?;
        Ok((frame, result))
    }

    /// Also says whether the `picked` samples are all equal. A constant feature becomes exactly zero.
    fn around(data: Data<'_>, picked: &[usize]) -> (Self, bool) {
        let of_feature = |feature| {
            let first = data.at(picked[0], feature);
            let offsets = picked.iter().map(|&sample| data.at(sample, feature) - first);
            let (mean, extent) = offsets.fold((0.0, 0.0), |(mean, extent), offset| {
                (mean + offset / picked.len() as f64, offset.abs().max(extent))
            });
            (first + mean, extent)
        };
        let (origin, extents): (_, Vec<f64>) = (0..data.features()).map(of_feature).unzip();
        let widest = largest(extents.iter().copied());
        let factor =
            |&extent: &f64| binary_scale(if extent > 0.0 { extent } else { widest }).recip();
        (Self { origin, factors: extents.iter().map(factor).collect() }, widest == 0.0)
    }

    pub(crate) fn features(&self) -> usize {
        self.origin.len()
    }

    pub(crate) fn part(&self, features: Range<usize>) -> Self {
        Self {
            origin: self.origin[features.clone()].into(),
            factors: self.factors[features].into(),
        }
    }

    /// What a step of 1 along a `feature` is in the data's unit.
    pub(crate) fn unit(&self, feature: usize) -> f64 {
        if self.factors[feature] == 0.0 { 0.0 } else { self.factors[feature].recip() }
    }

    /// The samples at these coordinates.
    pub(crate) fn restore<T: Real>(&self, framed: MatRef<'_, f64>) -> Result<Mat<T>> {
        let entry = |i, j| T::of(framed[(i, j)] * self.unit(j) + self.origin[j]);
        check::answer(Mat::from_fn(framed.nrows(), framed.ncols(), entry))
    }

    pub(crate) fn validate(&self) -> Result<usize> {
        valid::list(&self.origin, self.features())?;
        valid::list(&self.factors, self.features())?;
        check::count("the number of features", self.features(), usize::MAX)
    }
}

/// A few samples at equal steps of weight.
fn spaced(samples: usize, weights: Option<&[f64]>) -> Vec<usize> {
    let Some(weights) = weights else {
        return (0..samples).step_by(samples.div_ceil(FRAME_SAMPLES)).collect();
    };
    let step = weights.iter().sum::<f64>() / FRAME_SAMPLES as f64;
    let (mut picked, mut ahead) = (Vec::new(), 0.5 * step);
    for (sample, weight) in weights.iter().enumerate() {
        ahead -= weight;
        while ahead <= 0.0 && picked.len() < FRAME_SAMPLES {
            picked.push(sample);
            ahead += step;
        }
    }
    picked
}
