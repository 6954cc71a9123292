//! Probabilistic PCA of data with gaps: x = W·z + mean + noise, by EM.
//!
//! Each sample has its own posterior, from the rows of W that it observes. Their sums over features
//! and over samples are products with the mask. After each step z is brought back to mean 0 and
//! covariance I (Liu, Rubin and Wu 1998), without which EM crawls when the noise is small.

use std::ops::Range;

use core_linalg::{
    Control, Error, Mat, MatRef, Result, Stop, check,
    factor::{self, Eigen, Svd},
    product::{beside, multiply, scale_columns},
};

use super::{Axes, Keep, Pca, PcaModel, PcaSolver};
use crate::{
    algebra::{inverse, largest, with_ridge},
    blocks::{fold, runs},
    data::Data,
    moments::Summary,
};

/// Over the largest variance. Data of exact rank would otherwise drive the noise to zero.
pub(super) const LEAST_NOISE: f64 = 1e-12;
const DEFAULT_TOLERANCE: f64 = 1e-7;
const DEFAULT_ITERATIONS: usize = 10_000;
const BLOCK: usize = 256;

pub(super) fn fit(settings: &Pca, data: Data<'_>, control: &Control<'_>) -> Result<PcaModel> {
    let (Keep::Count(count), true) = (settings.keep, settings.center) else {
        let valid = "given, and the data centred, when entries are missing";
        return Err(Error::parameter("the number of components", format_args!("unset"), valid));
    };
    let (samples, features) = (data.samples(), data.features());
    check::count("the number of components", count, samples.min(features).max(2) - 1)?;
    let mut problem = settings.problem(observed_summary(data)?, samples)?;
    let framed = data.copy(&problem.frame);

    let start =
        Pca::new().components(count).seed(settings.seed).fit(zero_filled(framed.as_ref()))?;
    let lengths = Vec::from_iter(start.variances().into_iter().map(f64::sqrt));
    let loadings: Mat<f64> = scale_columns(start.axes.view(), &lengths);
    let noise = 0.1 * problem.total / features as f64;
    let mut state =
        State { weights: beside(loadings.as_ref(), Mat::zeros(features, 1).as_ref()), noise };
    let tolerance = settings.tolerance.unwrap_or(DEFAULT_TOLERANCE);
    let mut monitor = settings.monitor(control, DEFAULT_ITERATIONS)?;
    let report = loop {
        let next = state.step(framed.as_ref(), LEAST_NOISE * problem.total)?;
        let residual = (&next.weights - &state.weights).norm_l2() / problem.total.sqrt();
        state = next;
        let budget = monitor.step(residual, tolerance, None);
        if let Some(stop) = (residual <= tolerance).then_some(Stop::Converged).or(budget) {
            break monitor.report(stop, residual);
        }
    };

    let Svd { left, values, .. } = factor::svd(state.loadings())?;
    let unbiased = samples as f64 / problem.freedom();
    let values =
        Vec::from_iter(values.iter().map(|value| (value * value + state.noise) * unbiased));
    problem.total = values.iter().sum::<f64>() + (features - count) as f64 * state.noise * unbiased;
    (0..features)
        .for_each(|j| problem.frame.origin[j] += state.weights[(j, count)] * problem.frame.unit(j));
    let eigen = Eigen { values, vectors: left };
    let axes =
        Axes { eigen, noise: LEAST_NOISE, solver: PcaSolver::Automatic, report: report.clone() };
    monitor.finish(report, PcaModel::new(settings, problem, axes)?)
}

fn observed_summary(data: Data<'_>) -> Result<Summary> {
    let of_feature = |index| {
        let values = (0..data.samples()).map(|i| data.at(i, index)).filter(|value| !value.is_nan());
        let values = Vec::from_iter(values);
        let first = *values.first().ok_or(Error::Unobserved { line: "column", index })?;
        let mean = first + values.iter().map(|x| (x - first) / values.len() as f64).sum::<f64>();
        let unit = largest(values.iter().map(|x| (x - mean).abs())).max(f64::MIN_POSITIVE);
        let squares: f64 = values.iter().map(|x| ((x - mean) / unit).powi(2)).sum();
        Ok((mean, unit * (squares / values.len() as f64).sqrt()))
    };
    let (mean, deviations) = (0..data.features()).map(of_feature).collect::<Result<_>>()?;
    Ok(Summary { weight: data.samples() as f64, mean, deviations, rounding: data.rounding() })
}

fn zero_filled(matrix: MatRef<'_, f64>) -> Mat<f64> {
    Mat::from_fn(matrix.nrows(), matrix.ncols(), |i, j| {
        if matrix[(i, j)].is_nan() { 0.0 } else { matrix[(i, j)] }
    })
}

