//! The codes of all signals, found on all threads.

use core_linalg::{
    Control, Error, MatRef, Monitor, Real, Report, Result, Sparse, Stop, panel::room_for,
};
use rayon::prelude::*;

use super::{Batch, Coder, Job};

/// Batches between two looks at the caller's [`Control`].
const BATCHES_PER_ROUND: usize = 24;

/// The codes W of signals X, with X ≈ W · D.
#[derive(Clone, Debug)]
pub struct Codes<T> {
    matrix: Sparse<T>,
    errors: Vec<f64>,
    report: Report,
}

impl<T: Real> Codes<T> {
    /// W: signals x atoms.
    pub fn matrix(&self) -> &Sparse<T> {
        &self.matrix
    }

    /// The Euclidean length of each signal's residual, over its observed entries.
    pub fn errors(&self) -> &[f64] {
        &self.errors
    }

    /// The residual is ‖X − WD‖ / ‖X‖, and the iterations are the most steps that any signal took.
    /// For the lasso, the objective is the sum over the signals and the gap is the largest of theirs.
    ///
    /// After a cancellation or a time limit, the signals that were not reached have empty codes.
    pub fn report(&self) -> &Report {
        &self.report
    }
}

impl<T: Real> Job<'_, T> {
    /// Codes all `signals`, which are checked on the way.
    pub(crate) fn code_all(
        mut self,
        signals: MatRef<'_, T>,
        excluded: &[Option<usize>],
        control: &Control<'_>,
    ) -> Result<Codes<T>> {
        let mut monitor = Monitor::start("sparse coding", control, None, usize::MAX)?;
        let (count, size, coder) = (signals.nrows(), self.batch_size(signals.nrows()), self.coder);
        let (mut gathered, mut stop) = (Gathered::new(self, count), None);
        let [mut fresh, mut done]: [Vec<Batch<T>>; 2] = Default::default();
        let (mut totals, mut residual) = ([0.0; 2], 0.0);
        for first in (0..count).step_by(size * BATCHES_PER_ROUND) {
            let end = count.min(first + size * BATCHES_PER_ROUND);
            fresh.resize_with((end - first).div_ceil(size), || Batch::new(false));
            let code = |(index, batch): (usize, &mut Batch<T>)| {
                let rows = first + index * size..end.min(first + (index + 1) * size);
                self.code(signals.get(rows.clone(), ..), excluded.get(rows).unwrap_or(&[]), batch);
            };
            if count <= size {
                code((0, &mut fresh[0]));
            } else {
                let code_round = || fresh.par_iter_mut().enumerate().with_max_len(1).for_each(code);
                rayon::join(|| gathered.append(&done), code_round);
            }
            if fresh.iter().any(|batch| batch.is_refused) {
                coder.check_signals(signals)?;
            }
            residual = Batch::relative_error(fresh.iter(), &mut totals);
            std::mem::swap(&mut fresh, &mut done);
            stop = stop.or_else(|| monitor.advance(end as f64 / count as f64, residual));
            if stop.is_some() {
                // Every signal meets this target as it is, so the rest are only measured.
                self.coder =
                    super::Omp::new().max_error(f64::INFINITY).missing(coder.nan_means()).into();
            }
        }
        gathered.append(&done);

        let mut report = monitor.report(stop.unwrap_or(Stop::Completed), residual);
        report.iterations = gathered.steps;
        match (coder, gathered.missed) {
            (Coder::Omp(omp), Some(row)) => {
                let valid = format!(
                    "at least {:.3e}, which is as near as the atoms come to row {row}; or set a sparsity too",
                    gathered.errors[row]
                );
                return Err(Error::parameter("max_error", omp.max_error.unwrap_or(0.0), valid));
            }
            (Coder::Lasso(_), missed) if report.stop == Stop::Completed => {
                report.stop = if missed.is_some() { Stop::Stalled } else { Stop::Converged };
                (report.objective, report.gap) = (Some(gathered.objective), Some(gathered.gap));
            }
            _ => {}
        }
        let codes = gathered.into_codes(report.clone())?;
        monitor.finish(report, codes)
    }
}

/// The batches so far, with weights for the atoms at their own lengths.
struct Gathered<'a, T> {
    lengths: &'a [f64],
    starts: Vec<usize>,
    atoms: Vec<u32>,
    weights: Vec<T>,
    errors: Vec<f64>,
    steps: usize,
    objective: f64,
    gap: f64,
    missed: Option<usize>,
    has_overflowed: bool,
}

impl<'a, T: Real> Gathered<'a, T> {
    fn new(job: Job<'a, T>, signals: usize) -> Self {
        let entries = match job.coder {
            Coder::Omp(omp) if omp.max_error.is_none() => {
                omp.sparsity.unwrap_or(0).min(job.bank.features())
            }
            _ => 0,
        };
        let mut starts = Vec::with_capacity(signals + 1);
        starts.push(0);
        let (steps, objective, gap, missed, has_overflowed) = Default::default();
        Self {
            lengths: &job.bank.lengths,
            starts,
            atoms: room_for(signals * entries),
            weights: room_for(signals * entries),
            errors: Vec::with_capacity(signals),
            steps,
            objective,
            gap,
            missed,
            has_overflowed,
        }
    }

    fn append(&mut self, batches: &[Batch<T>]) {
        for batch in batches {
            let first = self.atoms.len();
            self.missed = self.missed.or(batch.missed.map(|row| self.errors.len() + row));
            self.starts.extend((0..batch.rows()).map(|row| first + batch.places(row).end));
            self.atoms.extend(&batch.atoms);
            let weight =
                |(&atom, weight): (&u32, &T)| T::of(weight.widen() / self.lengths[atom as usize]);
            self.weights.extend(batch.atoms.iter().zip(&batch.weights).map(weight));
            self.has_overflowed |= self.weights[first..].iter().any(|weight| !weight.is_finite());
            self.errors.extend(&batch.errors);
            self.steps = self.steps.max(batch.steps);
            self.objective += batch.objective;
            self.gap = self.gap.max(batch.gap);
        }
    }

    fn into_codes(self, report: Report) -> Result<Codes<T>> {
        if self.has_overflowed {
            return Err(Error::overflow::<T>());
        }
        let matrix =
            Sparse::from_compressed(self.lengths.len(), self.starts, self.atoms, self.weights)?;
        Ok(Codes { matrix, errors: self.errors, report })
    }
}
