//! The starting point: the answer if every error had one size e.
//!
//! The loss is then a multiple of the sum of squares. If the rows of BᵀX are orthogonal, as they
//! are for D = X, each is shrunk on its own, and e is the size that this leaves.

use core_linalg::{
    Real,
    statistics::median,
    threshold::{Accuracy, Thresholder},
};

use super::{ErrorModel, Problem, problem::Atoms};

/// A sample that cannot represent itself pulls no harder for being long, so past this multiple of
/// the median its length is ignored.
const LONGEST: f64 = 3.0;
/// e settles to a few per cent in this many rounds.
const ROUNDS: usize = 50;

pub(super) struct Guess {
    /// e.
    pub(super) error: f64,
    /// The size of the singular values of W where they fade out, which sets the first penalty.
    pub(super) scale: f64,
    /// W, and its multiplier, are BᵀX with each sample cut to `limit`, and each row times its
    /// entry of `fit` or `multiplier`.
    pub(super) limit: f64,
    pub(super) fit: Vec<f64>,
    pub(super) multiplier: Vec<f64>,
    /// How much the objective moves, over its size, when W moves by its own rounding over ε.
    pub(super) sensitivity: f64,
    strengths: Vec<f64>,
}

impl Guess {
    pub(super) fn new<T: Real>(problem: &Problem<'_, T>, lambda: f64) -> Self {
        let is_own = matches!(problem.atoms, Atoms::Own);
        let limit = match median(&problem.lengths) {
            Some(usual) if !is_own && problem.errors != ErrorModel::Gaussian => LONGEST * usual,
            _ => f64::INFINITY,
        };
        let (mut strengths, outside) =
            if is_own { (problem.gains.clone(), 0.0) } else { problem.capped_strengths(limit) };
        strengths.iter_mut().for_each(|strength| *strength = strength.max(1e-150));
        let rows = || strengths.iter().zip(&problem.gains);
        let left_by = |error: f64| {
            let misses =
                rows().map(|(strength, gain)| strength.min(error / (lambda * gain)).powi(2));
            ((outside + misses.sum::<f64>()) / problem.error_terms()).sqrt()
        };
        // Below this every row is kept, and a smaller e would only make the penalties huge.
        let least =
            rows().map(|(strength, gain)| lambda * gain * strength).fold(f64::MAX, f64::min);
        let all = left_by(f64::INFINITY);
        let error = match problem.errors {
            ErrorModel::Gaussian => 0.5,
            _ => (0..ROUNDS).fold(all, |error, _| left_by(error)).max(least.min(all)),
        };

        let pull = |strength: &f64, gain: &f64| lambda * gain * strength / error;
        let fit: Vec<f64> =
            rows().map(|(s, gain)| (1.0 - pull(s, gain).recip()).max(0.0) / gain).collect();
        let last = fit.iter().rposition(|&kept| kept > 0.0).unwrap_or(0);
        let (strength, gain) = (strengths[last], problem.gains[last]);
        let smallest = rows().map(|(strength, gain)| strength / gain).fold(f64::MAX, f64::min);
        let scale = (error / (lambda * gain * gain)).min(strength / gain).max(smallest);

        let nuclear_norm: f64 =
            fit.iter().zip(&strengths).map(|(fit, strength)| fit * strength).sum();
        let slope = lambda * problem.error_terms().sqrt() * problem.norm();
        Self {
            error,
            scale,
            limit,
            fit,
            multiplier: rows().map(|(s, gain)| pull(s, gain).min(1.0) / s).collect(),
            sensitivity: slope / nuclear_norm.max(scale),
            strengths,
        }
    }

    /// A thresholder that expects W + Y/μ, with `count` columns.
    pub(super) fn thresholder<W: Real>(
        &self,
        count: usize,
        penalty: f64,
        seed: u64,
    ) -> Thresholder<W> {
        let value = |i: usize| (self.fit[i] + self.multiplier[i] / penalty) * self.strengths[i];
        let mut values: Vec<f64> = (0..self.fit.len()).map(value).collect();
        values.sort_by(|a, b| b.total_cmp(a));
        let mut thresholder = Thresholder::new(values.len(), count, Accuracy::Tracking, seed);
        thresholder.expect_orthogonal_rows(values);
        thresholder
    }
}
