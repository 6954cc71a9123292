//! Accelerated alternating projections (Cai, Cai and Wei 2019), for a known rank.
//!
//! ```text
//! L = the best approximation of D − S of that rank
//! S = the entries of D − L beyond a level ζ, which falls
//! ```
//!
//! The acceleration is to seek L next to the last one, in O(mnr): by one warm block step, which
//! agrees to first order with the paper's projection on the tangent space. The paper sets ζ from an
//! incoherence that the user must guess; here it follows the residuals.

mod iterate;
mod traps;

use core_linalg::{Monitor, Real, Report, Result, Stop, threshold::Rule};

use super::{
    DEFAULT_GAP, certified,
    decomposition::Solution,
    precision::{Sizes, too_wide_a_range},
    problem::{Problem, largest_entry},
};
use iterate::{Iterate, Moves};
use traps::Traps;

/// The first ζ in typical entries. It leaves nearly all of L in, and gross errors out.
const FIRST_LEVEL: f64 = 8.0;
/// ζ falls by at most this factor a step, so that L can follow.
const DECAY: f64 = 0.5;
/// ζ stays this many spreads of the residuals above zero: six standard deviations of Gaussian noise.
const SPREADS: f64 = 4.5;
/// An entry of L that still moves may be this many such steps from its end, so ζ waits for it.
const STEPS_TO_GO: f64 = 4.0;
/// On noisy data, a step this small beside the noise changes nothing that matters.
const STEP_PER_NOISE: f64 = 0.01;

pub(super) fn solve<T: Real>(
    problem: &Problem<'_, T>,
    rank: usize,
    tolerance: f64,
    monitor: &mut Monitor<'_>,
) -> Result<Solution<T>> {
    let level = FIRST_LEVEL * problem.typical;
    let search = Search { problem, rank, tolerance, level, gate: gate_for(problem, level) };
    if rank == problem.rows() {
        // At full rank L is D itself, and no entry is an error.
        let level = largest_entry::<f64>();
        return Ok(Search { level, gate: 0.0, ..search }
            .run_to_end(Iterate::from_data(problem, level), monitor)?
            .0);
    }
    let (mut solution, traps) = search.clone().run_from_data(monitor)?;
    if !traps.any() {
        return Ok(solution);
    }
    if let Some(stop) = monitor.exhausted() {
        solution.report.stop = stop;
        return Ok(solution);
    }

    // The convex problem has no traps, so its answer is a sound start, if not already the end.
    tracing::debug!("restarting from principal component pursuit");
    // Under noise the level is already right, and a higher one would let errors back into L.
    let noisy = solution.report.residual > traps::NOISY;
    let (level, gate) =
        if noisy { (solution.cut, gate_for(problem, solution.cut)) } else { (level, 0.0) };
    drop(solution);
    let mut convex = certified::solve(problem, DEFAULT_GAP, None, monitor)?;
    let is_exact = convex.factors.values.len() <= rank && convex.report.residual <= tolerance;
    convex.certificate = None;
    convex.factors.truncate(rank);
    if let Some(stop) = monitor.exhausted() {
        convex.report.stop = stop;
        return Ok(convex);
    }
    let (start, moved) = traps.refit_lost_lines(problem, &convex.factors)?;
    if is_exact && !moved {
        return Ok(convex);
    }
    drop(convex);
    let iterate = Iterate::from_low_rank(problem, start);
    Ok(Search { level, gate, ..search }.run_to_end(iterate, monitor)?.0)
}

/// About the largest singular value of errors that are no larger than `level`.
fn gate_for<T: Real>(problem: &Problem<'_, T>, level: f64) -> f64 {
    0.5 * level * (problem.columns() as f64).sqrt()
}

#[derive(Clone)]
struct Search<'a, T> {
    problem: &'a Problem<'a, T>,
    rank: usize,
    tolerance: f64,
    /// ζ.
    level: f64,
    /// Components under this wait, so that none is spent on errors that are not yet in S.
    gate: f64,
}

