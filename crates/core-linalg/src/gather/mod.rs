//! Kernels in which each row of a [`Sparse`] matrix gathers rows of a dense [`Block`].
//!
//! They work in `f64` on the widest vectors that the processor has. Rows are shared among the
//! threads in pieces that depend only on the input, so the thread count changes no bit.

mod band;
mod block;
mod conjugate;
mod normal;
mod ridge;
mod vectors;

use std::ops::Range;

use faer::{Accum, Mat, MatRef};
use pulp::Simd;
use rayon::prelude::*;

use crate::{
    Operator, Real, Sparse, memory,
    product::{gram_into, scaled},
};

pub use block::Block;
pub use ridge::{Effort, fit_rows};
use vectors::{GROUP, Rows};

/// Values gathered in about 0.1 ms: a smaller piece is not worth sharing.
const PIECE_WORK: usize = 1 << 18;
/// From this share of stored entries a dense product is the faster way to a Gram matrix.
const DENSE_SHARE: f64 = 0.1;
/// The rows made dense at a time.
const PANEL_ROWS: usize = 512;

/// `matrix · block`.
///
/// # Panics
///
/// If the shapes do not fit.
pub fn multiply<T: Real>(matrix: &Sparse<T>, block: &Block) -> Block {
    let mut out = Block::zeros(matrix.shape().0, block.shape().1);
    multiply_into(matrix, block, None, &mut out);
    out
}

fn multiply_into<T: Real>(
    matrix: &Sparse<T>,
    block: &Block,
    recurrence: Option<[f64; 3]>,
    out: &mut Block,
) {
    assert_eq!((matrix.shape(), out.stride()), ((out.shape().0, block.shape().0), block.stride()));
    let (kernel, stride) = (Multiply { matrix, block, recurrence }, block.stride());
    run(&kernel, matrix, stride, out.values_mut(), |row| row * stride);
}

/// `matrix − left · rightᵀ`, at the stored places alone.
///
/// # Panics
///
/// If the shapes do not fit.
pub fn residual(matrix: &Sparse<f64>, left: &Block, right: &Block) -> Sparse<f64> {
    let ((rows, columns), rank) = (matrix.shape(), left.shape().1);
    assert_eq!((left.shape(), right.shape()), ((rows, rank), (columns, rank)));
    let mut out = memory::zeros(matrix.values().len());
    run(&Residual { matrix, left, right }, matrix, left.stride(), &mut out, |i| matrix.start(i));
    matrix.holding(out)
}

/// The lower triangle of `matrixᵀ · matrix`, given also the transpose of `matrix`.
///
/// # Panics
///
/// If the shapes do not fit.
pub fn column_gram(matrix: &Sparse<f64>, transposed: &Sparse<f64>) -> Mat<f64> {
    let (rows, columns) = matrix.shape();
    let mut gram = memory::zero_matrix(columns, columns);
    if matrix.values().len() as f64 >= DENSE_SHARE * rows as f64 * columns as f64 {
        for first in (0..rows).step_by(PANEL_ROWS) {
            let mut panel = Mat::zeros(columns, PANEL_ROWS.min(rows - first));
            for i in 0..panel.ncols() {
                let ((places, values), out) = (matrix.row(first + i), panel.col_as_slice_mut(i));
                places.iter().zip(values).for_each(|(&j, &value)| out[j as usize] = value);
            }
            gram_into(gram.as_mut(), Accum::Add, panel.as_ref());
        }
        return gram;
    }
    gram.par_col_iter_mut().enumerate().for_each(|(column, mut out)| {
        let (places, weights) = transposed.row(column);
        for (&row, weight) in places.iter().zip(weights) {
            let (places, values) = matrix.row(row as usize);
            let entries = places.iter().map(|&j| j as usize).zip(values).rev();
            entries.take_while(|&(j, _)| j >= column).for_each(|(j, x)| out[j] += weight * x);
        }
    });
    gram
}

impl<T: Real> Operator<T> for Sparse<T> {
    fn shape(&self) -> (usize, usize) {
        self.shape()
    }

    fn apply(&self, block: MatRef<'_, T>) -> Mat<T> {
        scaled(multiply(self, &Block::copy_of(block)).view(), 1.0)
    }

    /// Transposes the matrix on each call. For many products, keep [`Sparse::transposed`].
    fn apply_transpose(&self, block: MatRef<'_, T>) -> Mat<T> {
        self.transposed().apply(block)
    }

    fn recur(&self, block: &Block, weights: [f64; 3], out: &mut Block) {
        multiply_into(self, block, Some(weights), out);
    }
}

