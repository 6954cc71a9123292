//! Where an image's values lie.

use core_linalg::{Error, Real, Result};

use super::Image;

/// Past this ratio of two differences, `f32` loses the smaller beside the larger.
pub(super) const WIDEST_RANGE: f64 = 1e6;
/// About this many values give the median and the usual range.
const SAMPLED: usize = 4096;

#[derive(Clone, Copy)]
pub(super) struct Levels {
    pub(super) low: f64,
    pub(super) high: f64,
    pub(super) median: f64,
    /// Half the range without the lowest and highest hundredth. It is 0 for a mostly flat image.
    pub(super) usual_reach: f64,
}

impl Levels {
    /// Of the values that are not NaN, of which there must be one. Refuses a stray one, such as a
    /// fill value, beside which the rest would be lost in rounding.
    pub(super) fn of<T: Real>(image: &Image<T>) -> Result<Self> {
        let known = image.values.iter().map(|value| value.widen()).filter(|value| !value.is_nan());
        let mut sample: Vec<f64> = known.step_by((image.values.len() / SAMPLED) | 1).collect();
        sample.sort_unstable_by(f64::total_cmp);
        let ((low, high), tail) = (image.range(), sample.len() / 100);
        let usual_reach = 0.5 * sample[sample.len() - 1 - tail] - 0.5 * sample[tail];
        let levels = Self { low, high, median: sample[sample.len() / 2], usual_reach };
        if usual_reach > 0.0 && levels.reach() / usual_reach > WIDEST_RANGE {
            let stray = if high - levels.median > levels.median - low { high } else { low };
            let valid =
                "within a million times the usual range; set fill values to NaN, and inpaint them";
            return Err(Error::parameter("a value of the image", stray, valid));
        }
        Ok(levels)
    }

    /// Half the whole range.
    pub(super) fn reach(&self) -> f64 {
        0.5 * self.high - 0.5 * self.low
    }
}
