//! Robust PCA: the settings, and the choice of solver.

mod certificate;
mod certified;
mod decomposition;
mod known_rank;
mod precision;
mod problem;
mod published;

use core_linalg::{
    Control, Error, MatRef, Matrix, Missing, Monitor, Real, Result, check, random::DEFAULT_SEED,
};
use serde::{Deserialize, Serialize};

use crate::Path;
pub use decomposition::Decomposition;
use problem::Problem;

/// Real data takes about 60 iterations and the slowest published solver about 1,000.
const DEFAULT_ITERATIONS: usize = 10_000;
const DEFAULT_GAP: f64 = 1e-3;
const DEFAULT_RESIDUAL: f64 = 1e-7;

/// How principal component pursuit is solved.
///
/// All but the default follow Lin, Chen and Ma (2010) and Candès, Li, Ma and Wright (2011), for
/// reproducing their results. They work in `f64` and stop on a residual, which on real data comes
/// before the optimum; the report's gap bounds the shortfall.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum RpcaSolver {
    /// Alternating directions with a balanced penalty, until a duality gap proves the answer.
    #[default]
    Certified,
    /// The exact augmented Lagrange multiplier method: μ from 0.5 / ‖sign D‖₂, times 6.
    ExactAlm,
    /// The inexact augmented Lagrange multiplier method: μ from 1.25 / ‖D‖₂, times 1.5.
    InexactAlm,
    /// Accelerated proximal gradient: μ from ‖D‖₂, times 0.9, down to 1e-9 of that.
    Apg,
    /// Alternating directions with μ fixed at 0.25 / mean|D|.
    Adm,
}

/// Settings for robust principal component analysis.
///
/// Given D (samples x features), principal component pursuit finds
///
/// > the least ‖L‖\* + λ‖S‖₁ such that D = L + S,
///
/// where ‖L‖\* is the sum of the singular values. If D is a low-rank matrix with a minority of its
/// entries changed, by any amount, then L is that matrix (Candès, Li, Ma and Wright 2011).
///
/// The report's `gap` is (objective − a proven lower bound) / ‖L‖\*, or over a hundredth of the
/// objective where that is larger. Its `residual` is the solver's last ‖D − L − S‖ / ‖L‖.
///
/// ```
/// use low_rank::{Mat, Missing, Rpca};
///
/// let mut data = Mat::<f32>::ones(10, 10);
/// data[(1, 2)] = 10.0;
/// data[(3, 7)] = f32::NAN;
///
/// let parts = Rpca::new().missing(Missing::Nan).fit(&data)?;
/// assert!((parts.low_rank()[(3, 7)] - 1.0).abs() < 1e-4);
/// assert!((parts.sparse()[(1, 2)] - 9.0).abs() < 1e-4);
/// # Ok::<(), low_rank::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct Rpca {
    solver: RpcaSolver,
    lambda: Option<f64>,
    rank: Option<usize>,
    noise: Option<f64>,
    missing: Missing,
    tolerance: Option<f64>,
    max_iterations: Option<usize>,
    seed: u64,
}

impl Default for Rpca {
    fn default() -> Self {
        Self::new()
    }
}

impl Rpca {
    /// The default settings, which need no tuning.
    pub fn new() -> Self {
        Self {
            solver: RpcaSolver::Certified,
            lambda: None,
            rank: None,
            noise: None,
            missing: Missing::Reject,
            tolerance: None,
            max_iterations: None,
            seed: DEFAULT_SEED,
        }
    }

    /// The weight of the sparse part; less of it gives a lower rank. It has no unit.
    ///
    /// The default is 1 / √(p · max(samples, features)), where p is the share of observed entries.
    pub fn lambda(self, lambda: f64) -> Self {
        Self { lambda: Some(lambda), ..self }
    }

    /// Fits L of at most this rank by accelerated alternating projections, which is faster.
    ///
    /// S then holds the entries that lie far from L, and small dense noise stays in D − L − S. The
    /// problem is not convex, so the report has no objective or gap.
    pub fn rank(self, rank: usize) -> Self {
        Self { rank: Some(rank), ..self }
    }

    /// The standard deviation σ of dense noise in every entry, which then stays out of L and S.
    ///
    /// This is stable principal component pursuit (Zhou, Li, Wright, Candès and Ma 2010): the least
    /// ‖L‖\* + λ‖S‖₁ + ‖D − L − S‖² / 2ν, with ν = σ√p (√samples + √features).
    pub fn noise(self, sigma: f64) -> Self {
        Self { noise: Some(sigma), ..self }
    }

