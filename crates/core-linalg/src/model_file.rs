//! The file that holds a fitted model. Integers are little-endian.
//!
//! | Bytes | Field |
//! | --- | --- |
//! | 8 | `SUBSPACE` |
//! | 4 | The format version, 1 |
//! | 24 | The model's kind, padded with zeros |
//! | 4 | The scalar type, `f32` or `f64`, padded with a zero |
//! | 8 | The length of the model |
//! | that length | The model, in bincode's standard configuration |
//! | 4 | The CRC-32 of all that comes before |

use std::{
    fs::File,
    io::{self, Read, Write},
    path::Path,
};

use atomic_write_file::AtomicWriteFile;
use serde::{Serialize, de::DeserializeOwned};

use crate::{Error, Real, Result};

const MAGIC: &[u8; 8] = b"SUBSPACE";
const VERSION: u32 = 1;
const KIND_BYTES: usize = 24;
const SCALAR_BYTES: usize = 4;
const HEADER_BYTES: usize = MAGIC.len() + 4 + KIND_BYTES + SCALAR_BYTES + 8;
const CHECKSUM_BYTES: usize = 4;

/// A type that can be kept in a model file.
///
/// Its fields must be numbers, enums and sequences of them. serde grows a sequence as it reads, so
/// memory stays in step with the file; bincode would reserve a string's claimed length at once.
pub trait Model: Serialize + DeserializeOwned {
    /// The name of this kind of model in a file: at most 24 bytes, and never changed.
    const KIND: &'static str;
    /// The type of its numbers.
    type Scalar: Real;

    /// Checks the shapes and values that its methods rely on.
    ///
    /// # Errors
    ///
    /// What is wrong.
    fn validate(&self) -> Result<()>;
}

/// Writes `model` to `path`, which afterwards holds either all of it or what it held before.
///
/// # Errors
///
/// The file cannot be written.
pub fn save<M: Model>(model: &M, path: &Path) -> Result<()> {
    const { assert!(M::KIND.len() <= KIND_BYTES) };
    let write = || {
        let body = bincode::serde::encode_to_vec(model, bincode::config::standard())
            .map_err(io::Error::other)?;
        let header = [
            &MAGIC[..],
            &VERSION.to_le_bytes(),
            format!("{:\0<KIND_BYTES$}{:\0<SCALAR_BYTES$}", M::KIND, M::Scalar::NAME).as_bytes(),
            &(body.len() as u64).to_le_bytes(),
        ]
        .concat();
        let mut file = AtomicWriteFile::open(path)?;
        for part in [&header[..], &body, &checksum(&header, &body)] {
            file.write_all(part)?;
        }
        file.commit()
    };
    write().map_err(|cause| Error::Io { path: path.into(), cause })
}

/// Reads the model at `path`.
///
/// # Errors
///
/// The file cannot be read, is damaged, comes from a later release, or holds another kind of model
/// or another scalar type.
pub fn load<M: Model>(path: &Path) -> Result<M> {
    let (header, body) = read_whole(path)?;
    header.decode(&body).map_err(|cause| Error::Model { path: path.into(), cause })
}

/// Like [`header`], and checks that the rest of the file is whole.
///
/// # Errors
///
/// As for `header`, or the file is damaged.
pub fn verify(path: &Path) -> Result<Header> {
    Ok(read_whole(path)?.0)
}

fn read_whole(path: &Path) -> Result<(Header, Vec<u8>)> {
    let (file, header_bytes, header) = open(path)?;
    // One byte more than is due shows whether anything follows.
    let mut rest = read_up_to(&file, header.length.saturating_add(CHECKSUM_BYTES as u64 + 1))
        .map_err(|cause| Error::Io { path: path.into(), cause })?;
    if rest.split_last_chunk().is_none_or(|(body, sum)| *sum != checksum(&header_bytes, body)) {
        let cause = "the model is cut short or damaged: wrong checksum".into();
        return Err(Error::Model { path: path.into(), cause });
    }
    rest.truncate(rest.len() - CHECKSUM_BYTES);
    Ok((header, rest))
}