/// `framed` samples with each gap replaced by its expected value.
pub(super) fn filled(
    mut framed: Mat<f64>,
    loadings: MatRef<'_, f64>,
    noise: f64,
) -> Result<Mat<f64>> {
    let state =
        State { weights: beside(loadings, Mat::zeros(loadings.nrows(), 1).as_ref()), noise };
    let outer = state.outer_products();
    for run in runs(0..framed.nrows(), BLOCK) {
        let means = state.posterior(framed.get(run.clone(), ..), outer.as_ref())?.means;
        let expected = multiply(means.transpose(), state.weights.transpose());
        for j in 0..framed.ncols() {
            let pairs =
                framed.col_as_slice_mut(j)[run.clone()].iter_mut().zip(expected.col_as_slice(j));
            pairs.filter(|pair| pair.0.is_nan()).for_each(|(gap, value)| *gap = *value);
        }
    }
    Ok(framed)
}

struct State {
    /// W, and then the mean.
    weights: Mat<f64>,
    noise: f64,
}

/// Of z with a 1 appended, a sample a column: E[z], and E[z·zᵀ] flattened.
struct Posterior {
    mask: Mat<f64>,
    means: Mat<f64>,
    squares: Mat<f64>,
}

impl State {
    fn loadings(&self) -> MatRef<'_, f64> {
        self.weights.subcols(0, self.weights.ncols() - 1)
    }

    /// Each feature's w·wᵀ, flattened into a column.
    fn outer_products(&self) -> Mat<f64> {
        let (w, k) = (self.loadings(), self.loadings().ncols());
        Mat::from_fn(k * k, w.nrows(), |at, j| w[(j, at % k)] * w[(j, at / k)])
    }

    fn posterior(&self, block: MatRef<'_, f64>, outer: MatRef<'_, f64>) -> Result<Posterior> {
        let ((samples, features), k) = (block.shape(), self.loadings().ncols());
        let mask = Mat::from_fn(samples, features, |i, j| f64::from(!block[(i, j)].is_nan()));
        let offsets = Mat::from_fn(samples, features, |i, j| block[(i, j)] - self.weights[(j, k)]);
        let pulls =
            multiply(self.loadings().transpose(), zero_filled(offsets.as_ref()).transpose());
        let grams = multiply(outer, mask.transpose());
        let (mut means, mut squares) =
            (Mat::ones(k + 1, samples), Mat::zeros((k + 1) * (k + 1), samples));
        for i in 0..samples {
            let gram = MatRef::from_column_major_slice(grams.col_as_slice(i), k, k);
            let inverse = inverse(with_ridge(gram, self.noise).as_ref())?;
            means.get_mut(..k, i..i + 1).copy_from(multiply(inverse.as_ref(), pulls.subcols(i, 1)));
            for (at, square) in squares.col_as_slice_mut(i).iter_mut().enumerate() {
                let (a, b) = (at % (k + 1), at / (k + 1));
                let spread = if a.max(b) < k { self.noise * inverse[(a, b)] } else { 0.0 };
                *square = means[(a, i)] * means[(b, i)] + spread;
            }
        }
        Ok(Posterior { mask, means, squares })
    }

    fn step(&self, framed: MatRef<'_, f64>, least_noise: f64) -> Result<Self> {
        let ((samples, features), side, outer) =
            (framed.shape(), self.weights.ncols(), self.outer_products());
        // For each feature the normal equations and their right side; E[z·zᵀ] over all samples.
        let of_samples = |run: Range<usize>| {
            let block = framed.get(run, ..);
            let Posterior { mask, means, squares } = self.posterior(block, outer.as_ref())?;
            let all = Mat::ones(block.nrows(), 1);
            let pairs = [(&squares, &mask), (&means, &zero_filled(block)), (&squares, &all)];
            Ok(pairs.map(|(left, right)| multiply(left.as_ref(), right.as_ref())))
        };
        let add = |low: Result<[Mat<f64>; 3]>, high: Result<[Mat<f64>; 3]>| {
            let (low, high) = (low?, high?);
            Ok([0, 1, 2].map(|at| &low[at] + &high[at]))
        };
        let [normals, targets, latent] = fold(0..samples, BLOCK, &of_samples, &add)?;

        let (mut weights, mut misfit, mut observed) = (Mat::zeros(features, side), 0.0, 0.0);
        for j in 0..features {
            let normal = MatRef::from_column_major_slice(normals.col_as_slice(j), side, side);
            let solved = multiply(inverse(normal)?.as_ref(), targets.subcols(j, 1));
            let squares = framed.col(j).iter().filter(|x| !x.is_nan()).map(|x| x * x);
            misfit += squares.sum::<f64>()
                - (0..side).map(|a| solved[(a, 0)] * targets[(a, j)]).sum::<f64>();
            observed += normal[(side - 1, side - 1)];
            weights.subrows_mut(j, 1).copy_from(solved.transpose());
        }

        // With the 1 first, the Cholesky factor of E[z·zᵀ] holds the mean and the root of the covariance.
        let moment =
            |a: usize, b: usize| latent[((side - 1 - a) * side + side - 1 - b, 0)] / samples as f64;
        let mut root = Mat::from_fn(side, side, moment);
        if factor::cholesky_in_place(root.as_mut()) {
            weights = multiply(weights.as_ref(), root.reverse_rows().reverse_cols());
        }
        Ok(Self { weights, noise: (misfit / observed).max(least_noise) })
    }
}
