//! How small a residual can get, and how small it must.

use core_linalg::Real;

use super::problem::largest_entry;
use crate::steps::Steps;

/// `f32` gets no more iterations than this, in case its rounding is what keeps a solver from ending.
const MOST_F32_ITERATIONS: usize = 200;

/// The sizes of L that residuals are measured against.
#[derive(Clone, Copy)]
pub(super) struct Sizes {
    /// ‖L‖.
    pub(super) whole: f64,
    /// ‖L‖, or less if the first component dwarfs the rest, as an offset does: the rest must be
    /// accurate in its own right.
    pub(super) detail: f64,
}

impl Sizes {
    pub(super) fn of(singular_values: &[f64]) -> Self {
        let norm = |values: &[f64]| values.iter().fold(0.0, |norm, value| value.hypot(norm));
        let (whole, rest) = (norm(singular_values), norm(singular_values.get(1..).unwrap_or(&[])));
        Self { whole, detail: whole.min(10.0 * rest) }
    }

    /// The size of a step that is only rounding in precision `W`.
    pub(super) fn rounding<W: Real>(self) -> f64 {
        Steps::rounding::<W>() * self.whole
    }

    /// The residual at which L is exact for data of type `T`.
    pub(super) fn exact<T: Real>(self, tolerance: f64) -> f64 {
        (tolerance * self.detail).max(T::EPS * self.whole)
    }

    /// Whether precision `W` cannot go on: L nears the entries that were clamped for it, or in
    /// `f32` the singular values down to `threshold` are lost in the rounding of the first.
    pub(super) fn outgrows<W: Real>(self, threshold: f64, iterations: usize) -> bool {
        let drowned = threshold < 8.0 * self.rounding::<W>() || iterations >= MOST_F32_ITERATIONS;
        (drowned && W::EPS > f64::EPSILON) || self.whole > 1e-3 * largest_entry::<W>()
    }

    /// Whether `f32` can hold L and its square.
    pub(super) fn fit_f32(self) -> bool {
        self.whole <= 1e-3 * largest_entry::<f32>()
    }

    /// `residual` relative to ‖L‖, or to a typical entry if L is zero.
    pub(super) fn relative(self, residual: f64) -> f64 {
        if self.whole > 0.0 { residual / self.whole } else { residual }
    }
}

/// The error for data on which even `f64` is outgrown.
pub(super) fn too_wide_a_range() -> core_linalg::Error {
    core_linalg::Error::Numerical("the low-rank part is over 1e97 times the median entry".into())
}
