//! A matrix that has been read, and what is known about it.

use std::fmt;

use crate::MatRef;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Order {
    RowMajor,
    ColumnMajor,
}

impl Order {
    pub(crate) fn flipped(self) -> Self {
        match self {
            Self::RowMajor => Self::ColumnMajor,
            Self::ColumnMajor => Self::RowMajor,
        }
    }
}

/// A matrix read from a file or folder. It owns its values, in the order that the file had.
#[derive(Clone)]
pub struct Data<T> {
    pub(crate) values: Vec<T>,
    pub(crate) rows: usize,
    pub(crate) columns: usize,
    pub(crate) order: Order,
    pub(crate) frames: Option<Frames>,
    pub(crate) sample_rate: Option<u32>,
    pub(crate) names: Names,
    pub(crate) description: String,
}

/// The names of a table's rows and columns. A list is empty, or has a name for each.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Names {
    /// From the first column of text or of identifiers.
    pub rows: Vec<String>,
    /// From the header.
    pub columns: Vec<String>,
    /// What the header calls the column of row names.
    pub corner: String,
}

/// How to see each row of a matrix as an image, whose pixels run row by row.
#[derive(Clone, Debug, PartialEq)]
pub struct Frames {
    /// The number of pixel rows in each image.
    pub height: usize,
    /// The number of pixel columns in each image.
    pub width: usize,
    /// The value of a white pixel: 255 or 65535 for image files. For an array it is the largest
    /// finite value, or 1 if none is positive.
    pub white: f64,
    /// A distinct name for each image: the file stems (whole file names if two stems are alike),
    /// or for an array the frame numbers from 0.
    pub names: Vec<String>,
}

impl<T> Data<T> {
    pub(crate) fn new(
        values: Vec<T>,
        (rows, columns): (usize, usize),
        order: Order,
        description: String,
    ) -> Self {
        let (frames, sample_rate, names) = Default::default();
        Self { values, rows, columns, order, frames, sample_rate, names, description }
    }

    /// The matrix, without a copy.
    pub fn matrix(&self) -> MatRef<'_, T> {
        match self.order {
            Order::RowMajor => MatRef::from_row_major_slice(&self.values, self.rows, self.columns),
            Order::ColumnMajor => {
                MatRef::from_column_major_slice(&self.values, self.rows, self.columns)
            }
        }
    }

    /// `Some` if each row is an image: for a folder of images or a 3-D array, unless transposed.
    pub fn frames(&self) -> Option<&Frames> {
        self.frames.as_ref()
    }

    /// The rows in a second, if they are the instants of a recording.
    pub fn sample_rate(&self) -> Option<u32> {
        self.sample_rate
    }

    /// The names of the rows and columns, if it was a table.
    pub fn names(&self) -> &Names {
        &self.names
    }

    /// One line on how the input was read, such as `125 images of 128 x 160, colour turned grey`.
    pub fn description(&self) -> &str {
        &self.description
    }

    pub(crate) fn transposed(self) -> Self {
        let (Names { rows, columns, .. }, how) = (self.names, self.description + ", transposed");
        let data = Self::new(self.values, (self.columns, self.rows), self.order.flipped(), how);
        Self { names: Names { rows: columns, columns: rows, corner: String::new() }, ..data }
    }
}

/// Leaves out the values, of which there may be billions.
impl<T> fmt::Debug for Data<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Data")
            .field("rows", &self.rows)
            .field("columns", &self.columns)
            .field("description", &self.description)
            .finish_non_exhaustive()
    }
}

pub(crate) fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}
