//! The codes and residuals of all training signals, and the updates of the atoms that they allow.

use core_linalg::{
    Mat, Real, Result, factor, parallel,
    product::{multiply, scaled},
    simd::{Padded, add_multiple, dot},
};
use rayon::prelude::*;

use super::training::Training;
use crate::{
    coding::{Batch, Job, normalize},
    kernels::{RankOne, Users},
};

/// Signals are cut into about this many parts, of a size between these.
const PARTS: usize = 16;
const PART_ROWS: (usize, usize) = (192, 1 << 16);
/// Entries of the users' residuals that repay a thread of their own.
const ENTRIES_PER_THREAD: usize = 1 << 14;
/// Power iteration is slow only where two directions fit almost equally well.
const MOST_POWER_STEPS: usize = 200;

pub(super) struct Sweep<T: Real> {
    parts: Vec<Part<T>>,
    part_rows: usize,
    is_masked: bool,
}

/// A run of signals, which one thread handles.
struct Part<T: Real> {
    batch: Batch<T>,
    /// The [`Users`] of each atom, one atom after another.
    users: Vec<(u32, u32)>,
    starts: Vec<usize>,
}

impl<T: Real> Part<T> {
    fn index_users(&mut self, atoms: usize) {
        self.starts.clear();
        self.starts.resize(atoms + 2, 0);
        self.batch.atoms.iter().for_each(|&atom| self.starts[atom as usize + 2] += 1);
        (2..=atoms).for_each(|atom| self.starts[atom + 1] += self.starts[atom]);
        self.users.resize(self.batch.atoms.len(), (0, 0));
        for row in 0..self.batch.rows() {
            for place in self.batch.places(row) {
                let next = &mut self.starts[self.batch.atoms[place] as usize + 1];
                self.users[*next] = (row as u32, place as u32);
                *next += 1;
            }
        }
    }

    fn users(&self, atom: usize) -> Users<'_> {
        &self.users[self.starts[atom]..self.starts[atom + 1]]
    }

    fn apply(&mut self, atom: usize, fit: RankOne<'_, T>) {
        let users = &self.users[self.starts[atom]..self.starts[atom + 1]];
        fit.apply(users, &mut self.batch.residuals, &mut self.batch.weights);
    }
}

impl<T: Real> Sweep<T> {
    pub(super) fn new(training: &Training<T>) -> Self {
        let rows = training.signals.shape().0;
        let part_rows = rows.div_ceil(PARTS).clamp(PART_ROWS.0, PART_ROWS.1);
        let part = |_| Part { batch: Batch::new(true), users: Vec::new(), starts: Vec::new() };
        Self {
            parts: (0..rows.div_ceil(part_rows)).map(part).collect(),
            part_rows,
            is_masked: training.is_masked,
        }
    }

    pub(super) fn code(&mut self, job: Job<'_, T>, training: &Training<T>, atoms: usize) {
        let signals = training.signals.view().par_row_chunks(self.part_rows);
        self.parts.par_iter_mut().zip(signals).with_max_len(1).for_each(|(part, signals)| {
            job.code(signals, &[], &mut part.batch);
            part.index_users(atoms);
        });
    }

    pub(super) fn batches(&self) -> impl Iterator<Item = &Batch<T>> {
        self.parts.iter().map(|part| &part.batch)
    }

    /// Refits each atom to what the earlier ones have left.
    pub(super) fn update_in_turn(&mut self, atoms: &mut Padded<T>, fixed: usize, is_exact: bool) {
        for atom in fixed..atoms.shape().0 {
            let (new, share) = (
                self.refit(atom, &atoms[atom], is_exact),
                self.parts_per_thread(atom, atoms.stride()),
            );
            let fit = RankOne { old: &atoms[atom], new: &new[0], masked: self.is_masked };
            self.parts.par_iter_mut().with_min_len(share).for_each(|part| part.apply(atom, fit));
            atoms[atom].copy_from_slice(&new[0]);
        }
    }

    /// Refits all atoms to the same residual, and then their weights in turn.
    pub(super) fn update_together(&mut self, atoms: &mut Padded<T>, fixed: usize, is_exact: bool) {
        let (free, masked) = (fixed..atoms.shape().0, self.is_masked);
        let refit = |atom| (atom, self.refit(atom, &atoms[atom], is_exact));
        let refitted: Vec<_> = free.into_par_iter().map(refit).collect();
        self.parts.par_iter_mut().for_each(|part| {
            for (atom, new) in &refitted {
                part.apply(*atom, RankOne { old: &atoms[*atom], new: &new[0], masked });
            }
        });
        refitted.iter().for_each(|(atom, new)| atoms[*atom].copy_from_slice(&new[0]));
    }

