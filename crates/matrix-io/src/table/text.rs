//! A file's text as UTF-8, a stretch of whole lines at a time.

use std::io::Read;

use encoding_rs_io::DecodeReaderBytesBuilder;
use memchr::{memchr, memchr_iter, memrchr};

use crate::ErrorKind;

/// Room for ten million columns. A row that seems longer has a quote that never closes.
const LONGEST_ROW: usize = 256 << 20;
/// How much is seen before the layout is settled.
const HEAD_BYTES: usize = 256 << 10;
const HEAD_LINES: usize = 8;

pub(super) struct Text {
    source: Box<dyn Read + Send>,
    buffer: Vec<u8>,
    pub(super) ended: bool,
    /// Whether lines end as on the old Macintosh, and in its spreadsheets' exports.
    ends_lines_with_return: bool,
}

impl Text {
    /// Reads the head of `source`.
    pub(super) fn new(source: impl Read + Send + 'static) -> Result<Self, ErrorKind> {
        let decoder =
            DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source);
        let mut text = Self {
            source: Box::new(decoder),
            buffer: Vec::new(),
            ended: false,
            ends_lines_with_return: false,
        };
        text.fill(HEAD_BYTES)?;
        if memchr(0, &text.buffer).is_some() {
            return Err(ErrorKind::Malformed(
                "this is not text in UTF-8, or in UTF-16 with a byte-order mark".into(),
            ));
        }
        let count = |byte| memchr_iter(byte, &text.buffer).count();
        if count(b'\r') > 2 * count(b'\n') {
            text.ends_lines_with_return = true;
            replace(&mut text.buffer, b'\r', b'\n');
        }
        while !text.ended && memchr_iter(b'\n', &text.buffer).nth(HEAD_LINES).is_none() {
            text.grow()?;
        }
        Ok(text)
    }

    /// Reads on until so many `bytes` are at hand.
    pub(super) fn fill(&mut self, bytes: usize) -> Result<(), ErrorKind> {
        let (before, wanted) = (self.buffer.len(), bytes.saturating_sub(self.buffer.len()));
        if self.ended {
            return Ok(());
        }
        self.buffer.try_reserve(wanted + 1).map_err(|_| ErrorKind::out_of_memory())?;
        self.ended =
            self.source.by_ref().take(wanted as u64).read_to_end(&mut self.buffer)? < wanted;
        if self.ends_lines_with_return {
            replace(&mut self.buffer[before..], b'\r', b'\n');
        }
        if self.ended && self.buffer.last().is_some_and(|&last| last != b'\n') {
            self.buffer.push(b'\n');
        }
        Ok(())
    }

    /// Doubles what is at hand, for a row that does not end within it.
    pub(super) fn grow(&mut self) -> Result<(), ErrorKind> {
        if self.buffer.len() >= LONGEST_ROW {
            let limit = LONGEST_ROW >> 20;
            return Err(ErrorKind::Unsupported(format!(
                "a row runs on past the limit of {limit} MiB; look for a quote that is not closed"
            )));
        }
        self.fill(2 * self.buffer.len())
    }

    pub(super) fn lines(&self) -> &[u8] {
        &self.buffer[..memrchr(b'\n', &self.buffer).map_or(0, |last| last + 1)]
    }

    pub(super) fn consume(&mut self, bytes: usize) {
        self.buffer.drain(..bytes);
    }

    pub(super) fn skip_lines(&mut self, mut count: usize) -> Result<(), ErrorKind> {
        while count > 0 && !self.lines().is_empty() {
            let ends = memchr_iter(b'\n', &self.buffer).take(count).enumerate();
            let (skipped, end) = ends.last().unwrap_or_default();
            let at_hand = self.buffer.len();
            self.consume(end + 1);
            self.fill(at_hand)?;
            count -= skipped + 1;
        }
        Ok(())
    }
}

pub(super) fn replace(bytes: &mut [u8], from: u8, to: u8) {
    for byte in bytes {
        *byte = if *byte == from { to } else { *byte };
    }
}
