//! The checks of the input, and its scale.

use std::{any::Any, ops::Range};

use core_linalg::{Error, Real, Result, Sparse, binary_scale};

use super::known::Known;

/// Each row and column costs up to a kilobyte, so beyond this many they must be in use.
const MOST_IDLE_LINES: usize = 1 << 21;

/// Data whose largest entry is in this range is used as it is, which saves a copy.
const ORDINARY: Range<f64> = 1.0..1024.0;

pub(super) struct Input {
    pub(super) known: Known,
    /// What the entries were divided by: a power of four, so that each factor takes an exact root.
    pub(super) scale: f64,
    pub(super) is_wide: bool,
}

impl Input {
    pub(super) fn new<T: Real>(data: &Sparse<T>) -> Result<Self> {
        let largest = largest_magnitude(data)?;
        if data.values().is_empty() {
            return Err(Error::parameter("the number of known entries", 0, "at least 1"));
        }
        let scale = if ORDINARY.contains(&largest) {
            1.0
        } else {
            binary_scale(largest.sqrt()).powi(2).max(f64::MIN_POSITIVE)
        };
        let (rows, columns) = data.shape();
        Ok(Self { known: Known::new(divided(data, scale)), scale, is_wide: rows < columns })
    }

    /// The entries by sample, and by feature.
    pub(super) fn lines(&self) -> (&Sparse<f64>, &Sparse<f64>) {
        let Known { rows, columns } = &self.known;
        if self.is_wide { (columns, rows) } else { (rows, columns) }
    }
}

/// Checks the shape and that every entry is finite.
pub(super) fn largest_magnitude<T: Real>(data: &Sparse<T>) -> Result<f64> {
    let ((rows, columns), count) = (data.shape(), data.values().len());
    core_linalg::check::sparse(data)?;
    if rows + columns > MOST_IDLE_LINES + 2 * count {
        let valid = format!("nearer to what {count} entries need: number rows and columns from 0");
        return Err(Error::parameter("the shape", (rows, columns), valid));
    }
    // As integers, magnitudes keep their order, and their maximum is a vector loop.
    let bits = data.values().iter().map(|value| value.widen().abs().to_bits()).max();
    Ok(f64::from_bits(bits.unwrap_or(0)))
}

pub(super) fn divided<T: Real>(data: &Sparse<T>, scale: f64) -> Sparse<f64> {
    if let Some(same) = (data as &dyn Any).downcast_ref::<Sparse<f64>>().filter(|_| scale == 1.0) {
        return same.clone();
    }
    let (values, inverse) = (data.values(), scale.recip());
    data.with_values(|at| values[at].widen() * inverse)
}
