//! Sums and multiples of short rows. Each is a row of a [`Padded`] matrix, with its padding.

use crate::{
    Real,
    simd::{self, Pack, Padded, Simd, WithSimd},
};

/// The inner product of two rows.
#[inline]
pub fn dot<T: Real>(left: &[T], right: &[T]) -> f64 {
    simd::dispatch(Dot::<T, false>(left, right))
}

/// The squared distance between two rows, from their differences.
#[inline]
pub fn squared_distance<T: Real>(left: &[T], right: &[T]) -> f64 {
    simd::dispatch(Dot::<T, true>(left, right))
}

struct Dot<'a, T, const OF_DIFFERENCE: bool>(&'a [T], &'a [T]);

impl<T: Real, const OF_DIFFERENCE: bool> WithSimd for Dot<'_, T, OF_DIFFERENCE> {
    type Output = f64;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> f64 {
        /// Values summed in `T`: few enough that `f32` loses nothing.
        const RUN: usize = 1024;

        let (width, mut total) = (Pack::<T, S>::WIDTH, 0.0);
        for (left, right) in self.0.chunks(RUN).zip(self.1.chunks(RUN)) {
            let mut sum = Pack::zero(simd);
            for (left, right) in left.chunks_exact(width).zip(right.chunks_exact(width)) {
                let ([left], [right]) = (Pack::read(simd, left), Pack::read(simd, right));
                sum = if OF_DIFFERENCE {
                    (left - right).mul_add(left - right, sum)
                } else {
                    left.mul_add(right, sum)
                };
            }
            total += sum.total().widen();
        }
        total
    }
}

/// Multiplies `row` by `factor`, which need not fit in `T`.
#[inline]
pub fn rescale<T: Real>(row: &mut [T], factor: f64) {
    if factor != 1.0 {
        row.iter_mut().for_each(|value| *value = T::of(value.widen() * factor));
    }
}

/// Adds `factor` times `row` to `out`.
#[inline]
pub fn add_multiple<T: Real>(out: &mut [T], factor: T, row: &[T]) {
    simd::dispatch(AddRows {
        out,
        rows: (row, 0),
        picked: &[0],
        weights: &[factor],
        sign: T::one(),
    });
}

/// Adds the `picked` rows, times their `weights` and `sign`, to `out`.
#[inline]
pub fn add_rows<T: Real>(
    out: &mut [T],
    sign: f64,
    rows: &Padded<T>,
    (picked, weights): (&[u32], &[T]),
) {
    let rows = (rows.values(), rows.stride());
    simd::dispatch(AddRows { out, rows, picked, weights, sign: T::of(sign) });
}

struct AddRows<'a, T> {
    out: &'a mut [T],
    /// The values and their stride.
    rows: (&'a [T], usize),
    picked: &'a [u32],
    weights: &'a [T],
    sign: T,
}

impl<T: Real> AddRows<'_, T> {
    #[inline(always)]
    fn run<S: Simd, const N: usize>(&mut self, simd: S, mut at: usize) -> usize {
        let (zero, length) = (Pack::<T, S>::zero(simd), N * Pack::<T, S>::WIDTH);
        while at + length <= self.out.len() {
            let mut sums = Pack::read::<N>(simd, &self.out[at..]);
            for (&row, &weight) in self.picked.iter().zip(self.weights) {
                let row = Pack::read::<N>(simd, &self.rows.0[row as usize * self.rows.1 + at..]);
                let weight = zero.splat(self.sign * weight);
                for (sum, value) in sums.iter_mut().zip(&row) {
                    *sum = value.mul_add(weight, *sum);
                }
            }
            Pack::write(sums, &mut self.out[at..]);
            at += length;
        }
        at
    }
}

impl<T: Real> WithSimd for AddRows<'_, T> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        let at = self.run::<S, 8>(simd, 0);
        let at = self.run::<S, 4>(simd, at);
        self.run::<S, 1>(simd, at);
    }
}
