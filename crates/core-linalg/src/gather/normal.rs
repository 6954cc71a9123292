//! One row's regression by its normal equations.
//!
//! The gathered rows B and the values x are laid side by side, so that one Gram matrix holds BᵀB,
//! Bᵀx and xᵀx. Elimination then does the forward substitution too, and its last pivot is the
//! least value of the objective.

use pulp::Simd;

use super::{Block, band::Band, block::LINE, ridge::Regression};

/// Rows gathered at a time: few enough to stay in the first-level cache.
const PANEL_ROWS: usize = 64;
/// Rows of a tile of the Gram matrix. With three vectors to a row it fills 12 of 16 registers.
const TILE_ROWS: usize = 4;
/// The least ridge, as a share of the diagonal. It keeps rounding out of what is left open.
const LEAST_RIDGE: f64 = 1e-12;
/// An error below this share of xᵀx is lost to cancellation, and is summed afresh.
const CANCELLED: f64 = 1e-13;

pub(super) struct NormalEquations {
    panel: Block,
    /// Only its upper triangle is used.
    gram: Block,
    /// The ridge that is used, which is never below the least one.
    ridge: Vec<f64>,
}

impl NormalEquations {
    pub(super) fn new(width: usize) -> Self {
        Self {
            panel: Block::zeros(PANEL_ROWS, width + 1),
            gram: Block::zeros((width + 1).next_multiple_of(TILE_ROWS), width + 1),
            ridge: vec![0.0; width],
        }
    }

    /// Writes the coefficients to `out`, and returns their squared error.
    #[inline(always)]
    pub(super) fn solve<S: Simd>(&mut self, row: &Regression<'_, S>, out: &mut [f64]) -> f64 {
        let (width, stride) = (row.ridge.len(), self.gram.stride());
        self.gram.values_mut().fill(0.0);
        match width.div_ceil(2) {
            1 => self.sum_in_registers::<S, 2>(row),
            2 => self.sum_in_registers::<S, 4>(row),
            3 => self.sum_in_registers::<S, 6>(row),
            4 => self.sum_in_registers::<S, 8>(row),
            5 if S::F64_LANES >= 4 => self.sum_in_registers::<S, 10>(row),
            6 if S::F64_LANES >= 4 => self.sum_in_registers::<S, 12>(row),
            7 | 8 if S::F64_LANES >= 4 => self.sum_in_registers::<S, 16>(row),
            _ => self.sum_by_panels(row),
        }
        let squares = self.gram.values()[width * stride + width];
        // A constant stride lets the compiler unroll the short rows.
        match stride {
            8 => self.eliminate(row.simd, 8, row.ridge),
            16 => self.eliminate(row.simd, 16, row.ridge),
            _ => self.eliminate(row.simd, stride, row.ridge),
        }

        let gram = self.gram.values();
        for k in (0..width).rev() {
            let line = &gram[k * stride..][..=width];
            let later = line[k + 1..width].iter().zip(&out[k + 1..width]).rev();
            out[k] = later.fold(line[width], |rest, (entry, u)| rest - entry * u) * line[k];
        }
        let penalty: f64 = self.ridge.iter().zip(&*out).map(|(ridge, u)| ridge * u * u).sum();
        let error = gram[width * stride + width] - penalty;
        if error > CANCELLED * squares { error } else { row.squared_error(out) }
    }

    /// Forms the Gram matrix of at most `WIDTH` unknowns with no copy, in as few passes as the
    /// registers allow. The lower triangle takes fewer vectors, so it is summed, and then mirrored.
    #[inline(always)]
    fn sum_in_registers<S: Simd, const WIDTH: usize>(&mut self, row: &Regression<'_, S>) {
        let (gram, image) = (&mut self.gram, &mut [0.0; 2 * LINE]);
        // With 16 registers a band may have 11 sums: one that is spilled sets the pace of all.
        if WIDTH <= 6 || S::F64_LANES >= 8 {
            Band::<S, WIDTH, 0, WIDTH> { row, gram, image }.sum();
        } else {
            Band::<S, WIDTH, 0, 7> { row, gram, image }.sum();
            if WIDTH <= 10 {
                Band::<S, WIDTH, 7, WIDTH> { row, gram, image }.sum();
            } else {
                Band::<S, WIDTH, 7, 11> { row, gram, image }.sum();
                if WIDTH == 12 {
                    Band::<S, WIDTH, 11, WIDTH> { row, gram, image }.sum();
                } else {
                    Band::<S, WIDTH, 11, 13> { row, gram, image }.sum();
                    Band::<S, WIDTH, 13, 15> { row, gram, image }.sum();
                    Band::<S, WIDTH, 15, WIDTH> { row, gram, image }.sum();
                }
            }
        }
        let (width, stride, gram) = (row.ridge.len(), self.gram.stride(), self.gram.values_mut());
        for i in S::F64_LANES..width {
            (0..i - i % S::F64_LANES).for_each(|k| gram[k * stride + i] = gram[i * stride + k]);
        }
        (0..width).for_each(|k| gram[k * stride + width] = image[k]);

        let (simd, (vectors, rest)) = (row.simd, S::as_simd_f64s(row.values));
        let mut squares = simd.partial_load_f64s(rest);
        squares = simd.mul_f64s(squares, squares);
        for &vector in vectors {
            squares = simd.mul_add_e_f64s(vector, vector, squares);
        }
        gram[width * stride + width] = simd.reduce_sum_f64s(squares);
    }

