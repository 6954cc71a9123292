//! Arrays inside cells and structs, named as in MATLAB: `trials{2}.signal`, `runs(3).x`.

use std::io::{self, Read};

use super::MATRIX;
use super::variable::{Elements, Header};
use crate::{ArrayInfo, ErrorKind};

/// The name of the variable in a `path`, and the steps after it.
pub(super) fn split(path: &str) -> (&str, &str) {
    path.split_at(path.find(['{', '(', '.']).unwrap_or(path.len()))
}

/// Reads on to the values of the array that `steps` lead to, from those of the variable `at`. Each
/// step takes some of the path, so no file can nest deeper than the caller asks.
pub(super) fn descend(
    elements: &mut Elements<'_>,
    mut at: Header,
    mut steps: &str,
) -> Result<ArrayInfo, ErrorKind> {
    let name = format!("{}{steps}", at.array.name);
    let absent = |arrays| ErrorKind::NoSuchVariable { name: name.clone(), arrays };
    loop {
        let count =
            at.array.shape.iter().fold(1, |count: usize, &length| count.saturating_mul(length));
        let place = if at.is_cell() && !steps.is_empty() {
            index(&mut steps, ['{', '}'], count).ok_or_else(|| absent(vec![at.array.clone()]))?
        } else if at.is_struct() {
            let fields = elements.field_names()?;
            let element = if steps.starts_with('(') {
                index(&mut steps, ['(', ')'], count)
            } else {
                (count == 1).then_some(0)
            };
            let (field, rest) = split(steps.strip_prefix('.').unwrap_or_default());
            let Some((element, field)) =
                element.zip(fields.iter().position(|known| known == field))
            else {
                let (array, fields, one) =
                    (&at.array, fields.join(", "), if count == 1 { "" } else { "(1)" });
                return Err(ErrorKind::Unsupported(format!(
                    "{array} has the fields {fields}; name one, as in {}{one}.FIELD",
                    array.name
                )));
            };
            steps = rest;
            element.saturating_mul(fields.len()).saturating_add(field)
        } else if steps.is_empty() {
            return Ok(at.array);
        } else {
            return Err(absent(vec![at.array]));
        };
        at = enter(elements, place)?;
        at.array.name = name[..name.len() - steps.len()].into();
    }
}

/// Takes a number from 1 to `count` in `brackets` off the `steps`, and returns it counting from 0.
fn index(steps: &mut &str, brackets: [char; 2], count: usize) -> Option<usize> {
    let (number, rest) = steps.strip_prefix(brackets[0])?.split_once(brackets[1])?;
    *steps = rest;
    number.parse::<usize>().ok()?.checked_sub(1).filter(|&index| index < count)
}

/// Skips so many members, and reads the header of the next.
fn enter(elements: &mut Elements<'_>, skipped: usize) -> Result<Header, ErrorKind> {
    for member in 0..=skipped {
        let tag = elements.tag()?;
        if tag.kind != MATRIX {
            return Err(ErrorKind::damaged("a cell or field holds no array"));
        } else if member < skipped {
            io::copy(&mut elements.source.by_ref().take(tag.bytes as u64), &mut io::sink())?;
        } else if tag.bytes == 0 {
            return Err(ErrorKind::Empty("that cell or field is empty".into()));
        }
    }
    elements.header()
}
