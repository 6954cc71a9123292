//! The archives of `scipy.sparse.save_npz`: a layout's name, a shape, values and their indices.

use std::io::{Read, Seek};

use super::npz::Archive;
use super::{header, npy};
use crate::archive::shape_text;
use crate::data::Order;
use crate::element::Element;
use crate::entries::{Entries, Triplet, expand, indices};
use crate::limits::{Storage, reserve};
use crate::{ErrorKind, Real};

/// The members of every layout.
const COMMON_MEMBERS: [&str; 3] = ["format", "shape", "data"];
/// Each layout adds one of these.
const INDEX_MEMBERS: [&str; 4] = ["indptr", "row", "coords", "offsets"];
/// A layout's name has three letters, of four bytes each at most.
const MAX_NAME_BYTES: u64 = 12;

pub(super) fn is_sparse(archive: &Archive<impl Read + Seek>) -> bool {
    let has = |name| archive.has(name);
    COMMON_MEMBERS.into_iter().all(has) && INDEX_MEMBERS.into_iter().any(has)
}

pub(super) fn read<T: Real>(
    archive: &mut Archive<impl Read + Seek>,
) -> Result<Entries<T>, ErrorKind> {
    let layout = archive.read("format", |source, _| read_name(source))?;
    let compressed_order = match layout.as_str() {
        "csr" => Some(Order::RowMajor),
        "csc" => Some(Order::ColumnMajor),
        "coo" => None,
        _ => {
            return Err(ErrorKind::Unsupported(format!(
                "SciPy's sparse layout {layout:?} is not supported, only csr, csc and coo; \
                 convert it with tocsr()"
            )));
        }
    };
    let shape = match archive.read("shape", read_indices)?[..] {
        [rows, columns] => (rows, columns),
        ref other => {
            return Err(ErrorKind::Unsupported(format!(
                "the shape of the sparse array is {}; only 2-D ones are supported",
                shape_text(other)
            )));
        }
    };
    let (values, element) = archive.read("data", read_numbers)?;
    let has_coords = archive.has("coords");
    let mut member = |name| archive.read(name, read_indices);
    let triplets = match compressed_order {
        Some(order) => expand(shape, order, &member("indptr")?, &member("indices")?, &values)?,
        None if has_coords => {
            let coords = member("coords")?;
            let (rows, columns) = coords.split_at(coords.len() / 2);
            zip(rows, columns, &values)?
        }
        None => zip(&member("row")?, &member("col")?, &values)?,
    };
    let description = format!("SciPy {layout}, {}", element.description());
    Ok(Entries { shape, triplets, counting_from: 0, description })
}

fn zip<T: Real>(
    rows: &[usize],
    columns: &[usize],
    values: &[T],
) -> Result<Vec<Triplet<T>>, ErrorKind> {
    if rows.len() != values.len() || columns.len() != values.len() {
        return Err(ErrorKind::damaged("it has different numbers of rows, columns and values"));
    }
    let mut triplets = reserve(values.len())?;
    triplets.extend((0..values.len()).map(|i| (rows[i], columns[i], values[i])));
    Ok(triplets)
}

/// ASCII text, stored as bytes or as UTF-32.
fn read_name(source: &mut dyn Read) -> Result<String, ErrorKind> {
    header::read(source)?;
    let mut bytes = Vec::new();
    source.take(MAX_NAME_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes.into_iter().filter(|&byte| byte != 0).map(char::from).collect())
}

fn read_indices(source: &mut dyn Read, storage: Storage) -> Result<Vec<usize>, ErrorKind> {
    indices(read_numbers(source, storage)?.0)
}

fn read_numbers<T: Real>(
    source: &mut dyn Read,
    storage: Storage,
) -> Result<(Vec<T>, Element), ErrorKind> {
    let layout = npy::read_layout(source)?;
    if layout.shape.len() > 1 && layout.order == Order::ColumnMajor {
        return Err(ErrorKind::damaged("a part of its sparse matrix is in Fortran order"));
    }
    Ok((layout.read_values(source, storage)?, layout.element))
}
