//! The files of the classical methods.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use classical::{Mat, MatRef, Real};
use matrix_io::Raster;

use super::Classes;
pub(crate) use crate::output::SCORES;
use crate::{job::Job, plots, samples::Samples};

pub(crate) const SCREE: &str = "scree.svg";
pub(crate) const COMPONENTS: &str = "components.png";
pub(crate) const FEATURES: &str = "features.svg";
pub(crate) const SOUNDS: &str = "sources";
/// The picture of the components shows the first ones, up to this many.
const MOST_SHOWN: usize = 64;

/// What a model makes of a block of samples.
pub(crate) type Map<'a, T, R> = &'a dyn Fn(MatRef<'_, T>) -> classical::Result<R>;

pub(crate) fn write_scores<T: Real>(
    job: &mut Job<'_>,
    name: &str,
    scores: &Mat<T>,
    labels: &[usize],
) -> Result<()> {
    job.output.points.add(scores.as_ref(), labels, &job.output.names.rows);
    job.output.array(name, scores.as_ref())
}

pub(crate) fn score<T: Real>(
    job: &mut Job<'_>,
    samples: &Samples<T>,
    transform: Map<'_, T, Mat<T>>,
) -> Result<()> {
    samples.each(job, &mut |job, views| {
        let scores = job.apply(|| transform(views[0].matrix()))?;
        write_scores(job, "scores", &scores, &[])
    })?;
    Ok(())
}

pub(crate) fn score_views<T: Real>(
    job: &mut Job<'_>,
    samples: &Samples<T>,
    maps: [Map<'_, T, Mat<T>>; 2],
) -> Result<()> {
    samples.each(job, &mut |job, views| {
        job.output.y_names = views.get(1).map(|y| y.names().columns.clone()).unwrap_or_default();
        for ((view, map), name) in views.iter().zip(maps).zip(["x_scores", "y_scores"]) {
            let scores = job.apply(|| map(view.matrix()))?;
            job.output.array(name, scores.as_ref())?;
        }
        Ok(())
    })?;
    Ok(())
}

/// Scores and predicted labels, and the share of those that agree with the `truth`.
pub(crate) fn classify<T: Real>(
    job: &mut Job<'_>,
    samples: &Samples<T>,
    (transform, predict): (Map<'_, T, Mat<T>>, Map<'_, T, Vec<usize>>),
    truth: Option<&Classes>,
) -> Result<()> {
    let count = samples.each(job, &mut |job, views| {
        let block = views[0].matrix();
        let (scores, labels) = job.apply(|| (transform(block), predict(block)));
        let (labels, known) =
            (labels?, truth.map(|truth| truth.of_block(job, block.nrows())).transpose()?);
        if let Some(known) = known {
            let right = labels.iter().zip(known).filter(|(label, known)| label == known).count();
            job.mean("accuracy", right as f64, labels.len());
        }
        write_scores(job, "scores", &scores?, known.unwrap_or(&labels))?;
        job.output.labels(
            &labels,
            (labels.len(), 1),
            truth.map_or(&job.fitted.classes, |truth| &truth.names),
        )
    })?;
    truth.map_or(Ok(()), |truth| truth.check(count))
}

/// Shows the `components` as images if the samples are images, or else by their named features.
pub(crate) fn write_components<T: Real>(
    job: &mut Job<'_>,
    samples: &Samples<T>,
    components: MatRef<'_, f64>,
) -> Result<()> {
    if let Some(frames) = samples.whole().and_then(|views| views[0].frames()) {
        let shown = components.subrows(0, components.nrows().min(MOST_SHOWN));
        job.output.picture(
            COMPONENTS,
            Raster::tiles(shown, (frames.height, frames.width, 1)).to_png()?,
        )?;
    } else if !job.output.names.columns.is_empty() {
        job.output.picture(FEATURES, plots::features(components, &job.output.names.columns)?)?;
    }
    Ok(())
}

/// Each input's columns in turn, and the sample rate if they are recordings.
pub(crate) fn read_channels<T: Real>(
    job: &mut Job<'_>,
    paths: &[PathBuf],
) -> Result<(Mat<T>, Option<u32>)> {
    let parts = paths.iter().map(|path| job.read::<T>(path)).collect::<Result<Vec<_>>>()?;
    let (samples, rate, first) =
        (parts[0].matrix().nrows(), parts[0].sample_rate(), paths[0].display());
    for (part, path) in parts.iter().zip(paths) {
        let (own, path) = (part.matrix().nrows(), path.display());
        ensure!(own == samples, "{path} has {own} samples, but {first} has {samples}");
        ensure!(part.sample_rate() == rate, "{path} and {first} differ in their sample rate");
    }
    let columns = Vec::from_iter(parts.iter().flat_map(|part| part.matrix().col_iter()));
    job.record("shape", serde_json::json!([samples, columns.len()]));
    Ok((Mat::from_fn(samples, columns.len(), |i, j| columns[j][i]), rate))
}

pub(crate) fn write_sources<T: Real>(
    job: &mut Job<'_>,
    sources: &Mat<T>,
    rate: Option<u32>,
) -> Result<()> {
    write_scores(job, "sources", sources, &[])?;
    for (k, rate) in (0..sources.ncols()).filter_map(|k| Some((k, rate?))) {
        job.output.sound(format!("{SOUNDS}/{k}.wav"), sources.subcols(k, 1), rate)?;
    }
    Ok(())
}
