//! The default solver: alternating directions, until a duality gap proves the answer.
//!
//! Once the gap is proven, noisy data gets a few steps of polish. Data that L fits exactly goes on
//! until D = L + S holds to 1e-4 of the tolerance. Large problems start in `f32`, and continue in
//! `f64` when their answer needs it.

mod iterate;
mod kernels;
mod phase;
mod schedule;

use core_linalg::{Monitor, Real, Report, Result, Stop};

use super::{
    certificate::{Certificate, Primal},
    decomposition::Solution,
    precision::{Sizes, too_wide_a_range},
    problem::Problem,
};
use crate::steps::Steps;
use iterate::Iterate;
use kernels::Moves;
use phase::{Phase, Status};
use schedule::Schedule;

/// The final residual, as a share of the tolerance on the gap.
const RESIDUAL_PER_GAP: f64 = 1e-4;
/// A gap proves little of the detail in L if an offset dominates ‖L‖\*, so the relative steps must
/// also be within this multiple of the tolerance.
const UNREST_PER_GAP: f64 = 7.0;
/// The solver aims a little inside the tolerance, to leave room for rounding the result.
const MARGIN: f64 = 0.95;
/// The error of an exact L is within this multiple of its residual.
const ERROR_PER_RESIDUAL: f64 = 4.0;
/// After a failed proof, the iterations must grow by one part in this many before the next.
const RETRY_PARTS: usize = 16;
/// Nine problems in ten are solved before this iteration.
const FIRST_RESTART: usize = 250;
/// ‖Y‖₂ − 1 is usually this share of the relative dual residual.
const USUAL_EXCESS: f64 = 0.5;

pub(super) fn solve<T: Real>(
    problem: &Problem<'_, T>,
    tolerance: f64,
    monitor: &mut Monitor<'_>,
) -> Result<Solution<T>> {
    let mut search = Search {
        problem,
        tolerance: MARGIN * tolerance,
        schedule: Schedule::new(problem.lambda, problem.typical),
        phase: Phase::Proving,
        certificate: Certificate::new(problem)?,
        next_proof: 0,
        next_restart: FIRST_RESTART,
    };
    let mut iterate = if problem.starts_in_f32() {
        let mut iterate = Iterate::<f32>::new(problem);
        if let Some(ending) = search.run(&mut iterate, monitor)? {
            return search.finish(iterate, ending);
        }
        iterate.widen(problem)
    } else {
        Iterate::new(problem)
    };
    let ending = search.run(&mut iterate, monitor)?.ok_or_else(too_wide_a_range)?;
    search.finish(iterate, ending)
}

/// All that carries over from one precision to the next.
struct Search<'a, T> {
    problem: &'a Problem<'a, T>,
    tolerance: f64,
    schedule: Schedule,
    phase: Phase,
    certificate: Certificate,
    /// The first iteration at which a proof may be tried again.
    next_proof: usize,
    next_restart: usize,
}

struct Ending {
    report: Report,
    /// The last iteration, if it left L exact.
    exact: Option<Moves>,
}

