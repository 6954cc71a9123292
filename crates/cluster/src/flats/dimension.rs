//! The dimension that falling singular values show.

use crate::samples::place_of_largest;

/// Through a Gram matrix, or from `f32` data, a smaller share of the largest value is rounding.
const ROUNDING: f64 = 1e-6;
/// A drop by this factor between two values is no feature of noise.
const CLIFF: f64 = 4.0;

pub(crate) fn rank(values: &[f64]) -> usize {
    values.iter().take_while(|&&value| value > ROUNDING * values[0]).count()
}

/// The values that stand out from noise of an unknown level (Gavish and Donoho 2014). That rule
/// needs half of them to be noise, so those before a cliff count too.
pub(super) fn estimate(values: &[f64], (rows, columns): (usize, usize)) -> usize {
    let rank = rank(values);
    // Centring takes one off the rank of a wide matrix, and a constant feature off that of a tall one.
    if rank <= 1 || 2 * rank <= values.len() {
        return rank;
    }
    let (values, aspect) = (&values[..rank], rows.min(columns) as f64 / rows.max(columns) as f64);
    let factor = ((0.56 * aspect - 0.95) * aspect + 1.82) * aspect + 1.43;
    let above_noise = values.iter().take_while(|&&value| value > factor * values[rank / 2]).count();

    // The last values of a nearly square matrix of noise fall steeply too.
    let trusted = &values[..if aspect > 0.5 { rank.div_ceil(2).max(2) } else { rank }];
    let at = place_of_largest(trusted.windows(2).map(|pair| pair[0] / pair[1]));
    let before_cliff = if trusted[at] >= CLIFF * trusted[at + 1] { at + 1 } else { 0 };
    match above_noise.max(before_cliff) {
        0 => rank,
        count => count,
    }
}
