//! From the errors of a fit to a score and a verdict for each sample.

use core_linalg::Real;

use crate::regression::Fit;

/// A sample whose own coefficient is this near to 1 is explained by nothing but itself.
const ALONE: f64 = 1e-3;
/// With this share of its length unexplained a sample is an outlier, however many others are.
const MOSTLY_ERROR: f64 = 0.8;
/// With less it is none: shrinkage alone leaves such errors.
const HARDLY_ERROR: f64 = 0.2;
/// In between, its score must be this many median deviations above the median: five standard
/// deviations of Gaussian scores.
const DEVIATIONS: f64 = 7.4;

#[derive(Clone, Debug)]
pub(crate) struct Outliers {
    pub(crate) scores: Vec<f64>,
    pub(crate) flagged: Vec<usize>,
}

impl Outliers {
    pub(crate) fn of<T: Real>(fit: &Fit<T>) -> Self {
        let score = |((error, length), own): ((&f64, &f64), f64)| {
            if 1.0 - own > ALONE { length.min(error / (1.0 - own)) } else { *length }
        };
        let scores =
            fit.error_lengths.iter().zip(&fit.lengths).zip(fit.own_coefficients()).map(score);
        Self::scored(scores.collect(), &fit.lengths)
    }

    pub(crate) fn scored(scores: Vec<f64>, lengths: &[f64]) -> Self {
        let usual = middle(scores.clone());
        let spread = middle(scores.iter().map(|score| (score - usual).abs()).collect());
        let stands_out = |&index: &usize| {
            let (score, length) = (scores[index], lengths[index]);
            score > MOSTLY_ERROR * length
                || score > (HARDLY_ERROR * length).max(usual + DEVIATIONS * spread)
        };
        Self { flagged: (0..scores.len()).filter(stands_out).collect(), scores }
    }
}

/// The median. Unlike `statistics::median` it counts zeros, which most scores of exact data are.
fn middle(mut values: Vec<f64>) -> f64 {
    let place = (values.len() - 1) / 2;
    *values.select_nth_unstable_by(place, f64::total_cmp).1
}
