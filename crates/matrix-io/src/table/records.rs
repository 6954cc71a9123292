//! From lines of text to rows of cells.

use std::borrow::Cow;

use csv_core::{ReadRecordResult, ReaderBuilder};
use memchr::memchr;

use super::cell::clean;
use super::text::replace;

/// A cursor over the rows of whole lines. It stops before a row whose quote they do not close.
pub(super) struct Records<'a> {
    text: Cow<'a, [u8]>,
    /// Built for the first row that needs it.
    reader: Option<csv_core::Reader>,
    separator: u8,
    between_spaces: bool,
    /// The current row's cells back to back, and where each ends.
    bytes: Vec<u8>,
    ends: Vec<usize>,
    count: usize,
    /// The bytes, the lines and the blank lines that have been passed.
    pub(super) used: usize,
    pub(super) lines: usize,
    pub(super) blank_lines: usize,
}

impl<'a> Records<'a> {
    pub(super) fn new(text: &'a [u8], separator: u8) -> Self {
        let (mut text, between_spaces) = (Cow::from(text), separator == b' ');
        if between_spaces && memchr(b'\t', &text).is_some() {
            replace(text.to_mut(), b'\t', b' ');
        }
        Self {
            text,
            reader: None,
            separator,
            between_spaces,
            bytes: vec![0; 1024],
            ends: vec![0; 64],
            count: 0,
            used: 0,
            lines: 0,
            blank_lines: 0,
        }
    }

    /// Moves to the next row, and returns the number of lines before it.
    pub(super) fn advance(&mut self) -> Option<usize> {
        while let Some(&byte @ (b'\n' | b'\r')) = self.text.get(self.used) {
            self.used += 1;
            self.lines += usize::from(byte == b'\n');
            self.blank_lines += usize::from(byte == b'\n');
        }
        self.text.get(self.used)?;
        let reader = self
            .reader
            .get_or_insert_with(|| ReaderBuilder::new().delimiter(self.separator).build());
        let (before, first_line) = (self.lines, reader.line());
        let (mut at, mut written) = (self.used, 0);
        self.count = 0;
        loop {
            // Empty input would tell the parser that the file has ended.
            let rest = self.text.get(at..).filter(|rest| !rest.is_empty())?;
            let (bytes, ends) = (&mut self.bytes[written..], &mut self.ends[self.count..]);
            let (result, read, wrote, ended) = reader.read_record(rest, bytes, ends);
            (at, written, self.count) = (at + read, written + wrote, self.count + ended);
            match result {
                ReadRecordResult::OutputFull => self.bytes.resize(2 * self.bytes.len(), 0),
                ReadRecordResult::OutputEndsFull => self.ends.resize(2 * self.ends.len(), 0),
                ReadRecordResult::Record => break,
                ReadRecordResult::InputEmpty | ReadRecordResult::End => return None,
            }
        }
        let splits_line_end = usize::from(self.text[at - 1..].starts_with(b"\r\n"));
        self.used = at + splits_line_end;
        self.lines += (reader.line() - first_line) as usize + splits_line_end;
        Some(before)
    }

    #[inline]
    pub(super) fn cells(&self) -> impl Iterator<Item = &[u8]> {
        let mut start = 0;
        let cell = move |&end: &usize| &self.bytes[std::mem::replace(&mut start, end)..end];
        self.ends[..self.count]
            .iter()
            .map(cell)
            .filter(|cell| !(self.between_spaces && cell.is_empty()))
    }

    /// The rows that are not empty, with their first `most_cells`. The text starts at `first_line`.
    pub(super) fn rows(
        mut self,
        first_line: usize,
        most_cells: usize,
    ) -> impl Iterator<Item = Row> {
        let next = move || {
            let line = first_line + self.advance()?;
            Some(Row { line, cells: self.cells().take(most_cells).map(text_of).collect() })
        };
        std::iter::from_fn(next).filter(|row| row.filled() > 0)
    }
}

pub(super) fn text_of(cell: &[u8]) -> String {
    clean(&String::from_utf8_lossy(cell)).into()
}

/// A row of the head.
pub(super) struct Row {
    pub(super) line: usize,
    pub(super) cells: Vec<String>,
}

impl Row {
    pub(super) fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }

    /// Empty past the row's end.
    pub(super) fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    pub(super) fn is_remark(&self) -> bool {
        is_remark(self.cell(0).as_bytes())
    }
}

/// Whether a row that starts with this cell is a comment. `#DIV/0!` and `####` are a spreadsheet's errors.
pub(super) fn is_remark(cell: &[u8]) -> bool {
    let is_of_error =
        |byte: &u8| byte.is_ascii_uppercase() || b"#/0!?".contains(byte) || !byte.is_ascii();
    match cell {
        [b'#', rest @ ..] => rest.len() < 2 || !rest.iter().all(is_of_error),
        _ => cell.starts_with(b"%"),
    }
}
