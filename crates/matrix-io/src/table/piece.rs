//! The values of a stretch of lines. Threads take a stretch each.

use super::Remedy;
use super::cell::{Cell, Notation};
use super::layout::ragged;
use super::records::{Records, is_remark, text_of};
use super::roles::{Role, not_a_number};
use crate::ErrorKind;

/// What every row is held to.
pub(super) struct Rules {
    pub(super) separator: u8,
    pub(super) notation: Notation,
    pub(super) roles: Vec<Role>,
}

/// What has been passed over or found missing.
#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    pub(super) empty_rows: usize,
    pub(super) remarks: usize,
    pub(super) missing: usize,
    /// The line and the column, from 0.
    pub(super) first_missing: Option<(usize, usize)>,
}

impl Tally {
    pub(super) fn add(&mut self, next: Self) {
        self.empty_rows += next.empty_rows;
        self.remarks += next.remarks;
        self.missing += next.missing;
        self.first_missing = self.first_missing.or(next.first_missing);
    }
}

#[derive(Default)]
pub(super) struct Piece {
    pub(super) values: Vec<f64>,
    pub(super) names: Vec<String>,
    pub(super) rows: usize,
    pub(super) last_line: usize,
    pub(super) tally: Tally,
    /// The bytes and the lines that its rows take: all, unless they end inside a quote.
    pub(super) used: usize,
    pub(super) lines: usize,
}

impl Piece {
    pub(super) fn parse(text: &[u8], first_line: usize, rules: &Rules) -> Result<Self, ErrorKind> {
        let (mut piece, mut records) = (Self::default(), Records::new(text, rules.separator));
        while let Some(before) = records.advance() {
            let is_blank = |cell: &[u8]| cell.trim_ascii().is_empty();
            if records.cells().all(is_blank) {
                piece.tally.empty_rows += 1;
                continue;
            }
            let (values, names, tally) = (piece.values.len(), piece.names.len(), piece.tally);
            if let Err(error) = piece.add_row(&records, first_line + before, rules) {
                if !records.cells().next().is_some_and(is_remark) {
                    return Err(error);
                }
                piece.values.truncate(values);
                piece.names.truncate(names);
                piece.tally = Tally { remarks: tally.remarks + 1, ..tally };
            }
        }
        piece.tally.empty_rows += records.blank_lines;
        Ok(Self { used: records.used, lines: records.lines, ..piece })
    }

    fn add_row(
        &mut self,
        records: &Records<'_>,
        line: usize,
        rules: &Rules,
    ) -> Result<(), ErrorKind> {
        let (mut cells, width) = (records.cells(), rules.roles.len());
        let misfit = || ragged(line, records.cells().count(), width);
        for (column, role) in rules.roles.iter().enumerate() {
            let cell = cells.next().or((*role == Role::Empty).then_some(b"")).ok_or_else(misfit)?;
            match role {
                Role::Feature => self.values.push(match rules.notation.read(cell) {
                    Cell::Number(value) => value,
                    Cell::Missing => {
                        self.tally.missing += 1;
                        self.tally.first_missing.get_or_insert((line, column));
                        f64::NAN
                    }
                    Cell::Text => return Err(not_a_number(line, column, &text_of(cell))),
                }),
                Role::Name => self.names.push(text_of(cell)),
                Role::Empty if !cell.trim_ascii().is_empty() => {
                    let cause = "this column has no name, and was empty in the first rows";
                    return Err(Remedy::Columns.at(line, column, cause));
                }
                Role::Empty | Role::Aside => {}
            }
        }
        if cells.any(|cell| !cell.trim_ascii().is_empty()) {
            return Err(misfit());
        }
        (self.rows, self.last_line) = (self.rows + 1, line);
        Ok(())
    }
}
