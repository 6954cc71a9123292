//! The inputs and scores of the classical methods.

use anyhow::{Result, ensure};
use classical::{Cca, FactorAnalysis, Ica, Kernel, KernelPca, Lda, Mat, MatRef, Pca, amari_error};
use core_linalg::{
    factor,
    product::{beside, gram, multiply, scale_columns},
    random::Random,
};

use super::{
    clustering::noisy_digits,
    sides::{Meter, mnist},
    workloads::Task,
};
use crate::labelled::{Labelled, centred, mean, standardized};

const PIXELS: usize = 784;
const PAIRS: usize = 10;
const FACTORS: usize = 20;

fn task(
    input: Mat<f64>,
    measure: &'static str,
    equal_quality: fn(f64, f64) -> bool,
    score: impl Fn(MatRef<'_, f64>, MatRef<'_, f64>) -> Result<f64> + 'static,
) -> Task {
    let data = input.clone();
    Task {
        input,
        measure,
        score: Box::new(move |answer| score(data.as_ref(), answer)),
        equal_quality,
    }
}

/// The answer is the components.
fn captured(input: Mat<f64>) -> Task {
    task(
        input,
        "variance",
        |ours, peer| ours >= peer * (1.0 - 1e-9),
        |data, components| {
            let scores = multiply(data, factor::qr(components.transpose())?.q.as_ref());
            Ok(centred(scores.as_ref()).squared_norm_l2() / data.nrows() as f64)
        },
    )
}

pub(super) fn tall() -> Result<Task> {
    Ok(captured(noisy_digits()?))
}

pub(super) fn tall_part() -> Result<Task> {
    Ok(captured(noisy_digits()?.subrows(0, 20_000).to_owned()))
}

pub(super) fn wide() -> Result<Task> {
    let (mut random, weights) =
        (Random::new(0), Vec::from_iter((1..=300).map(|i| f64::from(i).powf(-0.7))));
    let left: Mat<f64> = scale_columns(random.normal_matrix::<f64>(5000, 300).as_ref(), &weights);
    let clean = multiply(left.as_ref(), random.normal_matrix(300, 10_000).as_ref());
    Ok(captured(Mat::from_fn(5000, 10_000, |i, j| clean[(i, j)] + 0.1 * random.normal())))
}

pub(super) fn pca(input: MatRef<'_, f64>, count: usize, meter: &mut Meter) -> Result<Mat<f64>> {
    Ok(meter.time(|| Pca::new().components(count).fit(input))?.components().to_owned())
}

/// MNIST digits from 0 to 1, repeated with noise, and then their labels.
fn repeated_digits(samples: usize) -> Result<Mat<f64>> {
    let (digits, mut random) = (mnist()?, Random::new(0));
    Ok(Mat::from_fn(samples, PIXELS + 1, |i, j| match digits[(i % digits.nrows(), j)] {
        label if j == PIXELS => label,
        pixel => pixel / 255.0 + 0.05 * random.normal(),
    }))
}

/// The views are the upper and lower half of each image. The answer is the scores of both.
pub(super) fn halves() -> Result<Task> {
    let input = repeated_digits(20_000)?.subcols(0, PIXELS).to_owned();
    Ok(task(
        input,
        "sum of correlations",
        |ours, peer| ours >= peer - 1e-8,
        |_, scores| {
            let scores = standardized(scores);
            Ok((0..PAIRS).map(|k| scores.col(k).transpose() * scores.col(PAIRS + k)).sum())
        },
    ))
}

pub(super) fn cca(input: MatRef<'_, f64>, meter: &mut Meter) -> Result<Mat<f64>> {
    let (x, y) = input.split_at_col(PIXELS / 2);
    let model = meter.time(|| Cca::new().components(PAIRS).fit(x, y))?;
    Ok(beside(model.transform_x(x)?.as_ref(), model.transform_y(y)?.as_ref()))
}

