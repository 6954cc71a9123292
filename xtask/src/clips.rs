//! The video clips, each as one frame a row.

use anyhow::{Context, Result};
use low_rank::{
    Mat, MatRef, Real,
    foreground::{Mask, Score},
};
use matrix_io::{Data, Reader};

use crate::data::locate;

/// The largest objective on the escalator clip that counts as solved. The optimum is 500,435.
pub(crate) const ESCALATOR_OBJECTIVE: f64 = 500_460.0;

pub(crate) struct Clip<T> {
    /// Frames x pixels, the pixels line by line.
    pub(crate) frames: Mat<T>,
    pub(crate) width: usize,
}

impl Clip<f32> {
    /// With these frames as the highway's ground truth: the F-measure of |`sparse`| over 20 grey
    /// levels, before and after a 5 x 5 median.
    pub(crate) fn f_measures<T: Real>(&self, sparse: MatRef<'_, T>) -> Result<[f64; 2]> {
        const LEVEL: f64 = 20.0;
        const UNKNOWN: f32 = 170.0;
        const FOREGROUND: f32 = 255.0;
        let mut scores = [Score::default(); 2];
        for (sparse, labels) in sparse.row_iter().zip(self.frames.row_iter()) {
            let label =
                |pixel: usize| (labels[pixel] != UNKNOWN).then_some(labels[pixel] == FOREGROUND);
            let mask = Mask::beyond(sparse, self.width, LEVEL)?;
            scores[0].add(&mask, label);
            scores[1].add(&mask.median_filtered(2), label);
        }
        Ok(scores.map(|score| score.f_measure()))
    }
}

pub(crate) fn escalator<T: Real>() -> Result<Clip<T>> {
    const HEIGHT: usize = 130;
    const WIDTH: usize = 160;
    let data: Data<T> = Reader::new().read(locate("i2r-escalator")?.join("escalator_data.mat"))?;
    // The file has a frame a column, and its pixels run column by column.
    let stored: MatRef<'_, T> = data.matrix();
    let pixel = |frame, pixel: usize| stored[(pixel / WIDTH + HEIGHT * (pixel % WIDTH), frame)];
    Ok(Clip { frames: Mat::from_fn(stored.ncols(), HEIGHT * WIDTH, pixel), width: WIDTH })
}

/// The images in `folder` of the data set `set`.
pub(crate) fn images<T: Real>(set: &str, folder: &str) -> Result<Clip<T>> {
    let data: Data<T> = Reader::new().read(locate(set)?.join(folder))?;
    let width = data.frames().context("a folder of images has frames")?.width;
    Ok(Clip { frames: data.matrix().to_owned(), width })
}
