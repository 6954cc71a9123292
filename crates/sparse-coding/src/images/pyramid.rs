//! Smooth filling of gaps of any size.

use core_linalg::Real;

use super::Image;

/// Passes at each size that bring the filling near to the harmonic one.
const RELAXATIONS: usize = 4;

/// Replaces each NaN by interpolation in an image of half the size, which is filled the same way.
/// Every channel must have a value.
pub(super) fn fill_smoothly<T: Real>(image: &mut Image<T>) {
    let (height, width, channels) = image.shape;
    if height * width == 1 || !image.values.iter().any(|value| value.is_nan()) {
        return;
    }
    let gaps: Vec<usize> =
        (0..image.values.len()).filter(|&at| image.values[at].is_nan()).collect();
    let mut coarse = halved(image);
    fill_smoothly(&mut coarse);
    // The two coarse places around a fine one, with their weights.
    let around = |at: usize, side: usize| {
        let other = if at.is_multiple_of(2) {
            (at / 2).saturating_sub(1)
        } else {
            (at / 2 + 1).min(side - 1)
        };
        [(at / 2, 0.75), (other, 0.25)]
    };
    for &at in &gaps {
        let (pixel, channel) = (at / channels, at % channels);
        let mut sum = 0.0;
        for (row, down) in around(pixel / width, coarse.shape.0) {
            for (column, across) in around(pixel % width, coarse.shape.1) {
                sum += down * across * coarse.values[coarse.offset(row, column) + channel].widen();
            }
        }
        image.values[at] = T::of(sum);
    }
    for _ in 0..RELAXATIONS {
        gaps.iter().for_each(|&at| relax(image, at));
    }
}

/// Sets a value to the mean of its four neighbours, taking itself for any beyond the edge.
fn relax<T: Real>(image: &mut Image<T>, at: usize) {
    let (line, channels) = (image.shape.1 * image.shape.2, image.shape.2);
    let (up, down) =
        (at.checked_sub(line), Some(at + line).filter(|&below| below < image.values.len()));
    let (left, right) = (
        (at % line >= channels).then(|| at - channels),
        (at % line + channels < line).then_some(at + channels),
    );
    let quarter = |place: Option<usize>| 0.25 * image.values[place.unwrap_or(at)].widen();
    image.values[at] = T::of([up, down, left, right].map(quarter).iter().sum());
}

/// The mean of the values in each 2 x 2 block: NaN where it has none.
fn halved<T: Real>(image: &Image<T>) -> Image<T> {
    let (height, width, channels) = image.shape;
    let mut coarse = Image::zeros((height.div_ceil(2), width.div_ceil(2), channels));
    for (at, mean) in coarse.values.iter_mut().enumerate() {
        let (top, left) =
            (at / channels / width.div_ceil(2) * 2, at / channels % width.div_ceil(2) * 2);
        let block = (top..height.min(top + 2))
            .flat_map(|row| image.line(row, &(left..width.min(left + 2))));
        let known = block.skip(at % channels).step_by(channels).filter(|value| !value.is_nan());
        let (sum, count) =
            known.fold((0.0, 0.0), |(sum, count), x| (sum + 0.25 * x.widen(), count + 0.25));
        *mean = T::of(sum / count);
    }
    coarse
}
