//! The atoms in the forms that the coders read.

use std::sync::{
    Arc, OnceLock,
    atomic::{AtomicUsize, Ordering},
};

use core_linalg::{
    Mat, Real, binary_scale,
    simd::{Padded, Panels, dot, rescale},
};
use rayon::prelude::*;

/// The kernels count atoms in `f32`, which is exact up to here.
pub(crate) const MOST_ATOMS: usize = 1 << 24;
/// A larger Gram matrix is not kept, and its rows are made when needed.
const MOST_GRAM_BYTES: usize = 512 << 20;
/// A Gram row made alone costs about as much as this many made together.
const LONE_ROW_COST: usize = 4;
/// The roundings by which the squared length of a unit atom can differ from 1.
const UNIT_ROUNDINGS: f64 = 8.0;
/// Multiply-adds that repay a thread of their own.
const WORK_PER_THREAD: usize = 1 << 21;

/// The atoms at unit length. What only some coders need is made on first use.
#[derive(Debug)]
pub(crate) struct Bank<T: Real> {
    pub(crate) atoms: Arc<Padded<T>>,
    /// The lengths that the atoms had.
    pub(crate) lengths: Vec<f64>,
    pub(super) longest: f64,
    pub(super) panels: Panels<T>,
    /// 1 for an atom, and 0 for a zero atom or padding.
    pub(super) present: Padded<T>,
    /// Each length over the longest.
    pub(super) reach: Padded<T>,
    gram: OnceLock<Padded<T>>,
    rows_asked_for: AtomicUsize,
    squares: OnceLock<Panels<T>>,
    roughness: OnceLock<Vec<T>>,
    wide: OnceLock<Box<Bank<f64>>>,
}

impl<T: Real> Bank<T> {
    /// Shares `atoms` if they have unit length already.
    pub(crate) fn new(mut atoms: Arc<Padded<T>>) -> Self {
        let count = atoms.shape().0;
        let length = |atom| match dot(&atoms[atom], &atoms[atom]) {
            energy if (energy - 1.0).abs() <= UNIT_ROUNDINGS * T::EPS => 1.0,
            _ => normalize(&mut Arc::make_mut(&mut atoms)[atom]),
        };
        let lengths: Vec<_> = (0..count).map(length).collect();
        let longest = lengths.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        let panels = Panels::new(&atoms, |value| value);
        let [mut present, mut reach] = [(); 2].map(|()| Padded::zeros(1, panels.width()));
        for (atom, &length) in lengths.iter().enumerate().filter(|(_, length)| **length > 0.0) {
            (present[0][atom], reach[0][atom]) = (T::one(), T::of(length / longest));
        }
        let (gram, rows_asked_for, squares, roughness, wide) = Default::default();
        Self {
            atoms,
            lengths,
            longest,
            panels,
            present,
            reach,
            gram,
            rows_asked_for,
            squares,
            roughness,
            wide,
        }
    }

    pub(crate) fn into_atoms(self) -> Padded<T> {
        Arc::unwrap_or_clone(self.atoms)
    }

    pub(crate) fn count(&self) -> usize {
        self.atoms.shape().0
    }

    pub(crate) fn features(&self) -> usize {
        self.atoms.shape().1
    }

    /// Makes the Gram matrix, once enough of its `rows` have been asked for to repay it. Codes have
    /// the same bits with and without it.
    pub(super) fn expect(&self, rows: usize) {
        if self.gram.get().is_some() || self.count() > (MOST_GRAM_BYTES / size_of::<T>()).isqrt() {
            return;
        }
        let before = self.rows_asked_for.fetch_add(rows, Ordering::Relaxed);
        // Only the call that reaches the number makes it. Others do without meanwhile.
        if (before + 1..=before + rows).contains(&self.count().div_ceil(LONE_ROW_COST)) {
            // Made outside the cell: a thread that waited on it could be given work that needs it.
            let width = self.panels.width();
            let mut gram = Padded::zeros(self.count(), width);
            let rows = (WORK_PER_THREAD / (width * self.features())).max(1).next_multiple_of(24);
            let atoms = self.atoms.values().par_chunks(rows * self.atoms.stride());
            let parts = atoms.zip(gram.values_mut().par_chunks_mut(rows * width));
            parts.for_each(|(atoms, out)| self.panels.correlate(atoms, out));
            self.gram.get_or_init(|| gram);
        }
    }

    pub(super) fn gram(&self) -> Option<&Padded<T>> {
        self.gram.get()
    }

    /// The squared entries: their product with a mask is each atom's observed energy.
    pub(super) fn squares(&self) -> &Panels<T> {
        self.squares.get_or_init(|| Panels::new(&self.atoms, |value| value * value))
    }

    /// Each atom's sum of squared differences between neighbours, as a patch of this side and channels.
    pub(super) fn roughness(&self, (side, channels): (usize, usize)) -> &[T] {
        let line = side * channels;
        let of_atom = |atom: usize| {
            let values = &self.atoms[atom][..side * line];
            let steps = |values: &[T], gap: usize| {
                values
                    .iter()
                    .zip(&values[gap..])
                    .map(|(&a, &b)| (a - b).widen().powi(2))
                    .sum::<f64>()
            };
            T::of(
                steps(values, line)
                    + values.chunks(line).map(|line| steps(line, channels)).sum::<f64>(),
            )
        };
        self.roughness.get_or_init(|| (0..self.count()).map(of_atom).collect())
    }

    /// The same atoms in `f64`.
    pub(super) fn wide(&self) -> &Bank<f64> {
        self.wide.get_or_init(|| {
            let entry = |i: usize, j: usize| self.atoms[i][j].widen() * self.lengths[i];
            let atoms = Mat::from_fn(self.count(), self.features(), entry);
            Box::new(Bank::new(Arc::new(Padded::copy_of(atoms.as_ref()))))
        })
    }
}

/// Divides a finite `row` by a power of two, if it takes that to keep its squares in range.
/// Returns the divisor and the new sum of squares.
pub(super) fn bring_into_range<T: Real>(row: &mut [T]) -> (f64, f64) {
    let energy = dot(row, row);
    if is_in_range(energy) {
        return (1.0, energy);
    }
    let scale = binary_scale(row.iter().map(|value| value.widen().abs()).fold(0.0, f64::max));
    rescale(row, scale.recip());
    (scale, dot(row, row))
}

/// Whether `f32` holds this sum of squares with room for all that a coder derives from it.
pub(super) fn is_in_range(energy: f64) -> bool {
    (1e-15..1e20).contains(&energy)
}

/// Scales `row` to unit length unless it is zero, and returns the length that it had.
pub(crate) fn normalize<T: Real>(row: &mut [T]) -> f64 {
    let (scale, energy) = bring_into_range(row);
    if energy > 0.0 {
        rescale(row, energy.sqrt().recip());
    }
    scale * energy.sqrt()
}