    #[inline(always)]
    fn sum_by_panels<S: Simd>(&mut self, row: &Regression<'_, S>) {
        let (width, stride) = (row.ridge.len(), self.gram.stride());
        for (places, values) in row.places.chunks(PANEL_ROWS).zip(row.values.chunks(PANEL_ROWS)) {
            // A tight loop, so that the processor can wait for many rows at once.
            for (line, &place) in self.panel.values_mut().chunks_exact_mut(stride).zip(places) {
                let from = row.basis.get(place as usize);
                S::as_mut_simd_f64s(line).0[..from.len()].copy_from_slice(from);
            }
            for (line, &value) in self.panel.values_mut().chunks_exact_mut(stride).zip(values) {
                line[width] = value;
            }
            self.add_panel(row.simd, places.len());
        }
    }

    /// Adds the Gram matrix of the panel's first `count` rows.
    #[inline(always)]
    fn add_panel<S: Simd>(&mut self, simd: S, count: usize) {
        let size = self.panel.shape().1;
        let vectors = size.div_ceil(S::F64_LANES);
        for top in (0..size).step_by(TILE_ROWS) {
            for first in (top / S::F64_LANES..vectors).step_by(3) {
                match vectors - first {
                    1 => self.add_tile::<S, 1>(simd, count, top, first),
                    2 => self.add_tile::<S, 2>(simd, count, top, first),
                    _ => self.add_tile::<S, 3>(simd, count, top, first),
                }
            }
        }
    }

    #[inline(always)]
    fn add_tile<S: Simd, const VECTORS: usize>(
        &mut self,
        simd: S,
        count: usize,
        top: usize,
        first: usize,
    ) {
        let stride = self.panel.stride();
        let mut sums = [[simd.splat_f64s(0.0); VECTORS]; TILE_ROWS];
        for line in self.panel.values()[..count * stride].chunks_exact(stride) {
            let vectors = &S::as_simd_f64s(line).0[first..][..VECTORS];
            for (sums, &value) in sums.iter_mut().zip(&line[top..][..TILE_ROWS]) {
                for (sum, &vector) in sums.iter_mut().zip(vectors) {
                    *sum = simd.mul_add_e_f64s(simd.splat_f64s(value), vector, *sum);
                }
            }
        }
        for (k, sums) in sums.into_iter().enumerate() {
            let line = &mut self.gram.values_mut()[(top + k) * stride..][..stride];
            let vectors = &mut S::as_mut_simd_f64s(line).0[first..][..VECTORS];
            for (vector, sum) in vectors.iter_mut().zip(sums) {
                *vector = simd.add_f64s(*vector, sum);
            }
        }
    }

    /// Adds the ridge and clears what is below the diagonal. That then holds the pivots' inverses.
    #[inline(always)]
    fn eliminate<S: Simd>(&mut self, simd: S, stride: usize, ridge: &[f64]) {
        let gram = self.gram.values_mut();
        for (k, (least, ridge)) in self.ridge.iter_mut().zip(ridge).enumerate() {
            *least = ridge.max(LEAST_RIDGE * gram[k * stride + k]).max(f64::MIN_POSITIVE);
        }
        for (k, least) in self.ridge.iter().enumerate() {
            let (line, below) = gram[k * stride..(ridge.len() + 1) * stride].split_at_mut(stride);
            let inverse = (line[k].max(0.0) + least).recip();
            for (i, other) in (k + 1..).zip(below.chunks_exact_mut(stride)) {
                let factor = simd.splat_f64s(-line[i] * inverse);
                let first = if stride <= 2 * LINE { 0 } else { i / S::F64_LANES };
                let vectors = S::as_mut_simd_f64s(other).0[first..].iter_mut();
                for (to, &from) in vectors.zip(&S::as_simd_f64s(line).0[first..]) {
                    *to = simd.mul_add_e_f64s(factor, from, *to);
                }
            }
            line[k] = inverse;
        }
    }
}
