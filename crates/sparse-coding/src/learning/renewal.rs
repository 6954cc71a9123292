//! The replacement of weak atoms by signals that are fitted badly.

use core_linalg::{
    Real,
    product::gram,
    simd::{Padded, dot},
};

use super::training::as_atom;
use crate::coding::Batch;

/// An atom with no more users than this is weak, as is one this parallel to another (Aharon, Elad
/// and Bruckstein 2006).
const FEW_USERS: usize = 3;
const PARALLEL: f64 = 0.99;
/// Signals tried for each weak atom.
const TRIES_PER_ATOM: usize = 64;

/// For each atom, the number of signals that use it and the sum of their squared weights.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub(super) struct Usage(pub(super) Vec<(usize, f64)>);

impl Usage {
    pub(super) fn none(atoms: usize) -> Self {
        Self(vec![(0, 0.0); atoms])
    }

    pub(super) fn add<T: Real>(&mut self, batch: &Batch<T>) {
        for (&atom, weight) in batch.atoms.iter().zip(&batch.weights) {
            let (users, energy) = &mut self.0[atom as usize];
            (*users, *energy) = (*users + 1, *energy + weight.widen().powi(2));
        }
    }

    /// The weak atoms past the `fixed` ones, with the squared error that losing each would add, least first.
    fn weak_atoms<T: Real>(&self, atoms: &Padded<T>, fixed: usize) -> Vec<(f64, usize)> {
        let (usage, cosines) = (&self.0, gram(atoms.view()));
        let share_lost =
            |&(users, _): &(usize, f64)| if users <= FEW_USERS { 1.0 } else { f64::INFINITY };
        let mut shares: Vec<f64> = usage.iter().map(share_lost).collect();
        for first in 0..usage.len() {
            let column = cosines.col_as_slice(first).iter().enumerate().skip(first + 1);
            for (second, cosine) in column.filter(|(_, cosine)| cosine.abs() > T::of(PARALLEL)) {
                let keeps_first = first < fixed || usage[first].1 >= usage[second].1;
                let share = &mut shares[if keeps_first { second } else { first }];
                *share = share.min((1.0 - cosine.widen().powi(2)).max(0.0));
            }
        }
        let weak = (fixed..usage.len()).filter(|&atom| shares[atom].is_finite());
        let mut weak: Vec<_> = weak.map(|atom| (shares[atom] * usage[atom].1, atom)).collect();
        weak.sort_by(|a, b| a.0.total_cmp(&b.0));
        weak
    }
}

/// Replaces each weak one of the unit `atoms` by one of the worst-fitted `signals`, which `batches`
/// hold the codes of, if that gains more than it loses. Returns the atoms replaced.
pub(super) fn renew<'a, T: Real>(
    atoms: &mut Padded<T>,
    fixed: usize,
    usage: &Usage,
    signals: &Padded<T>,
    batches: impl Iterator<Item = &'a Batch<T>>,
) -> Vec<usize> {
    let weak = usage.weak_atoms(atoms, fixed);
    if weak.is_empty() {
        return Vec::new();
    }
    let rows = batches.flat_map(|batch| (0..batch.rows()).map(move |row| (batch, row)));
    let mut worst: Vec<_> = rows
        .enumerate()
        .map(|(index, (batch, row))| (batch.errors[row], index, batch, row))
        .collect();
    let order =
        |a: &(f64, usize, _, _), b: &(f64, usize, _, _)| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1));
    let tries = worst.len().min(TRIES_PER_ATOM * weak.len());
    worst.select_nth_unstable_by(tries - 1, order);
    worst[..tries].sort_unstable_by(order);

    let (mut replaced, mut candidate) = (Vec::new(), Padded::zeros(1, atoms.shape().1));
    for &(error, index, batch, row) in &worst[..tries] {
        let Some(&(_, atom)) = weak.get(replaced.len()).filter(|(loss, _)| error * error > *loss)
        else {
            break;
        };
        let nearest = |candidate: &[T], among: &mut dyn Iterator<Item = usize>| {
            among.map(|other| dot(candidate, &atoms[other]).abs()).fold(0.0, f64::max)
        };
        if error <= 256.0 * T::EPS * batch.norms[row] {
            continue;
        }
        as_atom(&signals[index], &mut candidate[0]);
        if nearest(&candidate[0], &mut replaced.iter().copied()) > PARALLEL {
            continue;
        }
        // Signals on a large offset are all alike; then what is new in one is its residual.
        if nearest(&candidate[0], &mut (0..usage.0.len())) > PARALLEL
            && (!as_atom(&batch.residuals[row], &mut candidate[0])
                || nearest(&candidate[0], &mut replaced.iter().copied()) > PARALLEL)
        {
            continue;
        }
        atoms[atom].copy_from_slice(&candidate[0]);
        replaced.push(atom);
    }
    replaced
}
