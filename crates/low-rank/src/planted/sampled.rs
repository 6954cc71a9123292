//! Completion problems with a known answer. They are never made dense, so they can be large.

use core_linalg::{
    Error, MatRef, Real, Result, Sparse, check,
    gather::Block,
    product::scale_columns,
    random::{DEFAULT_SEED, Random},
};

/// About this many entries are held out, which measures an error to 1%.
const HELD_OUT: f64 = 10_000.0;

/// Settings for a product of Gaussian factors, with a mean square of 1, seen at random places.
///
/// ```
/// use low_rank::{Completion, planted::Sampled};
///
/// let problem = Sampled::new(300, 200, 4).known(0.2).generate::<f64>()?;
/// let completed = Completion::new().fit_sparse(&problem.known)?;
/// assert!(problem.error_of(completed.left(), completed.right()) < 1e-6);
/// # Ok::<(), low_rank::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Sampled {
    shape: (usize, usize),
    rank: usize,
    known: f64,
    noise: f64,
    condition: f64,
    seed: u64,
}

/// A completion problem, and part of its answer.
#[derive(Clone, Debug)]
pub struct Incomplete<T> {
    /// The known entries, with their noise.
    pub known: Sparse<T>,
    /// Up to about 10,000 of the others, without noise.
    pub held_out: Sparse<T>,
}

impl Sampled {
    /// A matrix of this shape and rank, with half of its entries known exactly.
    pub fn new(rows: usize, columns: usize, rank: usize) -> Self {
        let shape = (rows, columns);
        Self { shape, rank, known: 0.5, noise: 0.0, condition: 1.0, seed: DEFAULT_SEED }
    }

    /// The chance that an entry is known.
    pub fn known(self, share: f64) -> Self {
        Self { known: share, ..self }
    }

    /// The standard deviation of the noise in the known entries.
    pub fn noise(self, sigma: f64) -> Self {
        Self { noise: sigma, ..self }
    }

    /// The weight of the first component over that of the last. They fall in equal ratios.
    pub fn condition(self, ratio: f64) -> Self {
        Self { condition: ratio, ..self }
    }

    /// The seed of the factors, the places and the noise.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Draws the problem.
    ///
    /// # Errors
    ///
    /// The rank does not fit the shape, the share is not from 0 to 1, or the condition is not above 0.
    pub fn generate<T: Real>(&self) -> Result<Incomplete<T>> {
        let (rows, columns) = self.shape;
        if !(0.0..=1.0).contains(&self.known) {
            return Err(Error::parameter("known", self.known, "from 0 to 1"));
        }
        let (weights, mut random) = (self.weights()?, Random::new(self.seed));
        let left = random.normal_matrix::<f64>(rows, self.rank);
        let left = Block::copy_of(scale_columns::<_, f64>(left.as_ref(), &weights).as_ref());
        let right = Block::copy_of(random.normal_matrix::<f64>(columns, self.rank).as_ref());

        let drawn = (self.known + HELD_OUT / (rows as f64 * columns as f64)).min(1.0);
        // The places skipped before the next that is drawn have a geometric distribution.
        let skip = |random: &mut Random| ((-random.uniform()).ln_1p() / (-drawn).ln_1p()) as usize;
        let (mut known, mut held_out, mut place) = (Vec::new(), Vec::new(), skip(&mut random));
        while place / columns < rows {
            let (i, j) = (place / columns, place % columns);
            let value: f64 = left.row(i).iter().zip(right.row(j)).map(|(u, v)| u * v).sum();
            if drawn * random.uniform() < self.known {
                known.push((i, j, T::of(value + self.noise * random.normal())));
            } else {
                held_out.push((i, j, T::of(value)));
            }
            place = (place + 1).saturating_add(skip(&mut random));
        }
        let sparse = |triplets| Sparse::from_triplets(self.shape, triplets);
        Ok(Incomplete { known: sparse(&known)?, held_out: sparse(&held_out)? })
    }

    /// The weight of each component, with a sum of squares of 1.
    fn weights(&self) -> Result<Vec<f64>> {
        let rank = check::rank(self.rank, self.shape)?;
        let ratio =
            check::positive("condition", self.condition)?.powf(-1.0 / (rank.max(2) - 1) as f64);
        let weights = (0..rank).map(|k| ratio.powi(k as i32));
        let length = weights.clone().map(|weight| weight * weight).sum::<f64>().sqrt();
        Ok(weights.map(|weight| weight / length).collect())
    }
}

impl<T: Real> Incomplete<T> {
    /// The norm of the error of `left` · `right`ᵀ on the held-out entries, over their own norm.
    ///
    /// # Panics
    ///
    /// If the factors do not have the problem's shape.
    pub fn error_of(&self, left: MatRef<'_, T>, right: MatRef<'_, T>) -> f64 {
        let (mut error, mut size) = (0.0, f64::MIN_POSITIVE);
        for (i, j, truth) in self.held_out.triplets() {
            error += (left.row(i) * right.row(j).transpose() - truth).widen().powi(2);
            size += truth.widen().powi(2);
        }
        (error / size).sqrt()
    }
}
