//! What every method must survive, written once.
//!
//! A method implements [`Method`], declares the strongest [`Promise`] that its mathematics allows
//! for each [`Change`] of its input, and is named in [`conforms!`]. It is then run in both precisions.

mod changes;
mod checks;

use std::path::Path;

use core_linalg::{Control, Mat, MatRef, Real, Report, Result, product::scaled};

pub(crate) use changes::Change;
pub(crate) use checks::{cancellation, changes, degenerate_input, saving};

pub(crate) trait Method: Sync {
    /// Ordinary input, on which the answer is unique.
    fn input(&self) -> Mat<f64>;

    fn fit<T: Real>(&self, data: MatRef<'_, T>, control: &Control<'_>) -> Result<Answer>;

    fn promise(&self, change: Change) -> Promise;

    /// Whether it runs several solvers, so that its report is not that of the one cancelled.
    fn has_stages(&self) -> bool {
        false
    }

    /// Fits, saves to `path` and loads. Returns what each of the two models makes of `data`.
    fn save_and_load<T: Real>(&self, data: MatRef<'_, T>, path: &Path) -> Result<[Mat<T>; 2]>;
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Promise {
    SameBits,
    /// On the rows and columns that the two inputs share, in the input's unit.
    SameAnswer,
    SameObjective,
    /// Finite, and converged or completed.
    Valid,
    /// Valid, or an error that says that it did not converge.
    NoSilence,
}

/// A result, in a form that has no freedom of sign, order or rotation.
pub(crate) struct Answer {
    pub(crate) arrays: Vec<Array>,
    /// For an iterative method. Its objective is in the data's unit.
    pub(crate) report: Option<Report>,
}

pub(crate) struct Array {
    values: Mat<f64>,
    axes: [Axis; 2],
    /// The power of the data's unit that the values have.
    degree: i32,
}

#[derive(Clone, Copy)]
pub(crate) enum Axis {
    Samples,
    Features,
}

impl Array {
    pub(crate) fn new<T: Real>(values: MatRef<'_, T>, axes: [Axis; 2], degree: i32) -> Self {
        Self { values: scaled(values, 1.0), axes, degree }
    }
}

/// Makes a module of tests for each `name: method`.
macro_rules! conforms {
    ($($name:ident: $method:expr),* $(,)?) => {$(
        mod $name {
            use super::*;

            $crate::conformance::conforms!(@each $method; changes, degenerate_input, cancellation, saving);
        }
    )*};
    (@each $method:expr; $($check:ident),*) => {$(
        #[test]
        fn $check() {
            $crate::conformance::$check::<f32>(&$method);
            $crate::conformance::$check::<f64>(&$method);
        }
    )*};
}

pub(crate) use conforms;
