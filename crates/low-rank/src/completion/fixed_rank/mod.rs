//! A fit of at most a given rank, with a ridge that follows the noise.
//!
//! Let ν be the variance of the noise, as the residual shows it. A singular value σ of an m x n fit
//! gets the ridge 0.6 ν (m + n) / σ, about what a Gaussian prior on the factors would give. It
//! leaves strong components alone, removes those that noise could explain, and vanishes on exact
//! data. The rank grows from the strongest components down, so their spread does not matter.

mod traps;

use core_linalg::{Monitor, Result};

use super::{
    LEAST_STEP,
    directions::Search,
    factors::Factors,
    known::{Known, squares},
    solution::{Flow, Solution, count_sweep, ending},
};

/// At 0.5 a component lives if it passes the largest singular value of square noise.
const PRIOR: f64 = 0.6;
/// A component with this shrinkage vanishes in the next sweep.
const DYING: f64 = 30.0;
/// Directions sought at least, and the ones beyond the rank that make the search converge.
const DIRECTIONS: usize = 16;
const SPARE_DIRECTIONS: usize = 4;
/// From this many columns, the largest singular value of noise is known to a few per cent.
const SHARP_EDGE: usize = 200;
/// Directions weaker than this share of the best may be only its echo through the sampling.
const ECHO: f64 = 0.55;
/// The rank may grow once a sweep leaves `SLOW` of the squared error and its own square is `STILL`
/// of it. Sooner, new components would fit what the present ones have yet to fit.
const SLOW: f64 = 0.8;
const STILL: f64 = 0.01;
const SWEEPS_TO_SLOW_DOWN: usize = 30;
/// Under noise, a fit is at rest once a sweep moves it by this share of the residual.
const AT_REST: f64 = 5e-4;
/// The same for a fit that has only to predict.
const ROUGH: f64 = 2e-2;
/// Growth goes on while it leaves less than this share of the noise.
const WORTHWHILE: f64 = 0.99;
/// The share of the entries that the freedom of a fit may reach for it to prove itself exact.
pub(super) const CONVINCING: f64 = 0.8;
/// With freedom below this share of the entries, no component can hide as noise behind the others.
const CROWDED: f64 = 0.2;

/// A component shrunk by less than this share is nearly twice as strong as it needs to be.
const CLEAR: f64 = 0.1;
/// Sweeps after which a fit that is still moving is searched for a spare component.
const PATIENCE: usize = 100;
/// If so many leave this share of the error, only what the entries hardly determine is moving.
const CREEP: f64 = 0.98;
/// Below this many entries, a rank with as much freedom as there are entries is still meant exactly.
pub(super) const FEW_ENTRIES: f64 = 100.0;
/// The inflation at which the barrier starts, and its full height over the data's mean square.
const INFLATED: f64 = 8.0;
const BARRIER: f64 = 0.01;
/// The least ν over that mean square. With less, a factor's rounding could be used to fit an entry.
const LEAST_NOISE: f64 = 1e-18;

/// When a fit is done.
#[derive(Clone, Copy)]
pub(super) struct Accuracy {
    /// The relative residual at which the data is exactly low rank.
    pub(super) exact: f64,
    pub(super) exact_if_crowded: f64,
    /// The relative step at which a fit to noisy data may end.
    pub(super) step: f64,
}

pub(super) struct FixedRank<'a> {
    known: &'a Known,
    accuracy: Accuracy,
    search: Search,
    total: f64,
    lines: f64,
    /// The share of the noise that the ridge follows.
    caution: f64,
    pub(super) factors: Factors,
    error: f64,
    sweeps_since_growth: usize,
    /// ‖PL‖² as it would be if L were spread evenly over its places, over ‖PX‖².
    inflation: f64,
    /// Whether the last search found nothing but the largest singular values of noise.
    only_noise_is_left: bool,
}

