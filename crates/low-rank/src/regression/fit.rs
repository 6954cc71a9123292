//! The answer in the caller's unit, put together from what a solver leaves and measured afresh.

use core_linalg::{
    Dense, Error, Mat, MatMut, Real, Report, Result,
    faer::Accum,
    panel,
    product::{multiply, multiply_into, scale_columns},
    prox,
    threshold::Factors,
};
use rayon::prelude::*;

use super::{ErrorModel, Problem, problem::Atoms};

/// What a solver leaves, in the solvers' units.
pub(super) struct Solution {
    /// The SVD of W.
    pub(super) factors: Factors<f64>,
    pub(super) proof: Proof,
    pub(super) report: Report,
}

/// Why W is the answer.
#[derive(Clone, Copy)]
pub(super) enum Proof {
    /// It has a closed form.
    Formula,
    /// It has a closed form, whose only errors are what lies outside the dictionary's span.
    NoError,
    /// No objective is below `value`. Errors within `accuracy` times their sample are none.
    Bound { value: f64, accuracy: f64 },
}

/// X = DZ + E, with samples as columns.
pub(crate) struct Fit<T> {
    /// The SVD of Z.
    pub(crate) coefficients: Factors<f64>,
    /// DZ is this times the transposed right factor of Z.
    pub(crate) image: Mat<f64>,
    /// DZ.
    pub(crate) corrected: Dense<T>,
    pub(crate) error: Dense<T>,
    /// The length of each column of X, and of E.
    pub(crate) lengths: Vec<f64>,
    pub(crate) error_lengths: Vec<f64>,
    /// Whether D is X.
    is_own: bool,
    pub(crate) errors: ErrorModel,
    pub(crate) lambda: Option<f64>,
    pub(crate) report: Report,
}

impl<T: Real> Fit<T> {
    pub(super) fn assemble(
        problem: &Problem<'_, T>,
        Solution { mut factors, proof, mut report }: Solution,
        lambda: Option<f64>,
    ) -> Result<Self> {
        let turned: Mat<f64> = scale_columns(factors.left.view().transpose(), &problem.gains);
        let weighted: Mat<f64> = scale_columns(turned.transpose(), &factors.values);
        let image = multiply(problem.basis(), weighted.as_ref());
        let ([corrected, error], columns) = split(problem, &image, &factors.right, proof);

        let loss: f64 = columns.iter().map(|column| column.loss).sum();
        let price =
            lambda.filter(|_| loss > 0.0).map_or(0.0, |lambda| problem.inner_lambda(lambda));
        let objective = factors.values.iter().sum::<f64>() + price * loss;
        report.rank = Some(factors.values.len());
        report.objective = Some(objective * problem.answer_unit());
        report.gap = Some(match proof {
            // Rounded up, so that the bound can be had back from it.
            Proof::Bound { value, .. } if objective > value => {
                (1.0 - value / objective + f64::EPSILON).min(1.0)
            }
            _ => 0.0,
        });

        factors.values.iter_mut().for_each(|value| *value *= problem.answer_unit());
        let fits_type = factors.values.iter().all(|&value| T::of(value).is_finite());
        if !fits_type || columns.iter().any(|column| !column.is_finite) {
            return Err(Error::overflow::<T>());
        }
        let rotation = match problem.atoms {
            Atoms::Identity => problem.basis(),
            _ => problem.dictionary.svd.right.view(),
        };
        let left = Dense::product(rotation, factors.left.view());
        Ok(Self {
            coefficients: Factors { left, ..factors },
            image: image * problem.unit,
            corrected,
            error,
            lengths: problem.lengths.iter().map(|length| length * problem.unit).collect(),
            error_lengths: columns.iter().map(|column| column.length * problem.unit).collect(),
            is_own: matches!(problem.atoms, Atoms::Own),
            errors: problem.errors,
            lambda,
            report,
        })
    }

