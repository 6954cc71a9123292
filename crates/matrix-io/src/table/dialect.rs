//! Which byte separates the cells, and how the numbers are written.

use std::cmp::Reverse;

use super::cell::Notation;
use super::records::{Records, Row};
use super::{Remedy, shown};
use crate::ErrorKind;

/// In order of preference. Spaces are the last resort, since names have them too.
const SEPARATORS: [u8; 4] = *b"\t;|,";
/// The rows, and the cells of each, that choose the separator.
const VOTERS: usize = 200;

/// The separator that a spreadsheet's `sep=;` line names.
pub(super) fn declared_separator(head: &[u8]) -> Option<u8> {
    match head.strip_prefix(b"sep=")? {
        [separator, b'\r' | b'\n', ..] => Some(*separator),
        _ => None,
    }
}

/// The separator that leaves the most of the text in numbers; `None` for a single column. If that
/// `is_text`, spaces part only numbers.
pub(super) fn separator(head: &[u8], decimal_comma: Option<bool>, is_text: bool) -> Option<u8> {
    let is_number =
        |cell: &&String| Notation::Point.is_number(cell) || Notation::Comma.is_number(cell);
    let in_numbers = |row: &Row| row.cells.iter().filter(is_number).map(String::len).sum::<usize>();
    let vote = |separator: u8| {
        let rows = || Records::new(head, separator).rows(0, VOTERS);
        let has_other_rows = rows().any(|row| !row.is_remark());
        let rows =
            Vec::from_iter(rows().filter(|row| !(has_other_rows && row.is_remark())).take(VOTERS));
        // The earlier half may be a title.
        let later = &rows[rows.len() / 2..];
        let splits = 2 * later.iter().filter(|row| row.cells.len() > 1).count() > later.len();
        splits.then(|| (separator, later.iter().map(in_numbers).sum::<usize>()))
    };
    let candidates =
        SEPARATORS.into_iter().filter(|&mark| mark != b',' || decimal_comma != Some(true));
    let best = candidates.filter_map(vote).min_by_key(|&(_, numbers)| Reverse(numbers));
    let finds_numbers = |vote: &(u8, usize)| vote.1 > 0;
    let last = Records::new(head, b' ').rows(0, VOTERS).take(VOTERS).last().filter(|_| is_text);
    let is_one_name = last.is_some_and(|row| !row.cells.iter().all(|cell| is_number(&cell)));
    let spaces = || vote(b' ').filter(|vote| finds_numbers(vote) && !is_one_name);
    best.filter(finds_numbers).or_else(spaces).or(best).map(|vote| vote.0)
}

/// The notation that the cells show. `1,234` alone shows none.
pub(super) fn notation(rows: &[Row], separator: u8) -> Result<Notation, ErrorKind> {
    let (mut points, mut commas, mut doubt) = (0, 0, None);
    for row in rows.iter().filter(|row| !row.is_remark()) {
        for (column, cell) in
            row.cells.iter().enumerate().filter(|cell| cell.1.contains([',', '.']))
        {
            match (Notation::Point.is_number(cell), Notation::Comma.is_number(cell)) {
                (true, false) => points += 1,
                (false, true) => commas += 1,
                // Semicolons are the mark of those whose point may stand between thousands.
                (true, true) if cell.contains(',') || separator == b';' => {
                    doubt = doubt.or(Some((row.line, column, cell)));
                }
                _ => {}
            }
        }
    }
    match doubt {
        _ if commas > points => Ok(Notation::Comma),
        _ if points > 0 => Ok(Notation::Point),
        None => Ok(Notation::Plain),
        Some((line, column, cell)) => {
            let cause = format!("{} may have decimals or thousands", shown(cell));
            Err(Remedy::Decimal.at(line, column, cause))
        }
    }
}

/// Two columns of whole numbers may be one with decimal commas, as a single name above them or a
/// leading zero suggests.
pub(super) fn check_pairs(rows: &[Row]) -> Result<(), ErrorKind> {
    let titles = rows.iter().take_while(|row| row.cells.len() == 1).count();
    let is_digits = |cell: &str| !cell.is_empty() && cell.bytes().all(|byte| byte.is_ascii_digit());
    let is_pair = |row: &Row| {
        row.cells.len() == 2
            && is_digits(row.cell(0).trim_start_matches('-'))
            && is_digits(row.cell(1))
    };
    let has_zero = |row: &Row| row.cell(1).len() > 1 && row.cell(1).starts_with('0');
    let (named, body) = (rows[..titles].iter().any(|row| !row.is_remark()), &rows[titles..]);
    match body.first() {
        Some(row) if body.iter().all(is_pair) && (named || body.iter().any(has_zero)) => {
            let cause = format!("{} may be two numbers or one", shown(&row.cells.join(",")));
            Err(Remedy::Decimal.at(row.line, 0, cause))
        }
        _ => Ok(()),
    }
}
