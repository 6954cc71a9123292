//! Matrices that are known only by their products.

use faer::{Mat, MatRef};

use crate::{
    Real,
    gather::Block,
    product::{multiply, scaled},
};

/// A linear map A, applied to a block of column vectors at a time.
pub trait Operator<T: Real>: Sync {
    /// The rows and columns of A.
    fn shape(&self) -> (usize, usize);

    /// A · `block`.
    fn apply(&self, block: MatRef<'_, T>) -> Mat<T>;

    /// Aᵀ · `block`.
    fn apply_transpose(&self, block: MatRef<'_, T>) -> Mat<T>;

    /// A step of a three-term recurrence for a square A: `out` becomes a·A·`block` + b·`block` +
    /// c·`out`. An operator that is cheap to apply gains by doing this in one pass.
    fn recur(&self, block: &Block, [a, b, c]: [f64; 3], out: &mut Block) {
        let image = self.apply(scaled(block.view(), 1.0).as_ref());
        let entry =
            |i, j: usize| a * image[(i, j)].widen() + b * block.row(i)[j] + c * out.row(i)[j];
        *out = Block::from_fn(image.nrows(), image.ncols(), entry);
    }
}

impl<T: Real> Operator<T> for MatRef<'_, T> {
    fn shape(&self) -> (usize, usize) {
        (self.nrows(), self.ncols())
    }

    fn apply(&self, block: MatRef<'_, T>) -> Mat<T> {
        multiply(*self, block)
    }

    fn apply_transpose(&self, block: MatRef<'_, T>) -> Mat<T> {
        multiply(self.transpose(), block)
    }
}
