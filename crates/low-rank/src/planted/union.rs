//! Samples from a union of subspaces, with outliers.

use core_linalg::{
    Mat, Real, Result, check, factor,
    product::multiply,
    random::{DEFAULT_SEED, Random},
};

/// Settings for samples of unit length from random subspaces, followed by Gaussian outliers of unit
/// length, as in Liu et al. (2013).
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Union {
    subspaces: usize,
    dimension: usize,
    features: usize,
    samples_each: usize,
    outliers: usize,
    noise: f64,
    seed: u64,
}

/// Samples, and where each came from.
#[derive(Clone, Debug)]
pub struct Labelled<T> {
    /// Samples x features: subspace by subspace, then the outliers.
    pub data: Mat<T>,
    /// The subspace of each sample, or `None` for an outlier.
    pub labels: Vec<Option<usize>>,
}

impl Union {
    /// This many subspaces of one dimension, with ten clean samples for each dimension.
    pub fn new(subspaces: usize, dimension: usize, features: usize) -> Self {
        let samples_each = 10 * dimension;
        Self {
            subspaces,
            dimension,
            features,
            samples_each,
            outliers: 0,
            noise: 0.0,
            seed: DEFAULT_SEED,
        }
    }

    /// The samples in each subspace.
    pub fn samples_each(self, count: usize) -> Self {
        Self { samples_each: count, ..self }
    }

    /// The outliers.
    pub fn outliers(self, count: usize) -> Self {
        Self { outliers: count, ..self }
    }

    /// The expected length of the Gaussian noise that is added to each sample.
    pub fn noise(self, length: f64) -> Self {
        Self { noise: length, ..self }
    }

    /// The seed of all draws.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Draws the samples.
    ///
    /// # Errors
    ///
    /// The dimension is zero or exceeds the number of features.
    pub fn generate<T: Real>(&self) -> Result<Labelled<T>> {
        check::rank(self.dimension, (self.features, self.features))?;
        let (mut random, inliers) = (Random::new(self.seed), self.subspaces * self.samples_each);
        let mut points = Mat::<f64>::zeros(self.features, inliers + self.outliers);
        for start in (0..self.subspaces).map(|index| index * self.samples_each) {
            let basis =
                factor::qr(random.normal_matrix::<f64>(self.features, self.dimension).as_ref())?.q;
            let coordinates = random.normal_matrix(self.dimension, self.samples_each);
            points
                .subcols_mut(start, self.samples_each)
                .copy_from(multiply(basis.as_ref(), coordinates.as_ref()));
        }
        points
            .subcols_mut(inliers, self.outliers)
            .copy_from(random.normal_matrix::<f64>(self.features, self.outliers));

        let lengths: Vec<f64> = points.col_iter().map(|point| point.norm_l2()).collect();
        let deviation = self.noise / (self.features as f64).sqrt();
        let entry = |i: usize, j| T::of(points[(j, i)] / lengths[i] + deviation * random.normal());
        Ok(Labelled {
            data: Mat::from_fn(lengths.len(), self.features, entry),
            labels: (0..lengths.len())
                .map(|i| (i < inliers).then(|| i / self.samples_each))
                .collect(),
        })
    }
}
