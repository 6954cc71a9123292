//! The input and score of segmentation.

use anyhow::Result;
use classical::{Mat, MatRef};
use segmentation::{Pixels, Regions, Scores, Segmenter, Slic};

use super::{
    sides::Meter,
    task::{Task, labels},
};
use crate::{berkeley, labelled::mean};

/// A row is an image's height and then its values; all have as many. The answer is their labels.
pub(super) fn photographs() -> Result<Task> {
    let all = berkeley::test_images()?;
    let input =
        Mat::from_fn(all.len(), 1 + all[0].image.values.len(), |i, j| match j.checked_sub(1) {
            Some(at) => all[i].image.values[at].into(),
            None => all[i].image.shape.0 as f64,
        });
    let score = move |answer: MatRef<'_, f64>| {
        let of_image = |(i, one): (usize, &berkeley::Photograph)| {
            let labels = answer.row(i).iter().map(|&label| label as usize);
            Scores::of(&Regions::new(labels, (one.image.shape.0, one.image.shape.1))?, &one.truths)
        };
        Ok(100.0
            * Scores::mean(&all.iter().enumerate().map(of_image).collect::<Result<Vec<_>, _>>()?)
                .pri)
    };
    Ok(Task {
        input,
        measure: "PRI in %",
        score: Box::new(score),
        equal_quality: |ours, peer| ours >= peer,
    })
}

/// The score is the share of pixels that superpixels can give the region that people drew.
pub(super) fn superpixel_photographs() -> Result<Task> {
    let all = berkeley::test_images()?;
    let score = move |answer: MatRef<'_, f64>| {
        let mut shares = Vec::new();
        for (index, one) in all.iter().enumerate() {
            let found = labels(answer.transpose(), index);
            for truth in &one.truths {
                let truth = Vec::from_iter(truth.labels().iter().map(|&label| label as usize));
                shares.push(cluster::scores::purity(&truth, &found)?);
            }
        }
        Ok(100.0 * mean(shares))
    };
    Ok(Task { measure: "achievable accuracy", score: Box::new(score), ..photographs()? })
}

pub(super) fn segment(input: MatRef<'_, f64>, meter: &mut Meter) -> Result<Mat<f64>> {
    each_image(input, meter, |image| Ok(Segmenter::new().fit(image)?.regions().clone()))
}

pub(super) fn slic(input: MatRef<'_, f64>, meter: &mut Meter) -> Result<Mat<f64>> {
    each_image(input, meter, |image| Ok(Slic::new(400).fit(image)?))
}

/// One image after another.
fn each_image(
    input: MatRef<'_, f64>,
    meter: &mut Meter,
    split: fn(Pixels<'_, f64>) -> Result<Regions>,
) -> Result<Mat<f64>> {
    let rows = Vec::from_iter(input.row_iter().map(|row| Vec::from_iter(row.iter().copied())));
    let pixels = input.ncols() / 3;
    let fit = |row: &Vec<f64>| {
        split(Pixels::new(&row[1..], (row[0] as usize, pixels / row[0] as usize, 3))?)
    };
    let found = meter.time(|| rows.iter().map(fit).collect::<Result<Vec<_>>>())?;
    Ok(Mat::from_fn(rows.len(), pixels, |i, at| found[i].labels()[at].into()))
}
