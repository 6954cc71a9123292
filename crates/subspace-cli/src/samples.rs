//! The samples of a command: whole in memory or, from a large file, a block at a time.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use classical::{Moments, Real};
use matrix_io::{Blocks, Data, Format, Reader, SparseData, Stored};

use crate::{hints, job::Job, matching::check_order};

/// A matrix with more values than this, 256 MiB of `f64`, is read in blocks.
pub(crate) const LARGE: usize = 1 << 25;
/// The values in a block.
const BLOCK: usize = 1 << 21;
/// Past these, moments cost more than the samples do: features, and samples for each.
const MOMENTS: (usize, usize) = (4096, 8);

/// What a command can do with blocks.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Streams {
    No,
    /// It fits their moments.
    Moments,
    Rows,
}

impl Streams {
    pub(crate) fn only_if(self, condition: bool) -> Self {
        if condition { self } else { Self::No }
    }
}

/// The first input, or a second view of the same samples.
pub(crate) struct View {
    path: PathBuf,
    reader: Reader,
}

impl View {
    pub(crate) fn first(job: &Job<'_>, path: &Path) -> Self {
        Self { path: path.into(), reader: job.reader() }
    }

    pub(crate) fn second(job: &Job<'_>, path: &Path, variable: &Option<String>) -> Self {
        Self { path: path.into(), reader: job.options.reading.alike(path, variable) }
    }
}

pub(crate) enum Samples<T> {
    Whole(Vec<Data<T>>),
    Streamed { views: Vec<View>, block_rows: usize },
}

pub(crate) enum Opened<T> {
    Dense(Samples<T>),
    Sparse(SparseData<T>),
}

