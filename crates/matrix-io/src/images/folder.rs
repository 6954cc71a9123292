//! A folder of images as a matrix with one image a row.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use rayon::prelude::*;

use super::picture::Picture;
use super::{FORMATS, describe, is_image};
use crate::data::{Order, counted};
use crate::limits::allocate;
use crate::{Data, Error, ErrorKind, Frames, Real};

pub(crate) fn read_folder<T: Real>(folder: &Path, limit: u64) -> Result<Data<T>, Error> {
    let (paths, skipped) = list_images(folder).map_err(|kind| kind.at(folder))?;
    let first = Picture::open(&paths[0]).map_err(|kind| kind.at(&paths[0]))?;
    let (rows, columns) = (paths.len(), first.height * first.width);
    let mut values =
        allocate(rows.saturating_mul(columns), limit).map_err(|kind| kind.at(folder))?;

    let any_colour = AtomicBool::new(false);
    let read_row = |row: &mut [T], path: &Path| {
        let picture = Picture::open(path)?;
        if !picture.matches(&first) {
            return Err(ErrorKind::MismatchedImage(format!(
                "this image is {picture} but {} is {first}; a folder's images must be alike",
                text(paths[0].file_name())
            )));
        }
        picture.write_grey(row);
        any_colour.fetch_or(picture.has_colour(), Ordering::Relaxed);
        Ok(())
    };
    // The first failure in sort order, so that the message does not depend on the threads.
    let failure = values
        .par_chunks_mut(columns)
        .zip(&paths)
        .find_map_first(|(row, path)| read_row(row, path).err().map(|kind| kind.at(path)));
    if let Some(error) = failure {
        return Err(error);
    }

    let details = describe(&first, any_colour.into_inner());
    let mut description = format!("{} of {details}", counted(rows, "image", "images"));
    if skipped > 0 {
        description += &format!(", {} skipped", counted(skipped, "other entry", "other entries"));
    }
    let names = distinct_names(&paths);
    let frames = Frames { height: first.height, width: first.width, white: first.white(), names };
    Ok(Data {
        frames: Some(frames),
        ..Data::new(values, (rows, columns), Order::RowMajor, description)
    })
}

/// The images in natural order, of which there is at least one, and the number of other entries.
fn list_images(folder: &Path) -> Result<(Vec<PathBuf>, usize), ErrorKind> {
    let (mut paths, mut skipped) = (Vec::new(), 0);
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        let hidden = text(path.file_name()).starts_with('.');
        if is_image(&path) && !hidden && !path.is_dir() {
            paths.push(path);
        } else {
            skipped += 1;
        }
    }
    if paths.is_empty() {
        return Err(ErrorKind::Empty(format!(
            "the folder holds no {FORMATS} images (subfolders are not searched)"
        )));
    }
    alphanumeric_sort::sort_path_slice(&mut paths);
    Ok((paths, skipped))
}

fn distinct_names(paths: &[PathBuf]) -> Vec<String> {
    // Names become file names, and some file systems ignore case.
    let distinct = |names: &Vec<String>| {
        names.iter().map(|name| name.to_lowercase()).collect::<HashSet<_>>().len() == names.len()
    };
    let stems = paths.iter().map(|path| text(path.file_stem())).collect();
    let file_names = paths.iter().map(|path| text(path.file_name())).collect();
    [stems, file_names]
        .into_iter()
        .find(distinct)
        .unwrap_or_else(|| (0..paths.len()).map(|frame| frame.to_string()).collect())
}

fn text(name: Option<&OsStr>) -> String {
    name.unwrap_or_default().to_string_lossy().into_owned()
}
