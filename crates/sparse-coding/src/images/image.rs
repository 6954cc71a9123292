//! The image type.

use std::{fmt, ops::Range};

use core_linalg::{Error, MatRef, Matrix, Missing, Real, Result, check, panel, view};

/// Grey, colour, or either with one more channel.
const MOST_CHANNELS: usize = 4;

/// Height x width x channels values in any unit, line by line, with a pixel's channels together.
///
/// ```
/// let image = sparse_coding::Image::new(vec![0.0_f32, 0.5, 1.0, 0.2, 0.2, 0.2], (1, 2, 3))?;
/// assert_eq!(image.channel(1)[(0, 0)], 0.5);
/// # Ok::<(), sparse_coding::Error>(())
/// ```
#[derive(Clone, PartialEq)]
pub struct Image<T> {
    pub(super) values: Vec<T>,
    pub(super) shape: (usize, usize, usize),
}

impl<T: Real> Image<T> {
    /// Takes `values` for this (height, width, channels), without a copy.
    ///
    /// # Errors
    ///
    /// A side is 0, there are over four channels, or the number of values is another.
    pub fn new(values: Vec<T>, (height, width, channels): (usize, usize, usize)) -> Result<Self> {
        if height == 0 || width == 0 {
            return Err(Error::Empty { rows: height, columns: width });
        }
        check::count("the number of channels", channels, MOST_CHANNELS)?;
        view::row_major(&values, height, width.saturating_mul(channels))?;
        Ok(Self { values, shape: (height, width, channels) })
    }

    /// A grey image with a copy of `pixels` (height x width).
    ///
    /// # Errors
    ///
    /// There are none.
    pub fn grey(pixels: impl Matrix<T>) -> Result<Self> {
        let pixels = pixels.as_mat_ref();
        Self::new(panel::pack(pixels.transpose(), |x| x), (pixels.nrows(), pixels.ncols(), 1))
    }

    /// The height, width and channels.
    pub fn shape(&self) -> (usize, usize, usize) {
        self.shape
    }

    /// All values.
    pub fn values(&self) -> &[T] {
        &self.values
    }

    /// All values, without a copy.
    pub fn into_values(self) -> Vec<T> {
        self.values
    }

    /// One channel: height x width.
    ///
    /// # Panics
    ///
    /// If there is no such channel.
    pub fn channel(&self, channel: usize) -> MatRef<'_, T> {
        let (height, width, channels) = self.shape;
        assert!(channel < channels, "the image has {channels} channels");
        let strides = ((width * channels) as isize, channels as isize);
        view::strided(&self.values[channel..], (height, width), strides)
            .expect("the shape was checked")
    }

    /// The image with NaN in each pixel where a channel of `mask` is above half of the mask's largest
    /// value. Half, so that a mask may be of 0 and 1 or of black and white, even from a JPEG file.
    ///
    /// # Errors
    ///
    /// The mask has another height or width, is not finite, or marks every pixel.
    pub fn without<U: Real>(mut self, mask: &Image<U>) -> Result<Self> {
        check::size("the height of the mask", mask.shape.0, self.shape.0)?;
        check::size("the width of the mask", mask.shape.1, self.shape.1)?;
        mask.check(Missing::Reject).map_err(|error| error.within("the mask"))?;
        // A second or fourth channel is transparency.
        let marks = || {
            mask.values.chunks_exact(mask.shape.2).map(|pixel| {
                pixel[..if pixel.len() < 3 { 1 } else { 3 }]
                    .iter()
                    .fold(U::zero(), |a, &b| a.max(b))
            })
        };
        let level = U::of(0.5) * marks().fold(U::zero(), U::max);
        if marks().all(|mark| mark > level) {
            return Err(Error::parameter(
                "the share of the image under the mask",
                1,
                "less; white marks a missing pixel",
            ));
        }
        for (pixel, _) in self
            .values
            .chunks_exact_mut(self.shape.2)
            .zip(marks())
            .filter(|(_, mark)| *mark > level)
        {
            pixel.fill(T::nan());
        }
        Ok(self)
    }

    /// The peak signal-to-noise ratio against `truth` in decibels, where `white` is the peak.
    ///
    /// # Errors
    ///
    /// The two differ in shape.
    pub fn psnr(&self, truth: &Self, white: f64) -> Result<f64> {
        if self.shape != truth.shape {
            return Err(Error::parameter(
                "the shape of the truth",
                truth.shape,
                format!("{:?}", self.shape),
            ));
        }
        let squares =
            self.values.iter().zip(&truth.values).map(|(&a, &b)| ((a - b).widen() / white).powi(2));
        Ok(-10.0 * (squares.sum::<f64>() / self.values.len() as f64).log10())
    }

    pub(super) fn zeros(shape: (usize, usize, usize)) -> Self {
        Self { values: panel::zeros(shape.0 * shape.1 * shape.2), shape }
    }

    /// Where a pixel's values start.
    pub(super) fn offset(&self, row: usize, column: usize) -> usize {
        (row * self.shape.1 + column) * self.shape.2
    }

    pub(super) fn line(&self, row: usize, columns: &Range<usize>) -> &[T] {
        &self.values[self.offset(row, columns.start)..self.offset(row, columns.end)]
    }

    /// Counts the missing values. An error names the pixel.
    pub(super) fn check(&self, missing: Missing) -> Result<usize> {
        let (height, width, channels) = self.shape;
        check::input(view::row_major(&self.values, height, width * channels)?, missing).map_err(
            |error| match error {
                Error::NotFinite { row, column, value } => {
                    Error::NotFinite { row, column: column / channels, value }
                }
                other => other,
            },
        )
    }

    /// The least and the largest value that is not NaN.
    pub(super) fn range(&self) -> (f64, f64) {
        let widen = |(low, high): (T, T), &x: &T| {
            (if x < low { x } else { low }, if x > high { x } else { high })
        };
        let (low, high) = self.values.iter().fold((T::infinity(), T::neg_infinity()), widen);
        (low.widen(), high.widen())
    }
}

/// Leaves out the values, of which there are millions.
impl<T> fmt::Debug for Image<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Image").field("shape", &self.shape).finish_non_exhaustive()
    }
}
