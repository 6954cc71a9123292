//! Images, one at a time or by the folder.

mod decode;
mod folder;
mod picture;
mod png;
mod raster;
mod video;

use std::path::Path;

pub(crate) use folder::read_folder;
pub use raster::Raster;
pub(crate) use video::read_y4m;

use crate::data::Order;
use crate::limits::allocate;
use crate::reader::extension;
use crate::{Data, ErrorKind, Real};
use picture::Picture;

/// The formats, as messages name them.
pub(crate) const FORMATS: &str = "PNG, JPEG, GIF, BMP, PGM, PPM or TIFF";
const EXTENSIONS: [&str; 11] =
    ["png", "jpg", "jpeg", "gif", "bmp", "pbm", "pgm", "ppm", "pnm", "tif", "tiff"];

pub(crate) fn is_image(path: &Path) -> bool {
    EXTENSIONS.contains(&extension(path).as_str())
}

/// Reads one image as its height x width matrix, or an animated GIF with a frame a row.
pub(crate) fn read_single<T: Real>(path: &Path, limit: u64) -> Result<Data<T>, ErrorKind> {
    if extension(path) == "gif"
        && let Some(frames) = video::read_gif(path, limit)?
    {
        return Ok(frames);
    }
    let picture = Picture::open(path)?;
    let (rows, columns) = (picture.height, picture.width);
    let mut values = allocate(rows * columns, limit)?;
    picture.write_grey(&mut values);
    let description = format!("an image of {}", describe(&picture, picture.has_colour()));
    Ok(Data::new(values, (rows, columns), Order::RowMajor, description))
}

fn describe(picture: &Picture, colour: bool) -> String {
    let depth = if picture.bits() == 16 { ", 16-bit" } else { "" };
    let colour = if colour { ", colour turned grey" } else { "" };
    format!("{} x {}{depth}{colour}", picture.height, picture.width)
}
