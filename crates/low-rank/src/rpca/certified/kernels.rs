//! The entrywise steps of alternating directions, on one stored matrix.
//!
//! With the scaled multiplier U = Y/μ and A = D − S, an iteration is
//!
//! ```text
//! L = shrink the singular values of A + U by 1/μ
//! V = αL + (1 − α)A − U
//! U = clip((D − V) / (1 + νμ), ±λ/μ), or 0 where D is missing
//! A = V + U
//! ```
//!
//! V determines U and A, so only V is stored. D enters only through the clip, so the size of a
//! spike never reaches V and costs no precision.

use core_linalg::{
    Real,
    simd::{Kernel, Pack, Simd, Tally},
};

use crate::{
    rpca::problem::{Loss, Problem},
    steps::Steps,
};

/// A residual this many times λ/μ is a gross error, and says nothing of the level of noise.
const GROSS: f64 = 8.0;

/// Reads A and U from a V that was formed under one penalty, for use under the next.
#[derive(Clone, Copy)]
pub(super) struct Reading<W> {
    gain: W,
    limit: W,
    /// The old penalty over the new: Y stays the same when μ changes.
    rescale: W,
}

impl<W: Real> Reading<W> {
    pub(super) fn new<T: Real>(problem: &Problem<'_, T>, penalty: f64, next_penalty: f64) -> Self {
        Self {
            gain: W::of((1.0 + problem.nu * penalty).recip()),
            limit: W::of(problem.lambda / penalty),
            rescale: W::of(penalty / next_penalty),
        }
    }

    /// Reads A as usual, and U as zero.
    pub(super) fn without_multiplier(self) -> Self {
        Self { rescale: W::zero(), ..self }
    }

    /// Y / λ for one entry, exactly ±1 wherever U is clipped.
    pub(super) fn relative_multiplier(self, data: W, state: W) -> f64 {
        let relative = ((data - state) * self.gain).widen() / self.limit.widen();
        if relative.is_nan() { 0.0 } else { relative.clamp(-1.0, 1.0) }
    }

    /// U before the clip, and after it.
    #[inline(always)]
    fn multiplier<S: Simd>(self, data: Pack<W, S>, state: Pack<W, S>) -> [Pack<W, S>; 2] {
        let pull = data.if_observed((data - state) * self.gain);
        [pull, pull.clip(pull.splat(self.limit))]
    }

    /// A + U, with U for the next penalty.
    #[inline(always)]
    fn target<S: Simd>(self, state: Pack<W, S>, multiplier: Pack<W, S>) -> Pack<W, S> {
        state + multiplier * (W::one() + self.rescale)
    }
}

/// From D and V, writes the matrix to threshold.
impl<W: Real> Kernel<W, 2, 1, 0> for Reading<W> {
    #[inline(always)]
    fn apply<S: Simd>(
        &self,
        [data, state]: [Pack<W, S>; 2],
        [target]: &mut [Pack<W, S>; 1],
        _: &mut Tally<Pack<W, S>, 0>,
    ) {
        *target = self.target(state, self.multiplier(data, state)[1]);
    }
}

/// From D and L, updates V, writes the next matrix to threshold over L, and sums what [`Moves`] holds.
pub(super) struct Advance<W> {
    pub(super) before: Reading<W>,
    pub(super) after: Reading<W>,
    pub(super) relaxation: W,
    pub(super) loss: Loss<W>,
}

impl<W: Real> Kernel<W, 1, 2, 8> for Advance<W> {
    #[inline(always)]
    fn apply<S: Simd>(
        &self,
        [data]: [Pack<W, S>; 1],
        [state, target]: &mut [Pack<W, S>; 2],
        tally: &mut Tally<Pack<W, S>, 8>,
    ) {
        let low_rank = *target;
        let [_, stored] = self.before.multiplier(data, *state);
        let (old_clean, old_multiplier) = (*state + stored, stored * self.before.rescale);

        *state = old_clean + (low_rank - old_clean) * self.relaxation - old_multiplier;
        let [pull, multiplier] = self.after.multiplier(data, *state);
        let clean = *state + multiplier;
        *target = self.after.target(*state, multiplier);

        let (limit, zero, one) = (self.after.limit, data.splat(W::zero()), data.splat(W::one()));
        let miss = data.if_observed(data - low_rank);
        let near = (data - low_rank).select_within(W::of(GROSS) * limit, one, zero);
        tally.watch(clean - low_rank);
        tally.add([
            (multiplier - old_multiplier).squared(),
            (clean - old_clean).squared(),
            multiplier.squared(),
            (clean - low_rank).squared(),
            self.loss.change(data, low_rank),
            pull.select_within(limit, zero, one),
            near * miss.clip(one.splat(limit)).abs() * limit.recip(),
            one - near,
        ]);
    }
}

/// What one iteration did. Norms are Frobenius norms.
#[derive(Clone, Copy, Debug)]
pub(super) struct Moves {
    pub(super) steps: Steps,
    /// ‖D − L − S‖, and its largest entry.
    pub(super) residual: f64,
    pub(super) largest_residual: f64,
    pub(super) loss_change: f64,
    /// The non-zero entries of S.
    pub(super) outliers: f64,
    /// The mean of min(|D − L| μ/λ, 1), without the gross errors.
    pub(super) misfit: f64,
}

impl Moves {
    pub(super) fn new(Tally { sums, peak }: Tally<f64, 8>, entries: usize) -> Self {
        let [squares @ .., residual, loss_change, outliers, misfit, far] = sums;
        Self {
            steps: Steps::from_squares(squares),
            residual: residual.sqrt(),
            largest_residual: peak,
            loss_change,
            outliers,
            misfit: misfit / (entries as f64 - far).max(1.0),
        }
    }
}
