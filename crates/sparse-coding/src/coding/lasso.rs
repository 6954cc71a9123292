//! The lasso for one signal, by the dual active-set method of Goldfarb and Idnani (1983).
//!
//! At the optimum no atom's correlation with the residual exceeds λ, and those of the code's atoms
//! equal it. Each step takes the atom that exceeds λ most and raises its weight, moving the others
//! so that their correlations stay put, until its own is down to λ. An atom whose weight reaches
//! zero on the way leaves. The objective falls at every step, so no set of atoms comes back.
//!
//! With the atoms at unit length, each has its own bound λ / length, and ridge / length².

use core_linalg::{Real, simd::add_multiple};

use super::{
    Bank, Lasso,
    search::{Code, Pursuit, Search, Signal},
};
use crate::kernels::{Best, Weighted, scan};

/// Roundings of a squared length below which an atom counts as lying in the span.
const DEPENDENT: f64 = 64.0;
/// Steps allowed for each atom that a code can hold. Only rounding can use them up.
const STEPS_PER_ATOM: usize = 20;
/// A gap of this many roundings of the squared size of the signal and its weights is all that `f64`
/// can show. It passes up to [`WIDEST_GAP`] of the squared signal.
const GAP_ROUNDINGS: f64 = 1e3;
const WIDEST_GAP: f64 = 1e-6;

impl Lasso {
    fn score(&self) -> Weighted {
        Weighted { positive_only: self.non_negative }
    }

    /// The bound on an atom's correlation times its reach.
    fn level<T: Real>(&self, bank: &Bank<T>, code: &Code<T>) -> f64 {
        self.lambda / code.scale / bank.longest
    }

    /// The atom's bound and ridge.
    fn penalties<T: Real>(&self, bank: &Bank<T>, code: &Code<T>, atom: usize) -> (f64, f64) {
        let length = bank.lengths[atom];
        (self.lambda / code.scale / length, self.ridge / length / length)
    }

    /// Goes on to the `best` atom if it exceeds its bound.
    fn choose<T: Real>(
        &self,
        best: Best,
        search: &Search<T>,
        signal: &mut Signal<'_, T>,
    ) -> Option<usize> {
        let (bank, code) = (signal.bank, &*signal.code);
        let room = if self.ridge > 0.0 { bank.count() } else { bank.count().min(code.observed) };
        let allowed = self.level(bank, code) * (1.0 + 0.25 * self.tolerance_in::<T>())
            + 0.5 * signal.noise() * bank.reach[0][best.atom].widen();
        if best.score > allowed && code.steps < STEPS_PER_ATOM * (room + 2) {
            return Some(best.atom);
        }
        finish(search, signal)
    }

    /// Sets the objective and gap of a finished code. `signal` holds fresh correlations with its residual.
    ///
    /// The residual, shrunk until no correlation exceeds its bound, is a point of the dual problem.
    pub(super) fn certify<T: Real>(&self, signal: &mut Signal<'_, T>) {
        let (bank, code) = (signal.bank, &mut *signal.code);
        let (mut squares, mut penalty, mut product) = (code.residual_energy, 0.0, 0.0);
        for (&atom, weight) in code.atoms.iter().zip(&code.weights) {
            let (atom, weight) = (atom as usize, weight.widen());
            let (bound, ridge) = self.penalties(bank, code, atom);
            let correlation = signal.correlations[atom].widen() - ridge * weight;
            signal.correlations[atom] = T::of(correlation);
            squares += ridge * weight * weight;
            penalty += bound * weight.abs();
            product += correlation * weight;
        }
        if let Some(atom) = code.excluded {
            signal.correlations[atom] = T::zero();
        }
        let worst = scan(self.score(), signal.correlations, &bank.reach[0]).score;
        let shrink = (self.level(bank, code) / worst).min(1.0);
        let gap = (0.5 * (1.0 - shrink).powi(2) * squares + penalty - shrink * product).abs();
        code.objective = 0.5 * squares + penalty;
        code.gap = if gap == 0.0 { 0.0 } else { gap / code.objective };
        let size: f64 = code.weights.iter().map(|weight| weight.widen().abs()).sum();
        let rounding = GAP_ROUNDINGS * f64::EPSILON * (code.energy.sqrt() + size).powi(2);
        let is_proven =
            code.gap <= self.tolerance_in::<T>() || gap <= rounding.min(WIDEST_GAP * code.energy);
        code.is_doubtful = !is_proven;
    }
}

