//! Low-rank representation: the settings.

mod model;
mod representation;

use core_linalg::{Control, MatRef, Matrix, Missing, Real, Result, check};
use serde::{Deserialize, Serialize};

use crate::{
    Path,
    regression::{Dictionary, ErrorModel, LrrSolver, Problem, Settings, common_settings},
};
pub use model::LrrModel;
pub use representation::Representation;

const METHOD: &str = "LRR";

/// Settings for low-rank representation (Liu, Lin, Yan, Sun, Yu and Ma 2013).
///
/// Given X (samples x features), it writes each sample in terms of the others:
///
/// > the least ‖Z‖\* + λ‖E‖ such that X = Z·X + E,
///
/// where ‖Z‖\* is the sum of the singular values and ‖E‖ depends on the [`ErrorModel`]. If the
/// samples lie in independent subspaces, Z links only samples of the same subspace, and E holds the
/// outliers. Z is kept factored, so time and memory are linear in the number of samples.
///
/// The report's `gap` is (objective − a proven lower bound) / objective. Its `residual` is the
/// solver's last step, relative to its multiplier.
///
/// ```
/// use low_rank::{Lrr, planted::Union};
///
/// let planted = Union::new(3, 2, 50).samples_each(30).outliers(5).generate::<f64>()?;
/// let found = Lrr::new().fit(&planted.data)?;
/// assert_eq!(found.rank(), 6);
/// assert_eq!(found.outliers(), [90, 91, 92, 93, 94]);
/// # Ok::<(), low_rank::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct Lrr {
    errors: ErrorModel,
    #[serde(flatten)]
    settings: Settings,
}

impl Lrr {
    /// The default settings, which are ready for a fifth of the samples to be outliers.
    pub fn new() -> Self {
        Self::default()
    }

    /// What the errors are like. By default whole samples are corrupted.
    pub fn errors(self, errors: ErrorModel) -> Self {
        Self { errors, ..self }
    }

    /// The weight of the errors; less of it gives a lower rank. Its unit is the reciprocal of the
    /// data's, or of its square under [`ErrorModel::Gaussian`].
    ///
    /// The default is about the largest that keeps errors out of Z. For whole samples that is
    /// about 0.75 / (the median length of a sample · (1 + √(samples / 5 features))²), and with a
    /// dictionary 2 / the median length of an atom.
    pub fn lambda(mut self, lambda: f64) -> Self {
        self.settings.lambda = Some(lambda);
        self
    }

    /// The published solver in place of the default.
    pub fn solver(mut self, solver: LrrSolver) -> Self {
        self.settings.solver = solver;
        self
    }

    /// The gap to reach: 1e-4 by default, and 1e-3 under [`ErrorModel::Entries`]. Where much of the
    /// data is fitted exactly, the solver then goes on to a residual 10,000 times smaller.
    ///
    /// For the published solver it is the residual to reach: 1e-8 by default.
    pub fn tolerance(mut self, tolerance: f64) -> Self {
        self.settings.tolerance = Some(tolerance);
        self
    }

    common_settings!();

    /// Represents `data` (samples x features) by itself.
    ///
    /// # Errors
    ///
    /// The data is empty or not finite, a setting is out of range, or the solver does not converge.
    pub fn fit<T: Real>(&self, data: impl Matrix<T>) -> Result<Representation<T>> {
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
    ) -> Result<Representation<T>> {
        self.settings.fit(METHOD, control, || self.problem(data.as_mat_ref()), Representation::new)
    }

    /// Represents `data` by the rows of a `dictionary` (atoms x features): X = Z·dictionary + E.
    ///
    /// Under [`ErrorModel::None`] Z is X times the pseudo-inverse of the dictionary, and E is what
    /// lies outside its span.
    ///
    /// # Errors
    ///
    /// As for [`fit`](Self::fit), for either matrix; or their features differ in number.
    pub fn fit_dictionary<T: Real>(
        &self,
        data: impl Matrix<T>,
        dictionary: impl Matrix<T>,
    ) -> Result<Representation<T>> {
        self.fit_dictionary_with(data, dictionary, Control::idle())
    }

    /// [`fit_dictionary`](Self::fit_dictionary) with progress, cancellation or a time limit.
    ///
    /// # Errors
    ///
    /// As for `fit_dictionary`.
    pub fn fit_dictionary_with<T: Real>(
        &self,
        data: impl Matrix<T>,
        dictionary: impl Matrix<T>,
        control: &Control<'_>,
    ) -> Result<Representation<T>> {
        let (data, atoms) = (data.as_mat_ref(), dictionary.as_mat_ref());
        check::input(data, Missing::Reject)?;
        check::input(atoms, Missing::Reject).map_err(|cause| cause.within("the dictionary"))?;
        check::size("the number of features in the dictionary", atoms.ncols(), data.ncols())?;
        let (samples, atoms) = (data.transpose(), atoms.transpose());
        let problem = || {
            Ok(Problem::on_dictionary(samples, Dictionary::new(atoms)?, Some(atoms), self.errors))
        };
        self.settings.fit(METHOD, control, problem, Representation::new)
    }

    /// Fits `data` for each of the `lambdas` in turn, each fit starting from the last.
    ///
    /// The data is factorised once, and a fit runs only when the iterator is asked for it.
    ///
    /// ```
    /// use low_rank::{Lrr, planted::Union};
    ///
    /// let planted = Union::new(3, 2, 50).samples_each(30).outliers(5).generate::<f64>()?;
    /// for found in Lrr::new().path(&planted.data, &[0.3, 0.4, 0.5])? {
    ///     assert_eq!(found?.rank(), 6);
    /// }
    /// # Ok::<(), low_rank::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// At once, bad data or a bad λ. For each fit, as for [`fit`](Self::fit).
    pub fn path<'a, T: Real>(
        &self,
        data: &'a impl Matrix<T>,
        lambdas: &[f64],
    ) -> Result<Path<'a, Representation<T>>> {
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
    ) -> Result<Path<'a, Representation<T>>> {
        self.settings.path(
            METHOD,
            control,
            self.problem(data.as_mat_ref())?,
            lambdas,
            Representation::new,
        )
    }

    fn problem<'a, T: Real>(&self, data: MatRef<'a, T>) -> Result<Problem<'a, T>> {
        check::input(data, Missing::Reject)?;
        Problem::on_itself(data.transpose(), self.errors)
    }
}
