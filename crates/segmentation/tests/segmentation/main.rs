//! Tests of segmentation on drawn images, and of its scores on cases worked by hand.
#![expect(clippy::unwrap_used, reason = "a test's helpers may panic")]

mod scores;
mod segments;
mod superpixels;

use segmentation::Regions;

fn drawn(shape: (usize, usize), label: impl Fn(usize, usize) -> usize) -> Regions {
    Regions::new((0..shape.0 * shape.1).map(|at| label(at / shape.1, at % shape.1)), shape).unwrap()
}

/// Each region in its colour.
fn painted(regions: &Regions, colours: &[&[f64]]) -> Vec<f64> {
    regions.labels().iter().flat_map(|&label| colours[label as usize]).copied().collect()
}

/// Whether each of the `fine` regions lies within one of the `coarse`.
fn refines(fine: &Regions, coarse: &Regions) -> bool {
    let pairs = fine.labels().iter().zip(coarse.labels());
    std::collections::BTreeSet::from_iter(pairs).len() == fine.count()
}

/// The number of connected pieces, by flooding.
fn pieces(regions: &Regions) -> usize {
    let ((height, width), labels) = (regions.shape(), regions.labels());
    let (mut is_seen, mut count) = (vec![false; labels.len()], 0);
    for start in 0..labels.len() {
        count += usize::from(!is_seen[start]);
        let mut waiting = vec![start];
        while let Some(at) = waiting.pop() {
            if labels[at] == labels[start] && !std::mem::replace(&mut is_seen[at], true) {
                let (y, x) = (at / width, at % width);
                let beside = [
                    (y.max(1) - 1, x),
                    ((y + 1).min(height - 1), x),
                    (y, x.max(1) - 1),
                    (y, (x + 1).min(width - 1)),
                ];
                waiting.extend(beside.map(|(y, x)| y * width + x));
            }
        }
    }
    count
}
