//! The files of the sparse-coding methods.

use anyhow::Result;
use matrix_io::Raster;
use sparse_coding::{Coder, Codes, Dictionary, Real, Report, Restored};

use crate::{job::Job, samples::Samples};

pub(crate) const ATOMS: &str = "atoms.png";
/// The picture of the atoms shows the first ones, up to this many.
const MOST_SHOWN: usize = 4096;

pub(crate) fn reserve_codes(job: &Job<'_>, arrays: &[&str], others: &[&str]) -> Result<()> {
    let files = job.output.sparse_files("codes");
    let files: Vec<&str> =
        files.iter().map(|file| &*file.0).chain(others.iter().copied()).collect();
    job.output.reserve(&[arrays, &["errors"]].concat(), &files, &[])
}

pub(crate) fn write_codes<T: Real>(job: &mut Job<'_>, codes: &Codes<T>) -> Result<()> {
    job.mean("mean_atoms", codes.matrix().values().len() as f64, codes.errors().len());
    job.output.sparse("codes", codes.matrix())?;
    job.output
        .vector("errors", &codes.errors().iter().map(|&error| T::of(error)).collect::<Vec<_>>())
}

/// Codes the samples, and writes their codes.
pub(crate) fn encode<T: Real>(
    job: &mut Job<'_>,
    samples: &Samples<T>,
    dictionary: &Dictionary<T>,
    coder: Coder,
) -> Result<Option<Report>> {
    let mut report = None;
    samples.each(job, &mut |job, views| {
        let codes = job.fit(|control| dictionary.encode_with(views[0].matrix(), coder, control))?;
        super::add_report(&mut report, codes.report().clone());
        write_codes(job, &codes)
    })?;
    Ok(report)
}

/// Without a `shape`, atoms are shown as grey or colour squares if their length allows, and
/// otherwise as strips.
pub(crate) fn write_atoms<T: Real>(
    job: &mut Job<'_>,
    dictionary: &Dictionary<T>,
    shape: Option<(usize, usize, usize)>,
) -> Result<()> {
    let (atoms, length) = (dictionary.atoms(), dictionary.atoms().ncols());
    let square =
        |channels: usize| ((length / channels).isqrt(), (length / channels).isqrt(), channels);
    let fits = |shape: &(usize, usize, usize)| shape.0 * shape.1 * shape.2 == length;
    let shape = shape.or([square(1), square(3)].into_iter().find(fits)).unwrap_or((1, length, 1));
    job.output.array("dictionary", atoms)?;
    job.output.picture(
        ATOMS,
        Raster::tiles(atoms.subrows(0, atoms.nrows().min(MOST_SHOWN)), shape).to_png()?,
    )
}

pub(crate) fn reserve_restored(job: &Job<'_>, name: &str) -> Result<()> {
    job.output.reserve(&[name, "dictionary"], &[&format!("{name}.png"), ATOMS], &[])
}

pub(crate) fn write_restored<T: Real>(
    job: &mut Job<'_>,
    name: &str,
    restored: Restored<T>,
    white: Option<f64>,
) -> Result<()> {
    let (size, shape) = (restored.patch_size(), restored.image().shape());
    write_atoms(job, restored.dictionary(), Some((size, size, shape.2)))?;
    let image = Raster {
        values: restored.into_image().into_values(),
        shape,
        white,
        description: name.into(),
    };
    job.output.image(name, &image)?;
    job.output.picture(&format!("{name}.png"), image.to_png()?)
}
