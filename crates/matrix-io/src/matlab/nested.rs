//! Arrays inside cells and structs, named as in MATLAB: `trials{2}.signal`, `runs(3).x`.

use std::io::{self, Read};

use super::MATRIX;
use super::variable::Elements;
use crate::archive::{CELL, STRUCT, count};
use crate::{ArrayInfo, ErrorKind};

/// The name of the variable in a `path`, and the steps after it.
pub(super) fn split(path: &str) -> (&str, &str) {
    path.split_at(path.find(['{', '(', '.']).unwrap_or(path.len()))
}

/// A member of a cell array or struct, counting from 0.
pub(super) struct Step {
    pub(super) element: usize,
    pub(super) field: Option<usize>,
}

/// Takes the next of the `steps` of a `path` into the array `at`; `None` if that is their goal. Each
/// step takes some of the path, so no file can nest deeper than the caller asks.
pub(super) fn step(
    at: &ArrayInfo,
    fields: &[String],
    steps: &mut &str,
    path: &str,
) -> Result<Option<Step>, ErrorKind> {
    let absent = || ErrorKind::NoSuchVariable { name: path.into(), arrays: vec![at.clone()] };
    let count = count(&at.shape);
    match at.unsupported {
        Some(STRUCT) => {
            let element = if steps.starts_with('(') {
                index(steps, ['(', ')'], count)
            } else {
                (count == 1).then_some(0)
            };
            let (field, rest) = split(steps.strip_prefix('.').unwrap_or_default());
            let Some((element, field)) =
                element.zip(fields.iter().position(|known| known == field))
            else {
                let (fields, one) = (fields.join(", "), if count == 1 { "" } else { "(1)" });
                return Err(ErrorKind::Unsupported(format!(
                    "{at} has the fields {fields}; name one, as in {}{one}.FIELD",
                    at.name
                )));
            };
            *steps = rest;
            Ok(Some(Step { element, field: Some(field) }))
        }
        _ if steps.is_empty() => Ok(None),
        Some(CELL) => Ok(Some(Step {
            element: index(steps, ['{', '}'], count).ok_or_else(absent)?,
            field: None,
        })),
        _ => Err(absent()),
    }
}

/// Reads on to the values of the array that `steps` lead to, from those of the variable `at`.
pub(super) fn descend(
    elements: &mut Elements<'_>,
    mut at: ArrayInfo,
    mut steps: &str,
) -> Result<ArrayInfo, ErrorKind> {
    let path = format!("{}{steps}", at.name);
    loop {
        let fields =
            if at.unsupported == Some(STRUCT) { elements.field_names()? } else { Vec::new() };
        let Some(Step { element, field }) = step(&at, &fields, &mut steps, &path)? else {
            return Ok(at);
        };
        let place = field
            .map_or(element, |field| element.saturating_mul(fields.len()).saturating_add(field));
        at = ArrayInfo { name: path[..path.len() - steps.len()].into(), ..enter(elements, place)? };
    }
}

/// Takes a number from 1 to `count` in `brackets` off the `steps`, and returns it counting from 0.
fn index(steps: &mut &str, brackets: [char; 2], count: usize) -> Option<usize> {
    let (number, rest) = steps.strip_prefix(brackets[0])?.split_once(brackets[1])?;
    *steps = rest;
    number.parse::<usize>().ok()?.checked_sub(1).filter(|&index| index < count)
}

/// Skips so many members, and reads the header of the next.
fn enter(elements: &mut Elements<'_>, skipped: usize) -> Result<ArrayInfo, ErrorKind> {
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
