//! Self-expression with an l½ penalty and a graph penalty, by coordinate descent.
//!
//! Each ‖e‖ lies under the parabola ‖e‖²/2ρ + ρ/2, which touches it at ρ = ‖e‖. Under that bound a
//! single coefficient has its best value by half thresholding, so no step raises the objective.

use core_linalg::{
    Control, Matrix, Monitor, Real, Report, Result, Stages, Stop, check,
    prox::half_threshold,
    simd::{add_multiple, dot},
};
use serde::{Deserialize, Serialize};

use super::{Coefficients, Context};
use crate::{
    Graph, Neighbors,
    graph::{by_cosines, entries, sparse_rows},
    neighbors::{Space, search},
    samples::{self, Rows, map_rows, unit_rows},
};

/// Without a given graph, each sample is linked to this many.
const LINKS: usize = 5;
/// Below this an error counts by its parabola, so that an exact fit does not freeze its code.
const SMOOTH: f64 = 0.01;
/// Zero is a local minimum of every coefficient, so the penalty rises over these first sweeps.
const RAMP: usize = 8;
const DEFAULT_SWEEPS: usize = 10_000;

/// Settings for our formulation after Francis, Baburaj and George (2022). For the samples at unit
/// length it finds a local minimum of
///
/// > Σ|Cᵢⱼ|^½ + α·tr(Cᵀ·L·C) + β·Σ‖xᵢ − (C·X)ᵢ‖, with a zero diagonal,
///
/// where L is the Laplacian of a graph whose mean degree is scaled to 1: linked samples get like
/// codes. Each sample is written by its nearest lines alone, so the cost is linear in the samples.
///
/// ```
/// use cluster::{HalfNorm, SubspaceClustering, planted};
///
/// let (samples, truth) = planted::subspaces::<f64>(3, 4, (60, 40), 0.05, 0)?;
/// assert_eq!(SubspaceClustering::new(HalfNorm::new()).clusters(3).fit(&samples)?.labels(), truth);
/// # Ok::<(), cluster::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct HalfNorm {
    alpha: f64,
    beta: f64,
    candidates: usize,
    tolerance: f64,
    max_iterations: Option<usize>,
}

impl Default for HalfNorm {
    fn default() -> Self {
        Self { alpha: 10.0, beta: 20.0, candidates: 24, tolerance: 1e-3, max_iterations: None }
    }
}

impl HalfNorm {
    /// α = 10, β = 20 and 24 candidates.
    pub fn new() -> Self {
        Self::default()
    }

    /// The weight of the graph.
    pub fn alpha(self, alpha: f64) -> Self {
        Self { alpha, ..self }
    }

    /// The weight of the errors.
    pub fn beta(self, beta: f64) -> Self {
        Self { beta, ..self }
    }

    /// The most samples that may write one.
    pub fn candidates(self, count: usize) -> Self {
        Self { candidates: count, ..self }
    }

    /// Stops once a sweep lowers the objective by this share. The default is 0.001.
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    /// Ends after this many sweeps, converged or not.
    pub fn max_iterations(self, count: usize) -> Self {
        Self { max_iterations: Some(count), ..self }
    }

    /// The coefficients of `data` (samples x features) under your own `graph`. The candidates of a
    /// sample are then the nearest lines within two steps of it.
    ///
    /// # Errors
    ///
    /// As for [`Expression::solve`](super::Expression::solve), or the graph has other samples.
    pub fn solve_on<T: Real>(&self, data: impl Matrix<T>, graph: &Graph) -> Result<Coefficients> {
        self.solve_on_with(data, graph, Control::idle())
    }

    /// [`solve_on`](Self::solve_on) with progress, cancellation or a time limit.
    ///
    /// # Errors
    ///
    /// As for `solve_on`.
    pub fn solve_on_with<T: Real>(
        &self,
        data: impl Matrix<T>,
        graph: &Graph,
        control: &Control<'_>,
    ) -> Result<Coefficients> {
        let (rows, stages) = (samples::checked(data.as_mat_ref())?, Stages::start(control));
        check::size("the number of vertices", graph.vertices(), rows.shape().0)?;
        let found = self.solve(&rows, Some(graph), &Context::alone(&stages))?;
        stages.finish(found.report().clone(), |report| Coefficients { report, ..found })
    }

