//! The three phases of the default solver.

use super::{kernels::Moves, schedule::CLEARLY_TOO_SMALL};

/// On noisy data more polishing only adds singular values that are next to zero.
const NOISY_POLISH_STEPS: usize = 4;
/// Refining may take as many iterations as proving did, and this many more.
const LEAST_PATIENCE: usize = 30;
/// Steps that grow back to this size have met finer structure, which is then solved in its turn.
const STIRRED_UP: f64 = 0.05;

#[derive(Clone, Copy, Debug)]
pub(super) enum Phase {
    /// μ is balanced until the gap is proven.
    Proving,
    /// L may be exact, so balancing goes on until it is, or until patience runs out.
    Refining { patience: usize },
    /// μ grows, which settles L and S in a few steps and leaves Y where it is.
    Polishing { steps: usize },
}

/// What is known after an iteration.
#[derive(Clone, Copy)]
pub(super) struct Status {
    /// The gap is within the tolerance.
    pub(super) proven: bool,
    /// The relative steps are small too.
    pub(super) calm: bool,
    /// L fits not many more entries than it has parameters, so it cannot be exact.
    pub(super) noisy: bool,
}

impl Phase {
    pub(super) fn next(
        self,
        Status { proven, calm, noisy }: Status,
        moves: &Moves,
        iterations: usize,
    ) -> Self {
        match self {
            Self::Polishing { steps } if proven || steps < NOISY_POLISH_STEPS => {
                Self::Polishing { steps: steps + 1 }
            }
            Self::Polishing { .. } => Self::Proving,
            _ if proven && calm && noisy => Self::Polishing { steps: 0 },
            Self::Proving if proven && calm => {
                Self::Refining { patience: iterations + LEAST_PATIENCE }
            }
            Self::Refining { .. } if moves.steps.unrest() > STIRRED_UP => Self::Proving,
            Self::Refining { patience: 0 } if proven => Self::Polishing { steps: 0 },
            // Iterations in which μ is on its way to a finer scale are free.
            Self::Refining { patience } if moves.steps.ratio() < CLEARLY_TOO_SMALL => {
                Self::Refining { patience: patience.saturating_sub(1) }
            }
            same => same,
        }
    }

    pub(super) fn is_polishing(self) -> bool {
        matches!(self, Self::Polishing { .. })
    }

    /// Whether the iteration in this phase is the last that noisy data needs.
    pub(super) fn is_polished(self) -> bool {
        matches!(self, Self::Polishing { steps: NOISY_POLISH_STEPS.. })
    }
}
