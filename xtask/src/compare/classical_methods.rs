//! The inputs and scores of the classical methods.

use anyhow::Result;
use classical::{
    Cca, FactorAnalysis, Ica, IcaSolver, IncrementalPca, Lda, Mat, MatRef, Pca, Sparse, amari_error,
};
use core_linalg::{
    factor,
    product::{beside, gram, multiply, scale_columns},
    random::Random,
};

use super::{
    clustering::noisy_digits,
    sides::{Meter, mnist},
    task::{Task, column, labels, triplets},
};
use crate::labelled::{centred, mean, standardized};

pub(super) const PIXELS: usize = 784;
pub(super) const PAIRS: usize = 10;
const FACTORS: usize = 20;

/// The answer is the components.
fn captured(input: Mat<f64>) -> Task {
    Task::new(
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
    Ok(captured(decaying()))
}

/// Both sides drop some variance at each batch.
pub(super) fn wide_part() -> Result<Task> {
    Ok(captured(decaying().subrows(0, 3000).to_owned()))
}

fn decaying() -> Mat<f64> {
    let (mut random, weights) =
        (Random::new(0), Vec::from_iter((1..=300).map(|i| f64::from(i).powf(-0.7))));
    let left: Mat<f64> = scale_columns(random.normal_matrix::<f64>(5000, 300).as_ref(), &weights);
    let clean = multiply(left.as_ref(), random.normal_matrix(300, 10_000).as_ref());
    Mat::from_fn(5000, 10_000, |i, j| clean[(i, j)] + 0.1 * random.normal())
}

pub(super) fn pca(input: MatRef<'_, f64>, count: usize, meter: &mut Meter) -> Result<Mat<f64>> {
    Ok(meter.time(|| Pca::new().components(count).fit(input))?.components().to_owned())
}

pub(super) fn incremental_pca(input: MatRef<'_, f64>, meter: &mut Meter) -> Result<Mat<f64>> {
    let mut stream = IncrementalPca::new(20);
    let model = meter.time(|| {
        (0..input.nrows())
            .step_by(200)
            .try_for_each(|first| stream.update(input.subrows(first, 200)))?;
        stream.model()
    })?;
    Ok(model.components().to_owned())
}

/// Documents and words.
const CORPUS: (usize, usize) = (50_000, 20_000);

/// A table of (document, word, count), from 40 topics and Zipf's law. The answer is the components.
pub(super) fn counts() -> Result<Task> {
    let (mut random, mut table) = (Random::new(0), Vec::new());
    for document in 0..CORPUS.0 {
        let topic = (40.0 * random.uniform().powi(2)) as usize;
        let word = |_| (CORPUS.1 as f64).powf(random.uniform()) as usize + 487 * topic;
        let mut words = Vec::from_iter((0..100).map(word).map(|word| word % CORPUS.1));
        words.sort_unstable();
        table.extend(words.chunk_by(usize::eq).map(|run| [document, run[0], run.len()]));
    }
    let input = Mat::from_fn(table.len(), 3, |i, j| table[i][j] as f64);
    let variance = |table: MatRef<'_, f64>, components: MatRef<'_, f64>| {
        let (axes, mut scores) = (factor::qr(components.transpose())?.q, Mat::zeros(CORPUS.0, 20));
        for row in table.row_iter() {
            (0..20)
                .for_each(|k| scores[(row[0] as usize, k)] += row[2] * axes[(row[1] as usize, k)]);
        }
        Ok(centred(scores.as_ref()).squared_norm_l2() / CORPUS.0 as f64)
    };
    Ok(Task::new(input, "variance", |ours, peer| ours >= peer * (1.0 - 1e-9), variance))
}

pub(super) fn sparse_pca(input: MatRef<'_, f64>, meter: &mut Meter) -> Result<Mat<f64>> {
    let counts = Sparse::from_triplets(CORPUS, &triplets(input))?;
    Ok(meter.time(|| Pca::new().components(20).fit_sparse(&counts))?.components().to_owned())
}

/// MNIST digits from 0 to 1, repeated with noise, and then their labels.
pub(super) fn repeated_digits(samples: usize) -> Result<Mat<f64>> {
    let (digits, mut random) = (mnist()?, Random::new(0));
    Ok(Mat::from_fn(samples, PIXELS + 1, |i, j| match digits[(i % digits.nrows(), j)] {
        label if j == PIXELS => label,
        pixel => pixel / 255.0 + 0.05 * random.normal(),
    }))
}

/// The views are the upper and lower half of each image. The answer is the scores of both.
pub(super) fn halves() -> Result<Task> {
    let input = repeated_digits(20_000)?.subcols(0, PIXELS).to_owned();
    Ok(Task::new(
        input,
        "sum of correlations",
        |ours, peer| ours >= peer - 1e-8,
        |_, scores| Ok(sum_of_correlations(scores)),
    ))
}

/// From the scores of one view and then those of the other.
pub(super) fn sum_of_correlations(scores: MatRef<'_, f64>) -> f64 {
    let scores = standardized(scores);
    (0..PAIRS).map(|k| scores.col(k).transpose() * scores.col(PAIRS + k)).sum()
}

pub(super) fn cca(input: MatRef<'_, f64>, meter: &mut Meter) -> Result<Mat<f64>> {
    let (x, y) = input.split_at_col(PIXELS / 2);
    let model = meter.time(|| Cca::new().components(PAIRS).fit(x, y))?;
    Ok(beside(model.transform_x(x)?.as_ref(), model.transform_y(y)?.as_ref()))
}

/// The answer is a column of labels.
pub(super) fn classes() -> Result<Task> {
    Ok(Task::new(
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
    let (images, labels) = (input.subcols(0, PIXELS), labels(input, PIXELS));
    let found = meter.time(|| Lda::new().fit(images, &labels))?.predict(images)?;
    Ok(column(&found))
}

/// The answer is the loadings, and then the noise variances.
pub(super) fn images() -> Result<Task> {
    let input = repeated_digits(20_000)?.subcols(0, PIXELS).to_owned();
    Ok(Task::new(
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
    Ok(Task::new(
        input,
        "Amari error",
        |ours, peer| ours <= 1.01 * peer,
        move |_, unmixing| Ok(amari_error(unmixing, &mixing)?),
    ))
}

pub(super) fn ica(
    input: MatRef<'_, f64>,
    solver: IcaSolver,
    meter: &mut Meter,
) -> Result<Mat<f64>> {
    Ok(meter.time(|| Ica::new().solver(solver).fit(input))?.unmixing())
}
