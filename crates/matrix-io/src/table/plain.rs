//! The quick way through a row that needs no thought: bare numbers, and text without quotes.

use memchr::memchr3;

use super::cell::Notation;
use super::decimal;
use super::piece::{Piece, Rules};
use super::records::text_of;
use super::roles::Role;

impl Piece {
    /// Adds the first row of `text` and returns its length, or else leaves all as it was.
    pub(super) fn add_plain_row(&mut self, text: &[u8], rules: &Rules) -> Option<usize> {
        let (values, names) = (self.values.len(), self.names.len());
        let length = self.try_plain_row(text, rules);
        if length.is_none() {
            self.values.truncate(values);
            self.names.truncate(names);
        }
        length
    }

    #[inline]
    fn try_plain_row(&mut self, text: &[u8], rules: &Rules) -> Option<usize> {
        let (separator, last) = (rules.separator, rules.roles.len() - 1);
        if rules.notation == Notation::Comma
            || matches!(text.first()?, b'#' | b'%')
            || b".+-eE".contains(&separator)
        {
            return None;
        }
        let mut rest = text;
        for (column, &role) in rules.roles.iter().enumerate() {
            while let [b' ', after @ ..] = rest {
                rest = after;
            }
            let length = if role == Role::Feature {
                self.add_number(rest)?
            } else {
                self.add_plain_text(rest, role, separator)?
            };
            rest = match &rest[length..] {
                [mark, after @ ..] if *mark == separator && column < last => after,
                [b'\n', after @ ..] | [b'\r', b'\n', after @ ..] if column == last => after,
                _ => return None,
            };
        }
        Some(text.len() - rest.len())
    }

    /// Returns its length.
    #[inline(always)]
    fn add_number(&mut self, text: &[u8]) -> Option<usize> {
        // Signs come at random, so a branch on them would be mispredicted half the time.
        let is_negative = *text.first()? == b'-';
        let digits = &text[usize::from(is_negative)..];
        digits.first().filter(|first| first.is_ascii_digit())?;
        let quick = if self.expects_exponent { None } else { decimal::read(digits) };
        let (magnitude, length) = quick.or_else(|| {
            let (magnitude, length) = fast_float2::parse_partial(digits).ok()?;
            self.expects_exponent = matches!(digits[..length], [.., b'e' | b'E', _, _, _]);
            Some((magnitude, length))
        })?;
        self.values.push(f64::from_bits(magnitude.to_bits() | u64::from(is_negative) << 63));
        Some(length + usize::from(is_negative))
    }

    fn add_plain_text(&mut self, text: &[u8], role: Role, separator: u8) -> Option<usize> {
        let cell = &text[..memchr3(separator, b'\n', b'\r', text)?];
        if cell.is_empty() || cell.iter().any(|byte| b"\"\t".contains(byte)) {
            return None;
        }
        match role {
            Role::Name => self.names.push(text_of(cell)),
            Role::Aside => {}
            _ => return None,
        }
        Some(cell.len())
    }
}
