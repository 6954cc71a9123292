//! Lines of numbers, between which comments and blank lines may stand.

use std::io::{BufRead, BufReader, Read};
use std::str::{FromStr, SplitAsciiWhitespace};

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::ErrorKind;

/// How much of a faulty line a message quotes.
const QUOTED_CHARACTERS: usize = 60;

pub(super) struct Lines<'a> {
    source: BufReader<Box<dyn Read + 'a>>,
    /// Bytes, because a comment may be in any encoding.
    line: Vec<u8>,
    line_number: usize,
}

impl<'a> Lines<'a> {
    pub(super) fn new(file: impl Read + 'a) -> Self {
        let text = DecodeReaderBytesBuilder::new().build(file);
        Self { source: BufReader::new(Box::new(text)), line: Vec::new(), line_number: 0 }
    }

    /// The first line that is not blank.
    pub(super) fn first(&mut self) -> Result<String, ErrorKind> {
        while self.advance()? && self.line.trim_ascii().is_empty() {}
        Ok(String::from_utf8_lossy(&self.line).into_owned())
    }

    /// Lets `parse` take every field of the next line, which should hold `expected`.
    pub(super) fn parse<Parsed>(
        &mut self,
        expected: &str,
        parse: impl FnOnce(&mut Fields<'_>) -> Option<Parsed>,
    ) -> Result<Parsed, ErrorKind> {
        if !self.advance_to_numbers()? {
            return Err(ErrorKind::truncated());
        }
        let text = str::from_utf8(&self.line).unwrap_or_default();
        let mut fields = Fields(text.split_ascii_whitespace());
        parse(&mut fields).filter(|_| fields.0.next().is_none()).ok_or_else(|| self.fault(expected))
    }

    pub(super) fn finish(mut self) -> Result<(), ErrorKind> {
        if self.advance_to_numbers()? {
            return Err(self.fault("nothing: the line of sizes claims no more entries"));
        }
        Ok(())
    }

    /// Returns whether there is another line.
    fn advance(&mut self) -> Result<bool, ErrorKind> {
        self.line.clear();
        self.line_number += 1;
        Ok(self.source.read_until(b'\n', &mut self.line)? > 0)
    }

    fn advance_to_numbers(&mut self) -> Result<bool, ErrorKind> {
        while self.advance()? {
            if !matches!(self.line.trim_ascii_start(), [] | [b'%', ..]) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn fault(&self, expected: &str) -> ErrorKind {
        let text = String::from_utf8_lossy(self.line.trim_ascii());
        let (number, text) = (self.line_number, format!("{text:.QUOTED_CHARACTERS$}"));
        ErrorKind::Malformed(format!("line {number} is {text:?}, but should hold {expected}"))
    }
}

/// What is left of a line.
pub(super) struct Fields<'a>(SplitAsciiWhitespace<'a>);

impl Fields<'_> {
    pub(super) fn number<Number: FromStr>(&mut self) -> Option<Number> {
        self.0.next()?.parse().ok()
    }

    /// A number from 1 to `length`, as an index from 0.
    pub(super) fn index(&mut self, length: usize) -> Option<usize> {
        self.number::<usize>()?.checked_sub(1).filter(|&index| index < length)
    }
}
