//! Matrix products on the caller's rayon pool.
//!
//! Large products are cut into tiles by their shape alone, so the thread count never changes a bit
//! of the result, and they may be called from inside a parallel loop.

use std::any::Any;

use faer::{
    Accum, Mat, MatMut, MatRef, Par,
    linalg::matmul::{
        matmul,
        triangular::{self, BlockStructure},
    },
};

use crate::Real;

/// Multiply-adds in about 0.1 ms: below this, sharing a product costs more than it gains.
const SPLIT_WORK: usize = 1 << 23;
/// A side shorter than this is not halved, because each tile packs its operands anew.
const SPLIT_SIDE: usize = 768;

/// faer's product kernels, compiled here once for each scalar and not in every calling crate.
#[doc(hidden)]
pub trait Gemm: Sized {
    fn gemm(out: MatMut<'_, Self>, accum: Accum, left: MatRef<'_, Self>, right: MatRef<'_, Self>);
    fn syrk(out: MatMut<'_, Self>, accum: Accum, matrix: MatRef<'_, Self>);
    /// Lets a subscriber to the target `multiply_adds` see how near a fit comes to the machine's limit.
    fn announce(multiply_adds: usize);
}

macro_rules! impl_gemm {
    ($scalar:ident) => {
        impl Gemm for $scalar {
            fn announce(multiply_adds: usize) {
                tracing::trace!(target: "multiply_adds", $scalar = multiply_adds);
            }

            #[inline(never)]
            fn gemm(out: MatMut<Self>, accum: Accum, left: MatRef<Self>, right: MatRef<Self>) {
                Self::announce(out.nrows() * out.ncols() * left.ncols());
                matmul(out, accum, left, right, 1.0, Par::Seq);
            }

            #[inline(never)]
            fn syrk(out: MatMut<Self>, accum: Accum, matrix: MatRef<Self>) {
                let (lower, full) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
                let right = matrix.transpose();
                Self::announce(out.nrows() * out.ncols() * matrix.ncols() / 2);
                triangular::matmul(out, lower, accum, matrix, full, right, full, 1.0, Par::Seq);
            }
        }
    };
}

impl_gemm!(f32);
impl_gemm!(f64);

/// `left · right`.
///
/// # Panics
///
/// If the shapes do not fit.
pub fn multiply<T: Real>(left: MatRef<'_, T>, right: MatRef<'_, T>) -> Mat<T> {
    let mut out = Mat::zeros(left.nrows(), right.ncols());
    multiply_into(out.as_mut(), Accum::Replace, left, right);
    out
}

/// Replaces `out` by `left · right`, or adds that to it.
///
/// # Panics
///
/// If the shapes do not fit.
pub fn multiply_into<T: Real>(
    out: MatMut<'_, T>,
    accum: Accum,
    left: MatRef<'_, T>,
    right: MatRef<'_, T>,
) {
    let (rows, columns) = out.shape();
    if rows.max(columns) < SPLIT_SIDE || rows * columns * left.ncols() < SPLIT_WORK {
        T::gemm(out, accum, left, right);
    } else if rows >= columns {
        let (top, bottom) = out.split_at_row_mut(half(rows));
        let (left_top, left_bottom) = left.split_at_row(half(rows));
        rayon::join(
            || multiply_into(top, accum, left_top, right),
            || multiply_into(bottom, accum, left_bottom, right),
        );
    } else {
        multiply_into(out.transpose_mut(), accum, right.transpose(), left.transpose());
    }
}

/// The lower triangle of `matrix · matrixᵀ`, with zeros above it.
pub fn gram<T: Real>(matrix: MatRef<'_, T>) -> Mat<T> {
    let mut out = Mat::zeros(matrix.nrows(), matrix.nrows());
    gram_into(out.as_mut(), Accum::Replace, matrix);
    out
}

/// Replaces the lower triangle of `out` by that of `matrix · matrixᵀ`, or adds that to it.
///
/// # Panics
///
/// If the shapes do not fit.
pub fn gram_into<T: Real>(out: MatMut<'_, T>, accum: Accum, matrix: MatRef<'_, T>) {
    let size = out.nrows();
    if size < SPLIT_SIDE {
        return T::syrk(out, accum, matrix);
    }
    let (top_left, _, bottom_left, bottom_right) = out.split_at_mut(half(size), half(size));
    let (top, bottom) = matrix.split_at_row(half(size));
    rayon::join(
        || multiply_into(bottom_left, accum, bottom, top.transpose()),
        || {
            rayon::join(
                || gram_into(top_left, accum, top),
                || gram_into(bottom_right, accum, bottom),
            )
        },
    );
}

/// About half of `side`, in whole vectors of the widest kind.
fn half(side: usize) -> usize {
    (side / 2).next_multiple_of(16)
}

/// A copy of `matrix` with each column multiplied by its entry of `weights`, rounded to `U`.
pub fn scale_columns<T: Real, U: Real>(matrix: MatRef<'_, T>, weights: &[f64]) -> Mat<U> {
    Mat::from_fn(matrix.nrows(), weights.len(), |i, j| U::of(matrix[(i, j)].widen() * weights[j]))
}

/// A copy of `matrix` times `factor`, rounded to `U`.
pub fn scaled<T: Real, U: Real>(matrix: MatRef<'_, T>, factor: f64) -> Mat<U> {
    scale_columns(matrix, &vec![factor; matrix.ncols()])
}

/// `matrix` rounded to `U`; free if `U` is `T`.
pub fn cast<T: Real, U: Real>(mut matrix: Mat<T>) -> Mat<U> {
    match (&mut matrix as &mut dyn Any).downcast_mut::<Mat<U>>() {
        Some(same) => std::mem::replace(same, Mat::new()),
        None => scaled(matrix.as_ref(), 1.0),
    }
}

/// Removes from each column of `block` its part in the span of the orthonormal `basis`.
pub fn project_out<T: Real>(basis: MatRef<'_, T>, block: &mut Mat<T>) {
    let overlap: Mat<T> = scaled(multiply(basis.transpose(), block.as_ref()).as_ref(), -1.0);
    multiply_into(block.as_mut(), Accum::Add, basis, overlap.as_ref());
}

/// The columns of `left`, then those of `right`.
pub fn beside<T: Real>(left: MatRef<'_, T>, right: MatRef<'_, T>) -> Mat<T> {
    let split = left.ncols();
    let entry = |i, j| if j < split { left[(i, j)] } else { right[(i, j - split)] };
    Mat::from_fn(left.nrows(), split + right.ncols(), entry)
}
