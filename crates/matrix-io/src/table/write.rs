//! Writing comma-separated text.

use std::io::{self, Write};

use rayon::prelude::*;

use crate::{MatRef, Names, Real, Sparse};

/// The values that a thread formats in one turn, and the turns that are held in memory.
const TURN_VALUES: usize = 1 << 13;
const TURNS: usize = 64;

/// Writes nothing if the columns have no names.
pub(crate) fn write_header(out: &mut impl Write, names: &Names) -> io::Result<()> {
    let corner = (!names.rows.is_empty()).then_some(&names.corner);
    let cells = Vec::from_iter(corner.into_iter().chain(&names.columns).map(|name| quoted(name)));
    if names.columns.is_empty() { Ok(()) } else { writeln!(out, "{}", cells.join(",")) }
}

/// There are `names` for all rows, or for none.
pub(crate) fn write_rows<T: Real>(
    out: &mut impl Write,
    matrix: MatRef<'_, T>,
    names: &[String],
) -> io::Result<()> {
    let rows = TURN_VALUES.div_ceil(matrix.ncols().max(1));
    let format = |first: usize| {
        let mut text = Vec::new();
        for row in first..matrix.nrows().min(first + rows) {
            text.extend(names.get(row).map(|name| quoted(name) + ",").unwrap_or_default().bytes());
            for &value in matrix.row(row).iter() {
                push_value(&mut text, value);
                text.push(b',');
            }
            text.pop_if(|last| *last == b',');
            text.push(b'\n');
        }
        text
    };
    for firsts in Vec::from_iter((0..matrix.nrows()).step_by(rows)).chunks(TURNS) {
        let texts: Vec<_> = firsts.par_iter().copied().map(format).collect();
        texts.iter().try_for_each(|text| out.write_all(text))?;
    }
    Ok(())
}

/// Each label, or its name if it is one of the `classes`.
pub(crate) fn write_labels(
    out: &mut impl Write,
    labels: &[i64],
    classes: &[String],
    names: &[String],
) -> io::Result<()> {
    labels.iter().enumerate().try_for_each(|(row, &label)| {
        names.get(row).map_or(Ok(()), |name| write!(out, "{},", quoted(name)))?;
        match classes.get(label as usize) {
            Some(class) => writeln!(out, "{}", quoted(class)),
            None => writeln!(out, "{label}"),
        }
    })
}

pub(crate) fn write_triplets<T: Real>(
    out: &mut impl Write,
    matrix: &Sparse<T>,
    first_row: usize,
) -> io::Result<()> {
    let mut line = Vec::new();
    matrix.triplets().try_for_each(|(row, column, value)| {
        line.clear();
        write!(line, "{},{column},", first_row + row)?;
        push_value(&mut line, value);
        line.push(b'\n');
        out.write_all(&line)
    })
}

/// The fewest digits that read back exactly.
fn push_value<T: Real>(text: &mut Vec<u8>, value: T) {
    let mut buffer = zmij::Buffer::new();
    let is_single = size_of::<T>() == size_of::<f32>();
    let digits =
        if is_single { buffer.format(value.widen() as f32) } else { buffer.format(value.widen()) };
    text.extend_from_slice(digits.strip_suffix(".0").unwrap_or(digits).as_bytes());
}

/// A spreadsheet runs what starts like a formula, even in quotes, but not after an apostrophe.
fn quoted(text: &str) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@'])
        && !text.parse().is_ok_and(f64::is_finite);
    format!("\"{}{}\"", if is_formula { "'" } else { "" }, text.replace('"', "\"\""))
}
