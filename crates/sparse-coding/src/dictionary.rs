//! The atoms, and coding by them.

use std::sync::{Arc, OnceLock};

use core_linalg::{
    Control, Error, Mat, MatRef, Matrix, Missing, Real, Result, Sparse, check,
    model_file::Model,
    model_methods,
    simd::{Padded, add_rows},
};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    Coder, Codes,
    coding::{Bank, Job, MOST_ATOMS},
    dct,
};

/// Signals that a thread decodes at a time.
const DECODED_ROWS: usize = 256;

/// Atoms D, one a row and of any length, by which signals are written as X ≈ W · D with W sparse.
///
/// It keeps its Gram matrix once it has coded enough signals to repay that, if it fits in 512 MiB.
/// Clones share it. A signal's code has the same bits whether it is coded alone or among others.
///
/// ```
/// use sparse_coding::{Dictionary, Omp, view};
///
/// let dictionary = Dictionary::new(view::row_major(&[1.0_f64, 0.0, 0.0, 1.0, 1.0, 1.0], 3, 2)?)?;
/// let signal = view::row_major(&[3.0_f64, 3.0], 1, 2)?;
/// let codes = dictionary.encode(signal, Omp::new().sparsity(1))?;
/// assert_eq!(codes.matrix().row(0).0, [2]);
/// assert!((dictionary.decode(codes.matrix())? - signal).norm_l2() < 1e-9);
/// # Ok::<(), sparse_coding::Error>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(bound = "T: Real")]
pub struct Dictionary<T: Real> {
    atoms: Arc<Padded<T>>,
    #[serde(skip)]
    bank: Arc<OnceLock<Bank<T>>>,
}

impl<T: Real> Dictionary<T> {
    /// Copies `atoms` (atoms x features). Zero and repeated atoms are allowed, and never chosen.
    ///
    /// # Errors
    ///
    /// There are none or over 2²⁴, or an entry is not finite.
    pub fn new(atoms: impl Matrix<T>) -> Result<Self> {
        let atoms = atoms.as_mat_ref();
        check_atoms(atoms).map_err(|error| error.within("the dictionary"))?;
        Ok(Self { atoms: Arc::new(Padded::copy_of(atoms)), bank: Arc::default() })
    }

    /// The overcomplete DCT for patches of `shape` (height, width), read line by line; a height of 1
    /// suits sound. The first atom is constant, the others have mean zero, and all have unit length.
    ///
    /// # Errors
    ///
    /// A side or the number of atoms is 0, or they would have over 2²⁸ entries.
    pub fn dct(shape: (usize, usize), atoms: usize) -> Result<Self> {
        Self::new(dct::overcomplete::<T>(shape, atoms)?)
    }

    /// D: atoms x features.
    pub fn atoms(&self) -> MatRef<'_, T> {
        self.atoms.view()
    }

    /// Codes `signals` (signals x features).
    ///
    /// # Errors
    ///
    /// The signals are empty, have another number of features or an entry that is not finite, or a
    /// setting is out of range. For [`Omp`](crate::Omp), `max_error` is the only limit and the atoms
    /// cannot meet it. For the [`Lasso`](crate::Lasso), rounding keeps a gap above the tolerance.
    pub fn encode(&self, signals: impl Matrix<T>, coder: impl Into<Coder>) -> Result<Codes<T>> {
        self.encode_with(signals, coder, Control::idle())
    }

    /// [`encode`](Self::encode), under a [`Control`].
    ///
    /// # Errors
    ///
    /// As for `encode`.
    pub fn encode_with(
        &self,
        signals: impl Matrix<T>,
        coder: impl Into<Coder>,
        control: &Control<'_>,
    ) -> Result<Codes<T>> {
        self.code(signals.as_mat_ref(), coder.into(), &[], control)
    }

    /// Codes each signal without its entry of `excluded`. When the signals are the atoms, excluding
    /// each one's own index writes every sample by all the others.
    ///
    /// # Errors
    ///
    /// As for [`encode`](Self::encode), or `excluded` has another length or names no atom.
    pub fn encode_excluding(
        &self,
        signals: impl Matrix<T>,
        coder: impl Into<Coder>,
        excluded: &[Option<usize>],
        control: &Control<'_>,
    ) -> Result<Codes<T>> {
        let (signals, count) = (signals.as_mat_ref(), self.atoms().nrows());
        check::size("the length of the list of excluded atoms", excluded.len(), signals.nrows())?;
        if let Some(atom) = excluded.iter().flatten().find(|&&atom| atom >= count) {
            return Err(Error::parameter("an excluded atom", atom, format!("below {count}")));
        }
        self.code(signals, coder.into(), excluded, control)
    }

    /// W · D for `codes` W (signals x atoms). It has the entries that were missing, too.
    ///
    /// # Errors
    ///
    /// The codes have another number of atoms or are not finite, or the answer has over 2²⁸ entries.
    pub fn decode(&self, codes: &Sparse<T>) -> Result<Mat<T>> {
        let ((rows, count), bank) = (codes.shape(), self.bank());
        check::size("the number of atoms in the codes", count, bank.count())?;
        check::count(
            "the number of decoded entries",
            rows.max(1).saturating_mul(bank.features()),
            1 << 28,
        )?;
        check::sparse(codes)?;
        let mut signals = Mat::zeros(rows, bank.features());
        signals.par_row_chunks_mut(DECODED_ROWS).enumerate().for_each(|(part, mut out)| {
            let (mut sums, mut weights) = (Padded::zeros(out.nrows(), out.ncols()), Vec::new());
            for row in 0..out.nrows() {
                let (atoms, values) = codes.row(part * DECODED_ROWS + row);
                let weight =
                    |(&atom, value): (&u32, &T)| T::of(value.widen() * bank.lengths[atom as usize]);
                weights.clear();
                weights.extend(atoms.iter().zip(values).map(weight));
                add_rows(&mut sums[row], 1.0, &bank.atoms, (atoms, &weights));
            }
            out.copy_from(sums.view());
        });
        check::answer(signals)
    }

    model_methods!();

    pub(crate) fn bank(&self) -> &Bank<T> {
        self.bank.get_or_init(|| Bank::new(Arc::clone(&self.atoms)))
    }

    fn code(
        &self,
        signals: MatRef<'_, T>,
        coder: Coder,
        excluded: &[Option<usize>],
        control: &Control<'_>,
    ) -> Result<Codes<T>> {
        let (rows, columns) = signals.shape();
        coder.check()?;
        if rows == 0 || columns == 0 {
            return Err(Error::Empty { rows, columns });
        }
        check::size("the number of features of the signals", columns, self.atoms().ncols())?;
        Job::new(self.bank(), coder, rows).code_all(signals, excluded, control)
    }
}

fn check_atoms<T: Real>(atoms: MatRef<'_, T>) -> Result<()> {
    check::input(atoms, Missing::Reject)?;
    check::count("the number of atoms", atoms.nrows(), MOST_ATOMS).map(drop)
}

impl<T: Real> Model for Dictionary<T> {
    const KIND: &'static str = "dictionary";
    type Scalar = T;

    fn validate(&self) -> Result<()> {
        check_atoms(self.atoms())
    }
}
