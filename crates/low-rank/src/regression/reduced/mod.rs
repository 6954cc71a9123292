//! The splitting for losses that rotations leave alone (after Xiao, Li, Xu and Tao 2015).
//!
//! All matrices have the shape of W. The constraint is W = A, and an iteration is one pass:
//!
//! ```text
//! W = shrink the singular values of A + U by 1/μ
//! V = V + α(W − A)
//! A = V + U, the step on the loss from V, column by column
//! ```

mod bound;
mod columns;
mod kernels;

use core_linalg::{
    Anderson, Real, Result, panel,
    threshold::{Factors, Rule, Thresholder},
};

use super::{
    Problem,
    driver::{Progress, Splitting, Start, Warm},
    penalty::Penalty,
};
use crate::steps::Steps;
use columns::Columns;

/// The first μ, over the size of the small singular values of W.
const FIRST_PENALTY: f64 = 2.0;
/// The ratio of the residuals at which convergence is fastest.
const BEST_RATIO: f64 = 0.7;
/// Anderson acceleration halves the iterations and adds passes over memory. It pays while the
/// factorisation dominates an iteration: up to this many columns for each row.
const MOST_ACCELERATED_ASPECT: usize = 40;
const ANDERSON_DEPTH: usize = 4;

pub(super) struct Reduced<'a, T, W> {
    columns: Columns<'a, T, W>,
    /// V and a; see [`kernels`].
    state: Vec<W>,
    roots: Vec<W>,
    penalty: Penalty,
    thresholder: Thresholder<W>,
    /// See [`Guess::scale`](super::guess::Guess::scale).
    scale: f64,
    anderson: Option<Anderson<W>>,
    /// Of the last W.
    loss: f64,
}

impl<'a, T: Real, W: Real> Reduced<'a, T, W> {
    pub(super) fn new(
        problem: &'a Problem<'a, T>,
        Start { lambda, seed, guess, warm }: Start<'_>,
    ) -> Self {
        let (rank, count, first) = (problem.rank(), problem.count(), FIRST_PENALTY / guess.scale);
        let (state, penalty, thresholder) = match warm {
            Some(Warm { mut matrices, penalties, thresholder }) => {
                (panel::cast(matrices.swap_remove(0)), penalties[0], thresholder.fork())
            }
            None => {
                let rows = guess.fit.iter().zip(&guess.multiplier);
                let factors: Vec<f64> = rows.map(|(fit, pull)| fit - pull / first).collect();
                (
                    problem.scaled_coordinates(&factors, guess.limit),
                    first,
                    guess.thresholder(count, first, seed),
                )
            }
        };
        let (columns, mut roots) = (Columns::new(problem, lambda), vec![W::of(guess.error); count]);
        columns.find_roots(penalty, &state, &mut roots);
        let penalty = Penalty::new(penalty);
        let accelerated = count <= MOST_ACCELERATED_ASPECT * rank;
        let anderson = accelerated.then(|| Anderson::new(state.len(), ANDERSON_DEPTH));
        Self {
            columns,
            state,
            roots,
            penalty,
            thresholder,
            scale: guess.scale,
            anderson,
            loss: 0.0,
        }
    }
}

impl<T: Real, W: Real> Splitting for Reduced<'_, T, W> {
    const GAP_PER_UNREST: f64 = 0.1;

    fn step(&mut self) -> Result<Progress> {
        let Self { columns, state, roots, penalty, thresholder, anderson, .. } = self;
        let rank = columns.problem.rank();
        thresholder.solve(Rule::Shrink(penalty.now.recip()), |entries, out| {
            let parts = [&state[entries.clone()], &roots[panel::columns_of(&entries, rank)]];
            columns.write_target(penalty.now, entries, parts, out);
        })?;

        let mut mixer = anderson.as_mut().filter(|_| penalty.now == penalty.next);
        if let Some(mixer) = &mut mixer {
            mixer.start_from(state);
        }
        let tallies = thresholder.sweep(
            [state, roots],
            mixer.is_none().then_some(Rule::Shrink(penalty.next.recip())),
            |entries, parts, out| columns.write_target(penalty.now, entries, parts, out),
            |entries, parts, low_rank| columns.advance(*penalty, entries, parts, low_rank),
        )?;
        if let Some(mixer) = mixer {
            mixer.improve(state)?;
            columns.find_roots(penalty.now, state, roots);
        } else if let Some(anderson) = anderson {
            anderson.reset();
        }

        let [squares @ .., loss, exact] = tallies.into_iter().sum::<columns::Sums>().sums;
        let (steps, values) = (Steps::from_squares(squares), thresholder.values());
        tracing::trace!(mu = penalty.now, ?steps);
        penalty.balance(steps, BEST_RATIO);
        self.loss = loss;
        Ok(Progress::new::<W>(
            &[(steps, values)],
            self.scale,
            4.0 * exact >= roots.len() as f64 && exact > values.len() as f64,
        ))
    }

    fn prove(&self) -> Result<(f64, f64)> {
        let nuclear_norm: f64 = self.thresholder.values().iter().sum();
        let Columns { problem, lambda, .. } = self.columns;
        let bound = bound::from_state(problem, lambda, self.penalty.now, &self.state, &self.roots)?;
        Ok((nuclear_norm + lambda * self.loss, bound))
    }

    fn make_exact(&mut self) -> bool {
        self.thresholder.make_exact()
    }

    fn to_warm(&self) -> Warm {
        Warm {
            matrices: vec![panel::converted(&self.state)],
            penalties: vec![self.penalty.now],
            thresholder: self.thresholder.fork(),
        }
    }

    fn into_factors(self) -> Result<Factors<f64>> {
        drop((self.columns, self.state, self.anderson));
        Ok(self.thresholder.into_factors()?.cast())
    }
}
