//! The Hopkins 155 motion sequences.

use std::fs;

use anyhow::{Result, bail};
use low_rank::Mat;
use matrix_io::Reader;

use crate::data::locate;

/// All 156 sequences by name. A row is a point's two coordinates in each frame, and then a 1.
pub(crate) fn sequences() -> Result<Vec<Mat<f64>>> {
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
        Ok(Mat::from_fn(points, 2 * frames + 1, entry))
    };
    folders.iter().map(read).collect()
}
