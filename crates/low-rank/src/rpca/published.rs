//! The four published solvers, with their papers' schedules and stopping rules.
//!
//! They share the default solver's thresholding and certificate, but keep L, S and Y as whole
//! matrices, so that each reads like its paper. See Lin, Chen and Ma (2010), algorithms 2, 4 and 5,
//! and Candès, Li, Ma and Wright (2011), algorithm 1.

use std::ops::Range;

use core_linalg::{
    MatRef, Monitor, PartialSvd, Real, Result, Stop, panel, prox,
    threshold::{Accuracy, Rule, Thresholder},
};
use rayon::prelude::*;

use super::{
    certificate::Certificate, decomposition::Solution, precision::Sizes, problem::Problem,
};

pub(super) fn inexact_alm<T: Real>(
    problem: &Problem<'_, T>,
    tolerance: f64,
    monitor: &mut Monitor<'_>,
) -> Result<Solution<T>> {
    let mut steps = Steps::new(problem);
    let first = 1.25 / steps.start_multiplier(|data| data)?;
    steps.alternate(first, |mu| (1.5 * mu).min(1e7 * first), tolerance, monitor)
}

pub(super) fn adm<T: Real>(
    problem: &Problem<'_, T>,
    tolerance: f64,
    monitor: &mut Monitor<'_>,
) -> Result<Solution<T>> {
    let steps = Steps::new(problem);
    let mu = 0.25 * problem.observed as f64 / steps.sum(|i| steps.data[i].abs());
    steps.alternate(mu, |mu| mu, tolerance, monitor)
}

pub(super) fn exact_alm<T: Real>(
    problem: &Problem<'_, T>,
    tolerance: f64,
    monitor: &mut Monitor<'_>,
) -> Result<Solution<T>> {
    let mut steps = Steps::new(problem);
    let sign = |data: f64| if data == 0.0 { 0.0 } else { data.signum() };
    // The paper's μ is a constant in the caller's unit.
    let mut mu = 0.5 / steps.start_multiplier(sign)? * problem.unit.clamp(1e-50, 1e50);
    loop {
        let moved = steps.minimise_lagrangian(mu)?;
        let residual = steps.residual();
        let budget = steps.record(monitor, residual.max(moved / 10.0), tolerance);
        let solved = moved < 10.0 * tolerance;
        if solved {
            steps.update_multiplier(mu);
            mu *= 6.0;
        }
        if let Some(stop) = (solved && residual < tolerance).then_some(Stop::Converged).or(budget) {
            return steps.finish(stop, monitor);
        }
    }
}

pub(super) fn apg<T: Real>(
    problem: &Problem<'_, T>,
    tolerance: f64,
    monitor: &mut Monitor<'_>,
) -> Result<Solution<T>> {
    let mut steps = Steps::new(problem);
    let first = steps.spectral_norm(&steps.data)?;
    let (mut mu, mut t, mut momentum) = (first, 1.0_f64, 0.0);
    loop {
        let Steps { data, low_rank, sparse, old_low_rank, old_sparse, .. } = &steps;
        let ahead =
            |now: &[f64], old: &[f64]| steps.matrix(|i| now[i] + momentum * (now[i] - old[i]));
        let (l, s) = (ahead(low_rank, old_low_rank), ahead(sparse, old_sparse));
        let descend = |part: &[f64]| steps.matrix(|i| part[i] - 0.5 * (l[i] + s[i] - data[i]));
        let (low_rank_target, sparse_target) = (descend(&l), descend(&s));
        steps.shrink_singular_values(&low_rank_target, mu / 2.0)?;
        steps.shrink_entries(sparse_target, problem.lambda * mu / 2.0);

        // A subgradient of the objective is ±(ΔL − ΔS), for steps from the extrapolated point.
        let Steps { low_rank, sparse, .. } = &steps;
        let slope = steps.norm(|i| (l[i] - low_rank[i]) - (s[i] - sparse[i]));
        let size = steps.norm(|i| low_rank[i]).hypot(steps.norm(|i| sparse[i]));
        // The authors stop on that alone, which can happen while a large μ still biases L.
        let stationarity = f64::max(slope / (2.0_f64.sqrt() * size), steps.residual() / 10.0);
        let budget = steps.record(monitor, stationarity, tolerance);
        if let Some(stop) = (stationarity <= tolerance).then_some(Stop::Converged).or(budget) {
            steps.update_multiplier(mu.recip());
            return steps.finish(stop, monitor);
        }
        let next_t = (1.0 + (1.0 + 4.0 * t * t).sqrt()) / 2.0;
        (momentum, t, mu) = ((t - 1.0) / next_t, next_t, (0.9 * mu).max(1e-9 * first));
    }
}

