//! How far one iteration of alternating directions moved a pair of blocks.

use core_linalg::Real;

/// An iteration's own rounding moves a matrix by a few ε of its norm; this is safely above that.
const ROUNDING_MOVES: f64 = 16.0;
/// In `f64` the Gram and block routes add a little more.
const FINEST_MOVE: f64 = 1e-13;

/// The moves of a fit A and of its scaled multiplier U = Y/μ, as Frobenius norms.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Steps {
    /// ‖ΔU‖, which measures how far the constraint is from holding.
    pub(crate) multiplier: f64,
    /// ‖ΔA‖, which measures how far Y is from a subgradient.
    pub(crate) fit: f64,
    pub(crate) multiplier_norm: f64,
}

impl Steps {
    /// From ‖ΔU‖², ‖ΔA‖² and ‖U‖².
    pub(crate) fn from_squares(squares: [f64; 3]) -> Self {
        let [multiplier, fit, multiplier_norm] = squares.map(f64::sqrt);
        Self { multiplier, fit, multiplier_norm }
    }

    /// The primal residual over the dual one; 1 if both are zero.
    pub(crate) fn ratio(self) -> f64 {
        if self.multiplier == self.fit { 1.0 } else { self.multiplier / self.fit }
    }

    /// The primal and the dual residual, relative to ‖U‖. No offset or spike in the data changes them.
    pub(crate) fn relative(self) -> (f64, f64) {
        let norm = self.multiplier_norm.max(f64::MIN_POSITIVE.sqrt());
        (self.multiplier / norm, self.fit / norm)
    }

    /// Both together.
    pub(crate) fn unrest(self) -> f64 {
        let (primal, dual) = self.relative();
        primal.hypot(dual)
    }

    /// The share of a matrix's norm up to which a step is only rounding in precision `W`.
    pub(crate) fn rounding<W: Real>() -> f64 {
        (ROUNDING_MOVES * W::EPS).max(FINEST_MOVE)
    }

    /// Whether these steps are within `share` of U or of a fit with the given norm.
    pub(crate) fn are_within(self, share: f64, fit_norm: f64) -> bool {
        self.multiplier.max(self.fit) <= share * fit_norm.max(self.multiplier_norm)
    }
}
