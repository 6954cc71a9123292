//! The dense operand of the sparse kernels.

use faer::{Accum, Mat, MatMut, MatRef};
use rayon::prelude::*;

use crate::{
    Real,
    product::{gram, multiply, multiply_into},
    simd::Padded,
};

/// The values in a cache line, and in the widest vector.
pub(super) const LINE: usize = Padded::<f64>::LINE;
/// The rows that a thread takes at a time.
const PANEL_ROWS: usize = 1024;
/// Each panel of a Gram matrix holds a square matrix until they are added up.
const MOST_PANELS: usize = 16;

/// A tall, [`Padded`] `f64` matrix.
#[derive(Clone, Debug)]
pub struct Block(Padded<f64>);

impl Block {
    /// A block of zeros.
    pub fn zeros(rows: usize, columns: usize) -> Self {
        Self(Padded::zeros(rows, columns))
    }

    /// The block with `entry(row, column)` in each place.
    pub fn from_fn(
        rows: usize,
        columns: usize,
        entry: impl Fn(usize, usize) -> f64 + Sync,
    ) -> Self {
        Self(Padded::from_rows(rows, columns, |i, row| {
            row.iter_mut().enumerate().for_each(|(j, value)| *value = entry(i, j));
        }))
    }

    /// A copy of `matrix`.
    pub fn copy_of<T: Real>(matrix: MatRef<'_, T>) -> Self {
        Self::from_fn(matrix.nrows(), matrix.ncols(), |i, j| matrix[(i, j)].widen())
    }

    /// The rows and columns.
    pub fn shape(&self) -> (usize, usize) {
        self.0.shape()
    }

    /// The matrix.
    pub fn view(&self) -> MatRef<'_, f64> {
        self.0.view()
    }

    /// The matrix, to change.
    pub fn view_mut(&mut self) -> MatMut<'_, f64> {
        self.0.view_mut()
    }

    /// One row.
    ///
    /// # Panics
    ///
    /// If there is no such row.
    #[inline]
    pub fn row(&self, row: usize) -> &[f64] {
        &self.0[row][..self.shape().1]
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
        let ((rows, columns), stride) = (self.shape(), self.stride());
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
        self.sum_over_panels(self, |part, _| gram(part.transpose()))
    }

    /// Bᵀ · `other`.
    ///
    /// # Panics
    ///
    /// If they differ in height.
    pub fn cross(&self, other: &Self) -> Mat<f64> {
        assert_eq!(self.shape().0, other.shape().0);
        self.sum_over_panels(other, |left, right| multiply(left.transpose(), right))
    }

    fn sum_over_panels(
        &self,
        other: &Self,
        product: impl Fn(MatRef<'_, f64>, MatRef<'_, f64>) -> Mat<f64> + Sync,
    ) -> Mat<f64> {
        let height = PANEL_ROWS.max(self.shape().0.div_ceil(MOST_PANELS));
        let panels = self.view().par_row_chunks(height).zip(other.view().par_row_chunks(height));
        let parts: Vec<_> = panels.map(|(left, right)| product(left, right)).collect();
        let zeros = Mat::zeros(self.shape().1, other.shape().1);
        parts.into_iter().fold(zeros, |total, part| total + part)
    }

    #[inline(always)]
    pub(super) fn stride(&self) -> usize {
        self.0.stride()
    }

    #[inline(always)]
    pub(super) fn values(&self) -> &[f64] {
        self.0.values()
    }

    #[inline(always)]
    pub(super) fn values_mut(&mut self) -> &mut [f64] {
        self.0.values_mut()
    }
}
