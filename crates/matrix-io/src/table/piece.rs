//! The values of a stretch of lines. Threads take a stretch each.

use std::ops::Range;

use memchr::{memchr, memchr_iter};
use rayon::prelude::*;

use super::Remedy;
use super::cell::{Cell, Notation};
use super::layout::ragged;
use super::records::{Records, is_remark, text_of};
use super::roles::{Role, not_a_number};
use crate::ErrorKind;

/// The text of one thread's turn: it stays in cache, and so do its values.
const PIECE_BYTES: usize = 1 << 17;

/// The pieces of whole `lines`, and the bytes that their rows take.
pub(super) fn parse(
    lines: &[u8],
    mut line: usize,
    rules: &Rules,
) -> (usize, Vec<Result<Piece, ErrorKind>>) {
    let (mut stretches, mut start) = (Vec::new(), 0);
    while start < lines.len() {
        let least = lines.len().min(start + PIECE_BYTES) - 1;
        let end = memchr(b'\n', &lines[least..]).map_or(lines.len(), |at| least + at + 1);
        stretches.push((start..end, line));
        (start, line) = (end, line + memchr_iter(b'\n', &lines[start..end]).count());
    }
    let parse = |(bytes, line): (Range<usize>, usize)| Piece::parse(&lines[bytes], line, rules);
    let mut pieces: Vec<_> = match &stretches[..] {
        [only] => vec![parse(only.clone())],
        all => all.par_iter().with_max_len(1).cloned().map(parse).collect(),
    };
    // A cut inside quotes spoils what follows it, so that is parsed again in one go.
    let is_cut =
        |at: &usize| pieces[*at].as_ref().is_ok_and(|piece| piece.used < stretches[*at].0.len());
    if let Some(at) = (0..pieces.len().saturating_sub(1)).find(is_cut) {
        pieces.truncate(at);
        pieces.push(parse((stretches[at].0.start..lines.len(), stretches[at].1)));
    }
    (pieces.iter().flatten().map(|piece| piece.used).sum(), pieces)
}

/// What every row is held to.
pub(super) struct Rules {
    pub(super) separator: u8,
    pub(super) notation: Notation,
    pub(super) roles: Vec<Role>,
    pub(super) has_remarks: bool,
}

impl Rules {
    /// Whether a quoted cell has a line with as many numbers as a row, as after a stray quote.
    fn may_hide_rows(&self, cell: &[u8]) -> bool {
        let features = self.roles.iter().filter(|&&role| role == Role::Feature).count();
        let is_row = |line: &[u8]| {
            let cells = line.split(|&byte| byte == self.separator);
            let numbers = cells.filter(|cell| matches!(self.notation.read(cell), Cell::Number(_)));
            line.contains(&self.separator) && numbers.count() >= features.max(1)
        };
        cell.contains(&b'\n') && cell.split(|&byte| byte == b'\n').any(is_row)
    }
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
    pub(super) labels: Vec<String>,
    pub(super) rows: usize,
    pub(super) last_line: usize,
    pub(super) tally: Tally,
    /// The bytes and the lines that its rows take: all, unless they end inside a quote.
    pub(super) used: usize,
    pub(super) lines: usize,
    /// Whether the last number had an exponent, which the quickest way does not read.
    pub(super) expects_exponent: bool,
}

impl Piece {
    fn parse(text: &[u8], first_line: usize, rules: &Rules) -> Result<Self, ErrorKind> {
        let (mut piece, mut records) = (Self::default(), Records::new(text, rules.separator));
        // A number and its separator seldom take less.
        piece.values.reserve(text.len() / 4);
        loop {
            while let Some(length) = piece.add_plain_row(&text[records.used..], rules) {
                (piece.rows, piece.last_line) = (piece.rows + 1, first_line + records.lines);
                (records.used, records.lines) = (records.used + length, records.lines + 1);
            }
            let Some(before) = records.advance() else { break };
            let is_blank = |cell: &[u8]| cell.trim_ascii().is_empty();
            if records.cells().all(is_blank) {
                piece.tally.empty_rows += 1;
                continue;
            }
            let (line, spans_lines) = (first_line + before, records.lines > before + 1);
            let is_comment = rules.has_remarks && records.cells().next().is_some_and(is_remark);
            if spans_lines && (is_comment || records.cells().any(|cell| rules.may_hide_rows(cell)))
            {
                let cause = format!(
                    "a quote runs from here over {} lines that look like rows",
                    records.lines - before
                );
                return Err(Remedy::Separator.at(line, 0, cause));
            } else if is_comment {
                piece.tally.remarks += 1;
            } else {
                piece.add_row(&records, line, rules)?;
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
                Role::Label => self.labels.push(text_of(cell)),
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
