//! The Chebyshev polynomial of one iteration.

use super::ritz::Oriented;
use crate::gather::Block;

/// The highest degree starts low, while the Ritz values say little, and doubles up to the second.
const DEGREES: (usize, usize) = (8, 512);
/// The logarithm of the most that the filter may raise the first vector over the last, which would
/// otherwise drown in its rounding.
const LARGEST_GAIN: f64 = 16.0;
/// The logarithm of the gain that is left to the last wanted value if the block's values are tied.
const SMALLEST_GAIN: f64 = 3.0;
/// The share of the spectrum's width that is added below it, in case the bound falls short.
const MARGIN: f64 = 1e-3;

/// A polynomial that stays within ±1 from `lowest` to `cut`, and grows above.
pub(super) struct Filter {
    lowest: f64,
    cut: f64,
    highest: f64,
    degree: usize,
    highest_degree: usize,
}

impl Filter {
    pub(super) fn new((lowest, highest): (f64, f64)) -> Self {
        let lowest = lowest - MARGIN * (highest - lowest);
        Self { lowest, cut: lowest, highest, degree: 0, highest_degree: DEGREES.0 / 2 }
    }

    /// Sets the filter to lower the residuals of the first `count` Ritz `values` by `shortfall`.
    pub(super) fn aim(&mut self, values: &[f64], count: usize, shortfall: f64) {
        let (wanted, last) = (values[count - 1], values[values.len() - 1]);
        self.highest = self.highest.max(values[0]);
        if last <= self.lowest {
            self.lowest = last - 10.0 * MARGIN * (self.highest - last).max(f64::EPSILON);
        }
        self.highest_degree = DEGREES.1.min(2 * self.highest_degree);
        let least_gap = (0.5 * SMALLEST_GAIN / self.highest_degree as f64).powi(2);
        self.cut = last.min(wanted - least_gap * (wanted - self.lowest));

        let needed = (4.0 * shortfall).ln() / self.rate(wanted);
        let safe = LARGEST_GAIN / self.rate(self.highest);
        self.degree = (needed.ceil().min(safe) as usize).clamp(1, self.highest_degree);
    }

    /// The logarithm of the growth for each degree, at a `value` above the cut.
    fn rate(&self, value: f64) -> f64 {
        (1.0 + 2.0 * (value - self.cut) / (self.cut - self.lowest)).acosh()
    }

    /// The filter times `block`, or one of lower degree if the fit `is_stopped`.
    pub(super) fn apply(
        &self,
        operator: &Oriented<'_>,
        mut block: Block,
        is_stopped: impl Fn() -> bool,
    ) -> Block {
        let (middle, radius) = (0.5 * (self.cut + self.lowest), 0.5 * (self.cut - self.lowest));
        let mut other = Block::zeros(block.shape().0, block.shape().1);
        for degree in (1..=self.degree).take_while(|_| !is_stopped()) {
            let slope = if degree == 1 { 1.0 } else { 2.0 } / radius;
            operator.recur(&block, [slope, -slope * middle, -1.0], &mut other);
            std::mem::swap(&mut block, &mut other);
        }
        block
    }
}
