//! Whether a first row of numbers names the columns.

use super::cell::{Cell, Notation};
use super::records::Row;

/// By chance, one row in 40,000 rises through so many numbers.
const LONG_RISE: usize = 8;
const YEARS: std::ops::RangeInclusive<f64> = 1800.0..=2100.0;

/// An empty corner above row names, or above 0, 1, 2, as pandas saves a frame.
pub(super) fn is_header(first: &Row, below: &[Row], notation: Notation) -> bool {
    let is_index =
        |(at, row): (usize, &Row)| notation.is_text(row.cell(0)) || row.cell(0) == at.to_string();
    first.cell(0).is_empty() && !below.is_empty() && below.iter().enumerate().all(is_index)
}

/// Places, years, times and wavelengths rise, and are unlike the values below them.
pub(super) fn may_be_header(first: &Row, below: &[Row], notation: Notation) -> bool {
    let numbers = |row: &Row| {
        let number = |cell: &String| match notation.read(cell.as_bytes()) {
            Cell::Number(value) => Some(value),
            _ => None,
        };
        Vec::from_iter(row.cells.iter().filter_map(number))
    };
    let (own, others) = (numbers(first), Vec::from_iter(below.iter().map(numbers)));
    // The last column of a long row may be one of labels.
    let rises =
        |row: &[f64]| row[..row.len() - usize::from(row.len() > 4)].is_sorted_by(|a, b| a < b);
    if own.len() < 2 || others.is_empty() || !rises(&own) {
        return false;
    }
    let is_whole = |row: &[f64]| row.iter().all(|value| value.fract() == 0.0);
    let are_years = |row: &[f64]| is_whole(row) && row.iter().all(|value| YEARS.contains(value));
    let rises_alone = !others.iter().take(3).all(|row| rises(row));
    let is_whole_alone =
        first.cells.iter().all(|cell| !cell.contains(['.', ',']) || notation.is_text(cell))
            && !others.iter().all(|row| is_whole(row));
    let is_above_all = others.iter().flatten().all(|&value| value < own[0]);
    let counts = own.iter().take(4).zip(0..).all(|(&value, place)| value == f64::from(place));
    are_years(&own) && !are_years(&others[0])
        || own.len() >= LONG_RISE && rises_alone
        || counts && (is_whole_alone || own.len() > 2 && rises_alone)
        || own.len() > 2 && notation.is_text(first.cell(0)) && (is_whole_alone || is_above_all)
}