    /// MOD: adds (WᵀW)⁻¹WᵀR to the free atoms, for their weights W and the residuals R.
    pub(super) fn update_by_least_squares(
        &self,
        atoms: &mut Padded<T>,
        fixed: usize,
    ) -> Result<()> {
        let (count, features) = atoms.shape();
        let (mut gram, mut pull) = (Padded::zeros(count, count), Padded::zeros(count, features));
        self.batches().for_each(|batch| add_moments(batch, &mut gram, &mut pull));
        if fixed < count {
            let gram: Mat<f64> = scaled(gram.view().get(fixed.., fixed..), 1.0);
            let pull: Mat<f64> = scaled(pull.view().get(fixed.., ..), 1.0);
            let inverse = factor::inverse_cholesky(gram.as_ref(), T::EPS.sqrt())?;
            let step =
                multiply(inverse.transpose(), multiply(inverse.as_ref(), pull.as_ref()).as_ref());
            for (atom, step) in (fixed..count).zip(step.row_iter()) {
                atoms[atom].iter_mut().zip(step.iter()).for_each(|(x, &step)| *x += T::of(step));
                normalize(&mut atoms[atom]);
            }
        }
        Ok(())
    }

    /// A second atom for the users of `atom`, if it has any: what the atom would have to be for the
    /// worst-fitted of them.
    pub(super) fn companion(&self, atom: usize, old: &[T]) -> Option<Padded<T>> {
        let users = self
            .parts
            .iter()
            .flat_map(|part| part.users(atom).iter().map(|&user| (&part.batch, user)));
        let error = |(batch, (row, _)): &(&Batch<T>, (u32, u32))| batch.errors[*row as usize];
        let (batch, (row, place)) = users.max_by(|a, b| error(a).total_cmp(&error(b)))?;
        let mut new = Padded::zeros(1, old.len());
        new[0].copy_from_slice(&batch.residuals[row as usize]);
        add_multiple(&mut new[0], batch.weights[place as usize], old);
        normalize(&mut new[0]);
        Some(new)
    }

    /// For each atom, the drop in the squared error if each of its users may take its companion
    /// instead. Signal by signal, so that each residual is read once. No entry may be missing.
    pub(super) fn gains(&self, atoms: &Padded<T>, companions: &[Option<Padded<T>>]) -> Vec<f64> {
        let with_cosine = |atom: usize| {
            companions[atom].as_ref().map(|new| (&new[0], dot(&atoms[atom], &new[0])))
        };
        let companions = Vec::from_iter((0..companions.len()).map(with_cosine));
        let of_batch = |batch: &Batch<T>| {
            let mut gains = vec![0.0; companions.len()];
            for row in 0..batch.rows() {
                let (used, weights) = batch.code(row);
                for (&atom, weight) in used.iter().zip(weights.iter().map(|weight| weight.widen()))
                {
                    let Some((new, cosine)) = companions[atom as usize] else { continue };
                    let best = dot(&batch.residuals[row], new) + weight * cosine;
                    gains[atom as usize] += (best * best - weight * weight).max(0.0);
                }
            }
            gains
        };
        let parts = parallel::map(self.batches(), of_batch);
        (0..companions.len()).map(|atom| parts.iter().map(|gains| gains[atom]).sum()).collect()
    }

    /// The unit atom that fits its users best, by power iteration from the `old` one.
    fn refit(&self, atom: usize, old: &[T], is_exact: bool) -> Padded<T> {
        let (stride, share) = (old.len(), self.parts_per_thread(atom, old.len()));
        let mut new = Padded::zeros(1, stride);
        new[0].copy_from_slice(old);
        for _ in 0..if is_exact { MOST_POWER_STEPS } else { 1 } {
            let fit = RankOne { old, new: &new[0], masked: self.is_masked };
            let mut sums = Padded::zeros(self.parts.len(), 2 * stride);
            let parts = self.parts.par_iter().zip(sums.values_mut().par_chunks_mut(2 * stride));
            parts.with_min_len(share).for_each(|(part, sums)| {
                fit.gather(part.users(atom), &part.batch.residuals, &part.batch.weights, sums);
            });
            let (total, others) = sums.values_mut().split_at_mut(2 * stride);
            others.chunks_exact(2 * stride).for_each(|sums| add_multiple(total, T::one(), sums));

            let (next, energies) = total.split_at_mut(stride);
            for ((value, &energy), &last) in next.iter_mut().zip(&*energies).zip(&new[0]) {
                *value = if energy.is_normal() { *value / energy } else { last };
            }
            normalize(next);
            let change: f64 =
                next.iter().zip(&new[0]).map(|(&a, &b)| (a - b).widen().powi(2)).sum();
            new[0].copy_from_slice(next);
            if change.sqrt() <= T::EXACT_ENOUGH {
                break;
            }
        }
        new
    }

    fn parts_per_thread(&self, atom: usize, stride: usize) -> usize {
        let users: usize = self.parts.iter().map(|part| part.users(atom).len()).sum();
        (self.parts.len() * ENTRIES_PER_THREAD).div_ceil((users * stride).max(1))
    }
}

/// Adds WᵀW to `gram` and WᵀR to `pull`, for the codes W and the residuals R of a batch.
pub(super) fn add_moments<T: Real>(batch: &Batch<T>, gram: &mut Padded<T>, pull: &mut Padded<T>) {
    for row in 0..batch.rows() {
        let (atoms, weights) = batch.code(row);
        for (&atom, &weight) in atoms.iter().zip(weights) {
            add_multiple(&mut pull[atom as usize], weight, &batch.residuals[row]);
            let products = &mut gram[atom as usize];
            for (&other, &value) in atoms.iter().zip(weights) {
                products[other as usize] += weight * value;
            }
        }
    }
}
