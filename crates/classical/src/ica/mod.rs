//! Independent component analysis: the settings, and the whitening that all solvers start from.

mod fixed_point;
mod kernel;
mod model;
mod picard;
mod statistics;

use core_linalg::{
    Control, Mat, Matrix, Monitor, Real, Report, Result, check, factor,
    random::{DEFAULT_SEED, Random},
};
use serde::{Deserialize, Serialize};

use crate::{Pca, PcaModel, Whitening, data::Data};
pub use kernel::KernelIca;
pub use model::{IcaModel, amari_error};
use statistics::White;

/// `f32` products reach this, whatever the input's type.
const DEFAULT_TOLERANCE: f64 = 1e-6;
const DEFAULT_ITERATIONS: usize = 5000;

/// The function G whose mean tells a source from a Gaussian.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Contrast {
    /// log cosh y, for general use.
    #[default]
    LogCosh,
    /// −exp(−y²/2), for sources with very heavy tails.
    Gaussian,
    /// y⁴/4, whose derivative is the cube: kurtosis, for sources without outliers.
    Cube,
}

/// How the unmixing rotation is found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum IcaSolver {
    /// Picard-O (Ablin, Cardoso and Gramfort 2018). It has FastICA's solutions, and converges on real
    /// recordings, where FastICA can crawl or cycle.
    #[default]
    Picard,
    /// FastICA (Hyvärinen 1999) on all sources at once.
    Symmetric,
    /// FastICA on one source after another.
    Deflation,
}

/// Settings for independent component analysis: X = S·Aᵀ + mean, with sources S that are as far from
/// Gaussian as they can be, on either side.
///
/// The report's residual is the largest slope of the contrast under a turn of two sources.
///
/// ```
/// let source = |i: usize| [(i % 5) as f64, f64::from(i % 7 == 0)];
/// let mixing = classical::view::row_major(&[1.0, 2.0, 3.0, 1.0], 2, 2)?;
/// let mixed = classical::Mat::from_fn(700, 2, |i, j| source(i)[j]) * mixing.transpose();
/// let model = classical::Ica::new().fit(&mixed)?;
/// assert!(classical::amari_error(&model.unmixing(), mixing)? < 1e-5 && model.is_identifiable());
/// # Ok::<(), classical::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct Ica {
    components: Option<usize>,
    solver: IcaSolver,
    contrast: Contrast,
    tolerance: f64,
    max_iterations: Option<usize>,
    seed: u64,
}

impl Default for Ica {
    fn default() -> Self {
        let (components, solver, contrast, max_iterations) = Default::default();
        Self {
            components,
            solver,
            contrast,
            tolerance: DEFAULT_TOLERANCE,
            max_iterations,
            seed: DEFAULT_SEED,
        }
    }
}

impl Ica {
    /// As many sources as the data has dimensions.
    pub fn new() -> Self {
        Self::default()
    }

    /// At most this many sources, within the leading principal components.
    pub fn components(self, count: usize) -> Self {
        Self { components: Some(count), ..self }
    }

    /// How the rotation is found.
    pub fn solver(self, solver: IcaSolver) -> Self {
        Self { solver, ..self }
    }

    /// What tells a source from a Gaussian.
    pub fn contrast(self, contrast: Contrast) -> Self {
        Self { contrast, ..self }
    }

    /// The residual at which to stop. The default is 1e-6; below that, the solver works in `f64`.
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    /// Ends after this many steps. Without it, running past 5,000 is an error.
    pub fn max_iterations(self, count: usize) -> Self {
        Self { max_iterations: Some(count), ..self }
    }

    /// The seed of the first rotation.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Fits `data` (samples x channels).
    ///
    /// # Errors
    ///
    /// The data is empty, constant or not finite, a setting is out of range, or the solver does not
    /// converge.
    pub fn fit<T: Real>(&self, data: impl Matrix<T>) -> Result<IcaModel> {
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
    ) -> Result<IcaModel> {
        self.fit_data(Data::new(data.as_mat_ref())?, control)
    }

    fn fit_data(&self, data: Data<'_>, control: &Control<'_>) -> Result<IcaModel> {
        let mut monitor = Monitor::start("ICA", control, self.max_iterations, DEFAULT_ITERATIONS)?;
        let whitening = self.whitening(data)?;
        // The cube's slopes grow with the outliers, and so does their rounding.
        let in_single = check::tolerance(self.tolerance)? >= DEFAULT_TOLERANCE
            && self.contrast != Contrast::Cube;
        let white = White::new(data, &whitening, in_single)?;
        let (rotation, report) = self.rotation(&white, &mut monitor)?;
        monitor.finish(report.clone(), IcaModel::new(whitening, &white, rotation.as_ref(), report))
    }

    fn whitening(&self, data: Data<'_>) -> Result<PcaModel> {
        let pca = Pca::new().whiten(Whitening::Pca).seed(self.seed);
        // Where nothing is cut off, the channels' units must not decide the rank.
        let pca = self.components.into_iter().fold(pca, Pca::components);
        pca.standardize(self.components.is_none_or(|count| count == data.features()))
            .fit_data(data, Control::idle())
    }

    /// A source a row.
    fn rotation(&self, white: &White, monitor: &mut Monitor<'_>) -> Result<(Mat<f64>, Report)> {
        let count = white.sources();
        let start =
            factor::qr(Random::new(self.seed).normal_matrix::<f64>(count, count).as_ref())?.q;
        match self.solver {
            IcaSolver::Picard => {
                picard::solve(white, fixed_point::warm_up(white, start, self)?, self, monitor)
            }
            IcaSolver::Symmetric => fixed_point::symmetric(white, start, self, monitor),
            IcaSolver::Deflation => Ok(fixed_point::deflation(white, start, self, monitor)),
        }
    }
}
