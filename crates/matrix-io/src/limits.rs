//! The checks that stand between a header's claim and an allocation.

use crate::archive::shape_text;
use crate::{ErrorKind, Real};

/// The most that deflate can expand its input: two bits give a run of 258 bytes.
const MAX_DEFLATE_RATIO: u64 = 1032;

/// How much room an array's values have in their file.
#[derive(Clone, Copy)]
pub(crate) enum Storage {
    Plain { bytes: u64 },
    Deflated { bytes: u64, expansion_limit: u64 },
}

impl Storage {
    /// Checks that `count` values of `width` bytes fit in this storage and may be read as `T`.
    pub(crate) fn check<T>(self, count: usize, width: usize) -> Result<(), ErrorKind> {
        let capacity = match self {
            Self::Plain { bytes } => bytes,
            Self::Deflated { bytes, .. } => bytes.saturating_mul(MAX_DEFLATE_RATIO),
        };
        if count.saturating_mul(width) as u64 > capacity {
            return Err(ErrorKind::Malformed(
                "the file is truncated or damaged: its header claims more values than it holds"
                    .into(),
            ));
        }
        match self {
            Self::Plain { .. } => Ok(()),
            Self::Deflated { expansion_limit, .. } => check_expansion::<T>(count, expansion_limit),
        }
    }
}

/// Checks that `count` values of type `T` take at most `limit` bytes.
pub(crate) fn check_expansion<T>(count: usize, limit: u64) -> Result<(), ErrorKind> {
    let bytes = count.saturating_mul(size_of::<T>()) as u64;
    if bytes > limit { Err(ErrorKind::TooLarge { bytes, limit }) } else { Ok(()) }
}

pub(crate) fn check_not_empty(shape: &[usize]) -> Result<(), ErrorKind> {
    if shape.contains(&0) {
        return Err(ErrorKind::Empty(format!("the array is empty ({})", shape_text(shape))));
    }
    Ok(())
}

/// `count` zeros, if they take at most `limit` bytes.
pub(crate) fn allocate<T: Real>(count: usize, limit: u64) -> Result<Vec<T>, ErrorKind> {
    check_expansion::<T>(count, limit)?;
    core_linalg::panel::try_zeros(count).ok_or_else(ErrorKind::out_of_memory)
}

/// An empty vector with room for `count` values.
pub(crate) fn reserve<T>(count: usize) -> Result<Vec<T>, ErrorKind> {
    let mut values = Vec::new();
    values.try_reserve_exact(count).map_err(|_| ErrorKind::out_of_memory())?;
    Ok(values)
}
