//! The inputs and scores of LRR, whose answer is Z, and of IRPCA, whose answer is the cleaned data.

use anyhow::Result;
use core_linalg::{
    factor,
    product::{multiply, scale_columns},
};
use low_rank::{Irpca, Lrr, Mat, MatRef, OutlierPursuit, planted::Union};

use super::{
    sides::Meter,
    task::{Task, nuclear_norm},
};
use crate::motion;

const FACES_LAMBDA: f64 = 0.18;
const MOTION_LAMBDA: f64 = 4.0;
const OUTLIER_LAMBDA: f64 = 0.17;
const IRPCA_LAMBDA: f64 = 0.003;

fn lrr_objective(data: MatRef<'_, f64>, z: MatRef<'_, f64>, lambda: f64) -> Result<f64> {
    let errors = data - multiply(z, data);
    Ok(nuclear_norm(z)? + lambda * errors.row_iter().map(|row| row.norm_l2()).sum::<f64>())
}

pub(super) fn faces() -> Result<Task> {
    let data = crate::faces::first(10)?;
    Ok(Task {
        input: data.clone(),
        measure: "objective",
        score: Box::new(move |z| lrr_objective(data.as_ref(), z, FACES_LAMBDA)),
        equal_quality: |ours, peer| ours <= peer * (1.0 + 1e-4),
    })
}

pub(super) fn fit_faces(input: MatRef<'_, f64>, meter: &mut Meter) -> Result<Mat<f64>> {
    Ok(meter.time(|| Lrr::new().lambda(FACES_LAMBDA).fit(input))?.to_dense()?)
}

/// One table: a row is a sequence's number, then a sample padded with NaN. The same row of the
/// answer is that sample's row of Z, padded with zeros.
pub(super) fn sequences() -> Result<Task> {
    let all = Vec::from_iter(motion::sequences()?.into_iter().map(|sequence| sequence.samples));
    let rows: Vec<_> =
        all.iter().enumerate().flat_map(|(k, x)| x.row_iter().map(move |row| (k, row))).collect();
    let widest = all.iter().map(Mat::ncols).max().unwrap_or(0);
    let input = Mat::from_fn(rows.len(), 1 + widest, |i, j| match (rows[i], j) {
        ((number, _), 0) => number as f64,
        ((_, sample), _) if j <= sample.ncols() => sample[j - 1],
        _ => f64::NAN,
    });
    let table = input.clone();
    let objective = move |answer: MatRef<'_, f64>| {
        let one = |(top, x): (usize, MatRef<'_, f64>)| {
            lrr_objective(x, answer.submatrix(top, 0, x.nrows(), x.nrows()), MOTION_LAMBDA)
        };
        blocks(table.as_ref()).into_iter().map(one).sum()
    };
    Ok(Task {
        input,
        measure: "objective",
        score: Box::new(objective),
        equal_quality: |ours, peer| ours <= peer,
    })
}

/// The first row and the samples of each sequence in the table.
fn blocks(table: MatRef<'_, f64>) -> Vec<(usize, MatRef<'_, f64>)> {
    let rows: Vec<usize> = (0..table.nrows()).collect();
    let block = |rows: &[usize]| {
        let width = table.row(rows[0]).iter().filter(|value| !value.is_nan()).count() - 1;
        (rows[0], table.submatrix(rows[0], 1, rows.len(), width))
    };
    rows.chunk_by(|&a, &b| table[(a, 0)] == table[(b, 0)]).map(block).collect()
}

/// On one thread, since the peer uses only one.
pub(super) fn fit_sequences(input: MatRef<'_, f64>, meter: &mut Meter) -> Result<Mat<f64>> {
    let (blocks, lrr) = (blocks(input), Lrr::new().lambda(MOTION_LAMBDA));
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
    let fit_all =
        || blocks.iter().map(|(_, samples)| lrr.fit(samples)).collect::<Result<Vec<_>, _>>();
    let fits = meter.time(|| pool.install(fit_all))?;
    let longest = blocks.iter().map(|(_, samples)| samples.nrows()).max().unwrap_or(0);
    let mut answer = Mat::zeros(input.nrows(), longest);
    for ((top, samples), fit) in blocks.iter().zip(fits) {
        answer.submatrix_mut(*top, 0, samples.nrows(), samples.nrows()).copy_from(fit.to_dense()?);
    }
    Ok(answer)
}

pub(super) fn damaged_faces() -> Result<Task> {
    let data = crate::faces::damaged(crate::faces::first(3)?.as_ref());
    // For X = UΣVᵀ, the least P that gives the cleaned C has the singular values of Σ⁻¹UᵀC.
    let svd = factor::svd(data.as_ref())?;
    let inverses: Vec<f64> = svd.values.iter().map(|value| value.recip()).collect();
    let (whitening, input): (Mat<f64>, _) =
        (scale_columns(svd.left.as_ref(), &inverses), data.clone());
    let objective = move |cleaned: MatRef<'_, f64>| {
        Ok(nuclear_norm(multiply(whitening.transpose(), cleaned).as_ref())?
            + IRPCA_LAMBDA * (&data - cleaned).norm_l1())
    };
    Ok(Task {
        input,
        measure: "objective",
        score: Box::new(objective),
        equal_quality: |ours, peer| ours <= peer,
    })
}

pub(super) fn fit_damaged_faces(input: MatRef<'_, f64>, meter: &mut Meter) -> Result<Mat<f64>> {
    Ok(meter.time(|| Irpca::new().lambda(IRPCA_LAMBDA).fit(input))?.transform(input)?)
}

/// One subspace with noise, and a twentieth of outliers. The answer is L.
pub(super) fn outlying() -> Result<Task> {
    let input = Union::new(1, 10, 300).samples_each(4750).outliers(250).noise(0.1).generate()?.data;
    Ok(Task::new(
        input,
        "objective",
        |ours, peer| ours <= peer * (1.0 + 1e-4),
        |data, low_rank| {
            let errors: f64 = (data - low_rank).row_iter().map(|row| row.norm_l2()).sum();
            Ok(nuclear_norm(low_rank)? + OUTLIER_LAMBDA * errors)
        },
    ))
}

pub(super) fn screen(input: MatRef<'_, f64>, meter: &mut Meter) -> Result<Mat<f64>> {
    let found = meter.time(|| OutlierPursuit::new().lambda(OUTLIER_LAMBDA).fit(input))?;
    Ok(found.low_rank().to_owned())
}