/// It gets a block of each view.
type Work<'a, T> = &'a mut dyn FnMut(&mut Job<'_>, &[Data<T>]) -> Result<()>;

impl<T: Real> Samples<T> {
    pub(crate) fn open(job: &mut Job<'_>, path: &Path, streams: Streams) -> Result<Self> {
        Self::of_views(job, vec![View::first(job, path)], streams)
    }

    pub(crate) fn of_views(job: &mut Job<'_>, views: Vec<View>, streams: Streams) -> Result<Self> {
        if let Some(block_rows) = block_rows(job, &views, streams)? {
            return Ok(Self::Streamed { views, block_rows });
        }
        let mut whole = vec![job.read::<T>(&views[0].path)?];
        for View { path, reader } in &views[1..] {
            let data =
                reader.read::<T>(path).map_err(|error| hints::of_further_file(error, "y"))?;
            job.announce(path, data.matrix().shape(), data.description());
            job.note_file("y", path)?;
            whole.push(data);
        }
        check_views(0, &whole).map(|()| Self::Whole(whole))
    }

    /// `None` if the input is to be read whole, which is left to the caller.
    pub(crate) fn streamed(
        job: &mut Job<'_>,
        path: &Path,
        streams: Streams,
    ) -> Result<Option<Self>> {
        let views = vec![View::first(job, path)];
        Ok(block_rows(job, &views, streams)?.map(|block_rows| Self::Streamed { views, block_rows }))
    }

    /// As [`open`](Self::open), but a sparse file stays sparse.
    pub(crate) fn or_sparse(job: &mut Job<'_>, path: &Path, streams: Streams) -> Result<Opened<T>> {
        if let Some(samples) = Self::streamed(job, path, streams)? {
            return Ok(Opened::Dense(samples));
        }
        Ok(match job.read_stored(path)? {
            Stored::Dense(data) => Opened::Dense(Self::Whole(vec![data])),
            Stored::Sparse(data) => Opened::Sparse(data),
        })
    }

    pub(crate) fn whole(&self) -> Option<&[Data<T>]> {
        match self {
            Self::Whole(views) => Some(views),
            Self::Streamed { .. } => None,
        }
    }

    /// One pass over the samples. Returns their number.
    pub(crate) fn each(&self, job: &mut Job<'_>, work: Work<'_, T>) -> Result<usize> {
        let (views, block_rows) = match self {
            Self::Whole(views) => return work(job, views).map(|()| views[0].matrix().nrows()),
            Self::Streamed { views, block_rows } => (views, *block_rows),
        };
        let (mut files, mut first) = (open(views)?, 0);
        loop {
            let blocks = files
                .iter_mut()
                .map(|file| file.read::<T>(block_rows))
                .collect::<Result<Vec<_>, _>>()?;
            let rows = Vec::from_iter(
                blocks.iter().map(|block| block.as_ref().map_or(0, |block| block.matrix().nrows())),
            );
            let shorter = (0..rows.len()).min_by_key(|&view| rows[view]).unwrap_or(0);
            ensure!(
                rows.iter().all(|&own| own == rows[0]),
                "{} ends after {} samples, but the other view has more",
                views[shorter].path.display(),
                first + rows[shorter]
            );
            let Some(blocks) = blocks.into_iter().collect::<Option<Vec<_>>>() else { break };
            job.start_block(first, blocks[0].names())?;
            check_views(first, &blocks)?;
            if let Err(error) = work(job, &blocks) {
                job.say(&format!("{}: so far {}", views[0].path.display(), files[0].description()));
                return Err(placed(error, first));
            }
            first += rows[0];
        }
        if !job.knows_input() {
            let how = |file: &Blocks| format!("{}, in blocks of {block_rows}", file.description());
            job.note_input(&views[0].path, (first, files[0].estimated_shape().1), &how(&files[0]))?;
            for (view, file) in views.iter().zip(&files).skip(1) {
                job.announce(&view.path, (first, file.estimated_shape().1), &how(file));
            }
        }
        Ok(first)
    }

    /// Of the views side by side, and the features of the first.
    pub(crate) fn moments(&self, job: &mut Job<'_>) -> Result<(Moments, usize)> {
        let (mut moments, mut features) = (Moments::new(), 0);
        self.each(job, &mut |job, views| {
            features = views[0].matrix().ncols();
            Ok(job.time(|| match views {
                [x, y] => moments.update_pair(x.matrix(), y.matrix()),
                _ => moments.update(views[0].matrix()),
            })?)
        })?;
        Ok((moments, features))
    }
}

fn check_views<T>(first: usize, views: &[Data<T>]) -> Result<()> {
    let [x, y] = views else { return Ok(()) };
    check_order(
        "sample",
        first,
        [("the first view", &x.names().rows), ("the second", &y.names().rows)],
    )
}

fn open(views: &[View]) -> Result<Vec<Blocks>> {
    Ok(views.iter().map(|view| view.reader.blocks(&view.path)).collect::<Result<_, _>>()?)
}

/// The samples in a block, if the views are to be streamed.
fn block_rows(job: &mut Job<'_>, views: &[View], streams: Streams) -> Result<Option<usize>> {
    let is_possible = streams != Streams::No && job.options.format() != Format::Mat;
    let rows = match job.options.block_rows {
        _ if !is_possible => None,
        Some(rows) => open(views).map(|_| Some(rows as usize))?,
        // Reading it whole will say what is wrong with the file, if anything is.
        None => open(views).ok().and_then(|files| {
            let samples = files[0].estimated_shape().0;
            let features: usize = files.iter().map(|file| file.estimated_shape().1).sum();
            let suits = streams == Streams::Rows
                || features <= MOMENTS.0 && samples >= MOMENTS.1 * features;
            (suits && samples.saturating_mul(features) > LARGE).then(|| BLOCK.div_ceil(features))
        }),
    };
    if rows.is_some() {
        job.output.stream();
        job.output.protect(&views[0].path)?;
        views[1..].iter().try_for_each(|view| job.note_file("y", &view.path))?;
    }
    Ok(rows)
}

/// Counts the row of an error from the start of the file, not of the block.
fn placed(mut error: anyhow::Error, first: usize) -> anyhow::Error {
    if let Some(classical::Error::NotFinite { row, .. }) = error.downcast_mut() {
        *row += first;
    }
    error
}
