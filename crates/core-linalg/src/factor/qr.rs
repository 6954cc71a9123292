//! QR of a tall matrix through short leaves (Demmel, Grigori, Hoemmen and Langou 2012).
//!
//! Each leaf is factorised on its own, and then the stack of their triangles.

use faer::{Accum, Mat, MatRef};
use rayon::prelude::*;

use super::{Qr, kernels::Householder};
use crate::product::multiply_into;

/// At this height faer's QR keeps every column to 2e-12 of its norm.
const LEAF_ROWS: usize = 512;

/// Q and R.
pub(super) fn by_leaves(matrix: MatRef<'_, f64>) -> Qr<f64> {
    let Some(leaves) = leaves(matrix) else {
        let whole = Householder::new(matrix);
        return Qr { q: whole.q(), r: whole.r() };
    };
    let columns = matrix.ncols();
    let Qr { q: mixing, r } = by_leaves(stacked_triangles(&leaves, columns).as_ref());
    let mut q = Mat::zeros(matrix.nrows(), columns);
    let parts = q.par_row_partition_mut(leaves.len()).zip(mixing.par_row_chunks(columns));
    parts.zip(&leaves).for_each(|((out, mixing), leaf)| {
        multiply_into(out, Accum::Replace, leaf.q().as_ref(), mixing);
    });
    Qr { q, r }
}

/// The R of the QR decomposition of a finite `matrix` whose entries are not far from 1 in size.
pub fn triangular_factor(matrix: MatRef<'_, f64>) -> Mat<f64> {
    match leaves(matrix) {
        Some(leaves) => triangular_factor(stacked_triangles(&leaves, matrix.ncols()).as_ref()),
        None => Householder::new(matrix).r(),
    }
}

/// The factorised leaves, or `None` if the matrix is short enough to be one.
fn leaves(matrix: MatRef<'_, f64>) -> Option<Vec<Householder>> {
    let count = matrix.nrows().div_ceil(LEAF_ROWS.max(4 * matrix.ncols()));
    (count > 1).then(|| matrix.par_row_partition(count).map(Householder::new).collect())
}

fn stacked_triangles(leaves: &[Householder], columns: usize) -> Mat<f64> {
    let mut stack = Mat::zeros(leaves.len() * columns, columns);
    for (index, leaf) in leaves.iter().enumerate() {
        stack.subrows_mut(index * columns, columns).copy_from(leaf.r());
    }
    stack
}
