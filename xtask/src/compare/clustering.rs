//! The inputs and scores of the clustering methods.

use anyhow::{Context, Result};
use cluster::{Affinity, Expression, KMeans, Mat, MatRef, Neighbors, Omp, Spectral, Ssc, scores};
use core_linalg::{product::multiply, random::Random, statistics::median};

use super::{
    sides::Meter,
    task::{self, Task},
};
use crate::labelled::Labelled;

const CENTRES: usize = 100;
const SEEDS: usize = 5;
const ALPHA: f64 = 20.0;
const ATOMS: usize = 5;

/// The answer is a column of labels.
pub(super) fn digits() -> Result<Task> {
    let Labelled { samples, labels } = Labelled::usps()?;
    let accuracy = move |answer: MatRef<'_, f64>| {
        let found = task::labels(answer, 0);
        Ok(100.0 * (1.0 - scores::error(&labels, &found)?))
    };
    Ok(Task {
        input: samples,
        measure: "accuracy",
        score: Box::new(accuracy),
        equal_quality: |ours, peer| ours >= peer,
    })
}

pub(super) fn spectral(input: MatRef<'_, f64>, meter: &mut Meter) -> Result<Mat<f64>> {
    let method = Spectral::new().clusters(10).affinity(Affinity::SelfTuning(10));
    let found = meter.time(|| method.fit(input))?;
    Ok(task::column(found.labels()))
}

/// A row of the answer has the ten nearest other samples.
pub(super) fn near_digits() -> Result<Task> {
    let input = noisy_digits()?.subrows(0, 20_000).to_owned();
    let distances = |data: MatRef<'_, f64>, near: MatRef<'_, f64>| {
        let distance = |i: usize, &j: &f64| (data.row(i) - data.row(j as usize)).norm_l2();
        Ok((0..data.nrows()).flat_map(|i| near.row(i).iter().map(move |j| distance(i, j))).sum())
    };
    Ok(Task::new(
        input,
        "sum of distances",
        |ours, peer| (ours / peer - 1.0).abs() <= 1e-6,
        distances,
    ))
}

pub(super) fn neighbors(input: MatRef<'_, f64>, meter: &mut Meter) -> Result<Mat<f64>> {
    let found = meter.time(|| Neighbors::new(10).find(input))?;
    Ok(Mat::from_fn(input.nrows(), 10, |i, k| found.of(i).0[k].into()))
}

/// 200,000 USPS digits, drawn with replacement, plus noise of deviation 0.3.
pub(super) fn noisy_digits() -> Result<Mat<f64>> {
    let (digits, mut random) = (Labelled::usps()?.samples, Random::new(0));
    let rows = Vec::from_iter((0..200_000).map(|_| random.indices(digits.nrows(), 1)[0]));
    Ok(Mat::from_fn(rows.len(), 256, |i, j| digits[(rows[i], j)] + 0.3 * random.normal()))
}

/// The first 32 principal scores of those. The answer is the centres of each seed in turn.
pub(super) fn scores() -> Result<Task> {
    let digits = noisy_digits()?;
    let data = classical::Pca::new().components(32).fit(&digits)?.transform(&digits)?;
    let input = data.clone();
    let inertia = move |centres: MatRef<'_, f64>| {
        let squares = Vec::from_iter(centres.row_iter().map(|row| row.squared_norm_l2()));
        let products = multiply(centres, data.transpose());
        let least = |sample| {
            let terms = products.col_as_slice(sample).iter().zip(&squares);
            terms.fold(f64::INFINITY, |least, (product, square)| least.min(square - 2.0 * product))
        };
        data.squared_norm_l2() + (0..data.nrows()).map(least).sum::<f64>()
    };
    let score = move |answer: MatRef<'_, f64>| {
        let each = (0..SEEDS).map(|seed| inertia(answer.subrows(seed * CENTRES, CENTRES)));
        median(&Vec::from_iter(each)).context("there is no inertia")
    };
    Ok(Task {
        input,
        measure: "median inertia",
        score: Box::new(score),
        equal_quality: |ours, peer| ours <= 1.005 * peer,
    })
}

pub(super) fn kmeans(input: MatRef<'_, f64>, meter: &mut Meter) -> Result<Mat<f64>> {
    let fit = |seed| KMeans::new(CENTRES).starts(1).seed(seed as u64).fit(input);
    let fits = meter.time(|| (0..SEEDS).map(fit).collect::<Result<Vec<_>, _>>())?;
    let centres =
        Vec::from_iter(fits.iter().flat_map(|fit| fit.centers()).flat_map(MatRef::row_iter));
    Ok(Mat::from_fn(centres.len(), input.ncols(), |i, j| centres[i][j]))
}

/// The answer is C.
pub(super) fn faces() -> Result<Task> {
    let data = crate::faces::first(10)?;
    let gamma = ALPHA / data.row_iter().fold(0.0, |most, row| row.norm_l1().max(most));
    let input = data.clone();
    let objective = move |c: MatRef<'_, f64>| {
        anyhow::ensure!(c.diagonal().column_vector().norm_max() == 0.0, "a sample writes itself");
        Ok(c.norm_l1() + gamma * (&data - multiply(c, data.as_ref())).norm_l1())
    };
    Ok(Task {
        input,
        measure: "objective",
        score: Box::new(objective),
        equal_quality: |ours, peer| ours <= peer,
    })
}

pub(super) fn ssc(input: MatRef<'_, f64>, meter: &mut Meter) -> Result<Mat<f64>> {
    let expression = Expression::from(Ssc::new().alpha(ALPHA).outlier_entries(true));
    Ok(meter.time(|| expression.solve(input))?.to_dense()?)
}

/// A row of the answer has the indices of a sample's atoms, and then their weights.
pub(super) fn unit_digits() -> Result<Task> {
    let mut data = Labelled::usps()?.samples;
    for row in data.row_iter_mut() {
        let length = row.norm_l2();
        row.iter_mut().for_each(|value| *value /= length);
    }
    let input = data.clone();
    let residual = move |codes: MatRef<'_, f64>| {
        let rest = |i: usize, j| {
            let others = (0..ATOMS).filter(|&at| codes[(i, at)] as usize != i);
            let term = |at| codes[(i, ATOMS + at)] * data[(codes[(i, at)] as usize, j)];
            data[(i, j)] - others.map(term).sum::<f64>()
        };
        Ok(Mat::from_fn(data.nrows(), data.ncols(), rest).norm_l2())
    };
    Ok(Task {
        input,
        measure: "residual",
        score: Box::new(residual),
        equal_quality: |ours, peer| ours <= peer * (1.0 + 1e-4),
    })
}

pub(super) fn ssc_omp(input: MatRef<'_, f64>, meter: &mut Meter) -> Result<Mat<f64>> {
    let found = meter.time(|| Expression::from(Omp::new().sparsity(ATOMS)).solve(input))?;
    let codes = found.sparse().context("the codes are not sparse")?;
    Ok(Mat::from_fn(input.nrows(), 2 * ATOMS, |i, j| match codes.row(i) {
        (atoms, _) if j < ATOMS => atoms.get(j).map_or(0.0, |&atom| atom.into()),
        (_, weights) => weights.get(j - ATOMS).copied().unwrap_or(0.0),
    }))
}