    /// For each sample, its coefficient in its own representation.
    pub(crate) fn own_coefficients(&self) -> Vec<f64> {
        let (Factors { left, values, right }, count) = (&self.coefficients, self.lengths.len());
        let terms = if self.is_own { values.len() } else { 0 };
        let (left, right) = (left.view(), right.view());
        let diagonal = |i| (0..terms).map(|k| left[(i, k)] * values[k] * right[(i, k)]).sum();
        (0..count)
            .into_par_iter()
            .with_min_len(panel::length(1) / terms.max(1))
            .map(diagonal)
            .collect()
    }
}

/// What is known of one column of E, in the solvers' unit.
struct Column {
    loss: f64,
    length: f64,
    is_finite: bool,
}

/// The same part of DZ and of E.
type Outputs<'a, T> = (&'a mut [T], &'a mut [T]);

/// Forms DZ and E.
fn split<T: Real>(
    problem: &Problem<'_, T>,
    image: &Mat<f64>,
    right: &Dense<f64>,
    proof: Proof,
) -> ([Dense<T>; 2], Vec<Column>) {
    let ((rows, count), entry) = (problem.samples.shape(), problem.entry::<f64>());
    let [mut corrected, mut error] = [(); 2].map(|()| panel::zeros::<T>(rows * count));
    let outputs = corrected
        .par_chunks_mut(panel::length(rows))
        .zip(error.par_chunks_mut(panel::length(rows)));
    let split_panel = |misses: &mut Vec<f64>,
                       (entries, (corrected, error)): (_, Outputs<'_, T>)| {
        let columns = panel::columns_of(&entries, rows);
        misses.resize(error.len(), 0.0);
        let product = MatMut::from_column_major_slice_mut(misses, rows, columns.len());
        multiply_into(
            product,
            Accum::Replace,
            image.as_ref(),
            right.view().get(columns.clone(), ..).transpose(),
        );
        panel::read(problem.samples, entries, error, |value| value);
        let parts =
            misses.chunks_mut(rows).zip(corrected.chunks_mut(rows).zip(error.chunks_mut(rows)));
        let split_column =
            |(index, (miss, (corrected, error))): (_, (&mut [f64], Outputs<'_, T>))| {
                for ((miss, corrected), &sample) in
                    miss.iter_mut().zip(&mut *corrected).zip(&*error)
                {
                    (*corrected, *miss) = (T::of(*miss * problem.unit), entry(sample) - *miss);
                }
                let loss = drop_rounding(problem, proof, index, miss);
                error
                    .iter_mut()
                    .zip(&*miss)
                    .for_each(|(error, miss)| *error = T::of(miss * problem.unit));
                let is_finite = corrected
                    .iter()
                    .zip(&*error)
                    .fold(true, |all, (a, b)| all & a.is_finite() & b.is_finite());
                Column { loss, length: ErrorModel::Samples.loss(miss), is_finite }
            };
        columns.zip(parts).map(split_column).collect::<Vec<_>>()
    };
    let panels = panel::ranges(rows, count).zip(outputs).map_init(Vec::new, split_panel);
    let columns = panels.collect::<Vec<_>>().into_iter().flatten().collect();
    ([corrected, error].map(|values| Dense::from_columns(values, rows, count)), columns)
}

/// Zeroes what is no error in one column of X − DZ. Returns its loss.
fn drop_rounding<T: Real>(
    problem: &Problem<'_, T>,
    proof: Proof,
    index: usize,
    miss: &mut [f64],
) -> f64 {
    if matches!(proof, Proof::NoError) && problem.is_in_span(index) {
        miss.fill(0.0);
    }
    let loss = problem.errors.loss(miss);
    if let Proof::Bound { accuracy, .. } = proof {
        let level = accuracy * problem.lengths[index];
        match problem.errors {
            ErrorModel::Entries => prox::hard_threshold(miss, level / (miss.len() as f64).sqrt()),
            ErrorModel::Samples if loss <= level => miss.fill(0.0),
            _ => {}
        }
    }
    loss
}
