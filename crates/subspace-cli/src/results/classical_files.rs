//! The files of the classical methods.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use classical::{Mat, MatRef, Real};
use matrix_io::{Data, Raster, Reader};

use crate::{job::Job, plots};

pub(crate) const SCORES: &str = "scores.svg";
pub(crate) const SCREE: &str = "scree.svg";
pub(crate) const COMPONENTS: &str = "components.png";
pub(crate) const SOUNDS: &str = "sources";
/// The picture of the components shows the first ones, up to this many.
const MOST_SHOWN: usize = 64;

pub(crate) fn write_scores<T: Real>(
    job: &mut Job<'_>,
    scores: &Mat<T>,
    labels: &[usize],
) -> Result<()> {
    job.output.array("scores", scores.as_ref())?;
    job.output.picture(SCORES, plots::scores(scores.as_ref(), labels)?)
}

/// If the samples are images, shows the `components` as images too.
pub(crate) fn write_components<T>(
    job: &mut Job<'_>,
    data: &Data<T>,
    components: MatRef<'_, f64>,
) -> Result<()> {
    let Some(frames) = data.frames() else { return Ok(()) };
    let shown = components.subrows(0, components.nrows().min(MOST_SHOWN));
    job.output.picture(COMPONENTS, Raster::tiles(shown, (frames.height, frames.width, 1)).to_png()?)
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
    job.output.array("sources", sources.as_ref())?;
    for (k, rate) in (0..sources.ncols()).filter_map(|k| Some((k, rate?))) {
        job.output.sound(format!("{SOUNDS}/{k}.wav"), sources.subcols(k, 1), rate)?;
    }
    job.output.picture(SCORES, plots::scores(sources.as_ref(), &[])?)
}

/// The second view of CCA, which `--transpose` flips like the first.
pub(crate) fn read_second_view<T: Real>(
    job: &mut Job<'_>,
    path: &Path,
    variable: &Option<String>,
) -> Result<Data<T>> {
    let reader =
        variable.iter().fold(Reader::new().transpose(job.options.transpose), Reader::variable);
    let data = reader.read::<T>(path).map_err(|error| crate::hints::of_further_file(error, "y"))?;
    job.announce(path, data.matrix().shape(), data.description());
    job.note_file("y", path)?;
    Ok(data)
}

/// Predicted `labels`, and their share that agrees with the `truth`.
pub(crate) fn write_predictions(
    job: &mut Job<'_>,
    labels: &[usize],
    truth: Option<&[usize]>,
) -> Result<()> {
    if let Some(truth) = truth {
        let right = labels.iter().zip(truth).filter(|(label, truth)| label == truth).count();
        job.figure("accuracy", right as f64 / labels.len() as f64);
    }
    job.output.labels(labels, (labels.len(), 1))
}
