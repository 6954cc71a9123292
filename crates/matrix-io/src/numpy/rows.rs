//! The rows of a `.npy` file, in whichever order it stores them.

use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::npy::read_layout;
use crate::data::Order;
use crate::layout::{ArrayLayout, Axes, CHUNK_BYTES};
use crate::limits::{Storage, allocate, check_not_empty};
use crate::{Array, Data, ErrorKind, Real};

/// The values that repay a thread, and a handle on the file, of their own.
const TURN_VALUES: usize = 1 << 19;

/// The values of a `.npy` file, which threads can read side by side.
pub(crate) struct NpyFile {
    path: PathBuf,
    /// The offset of the first value.
    start: u64,
    layout: ArrayLayout,
}

impl NpyFile {
    pub(crate) fn open(path: &Path) -> Result<Self, ErrorKind> {
        let mut file = BufReader::new(File::open(path)?);
        let (layout, start) = (read_layout(&mut file)?, file.stream_position()?);
        check_not_empty(&layout.shape)?;
        let bytes = file.get_ref().metadata()?.len().saturating_sub(start);
        Storage::Plain { bytes }.check::<u8>(layout.count(), layout.element.width())?;
        Ok(Self { path: path.into(), start, layout })
    }

    pub(crate) fn read_array<T: Real>(&self, axes: Axes) -> Result<Array<T>, ErrorKind> {
        self.layout.read_by(axes, || self.read(0, [1, self.layout.count(), 0]))
    }

    /// So many `runs` of values, each of this `length` and `stride` values after the one before.
    fn read<T: Real>(
        &self,
        first: usize,
        [runs, length, stride]: [usize; 3],
    ) -> Result<Vec<T>, ErrorKind> {
        let mut values = allocate(runs * length, u64::MAX)?;
        values.par_chunks_mut(TURN_VALUES).enumerate().try_for_each(|(turn, mut rest)| {
            let (mut file, mut at) = (File::open(&self.path)?, turn * TURN_VALUES);
            while !rest.is_empty() {
                let (part, after) = rest.split_at_mut(rest.len().min(length - at % length));
                let offset =
                    (first + at / length * stride + at % length) * self.layout.element.width();
                file.seek(SeekFrom::Start(self.start + offset as u64))?;
                self.fill(&mut file, part)?;
                (at, rest) = (at + part.len(), after);
            }
            Ok::<_, ErrorKind>(())
        })?;
        Ok(values)
    }

    fn fill<T: Real>(&self, file: &mut File, values: &mut [T]) -> Result<(), ErrorKind> {
        let ArrayLayout { element, byte_order, .. } = self.layout;
        if element.is::<T>(byte_order) {
            return Ok(file.read_exact(bytemuck::cast_slice_mut(values))?);
        }
        let (mut bytes, mut decoded) = (Vec::new(), Vec::new());
        for part in values.chunks_mut(CHUNK_BYTES / size_of::<f64>()) {
            bytes.resize(part.len() * element.width(), 0);
            file.read_exact(&mut bytes)?;
            decoded.clear();
            element.decode(&mut bytes, byte_order, &mut decoded)?;
            part.copy_from_slice(&decoded);
        }
        Ok(())
    }
}

pub(crate) struct NpyRows {
    file: NpyFile,
    order: Order,
    next: usize,
    pub(crate) shape: (usize, usize),
    pub(crate) description: String,
}

impl NpyRows {
    pub(crate) fn open(path: &Path, transpose: bool) -> Result<Self, ErrorKind> {
        let file = NpyFile::open(path)?;
        let (order, description) = (file.layout.order, file.layout.element.description());
        let (rows, columns) = match file.layout.shape[..] {
            [] => (1, 1),
            [rows] => (rows, 1),
            [rows, columns] => (rows, columns),
            _ => {
                return Err(ErrorKind::Unsupported(
                    "an array of frames cannot be read in blocks".into(),
                ));
            }
        };
        let (order, shape, description) = if transpose {
            (order.flipped(), (columns, rows), description + ", transposed")
        } else {
            (order, (rows, columns), description)
        };
        Ok(Self { file, order, next: 0, shape, description })
    }

    /// The next `most` rows, or all that are left.
    pub(crate) fn read<T: Real>(&mut self, most: usize) -> Result<Data<T>, ErrorKind> {
        let (all, columns) = self.shape;
        let rows = most.min(all - self.next);
        let values = match self.order {
            Order::RowMajor => self.file.read(self.next * columns, [1, rows * columns, 0])?,
            Order::ColumnMajor => self.file.read(self.next, [columns, rows, all])?,
        };
        self.next += rows;
        Ok(Data::new(values, (rows, columns), self.order, self.description.clone()))
    }
}
