//! What one cell holds.

const MISSING: [&str; 10] = ["", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "?", "."];
/// What may stand between thousands, beside the point or comma that is not the decimal mark.
const GROUP_MARKS: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '’'];
/// Far more than any number with groups of thousands takes.
const LONGEST_NUMBER: usize = 64;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Cell {
    Number(f64),
    Missing,
    Text,
}

/// How numbers are written.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Notation {
    /// Nothing shows what a comma would mean, so a cell with one is no number.
    Plain,
    /// `1,234.5`
    Point,
    /// `1.234,5`
    Comma,
}

impl Notation {
    #[inline]
    pub(super) fn read(self, cell: &[u8]) -> Cell {
        let number = if self == Self::Comma { with_comma(cell) } else { plain(cell) };
        match number {
            Some(value) if !value.is_nan() => Cell::Number(value),
            _ => self.read_rare(clean(&String::from_utf8_lossy(cell))),
        }
    }

    pub(super) fn is_number(self, cell: &str) -> bool {
        matches!(self.read(cell.as_bytes()), Cell::Number(_))
    }

    pub(super) fn is_text(self, cell: &str) -> bool {
        self.read(cell.as_bytes()) == Cell::Text
    }

    #[cold]
    fn read_rare(self, cell: &str) -> Cell {
        let is = |word: &str| cell.eq_ignore_ascii_case(word);
        if is_missing(cell) {
            return Cell::Missing;
        } else if is("true") || is("false") {
            return Cell::Number(f64::from(is("true")));
        }
        match self.standard(cell).and_then(|text| plain(text.as_bytes())) {
            Some(value) if value.is_nan() => Cell::Missing,
            Some(value) => Cell::Number(value),
            None => Cell::Text,
        }
    }

    /// The cell with ASCII signs, a decimal point and no groups; `None` if its groups are uneven.
    fn standard(self, cell: &str) -> Option<String> {
        let (decimal, group) = match self {
            Self::Plain => ('.', ' '),
            Self::Point => ('.', ','),
            Self::Comma => (',', '.'),
        };
        // Fortran writes its exponents with a D.
        let exponents: &[char] = if cell.contains(decimal) { &['D', 'd'] } else { &[] };
        let cell = cell.replace('−', "-").replace(exponents, "e");
        let (whole, fraction) = cell.split_at(cell.find(decimal).unwrap_or(cell.len()));
        let (sign, digits) = whole.split_at(usize::from(whole.starts_with(['-', '+'])));
        let groups = Vec::from_iter(digits.split(|c| c == group || GROUP_MARKS.contains(&c)));
        let is_group = |(at, group): (usize, &&str)| {
            let fits = if at == 0 {
                (1..=3).contains(&group.len()) && !group.starts_with('0')
            } else {
                group.len() == 3
            };
            fits && group.bytes().all(|byte| byte.is_ascii_digit())
        };
        (fraction.len() != 1 && (groups.len() == 1 || groups.iter().enumerate().all(is_group)))
            .then(|| format!("{sign}{}{}", groups.concat(), fraction.replacen(decimal, ".", 1)))
    }
}

pub(crate) fn is_missing(cell: &str) -> bool {
    MISSING.iter().any(|word| cell.eq_ignore_ascii_case(word))
}

#[inline]
fn plain(cell: &[u8]) -> Option<f64> {
    fast_float2::parse(cell.trim_ascii()).ok()
}

fn with_comma(cell: &[u8]) -> Option<f64> {
    let mut copy = [0; LONGEST_NUMBER];
    let copy = copy.get_mut(..cell.len()).filter(|_| !cell.ends_with(b","))?;
    for (copied, &byte) in copy.iter_mut().zip(cell) {
        *copied = match byte {
            b',' => b'.',
            b'.' => return None,
            _ => byte,
        };
    }
    plain(copy)
}

/// Without the space around it, nor the quotes that follow such a space.
pub(super) fn clean(cell: &str) -> &str {
    let trimmed = cell.trim();
    let quoted = trimmed.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    quoted.filter(|_| !cell.starts_with('"')).unwrap_or(trimmed)
}

/// Whether text is a number in some dress, such as `12%`, `$3.50`, `(4)` or `1.5 kg`. Dates are not.
pub(super) fn is_dressed_number(cell: &str) -> bool {
    let rest = cell.trim_start_matches(['-', '+', '(', '$', '€', '£', '¥', '<', '>', '~', ' ']);
    let digits = rest.trim_end_matches(|c: char| !c.is_numeric());
    let is_part = |c: char| c.is_numeric() || ".,".contains(c) || GROUP_MARKS.contains(&c);
    let is_date = digits.matches('.').count() == 2 && digits.split('.').any(|part| part.len() == 4);
    digits.starts_with(char::is_numeric) && digits.chars().all(is_part) && !is_date
}
