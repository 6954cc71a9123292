//! The coders, as the caller sets them up.

use core_linalg::{MatRef, Missing, Real, Result, check};
use serde::{Deserialize, Serialize};

/// How [`Omp`] picks the next atom.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Rule {
    /// The atom that lowers the residual most. It fits better, at about the same speed.
    #[default]
    OrderRecursive,
    /// The atom at the smallest angle to the residual, as in the textbook method.
    Correlation,
}

/// Orthogonal matching pursuit: adds one atom at a time, and refits all weights by least squares.
///
/// It stops at the first limit that it meets, or when no atom lowers the residual beyond rounding.
/// The lengths of the atoms do not affect the choice, and ties go to the lowest index.
///
/// Pati, Rezaiifar and Krishnaprasad 1993; the order-recursive rule is that of Chen, Billings and
/// Luo 1989.
///
/// ```
/// use sparse_coding::{Dictionary, Mat, Omp, view};
///
/// let dictionary = Dictionary::new(Mat::<f64>::identity(3, 3))?;
/// let signal = view::row_major(&[3.0, 0.25, -1.0], 1, 3)?;
/// let codes = dictionary.encode(signal, Omp::new().sparsity(2))?;
/// assert_eq!(codes.matrix().row(0).0, [0, 2]);
/// assert!((codes.errors()[0] - 0.25).abs() < 1e-9);
/// # Ok::<(), sparse_coding::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Omp {
    pub(crate) sparsity: Option<usize>,
    pub(crate) max_error: Option<f64>,
    pub(crate) rule: Rule,
    pub(crate) missing: Missing,
    /// For inpainting, the side and channels of the atoms: smooth ones are then preferred.
    #[serde(skip)]
    pub(crate) patch: Option<(usize, usize)>,
}

impl Omp {
    /// No limit: each signal is fitted as well as the atoms allow.
    pub fn new() -> Self {
        Self::default()
    }

    /// The most atoms in a code.
    #[must_use]
    pub fn sparsity(self, atoms: usize) -> Self {
        Self { sparsity: Some(atoms), ..self }
    }

    /// Stops once the residual's Euclidean length, not its square, is at most `error`.
    ///
    /// For a signal with missing entries, the square of `error` shrinks with the share observed.
    #[must_use]
    pub fn max_error(self, error: f64) -> Self {
        Self { max_error: Some(error), ..self }
    }

    /// How the next atom is picked.
    #[must_use]
    pub fn rule(self, rule: Rule) -> Self {
        Self { rule, ..self }
    }

    /// What NaN means. A signal is fitted on its observed entries, by atoms that are observed well
    /// there: in the ranking, half of the missing share is added to each one's observed energy.
    #[must_use]
    pub fn missing(self, missing: Missing) -> Self {
        Self { missing, ..self }
    }
}

/// The lasso and the elastic net: the w with the least ½‖x − wD‖² + λ‖w‖₁ + ½ · ridge · ‖w‖².
///
/// An active-set method reaches the optimum in about as many steps as the code has atoms. Each
/// code is then checked by its duality gap, from a fresh residual. λ has the unit of a signal times
/// that of an atom; from the largest inner product of the two upwards, the code is empty.
///
/// ```
/// use sparse_coding::{Dictionary, Lasso, Mat, view};
///
/// let dictionary = Dictionary::new(Mat::<f64>::identity(3, 3))?;
/// let codes = dictionary.encode(view::row_major(&[3.0, 0.25, -1.0], 1, 3)?, Lasso::new(0.5))?;
/// assert_eq!(codes.matrix().row(0), (&[0, 2][..], &[2.5, -0.5][..]));
/// assert!(codes.report().gap < Some(1e-8));
/// # Ok::<(), sparse_coding::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lasso {
    pub(crate) lambda: f64,
    pub(crate) ridge: f64,
    pub(crate) non_negative: bool,
    pub(crate) tolerance: Option<f64>,
    pub(crate) missing: Missing,
}

impl Lasso {
    /// The lasso with this λ.
    pub fn new(lambda: f64) -> Self {
        Self { lambda, ridge: 0.0, non_negative: false, tolerance: None, missing: Missing::Reject }
    }

    /// The weight of the squared term, which makes it the elastic net.
    #[must_use]
    pub fn ridge(self, ridge: f64) -> Self {
        Self { ridge, ..self }
    }

    /// Whether negative weights are forbidden.
    #[must_use]
    pub fn non_negative(self, non_negative: bool) -> Self {
        Self { non_negative, ..self }
    }

    /// The largest duality gap of a code, over its objective. The default is 1e-8, or 1e-4 in `f32`.
    #[must_use]
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance: Some(tolerance), ..self }
    }

    /// What NaN means. A signal is fitted on its observed entries.
    #[must_use]
    pub fn missing(self, missing: Missing) -> Self {
        Self { missing, ..self }
    }

    pub(crate) fn tolerance_in<T: Real>(&self) -> f64 {
        self.tolerance.unwrap_or(if T::EPS > f64::EPSILON { 1e-4 } else { 1e-8 })
    }
}

/// Either coder. Methods that take one accept an [`Omp`] or a [`Lasso`] as it is.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Coder {
    /// Orthogonal matching pursuit.
    Omp(Omp),
    /// The lasso or the elastic net.
    Lasso(Lasso),
}

impl From<Omp> for Coder {
    fn from(omp: Omp) -> Self {
        Self::Omp(omp)
    }
}

impl From<Lasso> for Coder {
    fn from(lasso: Lasso) -> Self {
        Self::Lasso(lasso)
    }
}

impl Coder {
    /// The same coder, with this meaning of NaN.
    #[must_use]
    pub fn missing(self, missing: Missing) -> Self {
        match self {
            Self::Omp(omp) => omp.missing(missing).into(),
            Self::Lasso(lasso) => lasso.missing(missing).into(),
        }
    }

    pub(crate) fn nan_means(&self) -> Missing {
        match self {
            Self::Omp(omp) => omp.missing,
            Self::Lasso(lasso) => lasso.missing,
        }
    }

    pub(crate) fn check(&self) -> Result<()> {
        match self {
            Self::Omp(omp) => {
                check::count("sparsity", omp.sparsity.unwrap_or(1), usize::MAX)?;
                check::not_negative("max_error", omp.max_error.unwrap_or(0.0))?;
            }
            Self::Lasso(lasso) => {
                check::positive("lambda", lasso.lambda)?;
                check::not_negative("ridge", lasso.ridge)?;
                check::tolerance(lasso.tolerance_in::<f64>())?;
            }
        }
        Ok(())
    }

    /// Checks that `signals` are finite or missing, and that each has an entry. Counts the missing.
    pub(crate) fn check_signals<T: Real>(&self, signals: MatRef<'_, T>) -> Result<usize> {
        let missing = check::input(signals, self.nan_means())?;
        if missing > 0 {
            check::observed_rows(signals, "row")?;
        }
        Ok(missing)
    }

    /// The coder that makes the same choices for signals multiplied by `factor`.
    pub(crate) fn for_signals_times(self, factor: f64) -> Self {
        match self {
            Self::Omp(omp) => Omp { max_error: omp.max_error.map(|e| e * factor), ..omp }.into(),
            Self::Lasso(lasso) => Lasso { lambda: lasso.lambda * factor, ..lasso }.into(),
        }
    }
}