/// Reads only what the file at `path` says of its model, to learn which type to [`load`].
///
/// # Errors
///
/// The file cannot be read, is no model file, or comes from a later release.
pub fn header(path: &Path) -> Result<Header> {
    Ok(open(path)?.2)
}

fn open(path: &Path) -> Result<(File, Vec<u8>, Header)> {
    let unreadable = |cause| Error::Io { path: path.into(), cause };
    let file = File::open(path).map_err(unreadable)?;
    let bytes = read_up_to(&file, HEADER_BYTES as u64).map_err(unreadable)?;
    let header =
        Header::parse(&bytes).map_err(|cause| Error::Model { path: path.into(), cause })?;
    Ok((file, bytes, header))
}

fn read_up_to(file: &File, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.take(limit).read_to_end(&mut bytes).map(|_| bytes)
}

fn checksum(header: &[u8], body: &[u8]) -> [u8; CHECKSUM_BYTES] {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(header);
    hasher.update(body);
    hasher.finalize().to_le_bytes()
}

/// The start of a model file.
#[derive(Clone, Debug)]
pub struct Header {
    /// The model's [`Model::KIND`].
    pub kind: String,
    /// The [`Real::NAME`] of its numbers.
    pub scalar: String,
    length: u64,
}

impl Header {
    fn parse(bytes: &[u8]) -> Result<Self, String> {
        let rest = bytes.strip_prefix(MAGIC).ok_or("this is not a Subspace model file")?;
        let cut = "the model is cut short inside its header";
        let (version, rest) = rest.split_first_chunk().ok_or(cut)?;
        let version = u32::from_le_bytes(*version);
        if version != VERSION {
            return Err(format!("the format version is {version}; this release reads {VERSION}"));
        }
        let (kind, rest) = rest.split_first_chunk::<KIND_BYTES>().ok_or(cut)?;
        let (scalar, rest) = rest.split_first_chunk::<SCALAR_BYTES>().ok_or(cut)?;
        let length = u64::from_le_bytes(*rest.first_chunk().ok_or(cut)?);
        let text = |field: &[u8]| String::from_utf8_lossy(field).trim_end_matches('\0').to_owned();
        Ok(Self { kind: text(kind), scalar: text(scalar), length })
    }

    fn decode<M: Model>(&self, body: &[u8]) -> Result<M, String> {
        let (found, wanted) = ((&*self.kind, &*self.scalar), (M::KIND, M::Scalar::NAME));
        if found != wanted {
            let name = |(kind, scalar)| format!("{kind:?} in {scalar}");
            return Err(format!("the model is {}, not {}", name(found), name(wanted)));
        }
        let malformed =
            |cause: &dyn ToString| format!("the model is malformed: {}", cause.to_string());
        let (model, used): (M, usize) =
            bincode::serde::decode_from_slice(body, bincode::config::standard())
                .map_err(|cause| malformed(&cause))?;
        if used != body.len() || used as u64 != self.length {
            return Err(malformed(&"its length is not the one in its header"));
        }
        model.validate().map_err(|cause| malformed(&cause))?;
        Ok(model)
    }
}

/// Gives a [`Model`] its own `save` and `load`, so that callers need import nothing.
#[macro_export]
macro_rules! model_methods {
    () => {
        /// Writes the model to `path`, whole or not at all.
        ///
        /// # Errors
        ///
        /// The file cannot be written.
        pub fn save(&self, path: impl AsRef<std::path::Path>) -> $crate::Result<()> {
            $crate::model_file::save(self, path.as_ref())
        }

        /// Reads a model that [`save`](Self::save) wrote.
        ///
        /// # Errors
        ///
        /// The file cannot be read, is damaged, or holds another kind of model or scalar.
        pub fn load(path: impl AsRef<std::path::Path>) -> $crate::Result<Self> {
            $crate::model_file::load(path.as_ref())
        }
    };
}
