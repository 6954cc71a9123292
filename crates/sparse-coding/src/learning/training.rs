//! The signals that a learner works on, and the atoms that it starts from.

use core_linalg::{
    Error, MatRef, Real, Result, binary_scale, check, panel, random::Random, simd::Padded,
};
use rayon::prelude::*;

use crate::{Coder, Dictionary, Omp, coding::normalize, dct::MOST_ENTRIES};

/// The learners keep a matrix with an entry for each pair of atoms: 2 GiB in `f64` at this number.
const MOST_ATOMS: usize = 1 << 14;
/// Signals that a thread copies at a time.
const COPIED_ROWS: usize = 1024;

/// A checked copy of the signals, row by row, with the largest entry near 1.
pub(super) struct Training<T> {
    pub(super) signals: Padded<T>,
    /// What they were divided by.
    pub(super) scale: f64,
    pub(super) is_masked: bool,
    pub(super) is_zero: bool,
    /// The mean number of observed entries of a signal.
    pub(super) observed: usize,
}

impl<T: Real> Training<T> {
    pub(super) fn new(data: MatRef<'_, T>, coder: Coder) -> Result<Self> {
        coder.check()?;
        let missing = coder.check_signals(data)?;
        let raise = |peak: &mut T, run: &[T]| {
            *peak = run.iter().fold(*peak, |peak, x| if x.abs() > peak { x.abs() } else { peak });
        };
        let peaks = panel::fold_entries(data, T::zero, raise);
        let peak = peaks.into_iter().map(T::widen).fold(0.0, f64::max);
        let (scale, observed) = (binary_scale(peak), data.ncols() - missing / data.nrows());

        let mut signals = Padded::zeros(data.nrows(), data.ncols());
        let (stride, shrink) = (signals.stride(), scale.recip());
        let parts = signals.values_mut().par_chunks_mut(COPIED_ROWS * stride);
        parts.zip(data.par_row_chunks(COPIED_ROWS)).for_each(|(part, data)| {
            for (out, signal) in part.chunks_exact_mut(stride).zip(data.row_iter()) {
                out.iter_mut()
                    .zip(signal.iter())
                    .for_each(|(out, x)| *out = T::of(x.widen() * shrink));
            }
        });
        Ok(Self { signals, scale, is_masked: missing > 0, is_zero: peak == 0.0, observed })
    }

    /// The coder to learn `atoms` with. OMP is given a sparsity if it has none: long codes fit by any
    /// atoms, so they teach nothing.
    pub(super) fn limit(&self, coder: Coder, atoms: usize) -> Coder {
        match coder {
            Coder::Omp(omp @ Omp { sparsity: None, .. }) => {
                omp.sparsity(self.observed.min(atoms).div_ceil(8).min(16)).into()
            }
            other => other,
        }
    }

    /// `count` atoms: those of `start`, of which some are `fixed`, and then atoms drawn at random.
    pub(super) fn starting_atoms(
        &self,
        start: Option<&Dictionary<T>>,
        (count, fixed): (usize, usize),
        seed: u64,
    ) -> Result<Padded<T>> {
        let features = self.signals.shape().1;
        check::count("the number of atoms", count, MOST_ATOMS.min(MOST_ENTRIES / features))?;
        let given = start.map_or(0, |start| start.atoms().nrows());
        if fixed > given {
            return Err(Error::parameter(
                "fixed",
                fixed,
                format!("at most the {given} starting atoms given"),
            ));
        }
        let mut atoms = self.draw_atoms(count, seed);
        if let Some(start) = start {
            check::count("the number of starting atoms", given, count)?;
            check::size("the number of features of the signals", features, start.atoms().ncols())?;
            atoms.view_mut().subrows_mut(0, given).copy_from(start.atoms());
        }
        Ok(atoms)
    }

    /// `count` unit atoms: signals drawn at random, and noise where those run out.
    fn draw_atoms(&self, count: usize, seed: u64) -> Padded<T> {
        let ((rows, features), mut random) = (self.signals.shape(), Random::new(seed));
        let mut atoms = Padded::zeros(count, features);
        let mut drawn = random.indices(rows, rows.min(8 * count)).into_iter();
        for atom in 0..count {
            let atom = &mut atoms[atom];
            if !drawn.any(|row| as_atom(&self.signals[row], atom)) {
                atom[..features].fill_with(|| T::of(random.normal()));
                normalize(atom);
            }
        }
        atoms
    }
}

/// Writes `row` at unit length, with zeros for NaN. Returns whether it has a direction.
pub(super) fn as_atom<T: Real>(row: &[T], atom: &mut [T]) -> bool {
    atom.iter_mut().zip(row).for_each(|(out, &x)| *out = if x.is_nan() { T::zero() } else { x });
    normalize(atom) > 0.0
}

/// The coder for the result of learning with `used`, where the caller `asked` for an error alone.
pub(super) fn for_result(asked: Coder, used: Coder, features: usize) -> Coder {
    match asked {
        // With a count too, a target that the atoms cannot meet is no error.
        Coder::Omp(omp @ Omp { sparsity: None, max_error: Some(_), .. }) => {
            omp.sparsity(features).into()
        }
        _ => used,
    }
}

/// Takes over the `updated` atoms, except the first `fixed`, which keep their bits.
pub(super) fn adopt<T: Real>(atoms: &mut Padded<T>, updated: &Padded<T>, fixed: usize) {
    let first = fixed * atoms.stride();
    atoms.values_mut()[first..].copy_from_slice(&updated.values()[first..]);
}
