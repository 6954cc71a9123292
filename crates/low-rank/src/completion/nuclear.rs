//! The least ½‖P(X − L)‖² + λ‖L‖\*, in factored form.
//!
//! With the ridge λ on both factors, a stationary point is the optimum once the residual R has no
//! singular value above λ (Hastie, Mazumder, Lee and Zadeh 2015). So rounds of sweeps alternate
//! with a proximal gradient step in the span of V and of R's leading vectors. Sweeps are fast on
//! strong components and that step on weak ones, and it adds and drops components as R asks.
//!
//! The sweeps use a weight μ that falls from ‖PX‖₂ to λ. Once the fit can match nearly any entries,
//! they would crawl at the rate μ. Then μ stays above λ, and the method of multipliers makes up the
//! difference: the sweeps fit X + (1 − λ/μ)·R, which has the same fixed point.

use core_linalg::{
    Mat, Monitor, Result, Sparse, Stop, factor,
    gather::{self, Block},
};

use super::{
    LEAST_STEP,
    certificate::{dual_value, proven_norm},
    directions::{Directions, Search},
    factors::Factors,
    known::{Known, squares},
    solution::{Flow, Halt, Solution, count_sweep, ending},
};

/// The fall of μ in one round.
const DESCENT: f64 = 0.4;
/// A round ends when its sweeps have shrunk the step by this factor, or after so many of them.
const ROUND: (f64, usize) = (0.2, 3);
/// Multipliers can circle for ever unless they are updated from a closer fit.
const CLOSE_ROUND: (f64, usize) = (0.1, 30);
/// A proximal step that was halved regains its size over seven rounds.
const STEP_GROWTH: f64 = 1.1;
/// Directions sought at least.
const DIRECTIONS: usize = 8;
/// A component seen at this many times μ is as good as free of it.
const UNCHECKED: f64 = 5.0;
/// Sweeps crawl once such components have freedom for this share of the entries.
const CRAWLING: f64 = 0.7;
/// The multipliers creep if what they must make up is this many times what L moves in a round.
const CREEPING: f64 = 10.0;
/// Below this share of ‖PX‖₂, a residual of the size of μ has too few digits to prove anything.
const LEAST_WEIGHT: f64 = 1e-7;
/// The relative step to reach, over the gap. It keeps L accurate where the objective is flat.
const STEP_PER_GAP: f64 = 0.1;
/// After this many sweeps the objective is so flat that the gap alone must do.
const PATIENCE: usize = 500;

/// What to solve.
#[derive(Clone, Copy)]
pub(super) struct Goal {
    pub(super) lambda: f64,
    pub(super) most_rank: usize,
    pub(super) gap: f64,
    /// Whether the gap must be proven, or only estimated.
    pub(super) proven: bool,
}

pub(super) struct Nuclear<'a> {
    known: &'a Known,
    search: Search,
    pub(super) factors: Factors,
    /// About ‖PX‖₂, the least λ at which L is zero.
    pub(super) largest: f64,
    /// μ.
    weight: f64,
    /// What the sweeps fit, while that is not X.
    targets: Option<Known>,
    /// How far the last round moved L.
    moved: f64,
    /// The size of the next proximal step.
    step_size: f64,
    /// Whether the last search found only directions that are wanted, so that there may be more.
    lagging: bool,
    bound: Option<f64>,
}

/// The state of the optimality conditions.
struct Review {
    residual: Known,
    /// A lower estimate of its spectral norm.
    norm: f64,
    /// The residual times V.
    image: Block,
    directions: Directions,
}

impl<'a> Nuclear<'a> {
    pub(super) fn new(known: &'a Known, seed: u64) -> Result<Self> {
        let (mut search, factors) = (Search::plain(known, seed), Factors::zero(known));
        let pulls = search.run(known, &factors.right, DIRECTIONS)?.pulls;
        let largest = pulls.into_iter().fold(f64::MIN_POSITIVE, f64::max);
        let step_size = known.density().recip();
        Ok(Self {
            known,
            search,
            factors,
            largest,
            weight: largest,
            targets: None,
            moved: 0.0,
            step_size,
            lagging: false,
            bound: None,
        })
    }

