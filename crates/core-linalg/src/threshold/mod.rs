//! Singular value thresholding: for M = UΣVᵀ, the matrix U·max(Σ − τ, 0)·Vᵀ.
//!
//! It is the proximal operator of the nuclear norm, and the costly step of every low-rank solver.
//! A full SVD is rarely needed. The [`Route`] is chosen for each matrix by its cost and accuracy.
//!
//! [`shrink_singular_values`] thresholds one matrix. A [`Thresholder`] serves a solver: it carries
//! its subspace from one iteration to the next, and never needs M to exist in memory.

mod factors;
mod route;
mod sketch;
mod spectrum;
mod thresholder;

use faer::MatRef;

use crate::{
    Error, Missing, Real, Result, binary_scale, check, factor::Svd, panel, random::DEFAULT_SEED,
};

pub use factors::Factors;
pub use route::Route;
pub use sketch::{gram_of_panels, spectral_norm_of_panels};
pub use thresholder::{Accuracy, Thresholder};

/// What becomes of the singular values.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rule {
    /// Each is lowered by this much, and dropped if nothing is left.
    Shrink(f64),
    /// The largest are kept as they are.
    Truncate {
        /// The most to keep.
        rank: usize,
        /// None at or below this is kept.
        floor: f64,
    },
}

impl Rule {
    /// What is kept of `values`, which are sorted with the largest first.
    fn apply(self, values: &[f64]) -> Vec<f64> {
        let (most, floor, loss) = match self {
            Self::Shrink(threshold) => (usize::MAX, threshold, threshold),
            Self::Truncate { rank, floor } => (rank, floor, 0.0),
        };
        values.iter().take(most).take_while(|&&v| v > floor).map(|v| v - loss).collect()
    }

    /// The level down to which `values` must be accurate.
    fn cut(self, values: &[f64]) -> f64 {
        match self {
            Self::Shrink(threshold) => threshold,
            Self::Truncate { rank, floor } => {
                values.iter().take(rank).next_back().map_or(floor, |last| last.max(floor))
            }
        }
    }
}

/// The SVD of `matrix` with each singular value lowered by `threshold`, without those that vanish.
///
/// ```
/// use core_linalg::{threshold::shrink_singular_values, view};
///
/// let matrix = view::row_major(&[5.0, 0.0, 0.0, 1.0], 2, 2)?;
/// assert_eq!(shrink_singular_values(matrix, 2.0)?.values, [3.0]);
/// # Ok::<(), core_linalg::Error>(())
/// ```
///
/// # Errors
///
/// The matrix is empty or not finite, or `threshold` is negative.
pub fn shrink_singular_values<T: Real>(matrix: MatRef<'_, T>, threshold: f64) -> Result<Svd<T>> {
    check::input(matrix, Missing::Reject)?;
    if threshold.is_nan() || threshold < 0.0 {
        return Err(Error::parameter("threshold", threshold, "at least 0"));
    }
    let unit = binary_scale(matrix.norm_max().widen());
    // Values at rounding level have no singular vectors to speak of.
    let Factors::<T> { left, values, right } =
        apply(matrix, unit, Rule::Shrink(f64::max(threshold / unit, T::EPS)))?;
    let values = values.into_iter().map(|value| value * unit).collect();
    Ok(Svd { left: left.view().to_owned(), values, right: right.view().to_owned() })
}

/// What `rule` keeps of the SVD of `matrix` / `unit`, in precision `W`. Time and memory are linear
/// in the longer side.
///
/// # Errors
///
/// The quotient has an entry that is not finite, or whose square is not.
///
/// # Panics
///
/// If the matrix is empty.
pub fn apply<T: Real, W: Real>(matrix: MatRef<'_, T>, unit: f64, rule: Rule) -> Result<Factors<W>> {
    if matrix.nrows() > matrix.ncols() {
        return Ok(apply(matrix.transpose(), unit, rule)?.transposed());
    }
    let per_unit = unit.recip();
    let fill =
        |entries, out: &mut [W]| panel::read(matrix, entries, out, |v| W::of(v.widen() * per_unit));
    let mut thresholder =
        Thresholder::new(matrix.nrows(), matrix.ncols(), Accuracy::Exact, DEFAULT_SEED);
    thresholder.solve(rule, fill)?;
    thresholder.project(fill);
    thresholder.into_factors()
}
