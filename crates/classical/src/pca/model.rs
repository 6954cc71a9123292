//! The fitted components.

use core_linalg::{
    Dense, Error, Mat, MatRef, Matrix, Missing, Operator, Real, Report, Result, Sparse, Stop,
    check,
    model_file::Model,
    model_methods,
    product::{cast, multiply, scale_columns, scaled},
};
use serde::{Deserialize, Serialize};

use super::{Axes, Keep, Pca, PcaSolver, Problem, Whitening, krylov, missing};
use crate::{
    affine::{expand, project, widened},
    algebra::signs,
    data::Data,
    frame::Frame,
    valid,
};

/// A variance within this many of its roundings is none.
const NULL_ROUNDINGS: f64 = 400.0;

/// Principal components, which map samples to scores and back.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PcaModel {
    pub(crate) frame: Frame,
    /// What 1 in the frame is as a score.
    unit: f64,
    /// Features x components.
    pub(crate) axes: Dense<f64>,
    /// In the frame, as `total` and `noise` are.
    pub(crate) variances: Vec<f64>,
    total: f64,
    /// If samples may have gaps, the variance that each direction has apart from the components.
    noise: Option<f64>,
    freedom: f64,
    whitening: Whitening,
    solver: PcaSolver,
    report: Report,
}

impl PcaModel {
    pub(super) fn new(settings: &Pca, problem: Problem, found: Axes) -> Result<Self> {
        let (freedom, Problem { summary, frame, .. }) = (problem.freedom(), &problem);
        let (values, vectors) = (&found.eigen.values, found.eigen.vectors.as_ref());
        let squares = Vec::from_iter((0..frame.features()).map(|j| summary.square(frame, j, 0.0)));
        // Both the solver and the entries of the input have their rounding.
        let is_real = |&k: &usize| {
            let size: f64 =
                vectors.col(k).iter().zip(&squares).map(|(v, square)| v * v * square).sum();
            values[k] > (NULL_ROUNDINGS * found.noise * values[0]).min(1e-4 * values[0])
                && values[k] > (2.0 * summary.rounding).powi(2) * size
        };
        let mut kept = Vec::from_iter((0..settings.count(&problem, values)).filter(is_real));
        let rank = check::count("the number of directions that vary", kept.len(), usize::MAX)?;
        if let (Keep::Count(count), Whitening::None) = (settings.keep, settings.whiten) {
            kept = (0..count.min(values.len())).collect();
        }
        let axes = Mat::from_fn(frame.features(), kept.len(), |j, k| vectors[(j, kept[k])]);
        let axes: Mat<f64> = scale_columns(axes.as_ref(), &signs(axes.as_ref()));
        let variances = Vec::from_iter(kept.iter().map(|&k| values[k].max(0.0)));
        let rest = (problem.total - variances.iter().sum::<f64>())
            / (frame.features() - kept.len()).max(1) as f64;
        Ok(Self {
            noise: (settings.missing == Missing::Nan)
                .then_some(rest.max(missing::LEAST_NOISE * values[0])),
            axes: Dense::copy_of(axes.as_ref()),
            variances,
            frame: problem.frame,
            unit: problem.unit,
            total: problem.total,
            freedom,
            whitening: settings.whiten,
            solver: found.solver,
            report: Report { rank: Some(rank), ..found.report },
        })
    }

    pub(super) fn with_stop(self, stop: Stop) -> Self {
        Self { report: Report { stop, ..self.report }, ..self }
    }

