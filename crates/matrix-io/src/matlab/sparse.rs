//! A sparse variable: after its name come the row of each entry, the start of each column, and
//! the values.

use super::variable::Elements;
use crate::data::Order;
use crate::element::Element;
use crate::entries::{Entries, expand, indices};
use crate::limits::Storage;
use crate::{ErrorKind, Real};

/// Reads the values of a sparse, real array.
pub(super) fn read<T: Real>(
    elements: &mut Elements<'_>,
    shape: &[usize],
    storage: Storage,
) -> Result<Entries<T>, ErrorKind> {
    let shape = match *shape {
        [rows, columns] => (rows, columns),
        _ => return Err(ErrorKind::damaged("a sparse variable is not 2-D")),
    };
    let rows = read_indices(elements, storage)?;
    let starts = read_indices(elements, storage)?;

    let tag = elements.tag()?;
    // MATLAB writes logical values as one byte each, but tags them as doubles.
    let one_byte_each = tag.bytes > 0 && starts.last() == Some(&tag.bytes);
    let element = match tag.element()? {
        Element::F64 if one_byte_each => Element::Bool,
        element => element,
    };
    let values = elements.numbers(&tag, element, storage)?;
    let triplets = expand(shape, Order::ColumnMajor, &starts, &rows, &values)?;
    Ok(Entries { shape, triplets, counting_from: 1, description: element.description() })
}

fn read_indices(elements: &mut Elements<'_>, storage: Storage) -> Result<Vec<usize>, ErrorKind> {
    let tag = elements.tag()?;
    indices(elements.numbers(&tag, tag.element()?, storage)?)
}
