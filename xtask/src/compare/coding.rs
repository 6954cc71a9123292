//! The inputs and scores of sparse coding.
//!
//! A coder's input is the atoms stacked on the signals, and its answer a table of (signal, atom, weight).

use anyhow::Result;
use core_linalg::{
    Dense,
    product::{beside, scale_columns, scaled},
    random::Random,
};
use sparse_coding::{
    Coder, Denoiser, Dictionary, Image, KSvd, Mat, MatRef, Omp, Online, Patches, Real, Sparse,
};

use super::{
    sides::Meter,
    task::{Task, triplets},
};
use crate::photographs;

pub(super) const LAMBDA: f64 = 0.15;
pub(super) const RIDGE: f64 = 0.1;
const SIGMA: f64 = 25.0;

/// Every `step`-th mean-free 8 x 8 patch of barbara.
fn patches(step: usize) -> Result<Mat<f64>> {
    let all = Patches::new(8).mean_free(true).extract(&photographs::named("barbara")?)?;
    Ok(Mat::from_fn(all.nrows().div_ceil(step), 64, |i, j| all[(i * step, j)]))
}

fn at_unit_length(rows: Mat<f64>) -> Mat<f64> {
    let weights: Vec<f64> = rows.row_iter().map(|row| row.norm_l2().recip()).collect();
    scale_columns::<f64, f64>(rows.transpose(), &weights).transpose().to_owned()
}

fn cosines() -> Result<Mat<f64>> {
    Ok(Dictionary::<f64>::dct((8, 8), 256)?.atoms().to_owned())
}

/// OMP on every `step`-th patch.
pub(super) fn omp_patches(step: usize) -> Result<Task> {
    coding(cosines()?, patches(step)?, None)
}

pub(super) fn lasso_patches() -> Result<Task> {
    coding(cosines()?, at_unit_length(patches(4)?), Some((LAMBDA, 0.0)))
}

pub(super) fn ridge_patches() -> Result<Task> {
    coding(cosines()?, at_unit_length(patches(4)?), Some((LAMBDA, RIDGE)))
}

/// Half of the pixels are hidden. The score is the error on all, as in inpainting.
pub(super) fn gappy_patches() -> Result<Task> {
    let (mut task, mut random) = (omp_patches(4)?, Random::new(1));
    for row in task.input.row_iter_mut().skip(256) {
        row.iter_mut().filter(|_| random.uniform() < 0.5).for_each(|value| *value = f64::NAN);
    }
    Ok(task)
}

/// Gaussian atoms and signals at unit length.
pub(super) fn gaussian(
    (signals, features): (usize, usize),
    atoms: usize,
    lambda: Option<f64>,
) -> Result<Task> {
    let mut random = Random::new(1);
    let [atoms, signals] =
        [atoms, signals].map(|rows| at_unit_length(random.normal_matrix(rows, features)));
    coding(atoms, signals, lambda.map(|lambda| (lambda, 0.0)))
}

/// Scores by the lasso's objective if there is a λ and a ridge, and otherwise by the residual.
fn coding(atoms: Mat<f64>, signals: Mat<f64>, penalty: Option<(f64, f64)>) -> Result<Task> {
    let input = beside(atoms.transpose(), signals.transpose()).transpose().to_owned();
    let score = move |table: MatRef<'_, f64>| {
        let codes = Sparse::from_triplets((signals.nrows(), atoms.nrows()), &triplets(table))?;
        let error = (Dictionary::new(&atoms)?.decode(&codes)? - &signals).norm_l2();
        let (size, squares) = (table.col(2).norm_l1(), table.col(2).squared_norm_l2());
        Ok(penalty.map_or(error, |(lambda, ridge)| {
            0.5 * (error * error + ridge * squares) + lambda * size
        }))
    };
    Ok(match penalty {
        Some(_) => Task {
            input,
            measure: "objective",
            score: Box::new(score),
            equal_quality: |ours, peer| ours <= peer * (1.0 + 1e-9),
        },
        // Both sides pick by the same rule, so only ties that rounding breaks can tell them apart.
        None => Task {
            input,
            measure: "residual",
            score: Box::new(score),
            equal_quality: |ours, peer| ours <= peer * (1.0 + 1e-4),
        },
    })
}

