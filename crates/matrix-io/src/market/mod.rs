//! Matrix Market text: a banner, a line of sizes, then one entry a line.

mod banner;
mod lines;

use std::io::Read;

use crate::data::Order;
use crate::element::check_range;
use crate::entries::Entries;
use crate::limits::{Storage, allocate, check_not_empty, reserve};
use crate::loaded::Loaded;
use crate::{Array, ErrorKind, Real};
use banner::{Banner, Layout, Symmetry};
use lines::Lines;

/// A number takes a digit and a separator at least.
const MIN_NUMBER_BYTES: usize = 2;

pub(crate) fn read<T: Real>(file: impl Read, length: u64) -> Result<Loaded<T>, ErrorKind> {
    let mut lines = Lines::new(file);
    let banner = Banner::parse(&lines.first()?)?;
    let storage = Storage::Plain { bytes: length };
    let loaded = match banner.layout {
        Layout::Array => Loaded::Array(read_array(&mut lines, banner, storage)?),
        _ => Loaded::Entries(read_entries(&mut lines, banner, storage)?),
    };
    lines.finish()?;
    Ok(loaded)
}

fn read_entries<T: Real>(
    lines: &mut Lines<'_>,
    Banner { layout, symmetry, description }: Banner,
    storage: Storage,
) -> Result<Entries<T>, ErrorKind> {
    let (rows, columns, count) = lines
        .parse("the numbers of rows, columns and entries", |line| {
            Some((line.number()?, line.number()?, line.number()?))
        })?;
    symmetry.check_shape(rows, columns)?;
    storage.check::<T>(count, 2 * MIN_NUMBER_BYTES)?;

    let has_values = layout == Layout::Coordinate;
    let value = if has_values { ", then a value" } else { "" };
    let expected = format!("a row from 1 to {rows} and a column from 1 to {columns}{value}");
    let mut triplets = reserve(if symmetry == Symmetry::General { count } else { 2 * count })?;
    let mut largest = 0.0;
    for _ in 0..count {
        let (row, column, value) = lines.parse(&expected, |line| {
            let (row, column) = (line.index(rows)?, line.index(columns)?);
            Some((row, column, if has_values { line.number()? } else { 1.0 }))
        })?;
        largest = larger_finite(largest, value);
        triplets.push((row, column, T::of(value)));
        if let Some(mirrored) = symmetry.mirror(value).filter(|_| row != column) {
            triplets.push((column, row, T::of(mirrored)));
        }
    }
    check_range::<T>([largest].into_iter())?;
    Ok(Entries { shape: (rows, columns), triplets, counting_from: 1, description })
}

fn read_array<T: Real>(
    lines: &mut Lines<'_>,
    Banner { symmetry, description, .. }: Banner,
    storage: Storage,
) -> Result<Array<T>, ErrorKind> {
    let (rows, columns) = lines
        .parse("the numbers of rows and columns", |line| Some((line.number()?, line.number()?)))?;
    check_not_empty(&[rows, columns])?;
    symmetry.check_shape(rows, columns)?;
    // Whatever the symmetry, the file lists half of the values off the diagonal.
    let count = rows.saturating_mul(columns);
    storage.check::<T>((count - rows) / 2, MIN_NUMBER_BYTES)?;

    let mut values = allocate(count, u64::MAX)?;
    let mut largest = 0.0;
    for column in 0..columns {
        for row in symmetry.first_listed_row(column)..rows {
            let value = lines.parse("one value", |line| line.number())?;
            largest = larger_finite(largest, value);
            values[column * rows + row] = T::of(value);
            if let Some(mirrored) = symmetry.mirror(value) {
                values[row * rows + column] = T::of(mirrored);
            }
        }
    }
    check_range::<T>([largest].into_iter())?;
    Ok(Array { values, shape: vec![rows, columns], order: Order::ColumnMajor, description })
}

fn larger_finite(largest: f64, value: f64) -> f64 {
    if value.is_finite() && value.abs() > largest.abs() { value } else { largest }
}
