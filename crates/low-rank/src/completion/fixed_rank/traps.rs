//! Ways out of the traps of a problem with few entries for its rank. Each is a trial, which is
//! undone unless it pays.

use core_linalg::Monitor;

use super::{
    super::{factors::Factors, solution::Flow},
    CONVINCING, CROWDED, DIRECTIONS, FEW_ENTRIES, FixedRank, PATIENCE, ROUGH, SLOW,
};

/// Each stage of a relaxed fit divides the ridge by this.
const RELAXATION: f64 = 2.0;
/// The rise of the squared error that a component may cost and still be spare.
const AS_WELL: f64 = 2.0;
/// The components that a detour borrows.
const BORROWED: usize = 2;
/// A spare component slows the sweeps, so a fit that is at rest within this many has none.
const BRISK: usize = 20;

impl FixedRank<'_> {
    /// The components not yet fitted look like noise, and can keep each other out. This relaxes the
    /// ridge for as long as the error falls, and pays if most of the noise goes.
    pub(super) fn relax(&mut self, rank: usize, monitor: &mut Monitor<'_>) -> Flow<bool> {
        let rank = self.provable(rank).min(self.factors.rank() + 2 * DIRECTIONS);
        if !self.is_crowded(rank) || self.only_noise_is_left {
            return Ok(false);
        }
        let noise = self.noise();
        self.trial(|fit| {
            for stage in 0.. {
                let before = fit.error;
                fit.caution /= RELAXATION;
                if !fit.grow_to(rank, monitor)? {
                    fit.slow_down(monitor)?;
                }
                if fit.is_exact() || (stage > 2 && fit.error >= SLOW * before) {
                    break;
                }
            }
            // One or two spare entries can be matched by chance.
            let spare = fit.known.count() - fit.known.freedom(fit.factors.rank()) - 2.0;
            Ok(fit.is_exact() || fit.error < noise * spare / 4.0)
        })
    }

    /// Where lines are linked by few entries, whole regions of a factor can settle on the wrong
    /// sign. With more components for a while they can turn round. This pays if the error halves.
    pub(super) fn detour(&mut self, monitor: &mut Monitor<'_>) -> Flow<bool> {
        let (rank, error) = (self.factors.rank(), self.error);
        if !self.is_crowded(rank) || rank > DIRECTIONS || rank == self.known.short_side() {
            return Ok(false);
        }
        self.trial(|fit| {
            fit.caution /= RELAXATION * RELAXATION;
            if !fit.add_directions(rank + BORROWED)? {
                return Ok(false);
            }
            fit.come_to_rest(ROUGH, PATIENCE, monitor)?;
            fit.factors.retain(|k| k < rank);
            fit.sweep(monitor)?;
            fit.caution = 1.0;
            fit.come_to_rest(ROUGH, PATIENCE, monitor)?;
            Ok(fit.error < 0.5 * error)
        })
    }

    pub(super) fn may_have_spare(&self) -> bool {
        self.sweeps_since_growth > BRISK
            || (self.is_exact() && self.is_crowded(self.factors.rank()))
    }

    /// A component can live on unknown entries alone. This drops the one that is least seen, and
    /// pays if the others then do as well.
    pub(super) fn shed(&mut self, monitor: &mut Monitor<'_>) -> Flow<bool> {
        let (Factors { left, right, values, .. }, error) = (&self.factors, self.error);
        let mut seen = vec![0.0; values.len()];
        for (i, j, _) in self.known.rows.triplets() {
            let pairs = left.row(i).iter().zip(right.row(j));
            seen.iter_mut().zip(pairs).for_each(|(sum, (u, v))| *sum += (u * v).powi(2));
        }
        let least = (0..seen.len()).min_by(|&k, &l| seen[k].total_cmp(&seen[l]));
        let Some(least) = least.filter(|_| seen.len() > 1) else { return Ok(false) };
        // Under noise that much is a real loss, unless the component had the freedom to gain it.
        let (count, rank) = (self.known.count(), seen.len());
        let spare = |rank| (count - self.known.freedom(rank)).max(1.0);
        let allowed = error * (spare(rank - 1) / spare(rank)).powi(2).min(AS_WELL);
        self.trial(|fit| {
            fit.factors.retain(|k| k != least);
            fit.error += seen[least];
            fit.sweep(monitor)?;
            fit.come_to_rest(ROUGH, PATIENCE, monitor)?;
            Ok(fit.is_exact() || fit.error < allowed)
        })
    }

    fn trial(&mut self, attempt: impl FnOnce(&mut Self) -> Flow<bool>) -> Flow<bool> {
        let saved = (self.factors.clone(), self.error, self.inflation);
        let paid = attempt(self);
        self.caution = 1.0;
        if !matches!(paid, Ok(true)) {
            (self.factors, self.error, self.inflation) = saved;
        }
        paid
    }

    pub(super) fn is_crowded(&self, rank: usize) -> bool {
        self.known.freedom(rank) >= CROWDED * self.known.count()
    }

    /// `rank` if an exact fit at that rank would mean something, and otherwise a lower one.
    fn provable(&self, rank: usize) -> usize {
        let known = self.known;
        let spare = known.count() - known.freedom(rank);
        let is_puzzle = known.count() < FEW_ENTRIES && (rank < known.short_side() || rank == 1);
        if spare > 0.0 || (spare == 0.0 && (is_puzzle || known.density() == 1.0)) {
            rank
        } else {
            rank.min(known.supported_rank(CONVINCING))
        }
    }
}