    /// The same state, for more entries of the same matrix.
    pub(super) fn moved_to(self, known: &'a Known) -> Self {
        Nuclear { known, targets: None, ..self }
    }

    pub(super) fn solve(&mut self, goal: Goal, monitor: &mut Monitor<'_>) -> Flow {
        let (mut swept_at, first) = (None, monitor.iterations());
        loop {
            self.update_weight(goal);
            let review = self.review()?;
            let arrived =
                swept_at == Some(goal.lambda) || (swept_at.is_some() && self.targets.is_some());
            let still = self.is_still(goal) || monitor.iterations() > first + PATIENCE;
            if arrived && still && self.is_solved(&review, goal)? {
                return Ok(());
            }
            self.adjust_rank(&review, goal)?;
            self.round(goal, monitor)?;
            swept_at = Some(self.weight);
        }
    }

    pub(super) fn into_solution(mut self, goal: Goal, flow: Flow) -> Result<Solution> {
        let stop = ending(flow)?;
        if stop != Stop::Converged {
            let Review { residual, norm, .. } = self.review()?;
            // Each try costs a factorisation, so a caller in a hurry gets a coarser bound.
            let hurried = matches!(stop, Stop::Cancelled | Stop::TimeLimit);
            let norm = proven_norm(&residual, norm, if hurried { 0.01 } else { goal.gap });
            self.bound = norm.map(|norm| dual_value(self.known, &residual, norm, goal.lambda));
        }
        let (ridge, lambda) = (vec![goal.lambda; self.factors.rank()], Some(goal.lambda));
        Ok(Solution { factors: self.factors, ridge, stop, lambda, bound: self.bound })
    }

    /// Lowers μ, unless the rank is lagging behind it, or else updates the multipliers.
    fn update_weight(&mut self, goal: Goal) {
        let (known, old, lambda) = (self.known, self.weight, goal.lambda);
        // Multipliers grow without end on entries that the rank keeps the fit from matching.
        let capped = self.is_capped(goal);
        if capped || (self.targets.is_none() && (DESCENT * old <= lambda || !self.would_crawl())) {
            self.weight = lambda.max(if self.lagging { old } else { DESCENT * old });
            self.targets = None;
            return;
        }
        let Factors { left, right, .. } = &self.factors;
        let residual = self.targets.as_ref().unwrap_or(known).residual(left, right);
        let misfit = known.residual(left, right).plus(-lambda / old, &residual);
        // Multipliers that creep while L stands still need a lower weight to get anywhere.
        if squares(&misfit.rows).sqrt() > CREEPING * self.moved {
            self.weight = DESCENT * old;
        }
        self.weight = self.weight.max(lambda);
        self.targets = Some(known.plus((self.weight - lambda) / old, &residual));
    }

    fn would_crawl(&self) -> bool {
        let free = self
            .factors
            .seen_values(self.known)
            .into_iter()
            .filter(|&seen| seen > UNCHECKED * self.weight);
        self.known.freedom(free.count()) > CRAWLING * self.known.count()
            || self.weight < LEAST_WEIGHT * self.largest
    }

    fn review(&mut self) -> Result<Review> {
        let (Factors { left, right, values, .. }, rank) = (&self.factors, self.factors.rank());
        let residual = self.targets.as_ref().unwrap_or(self.known).residual(left, right);
        let count = DIRECTIONS.max(if self.lagging { rank } else { rank / 3 });
        let directions = self.search.run(&residual, right, count)?;
        let mut norm = directions.pulls.iter().copied().fold(0.0, f64::max);

        let image = gather::multiply(&residual.rows, right);
        if rank > 0 {
            let products = image.gram();
            let unit = |k: usize, l: usize| products[(k, l)] / (values[k] * values[l]).sqrt();
            let squared = factor::symmetric_eigenvalues(Mat::from_fn(rank, rank, unit).as_ref())?;
            norm = norm.max(squared[0].sqrt());
        }
        Ok(Review { residual, norm, image, directions })
    }