impl<T: Real> Search<'_, T> {
    /// Returns the solution, and the traps that it is in.
    fn run_from_data(mut self, monitor: &mut Monitor<'_>) -> Result<(Solution<T>, Traps)> {
        let (problem, clip) = (self.problem, self.level / 2.0);
        if !problem.starts_in_f32() {
            return self.run_to_end(Iterate::from_data(problem, clip), monitor);
        }
        let mut iterate = Iterate::<f32>::from_data(problem, clip);
        match self.run(&mut iterate, monitor)? {
            Some(report) => self.finish(iterate, report),
            None => self.run_to_end(iterate.widen(problem), monitor),
        }
    }

    fn run_to_end(
        mut self,
        mut iterate: Iterate<f64>,
        monitor: &mut Monitor<'_>,
    ) -> Result<(Solution<T>, Traps)> {
        let report = self.run(&mut iterate, monitor)?.ok_or_else(too_wide_a_range)?;
        self.finish(iterate, report)
    }

    /// Iterates to the end, or returns `None` if `W` is too narrow.
    fn run<W: Real>(
        &mut self,
        iterate: &mut Iterate<W>,
        monitor: &mut Monitor<'_>,
    ) -> Result<Option<Report>> {
        let (mut last_residual, mut likely_last) = (0.0, false);
        loop {
            let rule = Rule::Truncate { rank: self.rank, floor: self.gate };
            let moves = iterate.step(rule, self.level, self.level / SPREADS, likely_last)?;
            let (sizes, rank) =
                (Sizes::of(iterate.singular_values()), iterate.singular_values().len());
            let budget = monitor.step(sizes.relative(moves.step), self.tolerance, Some(rank));

            tracing::trace!(
                level = self.level,
                gate = self.gate,
                spread = moves.spread,
                drift = moves.largest_drift
            );

            let rounding = sizes.rounding::<W>().max(W::EPS * self.problem.typical);
            let target = sizes.exact::<T>(self.tolerance).max(rounding);
            let exact = moves.residual.max(moves.step / 10.0) <= target;
            likely_last = moves.residual.powi(2) <= target * last_residual;
            last_residual = moves.residual;
            let least_gate = self.least_gate(&moves, rank).max(rounding);
            let at_noise = SPREADS * moves.spread > 0.99 * self.level
                && (rank == self.rank || self.gate <= 1.01 * least_gate);
            let done = exact
                || (at_noise && moves.step <= (STEP_PER_NOISE * moves.residual).max(rounding));
            if let Some(stop) = (done && W::EPS <= T::EPS).then_some(Stop::Converged).or(budget) {
                return Ok(Some(monitor.report(stop, sizes.relative(moves.residual))));
            }
            if done
                || sizes.outgrows::<W>(
                    self.level * (self.problem.columns() as f64).sqrt(),
                    monitor.iterations(),
                )
            {
                return Ok(None);
            }
            self.lower(&moves, least_gate.min(self.gate).max(rounding), rounding);
        }
    }

    /// The largest singular value of noise the size of the residual. A component below it would
    /// only fit errors. It stays under what the missing components must reach if they are real.
    fn least_gate(&self, moves: &Moves, rank: usize) -> f64 {
        let edge: f64 = [self.problem.rows(), self.problem.columns()]
            .map(|side| (side as f64).sqrt().recip())
            .iter()
            .sum();
        moves.residual * f64::min(1.2 * edge, 0.7 / ((self.rank - rank) as f64).sqrt())
    }

    fn lower(&mut self, moves: &Moves, least_gate: f64, rounding: f64) {
        let (noise, drift) = (SPREADS * moves.spread, STEPS_TO_GO * moves.largest_drift);
        let fall = (noise.max(drift) / self.level).clamp(DECAY, 1.0);
        let gate = if fall < 0.9 {
            // The next matrix to project was still formed under this ζ.
            self.gate.min(gate_for(self.problem, self.level))
        } else {
            // If it is the residuals that hold ζ up, a component may be missing.
            self.gate * if noise >= drift { DECAY } else { 0.9 }
        };
        self.gate = gate.max(least_gate);
        self.level = (self.level * fall).max(rounding / (self.problem.observed as f64).sqrt());
    }

    fn finish<W: Real>(&self, iterate: Iterate<W>, report: Report) -> Result<(Solution<T>, Traps)> {
        let (factors, buffers) = iterate.into_parts()?;
        let traps = Traps::find(&buffers, &factors, report.residual);
        Ok((
            Solution { factors, buffers, cut: self.level, certificate: None, report }.cast(),
            traps,
        ))
    }
}
