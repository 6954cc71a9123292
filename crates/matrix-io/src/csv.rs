//! Comma-separated text.

use std::io::{self, Write};
use std::ops::Range;

use crate::{MatRef, Real, Sparse};

/// The magnitudes written without an exponent: the same as in Python.
const POSITIONAL: Range<f64> = 1e-4..1e16;

pub(crate) fn write<T: Real>(out: &mut impl Write, matrix: MatRef<'_, T>) -> io::Result<()> {
    for row in matrix.row_iter() {
        for (column, value) in row.iter().enumerate() {
            if column > 0 {
                out.write_all(b",")?;
            }
            write_value(out, *value)?;
        }
        out.write_all(b"\n")?;
    }
    Ok(())
}

pub(crate) fn write_triplets<T: Real>(out: &mut impl Write, matrix: &Sparse<T>) -> io::Result<()> {
    matrix.triplets().try_for_each(|(row, column, value)| {
        write!(out, "{row},{column},")?;
        write_value(out, value)?;
        out.write_all(b"\n")
    })
}

fn write_value<T: Real>(out: &mut impl Write, value: T) -> io::Result<()> {
    let magnitude = value.widen().abs();
    if magnitude == 0.0 || POSITIONAL.contains(&magnitude) {
        write!(out, "{value}")
    } else {
        write!(out, "{value:e}")
    }
}
