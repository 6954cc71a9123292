//! The inputs and scores of the kernel methods.

use anyhow::{Result, ensure};
use classical::{Kernel, KernelCca, KernelLda, KernelPca, Mat, MatRef};
use core_linalg::{product::beside, random::Random};

use super::{
    classical_methods::{PAIRS, PIXELS, repeated_digits, sum_of_correlations},
    clustering::noisy_digits,
    sides::Meter,
    task::{Task, column, labels},
};
use crate::labelled::{Labelled, mean};

const FOR_USPS: Kernel = Kernel::Rbf(Some(0.004));
const LANDMARKS: usize = 1000;
/// The samples that are fitted. Those after them score the fit.
const TRAINING_VIEWS: usize = 1200;
const TRAINING_DIGITS: usize = 7291;

/// The answer is a column of eigenvalues.
fn eigenvalues(input: Mat<f64>, equal_quality: fn(f64, f64) -> bool) -> Result<Task> {
    Ok(Task::new(input, "sum of log eigenvalues", equal_quality, |_, values| {
        ensure!(values.nrows() == 20, "there are {} eigenvalues", values.nrows());
        Ok(values.col(0).iter().map(|value| value.ln()).sum())
    }))
}

pub(super) fn digits() -> Result<Task> {
    eigenvalues(Labelled::usps()?.samples, |ours, peer| (ours - peer).abs() <= 1e-6)
}

/// Landmarks can only lower the eigenvalues. Those of the two sides differ by chance.
pub(super) fn many_digits() -> Result<Task> {
    eigenvalues(noisy_digits()?.subrows(0, 50_000).to_owned(), |ours, peer| ours >= peer - 0.01)
}

fn fit_pca(method: KernelPca, input: MatRef<'_, f64>, meter: &mut Meter) -> Result<Mat<f64>> {
    let model = meter.time(|| method.kernel(FOR_USPS).fit(input))?;
    Ok(Mat::from_fn(20, 1, |k, _| model.eigenvalues()[k]))
}

pub(super) fn pca(input: MatRef<'_, f64>, meter: &mut Meter) -> Result<Mat<f64>> {
    fit_pca(KernelPca::new(20), input, meter)
}

pub(super) fn nystroem(input: MatRef<'_, f64>, meter: &mut Meter) -> Result<Mat<f64>> {
    fit_pca(KernelPca::new(20).landmarks(LANDMARKS), input, meter)
}

/// The views are the halves of MNIST digits. The answer is the scores of unseen ones.
pub(super) fn halves() -> Result<Task> {
    let (digits, order) =
        (repeated_digits(5000)?, Random::new(0).indices(5000, 2 * TRAINING_VIEWS));
    let input = Mat::from_fn(order.len(), PIXELS, |i, j| digits[(order[i], j)]);
    let score = |_: MatRef<'_, f64>, scores: MatRef<'_, f64>| Ok(sum_of_correlations(scores));
    Ok(Task::new(input, "unseen correlations", |ours, peer| ours >= peer - 1e-3, score))
}

pub(super) fn cca(input: MatRef<'_, f64>, meter: &mut Meter) -> Result<Mat<f64>> {
    let (seen, unseen) = input.split_at_row(TRAINING_VIEWS);
    let [(x, y), (new_x, new_y)] = [seen, unseen].map(|part| part.split_at_col(PIXELS / 2));
    let model = meter.time(|| KernelCca::new(PAIRS).kernel(Kernel::Rbf(Some(0.02))).fit(x, y))?;
    Ok(beside(model.transform_x(new_x)?.as_ref(), model.transform_y(new_y)?.as_ref()))
}

/// USPS digits and then their labels. The answer is the labels of the test digits.
pub(super) fn classes() -> Result<Task> {
    let Labelled { samples, labels } = Labelled::usps()?;
    let input = beside(samples.as_ref(), column(&labels).as_ref());
    Ok(Task::new(
        input,
        "accuracy",
        |ours, peer| ours >= peer - 0.25,
        move |_, found| {
            let pairs = labels[TRAINING_DIGITS..].iter().zip(found.col(0).iter());
            Ok(100.0 * mean(pairs.map(|(&truth, &found)| f64::from(truth as f64 == found))))
        },
    ))
}

/// The peer has no ridge, so ours is next to none.
pub(super) fn lda(input: MatRef<'_, f64>, meter: &mut Meter) -> Result<Mat<f64>> {
    let (seen, unseen) = input.subcols(0, 256).split_at_row(TRAINING_DIGITS);
    let (method, labels) =
        (KernelLda::new().kernel(FOR_USPS).landmarks(LANDMARKS).ridge(1e-9), labels(input, 256));
    Ok(column(&meter.time(|| method.fit(seen, &labels[..TRAINING_DIGITS]))?.predict(unseen)?))
}
