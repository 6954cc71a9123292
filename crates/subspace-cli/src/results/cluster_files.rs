//! The files of the clustering methods.

use anyhow::Result;
use cluster::{Clustering, scores};
use matrix_io::Raster;
use serde_json::json;

use super::Classes;
use crate::{job::Job, output::MODEL};

const AFFINITY: &str = "affinity.png";
/// The side of that picture in pixels, about.
const SIDE: usize = 512;

pub(crate) fn reserve_clustering(job: &Job<'_>) -> Result<()> {
    job.output.reserve(&["labels", "centres", "bases", "origins"], &[MODEL, AFFINITY], &[])
}

pub(crate) fn score_labels(job: &mut Job<'_>, labels: &[usize], truth: &Classes) -> Result<()> {
    truth.check(labels.len())?;
    job.figure("error", scores::error(&truth.labels, labels)?);
    job.figure("nmi", scores::nmi(&truth.labels, labels)?);
    job.figure("ari", scores::ari(&truth.labels, labels)?);
    Ok(())
}

/// All but the labels.
pub(crate) fn write_clustering(job: &mut Job<'_>, found: &Clustering) -> Result<()> {
    if let Some(choice) = found.choice() {
        job.say(&format!("chose {choice}"));
        job.record("choice", json!(choice));
    }
    job.record("clusters", json!(found.count()));
    job.counts("sizes", &Vec::from_iter(found.members().iter().map(Vec::len)));
    job.list("outliers", found.outliers());
    if !found.eigenvalues().is_empty() {
        job.record("eigenvalues", json!(found.eigenvalues()));
    }
    if !found.tree().is_empty() {
        job.record("tree", json!(found.tree()));
    }
    found.centers().into_iter().try_for_each(|centres| job.output.array("centres", centres))?;
    write_subspaces(job, found.subspaces())?;
    found.model().into_iter().try_for_each(|model| job.output.model(|path| model.save(path)))?;

    let Some(cells) = found.sorted_affinity(SIDE) else { return Ok(()) };
    // The root lets weak links show beside strong ones.
    let zoom = SIDE / cells.nrows();
    let grey = |y: usize, x: usize| 1.0 - cells[(y / zoom, x / zoom)].sqrt();
    let side = zoom * cells.nrows();
    job.output.picture(AFFINITY, Raster::from_fn(side, side, grey).to_png()?)
}

fn write_subspaces(job: &mut Job<'_>, flats: &[cluster::Flat]) -> Result<()> {
    let Some(features) = flats.first().map(|flat| flat.origin().len()) else { return Ok(()) };
    job.counts("dimensions", &Vec::from_iter(flats.iter().map(cluster::Flat::dimension)));
    let rows = Vec::from_iter(flats.iter().flat_map(|flat| flat.basis().row_iter()));
    let bases = cluster::Mat::from_fn(rows.len(), features, |i, j| rows[i][j]);
    let origins = cluster::Mat::from_fn(flats.len(), features, |i, j| flats[i].origin()[j]);
    job.output.array("bases", bases.as_ref())?;
    job.output.array("origins", origins.as_ref())
}
