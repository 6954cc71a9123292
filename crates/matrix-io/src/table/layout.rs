//! Where the values start, and which row above them names the columns.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::cell::{Cell, Notation};
use super::records::Row;
use super::{Remedy, shown};
use crate::ErrorKind;

/// So many whole numbers in even steps may be names, even above whole numbers.
const LONG_RUN: usize = 8;

pub(super) struct Layout<'a> {
    pub(super) header: Option<&'a Row>,
    /// The head's rows of values, of which there is at least one.
    pub(super) body: Vec<&'a Row>,
    /// The other rows above them.
    pub(super) titles: usize,
    pub(super) width: usize,
}

impl<'a> Layout<'a> {
    pub(super) fn of(
        rows: &'a [Row],
        notation: Notation,
        header: Option<bool>,
    ) -> Result<Self, ErrorKind> {
        let shape = Shape::of(rows, notation);
        let first = rows.iter().position(|row| shape.holds_values(row));
        let (header, start) = match (header, first) {
            (Some(false), _) => (None, 0),
            (Some(true), _) => {
                let at = rows.iter().position(|row| shape.may_name(row)).unwrap_or(0);
                (rows.get(at), at + 1)
            }
            (None, _) if !shape.numeric.contains(&true) => shape.header_of_text(rows),
            (None, Some(first)) => shape.header_of_numbers(rows, first)?,
            // No row is sound, and reading them will say why.
            (None, None) => {
                let at = rows.iter().position(|row| shape.numbers(row) > 0).unwrap_or(0);
                (shape.header_among(&rows[..at]), at)
            }
        };
        let is_body = |row: &&Row| !row.is_remark() || shape.holds_values(row);
        let body = Vec::from_iter(rows.iter().skip(start).filter(is_body));
        let Some(first) = body.first() else {
            return Err(ErrorKind::Empty("the table has no rows of values".into()));
        };
        let above = rows.iter().take_while(|row| row.line < first.line).count();
        Ok(Self { header, titles: above - usize::from(header.is_some()), body, width: shape.width })
    }

    /// A name for each column, or none at all.
    pub(super) fn names(&self) -> Vec<String> {
        let Some(header) = self.header else { return Vec::new() };
        let mut names = header.cells.clone();
        // NumPy writes its header as a comment.
        if names[0] == "#" && names.len() > self.width {
            names.remove(0);
        } else if let Some(name) = names[0].strip_prefix("# ") {
            names[0] = name.into();
        }
        // R leaves out the name of its column of row names.
        let ends_empty = self.body.iter().all(|row| row.cell(self.width - 1).is_empty());
        if names.len() + 1 == self.width && !ends_empty {
            names.insert(0, String::new());
        }
        names.resize(self.width, String::new());
        names
    }
}

/// What most rows are like.
struct Shape {
    notation: Notation,
    width: usize,
    /// Whether each column has numbers, rather than text.
    numeric: Vec<bool>,
}

impl Shape {
    fn of(rows: &[Row], notation: Notation) -> Self {
        let has_number = |row: &&Row| row.cells.iter().any(|cell| notation.is_number(cell));
        let mut typical = Vec::from_iter(rows.iter().filter(has_number));
        if typical.iter().any(|row| !row.is_remark()) {
            typical.retain(|row| !row.is_remark());
        } else if typical.len() < rows.len().div_ceil(2) {
            typical = rows.iter().collect();
        }
        let mut widths = BTreeMap::<usize, usize>::new();
        typical.iter().for_each(|row| *widths.entry(row.cells.len()).or_default() += 1);
        let width = widths.into_iter().max_by_key(|&(_, count)| count).map_or(1, |most| most.0);
        typical.retain(|row| row.cells.len() == width);
        let is_numeric = |column| {
            let count = |is: fn(Notation, &str) -> bool| {
                typical.iter().filter(|row| is(notation, row.cell(column))).count()
            };
            count(Notation::is_number) >= count(Notation::is_text).max(1)
        };
        Self { notation, width, numeric: (0..width).map(is_numeric).collect() }
    }