/// Work on a run of rows that fills their part of an output, and returns a sum.
trait Kernel: Sync {
    fn apply<S: Simd>(&self, simd: S, stride: usize, rows: Range<usize>, out: &mut [f64]) -> f64;
}

/// Runs `kernel` on all rows, with blocks of this `stride`. A row's output is at `start(row)`.
fn run<T: Real>(
    kernel: &impl Kernel,
    matrix: &Sparse<T>,
    stride: usize,
    mut out: &mut [f64],
    start: impl Fn(usize) -> usize,
) -> f64 {
    let (rows, mut first, mut pieces) = (matrix.shape().0, 0, Vec::new());
    for end in 1..=rows {
        let work = (matrix.start(end) - matrix.start(first) + end - first) * stride;
        if work >= PIECE_WORK || end == rows {
            let (part, rest) = out.split_at_mut(start(end) - start(first));
            pieces.push(Piece { kernel, stride, rows: first..end, out: part });
            (first, out) = (end, rest);
        }
    }
    let dispatch = |piece| pulp::Arch::new().dispatch(piece);
    if pieces.len() == 1 {
        return pieces.into_iter().map(dispatch).sum();
    }
    pieces.into_par_iter().with_max_len(1).map(dispatch).collect::<Vec<_>>().iter().sum()
}

struct Piece<'a, K> {
    kernel: &'a K,
    stride: usize,
    rows: Range<usize>,
    out: &'a mut [f64],
}

impl<K: Kernel> pulp::WithSimd for Piece<'_, K> {
    type Output = f64;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> f64 {
        // A constant stride lets the compiler unroll the short loops of a narrow block.
        match self.stride {
            8 => self.kernel.apply(simd, 8, self.rows, self.out),
            16 => self.kernel.apply(simd, 16, self.rows, self.out),
            stride => self.kernel.apply(simd, stride, self.rows, self.out),
        }
    }
}

struct Multiply<'a, T> {
    matrix: &'a Sparse<T>,
    block: &'a Block,
    /// The weights of [`Operator::recur`], or none for the plain product.
    recurrence: Option<[f64; 3]>,
}

impl<T: Real> Kernel for Multiply<'_, T> {
    #[inline(always)]
    fn apply<S: Simd>(&self, simd: S, stride: usize, rows: Range<usize>, out: &mut [f64]) -> f64 {
        let (block, mut scratch) = (Rows::new(simd, self.block, stride), Block::zeros(1, stride));
        let scratch = &mut scratch.values_mut()[..stride];
        for (row, out) in rows.zip(out.chunks_exact_mut(stride)) {
            let (places, values) = self.matrix.row(row);
            let sum = if self.recurrence.is_some() { &mut *scratch } else { &mut *out };
            match stride / S::F64_LANES {
                1 => block.combine::<T, 1>(places, values, sum),
                2 => block.combine::<T, 2>(places, values, sum),
                3 => block.combine::<T, 3>(places, values, sum),
                4 => block.combine::<T, 4>(places, values, sum),
                5 => block.combine::<T, 5>(places, values, sum),
                6 => block.combine::<T, 6>(places, values, sum),
                _ => {
                    sum.fill(0.0);
                    for (places, values) in places.chunks(GROUP).zip(values.chunks(GROUP)) {
                        block.group(places).add_to(sum, values);
                    }
                }
            }
            if let Some([a, b, c]) = self.recurrence {
                let own = &self.block.values()[row * stride..][..stride];
                for ((out, product), own) in out.iter_mut().zip(&*scratch).zip(own) {
                    *out = a * product + b * own + c * *out;
                }
            }
        }
        0.0
    }
}

struct Residual<'a> {
    matrix: &'a Sparse<f64>,
    left: &'a Block,
    right: &'a Block,
}

impl Kernel for Residual<'_> {
    #[inline(always)]
    fn apply<S: Simd>(&self, simd: S, stride: usize, rows: Range<usize>, out: &mut [f64]) -> f64 {
        let (right, mut out) = (Rows::new(simd, self.right, stride), out.iter_mut());
        for row in rows {
            let (places, values) = self.matrix.row(row);
            let left = &self.left.values()[row * stride..];
            for (places, values) in places.chunks(GROUP).zip(values.chunks(GROUP)) {
                let fitted = right.group(places).dots(left);
                for ((value, fitted), out) in values.iter().zip(fitted).zip(&mut out) {
                    *out = value - fitted;
                }
            }
        }
        0.0
    }
}
