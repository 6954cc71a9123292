//! The penalty μ of one constraint.
//!
//! A large μ makes the constraint hold quickly and a small one makes its multiplier optimal
//! quickly, so μ follows the ratio of the two residuals. It is decided over lengthening stretches:
//! a μ that moves often prevents convergence.

use crate::steps::Steps;

const SHORTEST_STRETCH: usize = 3;
const LONGEST_STRETCH: usize = 40;
/// In between, a stretch is this share of all iterations so far.
const STRETCH_SHARE: f64 = 0.25;
/// Ratios within this factor of the target leave μ alone.
const DEAD_BAND: f64 = 3.0;
/// A ratio further than this from the target says which way to go, but not how far.
const WIDEST_RATIO: f64 = 64.0;

#[derive(Clone, Copy, Debug)]
pub(super) struct Penalty {
    /// μ of the coming iteration.
    pub(super) now: f64,
    /// μ of the one after. It is fixed early because each pass also prepares the next.
    pub(super) next: f64,
    /// The sum of the logarithms of ratio over target in this stretch.
    votes: f64,
    stretch: usize,
    iterations: usize,
}

impl Penalty {
    pub(super) fn new(value: f64) -> Self {
        Self { now: value, next: value, votes: 0.0, stretch: 0, iterations: 0 }
    }

    /// The factor for U = Y/μ that keeps Y when μ changes.
    pub(super) fn rescale(self) -> f64 {
        self.now / self.next
    }

    /// Moves on by one iteration, towards the `target` ratio.
    pub(super) fn balance(&mut self, steps: Steps, target: f64) {
        self.now = self.next;
        self.votes += (steps.ratio() / target).clamp(WIDEST_RATIO.recip(), WIDEST_RATIO).ln();
        (self.stretch, self.iterations) = (self.stretch + 1, self.iterations + 1);
        let due = (STRETCH_SHARE * self.iterations as f64) as usize;
        if self.stretch >= due.clamp(SHORTEST_STRETCH, LONGEST_STRETCH) {
            let mean = self.votes / self.stretch as f64;
            if mean.abs() > DEAD_BAND.ln() {
                self.next *= (mean / 2.0).exp();
            }
            (self.votes, self.stretch) = (0.0, 0);
        }
    }
}
