//! The mean and spread of each feature.

use std::ops::Range;

use core_linalg::{Error, Mat, MatRef, Result, Sparse, binary_scale};

use super::{
    Weights,
    pass::{Roles, weighted_block},
};
use crate::{
    algebra::largest,
    blocks::{fold, runs},
    data::Data,
    frame::Frame,
};

/// The features and samples of a block.
const BLOCK: (usize, usize) = (512, 64);

#[derive(Clone, Debug)]
pub(crate) struct Summary {
    /// The number of samples, or the sum of their weights.
    pub(crate) weight: f64,
    pub(crate) mean: Vec<f64>,
    /// The root mean square about the mean.
    pub(crate) deviations: Vec<f64>,
    /// The relative rounding of the input.
    pub(crate) rounding: f64,
}

impl Summary {
    pub(crate) fn of(data: Data<'_>, weights: &Weights<'_>) -> Result<Self> {
        let pass = |frame: &Frame| {
            let of_features = |features: Range<usize>| {
                sums(data.part(features.clone()), &frame.part(features), weights.roles())
            };
            let sums =
                fold(0..data.features(), BLOCK.0, &of_features, &|low, high| [low, high].concat());
            sums.iter().all(|sums| sums[1].is_finite()).then_some(sums)
        };
        let (frame, sums) = Frame::fitting(data, weights.values, pass)?;
        let weight = weights.total;
        let of_feature = |(j, [sum, squares]): (usize, [f64; 2])| {
            let variance = (squares / weight - (sum / weight).powi(2)).max(0.0);
            (frame.origin[j] + sum / weight * frame.unit(j), variance.sqrt() * frame.unit(j))
        };
        let (mean, deviations) = sums.into_iter().enumerate().map(of_feature).unzip();
        Ok(Self { weight, mean, deviations, rounding: data.rounding() })
    }

    /// Of the rows of `transposed`.
    pub(crate) fn of_sparse(transposed: &Sparse<f64>, rounding: f64) -> Self {
        let weight = transposed.shape().1 as f64;
        let of_feature = |feature| {
            let values = transposed.row(feature).1;
            let unit = binary_scale(largest(values.iter().map(|value| value.abs())));
            let mean = values.iter().map(|value| value / unit).sum::<f64>() / weight;
            let stored: f64 = values.iter().map(|value| (value / unit - mean).powi(2)).sum();
            let absent = (weight - values.len() as f64) * mean * mean;
            (mean * unit, ((stored + absent) / weight).sqrt() * unit)
        };
        let (mean, deviations) = (0..transposed.shape().0).map(of_feature).unzip();
        Self { weight, mean, deviations, rounding }
    }

    /// Whether a feature varies by more than its rounding.
    pub(crate) fn varies(&self, feature: usize) -> bool {
        self.deviations[feature] > self.rounding * self.mean[feature].abs()
    }

    pub(crate) fn varying(&self) -> usize {
        (0..self.mean.len()).filter(|&feature| self.varies(feature)).count()
    }

    pub(crate) fn check_spread(&self) -> Result<()> {
        if self.weight < 2.0 {
            let name = "the number of samples, or the sum of their weights,";
            return Err(Error::parameter(name, self.weight, "at least 2"));
        }
        core_linalg::check::count("the number of features that vary", self.varying(), usize::MAX)?;
        Ok(())
    }

    /// The frame in which each feature that varies has the sample variance 1.
    pub(crate) fn standardized(&self) -> Frame {
        let unbiased = (1.0 - self.weight.recip()).sqrt();
        let factor = |j| if self.varies(j) { unbiased / self.deviations[j] } else { 0.0 };
        Frame { origin: self.mean.clone(), factors: (0..self.mean.len()).map(factor).collect() }
    }

    /// A frame with one unit for all features, at the mean if it is `centred`. Also that unit.
    pub(crate) fn uniform(&self, centred: bool) -> (Frame, f64) {
        let origin = if centred { self.mean.clone() } else { vec![0.0; self.mean.len()] };
        let offsets = self.mean.iter().zip(&origin).map(|(mean, origin)| (mean - origin).abs());
        let unit = binary_scale(largest(offsets.chain(self.deviations.iter().copied())));
        (Frame { factors: vec![unit.recip(); origin.len()], origin }, unit)
    }

    /// The mean square of a `feature` in a `frame`, about `origin`.
    pub(crate) fn square(&self, frame: &Frame, feature: usize, origin: f64) -> f64 {
        let parts = [self.mean[feature] - origin, self.deviations[feature]];
        parts.iter().map(|part| (part * frame.factors[feature]).powi(2)).sum()
    }

    /// The mean squared length of a sample in a `frame`.
    pub(crate) fn total(&self, frame: &Frame) -> f64 {
        frame.origin.iter().enumerate().map(|(j, &origin)| self.square(frame, j, origin)).sum()
    }
}

/// Each feature's sum and sum of squares.
fn sums(data: Data<'_>, frame: &Frame, roles: Roles<'_>) -> Vec<[f64; 2]> {
    let features = data.features();
    let length = BLOCK.0 * BLOCK.1 / features;
    let of_samples = |samples| {
        let (mut totals, mut buffer) = (Mat::zeros(features, 2), Vec::new());
        for run in runs(samples, length) {
            let block = weighted_block::<f64>(data, run, frame, roles, &mut buffer, &mut totals);
            add_squares(block, totals.col_as_slice_mut(1));
        }
        totals
    };
    let totals = fold(0..data.samples(), 16 * length, &of_samples, &|low, high| low + high);
    (0..features).map(|j| [totals[(j, 0)], totals[(j, 1)]]).collect()
}

fn add_squares(block: MatRef<'_, f64>, squares: &mut [f64]) {
    match block.try_as_row_major() {
        Some(rows) => rows.row_iter().for_each(|row| {
            squares.iter_mut().zip(row.as_slice()).for_each(|(sum, value)| *sum += value * value);
        }),
        None => squares
            .iter_mut()
            .zip(block.col_iter())
            .for_each(|(sum, c)| *sum += c.squared_norm_l2()),
    }
}
