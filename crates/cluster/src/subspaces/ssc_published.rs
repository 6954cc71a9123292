//! The alternating directions of Elhamifar and Vidal 2013, for noise.
//!
//! With the penalty ρ = α, the smooth step is the Z nearest to C − U under the fit and, for affine
//! subspaces, the sums of the rows. Both are a ridge regression on [√(λ/ρ)·X, 1].

use core_linalg::{
    Mat, Monitor, Report, Result, Stop, check,
    faer::Accum,
    product::{multiply, multiply_into},
};

use super::{Coefficients, Context, Ssc, least_squares::ridge_inverse};
use crate::{graph::sparse_rows, samples::Rows};

const ITERATIONS: usize = 200;
const TOLERANCE: f64 = 2e-4;

pub(super) fn solve(
    rows: &Rows,
    lambda: f64,
    settings: &Ssc,
    context: &Context<'_>,
) -> Result<Coefficients> {
    let ((size, last), limit) = (rows.shape(), settings.alpha.recip());
    let tolerance = check::tolerance(settings.tolerance.unwrap_or(TOLERANCE))?;
    let atoms = Rows::from_rows(size, last + 1, |i, out| {
        (0..last).for_each(|j| out[j] = (lambda * limit).sqrt() * rows[i][j]);
        out[last] = f64::from(settings.affine);
    });
    let inverse = ridge_inverse(&atoms, 1.0)?;
    // The last column takes up the multiplier of the sums.
    let mut targets = atoms.view().to_owned();
    let [mut codes, mut multiplier] = [(); 2].map(|()| Mat::<f64>::zeros(size, size));

    context.stages.run(0.0..0.9, |control| {
        let most = settings.max_iterations.unwrap_or(ITERATIONS);
        let mut monitor = Monitor::start("SSC", control, Some(most), most)?;
        let report = loop {
            let mut smooth = &codes - &multiplier;
            let misfit = &targets - multiply(smooth.as_ref(), atoms.view());
            multiply_into(smooth.as_mut(), Accum::Add, misfit.as_ref(), inverse.as_ref());
            smooth.diagonal_mut().fill(0.0);
            let state = &smooth + &multiplier;
            multiplier = Mat::from_fn(size, size, |i, j| state[(i, j)].clamp(-limit, limit));
            codes = state - &multiplier;
            let sums = atoms.view().subcols(last, 1);
            let shortfall = sums - multiply(smooth.as_ref(), sums);
            (0..size).for_each(|i| targets[(i, last)] += shortfall[(i, 0)]);

            let residual = (smooth - &codes).norm_max().max(shortfall.norm_max());
            let budget = monitor.step(residual, tolerance, None);
            if let Some(stop) = (residual <= tolerance).then_some(Stop::Converged).or(budget) {
                let is_whole = stop == Stop::IterationLimit && settings.max_iterations.is_none();
                break monitor.report(if is_whole { Stop::Completed } else { stop }, residual);
            }
        };
        let misfit = rows.view() - multiply(codes.as_ref(), rows.view());
        let objective = Some(codes.norm_l1() + 0.5 * lambda * misfit.squared_norm_l2());
        let matrix =
            sparse_rows(size, |i, row| row.extend((0..).zip(codes.row(i).iter().copied())))?;
        Ok(Coefficients::listed(matrix, Report { objective, ..report }))
    })
}
