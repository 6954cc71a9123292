//! The entrywise steps of the general splitting.

use core_linalg::{
    Real,
    simd::{Kernel, Pack, Simd, Tally},
};

/// The step on the loss. Only V is stored: U = clip(X − V, ±λ/μ), and the fit is F = V + U.
///
/// From X and G = BΣW it moves V by α(G − F), and writes F + U − G over G. It sums ‖ΔU‖², ‖ΔF‖²,
/// ‖U‖² and the entries that have an error.
pub(super) struct Absorb<W> {
    pub(super) limit: W,
    pub(super) relaxation: W,
    pub(super) rescale: W,
}

impl<W: Real> Kernel<W, 1, 2, 4> for Absorb<W> {
    #[inline(always)]
    fn apply<S: Simd>(
        &self,
        [data]: [Pack<W, S>; 1],
        [state, image]: &mut [Pack<W, S>; 2],
        tally: &mut Tally<Pack<W, S>, 4>,
    ) {
        let (limit, zero, one) =
            (data.splat(self.limit), data.splat(W::zero()), data.splat(W::one()));
        let old_multiplier = (data - *state).clip(limit);
        let old_fit = *state + old_multiplier;
        let moved = *state + (*image - old_fit) * self.relaxation;
        let multiplier = (data - moved).clip(limit);
        let fit = moved + multiplier;
        tally.add([
            (multiplier - old_multiplier).squared(),
            (fit - old_fit).squared(),
            multiplier.squared(),
            (data - moved).select_within(self.limit, zero, one),
        ]);
        *state = moved + multiplier * (W::one() - self.rescale);
        *image = (fit - *image) + multiplier * self.rescale;
    }
}

/// From J, U and W, writes the matrix to threshold: J + U + α(W − J).
#[derive(Clone, Copy)]
pub(super) struct Target<W> {
    pub(super) relaxation: W,
}

impl<W: Real> Target<W> {
    #[inline(always)]
    fn of<S: Simd>(self, [low_rank, multiplier, free]: [Pack<W, S>; 3]) -> Pack<W, S> {
        low_rank + multiplier + (free - low_rank) * self.relaxation
    }
}

impl<W: Real> Kernel<W, 3, 1, 0> for Target<W> {
    #[inline(always)]
    fn apply<S: Simd>(
        &self,
        state: [Pack<W, S>; 3],
        [target]: &mut [Pack<W, S>; 1],
        _: &mut Tally<Pack<W, S>, 0>,
    ) {
        *target = self.of(state);
    }
}

/// The step on W, for one column: W moves by (κ·C + J − U − W) / (κσ² + 1).
///
/// Here κ is the ratio of the penalties and C = ΣBᵀ(F + U − G). It takes C, σ and the new J, updates
/// J, U and W, and writes the next matrix to threshold. It sums ‖ΔU‖², ‖ΔJ‖² and ‖U‖².
pub(super) struct Reconcile<W> {
    pub(super) target: Target<W>,
    pub(super) ratio: W,
    pub(super) rescale: W,
}

impl<W: Real> Kernel<W, 2, 4, 3> for Reconcile<W> {
    #[inline(always)]
    fn apply<S: Simd>(
        &self,
        [pull, gain]: [Pack<W, S>; 2],
        [low_rank, multiplier, free, fresh]: &mut [Pack<W, S>; 4],
        tally: &mut Tally<Pack<W, S>, 3>,
    ) {
        let shrunk_off = self.target.of([*low_rank, *multiplier, *free]) - *fresh;
        tally.add([
            (shrunk_off - *multiplier).squared(),
            (*fresh - *low_rank).squared(),
            shrunk_off.squared(),
        ]);
        let force = pull * self.ratio + (*fresh - *free - shrunk_off);
        *free = *free + force / (gain.squared() * self.ratio + W::one());
        (*low_rank, *multiplier) = (*fresh, shrunk_off * self.rescale);
        *fresh = self.target.of([*low_rank, *multiplier, *free]);
    }
}

/// Sums |X − G|.
pub(super) struct Distance;

impl<W: Real> Kernel<W, 2, 0, 1> for Distance {
    #[inline(always)]
    fn apply<S: Simd>(
        &self,
        [data, image]: [Pack<W, S>; 2],
        []: &mut [Pack<W, S>; 0],
        tally: &mut Tally<Pack<W, S>, 1>,
    ) {
        tally.add([(data - image).abs()]);
    }
}

/// Sums yx and watches y.
pub(super) struct Worth;

impl Kernel<f64, 2, 0, 1> for Worth {
    #[inline(always)]
    fn apply<S: Simd>(
        &self,
        [data, multiplier]: [Pack<f64, S>; 2],
        []: &mut [Pack<f64, S>; 0],
        tally: &mut Tally<Pack<f64, S>, 1>,
    ) {
        tally.add([data * multiplier]);
        tally.watch(multiplier);
    }
}
