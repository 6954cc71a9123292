//! Finding the variables of a file, and reading the chosen one.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use flate2::bufread::ZlibDecoder;

use super::variable::{Elements, Tag};
use super::{
    BYTE_ORDER_MARK, COMPRESSED, HEADER_BYTES, LEVEL_5, MATRIX, TAG_BYTES, VERSION_OFFSET,
};
use super::{hdf5, nested, sparse};
use crate::archive::{check_real, find};
use crate::element::ByteOrder;
use crate::layout::{Axes, verify_checksum};
use crate::limits::Storage;
use crate::loaded::Loaded;
use crate::{ArrayInfo, ErrorKind, Reader, Real};

/// The version of `save -v7.3` files, which are HDF5 after the header.
const HDF5: u16 = 0x0200;

/// Where a variable lies in its file.
struct Place {
    start: u64,
    bytes: u64,
    compressed: bool,
}

pub(crate) fn read<T: Real>(
    path: &Path,
    length: u64,
    settings: &Reader,
    axes: Axes,
) -> Result<Loaded<T>, ErrorKind> {
    let mut file = BufReader::new(File::open(path)?);
    let Some(order) = read_header(&mut file)? else { return hdf5::read(path, settings, axes) };
    let (mut places, mut arrays) = (Vec::new(), Vec::new());
    let mut position = HEADER_BYTES as u64;
    while position < length {
        let place = locate(&mut file, order, position, length)?;
        position = place.start + place.bytes;
        let array = open(&mut file, order, &place)?.header()?;
        // The one variable without a name is MATLAB's own store for objects.
        if !array.name.is_empty() {
            places.push(place);
            arrays.push(array);
        }
    }

    let (name, steps) = settings.variable.as_deref().map(nested::split).unzip();
    let place = &places[find(&arrays, name)?];
    let mut elements = open(&mut file, order, place)?;
    let header = elements.header()?;
    let array = nested::descend(&mut elements, header, steps.unwrap_or_default())?;
    check_real(&array)?;
    check_axes(&array, axes)?;
    let storage = if place.compressed {
        Storage::Deflated { bytes: place.bytes, expansion_limit: settings.expansion_limit }
    } else {
        Storage::Plain { bytes: place.bytes }
    };
    let loaded = if array.sparse {
        Loaded::Entries(sparse::read(&mut elements, &array.shape, storage)?)
    } else {
        Loaded::Array(elements.read_dense(array.clone(), storage)?)
    };
    if place.compressed {
        // The checksum comes after all members.
        if steps.is_some_and(|steps| !steps.is_empty()) {
            std::io::copy(
                &mut elements.source.by_ref().take(settings.expansion_limit),
                &mut std::io::sink(),
            )?;
        }
        verify_checksum(&mut elements.source)?;
    }
    Ok(loaded.named(&array.name))
}

pub(super) fn check_axes(array: &ArrayInfo, axes: Axes) -> Result<(), ErrorKind> {
    if axes == Axes::OfMatrix && array.shape.len() > 2 {
        return Err(ErrorKind::Unsupported(format!(
            "cannot read {array}: only 2-D MATLAB arrays are supported; reshape it to a matrix"
        )));
    }
    Ok(())
}

/// `None` if HDF5 follows.
fn read_header(file: &mut impl Read) -> Result<Option<ByteOrder>, ErrorKind> {
    let mut header = Vec::new();
    file.take(HEADER_BYTES as u64).read_to_end(&mut header)?;
    let ending = header.get(VERSION_OFFSET..).unwrap_or_default();
    let (version, order) = match *ending {
        [a, b, c, d] if [c, d] == BYTE_ORDER_MARK.to_le_bytes() => {
            (u16::from_le_bytes([a, b]), ByteOrder::Little)
        }
        [a, b, c, d] if [c, d] == BYTE_ORDER_MARK.to_be_bytes() => {
            (u16::from_be_bytes([a, b]), ByteOrder::Big)
        }
        _ if header.starts_with(b"MATLAB") && header.len() < HEADER_BYTES => {
            return Err(ErrorKind::truncated());
        }
        _ => {
            return Err(ErrorKind::Malformed(
                "this is not a MATLAB level-5 file; level 4 and Octave text are not supported, \
                 so save it with -v7"
                    .into(),
            ));
        }
    };
    match version {
        LEVEL_5 => Ok(Some(order)),
        HDF5 => Ok(None),
        _ => Err(ErrorKind::damaged("its MATLAB version is unknown")),
    }
}

/// The variable whose tag is at `position`.
fn locate(
    file: &mut (impl Read + Seek),
    order: ByteOrder,
    position: u64,
    length: u64,
) -> Result<Place, ErrorKind> {
    file.seek(SeekFrom::Start(position))?;
    let Tag { kind, bytes, .. } = Elements { source: Box::new(file), order }.tag()?;
    if kind != MATRIX && kind != COMPRESSED {
        return Err(ErrorKind::damaged(format!("no variable starts at byte {position}")));
    }
    let (start, bytes) = (position + TAG_BYTES as u64, bytes as u64);
    if start + bytes > length {
        return Err(ErrorKind::truncated());
    }
    Ok(Place { start, bytes, compressed: kind == COMPRESSED })
}

/// The elements of the variable at `place`, inflated only as far as they are read.
fn open<'a>(
    file: &'a mut (impl BufRead + Seek),
    order: ByteOrder,
    place: &Place,
) -> Result<Elements<'a>, ErrorKind> {
    file.seek(SeekFrom::Start(place.start))?;
    let stored = file.take(place.bytes);
    if !place.compressed {
        return Ok(Elements { source: Box::new(stored), order });
    }
    let mut elements = Elements { source: Box::new(ZlibDecoder::new(stored)), order };
    if elements.tag()?.kind != MATRIX {
        return Err(ErrorKind::damaged("a compressed element holds no variable"));
    }
    Ok(elements)
}
