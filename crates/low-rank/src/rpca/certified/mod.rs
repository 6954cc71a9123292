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
pub(super) use iterate::Warm;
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
    mut warm: Option<&mut Option<Warm>>,
    monitor: &mut Monitor<'_>,
) -> Result<Solution<T>> {
    let start = warm.as_mut().and_then(|kept| kept.take());
    let schedule = match &start {
        Some(start) => Schedule::starting_at(problem.lambda / start.limit),
        None => Schedule::new(problem.lambda, problem.typical),
    };
    let mut search = Search {
        problem,
        tolerance: MARGIN * tolerance,
        schedule,
        phase: Phase::Proving,
        certificate: Certificate::new(problem)?,
        next_proof: 0,
        next_restart: FIRST_RESTART,
        warm,
    };
    let mut iterate = if problem.starts_in_f32() {
        let mut iterate = Iterate::<f32>::new(problem, start);
        if let Some(ending) = search.run(&mut iterate, monitor)? {
            return search.finish(iterate, ending);
        }
        iterate.widen(problem)
    } else {
        Iterate::new(problem, start)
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
    /// Takes the state at the first proof, for the next λ.
    warm: Option<&'a mut Option<Warm>>,
}

/// What an iteration shows.
struct Assessment {
    moves: Moves,
    sizes: Sizes,
    primal: Primal,
    rank: usize,
    /// The steps are only rounding.
    at_floor: bool,
    /// See [`Status`].
    calm: bool,
    noisy: bool,
    /// D = L + S holds as well as it must.
    exact: bool,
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
            let view = self.assess::<W>(moves, iterate.singular_values());
            let budget = monitor.step(moves.steps.unrest(), self.tolerance, Some(view.rank));
            tracing::trace!(precision = W::NAME, mu = self.schedule.penalty, phase = ?self.phase, ?moves);

            let last_chance = budget.is_some() || (view.at_floor && is_widest);
            let proof_waits =
                self.consider_proof(iterate, &view, last_chance, monitor.iterations())?;
            let status =
                Status { proven: self.is_proven(view.primal), calm: view.calm, noisy: view.noisy };

            let polished = view.noisy && self.phase.is_polished();
            let converged = status.proven && can_finish && (view.exact || polished);
            // A block can overlook a singular value just above the threshold, and then nothing moves.
            let stalled = view.at_floor && is_widest && !status.proven && !iterate.make_exact();
            let stop = converged.then_some(Stop::Converged).or(budget);
            if let Some(stop) = stop.or(stalled.then_some(Stop::Stalled)) {
                let report = monitor.report(stop, view.sizes.relative(moves.residual));
                return Ok(Some(Ending {
                    report,
                    exact: (view.exact && !view.noisy).then_some(moves),
                }));
            }

            self.prepare_next(iterate, &view, status, proof_waits, monitor.iterations());
            let last_step_is_next = view.noisy && self.phase.is_polished();
            if view.sizes.outgrows::<W>(self.schedule.penalty.recip(), monitor.iterations())
                || (view.at_floor && !is_widest)
                || (!can_finish && (view.exact || last_step_is_next))
            {
                return Ok(None);
            }
        }
    }

    fn assess<W: Real>(&self, moves: Moves, values: &[f64]) -> Assessment {
        let sizes = Sizes::of(values);
        let at_floor = moves.steps.are_within(Steps::rounding::<W>(), sizes.whole);
        let calm = at_floor || moves.steps.unrest() <= UNREST_PER_GAP * self.tolerance;
        let small_residual = moves.residual <= sizes.exact::<T>(RESIDUAL_PER_GAP * self.tolerance);
        Assessment {
            moves,
            sizes,
            primal: Primal::new(values, self.problem.lambda, moves.loss_change),
            rank: values.len(),
            at_floor,
            calm,
            noisy: self.is_noisy(&moves, values.len()),
            exact: at_floor || (small_residual && (calm || self.phase.is_polishing())),
        }
    }

    /// A proof can cost several iterations, so it is tried only when it is likely to work.
    ///
    /// Returns whether one waits for a plain step, since over-relaxation makes Y overshoot.
    fn consider_proof<W: Real>(
        &mut self,
        iterate: &Iterate<W>,
        view: &Assessment,
        last_chance: bool,
        iteration: usize,
    ) -> Result<bool> {
        let forecast = USUAL_EXCESS
            * view.moves.steps.relative().1
            * self.certificate.sensitivity(view.primal);
        let promising = view.calm && forecast <= self.tolerance && iteration >= self.next_proof;
        if self.is_proven(view.primal) || !(promising || last_chance) {
            return Ok(false);
        }
        if self.schedule.relaxation() > 1.0 && !last_chance {
            return Ok(true);
        }
        tracing::debug!("trying a proof");
        self.next_proof = iteration + 2 + iteration / RETRY_PARTS;
        let multiplier = iterate.multiplier(self.problem, self.schedule.penalty);
        let goal = (!last_chance).then_some((view.primal, MARGIN * self.tolerance));
        self.certificate.improve(self.problem, multiplier, goal)?;
        if self.is_proven(view.primal)
            && view.sizes.fit_f32()
            && let Some(warm) = self.warm.take()
        {
            *warm = Some(iterate.to_warm(self.problem.lambda / self.schedule.penalty));
        }
        Ok(false)
    }

    /// Moves on to the phase and the penalty of the next iteration.
    fn prepare_next<W: Real>(
        &mut self,
        iterate: &mut Iterate<W>,
        Assessment { moves, sizes, .. }: &Assessment,
        status: Status,
        proof_waits: bool,
        iteration: usize,
    ) {
        self.phase = self.phase.next(status, moves, iteration);
        if self.phase.is_polishing() {
            self.schedule.polish(status.noisy)
        } else {
            self.schedule.balance(moves, status.noisy)
        }
        if proof_waits {
            self.schedule.take_plain_step();
        }
        // On data of many scales μ can end so large that L is long settled and Y hardly moves.
        let is_settled = moves.residual <= RESIDUAL_PER_GAP * self.tolerance * sizes.whole;
        if is_settled && !status.proven && iteration >= self.next_restart {
            self.next_restart = 2 * iteration;
            self.schedule.restart();
            iterate.make_exact();
        }
    }

    fn is_proven(&self, primal: Primal) -> bool {
        self.certificate.gap(primal) <= self.tolerance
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
