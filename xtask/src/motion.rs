//! The Hopkins 155 motion sequences.

use std::{fs, ops::RangeBounds};

use anyhow::{Result, bail};
use cluster::{Clustering, Mat, MatRef, scores};
use matrix_io::Reader;
use rayon::prelude::*;

use crate::{
    data::locate,
    labelled::{Labelled, labels_in, mean},
};

/// All 156 sequences by name. A row is a point's two coordinates in each frame, and then a 1.
pub(crate) fn sequences() -> Result<Vec<Labelled>> {
    let mut folders = fs::read_dir(locate("hopkins155")?)?.collect::<Result<Vec<_>, _>>()?;
    folders.retain(|entry| entry.path().is_dir());
    folders.sort_by_key(fs::DirEntry::file_name);
    let read = |folder: &fs::DirEntry| {
        let path = folder.path().join(format!("{}_truth.mat", folder.file_name().display()));
        let tracks = Reader::new().variable("x").read_array::<f64>(&path)?;
        let &[3, points, frames] = tracks.shape() else {
            bail!("{} holds no tracks", path.display())
        };
        let entry =
            |point, at: usize| if at < 2 * frames { tracks[[at % 2, point, at / 2]] } else { 1.0 };
        let labels = labels_in(&path, "s")?;
        Ok(Labelled { samples: Mat::from_fn(points, 2 * frames + 1, entry), labels })
    };
    folders.iter().map(read).collect()
}

/// The sequence's coordinates, without the 1.
pub(crate) fn tracks(sequence: &Labelled) -> MatRef<'_, f64> {
    sequence.samples.subcols(0, sequence.samples.ncols() - 1)
}

/// Each sequence's number of motions, its percentage of wrong labels, and its impurity.
pub(crate) struct Errors(Vec<(usize, f64, f64)>);

impl Errors {
    pub(crate) fn of(fit: impl Fn(&Labelled) -> Result<Clustering> + Sync) -> Result<Self> {
        let score = |sequence: &Labelled| {
            let found = fit(sequence)?;
            let impurity = 100.0 * (1.0 - scores::purity(&sequence.labels, found.labels())?);
            Ok((sequence.classes(), sequence.error(&found)?, impurity))
        };
        Ok(Self(sequences()?.par_iter().map(score).collect::<Result<_>>()?))
    }

    pub(crate) fn mean_impurity(&self) -> f64 {
        mean(self.0.iter().map(|one| one.2))
    }

    /// The mean over the sequences with so many `motions`. The 155 have two or three.
    pub(crate) fn mean(&self, motions: impl RangeBounds<usize>) -> f64 {
        mean(self.0.iter().filter(|one| motions.contains(&one.0)).map(|one| one.1))
    }

    pub(crate) fn worst(&self) -> f64 {
        self.0.iter().fold(0.0, |worst, one| one.1.max(worst))
    }
}
