//! The settings of online learning, and its run over signals that are all at hand.

use core_linalg::{
    Control, Matrix, Missing, Monitor, Real, Result, check,
    random::{DEFAULT_SEED, Random},
    simd::Padded,
};
use serde::{Deserialize, Serialize};

use super::{
    Learned, OnlineLearner,
    training::{Training, for_result},
};
use crate::{Coder, Dictionary, Omp};

/// By default a fit sees this many signals for each atom, in from 1 to [`MOST_PASSES`] passes.
const SIGNALS_PER_ATOM: usize = 1000;
const MOST_PASSES: usize = 100;

/// Learns unit atoms from one mini-batch after another (Mairal, Bach, Ponce and Sapiro 2010).
///
/// Each batch is coded and added to sums that fade with age, and every atom then takes one step
/// towards the least-squares fit of those sums. Weak atoms are replaced as in [`KSvd`](crate::KSvd).
/// The atoms change after every batch, so it needs fewer passes than K-SVD for the same fit.
///
/// ```
/// use sparse_coding::{Online, planted::Mixtures};
///
/// let signals = Mixtures::new(4000, 16, 24, 2).generate::<f64>()?.signals;
/// let learned = Online::new(24).sparsity(2).fit(&signals)?;
/// assert!(learned.report().residual < 0.2);
/// # Ok::<(), sparse_coding::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct Online {
    atoms: usize,
    coder: Coder,
    batch_size: Option<usize>,
    iterations: Option<usize>,
    fixed: usize,
    seed: u64,
}

impl Online {
    /// Learns this many `atoms`, up to 16,384.
    pub fn new(atoms: usize) -> Self {
        let coder = Omp::new().into();
        Self { atoms, coder, batch_size: None, iterations: None, fixed: 0, seed: DEFAULT_SEED }
    }

    /// Codes by [`Omp`] with at most this many atoms. The default is that of [`KSvd::sparsity`](crate::KSvd::sparsity).
    pub fn sparsity(self, atoms: usize) -> Self {
        self.coder(match self.coder {
            Coder::Omp(omp) => omp.sparsity(atoms),
            Coder::Lasso(lasso) => Omp::new().sparsity(atoms).missing(lasso.missing),
        })
    }

    /// What NaN means. Atoms are fitted to the observed entries.
    pub fn missing(self, missing: Missing) -> Self {
        self.coder(self.coder.missing(missing))
    }

    /// The whole coder, in place of any earlier `sparsity` and `missing`.
    pub fn coder(self, coder: impl Into<Coder>) -> Self {
        Self { coder: coder.into(), ..self }
    }

    /// The signals in a batch of [`fit`](Self::fit): by default four for each atom, and at least 256.
    pub fn batch_size(self, signals: usize) -> Self {
        Self { batch_size: Some(signals), ..self }
    }

    /// The number of batches of [`fit`](Self::fit). By default they hold 1,000 signals for each
    /// atom, within 1 to 100 passes over the data.
    pub fn iterations(self, batches: usize) -> Self {
        Self { iterations: Some(batches), ..self }
    }

    /// Keeps the first `count` starting atoms as they are.
    pub fn fixed(self, count: usize) -> Self {
        Self { fixed: count, ..self }
    }

    /// The seed that draws the starting atoms and the batches.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// A learner for batches that arrive over time. Its atoms are those of `start`, if given, and
    /// then drawn from the `first` batch, which it does not yet learn from.
    ///
    /// # Errors
    ///
    /// As for [`fit_from`](Self::fit_from).
    pub fn learner<T: Real>(
        &self,
        start: Option<&Dictionary<T>>,
        first: impl Matrix<T>,
    ) -> Result<OnlineLearner<T>> {
        self.prepare(start, first).map(|(learner, _)| learner)
    }

    /// Learns from `signals` (signals x features), in batches drawn at random.
    ///
    /// # Errors
    ///
    /// The signals are empty or not finite, or a setting is out of range.
    pub fn fit<T: Real>(&self, signals: impl Matrix<T>) -> Result<Learned<T>> {
        self.fit_with(signals, Control::idle())
    }

    /// [`fit`](Self::fit), under a [`Control`].
    ///
    /// # Errors
    ///
    /// As for `fit`.
    pub fn fit_with<T: Real>(
        &self,
        signals: impl Matrix<T>,
        control: &Control<'_>,
    ) -> Result<Learned<T>> {
        self.fit_from_with(None, signals, control)
    }

    /// Starts from given atoms, and draws any more that are needed.
    ///
    /// # Errors
    ///
    /// As for [`fit`](Self::fit), or `start` has more atoms or other features.
    pub fn fit_from<T: Real>(
        &self,
        start: &Dictionary<T>,
        signals: impl Matrix<T>,
    ) -> Result<Learned<T>> {
        self.fit_from_with(Some(start), signals, Control::idle())
    }

    /// [`fit_from`](Self::fit_from) if there is a `start`, under a [`Control`].
    ///
    /// # Errors
    ///
    /// As for `fit_from`.
    pub fn fit_from_with<T: Real>(
        &self,
        start: Option<&Dictionary<T>>,
        signals: impl Matrix<T>,
        control: &Control<'_>,
    ) -> Result<Learned<T>> {
        let signals = signals.as_mat_ref();
        let mut monitor = Monitor::start("online learning", control, None, usize::MAX)?;
        let (mut learner, training) = self.prepare(start, signals)?;
        let (count, features) = signals.shape();
        let size = self.batch_size.unwrap_or((4 * self.atoms).max(256));
        let size = check::count("batch_size", size, usize::MAX)?.min(count);
        let usual =
            (SIGNALS_PER_ATOM * self.atoms).clamp(count, MOST_PASSES * count).div_ceil(size);
        let iterations = check::count("iterations", self.iterations.unwrap_or(usual), usize::MAX)?;

        let mut random = Random::new(self.seed.wrapping_add(1));
        let mut order = std::iter::repeat_with(|| random.indices(count, count)).flatten();
        let mut batch = Training { signals: Padded::zeros(size, features), ..training };
        let stop = loop {
            for (place, row) in (0..size).zip(&mut order) {
                batch.signals[place].copy_from_slice(&training.signals[row]);
            }
            let residual = rayon::scope(|_| learner.step(&batch));
            if let Some(stop) =
                monitor.advance((monitor.iterations() + 1) as f64 / iterations as f64, residual)
            {
                break stop;
            }
        };
        drop(training);
        Learned::new(
            learner.atoms(),
            for_result(self.coder, learner.coder(), features),
            signals,
            (monitor, stop),
        )
    }

    fn prepare<T: Real>(
        &self,
        start: Option<&Dictionary<T>>,
        signals: impl Matrix<T>,
    ) -> Result<(OnlineLearner<T>, Training<T>)> {
        let signals = signals.as_mat_ref();
        let training = Training::new(signals, self.coder)?;
        let coder = training.limit(self.coder, self.atoms);
        let atoms = training.starting_atoms(start, (self.atoms, self.fixed), self.seed)?;
        Ok((OnlineLearner::new(atoms, coder, self.fixed), training))
    }
}
