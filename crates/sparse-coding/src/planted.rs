//! Signals made from a known dictionary, for tests and experiments.

use core_linalg::{
    Mat, MatRef, Real, Result, check,
    product::{multiply, scaled},
    random::Random,
};

/// Sums of a few random atoms, as in Aharon, Elad and Bruckstein (2006).
///
/// ```
/// use sparse_coding::{KSvd, planted::Mixtures};
///
/// let planted = Mixtures::new(1500, 20, 50, 3).generate::<f64>()?;
/// let learned = KSvd::new(50).sparsity(3).iterations(80).fit(&planted.signals)?;
/// assert!(planted.atoms_found(learned.dictionary().atoms()) >= 45);
/// # Ok::<(), sparse_coding::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Mixtures {
    signals: usize,
    features: usize,
    atoms: usize,
    sparsity: usize,
    noise: f64,
    seed: u64,
}

/// What [`Mixtures`] made.
#[derive(Clone, Debug)]
pub struct Instance<T> {
    /// Signals x features, with the noise.
    pub signals: Mat<T>,
    /// Atoms x features, at unit length.
    pub atoms: Mat<T>,
    /// The atoms of each signal, rising.
    pub supports: Vec<Vec<u32>>,
}

impl Mixtures {
    /// Each signal has `sparsity` atoms, with uniform weights of variance 1, as in the paper.
    pub fn new(signals: usize, features: usize, atoms: usize, sparsity: usize) -> Self {
        Self { signals, features, atoms, sparsity, noise: 0.0, seed: 1 }
    }

    /// Adds white noise, at this ratio of signal to noise in decibels.
    #[must_use]
    pub fn decibels(self, ratio: f64) -> Self {
        Self { noise: 10_f64.powf(-ratio / 20.0), ..self }
    }

    /// The seed.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Draws the atoms and signals.
    ///
    /// # Errors
    ///
    /// There are no features, or the sparsity is not from 1 to the number of atoms.
    pub fn generate<T: Real>(&self) -> Result<Instance<T>> {
        check::count("the number of features", self.features, usize::MAX)?;
        check::count("sparsity", self.sparsity, self.atoms)?;
        let mut random = Random::new(self.seed);
        let mut atoms =
            Mat::from_fn(self.features, self.atoms, |_, _| 2.0 * random.uniform() - 1.0);
        for mut atom in atoms.col_iter_mut() {
            atom /= atom.norm_l2();
        }
        let noise = self.noise * (self.sparsity as f64 / self.features as f64).sqrt();
        let mut signals = random.normal_matrix::<f64>(self.features, self.signals) * noise;
        let mut supports = Vec::new();
        for mut signal in signals.col_iter_mut() {
            let mut support = random.indices(self.atoms, self.sparsity);
            support.sort_unstable();
            for &atom in &support {
                signal += atoms.col(atom) * (3_f64.sqrt() * (2.0 * random.uniform() - 1.0));
            }
            supports.push(support.into_iter().map(|atom| atom as u32).collect());
        }
        Ok(Instance {
            signals: scaled(signals.transpose(), 1.0),
            atoms: scaled(atoms.transpose(), 1.0),
            supports,
        })
    }
}

impl<T: Real> Instance<T> {
    /// How many of the atoms have a cosine above 0.99 with one of the `learned` unit atoms, up to sign.
    ///
    /// # Panics
    ///
    /// If those have another number of features.
    pub fn atoms_found(&self, learned: MatRef<'_, T>) -> usize {
        let cosines = multiply(learned, self.atoms.transpose());
        cosines.col_iter().filter(|column| column.norm_max().widen() > 0.99).count()
    }
}