    /// The orthonormal axes, a component a row, by falling variance. In each, the first of the
    /// largest entries is positive.
    pub fn components(&self) -> MatRef<'_, f64> {
        self.axes.view().transpose()
    }

    /// The sample variance along each component.
    pub fn variances(&self) -> Vec<f64> {
        self.variances.iter().map(|variance| variance * self.unit * self.unit).collect()
    }

    /// Each component's share of the whole variance.
    pub fn variance_ratios(&self) -> Vec<f64> {
        self.variances.iter().map(|variance| variance / self.total).collect()
    }

    /// The singular values of the centred data.
    pub fn singular_values(&self) -> Vec<f64> {
        self.variances.iter().map(|variance| (variance * self.freedom).sqrt() * self.unit).collect()
    }

    /// What is taken off each feature.
    pub fn mean(&self) -> &[f64] {
        &self.frame.origin
    }

    /// What each feature is then divided by: 1, or after standardising its deviation. That of a
    /// constant feature is 0, and it is left out.
    pub fn scales(&self) -> Vec<f64> {
        (0..self.frame.features()).map(|j| self.frame.unit(j) / self.unit).collect()
    }

    /// The solver that gave the answer.
    pub fn solver(&self) -> PcaSolver {
        self.solver
    }

    /// How it ended. The rank counts the components with variance.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// The scores: samples x components, or after ZCA samples x features. If the model takes missing
    /// entries, each is first replaced by its expected value.
    ///
    /// # Errors
    ///
    /// The samples are empty, are not finite or have another number of features.
    pub fn transform<T: Real>(&self, samples: impl Matrix<T>) -> Result<Mat<T>> {
        let data = Data::unseen(samples.as_mat_ref(), self.frame.features())?;
        let scores = match self.filled(data)? {
            Some(filled) => {
                let scores = multiply(filled.as_ref(), self.axes.view());
                check::answer(scale_columns(scores.as_ref(), &self.gains()))?
            }
            None => project(data, &self.frame, self.axes.view(), &self.gains())?,
        };
        Ok(self.turned(scores))
    }

    /// [`transform`](Self::transform) for sparse samples, whose absent entries are zero.
    ///
    /// # Errors
    ///
    /// As for `transform`.
    pub fn transform_sparse<T: Real>(&self, samples: &Sparse<T>) -> Result<Mat<T>> {
        let (Frame { origin, factors }, axes) = (&self.frame, self.axes.view());
        check::size("the number of features", samples.shape().1, origin.len())?;
        let weights = Mat::from_fn(axes.nrows(), axes.ncols(), |j, k| axes[(j, k)] * factors[j]);
        let shift =
            multiply(MatRef::from_row_major_slice(origin, 1, origin.len()), weights.as_ref());
        let (raw, gains) = (krylov::checked(samples)?.apply(weights.as_ref()), self.gains());
        let score = |i, k| T::of((raw[(i, k)] - shift[(0, k)]) * gains[k]);
        Ok(self.turned(check::answer(Mat::from_fn(raw.nrows(), raw.ncols(), score))?))
    }

    /// The samples in the span of the components that have these `scores`.
    ///
    /// # Errors
    ///
    /// They are empty, are not finite or are not as many as `transform` gives.
    pub fn inverse_transform<T: Real>(&self, scores: impl Matrix<T>) -> Result<Mat<T>> {
        let inverses = Vec::from_iter(self.gains().into_iter().map(f64::recip));
        let patterns: Mat<f64> = scale_columns(self.axes.view(), &inverses);
        if self.whitening != Whitening::Zca {
            return expand(scores.as_mat_ref(), patterns.as_ref(), &self.frame);
        }
        let scores =
            multiply(widened(scores.as_mat_ref(), patterns.nrows())?.as_ref(), self.axes.view());
        check::answer(cast(expand(scores.as_ref(), patterns.as_ref(), &self.frame)?))
    }

    /// Each sample's distance from the span of the components, in the unit of unwhitened scores.
    ///
    /// # Errors
    ///
    /// As for [`transform`](Self::transform).
    pub fn reconstruction_errors<T: Real>(&self, samples: impl Matrix<T>) -> Result<Vec<f64>> {
        let data = Data::unseen(samples.as_mat_ref(), self.frame.features())?;
        let mut rest = self.filled(data)?.unwrap_or_else(|| data.copy(&self.frame));
        rest -= multiply(multiply(rest.as_ref(), self.axes.view()).as_ref(), self.components());
        let rest = crate::affine::finite(rest, data)?;
        Ok(rest.row_iter().map(|row| row.norm_l2() * self.unit).collect())
    }

    model_methods!();

    /// From a coordinate along each axis to its score.
    pub(crate) fn gains(&self) -> Vec<f64> {
        let gain = |variance: &f64| match self.whitening {
            Whitening::None => self.unit,
            _ => variance.sqrt().recip(),
        };
        self.variances.iter().map(gain).collect()
    }

    fn turned<T: Real>(&self, scores: Mat<T>) -> Mat<T> {
        match self.whitening {
            Whitening::Zca => multiply(scores.as_ref(), scaled(self.components(), 1.0).as_ref()),
            _ => scores,
        }
    }

    /// The samples in the frame with their gaps filled, if they may have and do have any.
    fn filled(&self, data: Data<'_>) -> Result<Option<Mat<f64>>> {
        let Some(noise) = self.noise else { return Ok(None) };
        if data.check(Missing::Nan)? == 0 {
            return Ok(None);
        }
        let lengths = Vec::from_iter(self.variances.iter().map(|v| (v - noise).max(0.0).sqrt()));
        let loadings: Mat<f64> = scale_columns(self.axes.view(), &lengths);
        missing::filled(data.copy(&self.frame), loadings.as_ref(), noise).map(Some)
    }
}

impl Model for PcaModel {
    const KIND: &'static str = "pca";
    type Scalar = f64;

    fn validate(&self) -> Result<()> {
        valid::list(&self.variances, valid::rows(&self.axes, self.frame.validate()?)?)?;
        if self.variances.iter().any(|&variance| variance < 0.0) {
            return Err(Error::Numerical("a variance is negative".into()));
        }
        let mut figures = [self.unit, self.total, self.freedom].into_iter().chain(self.noise);
        figures.try_for_each(|figure| check::positive("a scale", figure).map(drop))
    }
}
