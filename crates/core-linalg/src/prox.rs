//! Proximal operators: each replaces x by the minimiser of ½‖z − x‖² plus a penalty on z.
//!
//! The one for the nuclear norm is in [`threshold`](crate::threshold).
//!
//! ```
//! let mut values = [3.0, -0.5, -2.0];
//! core_linalg::prox::soft_threshold(&mut values, 1.0);
//! assert_eq!(values, [2.0, 0.0, -1.0]);
//! ```

use faer::MatMut;

use crate::{
    Real,
    simd::{self, Kernel, Pack, Simd, Tally},
};

/// For the penalty t‖z‖₁: moves each entry `threshold` towards zero, and no further.
pub fn soft_threshold<T: Real>(values: &mut [T], threshold: T) {
    simd::run(&Entrywise::Soft(threshold), [], [values]);
}

/// For the penalty ½t²‖z‖₀: zeroes each entry whose magnitude is at most `threshold`.
pub fn hard_threshold<T: Real>(values: &mut [T], threshold: T) {
    simd::run(&Entrywise::Hard(threshold), [], [values]);
}

/// For the penalty t·Σ|zᵢ|^½ (Xu, Chang, Xu and Zhang 2012): zero up to 1.5·t^⅔, and from there the
/// outer root of a cubic.
pub fn half_threshold<T: Real>(values: &mut [T], weight: f64) {
    for value in values {
        let x = value.widen();
        *value = T::zero();
        let share = weight / (x.abs() * x.abs().sqrt());
        if share < 1.0 / f64::sqrt(3.375) {
            let angle = (0.75 * 3_f64.sqrt() * share).acos();
            *value =
                T::of(2.0 * x / 3.0 * (1.0 + (2.0 / 3.0 * (std::f64::consts::PI - angle)).cos()));
        }
    }
}

/// For the constraint ‖z‖∞ ≤ t: moves each entry into the range from `-limit` to `limit`.
pub fn clip<T: Real>(values: &mut [T], limit: T) {
    simd::run(&Entrywise::Clip(limit), [], [values]);
}

/// For the penalty t Σ‖zᵢ‖₂ over the rows: shortens each row by `threshold`, to zero at most.
pub fn shrink_rows<T: Real>(matrix: MatMut<'_, T>, threshold: T) {
    for row in matrix.row_iter_mut() {
        let length = row.norm_l2();
        let kept = if length > threshold { T::one() - threshold / length } else { T::zero() };
        row.iter_mut().for_each(|value| *value *= kept);
    }
}

enum Entrywise<T> {
    Soft(T),
    Hard(T),
    Clip(T),
}

impl<T: Real> Kernel<T, 0, 1, 0> for Entrywise<T> {
    #[inline(always)]
    fn apply<S: Simd>(
        &self,
        []: [Pack<T, S>; 0],
        [x]: &mut [Pack<T, S>; 1],
        _: &mut Tally<Pack<T, S>, 0>,
    ) {
        *x = match *self {
            Self::Soft(threshold) => *x - x.clip(x.splat(threshold)),
            Self::Hard(threshold) => x.select_within(threshold, x.splat(T::zero()), *x),
            Self::Clip(limit) => x.clip(x.splat(limit)),
        };
    }
}
