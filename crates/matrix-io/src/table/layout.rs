//! Where the values start, and which row above them names the columns.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::cell::{Cell, Notation, is_dressed_number};
use super::records::Row;
use super::{Remedy, Wanted, numbered, shown};
use crate::ErrorKind;

pub(super) struct Layout<'a> {
    pub(super) header: Option<&'a Row>,
    /// The head's rows of values, of which there is at least one.
    pub(super) body: Vec<&'a Row>,
    /// The other rows above them.
    pub(super) titles: Vec<&'a Row>,
    /// Whether a `#` or `%` starts a comment, and not most rows' names.
    pub(super) has_remarks: bool,
    pub(super) width: usize,
}

impl<'a> Layout<'a> {
    pub(super) fn of(
        rows: &'a [Row],
        notation: Notation,
        header: Option<bool>,
        wanted: Wanted,
    ) -> Result<Self, ErrorKind> {
        let mut shape = Shape::of(rows, notation);
        // One column of classes may mix names, which recur, with numbers.
        if wanted == Wanted::Labels && shape.width == 1 && repeats_a_name(rows, notation) {
            shape.numeric = vec![false];
        }
        let first = rows.iter().position(|row| shape.holds_values(row));
        let (header, start) = match (header, first) {
            (Some(false), _) => (None, 0),
            (Some(true), _) => {
                let named = (0..rows.len()).find(|&at| shape.may_name(&rows[at]));
                // A comment is the header only if the values follow it.
                let better = (0..first.unwrap_or(0))
                    .find(|&at| shape.may_name(&rows[at]) && !rows[at].is_remark());
                let at = better.or(named).unwrap_or(0);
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
        let below = rows.get(start..).unwrap_or_default();
        let marked = below.iter().filter(|row| row.is_remark() && shape.holds_values(row)).count();
        let has_remarks = 2 * marked <= below.len();
        let is_body = |row: &&Row| !(has_remarks && row.is_remark());
        let body = Vec::from_iter(below.iter().filter(is_body));
        let Some(first) = body.first() else {
            return Err(no_rows());
        };
        let is_title = |row: &&Row| {
            row.line < first.line && header.is_none_or(|header| header.line != row.line)
        };
        if let Some(header) =
            header.filter(|header| header.filled() > shape.width && !header.is_remark())
        {
            let cause =
                format!("the header has {} names for {} columns", header.filled(), shape.width);
            return Err(Remedy::SkipLines.at(header.line, shape.width, cause));
        }
        Ok(Self {
            header,
            titles: rows.iter().filter(is_title).collect(),
            has_remarks,
            body,
            width: shape.width,
        })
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
        if names.iter().skip(self.width).any(|name| !name.is_empty()) {
            return Vec::new();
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

    /// The header, and the place of the first row of values, given the `first` sound one.
    fn header_of_numbers<'a>(
        &self,
        rows: &'a [Row],
        first: usize,
    ) -> Result<(Option<&'a Row>, usize), ErrorKind> {
        let header = self.header_among(&rows[..first]);
        let is_below = |row: &Row| header.is_some_and(|header| header.line < row.line);
        let is_doubtful = |row: &&Row| {
            let is_all_numbers = !row.cells.iter().any(|cell| self.notation.is_text(cell));
            let is_above = header.is_some_and(|header| row.line < header.line);
            let fits = row.cells.len() == self.width && self.numbers(row) > 0 && !is_above;
            !row.is_remark() && !is_below(row) && (fits || is_all_numbers)
        };
        if let Some(row) = rows[..first].iter().find(is_doubtful) {
            return Err(self.doubt(row));
        }
        if header.is_some_and(|header| !header.is_remark()) {
            // Reading a sample that is unsound says why.
            let is_sample =
                |row: &Row| is_below(row) && !row.is_remark() && !self.may_be_units(row);
            return Ok((header, rows[..first].iter().position(is_sample).unwrap_or(first)));
        }
        let (row, below) = (&rows[first], &rows[first + 1..]);
        if numbered::is_header(row, below, self.notation) {
            return Ok((Some(row), first + 1));
        } else if numbered::may_be_header(row, below, self.notation) {
            let cause = "this row counts up, so it may name the columns or hold values";
            return Err(Remedy::Header.at(row.line, 0, cause));
        }
        Ok((header, first))
    }

    /// Or a rule under the header. Marks such as `n.d.` and `<LOD` stand for values.
    fn may_be_units(&self, row: &Row) -> bool {
        let is_rule = row
            .cells
            .iter()
            .all(|cell| cell.len() != 1 && cell.chars().all(|c| "-=_:+|".contains(c)));
        let is_mark = |cell: &str| {
            cell.starts_with(['<', '>', '#'])
                || ["-", "nd"].contains(&&*cell.replace('.', "").to_lowercase())
        };
        let mut text =
            self.values(row).map(|value| value.1).filter(|cell| self.notation.is_text(cell));
        // A sample would have a name.
        let is_nameless = !self.numeric[0] && row.cell(0).is_empty();
        is_rule
            || self.numbers(row) == 0
                && text.any(|cell| is_nameless || !is_mark(cell) && !is_dressed_number(cell))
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

pub(super) fn no_rows() -> ErrorKind {
    ErrorKind::Empty("the table has no rows of values".into())
}

pub(super) fn ragged(line: usize, cells: usize, width: usize) -> ErrorKind {
    let cause = format!(
        "this row has {}, but most have {width}",
        crate::data::counted(cells, "cell", "cells")
    );
    Remedy::SkipLines.at(line, cells.min(width), cause)
}

fn repeats_a_name(rows: &[Row], notation: Notation) -> bool {
    let mut seen = std::collections::HashSet::new();
    rows.iter().map(|row| row.cell(0)).any(|cell| notation.is_text(cell) && !seen.insert(cell))
}