impl<'a> FixedRank<'a> {
    pub(super) fn new(known: &'a Known, accuracy: Accuracy, seed: u64) -> Self {
        let (total, lines) = (squares(&known.rows), known.lines());
        let (search, factors) = (Search::evened(known, seed), Factors::zero(known));
        Self {
            known,
            accuracy,
            search,
            total,
            lines,
            caution: 1.0,
            factors,
            error: total,
            sweeps_since_growth: 0,
            inflation: 0.0,
            only_noise_is_left: false,
        }
    }

    /// Finds the rank, and a fit that predicts about as well as the final one.
    pub(super) fn rough(&mut self, rank: usize, monitor: &mut Monitor<'_>) -> Flow {
        self.grow_to(rank, monitor)?;
        if !self.is_exact() && self.relax(rank, monitor)? {
            self.grow_to(rank, monitor)?;
        }
        self.settle(ROUGH, monitor)?;
        while !self.is_exact() && self.detour(monitor)? {}
        Ok(())
    }

    /// Brings a rough fit to rest.
    pub(super) fn polish(&mut self, rank: usize, monitor: &mut Monitor<'_>) -> Flow {
        loop {
            let before = self.noise();
            self.settle(AT_REST, monitor)?;
            if self.noise() >= SLOW * before || !self.grow_to(rank, monitor)? {
                return Ok(());
            }
        }
    }

    /// Whether the fit has room to spare, and all of its components stand far above the noise.
    pub(super) fn is_clear_cut(&self) -> bool {
        let rank = self.factors.rank();
        let roomy = self.known.freedom(rank) < 2.0 * CROWDED * self.known.count();
        roomy
            && rank > 0
            && self
                .shrinkages(&self.factors.seen_values(self.known))
                .iter()
                .all(|&share| share < CLEAR)
    }

    pub(super) fn into_solution(self, flow: Flow) -> Result<Solution> {
        let ridge = self.ridge();
        Ok(Solution {
            factors: self.factors,
            ridge,
            stop: ending(flow)?,
            lambda: None,
            bound: None,
        })
    }

    pub(super) fn is_exact(&self) -> bool {
        let within = |residual: f64| self.error <= residual * residual * self.total;
        within(self.accuracy.exact)
            && (within(self.accuracy.exact_if_crowded) || !self.is_crowded(self.factors.rank()))
            && self.barrier() == 0.0
    }

    /// Adds components while they stand out of the noise. Returns whether it tried any.
    fn grow_to(&mut self, rank: usize, monitor: &mut Monitor<'_>) -> Flow<bool> {
        let mut grown = false;
        while !self.is_exact() && self.factors.rank() < rank {
            let before = self.noise();
            if !self.add_directions(rank)? {
                break;
            }
            (grown, self.sweeps_since_growth) = (true, 0);
            self.slow_down(monitor)?;
            if self.noise() > WORTHWHILE * before {
                break;
            }
        }
        Ok(grown)
    }

    fn add_directions(&mut self, rank: usize) -> Result<bool> {
        let Factors { left, right, .. } = &self.factors;
        let (reached, room) = (self.factors.rank(), rank - self.factors.rank());
        let residual = (reached > 0).then(|| self.known.residual(left, right));
        let count = (room + SPARE_DIRECTIONS).min(DIRECTIONS.max(reached));
        let found = self.search.run(residual.as_ref().unwrap_or(self.known), right, count)?;

        // What each would take off the squared error. Below 4 · level it would not live.
        let gain = |k: usize| found.pulls[k].powi(2) / found.exposures[k];
        let best = (0..found.pulls.len()).map(gain).fold(0.0, f64::max);
        let least = (3.5 * self.level()).max(ECHO * ECHO * best);
        let chosen: Vec<_> = (0..found.pulls.len())
            .filter(|&k| gain(k) > least)
            .map(|k| (k, found.pulls[k] / found.exposures[k]))
            .take(room)
            .collect();
        let (rows, columns) = self.known.rows.shape();
        let edge = self.noise() * ((rows as f64).sqrt() + (columns as f64).sqrt()).powi(2);
        self.only_noise_is_left = chosen.is_empty() && columns >= SHARP_EDGE && best <= edge;
        self.factors.grow(&found, &chosen);
        Ok(!chosen.is_empty())
    }

