//! MATLAB's level-5 files, which `save -v6` and `save -v7` write.
//!
//! After a header of 128 bytes comes one element for each variable. An element is a tag (type and
//! length) followed by its bytes. A variable is a [`MATRIX`] element, perhaps inside a
//! [`COMPRESSED`] one, whose bytes are again elements: flags, dimensions, name and values.

mod hdf5;
mod nested;
mod read;
mod sparse;
mod variable;
mod write;

pub(crate) use read::read;
pub(crate) use write::{write, write_sparse};

const HEADER_BYTES: usize = 128;
/// The header ends with the version and the byte-order mark, two bytes each.
const VERSION_OFFSET: usize = HEADER_BYTES - 4;
const LEVEL_5: u16 = 0x0100;
const BYTE_ORDER_MARK: u16 = u16::from_be_bytes(*b"MI");

const TAG_BYTES: usize = 8;
/// The elements of a variable start at multiples of this.
const ALIGNMENT: usize = 8;

// Element types.
const INT8: u32 = 1;
const UINT8: u32 = 2;
const INT16: u32 = 3;
const UINT16: u32 = 4;
const INT32: u32 = 5;
const UINT32: u32 = 6;
const SINGLE: u32 = 7;
const DOUBLE: u32 = 9;
const INT64: u32 = 12;
const UINT64: u32 = 13;
const MATRIX: u32 = 14;
const COMPRESSED: u32 = 15;

// Array classes: the lowest byte of a variable's flags.
const CELL_CLASS: u8 = 1;
const STRUCT_CLASS: u8 = 2;
const CHAR_CLASS: u8 = 4;
const SPARSE_CLASS: u8 = 5;
const DOUBLE_CLASS: u8 = 6;
const SINGLE_CLASS: u8 = 7;
const UINT64_CLASS: u8 = 15;
const FUNCTION_CLASS: u8 = 16;
const OPAQUE_CLASS: u8 = 17;
