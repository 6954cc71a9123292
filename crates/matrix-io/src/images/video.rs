//! GIF and y4m, with a frame a row.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Seek};
use std::path::Path;

use super::decode::{MAX_IMAGE_BYTES, explain, gif_frames};
use super::picture::Picture;
use crate::data::{Order, counted};
use crate::element::{ByteOrder, Element};
use crate::limits::check_expansion;
use crate::{Data, ErrorKind, Frames, Real};

/// `None` for a still picture.
pub(super) fn read_gif<T: Real>(path: &Path, limit: u64) -> Result<Option<Data<T>>, ErrorKind> {
    let (mut values, mut size, mut colour) = (Vec::new(), (0, 0), false);
    for frame in gif_frames(&fs::read(path)?)? {
        let picture = Picture::new(frame.map_err(explain)?.into_buffer().into())?;
        (size, colour) = ((picture.height, picture.width), colour || picture.has_colour());
        let start = values.len();
        make_room(&mut values, size, limit)?;
        values.resize(start + size.0 * size.1, T::of(0.0));
        picture.write_grey(&mut values[start..]);
    }
    let details = if colour { ", colour turned grey" } else { "" };
    (values.len() > size.0 * size.1).then(|| stacked(values, size, 255.0, details)).transpose()
}

/// The brightness plane of each frame, as it is stored.
pub(crate) fn read_y4m<T: Real>(
    mut file: &File,
    length: u64,
    limit: u64,
) -> Result<Data<T>, ErrorKind> {
    let fault = |error| match error {
        y4m::Error::EOF => ErrorKind::truncated(),
        y4m::Error::OutOfMemory => {
            ErrorKind::damaged("its header claims larger frames than it holds")
        }
        other => ErrorKind::Malformed(format!("this is not a readable y4m file: {other}")),
    };
    let limits = y4m::Limits { bytes: length.min(MAX_IMAGE_BYTES) as usize };
    // The decoder multiplies the width by the height unchecked.
    let header =
        BufReader::new(file.take(1 << 10)).split(b'\n').next().transpose()?.unwrap_or_default();
    if header
        .split(|&byte| byte == b' ')
        .any(|word| matches!(word, [b'W' | b'H', digits @ ..] if digits.len() > 6))
    {
        return Err(fault(y4m::Error::OutOfMemory));
    }
    file.rewind()?;
    let mut decoder = y4m::Decoder::new_with_limits(file, limits).map_err(fault)?;
    let (size, bits) = ((decoder.get_height(), decoder.get_width()), decoder.get_bit_depth());
    let (element, mut values) = (if bits > 8 { Element::U16 } else { Element::U8 }, Vec::new());
    while file.stream_position()? < length {
        let frame = decoder.read_frame().map_err(fault)?;
        make_room(&mut values, size, limit)?;
        element.decode(&mut frame.get_y_plane().to_vec(), ByteOrder::Little, &mut values)?;
    }
    stacked(values, size, f64::from((1 << bits) - 1), ", brightness only")
}

fn make_room<T>(
    values: &mut Vec<T>,
    (height, width): (usize, usize),
    limit: u64,
) -> Result<(), ErrorKind> {
    check_expansion::<T>(values.len() + height * width, limit)?;
    values.try_reserve(height * width).map_err(|_| ErrorKind::out_of_memory())
}

fn stacked<T>(
    values: Vec<T>,
    (height, width): (usize, usize),
    white: f64,
    details: &str,
) -> Result<Data<T>, ErrorKind> {
    if values.is_empty() {
        return Err(ErrorKind::Empty("the video has no frames".into()));
    }
    let count = values.len() / (height * width);
    let description =
        format!("{} of {height} x {width}{details}", counted(count, "frame", "frames"));
    let frames = Some(Frames {
        height,
        width,
        white,
        names: (0..count).map(|frame| frame.to_string()).collect(),
    });
    Ok(Data { frames, ..Data::new(values, (count, height * width), Order::RowMajor, description) })
}
