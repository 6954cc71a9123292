//! The operator as the iteration sees it, and the best pairs in the span of a block.

use faer::{Mat, MatRef};

use crate::{
    Error, Missing, Result, binary_scale, check,
    factor::{self, Eigen},
    gather::Block,
    product::multiply,
    random::scramble,
};

const LANCZOS_STEPS: usize = 20;
/// Rounds of Cholesky QR. Each lowers the condition number by a factor of about a million.
const CHOLESKY_ROUNDS: usize = 3;
/// A basis up to about this condition number costs the pairs no digit that is needed.
const WELL_CONDITIONED: f64 = 30.0;
/// The relative asymmetry that rounding in `f32` cannot explain.
const ASYMMETRY: f64 = 1e-3;

/// [`Operator::recur`](crate::Operator::recur), without its scalar type.
type Recur<'a> = &'a dyn Fn(&Block, [f64; 3], &mut Block);

/// A times a factor that brings its norm near 1 and makes the wanted eigenvalues the largest.
pub(super) struct Oriented<'a> {
    recur: Recur<'a>,
    pub(super) size: usize,
    pub(super) factor: f64,
    /// The lowest and highest eigenvalue, or a little beyond them.
    pub(super) bounds: (f64, f64),
    seed: u64,
}

impl<'a> Oriented<'a> {
    pub(super) fn new(
        recur: Recur<'a>,
        size: usize,
        sign: f64,
        bounds: Option<(f64, f64)>,
        seed: u64,
    ) -> Result<Self> {
        let mut operator = Self { recur, size, factor: sign, bounds: (0.0, 0.0), seed };
        if let Some((low, high)) = bounds {
            operator.factor /= binary_scale(high.abs().max(low.abs()));
            let (low, high) = (low * operator.factor, high * operator.factor);
            operator.bounds = (low.min(high), low.max(high));
        } else {
            let image = operator.apply(&operator.random_block(1));
            check::entries(image.view(), Missing::Reject)?;
            operator.factor /= binary_scale(image.view().norm_max());
            operator.bounds = operator.lanczos_bounds()?;
        }
        Ok(operator)
    }

    pub(super) fn norm(&self) -> f64 {
        self.bounds.0.abs().max(self.bounds.1.abs()).max(f64::MIN_POSITIVE)
    }

    pub(super) fn recur(&self, block: &Block, [a, b, c]: [f64; 3], out: &mut Block) {
        (self.recur)(block, [a * self.factor, b, c], out);
    }

    pub(super) fn apply(&self, block: &Block) -> Block {
        let mut image = Block::zeros(self.size, block.shape().1);
        self.recur(block, [1.0, 0.0, 0.0], &mut image);
        image
    }

    /// Entries drawn evenly from −1 to 1.
    pub(super) fn random_block(&self, width: usize) -> Block {
        let first = scramble(self.seed);
        let bits = |i, j| scramble(first.wrapping_add((i * width + j) as u64));
        Block::from_fn(self.size, width, |i, j| bits(i, j).cast_signed() as f64 / i64::MAX as f64)
    }

    /// The extreme values of a short Lanczos run, each moved outwards by its residual.
    fn lanczos_bounds(&self) -> Result<(f64, f64)> {
        let (mut current, mut previous) = (self.random_block(1), Block::zeros(self.size, 1));
        let mut tridiagonal = Mat::zeros(LANCZOS_STEPS + 1, LANCZOS_STEPS);
        let (mut length, mut steps) = (current.view().norm_l2(), 0);
        while steps < LANCZOS_STEPS.min(self.size) && length > f64::EPSILON.sqrt() {
            current = Block::from_fn(self.size, 1, |i, _| current.row(i)[0] / length);
            self.recur(&current, [1.0, 0.0, -length], &mut previous);
            let diagonal = current.cross(&previous)[(0, 0)];
            let rest = |i, _| previous.row(i)[0] - diagonal * current.row(i)[0];
            (current, previous) = (Block::from_fn(self.size, 1, rest), current);
            length = current.view().norm_l2();
            (tridiagonal[(steps, steps)], tridiagonal[(steps + 1, steps)]) = (diagonal, length);
            steps += 1;
        }
        let Eigen { values, vectors } = factor::symmetric_eigen(tridiagonal.get(..steps, ..steps))?;
        let residual = |pair: usize| length * f64::abs(vectors[(steps - 1, pair)]);
        Ok((values[steps - 1] - residual(steps - 1), values[0] + residual(0)))
    }
}

/// Approximate eigenpairs, largest first, and the length of each one's residual.
pub(super) struct Pairs {
    pub(super) values: Vec<f64>,
    pub(super) vectors: Block,
    pub(super) residuals: Vec<f64>,
}

impl Pairs {
    /// The Rayleigh–Ritz pairs.
    pub(super) fn in_span_of(mut block: Block, operator: &Oriented<'_>) -> Result<Self> {
        let whitening = condition(&mut block)?;
        let projected = block.cross(&operator.apply(&block));
        let small = multiply(
            multiply(whitening.as_ref(), projected.as_ref()).as_ref(),
            whitening.transpose(),
        );
        let eigen = factor::symmetric_eigen(symmetric(small.as_ref(), operator)?)?;
        block.multiply_by(multiply(whitening.transpose(), eigen.vectors.as_ref()).as_ref());
        Ok(Self::measured(eigen.values, block, operator))
    }

    pub(super) fn measured(values: Vec<f64>, vectors: Block, operator: &Oriented<'_>) -> Self {
        let entry = |i, j: usize| vectors.row(i)[j] * values[j];
        let mut misfit = Block::from_fn(operator.size, values.len(), entry);
        operator.recur(&vectors, [1.0, 0.0, -1.0], &mut misfit);
        let residuals = misfit.gram().diagonal().column_vector().iter().map(|x| x.sqrt()).collect();
        Self { values, vectors, residuals }
    }
}

/// Makes the columns of `block` well independent. Returns the W for which block · Wᵀ is orthonormal.
fn condition(block: &mut Block) -> Result<Mat<f64>> {
    let width = block.shape().1;
    for _ in 0..CHOLESKY_ROUNDS {
        let gram = block.gram();
        let whitening = factor::inverse_cholesky(gram.as_ref(), 1e-13)?;
        let growth = Mat::from_fn(width, width, |i, j| whitening[(i, j)] * gram[(j, j)].sqrt());
        if growth.norm_max() <= WELL_CONDITIONED && (0..width).all(|j| gram[(j, j)] > 0.0) {
            return Ok(whitening);
        }
        block.multiply_by(whitening.transpose());
    }
    *block = Block::copy_of(factor::qr(block.view())?.q.as_ref());
    Ok(Mat::identity(width, width))
}

/// Hands on a projection of the operator, unless it shows that the operator is not symmetric.
pub(super) fn symmetric<'a>(
    matrix: MatRef<'a, f64>,
    operator: &Oriented<'_>,
) -> Result<MatRef<'a, f64>> {
    if (matrix - matrix.transpose()).norm_max() > ASYMMETRY * operator.norm() {
        return Err(Error::Numerical("the eigensolver needs a symmetric matrix".into()));
    }
    Ok(matrix)
}
