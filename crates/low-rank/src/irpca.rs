//! Inductive robust PCA: low-rank representation of the features, under errors in single entries.

use core_linalg::{
    Control, Dense, Mat, MatRef, Matrix, Missing, Real, Report, Result, check,
    model_file::Model,
    model_methods,
    product::{multiply, scale_columns},
    threshold::Factors,
};
use serde::{Deserialize, Serialize};

use crate::{
    Path,
    regression::{ErrorModel, Fit, LrrSolver, Problem, Settings, common_settings},
};

const METHOD: &str = "IRPCA";

/// Settings for inductive robust principal component analysis (Bao, Liu, Xu and Yan 2012).
///
/// Given X (samples x features), it learns a linear map that takes gross errors out of a sample:
///
/// > the least ‖P‖\* + λ‖E‖₁ such that X = X·Pᵀ + E.
///
/// Where [`Rpca`](crate::Rpca) cleans only the samples that it was given, P cleans later ones with
/// two thin products. It is kept factored, so features may number hundreds of thousands.
///
/// The report's `gap` is (objective − a proven lower bound) / objective. Its `residual` is the
/// solver's last step, relative to its multipliers.
///
/// ```
/// use low_rank::{Irpca, planted::Planted};
///
/// let planted = Planted::new(300, 400, 2).corrupted(0.01).errors(low_rank::planted::Errors::Uniform(10.0));
/// let planted = planted.generate::<f64>()?;
/// let (training, unseen) = planted.data.split_at_row(200);
///
/// let model = Irpca::new().fit(training)?;
/// let truth = planted.low_rank.subrows(200, 100);
/// assert!((model.transform(unseen)? - truth).norm_l2() < 0.15 * (unseen - truth).norm_l2());
/// # Ok::<(), low_rank::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
#[must_use]
pub struct Irpca {
    settings: Settings,
}

impl Irpca {
    /// The default settings, which need no tuning on faces or video.
    pub fn new() -> Self {
        Self::default()
    }

    /// The weight of the errors; less of it gives a lower rank. Its unit is the reciprocal of the
    /// data's.
    ///
    /// The default is from 0.35 to 1.8 over the median singular value · (√samples + √features): less
    /// where the lower singular values fall steeply, as they do when errors are correlated.
    pub fn lambda(mut self, lambda: f64) -> Self {
        self.settings.lambda = Some(lambda);
        self
    }

    /// Algorithm 1 of the paper in place of the default solver.
    pub fn solver(mut self, solver: LrrSolver) -> Self {
        self.settings.solver = solver;
        self
    }

    /// The gap to reach: 1e-3 by default. For the published solver it is the residual to reach:
    /// 1e-8 by default.
    pub fn tolerance(mut self, tolerance: f64) -> Self {
        self.settings.tolerance = Some(tolerance);
        self
    }

    common_settings!();

    /// Learns P from `data` (samples x features), which may be corrupted itself.
    ///
    /// # Errors
    ///
    /// The data is empty or not finite, a setting is out of range, or the solver does not converge.
    pub fn fit<T: Real>(&self, data: impl Matrix<T>) -> Result<IrpcaModel<T>> {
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
    ) -> Result<IrpcaModel<T>> {
        self.settings.fit(METHOD, control, || problem(data.as_mat_ref()), IrpcaModel::new)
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
    ) -> Result<Path<'a, IrpcaModel<T>>> {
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
    ) -> Result<Path<'a, IrpcaModel<T>>> {
        self.settings.path(METHOD, control, problem(data.as_mat_ref())?, lambdas, IrpcaModel::new)
    }
}

fn problem<T: Real>(data: MatRef<'_, T>) -> Result<Problem<'_, T>> {
    check::input(data, Missing::Reject)?;
    Problem::on_itself(data, ErrorModel::Entries)
}

/// The map P = left · rightᵀ that [`Irpca`] learns, with the evidence.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(bound = "T: Real")]
pub struct IrpcaModel<T> {
    left: Dense<T>,
    right: Dense<T>,
    lambda: f64,
    report: Report,
}

impl<T: Real> IrpcaModel<T> {
    fn new(fit: Fit<T>) -> Self {
        let Factors { left, values, right } = fit.coefficients;
        Self {
            left: Dense::copy_of(scale_columns::<f64, T>(right.view(), &values).as_ref()),
            right: left.cast(),
            lambda: fit.lambda.unwrap_or(f64::INFINITY),
            report: fit.report,
        }
    }

    /// The cleaned `samples`, X·Pᵀ. Each costs 4 · features · rank operations.
    ///
    /// # Errors
    ///
    /// The samples are empty, are not finite or have another number of features, or the result
    /// overflows.
    pub fn transform(&self, samples: impl Matrix<T>) -> Result<Mat<T>> {
        let samples = samples.as_mat_ref();
        check::size("the number of features", samples.ncols(), self.right().nrows())?;
        check::input(samples, Missing::Reject)?;
        check::answer(multiply(multiply(samples, self.right()).as_ref(), self.left().transpose()))
    }

    /// The cleaned `samples`, and the errors that were taken out of them.
    ///
    /// # Errors
    ///
    /// As for [`transform`](Self::transform).
    pub fn split(&self, samples: impl Matrix<T>) -> Result<(Mat<T>, Mat<T>)> {
        let cleaned = self.transform(&samples)?;
        let errors = check::answer(samples.as_mat_ref() - &cleaned)?;
        Ok((cleaned, errors))
    }

    /// U · diag(σ) in the SVD P = U · diag(σ) · Vᵀ: features x rank. It spans the cleaned samples.
    pub fn left(&self) -> MatRef<'_, T> {
        self.left.view()
    }

    /// V: features x rank, with orthonormal columns.
    pub fn right(&self) -> MatRef<'_, T> {
        self.right.view()
    }

    /// The rank of P.
    pub fn rank(&self) -> usize {
        self.right().ncols()
    }

    /// The λ that was used.
    pub fn lambda(&self) -> f64 {
        self.lambda
    }

    /// How the solver ended.
    pub fn report(&self) -> &Report {
        &self.report
    }

    model_methods!();
}

impl<T: Real> Model for IrpcaModel<T> {
    const KIND: &'static str = "irpca";
    type Scalar = T;

    fn validate(&self) -> Result<()> {
        check::size("the number of features", self.left().nrows(), self.right().nrows())?;
        check::size("the rank", self.left().ncols(), self.rank())?;
        check::positive("lambda", self.lambda)?;
        check::entries(self.left(), Missing::Reject)?;
        check::orthonormal_columns(self.right())
    }
}
