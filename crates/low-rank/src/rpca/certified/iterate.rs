//! The working matrices of the default solver, in one precision.

use std::ops::Range;

use core_linalg::{
    Real, Result, panel,
    simd::{self},
    threshold::{Accuracy, Factors, Rule, Thresholder},
};

use super::{
    kernels::{Advance, Moves, Reading},
    schedule::Schedule,
};
use crate::rpca::problem::Problem;

/// V and the λ/μ that it was formed under. Keeping both for another λ scales Y along with λ.
pub(in crate::rpca) struct Warm {
    state: Vec<f32>,
    thresholder: Thresholder<f32>,
    pub(super) limit: f64,
}

pub(super) struct Iterate<W> {
    data: Vec<W>,
    /// V, and the penalty that it was formed under: `None` before the first iteration.
    state: Vec<W>,
    formed_under: Option<f64>,
    thresholder: Thresholder<W>,
}

impl<W: Real> Iterate<W> {
    /// Starts from `warm`, or with Y = 0 and with S holding whatever is too large to be typical.
    pub(super) fn new<T: Real>(problem: &Problem<'_, T>, warm: Option<Warm>) -> Self {
        let data = problem.working_copy();
        let formed_under = warm.as_ref().map(|warm| problem.lambda / warm.limit);
        let (state, thresholder) = match warm {
            Some(warm) => (panel::cast(warm.state), warm.thresholder.fork()),
            None => (
                panel::zeros(data.len()),
                Thresholder::new(
                    problem.rows(),
                    problem.columns(),
                    Accuracy::Tracking,
                    problem.seed,
                ),
            ),
        };
        Self { data, state, formed_under, thresholder }
    }

    pub(super) fn to_warm(&self, limit: f64) -> Warm {
        Warm { state: panel::converted(&self.state), thresholder: self.thresholder.fork(), limit }
    }

    /// The same iterate in `f64`.
    pub(super) fn widen<T: Real>(self, problem: &Problem<'_, T>) -> Iterate<f64> {
        // In this order the two precisions together never exceed the memory of the wider one.
        drop(self.data);
        let (thresholder, state) = (self.thresholder.warm_start(), panel::cast(self.state));
        Iterate {
            data: problem.working_copy(),
            state,
            formed_under: self.formed_under,
            thresholder,
        }
    }

    pub(super) fn singular_values(&self) -> &[f64] {
        self.thresholder.values()
    }

    /// Thresholds exactly from now on. Returns whether that may change anything.
    pub(super) fn make_exact(&mut self) -> bool {
        self.thresholder.make_exact()
    }

    /// One iteration, in one pass over D and V.
    pub(super) fn step<T: Real>(
        &mut self,
        problem: &Problem<'_, T>,
        schedule: &Schedule,
    ) -> Result<Moves> {
        let Schedule { penalty, next_penalty, .. } = *schedule;
        let before = match self.formed_under.replace(penalty) {
            Some(earlier) => Reading::new(problem, earlier, penalty),
            None => Reading::new(problem, penalty, penalty).without_multiplier(),
        };
        let after = Reading::new(problem, penalty, next_penalty);
        let kernel = Advance {
            before,
            after,
            relaxation: W::of(schedule.relaxation()),
            loss: problem.loss(),
        };

        let Self { data, state, thresholder, .. } = self;
        let target = |entries: Range<usize>, [state]: [&[W]; 1], out: &mut [W]| {
            simd::run(&before, [&data[entries], state], [out]);
        };
        thresholder.solve(Rule::Shrink(penalty.recip()), |entries, out| {
            target(entries.clone(), [&state[entries]], out);
        })?;
        let next = Some(Rule::Shrink(next_penalty.recip()));
        let tallies = thresholder.sweep([state], next, target, |entries, [state], low_rank| {
            simd::run(&kernel, [&data[entries]], [state, low_rank])
        })?;
        Ok(Moves::new(tallies.into_iter().sum(), data.len()))
    }

    /// A function that writes panels of Y / λ, where `penalty` is that of the last iteration.
    pub(super) fn multiplier<T: Real>(
        &self,
        problem: &Problem<'_, T>,
        penalty: f64,
    ) -> impl Fn(Range<usize>, &mut [f64]) + Sync {
        let reading = Reading::new(problem, penalty, penalty);
        move |entries, out| {
            let pairs = self.data[entries.clone()].iter().zip(&self.state[entries]);
            for (out, (&data, &state)) in out.iter_mut().zip(pairs) {
                *out = reading.relative_multiplier(data, state);
            }
        }
    }

    /// L, and the two buffers.
    pub(super) fn into_parts(self) -> Result<(Factors<W>, [Vec<W>; 2])> {
        Ok((self.thresholder.into_factors()?, [self.data, self.state]))
    }
}
