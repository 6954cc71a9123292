//! A few components of a large matrix, which is centred only inside the products.

use core_linalg::{Control, Either, Error, Mat, MatRef, Operator, Real, Result, Sparse, Stages};

use super::{Axes, Keep, Pca, PcaModel, PcaSolver, Problem};
use crate::{
    algebra::{largest, times_narrow, weigh},
    data::Data,
    frame::Frame,
    lanczos::{DEFAULT_ITERATIONS, Lanczos},
    moments::Summary,
};

/// With a larger mean square over the variance, or a unit beyond the second figure, products of the
/// raw data would lose digits or range. It is then copied.
const RAW_LIMITS: (f64, f64) = (100.0, 1e10);
/// The components that are first tried for a share of the variance.
const FIRST_COUNT: usize = 28;

type Product<'a> = &'a (dyn Fn(MatRef<'_, f64>) -> Mat<f64> + Sync);

pub(super) fn of_dense(
    settings: &Pca,
    (data, roots): (Data<'_>, Option<&[f64]>),
    problem: &Problem,
    in_single: bool,
    stages: &Stages<'_>,
) -> Result<Axes> {
    fn run<T: Real>(
        matrix: MatRef<'_, T>,
        solve: impl Fn([Product<'_>; 2], f64) -> Result<Axes>,
    ) -> Result<Axes> {
        solve(
            [&|block| times_narrow(matrix, block), &|block| {
                times_narrow(matrix.transpose(), block)
            }],
            T::EPS,
        )
    }

    let (Problem { summary, frame, .. }, features) = (problem, data.features());
    let raw: f64 = (0..features).map(|j| summary.square(frame, j, 0.0)).sum();
    let range = largest(frame.factors.iter().filter(|&&f| f > 0.0).map(|f| f.max(f.recip())));
    let is_tame = raw <= RAW_LIMITS.0 * problem.total && range <= RAW_LIMITS.1;
    let solve = |frame: &Frame, products: [Product<'_>; 2], noise| {
        solve(
            settings,
            problem,
            &|block| covariance_times(block, products, frame, roots),
            noise,
            stages,
        )
    };
    match data.first {
        Either::Single(matrix) if is_tame && in_single => {
            run(matrix, |p, noise| solve(frame, p, noise))
        }
        Either::Double(matrix) if is_tame => run(matrix, |p, noise| solve(frame, p, noise)),
        _ => run(data.copy(frame).as_ref(), |p, noise| solve(&Frame::identity(features), p, noise)),
    }
}

pub(super) fn checked<T: Real>(data: &Sparse<T>) -> Result<Sparse<f64>> {
    core_linalg::check::sparse(data).map(|()| data.cast())
}

pub(super) fn fit_sparse(
    settings: &Pca,
    data: &Sparse<f64>,
    rounding: f64,
    control: &Control<'_>,
) -> Result<PcaModel> {
    let (transposed, stages) = (data.transposed(), Stages::start(control));
    let problem = settings.problem(Summary::of_sparse(&transposed, rounding), data.shape().0)?;
    let products: [Product<'_>; 2] = [&|block| data.apply(block), &|block| transposed.apply(block)];
    let frame = &problem.frame;
    let raw: f64 = (0..frame.features()).map(|j| problem.summary.square(frame, j, 0.0)).sum();
    let product = |block: MatRef<'_, f64>| covariance_times(block, products, frame, None);
    let axes =
        solve(settings, &problem, &product, f64::EPS * (raw / problem.total).sqrt(), &stages)?;
    let (report, model) = (axes.report.clone(), PcaModel::new(settings, problem, axes)?);
    stages.finish(report, |report| model.with_stop(report.stop))
}

/// Yᵀ·Y·`block`, where Y is the data in the `frame`, each row times its root.
fn covariance_times(
    block: MatRef<'_, f64>,
    [forward, back]: [Product<'_>; 2],
    frame: &Frame,
    roots: Option<&[f64]>,
) -> Mat<f64> {
    let Frame { origin, factors } = frame;
    let block = Mat::from_fn(block.nrows(), block.ncols(), |j, k| block[(j, k)] * factors[j]);
    let mut scores = forward(block.as_ref());
    let mut totals = Vec::new();
    for k in 0..block.ncols() {
        let shift: f64 =
            block.col_as_slice(k).iter().zip(origin).map(|(v, origin)| v * origin).sum();
        scores.col_as_slice_mut(k).iter_mut().for_each(|score| *score -= shift);
    }
    (0..2).for_each(|_| weigh(scores.as_mut(), roots.unwrap_or_default()));
    totals.extend(scores.col_iter().map(|column| column.sum()));
    let image = back(scores.as_ref());
    Mat::from_fn(block.nrows(), block.ncols(), |j, k| {
        (image[(j, k)] - origin[j] * totals[k]) * factors[j]
    })
}

/// For a share of the variance, the count doubles until it is enough.
fn solve(
    settings: &Pca,
    problem: &Problem,
    product: crate::lanczos::Product<'_>,
    noise: f64,
    stages: &Stages<'_>,
) -> Result<Axes> {
    let features = problem.frame.features();
    let relative = settings.tolerance.unwrap_or(if noise < 1e-10 { 1e-7 } else { 1e-4 });
    let mut count = match settings.keep {
        Keep::Share(_) => FIRST_COUNT.min(problem.most),
        _ => settings.wanted(problem),
    };
    loop {
        if features.saturating_mul(count) > 1 << 28 {
            let valid = format!("at most {} for {features} features", (1 << 28) / features);
            return Err(Error::parameter("the number of components", count, valid));
        }
        let lanczos = Lanczos { count, relative, floor: 8.0 * noise, seed: settings.seed };
        let (mut eigen, report) = stages.run(0.0..1.0, |control| {
            let mut monitor = settings.monitor(control, DEFAULT_ITERATIONS)?;
            let (eigen, report) = lanczos.solve(product, features, &mut monitor)?;
            monitor.finish(report.clone(), (eigen, report))
        })?;
        eigen.values.truncate(count);
        eigen.values.iter_mut().for_each(|value| *value /= problem.freedom());
        let is_short = matches!(settings.keep, Keep::Share(share) if eigen.values.iter().sum::<f64>() < share * problem.total);
        if !is_short || count == problem.most || !report.converged() {
            return Ok(Axes { eigen, noise, solver: PcaSolver::Krylov, report });
        }
        count = problem.most.min(2 * count);
    }
}
