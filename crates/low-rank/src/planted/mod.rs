//! Problems with a known answer, as the papers make them.
//!
//! ```
//! use low_rank::{Rpca, planted::Planted};
//!
//! let problem = Planted::new(120, 100, 4).corrupted(0.05).generate::<f64>()?;
//! let parts = Rpca::new().fit(&problem.data)?;
//! assert!(problem.error_of(parts.low_rank()) < 1e-6);
//! # Ok::<(), low_rank::Error>(())
//! ```

mod sampled;
mod union;

use core_linalg::{
    Error, Mat, MatRef, Real, Result, check,
    product::{multiply, scaled},
    random::{DEFAULT_SEED, Random},
};

pub use sampled::{Incomplete, Sampled};
pub use union::{Labelled, Union};

/// The values of the gross errors, and with them the scale of L.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Errors {
    /// ±1, with factors of variance 1 / √(rows · columns), as in Candès, Li, Ma and Wright (2011).
    Signs,
    /// Uniform within ± this, with standard normal factors, as in Lin, Chen and Ma (2010).
    Uniform(f64),
}

/// Settings for D = X·Yᵀ + S, with Gaussian factors and errors at random places.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Planted {
    shape: (usize, usize),
    rank: usize,
    corrupted: f64,
    errors: Errors,
    seed: u64,
}

/// A planted problem and its answer.
#[derive(Clone, Debug)]
pub struct Instance<T> {
    /// D.
    pub data: Mat<T>,
    /// L.
    pub low_rank: Mat<T>,
    /// S.
    pub sparse: Mat<T>,
}

impl Planted {
    /// A matrix of this shape and rank, with ±1 added to 5% of its entries.
    pub fn new(rows: usize, columns: usize, rank: usize) -> Self {
        Self {
            shape: (rows, columns),
            rank,
            corrupted: 0.05,
            errors: Errors::Signs,
            seed: DEFAULT_SEED,
        }
    }

    /// The share of the entries that get an error.
    pub fn corrupted(self, share: f64) -> Self {
        Self { corrupted: share, ..self }
    }

    /// The values of the errors.
    pub fn errors(self, errors: Errors) -> Self {
        Self { errors, ..self }
    }

    /// The seed of the factors and the errors.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Draws the problem.
    ///
    /// # Errors
    ///
    /// The rank does not fit the shape, or the share is not from 0 to 1.
    pub fn generate<T: Real>(&self) -> Result<Instance<T>> {
        let ((rows, columns), rank) = (self.shape, check::rank(self.rank, self.shape)?);
        if !(0.0..=1.0).contains(&self.corrupted) {
            return Err(Error::parameter("corrupted", self.corrupted, "from 0 to 1"));
        }
        let (mut random, entries) = (Random::new(self.seed), rows * columns);
        let (left, right) =
            (random.normal_matrix::<f64>(rows, rank), random.normal_matrix(rank, columns));
        let scale =
            if self.errors == Errors::Signs { (entries as f64).sqrt().recip() } else { 1.0 };
        let low_rank: Mat<T> = scaled(multiply(left.as_ref(), right.as_ref()).as_ref(), scale);

        let mut sparse = Mat::zeros(rows, columns);
        for place in random.indices(entries, (self.corrupted * entries as f64).round() as usize) {
            let draw = 2.0 * random.uniform() - 1.0;
            sparse[(place % rows, place / rows)] = T::of(match self.errors {
                Errors::Signs => draw.signum(),
                Errors::Uniform(largest) => draw * largest,
            });
        }
        Ok(Instance { data: &low_rank + &sparse, low_rank, sparse })
    }
}

impl<T: Real> Instance<T> {
    /// ‖`estimate` − L‖ / ‖L‖ in the Frobenius norm.
    ///
    /// # Panics
    ///
    /// If the shapes differ.
    pub fn error_of(&self, estimate: MatRef<'_, T>) -> f64 {
        ((estimate - &self.low_rank).norm_l2() / self.low_rank.norm_l2()).widen()
    }

    /// The number of entries that are zero in just one of `estimate` and S.
    ///
    /// # Panics
    ///
    /// If `estimate` is smaller than S.
    pub fn support_mismatches(&self, estimate: MatRef<'_, T>) -> usize {
        let differs = |i, j| estimate[(i, j)].is_zero() != self.sparse[(i, j)].is_zero();
        let in_column = |j| (0..self.sparse.nrows()).filter(|&i| differs(i, j)).count();
        (0..self.sparse.ncols()).map(in_column).sum()
    }
}
