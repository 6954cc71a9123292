//! Picard-O: L-BFGS over rotations, preconditioned by the Hessian that independent sources have.
//!
//! It minimises Σ sᵢ·mean G(yᵢ), where the sign sᵢ says on which side of the Gaussian a source lies.

use std::collections::VecDeque;

use core_linalg::{Mat, MatRef, Monitor, Report, Result, Stop, faer::Scale};

use super::{Contrast, Ica, statistics::White};
use crate::algebra::{inverse, times, with_ridge};

const MEMORY: usize = 10;
/// Pairs of nearly Gaussian sources have no curvature of their own.
const LEAST_CURVATURE: f64 = 0.01;
/// The longest turn of a step, in radians. Up to it the slopes at both ends tell the change.
const LONGEST_TURN: f64 = 0.4;
const HALVINGS: usize = 10;
/// After this many steps the signs stay, since those of Gaussian sources could flip for ever.
const SIGNS_SETTLE: usize = 100;

struct Point {
    unmixing: Mat<f64>,
    products: Mat<f64>,
    excess: Vec<f64>,
}

impl Point {
    fn at(unmixing: Mat<f64>, white: &White, contrast: Contrast) -> Self {
        let statistics = white.statistics(unmixing.as_ref(), contrast);
        let products = statistics.products(unmixing.as_ref());
        Self { excess: statistics.excess(products.as_ref()), products, unmixing }
    }

    /// A step, and the point that it leads to.
    fn search(
        &self,
        mut step: Mat<f64>,
        signs: &[f64],
        white: &White,
        contrast: Contrast,
    ) -> Result<(Mat<f64>, Self)> {
        let longest = crate::algebra::largest(step.col_iter().map(|column| column.norm_l2()));
        step *= Scale((LONGEST_TURN / longest).min(1.0));
        let slope =
            |point: &Self, step: &Mat<f64>| inner(&gradient(point.products.as_ref(), signs), step);
        let mut halvings = 0;
        loop {
            let next = Self::at(times(cayley(&step)?, &self.unmixing), white, contrast);
            // The change in the contrast itself would drown in rounding long before the slopes do.
            if slope(&next, &step) <= -0.8 * slope(self, &step) || halvings == HALVINGS {
                return Ok((step, next));
            }
            (step, halvings) = (step * Scale(0.5), halvings + 1);
        }
    }
}

pub(super) fn solve(
    white: &White,
    start: Mat<f64>,
    settings: &Ica,
    monitor: &mut Monitor<'_>,
) -> Result<(Mat<f64>, Report)> {
    let mut point = Point::at(start, white, settings.contrast);
    let (mut memory, mut signs) = (VecDeque::new(), Vec::new());
    loop {
        let sides = Vec::from_iter(point.excess.iter().map(|excess| excess.signum()));
        if sides != signs && monitor.iterations() < SIGNS_SETTLE {
            (memory, signs) = (VecDeque::new(), sides);
        }
        let slopes = gradient(point.products.as_ref(), &signs);
        let residual = slopes.norm_max();
        let budget = monitor.step(residual, settings.tolerance, None);
        if let Some(stop) = (residual <= settings.tolerance).then_some(Stop::Converged).or(budget) {
            return Ok((point.unmixing, monitor.report(stop, residual)));
        }
        let step;
        (step, point) = point.search(
            direction(&slopes, &point.excess, &memory),
            &signs,
            white,
            settings.contrast,
        )?;
        let change = gradient(point.products.as_ref(), &signs) - slopes;
        if inner(&step, &change) > 0.0 {
            memory.push_front((step, change));
            memory.truncate(MEMORY);
        }
    }
}

/// The skew part of the `products`, each row times the sign of its entry of `sides`.
pub(super) fn gradient(products: MatRef<'_, f64>, sides: &[f64]) -> Mat<f64> {
    let signed = |i: usize, j| sides[i].signum() * products[(i, j)];
    Mat::from_fn(sides.len(), sides.len(), |i, j| 0.5 * (signed(i, j) - signed(j, i)))
}

/// The two loops of L-BFGS. `memory` has steps with their changes of gradient, the newest first.
fn direction(
    gradient: &Mat<f64>,
    excess: &[f64],
    memory: &VecDeque<(Mat<f64>, Mat<f64>)>,
) -> Mat<f64> {
    let (mut rest, mut shares) = (-gradient, Vec::new());
    for (step, change) in memory {
        shares.push(inner(step, &rest) / inner(step, change));
        rest -= change * Scale(shares[shares.len() - 1]);
    }
    let curvature =
        |i: usize, j: usize| (0.5 * (excess[i].abs() + excess[j].abs())).max(LEAST_CURVATURE);
    let mut direction =
        Mat::from_fn(excess.len(), excess.len(), |i, j| rest[(i, j)] / curvature(i, j));
    for ((step, change), share) in memory.iter().zip(shares).rev() {
        direction += step * Scale(share - inner(change, &direction) / inner(step, change));
    }
    direction
}

fn inner(a: &Mat<f64>, b: &Mat<f64>) -> f64 {
    (0..a.ncols())
        .flat_map(|j| a.col_as_slice(j).iter().zip(b.col_as_slice(j)))
        .map(|(a, b)| a * b)
        .sum()
}

/// The rotation (I − S/2)⁻¹·(I + S/2) for a skew `step` S.
fn cayley(step: &Mat<f64>) -> Result<Mat<f64>> {
    let half = with_ridge((step * Scale(0.5)).as_ref(), 1.0);
    Ok(times(inverse(times(half.transpose(), &half).as_ref())?, times(&half, &half)))
}