/// Codes all signals, `at_once` at a time. The time includes making the dictionary.
pub(super) fn encode<T: Real>(
    input: MatRef<'_, T>,
    (atoms, at_once): (usize, usize),
    coder: impl Into<Coder>,
    meter: &mut Meter,
) -> Result<Mat<f64>> {
    let ((atoms, signals), coder) = (input.split_at_row(atoms), coder.into());
    let runs = meter.time(|| {
        let dictionary = Dictionary::new(atoms)?;
        let run = |first| {
            dictionary.encode(signals.subrows(first, at_once.min(signals.nrows() - first)), coder)
        };
        (0..signals.nrows()).step_by(at_once).map(run).collect::<Result<Vec<_>, _>>()
    })?;
    let table = runs.iter().enumerate().flat_map(|(run, codes)| {
        codes.matrix().triplets().map(move |(row, atom, weight)| {
            [(run * at_once + row) as f64, atom as f64, weight.widen()]
        })
    });
    let table: Vec<_> = table.collect();
    Ok(Mat::from_fn(table.len(), 3, |i, j| table[i][j]))
}

/// The same in `f32`, from a row-major copy that is not timed.
pub(super) fn encode_in_f32(
    input: MatRef<'_, f64>,
    atoms: usize,
    coder: Omp,
    meter: &mut Meter,
) -> Result<Mat<f64>> {
    let input = Dense::<f32>::copy_of(input.transpose()).transposed();
    encode(input.view(), (atoms, usize::MAX), coder, meter)
}

/// The answer is the atoms, scored by the error of order-recursive OMP with them.
pub(super) fn training_patches() -> Result<Task> {
    let all = patches(1)?;
    let drawn = Random::new(1).indices(all.nrows(), 40_000);
    let input = Mat::from_fn(drawn.len(), 64, |i, j| all[(drawn[i], j)]);
    let signals = input.clone();
    let score = move |atoms: MatRef<'_, f64>| {
        let codes = Dictionary::new(atoms)?.encode(&signals, Omp::new().sparsity(8))?;
        Ok(codes.report().residual * signals.norm_l2() / ((signals.nrows() * 64) as f64).sqrt())
    };
    Ok(Task {
        input,
        measure: "RMSE",
        score: Box::new(score),
        equal_quality: |ours, peer| ours <= peer,
    })
}

pub(super) fn learn(input: MatRef<'_, f64>, meter: &mut Meter) -> Result<Mat<f64>> {
    Ok(scaled(meter.time(|| Online::new(256).sparsity(8).fit(input))?.dictionary().atoms(), 1.0))
}

pub(super) fn ksvd(input: MatRef<'_, f64>, meter: &mut Meter) -> Result<Mat<f64>> {
    let learned = meter.time(|| KSvd::new(256).sparsity(8).iterations(20).fit(input))?;
    Ok(learned.dictionary().atoms().to_owned())
}

pub(super) fn noisy_barbara() -> Result<Task> {
    let clean = photographs::named("barbara")?;
    let input = photographs::noisy(&clean, SIGMA, 1)?.channel(0).to_owned();
    let score = move |denoised: MatRef<'_, f64>| Ok(Image::grey(denoised)?.psnr(&clean, 255.0)?);
    Ok(Task {
        input,
        measure: "PSNR",
        score: Box::new(score),
        equal_quality: |ours, peer| ours >= peer - 0.05,
    })
}

pub(super) fn denoise(input: MatRef<'_, f64>, meter: &mut Meter) -> Result<Mat<f64>> {
    let restored = meter.time(|| Denoiser::new().noise(SIGMA).fit(&Image::grey(input)?))?;
    Ok(restored.image().channel(0).to_owned())
}
