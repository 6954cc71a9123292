//! `.npy`: one array after a short header.

use std::io::{self, Read, Write};

use super::header::{self, Contents};
use crate::data::Order;
use crate::layout::{ArrayLayout, Axes};
use crate::limits::Storage;
use crate::writer::write_columns;
use crate::{Array, ErrorKind, MatRef, Real};

pub(super) fn read<T: Real>(
    source: &mut dyn Read,
    storage: Storage,
    axes: Axes,
) -> Result<Array<T>, ErrorKind> {
    read_layout(source)?.read(source, storage, axes)
}

pub(super) fn read_layout(source: &mut dyn Read) -> Result<ArrayLayout, ErrorKind> {
    match header::read(source)? {
        Contents::Real(layout) => Ok(layout),
        Contents::Other { kind, .. } => Err(ErrorKind::Unsupported(format!(
            "cannot read this {kind}: only booleans, integers and real floats are supported"
        ))),
    }
}

pub(crate) fn write<T: Real>(out: &mut impl Write, matrix: MatRef<'_, T>) -> io::Result<()> {
    // Follow the order in memory, so that nothing has to be transposed.
    let by_column = matrix.row_stride().unsigned_abs() < matrix.col_stride().unsigned_abs();
    let (order, lines) = if by_column {
        (Order::ColumnMajor, matrix)
    } else {
        (Order::RowMajor, matrix.transpose())
    };
    header::write(out, ('f', size_of::<T>()), &[matrix.nrows(), matrix.ncols()], order)?;
    write_columns(out, lines)
}

/// Writes `values` in C order. `kind` is NumPy's letter for them.
pub(crate) fn write_values<T: bytemuck::Pod>(
    out: &mut impl Write,
    kind: char,
    shape: &[usize],
    values: &[T],
) -> io::Result<()> {
    header::write(out, (kind, size_of::<T>()), shape, Order::RowMajor)?;
    out.write_all(bytemuck::cast_slice(values))
}