    fn is_still(&self, goal: Goal) -> bool {
        let allowed = (STEP_PER_GAP * goal.gap).max(LEAST_STEP) * self.factors.norm();
        self.factors.rank() == 0 || self.factors.step <= allowed
    }

    fn is_solved(&mut self, review: &Review, goal: Goal) -> Flow<bool> {
        let moved = self.moved / self.factors.norm();
        if self.closes_gap(review, goal) {
            return Ok(true);
        }
        let wants_more = review.directions.pulls.iter().any(|&pull| pull > self.weight);
        if wants_more {
            // Where the rank holds the fit back, the problem is not convex and there is no proof.
            return Ok(self.is_capped(goal) && moved <= (STEP_PER_GAP * goal.gap).max(LEAST_STEP));
        }
        let stalled =
            self.targets.is_none() && moved <= 16.0 * f64::EPSILON && self.search.is_deepest();
        if moved <= LEAST_STEP {
            self.search.deepen();
        }
        if stalled { Err(Halt::Stopped(Stop::Stalled)) } else { Ok(false) }
    }

    /// Whether the gap is within the goal. The proof is tried only once an estimate says so.
    fn closes_gap(&mut self, Review { residual, norm, .. }: &Review, goal: Goal) -> bool {
        let Factors { left, right, values, .. } = &self.factors;
        let error = squares(&gather::residual(&self.known.rows, left, right));
        let objective = 0.5 * error + goal.lambda * values.iter().sum::<f64>();
        let bound = |norm| dual_value(self.known, residual, norm, goal.lambda);
        if bound(*norm) < (1.0 - 0.5 * goal.gap) * objective {
            return false;
        }
        let proven =
            goal.proven.then(|| proven_norm(residual, *norm, 0.4 * goal.gap)).flatten().map(bound);
        if proven.is_some_and(|bound| bound < (1.0 - goal.gap) * objective) {
            self.search.deepen();
            return false;
        }
        self.bound = proven;
        true
    }

    fn is_capped(&self, goal: Goal) -> bool {
        self.factors.rank() == goal.most_rank && goal.most_rank < self.known.short_side()
    }

    /// Takes as long a proximal step as lowers the objective. A size of one always does.
    fn adjust_rank(&mut self, review: &Review, goal: Goal) -> Result<()> {
        let Review { residual, image, directions, .. } = review;
        let (targets, weight) = (self.targets.as_ref().unwrap_or(self.known), self.weight);
        let objective = |residual: &Sparse<f64>, fit: &Factors| {
            0.5 * squares(residual) + weight * fit.values.iter().sum::<f64>()
        };
        let allowed = objective(&residual.rows, &self.factors) * (1.0 + 16.0 * f64::EPSILON);
        loop {
            let mut next = self.factors.threshold((image, directions), self.step_size, weight)?;
            next.retain(|k| k < goal.most_rank);
            let residual = gather::residual(&targets.rows, &next.left, &next.right);
            if self.step_size <= 1.0 || objective(&residual, &next) <= allowed {
                self.lagging = next.rank() < goal.most_rank
                    && next.rank() == self.factors.rank() + directions.pulls.len();
                self.step_size = (self.step_size * STEP_GROWTH).min(self.known.density().recip());
                self.factors = next;
                return Ok(());
            }
            self.step_size = (0.5 * self.step_size).max(1.0);
        }
    }

    fn round(&mut self, goal: Goal, monitor: &mut Monitor<'_>) -> Flow {
        let (targets, mut largest) = (self.targets.as_ref().unwrap_or(self.known), 0.0_f64);
        let (gain, sweeps) = if self.targets.is_some() { CLOSE_ROUND } else { ROUND };
        self.moved = 0.0;
        for _ in 0..sweeps {
            self.factors.sweep(targets, &vec![self.weight; self.factors.rank()])?;
            let Factors { step, .. } = self.factors;
            let relative = (step / self.factors.norm()).min(1.0);
            count_sweep(monitor, relative, STEP_PER_GAP * goal.gap, self.factors.rank())?;
            (self.moved, largest) = (self.moved + step, largest.max(step));
            if step <= gain * largest {
                break;
            }
        }
        Ok(())
    }
}
