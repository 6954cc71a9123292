//! A borrowed image.

use core_linalg::{Error, Result, check};
use rayon::prelude::*;

/// Far more than any camera gives, and few enough for 32-bit indices.
const MOST_PIXELS: usize = 1 << 28;

/// A type in which pixels come: `u8`, `u16`, `f32` or `f64`.
pub trait Level: Copy + Into<f64> + Sync {}

impl<T: Copy + Into<f64> + Sync> Level for T {}

/// A grey or sRGB image, line by line, with a pixel's channels together.
///
/// Its values may have any range: the lowest is taken as black, and the highest as white.
#[derive(Clone, Copy, Debug)]
pub struct Pixels<'a, T> {
    pub(crate) values: &'a [T],
    shape: (usize, usize, usize),
    range: (f64, f64),
}

impl<'a, T: Level> Pixels<'a, T> {
    /// Views `values` as height x width x channels.
    ///
    /// # Errors
    ///
    /// They do not fit the shape or are not finite, there are neither one nor three channels, or there
    /// are no pixels or over 2²⁸.
    pub fn new(values: &'a [T], shape: (usize, usize, usize)) -> Result<Self> {
        let (height, width, channels) = shape;
        if channels != 1 && channels != 3 {
            return Err(Error::parameter("the number of channels", channels, "1 or 3"));
        }
        let count =
            check::count("the number of pixels", height.saturating_mul(width), MOST_PIXELS)?;
        check::size("the number of values", values.len(), count * channels)?;
        let join = |a: (f64, f64, bool), b: (f64, f64, bool)| {
            (if b.0 < a.0 { b.0 } else { a.0 }, if b.1 > a.1 { b.1 } else { a.1 }, a.2 & b.2)
        };
        let none = (f64::INFINITY, f64::NEG_INFINITY, true);
        let of_run = |run: &[T]| {
            run.iter().map(|&x| x.into()).map(|x: f64| (x, x, x.is_finite())).fold(none, join)
        };
        let (low, high, is_finite) = values.par_chunks(1 << 16).map(of_run).reduce(|| none, join);
        if !is_finite {
            let at = values.iter().position(|&value| !value.into().is_finite()).unwrap_or(0);
            let (pixel, value) = (at / channels, values[at].into());
            return Err(Error::NotFinite { row: pixel / width, column: pixel % width, value });
        }
        check::not_negative("the range of the values", high - low)?;
        Ok(Self { values, shape, range: (low, high) })
    }

    /// The height, the width and the channels.
    pub fn shape(&self) -> (usize, usize, usize) {
        self.shape
    }

    /// The lowest and the highest value.
    pub fn range(&self) -> (f64, f64) {
        self.range
    }
}

/// An image whose type is forgotten, so that all that reads it is compiled once.
pub(crate) trait Source: Sync {
    /// The height and the width.
    fn size(&self) -> (usize, usize);

    /// Line `y` as red, green and blue, from 0 to 1.
    fn line(&self, y: usize, out: &mut [[f32; 3]]);
}

impl<T: Level> Source for Pixels<'_, T> {
    fn size(&self) -> (usize, usize) {
        (self.shape.0, self.shape.1)
    }

    fn line(&self, y: usize, out: &mut [[f32; 3]]) {
        let ((_, width, channels), (low, high)) = (self.shape, self.range);
        let gain = (high - low).max(f64::MIN_POSITIVE).recip();
        let level = |value: T| ((value.into() - low) * gain) as f32;
        for (out, pixel) in
            out.iter_mut().zip(self.values[y * width * channels..].chunks_exact(channels))
        {
            *out = [level(pixel[0]), level(pixel[channels / 2]), level(pixel[channels - 1])];
        }
    }
}
