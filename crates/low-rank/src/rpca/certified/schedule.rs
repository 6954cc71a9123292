//! The penalty μ and the relaxation α of each iteration.
//!
//! A large μ makes D = L + S hold quickly and a small one makes Y optimal quickly, so μ follows the
//! ratio of the primal to the dual residual. The constants were set on planted problems, video and
//! a few hundred awkward random matrices; none of them is sharp.

use super::kernels::Moves;

/// The first λ/μ in typical entries: about two standard deviations of Gaussian data.
const FIRST_LIMIT: f64 = 3.0;
/// The ratio to hold where L fits most entries exactly.
const LEAST_TARGET: f64 = 0.7;
/// On noisy data the ratio hardly answers to μ. Convergence is then fastest when the mean of
/// min(|D − L| μ/λ, 1) is near this, so the target rises steeply past it.
const BEST_MISFIT: f64 = 0.3;
const GREATEST_TARGET: f64 = 10.0;
/// A μ that grows steadily keeps the ratio constant and never lets Y settle. So the target also
/// rises, by this power of the growth since μ was last clearly too small.
const GROWTH_BRAKE: f64 = 0.1;
/// A ratio above this says that μ is too small, but not by how much.
pub(super) const CLEARLY_TOO_SMALL: f64 = 4.0;
const SMALLEST_RATIO: f64 = 1.0 / 64.0;
/// Ratios within this factor of the target leave μ alone.
const DEAD_BAND: f64 = 1.2;
/// The first iterations swing widely whatever μ is.
const WARM_UP: usize = 4;
/// Over-relaxation nearly halves the iterations of slow convergence, but slows fast convergence.
const RELAXATION: f64 = 1.7;
/// Convergence is slow if four iterations leave more than this share of the residuals.
const SLOW: f64 = 0.4;
const POLISH_GROWTH: f64 = 2.0;

pub(super) struct Schedule {
    /// μ of the coming iteration.
    pub(super) penalty: f64,
    /// μ of the one after. It is fixed early because each pass also prepares the next.
    pub(super) next_penalty: f64,
    relaxation: f64,
    least_penalty: f64,
    /// Where the brake on growth starts.
    unbraked_penalty: f64,
    /// The logarithms of ratio over target since the last decision.
    votes: Vec<f64>,
    rising: Option<bool>,
    reversals: usize,
    unrest: Vec<f64>,
}

impl Schedule {
    pub(super) fn new(lambda: f64, typical: f64) -> Self {
        Self::starting_at(lambda / (FIRST_LIMIT * typical))
    }

    /// α of the coming iteration.
    pub(super) fn relaxation(&self) -> f64 {
        self.relaxation
    }

    /// Leaves the over-relaxation out of the coming iteration.
    pub(super) fn take_plain_step(&mut self) {
        self.relaxation = 1.0;
    }

    /// Starts afresh from the smallest μ so far, where Y moves most freely.
    pub(super) fn restart(&mut self) {
        *self = Self::starting_at(self.least_penalty);
    }

    pub(super) fn starting_at(penalty: f64) -> Self {
        Self {
            penalty,
            next_penalty: penalty,
            relaxation: 1.0,
            least_penalty: penalty,
            unbraked_penalty: penalty,
            votes: Vec::new(),
            rising: None,
            reversals: 0,
            unrest: Vec::new(),
        }
    }

    /// Moves on by one iteration, towards the target ratio.
    pub(super) fn balance(&mut self, moves: &Moves, noisy: bool) {
        self.unrest.push(moves.steps.unrest());
        let slow =
            matches!(self.unrest[..], [.., _, _, _, _, then, _, _, _, now] if now > SLOW * then);
        self.relaxation =
            if slow || (noisy && self.unrest.len() >= WARM_UP) { RELAXATION } else { 1.0 };

        let ratio = moves.steps.ratio();
        if ratio > CLEARLY_TOO_SMALL || self.next_penalty < self.unbraked_penalty {
            self.unbraked_penalty = self.next_penalty;
        }
        let target = (moves.misfit / BEST_MISFIT).powi(4).clamp(LEAST_TARGET, GREATEST_TARGET)
            * (self.next_penalty / self.unbraked_penalty).powf(GROWTH_BRAKE);
        self.votes.push((ratio / target).clamp(SMALLEST_RATIO, CLEARLY_TOO_SMALL).ln());
        let growth = self.decide();
        self.advance(growth);
    }

    /// Moves on by one iteration, towards D = L + S.
    pub(super) fn polish(&mut self, noisy: bool) {
        self.relaxation = if noisy { RELAXATION } else { 1.0 };
        self.advance(POLISH_GROWTH);
    }

    /// The factor for μ. A μ that keeps swinging prevents convergence, so each change of direction
    /// makes all later decisions wait for one more vote.
    fn decide(&mut self) -> f64 {
        if self.votes.len() < self.reversals {
            return 1.0;
        }
        let mean = self.votes.iter().sum::<f64>() / self.votes.len() as f64;
        self.votes.clear();
        if mean.abs() <= DEAD_BAND.ln() {
            return 1.0;
        }
        let reversed = self.rising.replace(mean > 0.0) == Some(mean < 0.0);
        self.reversals += usize::from(reversed && self.unrest.len() > WARM_UP);
        (mean / 2.0).exp()
    }

    fn advance(&mut self, growth: f64) {
        self.penalty = self.next_penalty;
        self.least_penalty = self.least_penalty.min(self.penalty);
        self.next_penalty *= growth;
    }
}
