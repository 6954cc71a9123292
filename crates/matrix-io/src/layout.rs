//! A dense array as NumPy and MATLAB both store it: a shape, then the values back to back.

use std::io::Read;

use crate::archive::{count, shape_text};
use crate::data::Order;
use crate::element::{ByteOrder, Element};
use crate::limits::{Storage, check_not_empty, reserve};
use crate::{Array, ErrorKind, Real};

/// Bytes converted at a time: few enough to stay in cache, and a multiple of every width.
pub(crate) const CHUNK_BYTES: usize = 1 << 17;

/// The shapes that the caller has a use for. Others are refused before their values are read.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Axes {
    OfMatrix,
    Any,
}

/// What a header says about the values after it.
pub(crate) struct ArrayLayout {
    pub(crate) shape: Vec<usize>,
    pub(crate) order: Order,
    pub(crate) element: Element,
    pub(crate) byte_order: ByteOrder,
}

impl ArrayLayout {
    pub(crate) fn count(&self) -> usize {
        count(&self.shape)
    }

    /// Reads the array at the start of `source`.
    pub(crate) fn read<T: Real>(
        self,
        source: &mut dyn Read,
        storage: Storage,
        axes: Axes,
    ) -> Result<Array<T>, ErrorKind> {
        self.read_by(axes, || self.read_values(source, storage))
    }

    /// The array of these `values`, which are read only if the shape is of use.
    pub(crate) fn read_by<T>(
        &self,
        axes: Axes,
        values: impl FnOnce() -> Result<Vec<T>, ErrorKind>,
    ) -> Result<Array<T>, ErrorKind> {
        check_not_empty(&self.shape)?;
        if axes == Axes::OfMatrix && self.shape.len() > 3 {
            return Err(ErrorKind::Unsupported(format!(
                "the array is {}; only vectors, matrices and stacks of grey frames \
                 (frames x height x width) are supported",
                shape_text(&self.shape)
            )));
        }
        let description = self.element.description();
        Ok(Array { values: values()?, shape: self.shape.clone(), order: self.order, description })
    }

    /// Reads the values at the start of `source`, of which there may be none.
    pub(crate) fn read_values<T: Real>(
        &self,
        source: &mut dyn Read,
        storage: Storage,
    ) -> Result<Vec<T>, ErrorKind> {
        let (count, width) = (self.count(), self.element.width());
        storage.check::<T>(count, width)?;
        let mut values = reserve(count)?;
        let mut buffer = vec![0; CHUNK_BYTES.min(count * width)];
        while values.len() < count {
            let chunk = &mut buffer[..CHUNK_BYTES.min((count - values.len()) * width)];
            source.read_exact(chunk)?;
            self.element.decode(chunk, self.byte_order, &mut values)?;
        }
        Ok(values)
    }
}

/// Reads `source` to its end, which is when a decompressor verifies its checksum.
pub(crate) fn verify_checksum(source: &mut dyn Read) -> Result<(), ErrorKind> {
    // MATLAB pads values to a multiple of eight bytes.
    const MAX_PADDING: u64 = 7;
    if std::io::copy(&mut source.take(MAX_PADDING + 1), &mut std::io::sink())? > MAX_PADDING {
        return Err(ErrorKind::damaged("an array is longer than its header says"));
    }
    Ok(())
}
