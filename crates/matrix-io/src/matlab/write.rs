//! Writing one variable, uncompressed and in native byte order.

use std::io::{self, Write};

use super::*;
use crate::archive::shape_text;
use crate::writer::write_columns;
use crate::{ErrorKind, MatRef, Real, Sparse};

/// MATLAB's `namelengthmax`.
const MAX_NAME_BYTES: usize = 63;
/// MATLAB takes lengths and dimensions as signed 32-bit numbers.
const MAX_LENGTH: usize = i32::MAX as usize;

/// Writes an array of this `shape`, whose `planes` are its first two axes.
pub(crate) fn write<T: Real>(
    out: &mut impl Write,
    name: &str,
    shape: &[usize],
    planes: &[MatRef<'_, T>],
) -> Result<(), ErrorKind> {
    let single = size_of::<T>() == size_of::<f32>();
    let (class, kind) = if single { (SINGLE_CLASS, SINGLE) } else { (DOUBLE_CLASS, DOUBLE) };
    let bytes = shape.iter().fold(size_of::<T>(), |bytes, &length| bytes.saturating_mul(length));
    start_variable(out, name, [class.into(), 0], shape, &[bytes])?;
    write_tag(out, kind, bytes)?;
    planes.iter().try_for_each(|&plane| write_columns(out, plane))?;
    Ok(out.write_all(padding(bytes))?)
}

/// MATLAB's sparse matrices go column by column, and hold doubles only.
pub(crate) fn write_sparse<T: Real>(
    out: &mut impl Write,
    name: &str,
    matrix: &Sparse<T>,
) -> Result<(), ErrorKind> {
    let ((rows, columns), by_column) = (matrix.shape(), matrix.transposed());
    let (mut starts, mut indices) = (vec![0_u32], Vec::new());
    for column in 0..columns {
        indices.extend_from_slice(by_column.row(column).0);
        starts.push(indices.len() as u32);
    }
    let values: Vec<f64> = by_column.values().iter().map(|value| value.widen()).collect();
    let elements: [(u32, &[u8]); 3] = [
        (INT32, bytemuck::cast_slice(&indices)),
        (INT32, bytemuck::cast_slice(&starts)),
        (DOUBLE, bytemuck::cast_slice(&values)),
    ];
    let flags = [SPARSE_CLASS.into(), values.len().max(1) as u32];
    start_variable(out, name, flags, &[rows, columns], &elements.map(|element| element.1.len()))?;
    Ok(elements.iter().try_for_each(|&(kind, bytes)| write_element(out, kind, bytes))?)
}

/// Writes all that comes before the elements of these `lengths`, which hold the values.
fn start_variable(
    out: &mut impl Write,
    name: &str,
    flags: [u32; 2],
    shape: &[usize],
    lengths: &[usize],
) -> Result<(), ErrorKind> {
    check_name(name)?;
    let (mut fields, sides): (_, Vec<u32>) =
        (Vec::new(), shape.iter().map(|&side| side as u32).collect());
    write_element(&mut fields, UINT32, bytemuck::bytes_of(&flags))?;
    write_element(&mut fields, INT32, bytemuck::cast_slice(&sides))?;
    write_element(&mut fields, INT8, name.as_bytes())?;

    let stored = |&bytes: &usize| bytes.saturating_add(TAG_BYTES + padding(bytes).len());
    let total = lengths.iter().map(stored).fold(fields.len(), usize::saturating_add);
    if shape.iter().chain([&total]).any(|&length| length > MAX_LENGTH) {
        return Err(ErrorKind::Unsupported(format!(
            "a {} matrix is past the 2 GiB that a level-5 .mat variable holds; write it as .npy",
            shape_text(shape)
        )));
    }
    write_header(out)?;
    write_tag(out, MATRIX, total)?;
    Ok(out.write_all(&fields)?)
}

fn check_name(name: &str) -> Result<(), ErrorKind> {
    if name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        && name.len() <= MAX_NAME_BYTES
    {
        return Ok(());
    }
    Err(ErrorKind::Unsupported(format!(
        "{name:?} is not a MATLAB variable name: use up to {MAX_NAME_BYTES} letters, digits and \
         underscores, starting with a letter"
    )))
}

fn write_header(out: &mut impl Write) -> io::Result<()> {
    // Spaces also fill the offset of the object store, where they mean that there is none.
    write!(out, "{:VERSION_OFFSET$}", "MATLAB 5.0 MAT-file, written by matrix-io")?;
    out.write_all(bytemuck::bytes_of(&[LEVEL_5, BYTE_ORDER_MARK]))
}

fn write_element(out: &mut impl Write, kind: u32, bytes: &[u8]) -> io::Result<()> {
    write_tag(out, kind, bytes.len())?;
    out.write_all(bytes)?;
    out.write_all(padding(bytes.len()))
}

fn write_tag(out: &mut impl Write, kind: u32, bytes: usize) -> io::Result<()> {
    out.write_all(bytemuck::bytes_of(&[kind, bytes as u32]))
}

fn padding(bytes: usize) -> &'static [u8] {
    &[0; ALIGNMENT][..bytes.wrapping_neg() % ALIGNMENT]
}
