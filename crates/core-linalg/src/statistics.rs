//! Robust measures of a matrix's scale.

use faer::MatRef;

use crate::{Real, panel};

/// The exponent and two bits of the mantissa: a bin then holds about a tenth of ordinary data.
const BIN_SHIFT: u32 = 50;
const BINS: usize = 1 << (63 - BIN_SHIFT);

/// The lower median of the magnitudes that are neither zero nor NaN, if there are any.
///
/// It is exact, so it follows a change of units and ignores the order of the entries. One pass
/// finds its bin in a histogram and a second selects within that bin.
pub fn median_magnitude<T: Real>(matrix: MatRef<'_, T>) -> Option<f64> {
    let bin_of = |value: &T| (value.widen().abs().to_bits() >> BIN_SHIFT) as usize;
    let counts = |value: &T| value.abs() > T::zero();

    let histograms = panel::fold_entries(
        matrix,
        || vec![0_usize; BINS],
        |bins, run| run.iter().for_each(|value| bins[bin_of(value)] += usize::from(counts(value))),
    );
    let total: usize = histograms.iter().flatten().sum();
    let mut place = total.checked_sub(1)? / 2;
    let middle = (0..BINS).find(|&bin| {
        let count: usize = histograms.iter().map(|bins| bins[bin]).sum();
        place.checked_sub(count).inspect(|&rest| place = rest).is_none()
    })?;

    let gather = |members: &mut Vec<T>, run: &[T]| {
        // Writing every value and keeping some is faster than a branch that cannot be predicted.
        let mut kept = members.len();
        members.resize(kept + run.len(), T::zero());
        for value in run {
            members[kept] = value.abs();
            kept += usize::from((bin_of(value) == middle) & counts(value));
        }
        members.truncate(kept);
    };
    let mut members = panel::fold_entries(matrix, Vec::new, gather).concat();
    Some(members.select_nth_unstable_by_key(place, |value| value.widen().to_bits()).1.widen())
}

/// [`median_magnitude`] of a list.
pub fn median(values: &[f64]) -> Option<f64> {
    median_magnitude(MatRef::from_column_major_slice(values, values.len(), 1))
}