/// The iterates, column by column, and the steps that all four solvers are made of.
struct Steps<'a, T> {
    problem: &'a Problem<'a, T>,
    /// D with zeros at the `missing` entries, where S is free.
    data: Vec<f64>,
    missing: Vec<usize>,
    data_norm: f64,
    low_rank: Vec<f64>,
    sparse: Vec<f64>,
    old_low_rank: Vec<f64>,
    old_sparse: Vec<f64>,
    multiplier: Vec<f64>,
    thresholder: Thresholder<f64>,
}

impl<'a, T: Real> Steps<'a, T> {
    fn new(problem: &'a Problem<'a, T>) -> Self {
        let mut data: Vec<f64> = problem.working_copy();
        let missing: Vec<usize> = (0..data.len()).filter(|&i| data[i].is_nan()).collect();
        missing.iter().for_each(|&i| data[i] = 0.0);
        let [low_rank, sparse, old_low_rank, old_sparse, multiplier] =
            std::array::from_fn(|_| panel::zeros(data.len()));
        let data_norm = MatRef::from_column_major_slice(&data, data.len(), 1).norm_l2();
        let thresholder =
            Thresholder::new(problem.rows(), problem.columns(), Accuracy::Exact, problem.seed);
        Self {
            problem,
            data,
            missing,
            data_norm,
            low_rank,
            sparse,
            old_low_rank,
            old_sparse,
            multiplier,
            thresholder,
        }
    }

    /// Y = X / max(‖X‖₂, ‖X‖∞ / λ) for X = `shape`(D). Returns ‖X‖₂.
    fn start_multiplier(&mut self, shape: impl Fn(f64) -> f64 + Sync) -> Result<f64> {
        let start = self.matrix(|i| shape(self.data[i]));
        let norm = self.spectral_norm(&start)?;
        let largest = start.iter().fold(0.0, |largest, value| value.abs().max(largest));
        self.multiplier = self.matrix(|i| start[i] / norm.max(largest / self.problem.lambda));
        Ok(norm)
    }

    /// One step in L, one in S and one in Y, until D = L + S.
    fn alternate(
        mut self,
        mut mu: f64,
        next: impl Fn(f64) -> f64,
        tolerance: f64,
        monitor: &mut Monitor<'_>,
    ) -> Result<Solution<T>> {
        loop {
            self.minimise_lagrangian(mu)?;
            self.update_multiplier(mu);
            let residual = self.residual();
            let budget = self.record(monitor, residual, tolerance);
            if let Some(stop) = (residual < tolerance).then_some(Stop::Converged).or(budget) {
                return self.finish(stop, monitor);
            }
            mu = next(mu);
        }
    }

    /// Minimises the augmented Lagrangian in L and then in S. Returns the larger step over ‖D‖.
    fn minimise_lagrangian(&mut self, mu: f64) -> Result<f64> {
        let target = self.matrix(|i| self.data[i] - self.sparse[i] + self.multiplier[i] / mu);
        self.shrink_singular_values(&target, mu.recip())?;
        let target = self.matrix(|i| self.data[i] - self.low_rank[i] + self.multiplier[i] / mu);
        self.shrink_entries(target, self.problem.lambda / mu);
        let step = |new: &[f64], old: &[f64]| self.norm(|i| new[i] - old[i]) / self.data_norm;
        Ok(step(&self.low_rank, &self.old_low_rank).max(step(&self.sparse, &self.old_sparse)))
    }

