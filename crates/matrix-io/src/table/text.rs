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
    source: Source,
    buffer: Vec<u8>,
    spare: Vec<u8>,
}

struct Source {
    reader: Box<dyn Read + Send>,
    ended: bool,
    /// Whether lines end as on the old Macintosh, and in its spreadsheets' exports.
    ends_lines_with_return: bool,
}

impl Source {
    /// Reads on until the `buffer` has so many `bytes`.
    fn fill(&mut self, buffer: &mut Vec<u8>, bytes: usize) -> Result<(), ErrorKind> {
        let (before, wanted) = (buffer.len(), bytes.saturating_sub(buffer.len()));
        if self.ended {
            return Ok(());
        }
        buffer.try_reserve(wanted + 1).map_err(|_| ErrorKind::out_of_memory())?;
        self.ended = self.reader.by_ref().take(wanted as u64).read_to_end(buffer)? < wanted;
        if self.ends_lines_with_return {
            replace(&mut buffer[before..], b'\r', b'\n');
        }
        if self.ended && buffer.last().is_some_and(|&last| last != b'\n') {
            buffer.push(b'\n');
        }
        Ok(())
    }
}

impl Text {
    /// Reads the head of a `file`.
    pub(super) fn new(file: impl Read + Send + 'static) -> Result<Self, ErrorKind> {
        let decoder =
            DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(file);
        let source =
            Source { reader: Box::new(decoder), ended: false, ends_lines_with_return: false };
        let mut text = Self { source, buffer: Vec::new(), spare: Vec::new() };
        text.fill(HEAD_BYTES)?;
        if memchr(0, &text.buffer).is_some() {
            return Err(ErrorKind::Malformed(
                "this is not text in UTF-8, or in UTF-16 with a byte-order mark".into(),
            ));
        }
        let count = |byte| memchr_iter(byte, &text.buffer).count();
        if count(b'\r') > 2 * count(b'\n') {
            text.source.ends_lines_with_return = true;
            replace(&mut text.buffer, b'\r', b'\n');
        }
        while !text.has_ended() && memchr_iter(b'\n', &text.buffer).nth(HEAD_LINES).is_none() {
            text.grow()?;
        }
        Ok(text)
    }

    fn fill(&mut self, bytes: usize) -> Result<(), ErrorKind> {
        self.source.fill(&mut self.buffer, bytes)
    }

    /// Whether all that is left is at hand.
    pub(super) fn has_ended(&self) -> bool {
        self.source.ended
    }

    /// Passes over as many bytes of the lines as `parse` says, and meanwhile reads so many `ahead`.
    pub(super) fn advance<R: Send>(
        &mut self,
        ahead: usize,
        parse: impl FnOnce(&[u8]) -> (usize, R) + Send,
    ) -> Result<(usize, R), ErrorKind> {
        let (lines, rest) = self.buffer.split_at(self.lines().len());
        self.spare.clear();
        self.spare.extend_from_slice(rest);
        let (source, spare) = (&mut self.source, &mut self.spare);
        let (read, (used, parsed)) = if source.ended {
            (Ok(()), parse(lines))
        } else {
            rayon::join(|| source.fill(spare, ahead), || parse(lines))
        };
        read?;
        self.spare.splice(..0, lines[used..].iter().copied());
        std::mem::swap(&mut self.buffer, &mut self.spare);
        Ok((used, parsed))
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

    pub(super) fn skip_lines(&mut self, mut count: usize) -> Result<(), ErrorKind> {
        while count > 0 && !self.lines().is_empty() {
            let ends = memchr_iter(b'\n', &self.buffer).take(count).enumerate();
            let (skipped, end) = ends.last().unwrap_or_default();
            let at_hand = self.buffer.len();
            self.buffer.drain(..=end);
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
