//! From an image file's bytes to its pixels.

use std::io::Cursor;

use image::codecs::{gif::GifDecoder, png::PngDecoder};
use image::{
    AnimationDecoder, DynamicImage, Frames, ImageDecoder, ImageError, ImageFormat, ImageReader,
    Limits, RgbImage,
};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use super::FORMATS;
use crate::ErrorKind;

/// Enough for 170 megapixels of colour, yet harmless when a damaged header asks for it.
pub(super) const MAX_IMAGE_BYTES: u64 = 512 << 20;

pub(super) fn decode(bytes: &[u8]) -> Result<DynamicImage, ErrorKind> {
    let format = image::guess_format(bytes)
        .map_err(|_| ErrorKind::Malformed(format!("this is not a {FORMATS} image")))?;
    match format {
        ImageFormat::Jpeg => return decode_jpeg(bytes),
        ImageFormat::Tiff => refuse_further_pages(bytes)?,
        ImageFormat::Png => refuse_animation(bytes)?,
        ImageFormat::Gif if gif_frames(bytes)?.nth(1).is_some() => {
            return Err(ErrorKind::Unsupported(
                "this GIF is animated, but one image is needed".into(),
            ));
        }
        _ => {}
    }
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    reader.limits(limits());
    reader.decode().map_err(explain)
}

fn limits() -> Limits {
    let mut limits = Limits::default();
    limits.max_alloc = Some(MAX_IMAGE_BYTES);
    limits
}

pub(super) fn gif_frames(bytes: &[u8]) -> Result<Frames<'_>, ErrorKind> {
    let mut decoder = GifDecoder::new(Cursor::new(bytes)).map_err(explain)?;
    decoder.set_limits(limits()).map_err(explain)?;
    Ok(decoder.into_frames())
}

pub(super) fn explain(error: ImageError) -> ErrorKind {
    match error {
        ImageError::IoError(error) => error.into(),
        ImageError::Limits(_) => too_large(),
        ImageError::Unsupported(error) => {
            ErrorKind::Unsupported(format!("{error}; use 8- or 16-bit {FORMATS}"))
        }
        other => ErrorKind::damaged(other),
    }
}

/// `image` runs this decoder in its lenient mode, which makes up the rest of a truncated file.
fn decode_jpeg(bytes: &[u8]) -> Result<DynamicImage, ErrorKind> {
    let options = DecoderOptions::default()
        .set_strict_mode(true)
        .set_max_width(usize::MAX)
        .set_max_height(usize::MAX)
        .jpeg_set_out_colorspace(ColorSpace::RGB);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(bytes), options);
    decoder.decode_headers().map_err(ErrorKind::damaged)?;
    if decoder.output_buffer_size().is_none_or(|size| size as u64 > MAX_IMAGE_BYTES) {
        return Err(too_large());
    }
    let pixels = decoder.decode().map_err(ErrorKind::damaged)?;
    decoder
        .info()
        .and_then(|info| RgbImage::from_raw(info.width.into(), info.height.into(), pixels))
        .map(DynamicImage::from)
        .ok_or_else(|| ErrorKind::damaged("its pixels do not match its size"))
}

/// `image` reads the first page of a TIFF stack and drops the rest without a word.
fn refuse_further_pages(bytes: &[u8]) -> Result<(), ErrorKind> {
    if tiff::decoder::Decoder::new(Cursor::new(bytes)).is_ok_and(|tiff| tiff.more_images()) {
        return Err(ErrorKind::Unsupported(
            "multi-page TIFF files are not supported; use a folder with a file for each page"
                .into(),
        ));
    }
    Ok(())
}

/// Likewise for the frames of an animated PNG.
fn refuse_animation(bytes: &[u8]) -> Result<(), ErrorKind> {
    if PngDecoder::with_limits(Cursor::new(bytes), Limits::default())
        .and_then(|png| png.is_apng())
        .is_ok_and(|animated| animated)
    {
        return Err(ErrorKind::Unsupported(
            "animated PNG files are not supported; use a folder with a file for each frame".into(),
        ));
    }
    Ok(())
}

fn too_large() -> ErrorKind {
    let limit = MAX_IMAGE_BYTES >> 20;
    ErrorKind::Unsupported(format!("the pixels would take more than {limit} MiB, an image's limit"))
}
