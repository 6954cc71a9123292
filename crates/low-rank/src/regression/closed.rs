//! The cases that need no iteration.

use core_linalg::{
    Dense, Mat, MatRef, Monitor, Real, Result, Stop, panel,
    product::{multiply, scale_columns},
    threshold::Factors,
};
use rayon::prelude::*;

use super::{
    Dictionary, ErrorModel,
    fit::{Proof, Solution},
    problem::{Atoms, Problem, check_range},
};

pub(super) fn solve<T: Real>(
    problem: &Problem<'_, T>,
    lambda: f64,
    monitor: &Monitor<'_>,
) -> Result<Option<Solution>> {
    let solved = |factors, proof| {
        Ok(Some(Solution { factors, proof, report: monitor.report(Stop::Converged, 0.0) }))
    };
    let steepest = match problem.errors {
        ErrorModel::Gaussian => 2.0 * problem.norm(),
        _ => problem.error_terms().sqrt(),
    };
    let strongest = problem.gains.first().copied().unwrap_or(0.0);
    if strongest == 0.0 || problem.norm() == 0.0 || lambda * strongest * steepest <= 1.0 {
        return solved(diagonal(problem, Vec::new()), Proof::Formula);
    }
    match (problem.errors, &problem.atoms) {
        (ErrorModel::None, _) => return solved(least_norm(problem)?, Proof::NoError),
        (ErrorModel::Gaussian, Atoms::Own) => {
            let shrunk = problem.gains.iter().map(|gain| 1.0 - 0.5 / (lambda * gain * gain));
            let values: Vec<f64> = shrunk.take_while(|&value| value > 0.0).collect();
            let is_exact = values.get(problem.rank() - 1) == Some(&1.0);
            return solved(
                diagonal(problem, values),
                if is_exact { Proof::NoError } else { Proof::Formula },
            );
        }
        (ErrorModel::Gaussian, _) => return Ok(None),
        _ => {}
    }
    let may_be_exact = match problem.atoms {
        Atoms::Given { .. } => (0..problem.count()).all(|column| problem.is_in_span(column)),
        _ => lambda * problem.gains[problem.rank() - 1] * steepest >= 1.0,
    };
    match may_be_exact.then(|| least_norm(problem)).transpose()? {
        Some(exact) if lambda >= price_of_error(problem, &exact) => solved(exact, Proof::NoError),
        _ => Ok(None),
    }
}

/// W = Σ⁻¹BᵀX, so Z = D⁺X. For D = X that is the shape interaction matrix VVᵀ.
fn least_norm<T: Real>(problem: &Problem<'_, T>) -> Result<Factors<f64>> {
    Ok(match problem.atoms {
        Atoms::Own => diagonal(problem, vec![1.0; problem.rank()]),
        Atoms::Identity => diagonal(problem, problem.dictionary.svd.values.clone()),
        Atoms::Given { .. } => {
            let entries: Vec<f64> =
                problem.scaled_coordinates(&reciprocals(&problem.gains), f64::INFINITY);
            let matrix = MatRef::from_column_major_slice(&entries, problem.rank(), problem.count());
            let Dictionary { mut svd, unit } = Dictionary::rounded_at(matrix, T::EPS)?;
            if svd.values.len() < problem.rank().min(problem.count()) {
                check_range(problem.samples)?;
            }
            svd.values.iter_mut().for_each(|value| *value *= unit);
            svd
        }
    })
}

/// W = diag(`values`) · Vᵀ, for the leading columns of the samples' own V.
fn diagonal<T: Real>(problem: &Problem<'_, T>, values: Vec<f64>) -> Factors<f64> {
    let left = Dense::copy_of(Mat::<f64>::identity(problem.rank(), values.len()).as_ref());
    let right = match values.len() {
        0 => Dense::from_columns(Vec::new(), problem.count(), 0),
        rank => Dense::copy_of(problem.dictionary.svd.right.view().subcols(0, rank)),
    };
    Factors { left, values, right }
}

/// A λ from which the `exact` W = PSQᵀ is optimal: the dual norm of its multiplier BΣ⁻¹PQᵀ.
fn price_of_error<T: Real>(problem: &Problem<'_, T>, exact: &Factors<f64>) -> f64 {
    let inverse: Mat<f64> =
        scale_columns(exact.left.view().transpose(), &reciprocals(&problem.gains));
    let by_entry = problem.errors == ErrorModel::Entries;
    let rotated = by_entry.then(|| multiply(problem.basis(), inverse.transpose()));
    let left = rotated.as_ref().map_or(inverse.transpose(), Mat::as_ref);
    let largest_in_panel = |entries| {
        let right = exact.right.view().get(panel::columns_of(&entries, left.nrows()), ..);
        let multiplier = multiply(left, right.transpose());
        let longest = || multiplier.col_iter().map(|column| column.norm_l2()).fold(0.0, f64::max);
        if by_entry { multiplier.norm_max() } else { longest() }
    };
    panel::ranges(left.nrows(), problem.count()).map(largest_in_panel).reduce(|| 0.0, f64::max)
}

fn reciprocals(values: &[f64]) -> Vec<f64> {
    values.iter().map(|value| value.recip()).collect()
}
