//! A decoded image, and its values in grey or colour.

use std::fmt::{self, Display};
use std::fs;
use std::path::Path;

use image::DynamicImage;

use super::decode::decode;
use crate::{ErrorKind, Real};

/// The BT.601 weights 0.299, 0.587 and 0.114 in Pillow's fixed point. They sum to exactly one, so
/// a grey pixel keeps its value.
const WEIGHTS: [u32; 3] = [19595, 38470, 7471];
const FRACTION_BITS: u32 = 16;

pub(super) struct Picture {
    pub(super) height: usize,
    pub(super) width: usize,
    /// Grey or red, green and blue; either may be followed by alpha.
    channels: usize,
    samples: Samples,
}

enum Samples {
    Eight(Vec<u8>),
    Sixteen(Vec<u16>),
}

impl Picture {
    pub(super) fn open(path: &Path) -> Result<Self, ErrorKind> {
        Self::new(decode(&fs::read(path)?)?)
    }

    pub(super) fn new(image: DynamicImage) -> Result<Self, ErrorKind> {
        let (height, width) = (image.height() as usize, image.width() as usize);
        if height == 0 || width == 0 {
            return Err(ErrorKind::Empty("the image has no pixels".into()));
        }
        let channels = image.color().channel_count().into();
        let samples = match image {
            DynamicImage::ImageLuma8(image) => Samples::Eight(image.into_raw()),
            DynamicImage::ImageLumaA8(image) => Samples::Eight(image.into_raw()),
            DynamicImage::ImageRgb8(image) => Samples::Eight(image.into_raw()),
            DynamicImage::ImageRgba8(image) => Samples::Eight(image.into_raw()),
            DynamicImage::ImageLuma16(image) => Samples::Sixteen(image.into_raw()),
            DynamicImage::ImageLumaA16(image) => Samples::Sixteen(image.into_raw()),
            DynamicImage::ImageRgb16(image) => Samples::Sixteen(image.into_raw()),
            DynamicImage::ImageRgba16(image) => Samples::Sixteen(image.into_raw()),
            _ => {
                return Err(ErrorKind::Unsupported(
                    "floating-point images are not supported; use 8 or 16 bits, or .npy".into(),
                ));
            }
        };
        Ok(Self { height, width, channels, samples })
    }

    pub(super) fn bits(&self) -> u32 {
        match self.samples {
            Samples::Eight(_) => u8::BITS,
            Samples::Sixteen(_) => u16::BITS,
        }
    }

    pub(super) fn white(&self) -> f64 {
        f64::from((1u32 << self.bits()) - 1)
    }

    /// Whether both have the same size and bit depth.
    pub(super) fn matches(&self, other: &Self) -> bool {
        (self.height, self.width, self.bits()) == (other.height, other.width, other.bits())
    }

    /// Whether any pixel is not grey. Many grey images are stored with a palette or as RGB.
    pub(super) fn has_colour(&self) -> bool {
        match &self.samples {
            Samples::Eight(samples) => has_colour(samples, self.channels),
            Samples::Sixteen(samples) => has_colour(samples, self.channels),
        }
    }

    /// Fills `out` with the grey values, row by row.
    pub(super) fn write_grey<T: Real>(&self, out: &mut [T]) {
        match &self.samples {
            Samples::Eight(samples) => write_grey(samples, self.channels, out),
            Samples::Sixteen(samples) => write_grey(samples, self.channels, out),
        }
    }

    /// Fills `out` with red, green and blue of each pixel. It must have colour.
    pub(super) fn write_colour<T: Real>(&self, out: &mut [T]) {
        match &self.samples {
            Samples::Eight(samples) => write_colour(samples, self.channels, out),
            Samples::Sixteen(samples) => write_colour(samples, self.channels, out),
        }
    }
}

impl Display for Picture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} x {} at {} bits", self.height, self.width, self.bits())
    }
}

fn has_colour<S: PartialEq>(samples: &[S], channels: usize) -> bool {
    channels >= 3 && samples.chunks_exact(channels).any(|rgb| rgb[0] != rgb[1] || rgb[1] != rgb[2])
}

fn write_grey<S: Copy + Into<u32>, T: Real>(samples: &[S], channels: usize, out: &mut [T]) {
    for (value, pixel) in out.iter_mut().zip(samples.chunks_exact(channels)) {
        let grey = match *pixel {
            [red, green, blue, ..] => luma([red.into(), green.into(), blue.into()]),
            _ => pixel[0].into(),
        };
        *value = T::of(grey.into());
    }
}

fn write_colour<S: Copy + Into<f64>, T: Real>(samples: &[S], channels: usize, out: &mut [T]) {
    for (values, pixel) in out.as_chunks_mut().0.iter_mut().zip(samples.chunks_exact(channels)) {
        *values = [0, 1, 2].map(|channel| T::of(pixel[channel].into()));
    }
}

fn luma([red, green, blue]: [u32; 3]) -> u32 {
    let half = 1 << (FRACTION_BITS - 1);
    (red * WEIGHTS[0] + green * WEIGHTS[1] + blue * WEIGHTS[2] + half) >> FRACTION_BITS
}