impl<T: Real> Search<'_, T> {
    /// Iterates to the end, or returns `None` if `W` is too narrow.
    fn run<W: Real>(
        &mut self,
        iterate: &mut Iterate<W>,
        monitor: &mut Monitor<'_>,
    ) -> Result<Option<Ending>> {
        let (is_widest, can_finish) = (W::EPS == f64::EPSILON, W::EPS <= T::EPS);
        loop {
            let moves = iterate.step(self.problem, &self.schedule)?;
            let values = iterate.singular_values();
            let (sizes, primal) =
                (Sizes::of(values), Primal::new(values, self.problem.lambda, moves.loss_change));
            let budget = monitor.step(moves.steps.unrest(), self.tolerance, Some(values.len()));

            tracing::trace!(precision = W::NAME, mu = self.schedule.penalty, phase = ?self.phase, ?moves);

            let at_floor = moves.steps.are_within(Steps::rounding::<W>(), sizes.whole);
            let calm = at_floor || moves.steps.unrest() <= UNREST_PER_GAP * self.tolerance;
            let last_chance = budget.is_some() || (at_floor && is_widest);
            let forecast =
                USUAL_EXCESS * moves.steps.relative().1 * self.certificate.sensitivity(primal);
            // A proof can cost several iterations, so it is tried only when it is likely to work.
            let promising =
                calm && forecast <= self.tolerance && monitor.iterations() >= self.next_proof;
            // Over-relaxation makes Y overshoot, so a proof waits for a plain step.
            let overshot = self.schedule.relaxation > 1.0;
            if !self.is_proven(primal) && ((promising && !overshot) || last_chance) {
                self.try_proof(iterate, (!last_chance).then_some(primal), monitor.iterations())?;
            }
            let proven = self.is_proven(primal);
            let status = Status { proven, calm, noisy: self.is_noisy(&moves, values.len()) };

            let small_residual =
                moves.residual <= sizes.exact::<T>(RESIDUAL_PER_GAP * self.tolerance);
            let exact = at_floor || (small_residual && (calm || self.phase.is_polishing()));
            let converged =
                proven && can_finish && (exact || (status.noisy && self.phase.is_polished()));
            // A block can overlook a singular value just above the threshold, and then nothing moves.
            let stalled = at_floor && is_widest && !proven && !iterate.make_exact();
            if let Some(stop) =
                converged.then_some(Stop::Converged).or(budget).or(stalled.then_some(Stop::Stalled))
            {
                let report = monitor.report(stop, sizes.relative(moves.residual));
                return Ok(Some(Ending {
                    report,
                    exact: (exact && !status.noisy).then_some(moves),
                }));
            }

            self.phase = self.phase.next(status, &moves, monitor.iterations());
            if self.phase.is_polishing() {
                self.schedule.polish(status.noisy)
            } else {
                self.schedule.balance(&moves, status.noisy)
            }
            if promising && overshot && !proven {
                self.schedule.relaxation = 1.0;
            }
            // On data of many scales μ can end so large that L is long settled and Y hardly moves.
            let only_dual_is_left =
                !proven && moves.residual <= RESIDUAL_PER_GAP * self.tolerance * sizes.whole;
            if only_dual_is_left && monitor.iterations() >= self.next_restart {
                self.next_restart = 2 * monitor.iterations();
                self.schedule.restart();
                iterate.make_exact();
            }
            let last_step_is_next = status.noisy && self.phase.is_polished();
            if sizes.outgrows::<W>(self.schedule.penalty.recip(), monitor.iterations())
                || (at_floor && !is_widest)
                || (!can_finish && (exact || last_step_is_next))
            {
                return Ok(None);
            }
        }
    }

    fn is_proven(&self, primal: Primal) -> bool {
        self.certificate.gap(primal) <= self.tolerance
    }

    /// Improves the bound: as far as possible, or only far enough for `goal`.
    fn try_proof<W: Real>(
        &mut self,
        iterate: &Iterate<W>,
        goal: Option<Primal>,
        iteration: usize,
    ) -> Result<()> {
        tracing::debug!("trying a proof");
        self.next_proof = iteration + 2 + iteration / RETRY_PARTS;
        let multiplier = iterate.multiplier(self.problem, self.schedule.penalty);
        self.certificate.improve(
            self.problem,
            multiplier,
            goal.map(|primal| (primal, MARGIN * self.tolerance)),
        )
    }

    /// Under noise L fits about as many entries as it has parameters, and if exact, far more.
    fn is_noisy(&self, moves: &Moves, rank: usize) -> bool {
        let observed = self.problem.observed as f64;
        let parameters = (rank * (self.problem.rows() + self.problem.columns() - rank)) as f64;
        let surplus = observed - moves.outliers - parameters;
        self.problem.nu > 0.0 || surplus <= parameters.min((observed - parameters) / 4.0)
    }

    fn finish<W: Real>(
        self,
        iterate: Iterate<W>,
        Ending { report, exact }: Ending,
    ) -> Result<Solution<T>> {
        let (mut factors, buffers) = iterate.into_parts()?;
        let mut cut = 0.0;
        if let Some(moves) = exact {
            // What is no larger than the remaining error belongs neither to L nor to S.
            let error =
                Sizes::of(&factors.values).rounding::<W>().max(ERROR_PER_RESIDUAL * moves.residual);
            let rank = factors.values.iter().take_while(|&&value| value > error).count();
            cut = ERROR_PER_RESIDUAL * moves.largest_residual
                + factors.values.get(rank).unwrap_or(&0.0);
            factors.truncate(rank);
        }
        Ok(Solution { factors, buffers, cut, certificate: Some(self.certificate), report }.cast())
    }
}