impl<T: Real> Pursuit<T> for Lasso {
    fn start(&self, search: &mut Search<T>, signal: &mut Signal<'_, T>) -> Option<usize> {
        let guide = &mut search.guide[0];
        guide.copy_from_slice(&signal.bank.reach[0]);
        if let Some(atom) = signal.code.excluded {
            guide[atom] = T::zero();
        }
        let best = scan(self.score(), signal.correlations, guide);
        self.choose(best, search, signal)
    }

    fn add(
        &self,
        search: &mut Search<T>,
        signal: &mut Signal<'_, T>,
        atom: usize,
        gram_row: &[T],
    ) -> Option<usize> {
        let Search { span, guide, notes: signs, .. } = search;
        let (bound, ridge) = self.penalties(signal.bank, signal.code, atom);
        let (sign, energy) = (signal.correlations[atom].signum(), gram_row[atom] + T::of(ridge));
        let (mut excess, mut size) = (signal.correlations[atom].abs() - T::of(bound), T::zero());
        // Each round borrows the room after the weights for the rates at which they change.
        let weights = &mut signal.code.weights;
        let distance = loop {
            let (distance, count) = (span.measure(atom, energy), span.atoms.len());
            weights.extend_from_slice(&span.overlaps);
            let (current, direction) = weights.split_at_mut(count);
            span.solve(direction);

            let is_independent = distance > T::of(DEPENDENT * T::EPS) * energy;
            let (mut step, mut leaving) =
                (if is_independent { excess / distance } else { T::infinity() }, None);
            for place in 0..count {
                let (room, rate) = (current[place].abs(), sign * signs[place] * direction[place]);
                if room < step * rate {
                    (step, leaving) = (room / rate, Some(place));
                }
            }
            if !step.is_finite() {
                weights.truncate(count);
                return finish(search, signal);
            }
            current.iter_mut().zip(direction).for_each(|(w, rate)| *w -= sign * step * *rate);
            weights.truncate(count);
            size += step;
            let Some(place) = leaving else { break distance };

            excess = (excess - step * distance.max(T::zero())).max(T::zero());
            let left = span.atoms[place] as usize;
            guide[0][left] = signal.bank.reach[0][left];
            weights.remove(place);
            signs.remove(place);
            // The sweep below takes the whole step along the final direction; this is the difference.
            let row = span.remove(place);
            add_multiple(signal.correlations, sign * size * row[atom], row);
        };

        let length = distance.sqrt();
        weights.push(sign * size);
        signs.push(sign);
        guide[0][atom] = T::zero();
        span.push(atom, length.recip());
        let best = span.sweep(
            gram_row,
            sign * size * length,
            self.score(),
            (signal.correlations, &mut guide[0]),
        );
        signal.correlations[atom] = sign * T::of(bound);
        signal.code.steps += 1;
        self.choose(best, search, signal)
    }
}

fn finish<T: Real>(search: &Search<T>, signal: &mut Signal<'_, T>) -> Option<usize> {
    signal.code.atoms.clone_from(&search.span.atoms);
    for (weight, &sign) in signal.code.weights.iter_mut().zip(&search.notes) {
        // In a tie, rounding can carry a weight just past zero.
        *weight = sign * (sign * *weight).max(T::zero());
    }
    signal.update_residual();
    None
}
