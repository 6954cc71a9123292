//! Dense factorisations that are accurate at any scale and any aspect ratio.
//!
//! faer does the arithmetic, behind three guards. Entries are checked, because NaN makes its
//! eigensolver spin. They are scaled by a power of two, because that solver has absolute
//! thresholds. Tall matrices are reduced through short leaves, because its QR drops what remains of
//! a column below 16 · rows · ε of its norm. All of it runs in `f64`, whatever the input's type.

mod kernels;
mod qr;

use faer::{Mat, MatMut, MatRef};

use crate::{
    Missing, Real, Result, binary_scale, check,
    product::{cast, multiply, scale_columns, scaled},
};

pub use kernels::invert_lower;
pub use qr::triangular_factor;

/// A = U · diag(values) · Vᵀ, with orthonormal columns in U and V.
#[derive(Clone, Debug)]
pub struct Svd<T> {
    /// U: rows x count.
    pub left: Mat<T>,
    /// The singular values, largest first.
    pub values: Vec<f64>,
    /// V: columns x count.
    pub right: Mat<T>,
}

/// A = V · diag(values) · Vᵀ, with V orthogonal; or some of its eigenpairs.
#[derive(Clone, Debug)]
pub struct Eigen<T> {
    /// The eigenvalues: largest first, unless the smallest were asked for.
    pub values: Vec<f64>,
    /// V: an eigenvector a column.
    pub vectors: Mat<T>,
}

/// A = Q · R, with orthonormal columns in Q even where A is rank deficient.
#[derive(Clone, Debug)]
pub struct Qr<T> {
    /// Q: rows x min(rows, columns).
    pub q: Mat<T>,
    /// R: min(rows, columns) x columns, upper triangular.
    pub r: Mat<T>,
}

/// The thin singular value decomposition.
///
/// # Errors
///
/// The matrix is empty or has an entry that is not finite.
pub fn svd<T: Real>(matrix: MatRef<'_, T>) -> Result<Svd<T>> {
    let (unit, scale) = normalized(matrix)?;
    let wide = unit.nrows() < unit.ncols();
    let tall = if wide { unit.transpose() } else { unit.as_ref() };
    let Svd { left, values, right } = if tall.nrows() >= 2 * tall.ncols() {
        let Qr { q, r } = qr::by_leaves(tall);
        let small = kernels::svd(r.as_ref())?;
        Svd { left: multiply(q.as_ref(), small.left.as_ref()), ..small }
    } else {
        kernels::svd(tall)?
    };
    let (left, right) = if wide { (right, left) } else { (left, right) };
    let (left, right) = (cast(left), cast(right));
    Ok(Svd { left, values: rescaled(values, scale), right })
}

/// The singular values alone, largest first.
///
/// # Errors
///
/// The matrix is empty or has an entry that is not finite.
pub fn singular_values<T: Real>(matrix: MatRef<'_, T>) -> Result<Vec<f64>> {
    let tall = if matrix.nrows() < matrix.ncols() { matrix.transpose() } else { matrix };
    let (unit, scale) = normalized(tall)?;
    Ok(rescaled(kernels::singular_values(triangular_factor(unit.as_ref()).as_ref())?, scale))
}

/// The thin QR decomposition.
///
/// # Errors
///
/// The matrix is empty or has an entry that is not finite.
pub fn qr<T: Real>(matrix: MatRef<'_, T>) -> Result<Qr<T>> {
    let (unit, scale) = normalized(matrix)?;
    let Qr { q, r } = qr::by_leaves(unit.as_ref());
    Ok(Qr { q: cast(q), r: scaled(r.as_ref(), scale) })
}

/// The eigendecomposition of the symmetric matrix whose lower triangle is that of `matrix`.
///
/// # Errors
///
/// The matrix is empty, is not square or has an entry that is not finite.
pub fn symmetric_eigen<T: Real>(matrix: MatRef<'_, T>) -> Result<Eigen<T>> {
    let (unit, scale) = normalized(square(matrix)?)?;
    let mut vectors = Mat::zeros(unit.nrows(), unit.nrows());
    let values = kernels::symmetric_eigen(unit.as_ref(), Some(vectors.as_mut()))?;
    Ok(Eigen { values: rescaled(values, scale), vectors: scaled(vectors.reverse_cols(), 1.0) })
}

/// The eigenvalues alone, largest first; see [`symmetric_eigen`].
///
/// # Errors
///
/// The matrix is empty, is not square or has an entry that is not finite.
pub fn symmetric_eigenvalues<T: Real>(matrix: MatRef<'_, T>) -> Result<Vec<f64>> {
    let (unit, scale) = normalized(square(matrix)?)?;
    Ok(rescaled(kernels::symmetric_eigen(unit.as_ref(), None)?, scale))
}

/// Overwrites a symmetric matrix, given by its lower triangle, with its lower Cholesky factor.
///
/// Returns false, with the matrix spoilt, if the matrix is not positive definite.
///
/// # Panics
///
/// If the matrix is not square.
#[must_use]
pub fn cholesky_in_place(matrix: MatMut<'_, f64>) -> bool {
    kernels::cholesky_in_place(matrix)
}

/// L⁻¹ for the Cholesky factor L of `gram` + `shift` · diag(`gram`), given by its lower triangle.
///
/// If `gram` is B·Bᵀ, then L⁻¹·B is the Gram–Schmidt basis of the rows of B. The shift keeps
/// nearly dependent rows from being blown up: it is applied only if there are some, and grows
/// until the factor exists. Zero rows stay zero.
///
/// # Errors
///
/// The matrix is not square or has an entry that is not finite.
pub fn inverse_cholesky(gram: MatRef<'_, f64>, shift: f64) -> Result<Mat<f64>> {
    check::entries(square(gram)?, Missing::Reject)?;
    let size = gram.nrows();
    let weight = |i| if gram[(i, i)] > 0.0 { f64::sqrt(gram[(i, i)]).recip() } else { 0.0 };
    let weights: Vec<f64> = (0..size).map(weight).collect();
    let mut added = 0.0;
    loop {
        let entry =
            |i, j| if i == j { 1.0 + added } else { gram[(i, j)] * weights[i] * weights[j] };
        let mut factor = Mat::from_fn(size, size, entry);
        let independent = |factor: &Mat<f64>| (0..size).all(|i| factor[(i, i)].powi(2) > shift);
        if kernels::cholesky_in_place(factor.as_mut()) && (added > 0.0 || independent(&factor)) {
            let inverse = kernels::invert_lower(factor.as_ref());
            return Ok(scale_columns(inverse.as_ref(), &weights));
        }
        added = (16.0 * added).max(shift).max(f64::EPSILON);
    }
}

fn square<T>(matrix: MatRef<'_, T>) -> Result<MatRef<'_, T>> {
    check::size("the number of columns of a symmetric matrix", matrix.ncols(), matrix.nrows())?;
    Ok(matrix)
}

/// A checked `f64` copy whose largest entry is near 1, and the factor that it was divided by.
fn normalized<T: Real>(matrix: MatRef<'_, T>) -> Result<(Mat<f64>, f64)> {
    check::input(matrix, Missing::Reject)?;
    let scale = binary_scale(matrix.norm_max().widen());
    Ok((scaled(matrix, scale.recip()), scale))
}

fn rescaled(values: Vec<f64>, scale: f64) -> Vec<f64> {
    values.into_iter().map(|value| value * scale).collect()
}
