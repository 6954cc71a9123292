//! The direct solvers.

use std::ops::Range;

use core_linalg::{
    Mat, MatRef, Real, Report, Result,
    factor::{self, Eigen, Svd},
    faer::{Accum, reborrow::ReborrowMut},
    product::{gram_into, multiply_into, scaled},
};

use super::{Axes, PcaSolver, Problem};
use crate::{
    algebra::{symmetric, weigh},
    blocks::{fold, runs},
    data::Data,
    lanczos::Lanczos,
    moments::{MOST_FEATURES, Scatter},
};

/// The features that the Gram solver reads at a time.
const FEATURES: usize = 1024;
/// What QR keeps of a column, squared.
const QR_NOISE: f64 = 1e-25;

pub(super) fn by_covariance(
    scatter: &Scatter,
    problem: &Problem,
    count: usize,
    noise: f64,
) -> Result<Axes> {
    let eigen =
        Lanczos::exact(count).of_dense(scatter.covariance(&problem.frame).as_ref(), None)?;
    Ok(Axes { eigen, noise, solver: PcaSolver::Covariance, report: Report::completed(1) })
}

/// The leading eigenvectors U of X·Xᵀ, and then the axes as the rows of Uᵀ·X.
pub(super) fn by_gram<T: Real>(
    data: Data<'_>,
    roots: Option<&[f64]>,
    problem: &Problem,
    count: usize,
) -> Result<Axes> {
    let (samples, mut buffer) = (data.samples(), Vec::<T>::new());
    core_linalg::check::count("the number of samples for the Gram solver", samples, MOST_FEATURES)?;
    let mut each_block = |visit: &mut dyn FnMut(Range<usize>, MatRef<'_, T>)| {
        for features in runs(0..data.features(), FEATURES) {
            let frame = problem.frame.part(features.clone());
            let mut block = data.part(features.clone()).read(0..samples, &frame, &mut buffer);
            weigh(block.rb_mut(), roots.unwrap_or_default());
            visit(features, block.as_ref());
        }
    };
    let mut gram = Mat::<T>::zeros(samples, samples);
    each_block(&mut |_, block| gram_into(gram.as_mut(), Accum::Add, block));
    let gram = symmetric(core_linalg::product::cast::<T, f64>(gram).as_ref(), &vec![1.0; samples]);
    let left: Mat<T> =
        scaled(Lanczos::exact(count).of_dense(gram.as_ref(), None)?.vectors.subcols(0, count), 1.0);

    let mut axes = Mat::<T>::zeros(data.features(), count);
    each_block(&mut |features, block| {
        multiply_into(axes.get_mut(features, ..), Accum::Replace, block.transpose(), left.as_ref());
    });
    let Svd { left, values, .. } =
        factor::svd(core_linalg::product::cast::<T, f64>(axes).as_ref())?;
    Ok(of_singular(&values, left, problem, T::EPS, PcaSolver::Gram))
}

/// Tall data is folded into one triangle, block by block.
pub(super) fn by_qr(data: Data<'_>, roots: Option<&[f64]>, problem: &Problem) -> Result<Axes> {
    let features = data.features();
    let of_samples = |samples: Range<usize>| {
        let mut block = Mat::zeros(samples.len(), features);
        data.read_into(samples.start, &problem.frame, block.as_mut());
        weigh(block.as_mut(), roots.map_or(&[], |roots| &roots[samples]));
        if block.nrows() > features { factor::triangular_factor(block.as_ref()) } else { block }
    };
    let join = |top: Mat<f64>, bottom: Mat<f64>| {
        factor::triangular_factor(
            core_linalg::product::beside(top.transpose(), bottom.transpose()).transpose(),
        )
    };
    let reduced = fold(0..data.samples(), (16 * features).max(4096), &of_samples, &join);
    let Svd { values, right, .. } = factor::svd(reduced.as_ref())?;
    Ok(of_singular(&values, right, problem, QR_NOISE, PcaSolver::Qr))
}

pub(super) fn of_singular(
    values: &[f64],
    vectors: Mat<f64>,
    problem: &Problem,
    noise: f64,
    solver: PcaSolver,
) -> Axes {
    let values = values.iter().map(|value| value * value / problem.freedom()).collect();
    Axes { eigen: Eigen { values, vectors }, noise, solver, report: Report::completed(1) }
}
