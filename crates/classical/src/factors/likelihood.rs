//! The likelihood with the loadings solved for (Jöreskog 1967), and Fisher scoring on it.
//!
//! For x = log Ψ, let θ and U be the leading eigenpairs of Ψ^-½·R·Ψ^-½. The best loadings are
//! Ψ^½·U·(θ − 1)^½, and twice the negative log-likelihood is Σ(xⱼ + 1/Ψⱼ) + Σ(log θ − θ + 1). Its
//! expected Hessian is P∘P with P = I − U·Uᵀ. EM takes thousands of steps where this takes tens.

use core_linalg::{
    Mat, MatRef, Monitor, Report, Result, Stop,
    factor::Eigen,
    product::{multiply, scale_columns},
};

use crate::{
    algebra::{largest, weigh},
    lanczos::Lanczos,
};

/// The least share of noise in a feature, and the share up to which it counts as none.
const LEAST_NOISE: f64 = 1e-6;
pub(super) const BOUNDARY: f64 = 1e-4;
/// The most that a log Ψ moves in a step.
const LONGEST_STEP: f64 = 2.0;
const HALVINGS: usize = 30;
const CONJUGATE_STEPS: usize = 50;

pub(super) struct Point {
    logs: Vec<f64>,
    eigen: Eigen<f64>,
    /// θ − 1 for each factor, or 0.
    strengths: Vec<f64>,
    pub(super) value: f64,
    gradient: Vec<f64>,
}

pub(super) fn maximize(
    correlations: MatRef<'_, f64>,
    count: usize,
    tolerance: f64,
    monitor: &mut Monitor<'_>,
) -> Result<(Point, Report)> {
    let mut point = Point::at(vec![0.5_f64.ln(); correlations.nrows()], correlations, count, None)?;
    loop {
        let next = point.improved(correlations)?;
        let is_stuck = next.is_none();
        point = next.unwrap_or(point);
        let residual = 0.5 * largest(point.free().map(|j| point.gradient[j].abs()));
        let budget = monitor.step(residual, tolerance, None);
        let ending = (residual <= tolerance)
            .then_some(Stop::Converged)
            .or(is_stuck.then_some(Stop::Stalled));
        if let Some(stop) = ending.or(budget) {
            let rank = Some(point.factors().ncols());
            return Ok((point, Report { rank, ..monitor.report(stop, residual) }));
        }
    }
}

impl Point {
    fn at(
        logs: Vec<f64>,
        correlations: MatRef<'_, f64>,
        count: usize,
        start: Option<&Mat<f64>>,
    ) -> Result<Self> {
        let scales = Vec::from_iter(logs.iter().map(|log| (-0.5 * log).exp()));
        let scaled = |i, j| correlations[(i, j)] * (scales[i] * scales[j]);
        let scaled = Mat::from_fn(scales.len(), scales.len(), scaled);
        let eigen = Lanczos::exact(count).of_dense(scaled.as_ref(), start)?;
        let strengths =
            Vec::from_iter(eigen.values[..count].iter().map(|theta| (theta - 1.0).max(0.0)));
        let own = |j: usize| correlations[(j, j)] * scales[j] * scales[j];
        let value = (0..logs.len()).map(|j| logs[j] + own(j)).sum::<f64>()
            + strengths.iter().map(|strength| strength.ln_1p() - strength).sum::<f64>();
        let shared = |j| {
            strengths.iter().zip(eigen.vectors.row(j).iter()).map(|(s, u)| s * u * u).sum::<f64>()
        };
        let gradient = (0..logs.len()).map(|j| 1.0 - own(j) + shared(j)).collect();
        Ok(Self { logs, eigen, strengths, value, gradient })
    }

    /// The features that their bound does not hold.
    fn free(&self) -> impl Iterator<Item = usize> {
        (0..self.logs.len()).filter(|&j| self.logs[j] > LEAST_NOISE.ln() || self.gradient[j] < 0.0)
    }

