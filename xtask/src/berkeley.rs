//! The test images of the Berkeley Segmentation Dataset, with the regions that people drew.

use std::fs;

use anyhow::Result;
use matrix_io::{ErrorKind, Raster, Reader};
use segmentation::Regions;

use crate::data::locate;

pub(crate) struct Photograph {
    pub(crate) image: Raster<f32>,
    pub(crate) truths: Vec<Regions>,
}

pub(crate) fn test_images() -> Result<Vec<Photograph>> {
    let folder = locate("bsds300-test")?;
    let mut files = fs::read_dir(folder.join("images"))?.collect::<Result<Vec<_>, _>>()?;
    files.sort_by_key(fs::DirEntry::file_name);
    let read = |file: &fs::DirEntry| {
        let (path, mut truths) =
            (folder.join("groundTruth").join(file.file_name()).with_extension("mat"), Vec::new());
        loop {
            let name = format!("groundTruth{{{}}}.Segmentation", truths.len() + 1);
            let truth = match Reader::new().variable(name).read::<f32>(&path) {
                Err(error) if matches!(error.kind(), ErrorKind::NoSuchVariable { .. }) => break,
                other => other?,
            };
            let labels =
                truth.matrix().row_iter().flat_map(|line| line.iter().map(|&label| label as usize));
            truths.push(Regions::new(labels, truth.matrix().shape())?);
        }
        Ok(Photograph { image: Reader::new().read_image(file.path())?, truths })
    };
    files.iter().map(read).collect()
}
