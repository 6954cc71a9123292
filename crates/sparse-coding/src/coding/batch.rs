//! The codes of a run of signals, found on one thread.

use core_linalg::{
    MatRef, Real,
    faer::ColRef,
    simd::{Padded, rescale},
};

use super::{
    Bank, Coder,
    block::{Block, LANES, Loaded},
    search::Code,
};

/// Multiply-adds of a batch's first product: the least that repays a thread, and about a millisecond of coding.
const BATCH_WORK: (usize, usize) = (1 << 20, 1 << 24);

/// Atoms, and a coder that has been checked.
#[derive(Clone, Copy)]
pub(crate) struct Job<'a, T: Real> {
    pub(super) bank: &'a Bank<T>,
    pub(super) coder: Coder,
}

impl<'a, T: Real> Job<'a, T> {
    /// Prepares to code about this many `signals`.
    pub(crate) fn new(bank: &'a Bank<T>, coder: Coder, signals: usize) -> Self {
        let atoms_each = match coder {
            Coder::Omp(omp) => omp.sparsity.unwrap_or(usize::MAX),
            Coder::Lasso(_) => usize::MAX,
        };
        bank.expect(signals.saturating_mul(atoms_each.min(bank.features())).min(bank.count()));
        Self { bank, coder }
    }

    /// How many of `signals` one thread takes at a time.
    pub(crate) fn batch_size(&self, signals: usize) -> usize {
        let work = self.bank.count() * self.bank.features() + 2048;
        let most = (BATCH_WORK.1 / work).max(2 * LANES);
        (signals / 16).clamp((BATCH_WORK.0 / work).max(1), most).next_multiple_of(LANES)
    }

    /// Codes `signals` into `batch`. `excluded` is empty, or has an entry for each.
    pub(crate) fn code(
        &self,
        signals: MatRef<'_, T>,
        excluded: &[Option<usize>],
        batch: &mut Batch<T>,
    ) {
        batch.reset(signals.shape());
        let mut block = Block::new(self.bank, self.coder, signals.nrows());
        for (row, signal) in signals.row_iter().enumerate() {
            match block.load(row, signal, excluded.get(row).copied().flatten()) {
                Loaded::Waiting => {}
                Loaded::Content => batch.record(&block, block.count),
                Loaded::Refused => batch.is_refused = true,
            }
            if block.is_full() || row + 1 == signals.nrows() {
                block.solve();
                for lane in 0..block.count {
                    batch.record(&block, lane);
                    self.judge(&block.codes[lane], batch);
                }
                block.count = 0;
            }
        }
        (0..signals.nrows()).for_each(|row| batch.starts[row + 1] += batch.starts[row]);
    }

    /// Notes the first signal that misses what was asked for.
    fn judge(&self, code: &Code<T>, batch: &mut Batch<T>) {
        let is_missed = match self.coder {
            Coder::Omp(omp) => {
                omp.sparsity.is_none()
                    && omp.max_error.is_some()
                    && !omp.is_met(code, self.bank.features())
            }
            Coder::Lasso(_) => code.is_doubtful,
        };
        batch.missed = batch.missed.or(is_missed.then_some(code.row));
    }
}

/// Compressed rows of weights for the atoms at unit length, and what is known of each signal.
#[derive(Clone, Debug)]
pub(crate) struct Batch<T: Real> {
    starts: Vec<usize>,
    /// Rising within each signal.
    pub(crate) atoms: Vec<u32>,
    pub(crate) weights: Vec<T>,
    /// The lengths of the residuals, and of the signals.
    pub(crate) errors: Vec<f64>,
    pub(crate) norms: Vec<f64>,
    /// Filled only if asked for. NaN where the signal is.
    pub(crate) residuals: Padded<T>,
    keeps_residuals: bool,
    pub(super) steps: usize,
    pub(super) objective: f64,
    pub(super) gap: f64,
    pub(super) missed: Option<usize>,
    /// Whether a signal was not finite, or was wholly missing.
    pub(super) is_refused: bool,
}

impl<T: Real> Batch<T> {
    pub(crate) fn new(keeps_residuals: bool) -> Self {
        let (starts, atoms, weights, errors, norms) = Default::default();
        let (steps, objective, gap, missed, is_refused) = Default::default();
        let residuals = Padded::zeros(0, 0);
        Self {
            starts,
            atoms,
            weights,
            errors,
            norms,
            residuals,
            keeps_residuals,
            steps,
            objective,
            gap,
            missed,
            is_refused,
        }
    }

    fn reset(&mut self, (rows, features): (usize, usize)) {
        self.starts.clear();
        self.starts.resize(rows + 1, 0);
        self.atoms.clear();
        self.weights.clear();
        self.errors.resize(rows, 0.0);
        self.norms.resize(rows, 0.0);
        (self.steps, self.objective, self.gap, self.missed, self.is_refused) = Default::default();
        if self.keeps_residuals
            && (self.residuals.shape().0 < rows || self.residuals.shape().1 != features)
        {
            self.residuals = Padded::zeros(rows, features);
        }
    }

    pub(crate) fn rows(&self) -> usize {
        self.errors.len()
    }

    /// Where a signal's code lies in `atoms` and `weights`.
    pub(crate) fn places(&self, row: usize) -> std::ops::Range<usize> {
        self.starts[row]..self.starts[row + 1]
    }

    pub(crate) fn code(&self, row: usize) -> (&[u32], &[T]) {
        (&self.atoms[self.places(row)], &self.weights[self.places(row)])
    }

    /// ‖R‖ / ‖X‖ over all `batches`, from the lengths so far in `totals`.
    pub(crate) fn relative_error<'a>(
        batches: impl Iterator<Item = &'a Self>,
        totals: &mut [f64; 2],
    ) -> f64 {
        for batch in batches {
            for (total, lengths) in totals.iter_mut().zip([&batch.errors, &batch.norms]) {
                *total = total.hypot(ColRef::from_slice(lengths).norm_l2());
            }
        }
        if totals[1] > 0.0 { totals[0] / totals[1] } else { 0.0 }
    }

    fn record(&mut self, block: &Block<'_, T>, lane: usize) {
        let code = &block.codes[lane];
        let (first, count) = (self.atoms.len(), code.atoms.len());
        self.atoms.resize(first + count, 0);
        self.weights.resize(first + count, T::zero());
        for (&atom, &weight) in code.atoms.iter().zip(&code.weights) {
            // Counting has no branch to mispredict, unlike a sort.
            let place = first
                + code.atoms.iter().map(|&other| u32::from(other < atom)).sum::<u32>() as usize;
            (self.atoms[place], self.weights[place]) = (atom, weight);
        }
        rescale(&mut self.weights[first..], code.scale);
        self.starts[code.row + 1] = count;
        self.errors[code.row] = code.scale * code.residual_energy.sqrt();
        self.norms[code.row] = code.scale * code.energy.sqrt();
        self.steps = self.steps.max(code.steps);
        self.objective += code.objective * code.scale * code.scale;
        self.gap = self.gap.max(code.gap);

        if self.keeps_residuals {
            let features = self.residuals.shape().1;
            let residual = &mut self.residuals[code.row];
            residual.copy_from_slice(&block.residuals[lane]);
            rescale(residual, code.scale);
            for (value, &kept) in
                residual[..features].iter_mut().zip(block.mask(lane).unwrap_or(&[]))
            {
                *value = if kept == T::zero() { T::nan() } else { *value };
            }
        }
    }
}
