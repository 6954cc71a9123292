//! Reading files. Both sides read the same ones, from the system's cache.

use anyhow::Result;
use classical::{Mat, MatRef};
use core_linalg::random::Random;
use matrix_io::{Format, Reader, write_matrix};

use super::{sides::Meter, task::Task};
use crate::workspace;

/// Normal numbers with all their digits, or rounded to a spreadsheet's `decimals`.
pub(super) fn files(decimals: Option<i32>) -> Result<Task> {
    let (mut random, unit) = (Random::new(0), decimals.map(|decimals| 10_f64.powi(decimals)));
    let mut value =
        |_, _| unit.into_iter().fold(random.normal(), |x, unit| (x * unit).round() / unit);
    let input = Mat::from_fn(200_000, 50, &mut value);
    write_matrix(
        workspace::target_folder("compare")?.join("input.csv"),
        "",
        input.as_ref(),
        Format::Csv,
    )?;
    let truth = input.clone();
    let score = Box::new(move |answer: MatRef<'_, f64>| Ok((answer - &truth).norm_max()));
    Ok(Task { input, measure: "largest error", score, equal_quality: |ours, _| ours == 0.0 })
}

pub(super) fn csv(_: MatRef<'_, f64>, meter: &mut Meter) -> Result<Mat<f64>> {
    read("input.csv", meter)
}

pub(super) fn npy(_: MatRef<'_, f64>, meter: &mut Meter) -> Result<Mat<f64>> {
    read("input.npy", meter)
}

fn read(file: &str, meter: &mut Meter) -> Result<Mat<f64>> {
    let path = workspace::target_folder("compare")?.join(file);
    Ok(meter.time(|| Reader::new().read::<f64>(path))?.matrix().to_owned())
}
