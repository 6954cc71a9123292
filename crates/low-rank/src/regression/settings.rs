//! The settings that the three methods share, and the choice of solver.

use core_linalg::{
    Control, Error, MatRef, Missing, Monitor, Real, Result, Stop, check, random::DEFAULT_SEED,
};
use serde::{Deserialize, Serialize};

use super::{
    Dictionary, ErrorModel, Fit, Problem, closed,
    driver::{self, Warm},
    lambda, published,
};
use crate::Path;

/// Real data takes 10 to 100 iterations, and the published schedule about 300.
const DEFAULT_ITERATIONS: usize = 5_000;
/// The papers' bound on each entry of the residuals.
const PUBLISHED_RESIDUAL: f64 = 1e-8;

/// How LRR or IRPCA is solved.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum LrrSolver {
    /// Alternating directions with balanced penalties, until a duality gap proves the answer.
    #[default]
    Certified,
    /// The papers' inexact augmented Lagrange multiplier method, for reproducing their results: μ
    /// from 1e-6, times 1.1, up to 1e10, until no entry of a residual exceeds 1e-8.
    ///
    /// Those constants assume entries near 1. It stops short of the optimum; the report's gap
    /// bounds the shortfall.
    InexactAlm,
}

/// The settings that all three methods have.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Settings {
    pub(crate) solver: LrrSolver,
    pub(crate) lambda: Option<f64>,
    pub(crate) tolerance: Option<f64>,
    pub(crate) max_iterations: Option<usize>,
    pub(crate) seed: u64,
}

impl Default for Settings {
    fn default() -> Self {
        let (solver, seed) = (LrrSolver::Certified, DEFAULT_SEED);
        Self { solver, lambda: None, tolerance: None, max_iterations: None, seed }
    }
}

/// The builder methods that mean the same for every type with a `settings` field.
macro_rules! common_settings {
    () => {
        /// Returns the iterate reached after this many iterations. Without it, running past 5,000
        /// is an error.
        pub fn max_iterations(mut self, count: usize) -> Self {
            self.settings.max_iterations = Some(count);
            self
        }

        /// The seed of the vectors that widen the subspace iteration on large matrices.
        pub fn seed(mut self, seed: u64) -> Self {
            self.settings.seed = seed;
            self
        }
    };
}

pub(crate) use common_settings;

impl Settings {
    /// Poses a problem, solves it, and gives the `result` of the fit.
    pub(crate) fn fit<'a, T: Real, R: Send + Sync + 'static>(
        &self,
        method: &'static str,
        control: &Control<'_>,
        pose: impl FnOnce() -> Result<Problem<'a, T>>,
        result: fn(Fit<T>) -> R,
    ) -> Result<R> {
        let mut monitor = self.start(method, control)?;
        let fit = self.solve(&pose()?, None, &mut monitor)?;
        monitor.finish(fit.report.clone(), result(fit))
    }

    /// The same for each of the `lambdas`.
    pub(crate) fn path<'a, T: Real, R: Send + Sync + 'static>(
        self,
        method: &'static str,
        control: &'a Control<'a>,
        problem: Problem<'a, T>,
        lambdas: &[f64],
        result: fn(Fit<T>) -> R,
    ) -> Result<Path<'a, R>> {
        let mut warm = None;
        Path::new(lambdas, move |lambda| {
            let settings = Self { lambda: Some(lambda), ..self };
            let mut monitor = settings.start(method, control)?;
            let fit = settings.solve(&problem, Some(&mut warm), &mut monitor)?;
            monitor.finish(fit.report.clone(), result(fit))
        })
    }

    /// Checks the settings and starts the clock.
    fn start<'a>(&self, method: &'static str, control: &'a Control<'a>) -> Result<Monitor<'a>> {
        self.lambda.map(|lambda| check::positive("lambda", lambda)).transpose()?;
        self.tolerance.map(check::tolerance).transpose()?;
        Monitor::start(method, control, self.max_iterations, DEFAULT_ITERATIONS)
    }

    /// Solves `problem`, from where `warm` left off and back into it, if it is given.
    fn solve<T: Real>(
        &self,
        problem: &Problem<'_, T>,
        warm: Option<&mut Option<Warm>>,
        monitor: &mut Monitor<'_>,
    ) -> Result<Fit<T>> {
        let stated = match (problem.errors, self.lambda) {
            (ErrorModel::None, Some(lambda)) => {
                return Err(Error::parameter("lambda", lambda, "left unset for clean data"));
            }
            (ErrorModel::None, None) => None,
            (_, given) => Some(given.map_or_else(|| lambda::default(problem), Ok)?),
        };
        let lambda = stated.map_or(f64::INFINITY, |stated| problem.inner_lambda(stated));
        let gap = self.tolerance.unwrap_or(problem.errors.default_gap());
        let is_published = self.solver == LrrSolver::InexactAlm && problem.rank() > 0;

        let solution = if let Some(stated) = stated.filter(|_| is_published) {
            let residual = self.tolerance.unwrap_or(PUBLISHED_RESIDUAL);
            published::solve(problem, stated, residual, monitor)?
        } else if let Some(solution) = closed::solve(problem, lambda, monitor)? {
            solution
        } else {
            driver::solve(problem, lambda, gap, self.seed, warm, monitor)?
        };
        let mut fit = Fit::assemble(problem, solution, stated)?;
        if !is_published && fit.report.converged() && fit.report.gap.is_some_and(|own| own > gap) {
            fit.report.stop = Stop::Stalled;
        }
        Ok(fit)
    }
}

impl Dictionary {
    /// The shortest coefficients that come nearest to each row of `samples`.
    pub(crate) fn represent<T: Real>(self, samples: MatRef<'_, T>) -> Result<Fit<T>> {
        check::size("the number of features", samples.ncols(), self.svd.left.view().nrows())?;
        check::input(samples, Missing::Reject)?;
        let pose = || Ok(Problem::on_dictionary(samples.transpose(), self, None, ErrorModel::None));
        Settings::default().fit("projection", Control::idle(), pose, |fit| fit)
    }
}
