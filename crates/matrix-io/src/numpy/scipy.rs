//! The archives of `scipy.sparse.save_npz`: a layout's name, a shape, values and their indices.

use std::fmt::Debug;
use std::io::{self, Read, Seek, Write};

use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

use super::npz::Archive;
use super::{header, npy};
use crate::archive::shape_text;
use crate::data::Order;
use crate::element::Element;
use crate::entries::{Entries, Triplet, expand, indices};
use crate::limits::{Storage, reserve};
use crate::{ErrorKind, Real, Sparse};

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

/// Writes the CSR layout, uncompressed.
pub(crate) fn write<T: Real>(out: &mut (impl Write + Seek), matrix: &Sparse<T>) -> io::Result<()> {
    fn member<V: bytemuck::Pod>(
        zip: &mut ZipWriter<impl Write + Seek>,
        (name, kind): (&str, char),
        shape: impl Debug,
        values: &[V],
    ) -> io::Result<()> {
        let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
        zip.start_file(format!("{name}.npy"), options.large_file(true))?;
        header::write::<V>(zip, kind, shape, Order::RowMajor)?;
        zip.write_all(bytemuck::cast_slice(values))
    }

    let ((rows, columns), count) = (matrix.shape(), matrix.values().len());
    let (mut starts, mut indices) = (vec![0_i64], Vec::with_capacity(count));
    for row in 0..rows {
        indices.extend_from_slice(matrix.row(row).0);
        starts.push(indices.len() as i64);
    }
    let mut zip = ZipWriter::new(out);
    member(&mut zip, ("format", 'S'), (), &[*b"csr"])?;
    member(&mut zip, ("shape", 'i'), (2,), &[rows as i64, columns as i64])?;
    member(&mut zip, ("indptr", 'i'), (rows + 1,), &starts)?;
    member(&mut zip, ("indices", 'i'), (count,), &indices)?;
    member(&mut zip, ("data", 'f'), (count,), matrix.values())?;
    Ok(zip.finish().map(drop)?)
}
