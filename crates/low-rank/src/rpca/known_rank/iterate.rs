//! The working matrices of the known-rank solver, in one precision.

use core_linalg::{
    Real, Result, panel, prox,
    simd::{self, Kernel, Pack, Simd, Tally},
    threshold::{Accuracy, Factors, Rule, Thresholder},
};

use crate::rpca::problem::Problem;

pub(super) struct Iterate<W> {
    data: Vec<W>,
    /// D − S.
    clean: Vec<W>,
    thresholder: Thresholder<W>,
}

/// What one iteration did.
pub(super) struct Moves {
    /// ‖D − L − S‖.
    pub(super) residual: f64,
    /// ‖Δ(D − S)‖.
    pub(super) step: f64,
    /// Twice the mean of |D − L| capped at the last spread. At its fixed point this is a scale that
    /// up to half of the entries cannot move. Zeros in D, as in a black border, do not count.
    pub(super) spread: f64,
    /// The largest step of L on an entry that stayed in S.
    pub(super) largest_drift: f64,
}

impl<W: Real> Iterate<W> {
    /// Starts from D, clipped at `limit` and with zeros for its missing entries.
    pub(super) fn from_data<T: Real>(problem: &Problem<'_, T>, limit: f64) -> Self {
        let mut iterate =
            Self::from_low_rank(problem, panel::zeros(problem.rows() * problem.columns()));
        panel::map(&mut iterate.clean, problem.rows(), |entries, clean| {
            for (clean, &data) in clean.iter_mut().zip(&iterate.data[entries]) {
                *clean = if data.is_nan() { W::zero() } else { data };
            }
            prox::clip(clean, W::of(limit));
        });
        iterate
    }

    pub(super) fn from_low_rank<T: Real>(problem: &Problem<'_, T>, clean: Vec<W>) -> Self {
        let thresholder =
            Thresholder::new(problem.rows(), problem.columns(), Accuracy::Tracking, problem.seed);
        Self { data: problem.working_copy(), clean, thresholder }
    }

    /// The same iterate in `f64`, with the digits of D that `W` had rounded away.
    pub(super) fn widen<T: Real>(self, problem: &Problem<'_, T>) -> Iterate<f64> {
        drop(self.data);
        let (thresholder, mut clean) = (self.thresholder.warm_start(), panel::cast(self.clean));
        let data: Vec<f64> = problem.working_copy();
        panel::map(&mut clean, problem.rows(), |entries, clean: &mut [f64]| {
            for (clean, &data) in clean.iter_mut().zip(&data[entries]) {
                *clean = if W::of(data).widen() == *clean { data } else { *clean };
            }
        });
        Iterate { data, clean, thresholder }
    }

    pub(super) fn singular_values(&self) -> &[f64] {
        self.thresholder.values()
    }

    /// Both projections, in one pass that also starts on the next, unless this is likely the last.
    pub(super) fn step(
        &mut self,
        rule: Rule,
        level: f64,
        spread: f64,
        likely_last: bool,
    ) -> Result<Moves> {
        let Self { data, clean, thresholder } = self;
        thresholder.solve(rule, |entries, out| out.copy_from_slice(&clean[entries]))?;
        let kernel = Reject { level: W::of(level), spread: W::of(spread) };
        let copy = |_, [clean]: [&[W]; 1], out: &mut [W]| out.copy_from_slice(clean);
        let tallies = thresholder.sweep(
            [clean],
            (!likely_last).then_some(rule),
            copy,
            |entries, [clean], low_rank| simd::run(&kernel, [&data[entries]], [clean, low_rank]),
        )?;
        let Tally { sums: [residual, step, capped, count], peak } = tallies.into_iter().sum();
        let spread = 2.0 * capped / count.max(1.0);
        Ok(Moves { residual: residual.sqrt(), step: step.sqrt(), spread, largest_drift: peak })
    }

    /// L, and the buffers D and D − S.
    pub(super) fn into_parts(self) -> Result<(Factors<W>, [Vec<W>; 2])> {
        Ok((self.thresholder.into_factors()?, [self.data, self.clean]))
    }
}

/// From D and L, writes D − S twice, to keep and over L, and sums what [`Moves`] needs.
struct Reject<W> {
    level: W,
    spread: W,
}

impl<W: Real> Kernel<W, 1, 2, 4> for Reject<W> {
    #[inline(always)]
    fn apply<S: Simd>(
        &self,
        [data]: [Pack<W, S>; 1],
        [clean, next]: &mut [Pack<W, S>; 2],
        tally: &mut Tally<Pack<W, S>, 4>,
    ) {
        let low_rank = *next;
        let (residual, zero) = (data - low_rank, data.splat(W::zero()));
        *next = residual.select_within(self.level, data, low_rank);

        let drift = residual.select_within(self.level, zero, low_rank - *clean);
        tally.watch((data - *clean).select_within(W::zero(), zero, drift));
        let counts = data.if_observed(data.select_within(W::zero(), zero, data.splat(W::one())));
        let capped = data.if_observed(residual).clip(data.splat(self.spread)).abs();
        tally.add([
            (*next - low_rank).squared(),
            (*next - *clean).squared(),
            capped * counts,
            counts,
        ]);
        *clean = *next;
    }
}
