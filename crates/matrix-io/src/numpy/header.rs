//! The header of a `.npy` file: magic, version, length, and a Python dictionary such as
//! `{'descr': '<f8', 'fortran_order': False, 'shape': (2, 3), }`.

use std::io::{self, Read, Write};

use crate::ErrorKind;
use crate::data::Order;
use crate::element::{ByteOrder, Element};
use crate::layout::ArrayLayout;

const MAGIC: &[u8] = b"\x93NUMPY";
/// The longest dictionary that NumPy itself loads.
const MAX_TEXT_BYTES: usize = 10_000;
/// NumPy starts the values at a multiple of this, for the sake of memory maps.
const ALIGNMENT: usize = 64;
const QUOTES: [char; 2] = ['\'', '"'];

/// What a header announces.
pub(super) enum Contents {
    Real(ArrayLayout),
    Other { shape: Vec<usize>, kind: &'static str },
}

pub(super) fn read(source: &mut dyn Read) -> Result<Contents, ErrorKind> {
    parse(&read_text(source)?).ok_or_else(|| ErrorKind::damaged("its .npy header cannot be parsed"))
}

fn read_text(source: &mut dyn Read) -> Result<String, ErrorKind> {
    let mut start = [0; MAGIC.len() + 2];
    source.read_exact(&mut start)?;
    let length_width = match start.strip_prefix(MAGIC) {
        Some([1, 0]) => 2,
        Some([2 | 3, 0]) => 4,
        Some(_) => return Err(ErrorKind::damaged("its .npy version is unknown")),
        None => return Err(ErrorKind::Malformed("this is not a NumPy .npy file".into())),
    };
    let mut length = [0; 4];
    source.read_exact(&mut length[..length_width])?;
    let length = u32::from_le_bytes(length) as usize;
    if length > MAX_TEXT_BYTES {
        return Err(ErrorKind::damaged(format!("its .npy header claims {length} bytes")));
    }
    let mut text = vec![0; length];
    source.read_exact(&mut text)?;
    Ok(String::from_utf8_lossy(&text).into_owned())
}

fn parse(text: &str) -> Option<Contents> {
    // The closing newline shows that the length is right, and so where the values start.
    let text = text.strip_suffix('\n')?;
    let descriptor = after_key(text, "descr")?;
    if descriptor.starts_with('[') {
        return Some(Contents::Other { shape: Vec::new(), kind: "structured array" });
    }
    let (descriptor, _) = descriptor.strip_prefix(QUOTES)?.split_once(QUOTES)?;
    let (byte_order, code) = match descriptor.split_at_checked(1)? {
        ("<", code) => (ByteOrder::Little, code),
        (">", code) => (ByteOrder::Big, code),
        ("|" | "=", code) => (ByteOrder::NATIVE, code),
        _ => (ByteOrder::NATIVE, descriptor),
    };
    let order = match after_key(text, "fortran_order")? {
        value if value.starts_with("True") => Order::ColumnMajor,
        value if value.starts_with("False") => Order::RowMajor,
        _ => return None,
    };
    let shape = parse_shape(after_key(text, "shape")?)?;
    Some(match element(code) {
        Ok(element) => Contents::Real(ArrayLayout { shape, order, element, byte_order }),
        Err(kind) => Contents::Other { shape, kind },
    })
}

/// The text from the value of `key` onwards.
fn after_key<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(key)?;
    Some(rest.strip_prefix(QUOTES)?.trim_start().strip_prefix(':')?.trim_start())
}

fn parse_shape(text: &str) -> Option<Vec<usize>> {
    let (lengths, _) = text.strip_prefix('(')?.split_once(')')?;
    // Python 2 wrote long integers with an L.
    let parse_length = |length: &str| length.trim().trim_end_matches('L').parse().ok();
    lengths.trim().split_terminator(',').map(parse_length).collect()
}

/// The element that a type code such as `f8` stands for, or what kind of array it is instead.
fn element(code: &str) -> Result<Element, &'static str> {
    Ok(match code {
        "b1" => Element::Bool,
        "i1" => Element::I8,
        "u1" => Element::U8,
        "i2" => Element::I16,
        "u2" => Element::U16,
        "i4" => Element::I32,
        "u4" => Element::U32,
        "i8" => Element::I64,
        "u8" => Element::U64,
        "f2" => Element::F16,
        "f4" => Element::F32,
        "f8" => Element::F64,
        "f12" | "f16" => return Err("long double array"),
        _ if code.starts_with('c') => return Err("complex array"),
        _ if code.starts_with('O') => return Err("object array"),
        _ if code.starts_with(['S', 'U']) => return Err("text array"),
        _ if code.starts_with(['M', 'm']) => return Err("array of dates or times"),
        _ => return Err("array of unknown type"),
    })
}

/// Writes the header of an array in native byte order, whose values have NumPy's letter `kind`.
pub(crate) fn write(
    out: &mut impl Write,
    (kind, width): (char, usize),
    shape: &[usize],
    order: Order,
) -> io::Result<()> {
    const VERSION: [u8; 2] = [1, 0];
    let mark = if ByteOrder::NATIVE == ByteOrder::Little { '<' } else { '>' };
    let shape = String::from_iter(shape.iter().map(|length| format!("{length},")));
    let fortran = if order == Order::ColumnMajor { "True" } else { "False" };
    let text = format!(
        "{{'descr': '{mark}{kind}{width}', 'fortran_order': {fortran}, 'shape': ({shape}), }}"
    );

    let text_start = MAGIC.len() + VERSION.len() + size_of::<u16>();
    let length = (text_start + text.len() + 1).next_multiple_of(ALIGNMENT) - text_start;
    out.write_all(&[MAGIC, &VERSION, &(length as u16).to_le_bytes()].concat())?;
    writeln!(out, "{text:padded$}", padded = length - 1)
}
