//! A matrix laid out for vector loops over its rows.

use std::{
    fmt::{self, Debug},
    ops::{Index, IndexMut},
};

use faer::{MatMut, MatRef};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

use crate::{Dense, Missing, Real, check, memory, parallel};

const LINE_BYTES: usize = 64;
/// Values that repay a thread of their own.
const VALUES_PER_THREAD: usize = 1 << 14;

/// A row-major matrix whose rows start on cache lines and are padded with zeros to whole ones.
///
/// Indexing gives a row with its padding, which is a whole number of vectors of every kind.
pub struct Padded<T> {
    shape: (usize, usize),
    stride: usize,
    buffer: Vec<T>,
    /// The first value of `buffer` that starts a cache line.
    start: usize,
}

impl<T: Real> Padded<T> {
    /// The values in a cache line, and in the widest vector.
    pub const LINE: usize = LINE_BYTES / size_of::<T>();

    /// A matrix of zeros.
    pub fn zeros(rows: usize, columns: usize) -> Self {
        let stride = columns.max(1).next_multiple_of(Self::LINE);
        let buffer: Vec<T> = memory::zeros(rows * stride + Self::LINE);
        let start = (buffer.as_ptr().addr() / size_of::<T>()).wrapping_neg() % Self::LINE;
        Self { shape: (rows, columns), stride, buffer, start }
    }

    /// The matrix whose rows `fill` writes, on all threads. It is given each row's index, and its
    /// zeros without the padding.
    pub fn from_rows(rows: usize, columns: usize, fill: impl Fn(usize, &mut [T]) + Sync) -> Self {
        let mut matrix = Self::zeros(rows, columns);
        let (stride, least) = (matrix.stride, (VALUES_PER_THREAD / matrix.stride).max(1));
        let parts = (0..).step_by(least).zip(matrix.values_mut().chunks_mut(least * stride));
        parallel::map(parts, |(first, part)| {
            let rows = (first..).zip(part.chunks_exact_mut(stride));
            rows.for_each(|(index, row)| fill(index, &mut row[..columns]));
        });
        matrix
    }

    /// A copy of `matrix`.
    pub fn copy_of(matrix: MatRef<'_, T>) -> Self {
        let mut copy = Self::zeros(matrix.nrows(), matrix.ncols());
        copy.view_mut().copy_from(matrix);
        copy
    }

    /// The rows and columns.
    pub fn shape(&self) -> (usize, usize) {
        self.shape
    }

    /// The length of a row with its padding.
    #[inline(always)]
    pub fn stride(&self) -> usize {
        self.stride
    }

    /// All rows with their padding.
    #[inline(always)]
    pub fn values(&self) -> &[T] {
        &self.buffer[self.start..][..self.shape.0 * self.stride]
    }

    /// All rows with their padding, to change.
    #[inline(always)]
    pub fn values_mut(&mut self) -> &mut [T] {
        &mut self.buffer[self.start..][..self.shape.0 * self.stride]
    }

    /// The matrix.
    pub fn view(&self) -> MatRef<'_, T> {
        let (rows, columns) = self.shape;
        MatRef::from_row_major_slice(self.values(), rows, self.stride).subcols(0, columns)
    }

    /// The matrix, to change.
    pub fn view_mut(&mut self) -> MatMut<'_, T> {
        let ((rows, columns), stride) = (self.shape, self.stride);
        MatMut::from_row_major_slice_mut(self.values_mut(), rows, stride).subcols_mut(0, columns)
    }

    /// Adds rows of zeros until there are `rows`.
    pub fn grow(&mut self, rows: usize) {
        if rows > self.shape.0 {
            *self = self.with_rows(rows);
        }
    }

    fn with_rows(&self, rows: usize) -> Self {
        let mut copy = Self::zeros(rows, self.shape.1);
        copy.values_mut()[..self.values().len()].copy_from_slice(self.values());
        copy
    }
}

impl<T: Real> Clone for Padded<T> {
    /// A copy of the buffer would not keep its alignment.
    fn clone(&self) -> Self {
        self.with_rows(self.shape.0)
    }
}

impl<T: Debug> Debug for Padded<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Padded").field("shape", &self.shape).finish_non_exhaustive()
    }
}

impl<T> Index<usize> for Padded<T> {
    type Output = [T];

    #[inline(always)]
    fn index(&self, row: usize) -> &[T] {
        let start = self.start + row * self.stride;
        &self.buffer[start..start + self.stride]
    }
}

impl<T> IndexMut<usize> for Padded<T> {
    #[inline(always)]
    fn index_mut(&mut self, row: usize) -> &mut [T] {
        let start = self.start + row * self.stride;
        &mut self.buffer[start..start + self.stride]
    }
}

/// It is stored as a [`Dense`] matrix, without the padding.
impl<T: Real> Serialize for Padded<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Dense::<T>::copy_of(self.view()).serialize(serializer)
    }
}

impl<'de, T: Real> Deserialize<'de> for Padded<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let dense = Dense::deserialize(deserializer)?;
        // Rows without entries cost nothing in a file, but a line each here.
        check::input(dense.view(), Missing::Reject).map_err(D::Error::custom)?;
        Ok(Self::copy_of(dense.view()))
    }
}
