//! Outlier pursuit: robust PCA for data in which whole samples are corrupted.

mod screening;

use core_linalg::{Control, MatRef, Matrix, Missing, Real, Result, check};
use serde::{Deserialize, Serialize};

use crate::{
    Path,
    regression::{Problem, Settings, common_settings},
};
pub use screening::{OutlierModel, Screening};

const METHOD: &str = "outlier pursuit";

/// Settings for outlier pursuit (Xu, Caramanis and Sanghavi 2012).
///
/// Given X (samples x features), it finds
///
/// > the least ‖L‖\* + λ Σᵢ‖Eᵢ‖₂ such that X = L + E,
///
/// where Eᵢ is a row. If most samples lie in one subspace, the rows of L span it and E is zero
/// but for the other samples, even if those are a billion times as long.
///
/// The report's `gap` is (objective − a proven lower bound) / objective.
///
/// ```
/// use low_rank::{OutlierPursuit, planted::Union};
///
/// let planted = Union::new(1, 3, 60).samples_each(100).outliers(4).generate::<f64>()?;
/// let found = OutlierPursuit::new().fit(&planted.data)?;
/// assert_eq!((found.rank(), found.outliers()), (3, &[100, 101, 102, 103][..]));
/// # Ok::<(), low_rank::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
#[must_use]
pub struct OutlierPursuit {
    settings: Settings,
}

impl OutlierPursuit {
    /// The default settings, which keep both outliers and noise out of L.
    pub fn new() -> Self {
        Self::default()
    }

    /// The weight of the errors; less of it gives a lower rank. It has no unit, and from 1 up
    /// nothing is an error. The default is about 0.9 / (1 + √(samples / features)), which keeps noise
    /// out of L, and more if the inliers fill many of the dimensions.
    pub fn lambda(mut self, lambda: f64) -> Self {
        self.settings.lambda = Some(lambda);
        self
    }

    /// The gap to reach: 1e-4 by default. Where many samples are fitted exactly, the solver then
    /// goes on to a residual 10,000 times smaller.
    pub fn tolerance(mut self, tolerance: f64) -> Self {
        self.settings.tolerance = Some(tolerance);
        self
    }

    common_settings!();

    /// Splits `data` (samples x features).
    ///
    /// # Errors
    ///
    /// The data is empty or not finite, a setting is out of range, or the solver does not converge.
    pub fn fit<T: Real>(&self, data: impl Matrix<T>) -> Result<Screening<T>> {
        self.fit_with(data, Control::idle())
    }

    /// [`fit`](Self::fit) with progress, cancellation or a time limit.
    ///
    /// # Errors
    ///
    /// As for `fit`.
    pub fn fit_with<T: Real>(
        &self,
        data: impl Matrix<T>,
        control: &Control<'_>,
    ) -> Result<Screening<T>> {
        self.settings.fit(METHOD, control, || problem(data.as_mat_ref()), Screening::new)
    }

    /// Fits `data` for each of the `lambdas` in turn, each fit starting from the last.
    ///
    /// # Errors
    ///
    /// At once, bad data or a bad λ. For each fit, as for [`fit`](Self::fit).
    pub fn path<'a, T: Real>(
        &self,
        data: &'a impl Matrix<T>,
        lambdas: &[f64],
    ) -> Result<Path<'a, Screening<T>>> {
        self.path_with(data, lambdas, Control::idle())
    }

    /// [`path`](Self::path) with progress, cancellation or a time limit for each fit.
    ///
    /// # Errors
    ///
    /// As for `path`.
    pub fn path_with<'a, T: Real>(
        &self,
        data: &'a impl Matrix<T>,
        lambdas: &[f64],
        control: &'a Control<'a>,
    ) -> Result<Path<'a, Screening<T>>> {
        self.settings.path(METHOD, control, problem(data.as_mat_ref())?, lambdas, Screening::new)
    }
}

fn problem<T: Real>(data: MatRef<'_, T>) -> Result<Problem<'_, T>> {
    check::input(data, Missing::Reject)?;
    Problem::on_identity(data.transpose())
}