    pub(super) fn solve(
        &self,
        rows: &Rows,
        graph: Option<&Graph>,
        context: &Context<'_>,
    ) -> Result<Coefficients> {
        check::not_negative("alpha", self.alpha)?;
        check::positive("beta", self.beta)?;
        let (tolerance, units) = (check::tolerance(self.tolerance)?, unit_rows(rows));
        let most = check::count("the number of candidates", self.candidates, usize::MAX)?;
        let (graph, candidates) = match graph {
            Some(graph) => {
                (graph.clone(), map_rows(&units, |i| within_two_steps(&units, graph, i, most)))
            }
            None => {
                let found = search(
                    Space::of_lines(&units),
                    &Neighbors::new(most).seed(context.seed),
                    context.stages,
                )?;
                (by_cosines(&found, LINKS, 1.0)?, map_rows(&units, |i| found.of(i).0.to_vec()))
            }
        };
        context.stages.run(0.0..0.9, |control| {
            let mut monitor =
                Monitor::start("the l½ solver", control, self.max_iterations, DEFAULT_SWEEPS)?;
            let (mut state, mut before) =
                (State::new(self, &units, &graph, &candidates), f64::INFINITY);
            let report = loop {
                let share = 0.5_f64.powi(RAMP.saturating_sub(monitor.iterations()) as i32);
                (0..candidates.len()).for_each(|sample| state.improve(sample, share));
                let objective = state.objective();
                let residual = if share < 1.0 { 1.0 } else { (1.0 - objective / before).abs() };
                let budget = monitor.step(residual, tolerance, None);
                if let Some(stop) = (residual <= tolerance).then_some(Stop::Converged).or(budget) {
                    break Report { objective: Some(objective), ..monitor.report(stop, residual) };
                }
                before = if share < 1.0 { f64::INFINITY } else { objective };
            };
            let matrix = sparse_rows(candidates.len(), |i, row| row.extend(state.code(i)))?;
            monitor.finish(report.clone(), Coefficients::listed(matrix, report))
        })
    }
}

fn within_two_steps(units: &Rows, graph: &Graph, sample: usize, most: usize) -> Vec<u32> {
    let mut near = graph.within_two_steps(sample);
    near.sort_by_cached_key(|&other| {
        std::cmp::Reverse(dot(&units[sample], &units[other as usize]).abs().to_bits())
    });
    near.truncate(most);
    near
}

struct State<'a> {
    units: &'a Rows,
    graph: &'a Graph,
    candidates: &'a [Vec<u32>],
    /// α over the mean degree, and β.
    weights: [f64; 2],
    codes: Vec<Vec<f64>>,
    errors: Rows,
    /// Zero between uses.
    scratch: Vec<f64>,
}

impl<'a> State<'a> {
    fn new(
        settings: &HalfNorm,
        units: &'a Rows,
        graph: &'a Graph,
        candidates: &'a [Vec<u32>],
    ) -> Self {
        let degree = graph.weights().values().iter().sum::<f64>() / candidates.len() as f64;
        let weights = [if degree > 0.0 { settings.alpha / degree } else { 0.0 }, settings.beta];
        let codes = candidates.iter().map(|own| vec![0.0; own.len()]).collect();
        Self {
            units,
            graph,
            candidates,
            weights,
            codes,
            errors: units.clone(),
            scratch: vec![0.0; candidates.len()],
        }
    }

    fn code(&self, sample: usize) -> impl Iterator<Item = (u32, f64)> {
        self.candidates[sample].iter().copied().zip(self.codes[sample].iter().copied())
    }

    /// The sample's degree, and at each of its candidates the weighted sum of its neighbours' codes.
    fn pulls(&mut self, sample: usize) -> (f64, Vec<f64>) {
        let (mut sums, mut degree) = (std::mem::take(&mut self.scratch), 0.0);
        let links =
            || entries(self.graph.weights(), sample).filter(|link| link.0 as usize != sample);
        for (other, weight) in links() {
            self.code(other as usize).for_each(|(at, value)| sums[at as usize] += weight * value);
            degree += weight;
        }
        let pulls = self.candidates[sample].iter().map(|&at| sums[at as usize]).collect();
        links()
            .flat_map(|link| &self.candidates[link.0 as usize])
            .for_each(|&at| sums[at as usize] = 0.0);
        self.scratch = sums;
        (degree, pulls)
    }

    /// One pass over a sample's coefficients, with this `share` of the penalty.
    fn improve(&mut self, sample: usize, share: f64) {
        let ((degree, pulls), [alpha, beta]) = (self.pulls(sample), self.weights);
        let error = &mut self.errors[sample];
        let fit = beta / dot(error, error).sqrt().max(SMOOTH);
        let curvature = fit + 2.0 * alpha * degree;
        for ((value, &other), pull) in
            self.codes[sample].iter_mut().zip(&self.candidates[sample]).zip(pulls)
        {
            let atom = &self.units[other as usize];
            let mut best = [(fit * (*value + dot(error, atom)) + 2.0 * alpha * pull) / curvature];
            half_threshold(&mut best, share / curvature);
            if best[0] != *value {
                add_multiple(error, *value - best[0], atom);
                *value = best[0];
            }
        }
    }

    fn objective(&mut self) -> f64 {
        let ([alpha, beta], samples) = (self.weights, self.candidates.len());
        let of_sample = |sample| {
            let ((degree, pulls), square) =
                (self.pulls(sample), dot(&self.errors[sample], &self.errors[sample]));
            let terms = self.codes[sample]
                .iter()
                .zip(pulls)
                .map(|(c, pull)| c.abs().sqrt() + alpha * c * (degree * c - pull));
            let touch = square.sqrt().max(SMOOTH);
            terms.sum::<f64>() + 0.5 * beta * (square / touch + touch)
        };
        (0..samples).map(of_sample).sum()
    }
}