    /// U, for the factors that have any strength.
    fn factors(&self) -> MatRef<'_, f64> {
        self.eigen
            .vectors
            .subcols(0, self.strengths.iter().filter(|&&strength| strength > 0.0).count())
    }

    fn improved(&self, correlations: MatRef<'_, f64>) -> Result<Option<Self>> {
        let rounding = 64.0 * f64::EPSILON * self.logs.iter().map(|log| (-log).exp()).sum::<f64>();
        let direction = self.direction();
        for length in (0..HALVINGS).map(|halvings| 0.5_f64.powi(halvings as i32)) {
            let moved = |(log, step): (&f64, &f64)| {
                (log + (length * step).clamp(-LONGEST_STEP, LONGEST_STEP)).max(LEAST_NOISE.ln())
            };
            let logs = self.logs.iter().zip(&direction).map(moved).collect();
            let next =
                Self::at(logs, correlations, self.strengths.len(), Some(&self.eigen.vectors))?;
            if next.value <= self.value + rounding {
                return Ok(Some(next));
            }
        }
        Ok(None)
    }

    /// Solves (P∘P + diag|g|)·step = −g by conjugate gradients. The second term is the curvature
    /// that is left as a Ψ runs to zero.
    fn direction(&self) -> Vec<f64> {
        let (u, size) = (self.factors(), self.logs.len());
        let leverages = Vec::from_iter(u.row_iter().map(|row| row.squared_norm_l2()));
        let damping = |j: usize| self.gradient[j].abs() + 1e-12;
        let mut inverses = vec![0.0; size];
        self.free().for_each(|j| inverses[j] = ((1.0 - leverages[j]).powi(2) + damping(j)).recip());
        let curvature = |v: &[f64]| {
            let weighted: Mat<f64> = scale_columns(u.transpose(), v);
            let mixed = multiply(u, multiply(weighted.as_ref(), u).as_ref());
            let shared =
                |j| mixed.row(j).iter().zip(u.row(j).iter()).map(|(a, b)| a * b).sum::<f64>();
            Vec::from_iter(
                (0..size).map(|j| (1.0 - 2.0 * leverages[j] + damping(j)) * v[j] + shared(j)),
            )
        };

        let (mut step, mut search) = (vec![0.0; size], vec![0.0; size]);
        let mut rest = Vec::from_iter(self.gradient.iter().map(|slope| -slope));
        let energy_of =
            |rest: &[f64]| rest.iter().zip(&inverses).map(|(r, m)| r * r * m).sum::<f64>();
        let (first, mut before) = (energy_of(&rest), f64::INFINITY);
        for _ in 0..CONJUGATE_STEPS {
            let energy = energy_of(&rest);
            (0..size).for_each(|j| search[j] = rest[j] * inverses[j] + energy / before * search[j]);
            let image = curvature(&search);
            let bend: f64 = search.iter().zip(&image).map(|(a, b)| a * b).sum();
            if energy <= 1e-6 * first || bend <= 0.0 {
                break;
            }
            for j in 0..size {
                step[j] += energy / bend * search[j];
                rest[j] -= energy / bend * image[j];
            }
            before = energy;
        }
        step
    }

    pub(super) fn uniquenesses(&self) -> Vec<f64> {
        self.logs.iter().map(|log| log.exp()).collect()
    }

    /// Features x factors.
    pub(super) fn loadings(&self) -> Mat<f64> {
        self.scaled(0.5, f64::sqrt)
    }

    /// Ψ⁻¹·Λ·(I + Λᵀ·Ψ⁻¹·Λ)⁻¹, which gives the expected factors.
    pub(super) fn score_weights(&self) -> Mat<f64> {
        self.scaled(-0.5, |strength| strength.sqrt() / (1.0 + strength))
    }

    fn scaled(&self, power: f64, length: fn(f64) -> f64) -> Mat<f64> {
        let lengths = Vec::from_iter(self.strengths.iter().copied().map(length));
        let mut vectors = scale_columns(self.eigen.vectors.as_ref(), &lengths);
        weigh(vectors.as_mut(), &Vec::from_iter(self.logs.iter().map(|log| (power * log).exp())));
        vectors
    }
}
