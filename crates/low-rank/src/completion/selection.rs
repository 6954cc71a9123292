//! The default: the rank or the λ that the data asks for.

use core_linalg::{Monitor, Result, Sparse, gather, random::Random};

use super::{
    factors::Factors,
    fixed_rank::{Accuracy, CONVINCING, FEW_ENTRIES, FixedRank},
    known::{Known, squares},
    nuclear::{Goal, Nuclear},
    solution::{Flow, Solution},
};

/// One entry in this many is held out, up to a number that measures an error to 0.3%.
const HELD_OUT: usize = 10;
const MOST_HELD_OUT: usize = 50_000;
/// The λ, over ‖PX‖₂, at which the fit matches the known entries to seven digits.
const VANISHING: f64 = 1e-7;
/// The fall of λ along the path. The held-out error is flat over a wider range than this.
const PATH_STEP: f64 = 0.6;
/// The default gap at that λ, where the objective can be flat, and at a λ chosen to one digit.
const MATCHING_GAP: f64 = 1e-5;
const CHOSEN_GAP: f64 = 1e-3;
/// The gap along the path, which leaves the held-out error right to three digits.
const PATH_GAP: f64 = 0.05;
/// A lower λ costs rank and time, so it must leave less than this share of the held-out error.
const WORTHWHILE: f64 = 0.99;
/// Once the fitted entries have this share of the held-out error, a lower λ changes nothing.
const MATCHED: f64 = 0.02;

/// Fits with a free rank. Unless that is exact, it must beat the best λ on held-out entries.
pub(super) fn solve(
    known: &Known,
    accuracy: Accuracy,
    tolerance: Option<f64>,
    seed: u64,
    monitor: &mut Monitor<'_>,
) -> Result<Solution> {
    let mut free = FixedRank::new(known, accuracy, seed);
    let rank = known.supported_rank(CONVINCING);
    let flow = free.rough(rank, monitor);
    if flow.is_err() || free.is_exact() || free.is_clear_cut() {
        let flow = flow.and_then(|()| free.polish(rank, monitor));
        return free.into_solution(flow);
    }
    let gap =
        tolerance.unwrap_or(if known.count() < FEW_ENTRIES { MATCHING_GAP } else { CHOSEN_GAP });
    let goal = |lambda| Goal { lambda, most_rank: known.short_side(), gap, proven: true };
    let training;
    let (mut nuclear, lambda) = if known.count() < FEW_ENTRIES {
        let nuclear = Nuclear::new(known, seed)?;
        let lambda = VANISHING * nuclear.largest;
        (nuclear, lambda)
    } else {
        let held_out;
        (training, held_out) = split(known, seed);
        match best_lambda(&training, &held_out, accuracy, seed, monitor) {
            // The spectral norm of noise grows with the root of the number of entries.
            Ok(Some((nuclear, lambda))) => {
                (nuclear.moved_to(known), lambda * (known.count() / training.count()).sqrt())
            }
            other => {
                let flow = other.and_then(|_| free.polish(rank, monitor));
                return free.into_solution(flow);
            }
        }
    };
    let flow = nuclear.solve(goal(lambda), monitor);
    nuclear.into_solution(goal(lambda), flow)
}

fn split(known: &Known, seed: u64) -> (Known, Sparse<f64>) {
    let count = known.rows.values().len();
    let mut held = vec![false; count];
    for at in Random::new(seed).indices(count, MOST_HELD_OUT.min(count / HELD_OUT)) {
        held[at] = true;
    }
    (Known::new(known.rows.filtered(|at| !held[at])), known.rows.filtered(|at| held[at]))
}

/// The λ that best predicts the held-out entries, and the solver near it, if it beats a free rank.
fn best_lambda<'a>(
    training: &'a Known,
    held_out: &Sparse<f64>,
    accuracy: Accuracy,
    seed: u64,
    monitor: &mut Monitor<'_>,
) -> Flow<Option<(Nuclear<'a>, f64)>> {
    let error_on = |entries: &Sparse<f64>, fit: &Factors| {
        let residual = gather::residual(entries, &fit.left, &fit.right);
        (squares(&residual) / entries.values().len() as f64).sqrt()
    };
    let mut free = FixedRank::new(training, accuracy, seed);
    free.rough(training.supported_rank(CONVINCING), monitor)?;
    let (rival, rival_rank) = (error_on(held_out, &free.factors), free.factors.rank());

    let mut nuclear = Nuclear::new(training, seed)?;
    let mut lambda = nuclear.largest;
    let mut best = (f64::INFINITY, lambda, nuclear.factors.clone());
    let (mut last_error, mut last_gain) = (error_on(held_out, &nuclear.factors), 0.0);
    while lambda > VANISHING * nuclear.largest {
        let last_rank = nuclear.factors.rank();
        lambda *= PATH_STEP;
        let most_rank = training.short_side();
        nuclear.solve(Goal { lambda, most_rank, gap: PATH_GAP, proven: false }, monitor)?;
        let (error, rank) = (error_on(held_out, &nuclear.factors), nuclear.factors.rank());
        tracing::debug!(lambda, rank, error, rival, rival_rank);
        if error < best.0 {
            best = (error, lambda, nuclear.factors.clone());
        }
        // The error also rests between a strong component and the next, but then the rank does too.
        let (gain, filling) = (last_error - error, rank > last_rank.max(rival_rank));
        // The gains fall by about a third at each step, so those to come are at most three of these.
        let hopeless = gain < last_gain && error - 3.0 * gain > rival;
        let matched = error_on(&training.rows, &nuclear.factors) < MATCHED * error;
        if matched || (filling && (error > WORTHWHILE * last_error || hopeless)) {
            break;
        }
        (last_error, last_gain) = (error, gain);
    }
    nuclear.factors = best.2;
    Ok((best.0 < rival).then_some((nuclear, best.1)))
}
