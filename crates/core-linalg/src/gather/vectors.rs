//! Vector arithmetic on the rows of a block that one sparse row picks.

use pulp::Simd;

use super::{Block, block::LINE};
use crate::{Real, memory};

/// Rows handled at once, so that their sums overlap in the processor's pipeline.
pub(super) const GROUP: usize = 4;

/// The rows of a [`Block`], as vectors.
#[derive(Clone, Copy)]
pub(super) struct Rows<'a, S: Simd> {
    simd: S,
    vectors: &'a [S::f64s],
    length: usize,
}

impl<'a, S: Simd> Rows<'a, S> {
    #[inline(always)]
    pub(super) fn new(simd: S, block: &'a Block, stride: usize) -> Self {
        let vectors = S::as_simd_f64s(block.values()).0;
        Self { simd, vectors, length: stride / S::F64_LANES }
    }

    /// The same rows, for a caller that knows their `stride` as a constant.
    #[inline(always)]
    pub(super) fn with_stride(self, stride: usize) -> Self {
        debug_assert_eq!(self.length * S::F64_LANES, stride);
        Self { length: stride / S::F64_LANES, ..self }
    }

    #[inline(always)]
    pub(super) fn get(self, row: usize) -> &'a [S::f64s] {
        &self.vectors[row * self.length..][..self.length]
    }

    /// Asks for the first `values` of a row that will soon be read.
    #[inline(always)]
    pub(super) fn prefetch(self, row: usize, values: usize) {
        let (first, stride) = (self.vectors.as_ptr().cast::<f64>(), self.length * S::F64_LANES);
        (0..values)
            .step_by(LINE)
            .for_each(|at| memory::prefetch(first.wrapping_add(row * stride + at)));
    }

    /// Writes the weighted sum of the rows at `places`, which are `LENGTH` vectors long and so can
    /// be summed in registers.
    #[inline(always)]
    pub(super) fn combine<T: Real, const LENGTH: usize>(
        self,
        places: &[u32],
        weights: &[T],
        out: &mut [f64],
    ) {
        let (simd, rows) = (self.simd, self.vectors.as_chunks::<LENGTH>().0);
        let mut sums = [simd.splat_f64s(0.0); LENGTH];
        for (&place, weight) in places.iter().zip(weights) {
            for (sum, &vector) in sums.iter_mut().zip(&rows[place as usize]) {
                *sum = simd.mul_add_e_f64s(simd.splat_f64s(weight.widen()), vector, *sum);
            }
        }
        S::as_mut_simd_f64s(out).0.copy_from_slice(&sums);
    }

    /// The rows at up to [`GROUP`] `places`. The last is repeated to make up the number.
    #[inline(always)]
    pub(super) fn group(self, places: &[u32]) -> Group<'a, S> {
        let mut rows = [&self.vectors[..0]; GROUP];
        for (k, row) in rows.iter_mut().enumerate() {
            *row = self.get(places[k.min(places.len() - 1)] as usize);
        }
        Group { simd: self.simd, rows }
    }
}

/// A few rows of one length.
pub(super) struct Group<'a, S: Simd> {
    simd: S,
    rows: [&'a [S::f64s]; GROUP],
}

impl<S: Simd> Group<'_, S> {
    /// The inner product of each row with `other`.
    #[inline(always)]
    pub(super) fn dots(&self, other: &[f64]) -> [f64; GROUP] {
        let (simd, other) = (self.simd, &S::as_simd_f64s(other).0[..self.rows[0].len()]);
        let mut sums = [simd.splat_f64s(0.0); GROUP];
        for (at, &vector) in other.iter().enumerate() {
            for (sum, row) in sums.iter_mut().zip(self.rows) {
                *sum = simd.mul_add_e_f64s(row[at], vector, *sum);
            }
        }
        let mut dots = [0.0; GROUP];
        for (dot, sum) in dots.iter_mut().zip(sums) {
            *dot = simd.reduce_sum_f64s(sum);
        }
        dots
    }

    /// Adds each row, times its weight, to `out`. Rows without a weight are left out.
    #[inline(always)]
    pub(super) fn add_to<T: Real>(&self, out: &mut [f64], weights: &[T]) {
        let (simd, out) = (self.simd, &mut S::as_mut_simd_f64s(out).0[..self.rows[0].len()]);
        let mut spread = [simd.splat_f64s(0.0); GROUP];
        for (k, vector) in spread.iter_mut().enumerate() {
            *vector = simd.splat_f64s(if k < weights.len() { weights[k].widen() } else { 0.0 });
        }
        for (at, vector) in out.iter_mut().enumerate() {
            let mut sum = simd.mul_f64s(self.rows[0][at], spread[0]);
            for (row, &weight) in self.rows[1..].iter().zip(&spread[1..]) {
                sum = simd.mul_add_e_f64s(row[at], weight, sum);
            }
            *vector = simd.add_f64s(*vector, sum);
        }
    }
}
