//! FastICA: w ← mean of g(w·z)·z − g′(w·z)·w, made orthonormal again.

use core_linalg::{
    Mat, MatRef, Monitor, Report, Result, Stop, factor,
    product::{cast, multiply},
};

use super::{
    Ica,
    picard::gradient,
    statistics::{Statistics, White},
};
use crate::algebra::times;

/// Picard starts from this many steps at most, on so many samples for each source.
const WARM_UP: (usize, usize) = (20, 400);
/// Those steps end at this residual.
const WARM_ENOUGH: f64 = 1e-3;

fn updated(statistics: &Statistics, unmixing: MatRef<'_, f64>) -> Mat<f64> {
    let entry = |k: usize, j| statistics.pulls[(k, j)] - statistics.slopes[k] * unmixing[(k, j)];
    Mat::from_fn(unmixing.nrows(), unmixing.ncols(), entry)
}

/// The nearest orthogonal matrix.
fn orthogonal(matrix: MatRef<'_, f64>) -> Result<Mat<f64>> {
    let svd = factor::svd(matrix)?;
    Ok(multiply(svd.left.as_ref(), svd.right.transpose()))
}

/// The residual at `unmixing`, and the next one.
fn step(white: &White, unmixing: MatRef<'_, f64>, settings: &Ica) -> Result<(f64, Mat<f64>)> {
    let statistics = white.statistics(unmixing, settings.contrast);
    let products = statistics.products(unmixing);
    let residual = gradient(products.as_ref(), &statistics.excess(products.as_ref())).norm_max();
    Ok((residual, orthogonal(updated(&statistics, unmixing).as_ref())?))
}

/// Far from a solution these steps are much longer than Picard's, and a few samples serve for them.
pub(super) fn warm_up(white: &White, mut unmixing: Mat<f64>, settings: &Ica) -> Result<Mat<f64>> {
    let some = White::Single(cast(white.thinned(WARM_UP.1 * white.sources().max(10))));
    for _ in 0..WARM_UP.0 {
        let residual;
        (residual, unmixing) = step(&some, unmixing.as_ref(), settings)?;
        if residual < WARM_ENOUGH {
            break;
        }
    }
    Ok(unmixing)
}

pub(super) fn symmetric(
    white: &White,
    mut unmixing: Mat<f64>,
    settings: &Ica,
    monitor: &mut Monitor<'_>,
) -> Result<(Mat<f64>, Report)> {
    loop {
        let (residual, next) = step(white, unmixing.as_ref(), settings)?;
        let budget = monitor.step(residual, settings.tolerance, None);
        if let Some(stop) = (residual <= settings.tolerance).then_some(Stop::Converged).or(budget) {
            return Ok((unmixing, monitor.report(stop, residual)));
        }
        unmixing = next;
    }
}

/// Each source is sought among the rows from its own on, which a reflection keeps orthonormal.
pub(super) fn deflation(
    white: &White,
    mut unmixing: Mat<f64>,
    settings: &Ica,
    monitor: &mut Monitor<'_>,
) -> (Mat<f64>, Report) {
    let (count, mut source, mut worst) = (unmixing.nrows(), 0, 0.0);
    loop {
        let rows = unmixing.subrows(source, count - source);
        let own = rows.subrows(0, 1);
        let mut target =
            multiply(rows, updated(&white.statistics(own, settings.contrast), own).transpose());
        let residual = target.subrows(1, count - source - 1).norm_max();
        if residual <= settings.tolerance {
            (source, worst) = (source + 1, residual.max(worst));
        } else {
            target[(0, 0)] += target.norm_l2().copysign(target[(0, 0)]);
            let along = times(target.transpose(), rows)
                * core_linalg::faer::Scale(2.0 / target.squared_norm_l2());
            let reflected = rows - times(target, along);
            unmixing.subrows_mut(source, count - source).copy_from(reflected);
        }
        let budget = monitor.step(residual, settings.tolerance, Some(source));
        if let Some(stop) = (source + 1 >= count).then_some(Stop::Converged).or(budget) {
            return (unmixing, monitor.report(stop, residual.max(worst)));
        }
    }
}
