//! The Extended Yale B faces, each as one row.

use anyhow::Result;
use core_linalg::random::Random;
use low_rank::{Mat, MatRef};
use matrix_io::Reader;

use crate::{
    data::locate,
    labelled::{Labelled, labels_in},
};

pub(crate) const HEIGHT: usize = 48;
pub(crate) const WIDTH: usize = 42;

/// All 38 subjects, with pixels from 0 to 1, line by line.
pub(crate) fn all() -> Result<Labelled> {
    let path = locate("extended-yale-b")?.join("ExtendedYaleB.mat");
    let data = Reader::new().variable("EYALEB_DATA").read::<f64>(&path)?;
    // The file has an image a column, and its pixels run column by column.
    let pixel =
        |image, at: usize| data.matrix()[(at / WIDTH + HEIGHT * (at % WIDTH), image)] / 255.0;
    let labels = labels_in(&path, "EYALEB_LABEL")?;
    Ok(Labelled { samples: Mat::from_fn(labels.len(), HEIGHT * WIDTH, pixel), labels })
}

/// The images of the first `subjects`. Each of the first ten has 64.
pub(crate) fn first(subjects: usize) -> Result<Mat<f64>> {
    Ok(all()?.only(&Vec::from_iter(0..subjects)).samples)
}

/// `images` with each pixel replaced, one time in ten, by a uniform value.
pub(crate) fn damaged(images: MatRef<'_, f64>) -> Mat<f64> {
    let mut random = Random::new(1);
    let pixel = |i, j| if random.uniform() < 0.1 { random.uniform() } else { images[(i, j)] };
    Mat::from_fn(images.nrows(), images.ncols(), pixel)
}
