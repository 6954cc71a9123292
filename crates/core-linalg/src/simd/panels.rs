//! Inner products of a few signals with all atoms.
//!
//! A general product would pack the atoms again for each block of signals, and would round
//! differently at its edges. Here every product is summed in one order, so equal atoms tie exactly
//! and a signal's code does not depend on its neighbours.

use crate::{
    Real,
    simd::{self, Pack, Padded, Simd, WithSimd},
};

/// Signals that share each load of the atoms. With two vectors each they fill 12 of 16 registers.
const TILE: usize = 6;

/// Atoms in panels of two cache lines: a row holds one feature of one panel's atoms.
#[derive(Clone, Debug)]
pub struct Panels<T: Real> {
    features: usize,
    values: Padded<T>,
}

impl<T: Real> Panels<T> {
    const WIDTH: usize = 2 * Padded::<T>::LINE;

    /// The panels of `convert` of each entry of `atoms`.
    pub fn new(atoms: &Padded<T>, convert: impl Fn(T) -> T) -> Self {
        let (count, features) = atoms.shape();
        let mut values = Padded::zeros(count.div_ceil(Self::WIDTH) * features, Self::WIDTH);
        for atom in 0..count {
            let panel = &mut values.values_mut()[atom / Self::WIDTH * Self::WIDTH * features..];
            for (row, &value) in panel.chunks_mut(Self::WIDTH).zip(&atoms[atom][..features]) {
                row[atom % Self::WIDTH] = convert(value);
            }
        }
        Self { features, values }
    }

    /// The number of atoms, with the zero atoms that fill the last panel.
    pub fn width(&self) -> usize {
        self.values.shape().0 / self.features * Self::WIDTH
    }

    /// Fills each row of `out`, [`width`](Self::width) long, for the same row of `signals`,
    /// which has the padding of a [`Padded`] matrix.
    pub fn correlate(&self, signals: &[T], out: &mut [T]) {
        T::announce(out.len() * self.features);
        simd::dispatch(Correlate { panels: self, signals, out });
    }
}

struct Correlate<'a, T: Real> {
    panels: &'a Panels<T>,
    signals: &'a [T],
    out: &'a mut [T],
}

impl<T: Real> WithSimd for Correlate<'_, T> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let (features, width) = (self.panels.features, self.panels.width());
        let (stride, count) =
            (features.next_multiple_of(Padded::<T>::LINE), self.out.len() / width);
        let panels = self.panels.values.values().chunks_exact(features * Panels::<T>::WIDTH);
        for (index, panel) in panels.enumerate() {
            for offset in (0..Panels::<T>::WIDTH).step_by(2 * Pack::<T, S>::WIDTH) {
                let mut row = 0;
                while row < count {
                    let signals = (&self.signals[row * stride..], stride);
                    let out = &mut self.out[row * width + index * Panels::<T>::WIDTH + offset..];
                    row += match count - row {
                        TILE.. => tile::<T, S, TILE>(simd, (panel, offset), signals, (out, width)),
                        3.. => tile::<T, S, 3>(simd, (panel, offset), signals, (out, width)),
                        _ => tile::<T, S, 1>(simd, (panel, offset), signals, (out, width)),
                    };
                }
            }
        }
    }
}

/// `ROWS` signals by two vectors of atoms. Returns `ROWS`.
#[inline(always)]
fn tile<T: Real, S: Simd, const ROWS: usize>(
    simd: S,
    (panel, offset): (&[T], usize),
    (signals, stride): (&[T], usize),
    (out, width): (&mut [T], usize),
) -> usize {
    let (zero, features) = (Pack::<T, S>::zero(simd), panel.len() / Panels::<T>::WIDTH);
    let mut rows = [&signals[..features]; ROWS];
    for (index, row) in rows.iter_mut().enumerate() {
        *row = &signals[index * stride..][..features];
    }
    let mut sums = [[zero; 2]; ROWS];
    for (feature, atoms) in (0..features).zip(panel.chunks_exact(Panels::<T>::WIDTH)) {
        let [low, high] = Pack::read(simd, &atoms[offset..]);
        for (sum, row) in sums.iter_mut().zip(&rows) {
            let value = zero.splat(row[feature]);
            *sum = [low.mul_add(value, sum[0]), high.mul_add(value, sum[1])];
        }
    }
    for (index, sum) in sums.iter().enumerate() {
        Pack::write(*sum, &mut out[index * width..]);
    }
    ROWS
}
