//! Orthogonal matching pursuit for one signal.
//!
//! Each new atom adds a unit vector q to the basis of the span. The signal's coordinate along it is
//! z, the atom's correlation over its distance from the span. The squared residual falls by z², and
//! the correlations by z · Dq.

use core_linalg::{Real, simd::dot};

use super::{
    Omp, Rule,
    search::{Code, Pursuit, Search, Signal},
};
use crate::kernels::{Best, Gain, Score, Weighted, scan};

const BY_ANGLE: Weighted = Weighted { positive_only: false };
/// An atom at a smaller squared distance from the span costs `f32` weights their fourth digit.
const SAFE_DISTANCE: f64 = 1e-3;
/// Roundings by which the running squared residual can be off, in units of the squared signal.
const DRIFT: f64 = 64.0;
const REFINEMENTS: usize = 2;
/// The share of an atom's expected missing energy that counts against it.
const DAMPING: f64 = 0.5;
/// How much more counts against a rough patch, which on few pixels can look like a smooth one. On
/// photographs, anything from 6 to 40 gains about 2 dB.
const ROUGHNESS_COST: f64 = 20.0;

/// The squared distance from the span that rounding can no longer tell from zero.
fn floor<T: Real>() -> T {
    T::of(if T::EPS > f64::EPSILON { 2e-5 } else { 1e-12 })
}

/// What is added to each atom's observed energy when atoms are ranked. Without it, an atom that lies
/// almost wholly in a gap would fit noise by a huge weight.
fn damping<T: Real>(signal: &Signal<'_, T>) -> T {
    if signal.mask.is_none() {
        return T::zero();
    }
    T::of(DAMPING * (1.0 - signal.code.observed as f64 / signal.bank.features() as f64))
}

impl Omp {
    /// The squared residual that is small enough.
    fn target<T>(&self, code: &Code<T>, features: usize) -> f64 {
        let share = code.observed as f64 / features as f64;
        self.max_error.map_or(0.0, |error| (error / code.scale).powi(2) * share)
    }

    /// Whether the residual is at the target, or is rounding alone.
    pub(super) fn is_met<T: Real>(&self, code: &Code<T>, features: usize) -> bool {
        let rounding = (4.0 * DRIFT * T::EPS).powi(2) * code.energy;
        code.residual_energy <= self.target(code, features).max(rounding)
    }

    /// Goes on to the `best` atom, unless it has nothing to add.
    fn choose<T: Real>(
        &self,
        best: Best,
        search: &Search<T>,
        signal: &mut Signal<'_, T>,
    ) -> Option<usize> {
        if best.score > 0.0 && signal.correlations[best.atom].widen().abs() > signal.noise() {
            return Some(best.atom);
        }
        self.give_up(search, signal)
    }

    fn give_up<T: Real>(&self, search: &Search<T>, signal: &mut Signal<'_, T>) -> Option<usize> {
        fit_weights(search, signal);
        signal.code.is_doubtful |= !self.is_met(signal.code, signal.bank.features());
        None
    }
}

impl<T: Real> Pursuit<T> for Omp {
    fn start(&self, search: &mut Search<T>, signal: &mut Signal<'_, T>) -> Option<usize> {
        let (guide, present) = (&mut search.guide[0], &signal.bank.present[0]);
        if signal.mask.is_none() {
            guide.copy_from_slice(present);
        } else {
            let (damping, roughness) =
                (damping(signal), self.patch.map(|patch| signal.bank.roughness(patch)));
            guide.iter_mut().for_each(|energy| *energy += damping);
            for (energy, &roughness) in guide.iter_mut().zip(roughness.unwrap_or(&[])) {
                *energy += damping * T::of(ROUGHNESS_COST) * roughness;
            }
            if self.rule == Rule::Correlation {
                guide.iter_mut().for_each(|energy| *energy = energy.sqrt().recip());
            }
        }
        if let Some(atom) = signal.code.excluded {
            guide[atom] = T::zero();
        }
        let best = if signal.mask.is_some() && self.rule == Rule::OrderRecursive {
            let gain = Gain { floor: floor::<T>() + damping(signal) };
            gain.confirm(scan(gain, signal.correlations, guide), signal.correlations, guide)
        } else {
            scan(BY_ANGLE, signal.correlations, guide)
        };
        self.choose(best, search, signal)
    }

    fn add(
        &self,
        search: &mut Search<T>,
        signal: &mut Signal<'_, T>,
        atom: usize,
        gram_row: &[T],
    ) -> Option<usize> {
        let distance = search.span.measure(atom, gram_row[atom]);
        if distance <= T::of(0.5) * floor::<T>() {
            return self.give_up(search, signal);
        }
        let inverse_length = distance.sqrt().recip();
        let coordinate = signal.correlations[atom] * inverse_length;
        search.span.push(atom, inverse_length);
        search.notes.push(coordinate);
        search.guide[0][atom] = T::zero();

        let (code, features) = (&mut *signal.code, signal.bank.features());
        code.steps += 1;
        code.is_doubtful |= distance.widen() < SAFE_DISTANCE || code.steps == code.observed;
        code.residual_energy -= coordinate.widen().powi(2);
        let most = self.sparsity.unwrap_or(usize::MAX).min(code.observed).min(signal.bank.count());
        let (is_full, target) = (code.steps == most, self.target(code, features));
        // The running figure only says when to look: the true residual decides.
        if is_full || code.residual_energy <= target + DRIFT * T::EPS * code.energy {
            fit_weights(search, signal);
            if is_full || signal.code.residual_energy <= target {
                return None;
            }
        }

        let gain = Gain { floor: floor::<T>() + damping(signal) };
        let arrays = (&mut *signal.correlations, &mut search.guide[0]);
        let best = match self.rule {
            Rule::OrderRecursive => search.span.sweep(gram_row, coordinate, gain, arrays),
            Rule::Correlation => search.span.sweep(gram_row, coordinate, BY_ANGLE, arrays),
        };
        self.choose(best, search, signal)
    }
}

/// Gives the code the chosen atoms with their least-squares weights.
fn fit_weights<T: Real>(search: &Search<T>, signal: &mut Signal<'_, T>) {
    signal.code.atoms.clone_from(&search.span.atoms);
    signal.code.weights.clone_from(&search.notes);
    search.span.solve(&mut signal.code.weights);
    signal.update_residual();
    // The Gram matrix squares the condition number. Fitting the residual again wins the digits back.
    if signal.code.is_doubtful {
        for _ in 0..REFINEMENTS {
            let product =
                |&atom: &u32| T::of(dot(&signal.bank.atoms[atom as usize], signal.residual));
            let count = search.span.atoms.len();
            signal.code.weights.extend(search.span.atoms.iter().map(product));
            let (weights, step) = signal.code.weights.split_at_mut(count);
            search.span.coordinates(step);
            search.span.solve(step);
            // A step that is not small shows that the factor has no digits left to give.
            let size =
                |values: &[T]| values.iter().fold(T::zero(), |size, value| size.max(value.abs()));
            if size(step) < T::of(0.1) * size(weights) {
                weights.iter_mut().zip(step).for_each(|(weight, step)| *weight += *step);
            }
            signal.code.weights.truncate(count);
            signal.update_residual();
        }
    }
}
