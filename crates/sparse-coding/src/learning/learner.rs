//! The state of online learning, and its step.
//!
//! With A = Σ wᵀw and B = Σ wᵀx over the past codes, the best atoms solve A·D = B. The learner keeps
//! A and the pull P = B − A·D. A batch adds Σ wᵀr to P, for its residuals r, which needs neither
//! the missing entries nor the difference of two large sums.

use core_linalg::{
    Error, MatRef, Matrix, Real, Result, binary_scale, check,
    faer::Accum,
    model_file::Model,
    model_methods,
    product::multiply_into,
    simd::{Padded, add_multiple, add_rows, rescale},
};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    renewal::{Usage, renew},
    sweep::add_moments,
    training::{Training, adopt},
};
use crate::{
    Coder, Dictionary, Encoder,
    coding::{Bank, Batch, Job, normalize},
};

/// A signal's weight in the sums is its place in the stream to this power, so they remember about
/// the last 1/MEMORY of it. Older codes come from worse atoms.
const MEMORY: f64 = 32.0;
/// The signals for each atom that the sums remember from the start.
const FIRST_MEMORY: f64 = 2.0;
/// The signals for each atom between two searches for weak atoms.
const RENEWAL_PERIOD: usize = 32;
/// The sums may grow to the square of this, in units of their scale.
const HEADROOM: f64 = 1024.0;
/// Atoms whose steps reach the other atoms' pulls by one matrix product.
const GROUP: usize = 32;

/// An [`Online`](crate::Online) fit in progress. Saved and loaded, it goes on with the same bits.
///
/// ```
/// use sparse_coding::{Online, planted::Mixtures};
///
/// let stream = Mixtures::new(20_000, 16, 24, 2).generate::<f64>()?;
/// let mut learner = Online::new(24).sparsity(2).learner(None, stream.signals.subrows(0, 200))?;
/// for first in (0..20_000).step_by(200) {
///     learner.update(stream.signals.subrows(first, 200))?;
/// }
/// assert!(stream.atoms_found(learner.atoms()) >= 22);
/// # Ok::<(), sparse_coding::Error>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(bound = "T: Real")]
pub struct OnlineLearner<T: Real> {
    atoms: Padded<T>,
    coder: Coder,
    fixed: usize,
    /// A and P, for signals divided by `scale`.
    gram: Padded<T>,
    pull: Padded<T>,
    scale: f64,
    seen: u64,
    /// Since the last search for weak atoms.
    usage: Usage,
}

impl<T: Real> OnlineLearner<T> {
    pub(super) fn new(atoms: Padded<T>, coder: Coder, fixed: usize) -> Self {
        let (count, features) = atoms.shape();
        let (gram, pull) = (Padded::zeros(count, count), Padded::zeros(count, features));
        Self { atoms, coder, fixed, gram, pull, scale: 0.0, seen: 0, usage: Usage::none(count) }
    }

    /// Learns from one `batch` (signals x features). Returns its ‖X − WD‖ / ‖X‖ by the atoms as they were.
    ///
    /// Beside the coding, a batch costs atoms² x features, so a few signals for each atom suit best.
    ///
    /// # Errors
    ///
    /// The batch is empty, is not finite or has another number of features. The learner is then unchanged.
    pub fn update(&mut self, batch: impl Matrix<T>) -> Result<f64> {
        let mut batch = Training::new(batch.as_mat_ref(), self.coder)?;
        check::size(
            "the number of features of the signals",
            batch.signals.shape().1,
            self.atoms.shape().1,
        )?;
        if batch.is_zero {
            return Ok(0.0);
        }
        // The scale follows the batches down as fast as the memory of larger ones fades.
        let largest = self.gram.view().diagonal().column_vector().norm_max().widen();
        if largest == 0.0 {
            self.scale = 0.0;
        } else {
            let scale = batch.scale.max(binary_scale(self.scale * largest.sqrt() / HEADROOM));
            rescale(batch.signals.values_mut(), batch.scale / scale);
            batch.scale = scale;
        }
        Ok(rayon::scope(|_| self.step(&batch)))
    }

