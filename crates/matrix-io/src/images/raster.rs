//! Images with their colours and their full depth.

use std::{fmt, io::Write, path::Path};

use super::{picture::Picture, png};
use crate::data::Order;
use crate::limits::allocate;
use crate::writer::write_atomically;
use crate::{Array, Error, ErrorKind, MatRef, Real};

/// The pixels between the tiles of a sheet, and the side that a tile is enlarged towards.
const MARGIN: usize = 2;
const TILE_SIDE: usize = 32;

/// A grey or colour image, from [`Reader::read_image`](crate::Reader::read_image).
#[derive(Clone, PartialEq)]
pub struct Raster<T> {
    /// Line by line, with a pixel's channels together.
    pub values: Vec<T>,
    /// The height, width and channels.
    pub shape: (usize, usize, usize),
    /// 255 or 65,535 for an image file. An array has none, unless it holds whole numbers up to 255.
    pub white: Option<f64>,
    /// One line on how it was read.
    pub description: String,
}

impl Raster<f32> {
    /// The grey image whose brightness at `(row, column)` is `f` of them, from 0 (black) to 1 (white).
    ///
    /// ```
    /// let ramp = matrix_io::Raster::from_fn(1, 3, |_, column| column as f64 / 2.0);
    /// assert_eq!(ramp.values, [0.0, 127.5, 255.0]);
    /// assert!(ramp.to_png()?.starts_with(b"\x89PNG"));
    /// # Ok::<(), matrix_io::Error>(())
    /// ```
    pub fn from_fn(height: usize, width: usize, f: impl Fn(usize, usize) -> f64) -> Self {
        let values =
            (0..height * width).map(|at| (255.0 * f(at / width, at % width)) as f32).collect();
        Self {
            values,
            shape: (height, width, 1),
            white: Some(255.0),
            description: "a grey image".into(),
        }
    }
}

impl<T: Real> Raster<T> {
    /// A sheet with a tile of this (height, width, channels) for each row of `rows`, such as atoms.
    /// Each has zero as mid-grey and its largest magnitude as black or white.
    ///
    /// # Panics
    ///
    /// If there are no rows, or they are shorter than a tile.
    pub fn tiles(rows: MatRef<'_, T>, (height, width, channels): (usize, usize, usize)) -> Self {
        let zoom = (TILE_SIDE / height.max(width)).max(1);
        let (down, across) = (height * zoom + MARGIN, width * zoom + MARGIN);
        let columns = (rows.nrows() * down).div_ceil(across).isqrt().max(1);
        let shape =
            (rows.nrows().div_ceil(columns) * down + MARGIN, columns * across + MARGIN, channels);
        let mut values = vec![T::of(255.0); shape.0 * shape.1 * channels];
        for (index, row) in rows.row_iter().enumerate() {
            let (top, left) = (index / columns * down + MARGIN, index % columns * across + MARGIN);
            let peak = row.norm_max().widen().max(f64::MIN_POSITIVE);
            for y in 0..height * zoom {
                let line = &mut values[((top + y) * shape.1 + left) * channels..]
                    [..width * zoom * channels];
                for (at, value) in line.iter_mut().enumerate() {
                    let pixel = y / zoom * width + at / channels / zoom;
                    *value = T::of(
                        127.5 + 127.5 * (row[pixel * channels + at % channels].widen() / peak),
                    );
                }
            }
        }
        Self { values, shape, white: Some(255.0), description: format!("{} tiles", rows.nrows()) }
    }

    /// The bytes of a PNG file, at 16 bits if white is above 255. Values are clipped to black and
    /// white; without a white, their range is stretched to fit. A second or fourth channel is left out.
    ///
    /// # Errors
    ///
    /// If the image is empty, or `values` do not fit the shape.
    pub fn to_png(&self) -> Result<Vec<u8>, Error> {
        let finite =
            || self.values.iter().map(|value| value.widen()).filter(|value| value.is_finite());
        let (black, white) = match self.white {
            Some(white) => (0.0, white),
            None => finite().fold((f64::MAX, f64::MIN), |(low, high), x| (low.min(x), high.max(x))),
        };
        let (height, width, channels) = self.shape;
        let kept = if channels < 3 { 1 } else { 3 };
        let shown = self.values.chunks_exact(channels.max(1)).flat_map(|pixel| &pixel[..kept]);
        let shares = shown.map(|value| (value.widen() - black) / (white - black));
        let depth = if self.white.is_some_and(|white| white > 255.0) { 2 } else { 1 };
        // The casts saturate.
        let bytes: Vec<u8> = if depth == 2 {
            shares.flat_map(|share| ((share * 65535.0 + 0.5) as u16).to_ne_bytes()).collect()
        } else {
            shares.map(|share| (share * 255.0 + 0.5) as u8).collect()
        };
        png::encode(&bytes, (height, width, kept), depth).map_err(Error::in_memory)
    }

    /// Writes a PNG file, replacing any earlier file only once the new one is complete.
    ///
    /// # Errors
    ///
    /// As for [`to_png`](Self::to_png), or if the file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let png = self.to_png()?;
        write_atomically(path.as_ref(), |out| Ok(out.write_all(&png)?))
    }

    pub(crate) fn open(path: &Path, limit: u64) -> Result<Self, ErrorKind> {
        let picture = Picture::open(path)?;
        let has_colour = picture.has_colour();
        let shape = (picture.height, picture.width, if has_colour { 3 } else { 1 });
        let mut values = allocate(shape.0 * shape.1 * shape.2, limit)?;
        if has_colour {
            picture.write_colour(&mut values)
        } else {
            picture.write_grey(&mut values)
        }
        let description =
            format!("a {} image of {picture}", if has_colour { "colour" } else { "grey" });
        Ok(Self { values, shape, white: Some(picture.white()), description })
    }

    pub(crate) fn from_array(array: Array<T>) -> Result<Self, ErrorKind> {
        let shape = match array.shape[..] {
            [height, width] => (height, width, 1),
            [height, width, channels @ 1..=4] => (height, width, channels),
            _ => {
                return Err(ErrorKind::Unsupported(format!(
                    "the array is {}, but an image is height x width, or height x width x up to 4 channels",
                    crate::archive::shape_text(&array.shape)
                )));
            }
        };
        let (height, width, channels) = shape;
        let value = |at: usize| {
            array.values
                [at / channels / width + height * (at / channels % width + width * (at % channels))]
        };
        let values = match array.order {
            Order::RowMajor => array.values,
            Order::ColumnMajor => (0..array.values.len()).map(value).collect(),
        };
        let is_byte = |value: &T| value.widen() == f64::from(value.widen() as u8);
        let is_bytes = values.iter().all(is_byte) && values.iter().any(|value| value.widen() > 1.0);
        Ok(Self { values, shape, white: is_bytes.then_some(255.0), description: array.description })
    }

    pub(crate) fn transposed(self) -> Self {
        let (height, width, channels) = self.shape;
        let pixel =
            |at: usize| &self.values[(at % height * width + at / height) * channels..][..channels];
        let values = (0..height * width).flat_map(pixel).copied().collect();
        let description = format!("{}, transposed", self.description);
        Self { values, shape: (width, height, channels), white: self.white, description }
    }
}

/// Leaves out the values, of which there are millions.
impl<T> fmt::Debug for Raster<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Raster").field("shape", &self.shape).finish_non_exhaustive()
    }
}
