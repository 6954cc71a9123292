//! What it means to be near.

use core_linalg::{
    Real, binary_scale,
    simd::{Padded, dot, squared_distance},
};
use serde::{Deserialize, Serialize};

use crate::samples::{Rows, largest_magnitude};

/// The rows whose median is the origin of a frame.
const ORIGIN_ROWS: usize = 63;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Metric {
    Euclidean,
    /// Between the lines through rows of unit length: √(2 − 2|cos|).
    Angle,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Space<'a> {
    pub(crate) rows: &'a Rows,
    pub(crate) metric: Metric,
}

impl<'a> Space<'a> {
    pub(crate) fn euclidean(rows: &'a Rows) -> Self {
        Self { rows, metric: Metric::Euclidean }
    }

    pub(crate) fn of_lines(unit_rows: &'a Rows) -> Self {
        Self { rows: unit_rows, metric: Metric::Angle }
    }

    pub(crate) fn count(&self) -> usize {
        self.rows.shape().0
    }

    /// From `point` to a row.
    pub(crate) fn squared_distance(&self, point: &[f64], row: usize) -> f64 {
        match self.metric {
            Metric::Euclidean => squared_distance(point, &self.rows[row]),
            Metric::Angle => (2.0 - 2.0 * dot(point, &self.rows[row]).abs()).max(0.0),
        }
    }
}

/// An origin amid the samples and a unit near their size, so that products lose few digits.
#[derive(Clone, Debug)]
pub(crate) struct Frame {
    origin: Vec<f64>,
    pub(crate) unit: f64,
}

impl Frame {
    pub(crate) fn of(space: Space<'_>) -> Self {
        let (count, features) = space.rows.shape();
        if space.metric == Metric::Angle {
            return Self { origin: vec![0.0; features], unit: 1.0 };
        }
        let median = |feature: usize| {
            let picked = (0..count).step_by(count.div_ceil(ORIGIN_ROWS));
            let mut values: Vec<f64> = picked.map(|row| space.rows[row][feature]).collect();
            let middle = values.len() / 2;
            *values.select_nth_unstable_by(middle, f64::total_cmp).1
        };
        let unit = binary_scale(largest_magnitude(space.rows));
        Self { origin: (0..features).map(median).collect(), unit }
    }

    pub(crate) fn place<T: Real>(&self, rows: &Rows) -> Padded<T> {
        let factor = self.unit.recip();
        Padded::from_rows(rows.shape().0, rows.shape().1, |i, out| {
            for ((out, value), origin) in out.iter_mut().zip(&rows[i]).zip(&self.origin) {
                *out = T::of((value - origin) * factor);
            }
        })
    }
}
