//! From pixels to the bytes of a PNG file.

use std::io;

use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder};

use crate::ErrorKind;

/// `bytes` hold one or three channels, each a `depth` of one or two bytes in native order.
pub(super) fn encode(
    bytes: &[u8],
    (height, width, channels): (usize, usize, usize),
    depth: usize,
) -> Result<Vec<u8>, ErrorKind> {
    let count = height.saturating_mul(width).saturating_mul(channels);
    let is_filled = count > 0 && count.saturating_mul(depth) == bytes.len();
    let (true, Ok(rows), Ok(columns)) = (is_filled, height.try_into(), width.try_into()) else {
        return Err(ErrorKind::Unsupported(format!(
            "cannot make a PNG image of {height} x {width} from {} pixels",
            bytes.len() / channels / depth
        )));
    };
    let kind = match (channels, depth) {
        (1, 1) => ExtendedColorType::L8,
        (1, _) => ExtendedColorType::L16,
        (_, 1) => ExtendedColorType::Rgb8,
        _ => ExtendedColorType::Rgb16,
    };
    let mut png = Vec::new();
    PngEncoder::new(&mut png).write_image(bytes, columns, rows, kind).map_err(io::Error::other)?;
    Ok(png)
}
