//! K-SVD and MOD.

use core_linalg::{
    Control, Error, MatRef, Matrix, Missing, Monitor, Real, Result, Stop, check,
    random::DEFAULT_SEED, simd::Padded,
};
use serde::{Deserialize, Serialize};

use super::{
    Learned,
    renewal::{Usage, renew},
    splitting::split,
    sweep::Sweep,
    training::{Training, adopt, for_result},
};
use crate::{
    Coder, Dictionary, Omp,
    coding::{Bank, Batch, Job},
};

/// How [`KSvd`] improves the atoms for given codes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Update {
    /// One step of power iteration for each atom (Rubinstein, Zibulevsky and Elad 2008). It learns
    /// as well as the exact update.
    #[default]
    Approximate,
    /// The best rank-one fit for each atom, by power iteration to a tolerance.
    Exact,
    /// The method of optimal directions: all atoms at once, by least squares (Engan, Aase and Husøy
    /// 1999). It takes no missing entries.
    Mod,
}

/// Learns unit atoms D that lower ‖X − WD‖ for sparse codes W (Aharon, Elad and Bruckstein 2006).
///
/// An iteration codes every signal by [`Omp`], refits each atom with its weights to the signals that
/// use it, and replaces weak atoms. An atom is weak if at most three signals use it or its cosine
/// with another exceeds 0.99. It gives way to the worst-fitted signal, if that gains more than it loses.
///
/// ```
/// use sparse_coding::{KSvd, planted::Mixtures};
///
/// let signals = Mixtures::new(600, 12, 20, 2).generate::<f32>()?.signals;
/// let ksvd = KSvd::new(20).sparsity(2).iterations(5);
/// let early = ksvd.fit(&signals)?;
/// let later = ksvd.fit_from(early.dictionary(), &signals)?;
/// assert_eq!(later.dictionary().atoms(), ksvd.iterations(10).fit(&signals)?.dictionary().atoms());
/// # Ok::<(), sparse_coding::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct KSvd {
    atoms: usize,
    coder: Omp,
    iterations: usize,
    update: Update,
    parallel: bool,
    fixed: usize,
    replace: bool,
    split: bool,
    seed: u64,
}

impl KSvd {
    /// Learns this many `atoms`, up to 16,384.
    pub fn new(atoms: usize) -> Self {
        Self {
            atoms,
            coder: Omp::new(),
            iterations: 40,
            update: Update::default(),
            parallel: false,
            fixed: 0,
            replace: true,
            split: true,
            seed: DEFAULT_SEED,
        }
    }

    /// The most atoms in a code. By default it is an eighth of the observed features or of the atoms,
    /// whichever are fewer, up to 16. With a `max_error`, that default holds while learning only.
    pub fn sparsity(self, atoms: usize) -> Self {
        self.coder(self.coder.sparsity(atoms))
    }

    /// What NaN means. Atoms are fitted to the observed entries.
    pub fn missing(self, missing: Missing) -> Self {
        self.coder(self.coder.missing(missing))
    }

    /// The whole coder, in place of any earlier `sparsity` and `missing`.
    pub fn coder(self, coder: Omp) -> Self {
        Self { coder, ..self }
    }

    /// The number of iterations: 40 by default.
    pub fn iterations(self, iterations: usize) -> Self {
        Self { iterations, ..self }
    }

    /// How the atoms are improved.
    pub fn update(self, update: Update) -> Self {
        Self { update, ..self }
    }

    /// Whether all atoms are refitted from the same residual (Irofti and Dumitrescu 2014), and not
    /// each from what the earlier ones left. It suits many cores. Both ways use threads.
    pub fn parallel(self, parallel: bool) -> Self {
        Self { parallel, ..self }
    }

    /// Keeps the first `count` starting atoms as they are.
    pub fn fixed(self, count: usize) -> Self {
        Self { fixed: count, ..self }
    }

    /// Whether weak atoms are replaced, as they are by default.
    pub fn replace(self, replace: bool) -> Self {
        Self { replace, ..self }
    }

    /// Whether replacement also gives an overworked atom a companion, in the place of one that does
    /// less, as it does by default. The paper has no such step. MOD and data with gaps go without it.
    pub fn split(self, split: bool) -> Self {
        Self { split, ..self }
    }

    /// The seed that draws the starting atoms from the signals.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Learns from `signals` (signals x features).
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

    /// Starts from given atoms, and draws any more that are needed. Resuming an earlier fit gives
    /// the bits of one longer fit.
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
        let mut monitor = Monitor::start("K-SVD", control, None, usize::MAX)?;
        let progress = |iteration: usize, residual| {
            monitor.advance(iteration as f64 / self.iterations as f64, residual)
        };
        let (atoms, coder, stop) = self.learn(start, signals, progress)?;
        let coder = for_result(self.coder.into(), coder, signals.ncols());
        Learned::new(atoms.view(), coder, signals, (monitor, stop))
    }

    /// The atoms, and the coder used. `progress` is given each iteration and its residual, and says when to stop.
    pub(crate) fn learn<T: Real>(
        &self,
        start: Option<&Dictionary<T>>,
        signals: MatRef<'_, T>,
        mut progress: impl FnMut(usize, f64) -> Option<Stop>,
    ) -> Result<(Padded<T>, Coder, Stop)> {
        check::count("iterations", self.iterations, usize::MAX)?;
        let training = Training::new(signals, self.coder.into())?;
        let used = training.limit(self.coder.into(), self.atoms);
        let mut atoms = training.starting_atoms(start, (self.atoms, self.fixed), self.seed)?;
        if training.is_masked && self.update == Update::Mod {
            return Err(Error::parameter(
                "update",
                self.update,
                "approximate or exact, as entries are missing",
            ));
        }
        let (coder, mut sweep) =
            (used.for_signals_times(training.scale.recip()), Sweep::new(&training));
        for iteration in 1..=self.iterations {
            // On a thread of the pool, where sharing out work costs least.
            let residual =
                rayon::scope(|_| self.iterate(&mut atoms, coder, &training, &mut sweep))?;
            if let Some(stop) = progress(iteration, residual) {
                return Ok((atoms, used, stop));
            }
        }
        Ok((atoms, used, Stop::Completed))
    }

    /// Returns the relative residual of the codes that it started from.
    fn iterate<T: Real>(
        &self,
        atoms: &mut Padded<T>,
        coder: Coder,
        training: &Training<T>,
        sweep: &mut Sweep<T>,
    ) -> Result<f64> {
        let bank = Bank::new(atoms.clone().into());
        sweep.code(Job::new(&bank, coder, training.signals.shape().0), training, self.atoms);
        let residual = Batch::relative_error(sweep.batches(), &mut [0.0; 2]);

        let (mut updated, is_exact) = (bank.into_atoms(), self.update == Update::Exact);
        match self.update {
            Update::Mod => sweep.update_by_least_squares(&mut updated, self.fixed)?,
            _ if self.parallel => sweep.update_together(&mut updated, self.fixed, is_exact),
            _ => sweep.update_in_turn(&mut updated, self.fixed, is_exact),
        }
        if self.replace {
            let mut usage = Usage::none(self.atoms);
            sweep.batches().for_each(|batch| usage.add(batch));
            let replaced =
                renew(&mut updated, self.fixed, &usage, &training.signals, sweep.batches());
            if self.split && self.update != Update::Mod && !training.is_masked {
                split(&mut updated, (self.fixed, &replaced), &usage, sweep);
            }
        }
        adopt(atoms, &updated, self.fixed);
        Ok(residual)
    }
}
