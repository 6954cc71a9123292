//! The steps of the reduced splitting, on one column.
//!
//! For the column b of BᵀX, the gains σ, the length ρ outside the span and t = λ/μ, the minimiser
//! of t·√(‖b − σA‖² + ρ²) + ½‖A − V‖² is A = V + U, with
//!
//! ```text
//! U = tσy,   y = (b − σV) / (a + tσ²),   ‖y‖² + ρ²/a² = 1.
//! ```
//!
//! The root a is the length of the error, and is zero if that equation has no positive solution.
//! Under the squared loss a is ½. V and a determine U and A, so only they are stored.

use core_linalg::{
    Real,
    simd::{self, Kernel, Pack, Simd, Tally},
};

/// Newton's method needs two or three steps from the last root, and about ten from nothing.
const MOST_NEWTON_STEPS: usize = 60;

/// A root at this level counts as zero. It keeps y finite, in padded lanes too.
pub(super) fn zero_root<W: Real>() -> f64 {
    if W::EPS > f64::EPSILON { 1e-10 } else { 1e-40 }
}

/// The step on the loss for one column.
#[derive(Clone, Copy)]
pub(super) struct Prox<W> {
    pub(super) reach: W,
    pub(super) root: W,
}

impl<W: Real> Prox<W> {
    #[inline(always)]
    fn denominator<S: Simd>(self, gain: Pack<W, S>) -> Pack<W, S> {
        gain.squared() * self.reach + self.root
    }

    /// y, from b, σ and V.
    #[inline(always)]
    fn direction<S: Simd>(self, [data, gain, state]: [Pack<W, S>; 3]) -> Pack<W, S> {
        (data - gain * state) / self.denominator(gain)
    }

    /// U, from b, σ and V.
    #[inline(always)]
    fn multiplier<S: Simd>(self, column: [Pack<W, S>; 3]) -> Pack<W, S> {
        self.direction(column) * column[1] * self.reach
    }

    /// Finds the root for b, σ and V by Newton's method on 1/‖(y, ρ/a)‖, which is concave in a.
    pub(super) fn solved(mut self, column: [&[W]; 3], outside: f64) -> Self {
        let (least, close) = (outside.max(zero_root::<W>()), W::EPS.sqrt());
        let mut root = self.root.widen().max(least);
        for _ in 0..MOST_NEWTON_STEPS {
            self.root = W::of(root);
            let [square, slope] = simd::run(&self, column, []).sums;
            let extra = (outside / root).powi(2);
            let (square, slope) = (square + extra, slope + extra / root);
            let excess = square.sqrt() - 1.0;
            let (last, next) = (root, root + excess * square / slope);
            root = next.max(least);
            if excess.abs() <= close || root == last {
                break;
            }
        }
        Self { root: W::of(root), ..self }
    }
}

/// Sums y² and y² / (a + tσ²).
impl<W: Real> Kernel<W, 3, 0, 2> for Prox<W> {
    #[inline(always)]
    fn apply<S: Simd>(
        &self,
        [data, gain, state]: [Pack<W, S>; 3],
        []: &mut [Pack<W, S>; 0],
        tally: &mut Tally<Pack<W, S>, 2>,
    ) {
        let inverse = gain.splat(W::one()) / self.denominator(gain);
        let square = ((data - gain * state) * inverse).squared();
        tally.add([square, square * inverse]);
    }
}

/// From b, σ and V, writes the matrix to threshold, A + U.
pub(super) struct Target<W>(pub(super) Prox<W>);

impl<W: Real> Kernel<W, 3, 1, 0> for Target<W> {
    #[inline(always)]
    fn apply<S: Simd>(
        &self,
        column: [Pack<W, S>; 3],
        [target]: &mut [Pack<W, S>; 1],
        _: &mut Tally<Pack<W, S>, 0>,
    ) {
        *target = column[2] + self.0.multiplier(column) * W::of(2.0);
    }
}

/// From b, σ and V, writes σy, and sums y² and yb.
pub(super) struct Dual(pub(super) Prox<f64>);

impl Kernel<f64, 2, 1, 2> for Dual {
    #[inline(always)]
    fn apply<S: Simd>(
        &self,
        [data, gain]: [Pack<f64, S>; 2],
        [state]: &mut [Pack<f64, S>; 1],
        tally: &mut Tally<Pack<f64, S>, 2>,
    ) {
        let direction = self.0.direction([data, gain, *state]);
        *state = direction * gain;
        tally.add([direction.squared(), direction * data]);
    }
}

/// Moves V by α(W − A). Leaves the old A in place of W, and the old U beside it. Sums ‖b − σW‖².
pub(super) struct Relax<W> {
    pub(super) before: Prox<W>,
    pub(super) relaxation: W,
}

impl<W: Real> Kernel<W, 2, 3, 1> for Relax<W> {
    #[inline(always)]
    fn apply<S: Simd>(
        &self,
        [data, gain]: [Pack<W, S>; 2],
        [state, low_rank, multiplier]: &mut [Pack<W, S>; 3],
        tally: &mut Tally<Pack<W, S>, 1>,
    ) {
        tally.add([(data - gain * *low_rank).squared()]);
        *multiplier = self.before.multiplier([data, gain, *state]);
        let fit = *state + *multiplier;
        *state = *state + (*low_rank - fit) * self.relaxation;
        *low_rank = fit;
    }
}

/// From b, σ and the old U, rewrites V for the next penalty and the old A as the next matrix to
/// threshold. Sums ‖ΔU‖², ‖ΔA‖² and ‖U‖².
pub(super) struct Reflect<W> {
    pub(super) after: Prox<W>,
    pub(super) rescale: W,
}

impl<W: Real> Kernel<W, 3, 2, 3> for Reflect<W> {
    #[inline(always)]
    fn apply<S: Simd>(
        &self,
        [data, gain, old_multiplier]: [Pack<W, S>; 3],
        [state, target]: &mut [Pack<W, S>; 2],
        tally: &mut Tally<Pack<W, S>, 3>,
    ) {
        let multiplier = self.after.multiplier([data, gain, *state]);
        let fit = *state + multiplier;
        tally.add([
            (multiplier - old_multiplier).squared(),
            (fit - *target).squared(),
            multiplier.squared(),
        ]);
        *state = *state + multiplier * (W::one() - self.rescale);
        *target = fit + multiplier * self.rescale;
    }
}
