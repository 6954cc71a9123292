//! The dense operand of the sparse kernels.

use faer::{Accum, Mat, MatMut, MatRef};
use rayon::prelude::*;

use crate::{
    Real, memory,
    product::{gram, multiply_into},
};

/// The values in a cache line, and in the widest vector.
pub(super) const LINE: usize = 8;
/// The rows that a thread takes at a time.
const PANEL_ROWS: usize = 1024;
/// Each panel of a Gram matrix holds a square matrix until they are added up.
const MOST_PANELS: usize = 16;

/// A tall `f64` matrix whose rows are padded with zeros to whole cache lines.
#[derive(Clone, Debug)]
pub struct Block {
    shape: (usize, usize),
    buffer: Vec<f64>,
    /// The first value of `buffer` that starts a cache line.
    start: usize,
}

impl Block {
    /// A block of zeros.
    pub fn zeros(rows: usize, columns: usize) -> Self {
        let buffer: Vec<f64> = memory::zeros(rows * padded(columns) + LINE);
        let start = (buffer.as_ptr().addr() / size_of::<f64>()).wrapping_neg() % LINE;
        Self { shape: (rows, columns), buffer, start }
    }

    /// The block with `entry(row, column)` in each place.
    pub fn from_fn(
        rows: usize,
        columns: usize,
        entry: impl Fn(usize, usize) -> f64 + Sync,
    ) -> Self {
        let mut block = Self::zeros(rows, columns);
        let lines =
            block.values_mut().par_chunks_exact_mut(padded(columns)).with_min_len(PANEL_ROWS);
        lines.enumerate().for_each(|(i, row)| {
            row[..columns].iter_mut().enumerate().for_each(|(j, value)| *value = entry(i, j));
        });
        block
    }

    /// A copy of `matrix`.
    pub fn copy_of<T: Real>(matrix: MatRef<'_, T>) -> Self {
        Self::from_fn(matrix.nrows(), matrix.ncols(), |i, j| matrix[(i, j)].widen())
    }

    /// The rows and columns.
    pub fn shape(&self) -> (usize, usize) {
        self.shape
    }

    /// The matrix.
    pub fn view(&self) -> MatRef<'_, f64> {
        let (rows, columns) = self.shape;
        MatRef::from_row_major_slice(self.values(), rows, self.stride()).subcols(0, columns)
    }

    /// The matrix, to change.
    pub fn view_mut(&mut self) -> MatMut<'_, f64> {
        let ((rows, columns), stride) = (self.shape, self.stride());
        MatMut::from_row_major_slice_mut(self.values_mut(), rows, stride).subcols_mut(0, columns)
    }

    /// One row.
    ///
    /// # Panics
    ///
    /// If there is no such row.
    #[inline]
    pub fn row(&self, row: usize) -> &[f64] {
        &self.values()[row * self.stride()..][..self.shape.1]
    }

    /// Multiplies each row by its entry of `weights`.
    pub fn scale_rows(&mut self, weights: &[f64]) {
        let stride = self.stride();
        for (row, weight) in self.values_mut().chunks_exact_mut(stride).zip(weights) {
            row.iter_mut().for_each(|value| *value *= weight);
        }
    }

    /// Replaces the block by its product with `right`.
    ///
    /// # Panics
    ///
    /// If the shapes do not fit.
    pub fn multiply_by(&mut self, right: MatRef<'_, f64>) {
        let ((rows, columns), stride) = (self.shape, self.stride());
        if right.ncols() != columns {
            let mut out = Self::zeros(rows, right.ncols());
            multiply_into(out.view_mut(), Accum::Replace, self.view(), right);
            *self = out;
            return;
        }
        self.values_mut().par_chunks_mut(PANEL_ROWS * stride).for_each(|panel| {
            let (old, rows) = (panel.to_vec(), panel.len() / stride);
            let old = MatRef::from_row_major_slice(&old, rows, stride).subcols(0, columns);
            let new = MatMut::from_row_major_slice_mut(panel, rows, stride).subcols_mut(0, columns);
            multiply_into(new, Accum::Replace, old, right);
        });
    }

    /// The lower triangle of BᵀB.
    pub fn gram(&self) -> Mat<f64> {
        let ((rows, columns), view) = (self.shape, self.view());
        let height = PANEL_ROWS.max(rows.div_ceil(MOST_PANELS));
        let parts: Vec<_> =
            view.par_row_chunks(height).map(|part| gram(part.transpose())).collect();
        parts.into_iter().fold(Mat::zeros(columns, columns), |total, part| total + part)
    }

    #[inline(always)]
    pub(super) fn stride(&self) -> usize {
        padded(self.shape.1)
    }

    #[inline(always)]
    pub(super) fn values(&self) -> &[f64] {
        &self.buffer[self.start..][..self.shape.0 * self.stride()]
    }

    #[inline(always)]
    pub(super) fn values_mut(&mut self) -> &mut [f64] {
        let length = self.shape.0 * self.stride();
        &mut self.buffer[self.start..][..length]
    }
}

#[inline(always)]
fn padded(columns: usize) -> usize {
    columns.max(1).next_multiple_of(LINE)
}