    /// The cells of the columns of numbers, each with its column.
    fn values<'a>(&self, row: &'a Row) -> impl Iterator<Item = (usize, &'a str)> {
        (0..self.width)
            .filter(|&column| self.numeric[column])
            .map(|column| (column, row.cell(column)))
    }

    fn numbers(&self, row: &Row) -> usize {
        self.values(row).filter(|(_, cell)| self.notation.is_number(cell)).count()
    }

    fn holds_values(&self, row: &Row) -> bool {
        let is_title = row.filled() == 1 && self.notation.is_text(row.cell(0));
        row.cells.len() >= self.width
            && !is_title
            && self.numeric.contains(&true)
            && !self.values(row).any(|(_, cell)| self.notation.is_text(cell))
    }

    fn may_name(&self, row: &Row) -> bool {
        let is_wide_enough =
            2 * row.filled() > self.width || row.filled() >= self.values(row).count().max(2);
        is_wide_enough && row.cells.len() + 1 >= self.width && row.filled() <= self.width + 1
    }

    /// The fullest, and of those the first: units and remarks come after the names.
    fn header_among<'a>(&self, rows: &'a [Row]) -> Option<&'a Row> {
        let candidates = rows.iter().filter(|row| self.may_name(row));
        candidates.min_by_key(|row| (row.is_remark(), Reverse(row.filled().min(self.width))))
    }

    /// The header, and the place of the first row of values.
    fn header_of_numbers<'a>(
        &self,
        rows: &'a [Row],
        first: usize,
    ) -> Result<(Option<&'a Row>, usize), ErrorKind> {
        let header = self.header_among(&rows[..first]);
        let is_doubtful = |row: &&Row| {
            let is_all_numbers = !row.cells.iter().any(|cell| self.notation.is_text(cell));
            let is_above_header = header.is_some_and(|header| row.line < header.line);
            let fits = row.cells.len() == self.width && self.numbers(row) > 0 && !is_above_header;
            !row.is_remark() && (fits || is_all_numbers)
        };
        if let Some(row) = rows[..first].iter().find(is_doubtful) {
            return Err(self.doubt(row));
        }
        if header.is_some_and(|header| !header.is_remark()) {
            return Ok((header, first));
        }
        let (row, below) = (&rows[first], &rows[first + 1..]);
        let is_index = |(at, row): (usize, &Row)| {
            self.notation.is_text(row.cell(0)) || row.cell(0) == at.to_string()
        };
        let run = self.run(row);
        // This is how pandas saves a frame whose columns have no names.
        if run > 1 && row.cell(0).is_empty() && below.iter().enumerate().all(is_index) {
            return Ok((Some(row), first + 1));
        }
        let has_fraction = |row: &Row| self.values(row).any(|(_, cell)| cell.contains(['.', ',']));
        let stands_out = if run >= LONG_RUN {
            below.first().is_some_and(|next| self.run(next) == 0)
        } else {
            run > 2 && below.iter().any(has_fraction)
        };
        if stands_out {
            let cause = "this row counts up, so it may name the columns or hold values";
            return Err(Remedy::Header.at(row.line, 0, cause));
        }
        Ok((header, first))
    }

    /// The error for a row above the values that has numbers too.
    fn doubt(&self, row: &Row) -> ErrorKind {
        match self.values(row).find(|(_, cell)| self.notation.is_text(cell)) {
            Some((column, cell)) => {
                let cause =
                    format!("{} is not a number, but this row has numbers too", shown(cell));
                Remedy::Header.at(row.line, column, cause)
            }
            None => ragged(row.line, row.cells.len(), self.width),
        }
    }

    /// How many whole numbers rise in even steps, if all do but perhaps the last; otherwise 0.
    fn run(&self, row: &Row) -> usize {
        let cells = Vec::from_iter(
            self.values(row).map(|value| value.1).skip_while(|cell| cell.is_empty()),
        );
        let numbers =
            Vec::from_iter(cells.iter().map_while(|cell| cell.parse::<i32>().ok().map(i64::from)));
        let [first, second, ..] = numbers[..] else { return 0 };
        let steps =
            numbers.windows(2).take_while(|pair| pair[1] - pair[0] == second - first).count();
        if second > first && steps + 2 >= cells.len() { steps + 1 } else { 0 }
    }

    /// Classes recur, and their column's name does not.
    fn header_of_text<'a>(&self, rows: &'a [Row]) -> (Option<&'a Row>, usize) {
        let at = rows
            .iter()
            .position(|row| row.cells.len() == self.width && !row.is_remark())
            .unwrap_or(0);
        let Some([first, below @ ..]) = rows.get(at..) else { return (None, 0) };
        let is_name = |column| {
            self.notation.read(first.cell(column).as_bytes()) != Cell::Missing
                && below.iter().all(|row| row.cell(column) != first.cell(column))
        };
        if is_name(self.width - 1) { (Some(first), at + 1) } else { (None, at) }
    }
}

pub(super) fn ragged(line: usize, cells: usize, width: usize) -> ErrorKind {
    let cause = format!(
        "this row has {}, but most have {width}",
        crate::data::counted(cells, "cell", "cells")
    );
    Remedy::SkipLines.at(line, cells.min(width), cause)
}
