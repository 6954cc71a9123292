//! From the errors of a fit to a score and a verdict for each sample.

use core_linalg::Real;

use crate::regression::Fit;

/// A sample whose own coefficient is this near to 1 is explained by nothing but itself.
const ALONE: f64 = 1e-3;
/// With this share of its length unexplained a sample is an outlier, however many others are.
const MOSTLY_ERROR: f64 = 0.8;
/// With less it is none: shrinkage alone leaves such errors.
const HARDLY_ERROR: f64 = 0.2;
/// In between, its score must be so far above the median that Gaussian scores would get there in
/// fewer than one data set in this many.
const RARITY: f64 = 10.0;
/// Their standard deviation over their median deviation.
const SPREAD: f64 = 1.4826;

#[derive(Clone, Debug)]
pub(crate) struct Outliers {
    pub(crate) scores: Vec<f64>,
    pub(crate) flagged: Vec<usize>,
    /// The score that is far above the usual.
    pub(crate) cutoff: f64,
}

impl Outliers {
    /// New samples are judged by the `cutoff` of their model, and not by one another.
    pub(crate) fn of<T: Real>(fit: &Fit<T>, cutoff: Option<f64>) -> Self {
        let score = |((error, length), own): ((&f64, &f64), f64)| {
            if 1.0 - own > ALONE { length.min(error / (1.0 - own)) } else { *length }
        };
        let scores: Vec<f64> = fit
            .error_lengths
            .iter()
            .zip(&fit.lengths)
            .zip(fit.own_coefficients())
            .map(score)
            .collect();
        let cutoff = cutoff.unwrap_or_else(|| far_above_usual(&scores));
        Self::scored(scores, &fit.lengths, cutoff)
    }

    pub(crate) fn scored(scores: Vec<f64>, lengths: &[f64], cutoff: f64) -> Self {
        let stands_out = |&index: &usize| {
            scores[index]
                > cutoff.max(HARDLY_ERROR * lengths[index]).min(MOSTLY_ERROR * lengths[index])
        };
        Self { flagged: (0..scores.len()).filter(stands_out).collect(), scores, cutoff }
    }
}

pub(crate) fn far_above_usual(scores: &[f64]) -> f64 {
    let usual = middle(scores.to_vec());
    let spread = SPREAD * middle(scores.iter().map(|score| (score - usual).abs()).collect());
    (usual + spread * (2.0 * (RARITY * scores.len() as f64).ln()).sqrt()).min(f64::MAX)
}

/// The median. Unlike `statistics::median` it counts zeros, which most scores of exact data are.
fn middle(mut values: Vec<f64>) -> f64 {
    let place = (values.len() - 1) / 2;
    *values.select_nth_unstable_by(place, f64::total_cmp).1
}
