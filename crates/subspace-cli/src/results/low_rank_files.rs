//! The files of the low-rank methods.

use anyhow::Result;
use low_rank::{Completed, MatRef, Real, Representation, Screening};
use matrix_io::{Data, Raster, Stored};

use crate::job::Job;

const COEFFICIENTS: &str = "coefficients.png";
/// A picture of Z has a pixel for each entry, up to this many on a side.
const LARGEST_PICTURE: usize = 2000;

/// Checks that a low-rank and a sparse part can be written, and these `others`.
pub(crate) fn reserve_split<T>(job: &Job<'_>, data: &Data<T>, others: &[&str]) -> Result<()> {
    job.output.reserve(
        &["low_rank", "sparse"],
        others,
        folders(data, &["background", "foreground"]),
    )
}

pub(crate) fn write_split<T: Real>(
    job: &mut Job<'_>,
    data: &Data<T>,
    low_rank: MatRef<'_, T>,
    sparse: MatRef<'_, T>,
) -> Result<()> {
    job.output.array("low_rank", low_rank)?;
    job.output.array("sparse", sparse)?;
    write_frames(job, data, [("background", low_rank), ("foreground", sparse)])
}

pub(crate) fn reserve_representation<T>(
    job: &Job<'_>,
    data: &Data<T>,
    others: &[&str],
) -> Result<()> {
    let arrays = ["left", "right", "corrected", "error", "outlier_scores"];
    job.output.reserve(
        &arrays,
        &[others, &[COEFFICIENTS]].concat(),
        folders(data, &["corrected", "error"]),
    )
}

pub(crate) fn write_representation<T: Real>(
    job: &mut Job<'_>,
    data: &Data<T>,
    found: &Representation<T>,
    (left, right): (MatRef<'_, T>, MatRef<'_, T>),
) -> Result<()> {
    job.output.array("left", left)?;
    job.output.array("right", right)?;
    job.output.array("corrected", found.corrected())?;
    write_errors(job, found.error(), found.outlier_scores(), found.outliers())?;
    if !job.output.streams() && found.left().nrows().max(found.right().nrows()) <= LARGEST_PICTURE {
        let z = found.to_dense()?;
        // The root shows the many small coefficients beside the few large ones.
        let largest = z.norm_max().widen();
        let grey = |i, j| (z[(i, j)].widen().abs() / largest).sqrt();
        job.output.picture(COEFFICIENTS, Raster::from_fn(z.nrows(), z.ncols(), grey).to_png()?)?;
    }
    write_frames(job, data, [("corrected", found.corrected()), ("error", found.error())])
}

pub(crate) fn reserve_screening<T>(job: &Job<'_>, data: &Data<T>, others: &[&str]) -> Result<()> {
    let arrays = ["low_rank", "error", "outlier_scores"];
    job.output.reserve(&arrays, others, folders(data, &["low_rank", "error"]))
}

pub(crate) fn write_screening<T: Real>(
    job: &mut Job<'_>,
    data: &Data<T>,
    found: &Screening<T>,
) -> Result<()> {
    job.output.array("low_rank", found.low_rank())?;
    write_errors(job, found.error(), found.outlier_scores(), found.outliers())?;
    write_frames(job, data, [("low_rank", found.low_rank()), ("error", found.error())])
}

pub(crate) fn reserve_completion<T>(
    job: &Job<'_>,
    data: &Stored<T>,
    predicts: bool,
    others: &[&str],
) -> Result<()> {
    let mut arrays = vec!["left", "right"];
    arrays.extend(predicts.then_some("predicted"));
    let Stored::Dense(data) = data else { return job.output.reserve(&arrays, others, &[]) };
    arrays.push("completed");
    job.output.reserve(&arrays, others, folders(data, &["completed"]))
}

pub(crate) fn write_completion<T: Real>(
    job: &mut Job<'_>,
    data: &Stored<T>,
    places: Option<&[(usize, usize)]>,
    found: &Completed<T>,
) -> Result<()> {
    job.list_samples("undetermined rows", found.undetermined_rows());
    job.list("undetermined columns", found.undetermined_columns());
    job.output.array("left", found.left())?;
    job.output.array("right", found.right())?;
    if let Some(places) = places {
        job.output.vector("predicted", &found.predict(places)?)?;
    }
    let Stored::Dense(data) = data else { return Ok(()) };
    let filled = found.fill(data.matrix())?;
    job.output.array("completed", filled.as_ref())?;
    data.frames().map_or(Ok(()), |frames| {
        job.output.frames("completed", frames, filled.as_ref(), |value| value)
    })
}

fn write_errors<T: Real>(
    job: &mut Job<'_>,
    error: MatRef<'_, T>,
    scores: &[f64],
    outliers: &[usize],
) -> Result<()> {
    job.list_samples("outliers", outliers);
    job.output.array("error", error)?;
    job.output
        .vector("outlier_scores", &scores.iter().map(|&score| T::of(score)).collect::<Vec<_>>())
}

/// The folders of pictures, if the samples are frames.
fn folders<'a, T>(data: &Data<T>, names: &'a [&'a str]) -> &'a [&'a str] {
    data.frames().map_or(&[], |_| names)
}

fn write_frames<T: Real>(
    job: &mut Job<'_>,
    data: &Data<T>,
    [clean, errors]: [(&str, MatRef<'_, T>); 2],
) -> Result<()> {
    let Some(frames) = data.frames() else { return Ok(()) };
    job.output.frames(clean.0, frames, clean.1, |value| value)?;
    job.output.frames(errors.0, frames, errors.1, f64::abs)
}