    fn slow_down(&mut self, monitor: &mut Monitor<'_>) -> Flow {
        self.sweep(monitor)?;
        for _ in 0..SWEEPS_TO_SLOW_DOWN {
            let before = self.error;
            if self.is_exact() {
                break;
            }
            self.sweep(monitor)?;
            let seen_step = self.factors.step.powi(2) * self.known.density();
            if self.error >= SLOW * before && seen_step <= STILL * self.error {
                break;
            }
        }
        Ok(())
    }

    /// Sweeps until a step is this `share` of the residual, and sheds what slows that down.
    fn settle(&mut self, share: f64, monitor: &mut Monitor<'_>) -> Flow {
        let mut patience = PATIENCE;
        loop {
            let creeping = self.error * CREEP.powi((patience / PATIENCE) as i32);
            let at_rest = self.come_to_rest(share, patience, monitor)?
                || (self.error > creeping
                    && self.factors.step <= self.accuracy.step * self.factors.norm());
            let mut shed = false;
            while self.may_have_spare() && self.shed(monitor)? {
                shed = true;
            }
            if self.is_exact() || (at_rest && !shed) {
                return Ok(());
            }
            patience *= 2;
        }
    }

    /// Returns whether so many `sweeps` were enough.
    fn come_to_rest(&mut self, share: f64, sweeps: usize, monitor: &mut Monitor<'_>) -> Flow<bool> {
        for _ in 0..sweeps {
            if self.is_exact() {
                return Ok(true);
            }
            self.sweep(monitor)?;
            let allowed = (share * (self.error / self.total).sqrt()).min(self.accuracy.step);
            if self.factors.rank() == 0
                || self.factors.step <= allowed.max(LEAST_STEP) * self.factors.norm()
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn sweep(&mut self, monitor: &mut Monitor<'_>) -> Flow {
        self.error = self.factors.sweep(self.known, &self.ridge())?;
        self.sweeps_since_growth += 1;
        let seen = self.factors.seen_values(self.known);
        let energy: f64 =
            seen.iter().zip(&self.factors.values).map(|(seen, value)| seen * value).sum();
        self.inflation = energy / self.total.max(f64::MIN_POSITIVE);
        let shrinkages = self.shrinkages(&seen);
        self.factors.retain(|k| shrinkages[k] < DYING);
        let residual = (self.error / self.total).sqrt();
        count_sweep(monitor, residual, self.accuracy.exact, self.factors.rank())
    }

    /// The ridge of each component over what the entries see of it.
    fn shrinkages(&self, seen: &[f64]) -> Vec<f64> {
        self.ridge().iter().zip(seen).map(|(ridge, seen)| ridge / seen).collect()
    }

    /// ν: the squared error for each entry that the fit could not have matched by its freedom.
    fn noise(&self) -> f64 {
        let count = self.known.count();
        self.error / (count - self.known.freedom(self.factors.rank())).max(0.1 * count).max(1.0)
    }

    fn level(&self) -> f64 {
        let floor = (LEAST_NOISE + self.barrier()) * self.total / self.known.count();
        PRIOR * (self.caution * self.noise() + floor) * self.lines
    }

    /// Some data is fitted ever better as unknown entries go to infinity. This stops that.
    fn barrier(&self) -> f64 {
        let is_puzzle = self.factors.rank() == 1 && self.known.count() < FEW_ENTRIES;
        let excess =
            if is_puzzle { 0.0 } else { (self.inflation / INFLATED - 1.0).clamp(0.0, 1.0) };
        BARRIER * excess * excess
    }

    fn ridge(&self) -> Vec<f64> {
        let level = self.level();
        self.factors.values.iter().map(|value| level / value).collect()
    }
}
