//! The span of the atoms chosen for one signal.

use core_linalg::{
    Real,
    simd::{self, Kernel, Pack, Padded, Simd, Tally},
};

use crate::kernels::{Best, Extension, Score};

/// The inner products of all atoms with an orthonormal basis of the span, a row for each basis
/// vector. The columns of the chosen atoms are the Cholesky factor of their Gram matrix.
pub(super) struct Span<T> {
    pub(super) atoms: Vec<u32>,
    rows: Padded<T>,
    /// The reciprocal of the factor's diagonal.
    inverse_lengths: Vec<T>,
    /// The column of the atom last measured.
    pub(super) overlaps: Vec<T>,
}

impl<T: Real> Span<T> {
    pub(super) fn new(width: usize, room: usize) -> Self {
        Self {
            atoms: Vec::with_capacity(room),
            // One more line keeps the rows from sharing cache sets when the width is a power of two.
            rows: Padded::zeros(room, width + Padded::<T>::LINE),
            inverse_lengths: Vec::with_capacity(room),
            overlaps: Vec::with_capacity(room),
        }
    }

    pub(super) fn clear(&mut self) {
        self.atoms.clear();
        self.inverse_lengths.clear();
    }

    /// The squared distance from the span of an `atom` whose squared length is `energy`.
    #[inline]
    pub(super) fn measure(&mut self, atom: usize, energy: T) -> T {
        let (values, stride) = (self.rows.values(), self.rows.stride());
        self.overlaps.clear();
        self.overlaps.extend((0..self.atoms.len()).map(|row| values[row * stride + atom]));
        self.overlaps.iter().fold(energy, |rest, &overlap| rest - overlap * overlap)
    }

    /// Adds the atom last measured, at 1 / `inverse_length` from the span. Only [`solve`](Self::solve)
    /// works until [`sweep`](Self::sweep) has made its row.
    #[inline]
    pub(super) fn push(&mut self, atom: usize, inverse_length: T) {
        self.atoms.push(atom as u32);
        self.inverse_lengths.push(inverse_length);
    }

    /// Makes the newest atom's row, and lowers the correlations by `step` times it.
    #[inline]
    pub(super) fn sweep(
        &mut self,
        gram_row: &[T],
        step: T,
        score: impl Score<T>,
        (correlations, guide): (&mut [T], &mut [T]),
    ) -> Best {
        let (last, stride) = (self.atoms.len() - 1, self.rows.stride());
        if last == self.rows.shape().0 {
            self.rows.grow(2 * last + 1);
        }
        let (earlier, rest) = self.rows.values_mut().split_at_mut(last * stride);
        let (overlaps, inverse_length) = (&self.overlaps[..], self.inverse_lengths[last]);
        let new_row = &mut rest[..stride];
        let extension = Extension { gram_row, earlier, overlaps, inverse_length, step, new_row };
        let best = extension.sweep(score, correlations, guide);
        // A ridge adds to the diagonal alone, which `gram_row` does not show.
        self.rows[last][self.atoms[last] as usize] = inverse_length.recip();
        best
    }

    /// Turns inner products with the chosen atoms into coordinates in the orthonormal basis.
    pub(super) fn coordinates(&self, values: &mut [T]) {
        for (last, &atom) in self.atoms.iter().enumerate() {
            let known = (0..last)
                .fold(T::zero(), |sum, row| sum + self.rows[row][atom as usize] * values[row]);
            values[last] = (values[last] - known) * self.inverse_lengths[last];
        }
    }

    /// Turns coordinates in the orthonormal basis into weights of the chosen atoms.
    #[inline]
    pub(super) fn solve(&self, values: &mut [T]) {
        let (rows, stride) = (self.rows.values(), self.rows.stride());
        for (last, &atom) in self.atoms.iter().enumerate().rev() {
            let weight = values[last] * self.inverse_lengths[last];
            values[last] = weight;
            for (row, value) in values[..last].iter_mut().enumerate() {
                *value -= rows[row * stride + atom as usize] * weight;
            }
        }
    }

    /// Takes out the atom at `place` by Givens rotations. Returns the row of the direction that has
    /// left the span.
    pub(super) fn remove(&mut self, place: usize) -> &[T] {
        self.atoms.remove(place);
        self.inverse_lengths.pop();
        let stride = self.rows.stride();
        for row in place..self.atoms.len() {
            let (upper, lower) = self.rows.values_mut()[row * stride..].split_at_mut(stride);
            let atom = self.atoms[row] as usize;
            let inverse = (upper[atom] * upper[atom] + lower[atom] * lower[atom]).sqrt().recip();
            let rotation = Rotation { cosine: upper[atom] * inverse, sine: lower[atom] * inverse };
            simd::run(&rotation, [], [upper, &mut lower[..stride]]);
            self.inverse_lengths[row] = inverse;
        }
        &self.rows[self.atoms.len()]
    }
}

struct Rotation<T> {
    cosine: T,
    sine: T,
}

impl<T: Real> Kernel<T, 0, 2, 0> for Rotation<T> {
    #[inline(always)]
    fn apply<S: Simd>(
        &self,
        []: [Pack<T, S>; 0],
        rows: &mut [Pack<T, S>; 2],
        _: &mut Tally<Pack<T, S>, 0>,
    ) {
        let ([upper, lower], Self { cosine, sine }) = (*rows, self);
        *rows = [upper * *cosine + lower * *sine, lower * *cosine - upper * *sine];
    }
}
