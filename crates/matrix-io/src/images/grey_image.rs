//! Grey pictures to look at.

use std::io::Write;
use std::path::Path;

use super::png;
use crate::writer::write_atomically;
use crate::{Error, ErrorKind};

/// An 8-bit grey image.
///
/// ```
/// let ramp = matrix_io::GreyImage::from_fn(1, 3, |_, column| column as f64 / 2.0);
/// assert_eq!(ramp.pixels, [0, 128, 255]);
/// assert!(ramp.to_png()?.starts_with(b"\x89PNG"));
/// # Ok::<(), matrix_io::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GreyImage {
    /// The number of pixel rows.
    pub height: usize,
    /// The number of pixel columns.
    pub width: usize,
    /// The pixels row by row, from 0 (black) to 255 (white).
    pub pixels: Vec<u8>,
}

impl GreyImage {
    /// The image whose brightness at `(row, column)` is given by `f`, from 0 (black) to 1 (white).
    /// Values beyond that range are clamped, and NaN is black.
    pub fn from_fn(height: usize, width: usize, f: impl Fn(usize, usize) -> f64) -> Self {
        let mut pixels = Vec::with_capacity(height * width);
        for row in 0..height {
            // The cast saturates.
            pixels.extend((0..width).map(|column| (f(row, column) * 255.0).round() as u8));
        }
        Self { height, width, pixels }
    }

    /// The bytes of a PNG file.
    ///
    /// # Errors
    ///
    /// If the image is empty, or `pixels` does not hold `height * width` values.
    pub fn to_png(&self) -> Result<Vec<u8>, Error> {
        self.encode().map_err(Error::in_memory)
    }

    /// Writes a PNG file, replacing any earlier file only once the new one is complete.
    ///
    /// # Errors
    ///
    /// As for [`to_png`](Self::to_png), or if the file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        write_atomically(path.as_ref(), |out| Ok(out.write_all(&self.encode()?)?))
    }

    fn encode(&self) -> Result<Vec<u8>, ErrorKind> {
        png::encode(&self.pixels, (self.height, self.width, 1), 1)
    }
}
