//! The owned sparse matrix.

use crate::{Error, Real, Result};

/// A matrix that stores some of its entries, row by row, with rising columns in each row.
///
/// A stored zero stays stored: to a method that takes absent entries as unknown, it is a known zero.
///
/// ```
/// let matrix = core_linalg::Sparse::from_triplets((2, 3), &[(1, 2, 5.0), (1, 0, 4.0)])?;
/// assert_eq!(matrix.row(1), (&[0, 2][..], &[4.0, 5.0][..]));
/// # Ok::<(), core_linalg::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Sparse<T> {
    columns: usize,
    /// Where each row starts in `indices` and `values`, and where the last ends.
    starts: Vec<usize>,
    indices: Vec<u32>,
    values: Vec<T>,
}

/// The most rows or columns. Each costs memory even if it is empty.
const LONGEST_SIDE: usize = 1 << 28;

impl<T: Real> Sparse<T> {
    /// The matrix of this shape with the entries (row, column, value), in any order.
    ///
    /// # Errors
    ///
    /// An entry lies outside the shape or is given twice, or a side is longer than 2²⁸.
    pub fn from_triplets(
        (rows, columns): (usize, usize),
        triplets: &[(usize, usize, T)],
    ) -> Result<Self> {
        if rows.max(columns) > LONGEST_SIDE {
            let valid = format!("at most {LONGEST_SIDE} on each side");
            return Err(Error::parameter("the shape", (rows, columns), valid));
        }
        if let Some(&(row, column, _)) = triplets.iter().find(|t| t.0 >= rows || t.1 >= columns) {
            let valid = format!("inside the {rows} x {columns} matrix, counting from 0");
            return Err(Error::parameter("the place of an entry", (row, column), valid));
        }
        // Each scatter keeps the order within a row, so the second leaves the columns sorted.
        let flipped = triplets.iter().map(|&(row, column, value)| (column, row, value));
        let matrix = Self::scatter((columns, rows), flipped).transposed();
        for row in 0..rows {
            if let Some(pair) = matrix.row(row).0.windows(2).find(|pair| pair[0] == pair[1]) {
                let place = (row, pair[0]);
                return Err(Error::parameter("the place of two entries", place, "given only once"));
            }
        }
        Ok(matrix)
    }

    fn scatter(
        (rows, columns): (usize, usize),
        triplets: impl Iterator<Item = (usize, usize, T)> + Clone,
    ) -> Self {
        let mut starts = vec![0; rows + 2];
        triplets.clone().for_each(|(row, ..)| starts[row + 2] += 1);
        (2..starts.len()).for_each(|row| starts[row] += starts[row - 1]);
        let count = starts[rows + 1];
        let (mut indices, mut values) = (vec![0; count], vec![T::zero(); count]);
        triplets.for_each(|(row, column, value)| {
            let next = &mut starts[row + 1];
            (indices[*next], values[*next]) = (column as u32, value);
            *next += 1;
        });
        starts.pop();
        Self { columns, starts, indices, values }
    }

    /// The rows and columns.
    pub fn shape(&self) -> (usize, usize) {
        (self.starts.len() - 1, self.columns)
    }

    /// The stored values, row by row.
    pub fn values(&self) -> &[T] {
        &self.values
    }

    /// The columns and values stored in a row.
    ///
    /// # Panics
    ///
    /// If there is no such row.
    pub fn row(&self, row: usize) -> (&[u32], &[T]) {
        let range = self.starts[row]..self.starts[row + 1];
        (&self.indices[range.clone()], &self.values[range])
    }

    /// Each stored (row, column, value), row by row.
    pub fn triplets(&self) -> impl Iterator<Item = (usize, usize, T)> + Clone {
        (0..self.shape().0).flat_map(move |row| {
            let (columns, values) = self.row(row);
            columns.iter().zip(values).map(move |(&column, &value)| (row, column as usize, value))
        })
    }

    /// A copy with rows and columns exchanged.
    #[must_use]
    pub fn transposed(&self) -> Self {
        let flipped = self.triplets().map(|(row, column, value)| (column, row, value));
        Self::scatter((self.columns, self.shape().0), flipped)
    }
}
