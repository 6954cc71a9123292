//! A few signals that are coded together, so that they share each pass over the atoms.

use core_linalg::{
    Missing, Real,
    faer::RowRef,
    simd::{Padded, dot},
};

use super::{
    Bank, Coder, Lasso, Rule,
    bank::{bring_into_range, is_in_range},
    search::{Code, Pursuit, Search, Signal},
};

/// Enough to hide the reading of the atoms, and few enough to stay in the first-level cache.
pub(super) const LANES: usize = 24;
/// The atoms that a search has room for before it grows.
const USUAL_ATOMS: usize = 16;

/// What the searches of a block may take, or twice the size of the atoms if that is more.
const SEARCH_BYTES: usize = 32 << 20;

fn room(coder: Coder) -> usize {
    match coder {
        Coder::Omp(omp) => omp.sparsity.unwrap_or(USUAL_ATOMS).min(2 * USUAL_ATOMS),
        Coder::Lasso(_) => USUAL_ATOMS,
    }
}

/// Each signal has a lane: the same row of every matrix.
pub(super) struct Block<'a, T: Real> {
    bank: &'a Bank<T>,
    coder: Coder,
    pub(super) count: usize,
    pub(super) codes: Vec<Code<T>>,
    signals: Padded<T>,
    masks: Padded<T>,
    pub(super) residuals: Padded<T>,
    correlations: Padded<T>,
    /// One with a Gram matrix, and otherwise one a lane.
    searches: Vec<Search<T>>,
    /// Atoms, and their products with all others.
    wanted: Padded<T>,
    gram_rows: Padded<T>,
}

/// What loading a signal found.
#[derive(PartialEq)]
pub(super) enum Loaded {
    /// It has a lane.
    Waiting,
    /// Its code is empty. It lies in the first free lane.
    Content,
    /// It is not finite, or wholly missing.
    Refused,
}

impl<'a, T: Real> Block<'a, T> {
    pub(super) fn new(bank: &'a Bank<T>, coder: Coder, signals: usize) -> Self {
        let (features, width) = (bank.features(), bank.panels.width());
        let rows = (SEARCH_BYTES / size_of::<T>() / width).max(2 * features);
        let lanes = (rows / (2 * room(coder) + 3)).clamp(1, LANES).min(signals);
        Self {
            bank,
            coder,
            count: 0,
            codes: vec![Code::new(); lanes],
            signals: Padded::zeros(lanes, features),
            masks: Padded::zeros(
                if coder.nan_means() == Missing::Nan { lanes } else { 0 },
                features,
            ),
            residuals: Padded::zeros(lanes, features),
            correlations: Padded::zeros(lanes, width),
            searches: Vec::new(),
            wanted: Padded::zeros(0, features),
            gram_rows: Padded::zeros(0, width),
        }
    }

    pub(super) fn is_full(&self) -> bool {
        self.count == self.codes.len()
    }

    pub(super) fn mask(&self, lane: usize) -> Option<&[T]> {
        (self.codes[lane].observed < self.bank.features()).then(|| &self.masks[lane])
    }

    pub(super) fn load(
        &mut self,
        row: usize,
        signal: RowRef<'_, T>,
        excluded: Option<usize>,
    ) -> Loaded {
        let (lane, features) = (self.count, self.bank.features());
        let (values, code) = (&mut self.signals[lane], &mut self.codes[lane]);
        match signal.try_as_row_major() {
            Some(signal) => values[..features].copy_from_slice(signal.as_slice()),
            None => values.iter_mut().zip(signal.iter()).for_each(|(out, &value)| *out = value),
        }
        (code.row, code.excluded, code.scale, code.observed) = (row, excluded, 1.0, features);
        let mut energy = dot(values, values);
        if !is_in_range(energy) {
            if self.coder.nan_means() == Missing::Nan {
                for (value, kept) in values[..features].iter_mut().zip(&mut self.masks[lane]) {
                    code.observed -= usize::from(value.is_nan());
                    (*value, *kept) =
                        if value.is_nan() { (T::zero(), T::zero()) } else { (*value, T::one()) };
                }
            }
            (code.scale, energy) = bring_into_range(values);
            if code.observed == 0 || !energy.is_finite() {
                return Loaded::Refused;
            }
        }
        code.reset(energy);
        if energy == 0.0 || matches!(self.coder, Coder::Omp(omp) if omp.is_met(code, features)) {
            self.residuals[lane].copy_from_slice(values);
            return Loaded::Content;
        }
        self.count += 1;
        Loaded::Waiting
    }

    /// Finds the code and residual of each lane.
    pub(super) fn solve(&mut self) {
        match self.coder {
            Coder::Omp(omp) => self.pursue(&omp),
            Coder::Lasso(lasso) => {
                self.pursue(&lasso);
                self.certify(&lasso);
            }
        }
        for lane in 0..self.count {
            if self.codes[lane].is_doubtful {
                self.try_again(lane);
            }
        }
    }

    fn pursue(&mut self, pursuit: &impl Pursuit<T>) {
        let (bank, width) = (self.bank, self.correlations.stride());
        self.correlate();
        let is_masked = (0..self.count).any(|lane| self.mask(lane).is_some());
        let gram = bank.gram().filter(|_| !is_masked);
        let room = room(self.coder);
        let mut searches = std::mem::take(&mut self.searches);
        let needed = if gram.is_some() { 1 } else { self.count };
        searches.resize_with(needed.max(searches.len()), || Search::new(width, room));
        if let Some(gram) = gram {
            for lane in 0..self.count {
                let (search, mut signal) = (&mut searches[0], self.signal(lane));
                search.start(pursuit, &mut signal);
                while let Some(atom) = search.wanted {
                    search.wanted = pursuit.add(search, &mut signal, atom, &gram[atom]);
                }
            }
        } else {
            self.pursue_in_step(pursuit, &mut searches[..self.count], is_masked);
        }
        self.searches = searches;
    }

