//! The entries of a sparse file, and the checks that make them a matrix.

use crate::data::Order;
use crate::element::as_index;
use crate::limits::{allocate, check_expansion, check_not_empty, reserve};
use crate::{Data, ErrorKind, Real, Sparse, SparseData};

/// A row, a column and a value.
pub(crate) type Triplet<T> = (usize, usize, T);

/// What a sparse file lists, in its order and not yet checked.
pub(crate) struct Entries<T> {
    pub(crate) shape: (usize, usize),
    /// Their places count from 0.
    pub(crate) triplets: Vec<Triplet<T>>,
    /// What the format's users call the first row, for messages.
    pub(crate) counting_from: usize,
    pub(crate) description: String,
}

impl<T: Real> Entries<T> {
    pub(crate) fn into_sparse(mut self, limit: u64) -> Result<SparseData<T>, ErrorKind> {
        let (rows, columns) = self.shape;
        check_not_empty(&[rows, columns])?;
        // Even an empty row or column takes memory, and no room in the file.
        check_expansion::<usize>(rows.saturating_add(columns), limit)?;
        let matrix = Sparse::from_triplets(self.shape, &self.triplets).map_err(|error| {
            self.misplaced_entry().unwrap_or_else(|| ErrorKind::Unsupported(error.to_string()))
        })?;
        let count = self.triplets.len();
        let noun = if count == 1 { "entry" } else { "entries" };
        let description = format!("{}, sparse with {count} {noun}", self.description);
        Ok(SparseData { matrix, description })
    }

    pub(crate) fn into_dense(self, limit: u64) -> Result<Data<T>, ErrorKind> {
        let (rows, columns) = self.shape;
        let mut values = allocate(rows.saturating_mul(columns), limit)?;
        // The limit has been met by the values, which outnumber the rows and the columns.
        let SparseData { matrix, description } = self.into_sparse(u64::MAX)?;
        matrix.triplets().for_each(|(row, column, value)| values[row * columns + column] = value);
        let description = format!("{description} and zeros elsewhere");
        Ok(Data::new(values, (rows, columns), Order::RowMajor, description))
    }

    /// The error for an entry that is outside the matrix or shares its place, if there is one.
    fn misplaced_entry(&mut self) -> Option<ErrorKind> {
        let ((rows, columns), first) = (self.shape, self.counting_from);
        let place = |&(row, column, _): &Triplet<T>| (row, column);
        let name = |&(row, column, _): &Triplet<T>| {
            format!("row {}, column {} (counting from {first})", row + first, column + first)
        };
        if let Some(outside) = self.triplets.iter().find(|t| t.0 >= rows || t.1 >= columns) {
            let place = name(outside);
            return Some(ErrorKind::damaged(format!(
                "{place} is outside its {rows} x {columns} matrix"
            )));
        }
        self.triplets.sort_unstable_by_key(place);
        let twice = self.triplets.windows(2).find(|pair| place(&pair[0]) == place(&pair[1]))?;
        Some(ErrorKind::RepeatedEntry(format!(
            "{} is stored twice; keep one value for each place",
            name(&twice[0])
        )))
    }
}

/// Stored numbers as indices.
pub(crate) fn indices(numbers: Vec<f64>) -> Result<Vec<usize>, ErrorKind> {
    let invalid = |number| ErrorKind::damaged(format!("it has {number} as an index"));
    numbers.into_iter().map(|number| as_index(number).ok_or_else(|| invalid(number))).collect()
}

/// The triplets of compressed rows or columns: line `i` has the `indices` and `values` from
/// `starts[i]` to `starts[i + 1]`. Any after the last line are spare room.
pub(crate) fn expand<T: Real>(
    (rows, columns): (usize, usize),
    order: Order,
    starts: &[usize],
    indices: &[usize],
    values: &[T],
) -> Result<Vec<Triplet<T>>, ErrorKind> {
    let by_row = order == Order::RowMajor;
    let (lines, noun) = if by_row { (rows, "rows") } else { (columns, "columns") };
    let count = starts.last().copied().unwrap_or_default();
    let spans_the_lines = starts.first() == Some(&0) && starts.len() - 1 == lines;
    if !spans_the_lines || !starts.is_sorted() || count > indices.len().min(values.len()) {
        return Err(ErrorKind::damaged(format!(
            "the starts of its {noun} do not match its shape and entries"
        )));
    }
    let mut triplets = reserve(count)?;
    for (line, span) in starts.windows(2).enumerate() {
        triplets.extend((span[0]..span[1]).map(|i| match order {
            Order::RowMajor => (line, indices[i], values[i]),
            Order::ColumnMajor => (indices[i], line, values[i]),
        }));
    }
    Ok(triplets)
}
