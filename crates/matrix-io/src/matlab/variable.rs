//! The elements that make up one variable.

use std::io::{self, Read};

use super::*;
use crate::archive::{CELL, STRUCT};
use crate::data::Order;
use crate::element::{ByteOrder, Element};
use crate::layout::{ArrayLayout, Axes};
use crate::limits::Storage;
use crate::{Array, ArrayInfo, ErrorKind, Real};

const COMPLEX_FLAG: u32 = 1 << 11;
/// Far more than the flags, dimensions, name or field names of any real variable take.
const MAX_FIELD_BYTES: usize = 1 << 16;

pub(super) struct Tag {
    pub(super) kind: u32,
    pub(super) bytes: usize,
    padding: usize,
}

impl Tag {
    pub(super) fn element(&self) -> Result<Element, ErrorKind> {
        Ok(match self.kind {
            INT8 => Element::I8,
            UINT8 => Element::U8,
            INT16 => Element::I16,
            UINT16 => Element::U16,
            INT32 => Element::I32,
            UINT32 => Element::U32,
            INT64 => Element::I64,
            UINT64 => Element::U64,
            SINGLE => Element::F32,
            DOUBLE => Element::F64,
            _ => return Err(ErrorKind::damaged("a variable has values of an unknown type")),
        })
    }
}

/// A stream of tagged elements.
pub(super) struct Elements<'a> {
    pub(super) source: Box<dyn Read + 'a>,
    pub(super) order: ByteOrder,
}

impl Elements<'_> {
    pub(super) fn tag(&mut self) -> Result<Tag, ErrorKind> {
        let first = self.word()?;
        // An element of up to four bytes may share one word between its length and its type.
        let (kind, bytes, slot) = match (first >> 16) as usize {
            0 => (first, self.word()? as usize, ALIGNMENT),
            bytes @ 1..=4 => (first & 0xffff, bytes, 4),
            _ => return Err(ErrorKind::damaged("an element has an invalid tag")),
        };
        Ok(Tag { kind, bytes, padding: bytes.wrapping_neg() % slot })
    }

    /// Reads a variable's flags, dimensions and name.
    pub(super) fn header(&mut self) -> Result<ArrayInfo, ErrorKind> {
        let [flags, _] = self.words()?[..] else {
            return Err(ErrorKind::damaged("a variable has invalid flags"));
        };
        let class = flags as u8;
        // Strings, tables and other opaque objects have no dimensions.
        let shape = if class == OPAQUE_CLASS { Vec::new() } else { self.words()? };
        let name = String::from_utf8_lossy(&self.field()?).into_owned();
        let unsupported = match class {
            SPARSE_CLASS | DOUBLE_CLASS..=UINT64_CLASS => {
                (flags & COMPLEX_FLAG != 0).then_some("complex array")
            }
            CELL_CLASS => Some(CELL),
            STRUCT_CLASS => Some(STRUCT),
            CHAR_CLASS => Some("text"),
            FUNCTION_CLASS => Some("function handle"),
            _ => Some("object"),
        };
        let shape = shape.into_iter().map(|n| n as usize).collect();
        Ok(ArrayInfo { name, shape, sparse: class == SPARSE_CLASS, unsupported })
    }

    /// Reads what follows the header of a struct.
    pub(super) fn field_names(&mut self) -> Result<Vec<String>, ErrorKind> {
        let [length] = self.words()?[..] else {
            return Err(ErrorKind::damaged("a struct has invalid field names"));
        };
        let name = |padded: &[u8]| String::from_utf8_lossy(padded).split('\0').take(1).collect();
        Ok(self.field()?.chunks(length.max(1) as usize).map(name).collect())
    }

    /// Reads the values of a dense, real `array`.
    pub(super) fn read_dense<T: Real>(
        &mut self,
        array: ArrayInfo,
        storage: Storage,
    ) -> Result<Array<T>, ErrorKind> {
        let ArrayInfo { name, shape, .. } = array;
        // The class does not say how values are stored: MATLAB narrows whole numbers.
        let tag = self.tag()?;
        let element = tag.element()?;
        let layout =
            ArrayLayout { shape, order: Order::ColumnMajor, element, byte_order: self.order };
        if layout.count().checked_mul(element.width()) != Some(tag.bytes) {
            return Err(ErrorKind::damaged(format!(
                "the size of {name} does not match its values"
            )));
        }
        layout.read(&mut self.source, storage, Axes::Any)
    }

    /// Reads the numbers after `tag`, and their padding.
    pub(super) fn numbers<T: Real>(
        &mut self,
        tag: &Tag,
        element: Element,
        storage: Storage,
    ) -> Result<Vec<T>, ErrorKind> {
        if !tag.bytes.is_multiple_of(element.width()) {
            return Err(ErrorKind::damaged("an element ends within a number"));
        }
        let shape = vec![tag.bytes / element.width()];
        let layout =
            ArrayLayout { shape, order: Order::ColumnMajor, element, byte_order: self.order };
        let numbers = layout.read_values(&mut self.source, storage)?;
        // Some writers leave out the padding at the end of a variable.
        io::copy(&mut self.source.by_ref().take(tag.padding as u64), &mut io::sink())?;
        Ok(numbers)
    }

    /// The bytes of the next element, which must be a short one.
    fn field(&mut self) -> Result<Vec<u8>, ErrorKind> {
        let Tag { bytes, padding, .. } = self.tag()?;
        if bytes > MAX_FIELD_BYTES {
            return Err(ErrorKind::damaged(format!("a variable's header claims {bytes} bytes")));
        }
        let mut field = vec![0; bytes + padding];
        self.source.read_exact(&mut field)?;
        field.truncate(bytes);
        Ok(field)
    }

    /// The next element, as 32-bit words.
    fn words(&mut self) -> Result<Vec<u32>, ErrorKind> {
        Ok(self.field()?.as_chunks().0.iter().map(|&bytes| self.decode(bytes)).collect())
    }

    fn word(&mut self) -> Result<u32, ErrorKind> {
        let mut bytes = [0; 4];
        self.source.read_exact(&mut bytes)?;
        Ok(self.decode(bytes))
    }

    fn decode(&self, bytes: [u8; 4]) -> u32 {
        match self.order {
            ByteOrder::Little => u32::from_le_bytes(bytes),
            ByteOrder::Big => u32::from_be_bytes(bytes),
        }
    }
}
