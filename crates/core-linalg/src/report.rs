//! The evidence that comes with an iterative answer.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Why a solver stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Stop {
    /// It met its tolerance.
    Converged,
    /// It ran the largest number of iterations allowed.
    IterationLimit,
    /// It ran out of time.
    TimeLimit,
    /// The caller raised the cancellation flag.
    Cancelled,
    /// Rounding stopped its progress short of the tolerance.
    Stalled,
    /// It has no tolerance, and did all the work asked of it.
    Completed,
}

/// How an iterative fit ended. Each method's documentation defines its residual and gap.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Report {
    /// Why the solver stopped.
    pub stop: Stop,
    /// The number of iterations that it ran.
    pub iterations: usize,
    /// The last relative residual.
    pub residual: f64,
    /// The rank of the answer, where it has one.
    pub rank: Option<usize>,
    /// The objective at the answer, where there is one.
    pub objective: Option<f64>,
    /// For a convex problem, a proven bound on the relative excess of `objective` over the optimum.
    pub gap: Option<f64>,
}

impl Report {
    /// The report of work that has no tolerance.
    pub fn completed(iterations: usize) -> Self {
        let stop = Stop::Completed;
        Self { stop, iterations, residual: 0.0, rank: None, objective: None, gap: None }
    }

    /// Whether the solver met its tolerance.
    pub fn converged(&self) -> bool {
        self.stop == Stop::Converged
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ending = match self.stop {
            Stop::Converged => "converged in",
            Stop::IterationLimit => "stopped at the limit of",
            Stop::TimeLimit => "ran out of time after",
            Stop::Cancelled => "cancelled after",
            Stop::Completed => "completed",
            Stop::Stalled => "stalled at rounding level after",
        };
        let plural = if self.iterations == 1 { "" } else { "s" };
        write!(f, "{ending} {} iteration{plural}", self.iterations)?;
        match self.gap {
            Some(gap) => write!(f, ", gap {gap:.1e}")?,
            None => write!(f, ", residual {:.1e}", self.residual)?,
        }
        self.rank.map_or(Ok(()), |rank| write!(f, ", rank {rank}"))
    }
}
