//! The only calls of faer's factorisations. None is generic, so each is compiled once, and none
//! reads faer's process-wide thread setting.
#![expect(clippy::disallowed_methods, reason = "the parent module guards these calls")]

use faer::{
    Conj, Mat, MatMut, MatRef, Par, Spec,
    diag::Diag,
    dyn_stack::{MemBuffer, MemStack},
    linalg::{
        cholesky::llt::factor as llt,
        evd::{self, ComputeEigenvectors},
        householder,
        qr::no_pivoting::factor as qr,
        svd::{self, ComputeSvdVectors, SvdParams},
        triangular_inverse,
    },
};

use super::Svd;
use crate::{Error, Result};

/// Below this size a second thread slows a factorisation down.
const PARALLEL_SIZE: usize = 512;

fn threads(size: usize) -> Par {
    // Asking for the number of threads would start them.
    match (size >= PARALLEL_SIZE).then(rayon::current_num_threads) {
        Some(count @ 2..) => Par::rayon(count),
        _ => Par::Seq,
    }
}

/// The eigenvalues, largest first. The columns of `vectors` come in the opposite order.
pub(super) fn symmetric_eigen(
    matrix: MatRef<'_, f64>,
    vectors: Option<MatMut<'_, f64>>,
) -> Result<Vec<f64>> {
    let (size, par) = (matrix.nrows(), threads(matrix.nrows()));
    let wanted = if vectors.is_some() { ComputeEigenvectors::Yes } else { ComputeEigenvectors::No };
    let scratch = evd::self_adjoint_evd_scratch::<f64>(size, wanted, par, Spec::default());
    let (mut values, mut memory) = (Diag::zeros(size), MemBuffer::new(scratch));
    let stack = MemStack::new(&mut memory);
    evd::self_adjoint_evd(matrix, values.as_mut(), vectors, par, stack, Spec::default())
        .map_err(|_| failed("eigendecomposition", matrix))?;
    Ok(values.column_vector().iter().rev().copied().collect())
}

pub(super) fn svd(matrix: MatRef<'_, f64>) -> Result<Svd<f64>> {
    let count = matrix.nrows().min(matrix.ncols());
    let mut left = Mat::zeros(matrix.nrows(), count);
    let mut right = Mat::zeros(matrix.ncols(), count);
    let values = bidiagonal_svd(matrix, Some(left.as_mut()), Some(right.as_mut()))?;
    Ok(Svd { left, values, right })
}

pub(super) fn singular_values(matrix: MatRef<'_, f64>) -> Result<Vec<f64>> {
    bidiagonal_svd(matrix, None, None)
}

fn bidiagonal_svd(
    matrix: MatRef<'_, f64>,
    left: Option<MatMut<'_, f64>>,
    right: Option<MatMut<'_, f64>>,
) -> Result<Vec<f64>> {
    let (rows, columns) = matrix.shape();
    let par = threads(rows.min(columns));
    let wanted = if left.is_some() { ComputeSvdVectors::Thin } else { ComputeSvdVectors::No };
    // Never through faer's own QR, which loses columns.
    let mut params = Spec::<SvdParams, f64>::default();
    params.qr_ratio_threshold = f64::INFINITY;
    let scratch = svd::svd_scratch::<f64>(rows, columns, wanted, wanted, par, params);
    let (mut values, mut memory) = (Diag::zeros(rows.min(columns)), MemBuffer::new(scratch));
    svd::svd(matrix, values.as_mut(), left, right, par, MemStack::new(&mut memory), params)
        .map_err(|_| failed("singular value decomposition", matrix))?;
    Ok(values.column_vector().iter().copied().collect())
}

fn failed(what: &str, matrix: MatRef<'_, f64>) -> Error {
    let (rows, columns) = matrix.shape();
    Error::Numerical(format!("the {what} of a {rows} x {columns} matrix did not converge"))
}

pub(super) fn cholesky_in_place(mut matrix: MatMut<'_, f64>) -> bool {
    let (size, par) = (matrix.nrows(), threads(matrix.nrows()));
    let scratch = llt::cholesky_in_place_scratch::<f64>(size, par, Spec::default());
    let mut memory = MemBuffer::new(scratch);
    let (unshifted, stack) = (llt::LltRegularization::default(), MemStack::new(&mut memory));
    let found = llt::cholesky_in_place(matrix.as_mut(), unshifted, par, stack, Spec::default());
    // faer uses the upper triangle as scratch space.
    (1..size).for_each(|j| matrix.as_mut().get_mut(..j, j).fill(0.0));
    found.is_ok()
}

/// The inverse of a square, lower triangular matrix.
pub fn invert_lower(lower: MatRef<'_, f64>) -> Mat<f64> {
    let mut inverse = Mat::zeros(lower.nrows(), lower.nrows());
    triangular_inverse::invert_lower_triangular(inverse.as_mut(), lower, Par::Seq);
    inverse
}

/// The QR decomposition of one short leaf, with Q held as reflections.
pub(super) struct Householder {
    packed: Mat<f64>,
    coefficients: Mat<f64>,
}

impl Householder {
    pub(super) fn new(leaf: MatRef<'_, f64>) -> Self {
        let (rows, columns) = leaf.shape();
        let block = qr::recommended_block_size::<f64>(rows, columns);
        let mut packed = leaf.to_owned();
        let mut coefficients = Mat::zeros(block, rows.min(columns));
        let (par, params) = (Par::Seq, Spec::default());
        let mut memory =
            MemBuffer::new(qr::qr_in_place_scratch::<f64>(rows, columns, block, par, params));
        let stack = MemStack::new(&mut memory);
        qr::qr_in_place(packed.as_mut(), coefficients.as_mut(), par, stack, params);
        Self { packed, coefficients }
    }

    pub(super) fn r(&self) -> Mat<f64> {
        let entry = |i, j| if i <= j { self.packed[(i, j)] } else { 0.0 };
        Mat::from_fn(self.coefficients.ncols(), self.packed.ncols(), entry)
    }

    pub(super) fn q(&self) -> Mat<f64> {
        let (rows, (block, count)) = (self.packed.nrows(), self.coefficients.shape());
        let mut q = Mat::identity(rows, count);
        let scratch = householder::apply_block_householder_sequence_on_the_left_in_place_scratch::<
            f64,
        >(rows, block, count);
        householder::apply_block_householder_sequence_on_the_left_in_place_with_conj(
            self.packed.subcols(0, count),
            self.coefficients.as_ref(),
            Conj::No,
            q.as_mut(),
            Par::Seq,
            MemStack::new(&mut MemBuffer::new(scratch)),
        );
        q
    }
}
