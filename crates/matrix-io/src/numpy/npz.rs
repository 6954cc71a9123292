//! `.npz`: a zip archive of `.npy` files.

use std::io::{self, Read, Seek, Write};

use zip::result::ZipError;
use zip::{CompressionMethod, ZipArchive, ZipWriter, write::SimpleFileOptions};

use super::header::{self, Contents};
use super::{npy, scipy};
use crate::archive::choose;
use crate::data::Order;
use crate::layout::{Axes, verify_checksum};
use crate::limits::Storage;
use crate::loaded::Loaded;
use crate::{ArrayInfo, ErrorKind, Reader, Real};

pub(crate) fn read<T: Real>(
    file: impl Read + Seek,
    length: u64,
    settings: &Reader,
    axes: Axes,
) -> Result<Loaded<T>, ErrorKind> {
    let mut zip = ZipArchive::new(file).map_err(explain)?;
    let (positions, arrays) = list_arrays(&mut zip)?;
    let expansion_limit = settings.expansion_limit;
    let mut archive = Archive { zip, positions, arrays, length, expansion_limit };
    if scipy::is_sparse(&archive) {
        settings.refuse_variable()?;
        return scipy::read(&mut archive).map(Loaded::Entries);
    }
    let chosen = choose(&archive.arrays, settings.variable.as_deref())?;
    let name = archive.arrays[chosen].name.clone();
    let array = archive.read(&name, |source, storage| npy::read(source, storage, axes))?;
    Ok(Loaded::Array(array).named(&name))
}

pub(super) struct Archive<R> {
    zip: ZipArchive<R>,
    positions: Vec<usize>,
    arrays: Vec<ArrayInfo>,
    length: u64,
    expansion_limit: u64,
}

impl<R: Read + Seek> Archive<R> {
    pub(super) fn has(&self, name: &str) -> bool {
        self.arrays.iter().any(|array| array.name == name)
    }

    /// Lets `parse` read the member called `name`, then verifies its checksum.
    pub(super) fn read<Parsed>(
        &mut self,
        name: &str,
        parse: impl FnOnce(&mut dyn Read, Storage) -> Result<Parsed, ErrorKind>,
    ) -> Result<Parsed, ErrorKind> {
        let Some(index) = self.arrays.iter().rposition(|array| array.name == name) else {
            return Err(ErrorKind::damaged(format!("it has no {name}.npy")));
        };
        let mut member = self.zip.by_index(self.positions[index]).map_err(explain)?;
        let bytes = member.compressed_size().min(self.length);
        let storage = match member.compression() {
            CompressionMethod::Stored => Storage::Plain { bytes },
            _ => Storage::Deflated { bytes, expansion_limit: self.expansion_limit },
        };
        let parsed = parse(&mut member, storage)?;
        verify_checksum(&mut member)?;
        Ok(parsed)
    }
}

/// The position in the archive and the header of each `.npy` member.
fn list_arrays(
    archive: &mut ZipArchive<impl Read + Seek>,
) -> Result<(Vec<usize>, Vec<ArrayInfo>), ErrorKind> {
    let (mut positions, mut arrays) = (Vec::new(), Vec::new());
    for position in 0..archive.len() {
        let mut member = archive.by_index(position).map_err(explain)?;
        let Some(name) = member.name().map_err(explain)?.strip_suffix(".npy").map(String::from)
        else {
            continue;
        };
        let (shape, unsupported) = match header::read(&mut member)? {
            Contents::Real(layout) => (layout.shape, None),
            Contents::Other { shape, kind } => (shape, Some(kind)),
        };
        positions.push(position);
        arrays.push(ArrayInfo { name, shape, sparse: false, unsupported });
    }
    Ok((positions, arrays))
}

fn explain(error: ZipError) -> ErrorKind {
    match error {
        ZipError::Io(error) => error.into(),
        other => ErrorKind::Malformed(format!("this is not a readable .npz file: {other}")),
    }
}

/// An array in C order.
pub(crate) struct Member<'a> {
    pub(crate) name: &'a str,
    /// NumPy's letter for the values, and their bytes.
    pub(crate) element: (char, usize),
    pub(crate) shape: Vec<usize>,
    pub(crate) bytes: Box<dyn Read + 'a>,
}

/// Writes an archive without compression.
pub(crate) fn write(out: &mut (impl Write + Seek), members: Vec<Member<'_>>) -> io::Result<()> {
    let mut zip = ZipWriter::new(out);
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    for Member { name, element, shape, mut bytes } in members {
        zip.start_file(format!("{name}.npy"), options.large_file(true))?;
        header::write(&mut zip, element, &shape, Order::RowMajor)?;
        io::copy(&mut bytes, &mut zip)?;
    }
    Ok(zip.finish().map(drop)?)
}
