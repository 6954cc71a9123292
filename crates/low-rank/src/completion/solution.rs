//! What the solvers hand back, and how a budget interrupts them.

use core_linalg::{Error, Monitor, Result, Stop};

use super::factors::Factors;

/// An iterate, in the solvers' orientation and scale.
pub(super) struct Solution {
    pub(super) factors: Factors,
    /// The weight on each singular value.
    pub(super) ridge: Vec<f64>,
    pub(super) stop: Stop,
    /// For the penalised problem.
    pub(super) lambda: Option<f64>,
    /// A proven lower bound on its optimum.
    pub(super) bound: Option<f64>,
}

/// Why a solver left its loops early.
pub(super) enum Halt {
    Stopped(Stop),
    Failed(Error),
}

pub(super) type Flow<T = ()> = Result<T, Halt>;

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// Counts one sweep, and halts if a budget has run out.
pub(super) fn count_sweep(
    monitor: &mut Monitor<'_>,
    residual: f64,
    target: f64,
    rank: usize,
) -> Flow {
    monitor.step(residual, target, Some(rank)).map_or(Ok(()), |stop| Err(Halt::Stopped(stop)))
}

/// How a solver's run ended.
pub(super) fn ending(flow: Flow) -> Result<Stop> {
    match flow {
        Ok(()) => Ok(Stop::Converged),
        Err(Halt::Stopped(stop)) => Ok(stop),
        Err(Halt::Failed(error)) => Err(error),
    }
}