    fn shrink_singular_values(&mut self, target: &[f64], threshold: f64) -> Result<()> {
        let fill = |entries: Range<usize>, out: &mut [f64]| out.copy_from_slice(&target[entries]);
        self.thresholder.solve(Rule::Shrink(threshold), fill)?;
        std::mem::swap(&mut self.low_rank, &mut self.old_low_rank);
        self.thresholder.expand_into(&mut self.low_rank, fill)?;
        Ok(())
    }

    fn shrink_entries(&mut self, mut target: Vec<f64>, threshold: f64) {
        let free: Vec<f64> = self.missing.iter().map(|&i| target[i]).collect();
        panel::map(&mut target, 1, |_, values| prox::soft_threshold(values, threshold));
        self.missing.iter().zip(free).for_each(|(&i, value)| target[i] = value);
        self.old_sparse = std::mem::replace(&mut self.sparse, target);
    }

    fn update_multiplier(&mut self, mu: f64) {
        self.multiplier = self.matrix(|i| self.multiplier[i] + mu * self.shortfall(i));
    }

    fn shortfall(&self, i: usize) -> f64 {
        self.data[i] - self.low_rank[i] - self.sparse[i]
    }

    /// ‖D − L − S‖ / ‖D‖.
    fn residual(&self) -> f64 {
        self.norm(|i| self.shortfall(i)) / self.data_norm
    }

    fn record(&self, monitor: &mut Monitor<'_>, residual: f64, tolerance: f64) -> Option<Stop> {
        monitor.step(residual, tolerance, Some(self.thresholder.values().len()))
    }

    fn finish(self, stop: Stop, monitor: &Monitor<'_>) -> Result<Solution<T>> {
        let residual =
            Sizes::of(self.thresholder.values()).relative(self.residual() * self.data_norm);
        let (problem, report) = (self.problem, monitor.report(stop, residual));
        let mut relative = self.matrix(|i| (self.multiplier[i] / problem.lambda).clamp(-1.0, 1.0));
        self.missing.iter().for_each(|&i| relative[i] = 0.0);
        let mut certificate = Certificate::new(problem)?;
        certificate.improve(
            problem,
            |entries, out| out.copy_from_slice(&relative[entries]),
            None,
        )?;

        let outside_support = (0..self.data.len()).filter(|&i| self.sparse[i] == 0.0);
        let cut =
            outside_support.fold(0.0, |cut, i| self.shortfall(i).abs().max(cut)) * (1.0 + 1e-3);
        let (factors, buffers) = (self.thresholder.into_factors()?, [self.low_rank, self.sparse]);
        Ok(Solution { factors, buffers, cut, certificate: Some(certificate), report }.cast())
    }

    fn spectral_norm(&self, values: &[f64]) -> Result<f64> {
        let matrix =
            MatRef::from_column_major_slice(values, self.problem.rows(), self.problem.columns());
        Ok(PartialSvd::new(1).tolerance(1e-5).seed(self.problem.seed).solve(&matrix)?.0.values[0])
    }

    fn matrix(&self, entry: impl Fn(usize) -> f64 + Sync + Send) -> Vec<f64> {
        (0..self.data.len()).into_par_iter().with_min_len(panel::length(1)).map(entry).collect()
    }

    fn sum(&self, term: impl Fn(usize) -> f64 + Sync) -> f64 {
        let parts = panel::ranges(1, self.data.len()).map(|range| range.map(&term).sum::<f64>());
        parts.collect::<Vec<_>>().iter().sum()
    }

    fn norm(&self, entry: impl Fn(usize) -> f64 + Sync) -> f64 {
        self.sum(|i| entry(i).powi(2)).sqrt()
    }
}
