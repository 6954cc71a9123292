//! The owned sparse matrix.

use std::{ops::Range, sync::Arc};

use faer::MatRef;
use rayon::prelude::*;

use crate::{Error, Real, Result, check, memory};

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
    /// Both are shared, so that a clone, or other values at the same places, cost no copy.
    pattern: Arc<Pattern>,
    values: Arc<Vec<T>>,
}

#[derive(Debug, PartialEq)]
struct Pattern {
    columns: usize,
    /// Where each row starts in `indices`, and where the last ends.
    starts: Vec<usize>,
    indices: Vec<u32>,
}

/// Entries that repay a thread of their own.
const ENTRIES_PER_THREAD: usize = 1 << 16;
const ROWS_PER_THREAD: usize = 1 << 13;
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
        check_shape((rows, columns))?;
        if let Some(&(row, column, _)) = triplets.iter().find(|t| t.0 >= rows || t.1 >= columns) {
            let valid = format!("inside the {rows} x {columns} matrix, counting from 0");
            return Err(Error::parameter("the place of an entry", (row, column), valid));
        }
        let mut starts = starts_of(rows, triplets.iter().map(|triplet| triplet.0));
        let (mut indices, mut values) = (vec![0; triplets.len()], memory::zeros(triplets.len()));
        for &(row, column, value) in triplets {
            (indices[starts[row]], values[starts[row]]) = (column as u32, value);
            starts[row] += 1;
        }
        // Each start has moved on to the next one.
        starts.rotate_right(1);
        starts[0] = 0;
        for (row, ends) in starts.windows(2).enumerate() {
            let indices = &mut indices[ends[0]..ends[1]];
            sort_row(indices, &mut values[ends[0]..ends[1]]);
            if let Some(pair) = indices.windows(2).find(|pair| pair[0] == pair[1]) {
                let place = (row, pair[0]);
                return Err(Error::parameter("the place of two entries", place, "given only once"));
            }
        }
        Ok(Self { pattern: Arc::new(Pattern { columns, starts, indices }), values: values.into() })
    }

    /// Takes compressed rows: row i has the `indices` and `values` from `starts[i]` to `starts[i + 1]`.
    ///
    /// # Errors
    ///
    /// The starts do not rise from 0 to the number of entries, a row's columns do not rise or lie
    /// outside the matrix, or a side is longer than 2²⁸.
    pub fn from_compressed(
        columns: usize,
        starts: Vec<usize>,
        indices: Vec<u32>,
        values: Vec<T>,
    ) -> Result<Self> {
        check_shape((starts.len().saturating_sub(1), columns))?;
        check::size("the number of values", values.len(), indices.len())?;
        let ends = (starts.first(), starts.last());
        if ends != (Some(&0), Some(&values.len())) || !starts.is_sorted() {
            let valid = format!("those of a list that rises from 0 to {}", values.len());
            return Err(Error::parameter("the first and last start", ends, valid));
        }
        let unsound = |ends: &[usize]| {
            let row = &indices[ends[0]..ends[1]];
            !row.is_sorted_by(|a, b| a < b) || row.last().is_some_and(|&j| j as usize >= columns)
        };
        if let Some(row) =
            starts.par_windows(2).with_min_len(ROWS_PER_THREAD).position_first(unsound)
        {
            let valid = format!("one whose columns rise and are below {columns}");
            return Err(Error::parameter("a compressed row", row, valid));
        }
        Ok(Self { pattern: Arc::new(Pattern { columns, starts, indices }), values: values.into() })
    }

    /// The entries of `matrix` that are not NaN, zeros included.
    ///
    /// # Errors
    ///
    /// A side is longer than 2²⁸.
    pub fn from_observed(matrix: MatRef<'_, T>) -> Result<Self> {
        check_shape(matrix.shape())?;
        let by_rows = |matrix: MatRef<'_, T>| {
            let entries = |row| matrix.row(row).iter().enumerate().map(|(j, &x)| (j as u32, x));
            Self::from_rows(matrix.shape(), entries, |_, value| !value.is_nan())
        };
        let column_major = matrix.row_stride().unsigned_abs() < matrix.col_stride().unsigned_abs();
        Ok(if column_major { by_rows(matrix.transpose()).transposed() } else { by_rows(matrix) })
    }

    /// The entries for which `keep` is true. It is given their place in [`values`](Self::values).
    #[must_use]
    pub fn filtered(&self, mut keep: impl FnMut(usize) -> bool) -> Self {
        let entries = |row| {
            let (columns, values) = self.row(row);
            columns.iter().copied().zip(values.iter().copied())
        };
        Self::from_rows(self.shape(), entries, |place, _| keep(place))
    }

    fn from_rows<I: ExactSizeIterator<Item = (u32, T)>>(
        (rows, columns): (usize, usize),
        entries: impl Fn(usize) -> I,
        mut keep: impl FnMut(usize, T) -> bool,
    ) -> Self {
        let (mut starts, mut indices, mut values) = (vec![0], Vec::new(), Vec::new());
        let (mut seen, mut kept) = (0, 0);
        for row in (0..rows).map(entries) {
            // Writing every entry and keeping some is faster than a branch that cannot be predicted.
            indices.resize(kept + row.len(), 0);
            values.resize(kept + row.len(), T::zero());
            for (column, value) in row {
                (indices[kept], values[kept]) = (column, value);
                kept += usize::from(keep(seen, value));
                seen += 1;
            }
            starts.push(kept);
        }
        indices.truncate(kept);
        values.truncate(kept);
        Self { pattern: Arc::new(Pattern { columns, starts, indices }), values: values.into() }
    }

    /// A matrix with the same places, and `value` of each place in [`values`](Self::values).
    pub fn with_values<U: Real>(&self, value: impl Fn(usize) -> U + Sync) -> Sparse<U> {
        let mut values = memory::zeros(self.values.len());
        values.par_chunks_mut(ENTRIES_PER_THREAD).enumerate().for_each(|(part, values)| {
            values.iter_mut().zip(part * ENTRIES_PER_THREAD..).for_each(|(x, at)| *x = value(at));
        });
        self.holding(values)
    }

    pub(crate) fn holding<U>(&self, values: Vec<U>) -> Sparse<U> {
        Sparse { pattern: Arc::clone(&self.pattern), values: values.into() }
    }

    /// The column of each of the [`values`](Self::values).
    pub(crate) fn indices(&self) -> &[u32] {
        &self.pattern.indices
    }

    /// Where a row starts in [`values`](Self::values). The row after the last starts at their end.
    pub(crate) fn start(&self, row: usize) -> usize {
        self.pattern.starts[row]
    }

    /// The same matrix, rounded to `U`.
    pub fn cast<U: Real>(&self) -> Sparse<U> {
        self.with_values(|at| U::of(self.values[at].widen()))
    }

    /// The rows and columns.
    pub fn shape(&self) -> (usize, usize) {
        (self.pattern.starts.len() - 1, self.pattern.columns)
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
    #[inline]
    pub fn row(&self, row: usize) -> (&[u32], &[T]) {
        let range = self.start(row)..self.start(row + 1);
        (&self.pattern.indices[range.clone()], &self.values[range])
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
        let ((rows, columns), count) = (self.shape(), self.values.len());
        let starts = starts_of(columns, self.pattern.indices.iter().map(|&index| index as usize));
        let (mut indices, mut values) = (memory::zeros(count), memory::zeros(count));
        let threads = (count / ENTRIES_PER_THREAD).clamp(1, rayon::current_num_threads());
        self.transpose_into(0..columns, &starts, (&mut indices, &mut values), threads);
        Self {
            pattern: Arc::new(Pattern { columns: rows, starts, indices }),
            values: values.into(),
        }
    }

    /// Writes `columns` as rows. Each thread takes its own columns from every row.
    fn transpose_into(
        &self,
        columns: Range<usize>,
        starts: &[usize],
        (indices, values): (&mut [u32], &mut [T]),
        threads: usize,
    ) {
        let (start, end, first) = (columns.start, columns.end, starts[columns.start]);
        if threads > 1 {
            let share = first + values.len() * (threads / 2) / threads;
            let middle = start + starts[start..end].partition_point(|&at| at < share);
            let indices = indices.split_at_mut(starts[middle] - first);
            let values = values.split_at_mut(starts[middle] - first);
            let (low, high) = ((indices.0, values.0), (indices.1, values.1));
            rayon::join(
                || self.transpose_into(start..middle, starts, low, threads / 2),
                || self.transpose_into(middle..end, starts, high, threads - threads / 2),
            );
            return;
        }
        let mut next: Vec<usize> = starts[start..end].iter().map(|at| at - first).collect();
        for row in 0..self.shape().0 {
            let (places, entries) = self.row(row);
            let [from, to] = [start, end].map(|j| places.partition_point(|&at| (at as usize) < j));
            for (&column, &value) in places[from..to].iter().zip(&entries[from..to]) {
                let at = &mut next[column as usize - start];
                (indices[*at], values[*at]) = (row as u32, value);
                *at += 1;
            }
        }
    }
}

fn check_shape((rows, columns): (usize, usize)) -> Result<()> {
    if rows.max(columns) > LONGEST_SIDE {
        let valid = format!("at most {LONGEST_SIDE} on each side");
        return Err(Error::parameter("the shape", (rows, columns), valid));
    }
    Ok(())
}

/// Where each of `rows` rows starts and the last ends, given the row of every entry.
fn starts_of(rows: usize, entries: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut starts = vec![0; rows + 1];
    entries.for_each(|row| starts[row + 1] += 1);
    (0..rows).for_each(|row| starts[row + 1] += starts[row]);
    starts
}

fn sort_row<T: Copy>(indices: &mut [u32], values: &mut [T]) {
    if !indices.is_sorted() {
        let mut pairs: Vec<_> = indices.iter().copied().zip(values.iter().copied()).collect();
        pairs.sort_unstable_by_key(|pair| pair.0);
        for (at, pair) in pairs.into_iter().enumerate() {
            (indices[at], values[at]) = pair;
        }
    }
}
