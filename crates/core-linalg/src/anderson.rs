//! Anderson acceleration of a fixed-point iteration x ← G(x) (Walker and Ni 2011).

use faer::{Accum, Mat, MatMut, MatRef};

use crate::{
    Real, Result, factor,
    product::{multiply, multiply_into},
};

/// The ridge on the weights, in squared steps. It stops the leap that equal steps would suggest.
const RIDGE: f64 = 1e-6;

/// Replaces G(x) by the mix of the last few values of G whose steps G(x) − x cancel best.
///
/// A mix that lengthens the step is taken back, so a nonexpansive G still converges.
///
/// ```
/// let mut anderson = core_linalg::Anderson::new(1, 2);
/// let mut x = [0.0_f64];
/// for _ in 0..6 {
///     anderson.start_from(&x);
///     x[0] = 0.99 * x[0] + 0.01;
///     anderson.improve(&mut x)?;
/// }
/// assert!((x[0] - 1.0).abs() < 1e-6);
/// # Ok::<(), core_linalg::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Anderson<T> {
    /// Rings of G(x) and of G(x) − x, one in each column.
    values: Mat<T>,
    steps: Mat<T>,
    /// The inner products of the steps.
    products: Mat<f64>,
    /// The steps recorded since the last reset.
    count: usize,
}

impl<T: Real> Anderson<T> {
    /// For vectors of this length, mixing the last value of G with `depth` earlier ones.
    pub fn new(length: usize, depth: usize) -> Self {
        let ring = || Mat::zeros(length, depth + 1);
        Self { values: ring(), steps: ring(), products: Mat::zeros(depth + 1, depth + 1), count: 0 }
    }

    /// Forgets the past, as it must when G changes.
    pub fn reset(&mut self) {
        self.count = 0;
    }

    /// Notes x.
    ///
    /// # Panics
    ///
    /// If it has another length.
    pub fn start_from(&mut self, x: &[T]) {
        self.steps.col_as_slice_mut(self.count % self.steps.ncols()).copy_from_slice(x);
    }

    /// Turns G(x) into the next x.
    ///
    /// # Errors
    ///
    /// A step is not finite.
    ///
    /// # Panics
    ///
    /// If `value` has another length.
    pub fn improve(&mut self, value: &mut [T]) -> Result<()> {
        let ring = self.steps.ncols();
        let (now, before) = (self.count % ring, (self.count + ring - 1) % ring);
        self.values.col_as_slice_mut(now).copy_from_slice(value);
        self.steps.col_as_slice_mut(now).iter_mut().zip(&*value).for_each(|(x, &g)| *x = g - *x);
        self.count += 1;

        let held = self.count.min(ring);
        let row = multiply(self.steps.subcols(0, held).transpose(), self.steps.subcols(now, 1));
        for other in 0..held {
            self.products[(now, other)] = row[(other, 0)].widen();
            self.products[(other, now)] = row[(other, 0)].widen();
        }
        if self.count > 2 && self.products[(now, now)] > self.products[(before, before)] {
            value.copy_from_slice(self.values.col_as_slice(before));
            self.reset();
        } else if held > 1 {
            let weights = self.weights(held, now)?;
            let out = MatMut::from_column_major_slice_mut(value, self.values.nrows(), 1);
            let weights = MatRef::from_column_major_slice(&weights, held, 1);
            multiply_into(out, Accum::Replace, self.values.subcols(0, held), weights);
        }
        Ok(())
    }

    /// The weights, with sum 1, of the shortest mix of the steps.
    fn weights(&self, held: usize, now: usize) -> Result<Vec<T>> {
        let (products, own) = (&self.products, self.products[(now, now)]);
        let pull = Mat::from_fn(held, 1, |i, _| own - products[(i, now)]);
        let normal = Mat::from_fn(held, held, |i, j| {
            let ridge = if i == j { RIDGE.max(16.0 * T::EPS) * own } else { 0.0 };
            products[(i, j)] - products[(now, j)] + pull[(i, 0)] + ridge
        });
        let root = factor::inverse_cholesky(normal.as_ref(), 16.0 * T::EPS)?;
        let mut weights =
            multiply(root.transpose(), multiply(root.as_ref(), pull.as_ref()).as_ref());
        weights[(now, 0)] += 1.0 - weights.sum();
        Ok(weights.col(0).iter().map(|&weight| T::of(weight)).collect())
    }
}