    /// The atoms so far.
    pub fn atoms(&self) -> MatRef<'_, T> {
        self.atoms.view()
    }

    /// The coder.
    pub fn coder(&self) -> Coder {
        self.coder
    }

    /// A copy of the atoms so far, ready to code.
    ///
    /// # Errors
    ///
    /// As for [`Dictionary::new`].
    pub fn encoder(&self) -> Result<Encoder<T>> {
        Encoder::new(Dictionary::new(self.atoms())?, self.coder)
    }

    model_methods!();

    pub(super) fn step(&mut self, training: &Training<T>) -> f64 {
        let (bank, rows) = (Bank::new(self.atoms.clone().into()), training.signals.shape().0);
        let job = Job::new(&bank, self.coder.for_signals_times(training.scale.recip()), rows);
        let code = |signals| {
            let mut batch = Batch::new(true);
            job.code(signals, &[], &mut batch);
            batch
        };
        let parts = training.signals.view().par_row_chunks(job.batch_size(rows));
        let mut batches: Vec<_> = parts.with_max_len(1).map(code).collect();

        self.fade(rows, training.scale);
        for batch in &mut batches {
            if training.is_masked {
                batch
                    .residuals
                    .values_mut()
                    .iter_mut()
                    .filter(|x| x.is_nan())
                    .for_each(|x| *x = T::zero());
            }
            add_moments(batch, &mut self.gram, &mut self.pull);
            self.usage.add(batch);
        }
        let mut updated = bank.into_atoms();
        self.descend(&mut updated);

        let (count, before) = (updated.shape().0, self.seen);
        self.seen = before.saturating_add(rows as u64);
        let period = (RENEWAL_PERIOD * count) as u64;
        if self.seen / period > before / period {
            let usage = std::mem::replace(&mut self.usage, Usage::none(count));
            for atom in renew(&mut updated, self.fixed, &usage, &training.signals, batches.iter()) {
                self.forget(atom);
            }
        }
        adopt(&mut self.atoms, &updated, self.fixed);
        Batch::relative_error(batches.iter(), &mut [0.0; 2])
    }

    /// Ages the sums by `rows` signals, and brings them to `scale`.
    fn fade(&mut self, rows: usize, scale: f64) {
        let place = self.seen as f64 + MEMORY * FIRST_MEMORY * self.atoms.shape().0 as f64;
        let unit = if self.scale > 0.0 { (self.scale / scale).powi(2) } else { 0.0 };
        let factor = T::of(unit * (place / (place + rows as f64)).powf(MEMORY));
        // What has faded to nothing would go on to be subnormal, which is slow.
        let least = T::min_positive_value().sqrt();
        for sums in [self.gram.values_mut(), self.pull.values_mut()] {
            sums.iter_mut()
                .for_each(|x| *x = if x.abs() > least { *x * factor } else { T::zero() });
        }
        self.usage.0.iter_mut().for_each(|(_, energy)| *energy *= unit);
        self.scale = scale;
    }

    /// One pass of block coordinate descent: each atom moves by its pull over its own entry of A.
    fn descend(&mut self, atoms: &mut Padded<T>) {
        let (count, features) = atoms.shape();
        let places: Vec<u32> = (0..GROUP as u32).collect();
        // Each row is an old atom less the new one.
        let (mut retreats, mut new) = (Padded::zeros(GROUP, features), Padded::zeros(1, features));
        for first in (self.fixed..count).step_by(GROUP) {
            let size = GROUP.min(count - first);
            for (member, atom) in (first..first + size).enumerate() {
                let new = &mut new[0];
                new.copy_from_slice(&self.pull[atom]);
                add_rows(new, 1.0, &retreats, (&places, &self.gram[atom][first..atom]));
                add_multiple(new, self.gram[atom][atom], &atoms[atom]);
                if self.gram[atom][atom] <= T::zero() || normalize(new) == 0.0 {
                    new.copy_from_slice(&atoms[atom]);
                }
                retreats[member].copy_from_slice(&atoms[atom]);
                add_multiple(&mut retreats[member], -T::one(), new);
                atoms[atom].copy_from_slice(new);
            }
            let (couplings, retreats) =
                (self.gram.view().subrows(first, size), retreats.view().subrows(0, size));
            multiply_into(
                self.pull.view_mut().transpose_mut(),
                Accum::Add,
                retreats.transpose(),
                couplings,
            );
        }
    }

    fn forget(&mut self, atom: usize) {
        self.pull[atom].fill(T::zero());
        self.gram[atom].fill(T::zero());
        (0..self.atoms.shape().0).for_each(|other| self.gram[other][atom] = T::zero());
    }
}

impl<T: Real> Model for OnlineLearner<T> {
    const KIND: &'static str = "online-learner";
    type Scalar = T;

    fn validate(&self) -> Result<()> {
        let (count, features) = self.atoms.shape();
        let shapes = (self.gram.shape(), self.pull.shape(), self.usage.0.len());
        if shapes != ((count, count), (count, features), count) || self.fixed > count {
            return Err(Error::Numerical("the sums do not fit the atoms".into()));
        }
        check::not_negative("the scale", self.scale)?;
        self.coder.check()
    }
}