/// The answer is a column of labels.
pub(super) fn classes() -> Result<Task> {
    Ok(task(
        repeated_digits(60_000)?,
        "accuracy",
        |ours, peer| ours >= peer - 0.01,
        |data, found| {
            Ok(100.0
                * mean((0..data.nrows()).map(|i| f64::from(found[(i, 0)] == data[(i, PIXELS)]))))
        },
    ))
}

pub(super) fn lda(input: MatRef<'_, f64>, meter: &mut Meter) -> Result<Mat<f64>> {
    let (images, labels) =
        (input.subcols(0, PIXELS), Vec::from_iter(input.col(PIXELS).iter().map(|&x| x as usize)));
    let found = meter.time(|| Lda::new().fit(images, &labels))?.predict(images)?;
    Ok(Mat::from_fn(found.len(), 1, |i, _| found[i] as f64))
}

/// The answer is the loadings, and then the noise variances.
pub(super) fn images() -> Result<Task> {
    let input = repeated_digits(20_000)?.subcols(0, PIXELS).to_owned();
    Ok(task(
        input,
        "log-likelihood",
        |ours, peer| ours >= peer - 1e-6,
        |data, answer| {
            let mut covariance = gram(answer.subrows(0, FACTORS).transpose());
            (0..PIXELS).for_each(|j| covariance[(j, j)] += answer[(FACTORS, j)]);
            let whitening = factor::inverse_cholesky(covariance.as_ref(), 1e-15)?;
            let squares = multiply(centred(data).as_ref(), whitening.transpose()).squared_norm_l2();
            let logs =
                (0..PIXELS).map(|j| whitening[(j, j)].ln() - 0.5 * std::f64::consts::TAU.ln());
            Ok(logs.sum::<f64>() - 0.5 * squares / data.nrows() as f64)
        },
    ))
}

pub(super) fn factors(input: MatRef<'_, f64>, meter: &mut Meter) -> Result<Mat<f64>> {
    let model = meter.time(|| FactorAnalysis::new(FACTORS).fit(input))?;
    let (loadings, noise) = (model.loadings(), model.noise_variances());
    Ok(Mat::from_fn(
        FACTORS + 1,
        PIXELS,
        |k, j| if k < FACTORS { loadings[(k, j)] } else { noise[j] },
    ))
}

/// The answer is the unmixing matrix, at any scale.
pub(super) fn mixtures() -> Result<Task> {
    let mut random = Random::new(0);
    let mixing = random.normal_matrix::<f64>(32, 32);
    let sources = Mat::from_fn(200_000, 32, |_, _| {
        ((1.0 - random.uniform()) / (1.0 - random.uniform())).ln()
    });
    let input = multiply(sources.as_ref(), mixing.transpose());
    // Both seek one optimum, and stopping short of it can be lucky.
    Ok(task(
        input,
        "Amari error",
        |ours, peer| ours <= 1.01 * peer,
        move |_, unmixing| Ok(amari_error(unmixing, &mixing)?),
    ))
}

pub(super) fn ica(input: MatRef<'_, f64>, meter: &mut Meter) -> Result<Mat<f64>> {
    Ok(meter.time(|| Ica::new().fit(input))?.unmixing())
}

/// The answer is a column of eigenvalues.
pub(super) fn digits() -> Result<Task> {
    Ok(task(
        Labelled::usps()?.samples,
        "sum of log eigenvalues",
        |ours, peer| (ours - peer).abs() <= 1e-6,
        |_, values| {
            ensure!(values.nrows() == 20, "there are {} eigenvalues", values.nrows());
            Ok(values.col(0).iter().map(|value| value.ln()).sum())
        },
    ))
}

pub(super) fn kernel_pca(input: MatRef<'_, f64>, meter: &mut Meter) -> Result<Mat<f64>> {
    let model = meter.time(|| KernelPca::new(20).kernel(Kernel::Rbf(Some(0.004))).fit(input))?;
    Ok(Mat::from_fn(20, 1, |k, _| model.eigenvalues()[k]))
}