    /// Whether NaN marks a missing entry. L then fills it in, and S is zero there.
    pub fn missing(self, missing: Missing) -> Self {
        Self { missing, ..self }
    }

    /// One of the published solvers in place of the default.
    pub fn solver(self, solver: RpcaSolver) -> Self {
        Self { solver, ..self }
    }

    /// The gap to reach: 1e-3 by default. Where L can be recovered exactly, the solver then goes on
    /// to a residual 10,000 times smaller.
    ///
    /// For a known rank and the published solvers it is the residual to reach: 1e-7 by default.
    /// The published solvers measure it against ‖D‖. A known rank stops sooner under dense noise.
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance: Some(tolerance), ..self }
    }

    /// Returns the iterate reached after this many iterations. Without it, running past 10,000 is
    /// an error.
    pub fn max_iterations(self, count: usize) -> Self {
        Self { max_iterations: Some(count), ..self }
    }

    /// The seed of the vectors that start the subspace iteration on large matrices.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Splits `data` (samples x features).
    ///
    /// # Errors
    ///
    /// The data is empty or not finite, a whole row or column is missing, a setting is out of range
    /// or does not go with another, or the solver does not converge.
    pub fn fit<T: Real>(&self, data: impl Matrix<T>) -> Result<Decomposition<T>> {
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
    ) -> Result<Decomposition<T>> {
        self.solve(data.as_mat_ref(), None, control)
    }

    /// Splits `data` for each of the `lambdas` in turn. The default solver starts each fit from
    /// the last.
    ///
    /// # Errors
    ///
    /// At once, bad data or a bad λ. For each fit, as for [`fit`](Self::fit).
    pub fn path<'a, T: Real>(
        &self,
        data: &'a impl Matrix<T>,
        lambdas: &[f64],
    ) -> Result<Path<'a, Decomposition<T>>> {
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
    ) -> Result<Path<'a, Decomposition<T>>> {
        let (settings, data, mut warm) = (self.clone(), data.as_mat_ref(), None);
        check::input(data, self.missing)?;
        Path::new(lambdas, move |lambda| {
            settings.clone().lambda(lambda).solve(data, Some(&mut warm), control)
        })
    }

    fn solve<T: Real>(
        &self,
        data: MatRef<'_, T>,
        warm: Option<&mut Option<certified::Warm>>,
        control: &Control<'_>,
    ) -> Result<Decomposition<T>> {
        self.check_combination()?;
        let tolerance = self.tolerance.map(check::tolerance).transpose()?;
        let (gap, residual) =
            (tolerance.unwrap_or(DEFAULT_GAP), tolerance.unwrap_or(DEFAULT_RESIDUAL));
        let mut monitor = Monitor::start("RPCA", control, self.max_iterations, DEFAULT_ITERATIONS)?;
        let problem = Problem::new(data, self)?;

        let solution = match (self.rank, self.solver) {
            (Some(rank), _) => known_rank::solve(&problem, rank, residual, &mut monitor),
            // The published penalties divide by a norm of the data.
            (None, _) if problem.is_zero => certified::solve(&problem, gap, warm, &mut monitor),
            (None, RpcaSolver::Certified) => certified::solve(&problem, gap, warm, &mut monitor),
            (None, RpcaSolver::ExactAlm) => published::exact_alm(&problem, residual, &mut monitor),
            (None, RpcaSolver::InexactAlm) => {
                published::inexact_alm(&problem, residual, &mut monitor)
            }
            (None, RpcaSolver::Apg) => published::apg(&problem, residual, &mut monitor),
            (None, RpcaSolver::Adm) => published::adm(&problem, residual, &mut monitor),
        }?;
        let promised_gap = (self.solver == RpcaSolver::Certified).then_some(gap);
        let parts = Decomposition::assemble(&problem, solution, promised_gap)?;
        monitor.finish(parts.report().clone(), parts)
    }

    /// Refuses settings that the chosen solver would ignore.
    fn check_combination(&self) -> Result<()> {
        const WITH_RANK: &str = "left unset when the rank is given";
        match *self {
            Self { rank: Some(_), lambda: Some(lambda), .. } => {
                Err(Error::parameter("lambda", lambda, WITH_RANK))
            }
            Self { rank: Some(_), noise: Some(noise), .. } => {
                Err(Error::parameter("noise", noise, WITH_RANK))
            }
            Self { solver: RpcaSolver::Certified, .. } | Self { rank: None, noise: None, .. } => {
                Ok(())
            }
            Self { solver, .. } => {
                Err(Error::parameter("solver", solver, "the default when rank or noise is given"))
            }
        }
    }
}
