//! The inexact augmented Lagrange multiplier method of Liu et al. (2013) and Bao et al. (2012).
//!
//! It shares the default solver's basis and thresholding, but keeps whole matrices in the caller's
//! unit, so that it reads like the papers. Their inverse (I + AᵀA)⁻¹ is diagonal for A = BΣ.

use core_linalg::{
    Error, Mat, MatMut, MatRef, Monitor, Real, Result, Stop, factor, panel,
    product::{multiply, scale_columns, scaled},
    prox,
    random::DEFAULT_SEED,
    threshold::{Accuracy, Rule, Thresholder},
};

use super::{
    ErrorModel, Problem,
    fit::{Proof, Solution},
};

const FIRST_PENALTY: f64 = 1e-6;
const GROWTH: f64 = 1.1;
const LAST_PENALTY: f64 = 1e10;
/// The squares of larger entries, times the penalty, could overflow.
const LARGEST_ENTRY: f64 = 1e50;

pub(super) fn solve<T: Real>(
    problem: &Problem<'_, T>,
    lambda: f64,
    tolerance: f64,
    monitor: &mut Monitor<'_>,
) -> Result<Solution> {
    if problem.unit.max(problem.atom_unit()) > LARGEST_ENTRY {
        return Err(Error::Numerical("the published schedule takes no entry over 1e50".into()));
    }
    let gains: Vec<f64> = problem.gains.iter().map(|gain| gain * problem.atom_unit()).collect();
    let (data, atoms): (Mat<f64>, Mat<f64>) =
        (scaled(problem.samples, 1.0), scale_columns(problem.basis(), &gains));
    let (rank, count) = (problem.rank(), problem.count());
    let mut thresholder = Thresholder::new(rank, count, Accuracy::Exact, DEFAULT_SEED);
    let [mut free, mut y2] = [(); 2].map(|()| Mat::zeros(rank, count));
    let [mut error, mut y1] = [(); 2].map(|()| Mat::zeros(data.nrows(), count));
    let (mut mu, mut entries) = (FIRST_PENALTY, vec![0.0; rank * count]);

    let (stop, residual) = loop {
        shrink_singular_values(
            &mut thresholder,
            (&free + &y2 / mu).as_ref(),
            mu.recip(),
            &mut entries,
        )?;
        let low_rank = MatRef::from_column_major_slice(&entries, rank, count);
        let pull =
            multiply(atoms.transpose(), (&data - &error + &y1 / mu).as_ref()) + low_rank - &y2 / mu;
        free = Mat::from_fn(rank, count, |i, j| pull[(i, j)] / (1.0 + gains[i] * gains[i]));
        let miss = &data - multiply(atoms.as_ref(), free.as_ref());
        error = &miss + &y1 / mu;
        shrink_errors(problem.errors, error.as_mut(), lambda / mu);

        let (first, second) = (miss - &error, &free - low_rank);
        let residual = first.norm_max().max(second.norm_max());
        (y1, y2, mu) = (y1 + first * mu, y2 + second * mu, (GROWTH * mu).min(LAST_PENALTY));
        let budget = monitor.step(residual, tolerance, Some(thresholder.values().len()));
        if let Some(stop) = (residual < tolerance).then_some(Stop::Converged).or(budget) {
            break (stop, residual);
        }
    };

    let value = bound(problem.errors, lambda, &data, &atoms, y1)? / problem.answer_unit();
    let mut factors = thresholder.into_factors()?;
    factors.values.iter_mut().for_each(|value| *value /= problem.answer_unit());
    let proof = Proof::Bound { value, accuracy: 0.0 };
    Ok(Solution { factors, proof, report: monitor.report(stop, residual) })
}

fn shrink_singular_values(
    thresholder: &mut Thresholder<f64>,
    target: MatRef<'_, f64>,
    threshold: f64,
    out: &mut [f64],
) -> Result<()> {
    let fill = |entries, out: &mut [f64]| panel::read(target, entries, out, |value| value);
    thresholder.solve(Rule::Shrink(threshold), fill)?;
    thresholder.expand_into(out, fill)
}

fn shrink_errors(errors: ErrorModel, mut matrix: MatMut<'_, f64>, threshold: f64) {
    match errors {
        ErrorModel::Samples => prox::shrink_rows(matrix.transpose_mut(), threshold),
        ErrorModel::Gaussian => matrix /= 1.0 + 2.0 * threshold,
        _ => matrix.col_iter_mut().flat_map(|column| column.iter_mut()).for_each(|value| {
            *value -= value.clamp(-threshold, threshold);
        }),
    }
}

/// The dual objective at the multiplier, once it is made feasible.
fn bound(
    errors: ErrorModel,
    lambda: f64,
    data: &Mat<f64>,
    atoms: &Mat<f64>,
    mut y: Mat<f64>,
) -> Result<f64> {
    if errors != ErrorModel::Gaussian {
        // What shrinking by λ takes away is the projection on the ball of the dual norm.
        let mut excess = y.clone();
        shrink_errors(errors, excess.as_mut(), lambda);
        y -= excess;
    }
    y /= factor::singular_values(multiply(atoms.transpose(), y.as_ref()).as_ref())?[0].max(1.0);
    let worth: f64 = y.col_iter().zip(data.col_iter()).map(|(y, x)| y.transpose() * x).sum();
    let conjugate =
        if errors == ErrorModel::Gaussian { y.squared_norm_l2() / (4.0 * lambda) } else { 0.0 };
    Ok((worth - conjugate).max(0.0))
}
