//! Fisher's directions, and the Gaussian classifier on them.

use core_linalg::{
    Dense, Mat, MatRef, Real, Result, check,
    factor::{self, Svd},
    product::{multiply, scaled},
};
use serde::{Deserialize, Serialize};

use crate::algebra::times;
use crate::{algebra::weigh, valid};

/// A direction whose class means spread less than this, beside the first, is rounding.
const NO_SPREAD: f64 = 1e-7;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Classifier {
    labels: Vec<usize>,
    /// The scores of the class means: classes x directions.
    centres: Dense<f64>,
    log_priors: Vec<f64>,
    /// For the directions that are kept.
    ratios: Vec<f64>,
}

impl Classifier {
    /// From L⁻¹ for the covariance L·Lᵀ within classes, and the centred class `means`, a row each.
    /// `sizes` has each class's label and weight. Also returns the directions, a column each.
    pub(crate) fn new(
        whitening: MatRef<'_, f64>,
        means: MatRef<'_, f64>,
        sizes: &[(usize, f64)],
        components: Option<usize>,
    ) -> Result<(Self, Mat<f64>)> {
        let most = (sizes.len() - 1).min(means.ncols());
        let kept =
            check::count("the number of components", components.unwrap_or(most), sizes.len() - 1)?;
        let total: f64 = sizes.iter().map(|size| size.1).sum();
        let mut between = multiply(means, whitening.transpose());
        weigh(between.as_mut(), &Vec::from_iter(sizes.iter().map(|size| (size.1 / total).sqrt())));
        let Svd { values, right, .. } = factor::svd(between.as_ref())?;
        let rank = values[..most].iter().filter(|&&value| value > NO_SPREAD * values[0]).count();
        let directions = multiply(
            whitening.transpose(),
            right.subcols(0, rank.max(components.map_or(1, |_| kept.min(most)))),
        );

        // The first class that lies farthest out has a negative score, whatever the coordinates.
        let signs = Vec::from_iter(
            crate::algebra::signs(times(means, &directions).as_ref()).iter().map(|sign| -sign),
        );
        let directions: Mat<f64> = core_linalg::product::scale_columns(directions.as_ref(), &signs);
        let sum = values.iter().map(|value| value * value).sum::<f64>().max(f64::MIN_POSITIVE);
        let classifier = Self {
            labels: sizes.iter().map(|size| size.0).collect(),
            centres: Dense::product(means, directions.as_ref()),
            log_priors: sizes.iter().map(|size| (size.1 / total).ln()).collect(),
            ratios: values[..kept.min(directions.ncols())]
                .iter()
                .map(|value| value * value / sum)
                .collect(),
        };
        Ok((classifier, directions))
    }

    pub(crate) fn classes(&self) -> &[usize] {
        &self.labels
    }

    pub(crate) fn ratios(&self) -> &[f64] {
        &self.ratios
    }

    /// The log of each class's chance, up to a constant: classes x samples.
    fn evidence<T: Real>(&self, scores: MatRef<'_, T>) -> Mat<f64> {
        let centres = self.centres.view();
        let mut evidence = multiply(centres, scaled::<T, f64>(scores, 1.0).transpose());
        for (class, row) in evidence.row_iter_mut().enumerate() {
            let constant = self.log_priors[class] - 0.5 * centres.row(class).squared_norm_l2();
            row.iter_mut().for_each(|value| *value += constant);
        }
        evidence
    }

    pub(crate) fn labels_of<T: Real>(&self, scores: MatRef<'_, T>) -> Vec<usize> {
        let evidence = self.evidence(scores);
        let best = |i| {
            let better =
                |best, next| if evidence[(next, i)] > evidence[(best, i)] { next } else { best };
            self.labels[(1..self.labels.len()).fold(0, better)]
        };
        (0..scores.nrows()).map(best).collect()
    }

    pub(crate) fn probabilities<T: Real>(&self, scores: MatRef<'_, T>) -> Mat<T> {
        let mut evidence = self.evidence(scores);
        for sample in 0..scores.nrows() {
            let logs = evidence.col_as_slice_mut(sample);
            let top = logs.iter().copied().fold(f64::NEG_INFINITY, f64::max);
            let total: f64 = logs.iter().map(|log| (log - top).exp()).sum();
            logs.iter_mut().for_each(|log| *log = (*log - top).exp() / total);
        }
        scaled(evidence.transpose(), 1.0)
    }

    pub(crate) fn validate(&self, directions: usize) -> Result<()> {
        valid::shape(&self.centres, (self.labels.len(), directions))?;
        valid::list(&self.log_priors, self.labels.len())?;
        check::count("the number of components", self.ratios.len(), directions).map(drop)
    }
}

/// The methods of a model with a `classifier` and a map to its `scores`.
macro_rules! classifier_methods {
    () => {
        /// The different labels, rising.
        pub fn classes(&self) -> &[usize] {
            self.classifier.classes()
        }

        /// Each direction's share of the variance between the classes.
        pub fn variance_ratios(&self) -> &[f64] {
            self.classifier.ratios()
        }

        /// The scores: samples x components. Within a class each has about the variance 1.
        ///
        /// # Errors
        ///
        /// The samples are empty, are not finite or have another number of features.
        pub fn transform<T: Real>(&self, samples: impl Matrix<T>) -> Result<Mat<T>> {
            Ok(self
                .scores
                .apply(samples.as_mat_ref())?
                .subcols(0, self.variance_ratios().len())
                .to_owned())
        }

        /// The most likely label of each sample, by all directions, however many are kept.
        ///
        /// # Errors
        ///
        /// As for [`transform`](Self::transform).
        pub fn predict<T: Real>(&self, samples: impl Matrix<T>) -> Result<Vec<usize>> {
            Ok(self.classifier.labels_of(self.scores.apply(samples.as_mat_ref())?.as_ref()))
        }

        /// The chance of each of the [`classes`](Self::classes): samples x classes.
        ///
        /// # Errors
        ///
        /// As for [`transform`](Self::transform).
        pub fn probabilities<T: Real>(&self, samples: impl Matrix<T>) -> Result<Mat<T>> {
            Ok(self.classifier.probabilities(self.scores.apply(samples.as_mat_ref())?.as_ref()))
        }
    };
}

pub(crate) use classifier_methods;
