//! What a learner returns.

use core_linalg::{Control, MatRef, Monitor, Real, Report, Result, Stop};

use crate::{Coder, Codes, Dictionary, Encoder};

/// A learned dictionary, and the codes of the signals that it was learned from.
#[derive(Clone, Debug)]
pub struct Learned<T: Real> {
    encoder: Encoder<T>,
    codes: Codes<T>,
    unused: Vec<usize>,
    report: Report,
}

impl<T: Real> Learned<T> {
    /// Codes all `signals` by the final atoms.
    pub(super) fn new(
        atoms: MatRef<'_, T>,
        coder: Coder,
        signals: MatRef<'_, T>,
        (monitor, stop): (Monitor<'_>, Stop),
    ) -> Result<Self> {
        let encoder = Encoder::new(Dictionary::new(atoms)?, coder)?;
        let codes = encoder.transform_with(signals, Control::idle())?;
        let mut is_used = vec![false; atoms.nrows()];
        codes.matrix().triplets().for_each(|(_, atom, _)| is_used[atom] = true);
        let unused = (0..atoms.nrows()).filter(|&atom| !is_used[atom]).collect();
        let report = Report {
            objective: codes.report().objective,
            ..monitor.report(stop, codes.report().residual)
        };
        monitor.finish(report.clone(), Self { encoder, codes, unused, report })
    }

    /// The atoms, at unit length unless they were fixed.
    pub fn dictionary(&self) -> &Dictionary<T> {
        self.encoder.dictionary()
    }

    /// The dictionary with its coder, for later signals.
    pub fn encoder(&self) -> &Encoder<T> {
        &self.encoder
    }

    /// The codes of the training signals by the final atoms.
    pub fn codes(&self) -> &Codes<T> {
        &self.codes
    }

    /// The atoms that none of those codes uses.
    pub fn unused_atoms(&self) -> &[usize] {
        &self.unused
    }

    /// The residual is ‖X − WD‖ / ‖X‖ for those codes. The problem is not convex, so there is no gap.
    pub fn report(&self) -> &Report {
        &self.report
    }
}
