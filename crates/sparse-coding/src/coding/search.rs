//! What a coder reads and writes for one signal.

use core_linalg::{
    Real,
    simd::{Padded, add_rows, dot},
};

use super::{Bank, span::Span};

/// A signal's facts and its code. All but `scale` describe the signal divided by `scale`.
#[derive(Clone, Debug)]
pub(super) struct Code<T> {
    /// Its row in the batch.
    pub(super) row: usize,
    pub(super) scale: f64,
    /// The sum of its squares.
    pub(super) energy: f64,
    pub(super) observed: usize,
    pub(super) excluded: Option<usize>,
    pub(super) atoms: Vec<u32>,
    /// For the atoms at unit length.
    pub(super) weights: Vec<T>,
    pub(super) residual_energy: f64,
    pub(super) steps: usize,
    /// Whether rounding may have spoiled the code.
    pub(super) is_doubtful: bool,
    /// The lasso's.
    pub(super) objective: f64,
    /// The lasso's, over its objective.
    pub(super) gap: f64,
}

impl<T> Code<T> {
    pub(super) fn new() -> Self {
        Self {
            row: 0,
            scale: 1.0,
            energy: 0.0,
            observed: 0,
            excluded: None,
            atoms: Vec::new(),
            weights: Vec::new(),
            residual_energy: 0.0,
            steps: 0,
            is_doubtful: false,
            objective: 0.0,
            gap: 0.0,
        }
    }

    /// Makes it the empty code of a signal with this `energy`.
    pub(super) fn reset(&mut self, energy: f64) {
        self.atoms.clear();
        self.weights.clear();
        (self.energy, self.residual_energy, self.objective) = (energy, energy, 0.5 * energy);
        (self.steps, self.is_doubtful, self.gap) = (0, false, 0.0);
    }
}

/// One signal of a block.
pub(super) struct Signal<'a, T: Real> {
    pub(super) bank: &'a Bank<T>,
    /// Zero where missing.
    pub(super) values: &'a [T],
    /// 1 where observed and 0 where missing, if any is.
    pub(super) mask: Option<&'a [T]>,
    /// Of every atom with the residual.
    pub(super) correlations: &'a mut [T],
    pub(super) residual: &'a mut [T],
    pub(super) code: &'a mut Code<T>,
}

impl<T: Real> Signal<'_, T> {
    /// Forms the residual of the code from the atoms themselves.
    pub(super) fn update_residual(&mut self) {
        self.residual.copy_from_slice(self.values);
        add_rows(self.residual, -1.0, &self.bank.atoms, (&self.code.atoms, &self.code.weights));
        if let Some(mask) = self.mask {
            self.residual.iter_mut().zip(mask).for_each(|(value, &kept)| *value *= kept);
        }
        self.code.residual_energy = dot(self.residual, self.residual);
    }

    /// The size of a correlation that may be rounding alone.
    pub(super) fn noise(&self) -> f64 {
        8.0 * T::EPS * self.code.energy.sqrt()
    }
}

/// The working memory of a search, which serves one signal after another.
pub(super) struct Search<T> {
    pub(super) span: Span<T>,
    /// See [`Score`](crate::kernels::Score). It is 0 for an atom that may not be chosen.
    pub(super) guide: Padded<T>,
    /// A number for each chosen atom: OMP's coordinate of the signal, or the lasso's sign.
    pub(super) notes: Vec<T>,
    /// The atom whose Gram row is needed next, until the search is over.
    pub(super) wanted: Option<usize>,
}

impl<T: Real> Search<T> {
    pub(super) fn new(width: usize, room: usize) -> Self {
        let (span, guide) = (Span::new(width, room), Padded::zeros(1, width));
        Self { span, guide, notes: Vec::with_capacity(room), wanted: None }
    }

    pub(super) fn start(&mut self, pursuit: &impl Pursuit<T>, signal: &mut Signal<'_, T>) {
        self.span.clear();
        self.notes.clear();
        self.wanted = pursuit.start(self, signal);
    }
}

/// A coder, as steps that each take one Gram row. The caller reads that from the Gram matrix, or
/// makes the rows of several searches by one product.
pub(super) trait Pursuit<T: Real> {
    /// Starts a search. For a masked signal, the guide holds each atom's observed energy.
    /// Returns the first atom wanted.
    fn start(&self, search: &mut Search<T>, signal: &mut Signal<'_, T>) -> Option<usize>;

    /// Takes the wanted `atom`. Returns the next, or `None` once the code and residual are final.
    fn add(
        &self,
        search: &mut Search<T>,
        signal: &mut Signal<'_, T>,
        atom: usize,
        gram_row: &[T],
    ) -> Option<usize>;
}