    /// Where the atoms code one another, the Gram matrix has their correlations already.
    fn correlate(&mut self) {
        let (bank, length) = (self.bank, self.count * self.correlations.stride());
        let known = |lane: usize| {
            let own = self.codes[lane].excluded?;
            Some(&bank.gram().filter(|_| bank.atoms[own] == self.signals[lane])?[own])
        };
        let out = &mut self.correlations.values_mut()[..length];
        if (0..self.count).all(|lane| known(lane).is_some()) {
            let rows = out.chunks_exact_mut(bank.panels.width());
            rows.zip((0..self.count).filter_map(known))
                .for_each(|(out, row)| out.copy_from_slice(row));
        } else {
            bank.panels.correlate(self.signals.values(), out);
        }
    }

    /// Without a Gram matrix: each round makes the row that every search wants by one product.
    fn pursue_in_step(
        &mut self,
        pursuit: &impl Pursuit<T>,
        searches: &mut [Search<T>],
        is_masked: bool,
    ) {
        let (bank, width) = (self.bank, self.correlations.stride());
        let mut gram_rows = std::mem::replace(&mut self.gram_rows, Padded::zeros(0, 0));
        gram_rows.grow(self.count);
        self.wanted.grow(self.count);
        if is_masked {
            bank.squares()
                .correlate(self.masks.values(), &mut gram_rows.values_mut()[..self.count * width]);
        }
        for (lane, search) in searches.iter_mut().enumerate() {
            search.guide[0].copy_from_slice(&gram_rows[lane]);
            search.start(pursuit, &mut self.signal(lane));
        }
        while searches.iter().any(|search| search.wanted.is_some()) {
            let mut rows = 0;
            for (lane, search) in searches.iter().enumerate() {
                let Some(atom) = search.wanted else { continue };
                let out = &mut self.wanted[rows];
                out.copy_from_slice(&bank.atoms[atom]);
                if self.codes[lane].observed < bank.features() {
                    out.iter_mut().zip(&self.masks[lane]).for_each(|(x, &kept)| *x *= kept);
                }
                rows += 1;
            }
            bank.panels
                .correlate(self.wanted.values(), &mut gram_rows.values_mut()[..rows * width]);
            let waiting = searches
                .iter_mut()
                .enumerate()
                .filter_map(|(lane, search)| Some((lane, search.wanted?, search)));
            for (row, (lane, atom, search)) in waiting.enumerate() {
                search.wanted = pursuit.add(search, &mut self.signal(lane), atom, &gram_rows[row]);
            }
        }
        self.gram_rows = gram_rows;
    }

    fn certify(&mut self, lasso: &Lasso) {
        let length = self.count * self.correlations.stride();
        self.bank
            .panels
            .correlate(self.residuals.values(), &mut self.correlations.values_mut()[..length]);
        (0..self.count).for_each(|lane| lasso.certify(&mut self.signal(lane)));
    }

    /// Atoms that are nearly dependent need `f64`. Where even that fails, the order-recursive rule
    /// has sought them out, and the other rule does not.
    #[cold]
    fn try_again(&mut self, lane: usize) {
        let (code, features) = (&self.codes[lane], self.bank.features());
        let again = match self.coder {
            Coder::Lasso(lasso) if T::EPS > f64::EPSILON => self.code_alone(
                lane,
                self.bank.wide(),
                lasso.tolerance(lasso.tolerance_in::<T>()).into(),
            ),
            omp if T::EPS > f64::EPSILON => self.code_alone(lane, self.bank.wide(), omp),
            Coder::Omp(omp) if omp.rule == Rule::OrderRecursive && !omp.is_met(code, features) => {
                let again = self.code_alone(lane, self.bank, omp.rule(Rule::Correlation).into());
                if again.residual_energy < code.residual_energy { again } else { return }
            }
            _ => return,
        };
        self.codes[lane] = again;
        self.signal(lane).update_residual();
    }

    fn code_alone<U: Real>(&self, lane: usize, bank: &Bank<U>, coder: Coder) -> Code<T> {
        let entry = |j: usize| match self.mask(lane) {
            Some(mask) if mask[j] == T::zero() => U::nan(),
            _ => U::of(self.signals[lane][j].widen()),
        };
        let (signal, code): (Vec<U>, _) =
            ((0..bank.features()).map(entry).collect(), &self.codes[lane]);
        if self.mask(lane).is_none() {
            bank.expect(code.steps);
        }
        let mut alone = Block::new(bank, coder.for_signals_times(code.scale.recip()), 1);
        alone.load(0, RowRef::from_slice(&signal), code.excluded);
        alone.solve();
        let Code { atoms, weights, residual_energy, steps, is_doubtful, objective, gap, .. } =
            alone.codes.swap_remove(0);
        let weights = weights.into_iter().map(|weight| T::of(weight.widen())).collect();
        Code { atoms, weights, residual_energy, steps, is_doubtful, objective, gap, ..*code }
    }

    #[inline]
    fn signal(&mut self, lane: usize) -> Signal<'_, T> {
        let code = &mut self.codes[lane];
        Signal {
            bank: self.bank,
            values: &self.signals[lane],
            mask: (code.observed < self.bank.features()).then(|| &self.masks[lane]),
            correlations: &mut self.correlations[lane],
            residual: &mut self.residuals[lane],
            code,
        }
    }
}
