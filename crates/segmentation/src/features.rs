//! The histograms of each region, in one pass over the image.

use std::ops::Range;

use core_linalg::{Mat, Result};
use rayon::prelude::*;

use crate::{Level, Pixels, Regions, lab::Lab};

/// The bins of each of L, a and b, and where they start and end.
const LEVELS: usize = 24;
const RANGES: [(f32, f32); 3] = [(0.0, 100.0), (-60.0, 60.0), (-60.0, 60.0)];
/// A pattern of eight bits in a ring: its number of ones if they lie together, and otherwise 9.
const PATTERNS: usize = 10;
const KINDS: [u8; 256] = {
    let (mut kinds, mut bits) = ([9; 256], 0);
    while bits < 256 {
        let ring = bits as u8;
        if (ring ^ ring.rotate_left(1)).count_ones() <= 2 {
            kinds[bits] = ring.count_ones() as u8;
        }
        bits += 1;
    }
    kinds
};
/// The steps in L over two pixels that part flat from weak, medium and strong gradients.
const STRENGTHS: [f32; 3] = [1.5, 5.0, 15.0];
const ORIENTATIONS: usize = 4;
/// A smaller step in L is no step.
const SLACK: f32 = 0.5;
const RING: [(isize, isize); 8] =
    [(0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1)];
/// Beside hue, shading says less about objects, and texture more. Both were tuned on photographs.
const LIGHTNESS_WEIGHT: f64 = 0.5;
const TEXTURE_WEIGHT: f64 = 3.0;
/// How far a pattern looks from its pixel.
const REACH: f64 = 2.0;
/// The distance that rounding leaves between equal histograms.
const ROUNDING: f64 = 1e-10;

const BINARY: usize = 3 * LEVELS;
const GRADIENTS: usize = BINARY + PATTERNS;
const MONOTONIC: usize = GRADIENTS + 1 + STRENGTHS.len() * ORIENTATIONS;
pub(crate) const BINS: usize = MONOTONIC + PATTERNS;

/// The pixels in each bin.
pub(crate) type Histogram = [f32; BINS];

/// Six histograms for each of the `regions` of an `image`, each with the sum 1: regions x 105.
///
/// | Columns | Histogram |
/// | --- | --- |
/// | 0..72 | L, a and b, in 24 overlapping bins each |
/// | 72..82 | Local binary patterns, uniform and free of rotation |
/// | 82..95 | Oriented gradients: flat, or three strengths in four orientations |
/// | 95..105 | Local monotonic patterns, binned as the binary ones are |
///
/// # Errors
///
/// The two differ in their height or width.
pub fn histograms<T: Level>(image: Pixels<'_, T>, regions: &Regions) -> Result<Mat<f64>> {
    regions.check((image.shape().0, image.shape().1))?;
    let (counts, sizes) = (counts(&Lab::new(&image, usize::MAX), regions), regions.sizes());
    Ok(Mat::from_fn(counts.len(), BINS, |region, bin| {
        f64::from(counts[region][bin]) / sizes[region] as f64
    }))
}

pub(crate) fn counts(image: &Lab, regions: &Regions) -> Vec<Histogram> {
    let band = image.height.div_ceil(4);
    let of_band = |top: usize| {
        let mut counts = vec![[0_u32; BINS]; regions.count()];
        for y in top..image.height.min(top + band) {
            let (labels, bins) = (
                &regions.labels()[y * image.width..][..image.width],
                bins_of_line(image, y as isize),
            );
            for (x, &label) in labels.iter().enumerate() {
                bins.iter().for_each(|bins| counts[label as usize][usize::from(bins[x])] += 1);
            }
        }
        counts
    };
    let bands: Vec<_> = (0..image.height).into_par_iter().step_by(band).map(of_band).collect();
    let total = |region: usize| {
        std::array::from_fn(|bin| bands.iter().map(|band| band[region][bin]).sum::<u32>() as f32)
    };
    (0..regions.count()).map(total).map(blurred).collect()
}

/// Each pixel's bin in each histogram. The loops run along whole lines, so that they are vectorised.
fn bins_of_line(image: &Lab, y: isize) -> [Vec<u8>; 6] {
    let width = image.width;
    let padded = |step: isize| {
        let line = image.line(0, y + step);
        [&[line[0]; 2], line, &[line[width - 1]; 2]].concat()
    };
    let lines = [-2, -1, 0, 1, 2].map(padded);
    let shifted =
        |down: isize, right: isize| &lines[(2 + down) as usize][(2 + right) as usize..][..width];

    let (mut binary, mut monotonic) = (vec![0_u8; width], vec![0_u8; width]);
    for (down, right) in RING {
        let values =
            shifted(0, 0).iter().zip(shifted(down, right)).zip(shifted(2 * down, 2 * right));
        for ((binary, monotonic), ((centre, first), second)) in
            binary.iter_mut().zip(&mut monotonic).zip(values)
        {
            let rises = centre - SLACK <= *first;
            *binary = *binary << 1 | u8::from(rises);
            *monotonic = *monotonic << 1 | u8::from(rises & (first - SLACK <= *second));
        }
    }
    for (patterns, first) in [(&mut binary, BINARY), (&mut monotonic, MONOTONIC)] {
        patterns.iter_mut().for_each(|bits| *bits = first as u8 + KINDS[usize::from(*bits)]);
    }

    let steps =
        |down, right| shifted(down, right).iter().zip(shifted(-down, -right)).map(|(a, b)| a - b);
    let gradients =
        steps(0, 1).zip(steps(1, 0)).map(|(across, down)| gradient_bin(across, down)).collect();
    let [l, a, b] = [0, 1, 2].map(|plane| {
        let ((low, high), first) = (RANGES[plane], (plane * LEVELS) as u8);
        // The quarter keeps grey, whose a and b are zero but for rounding, off the edge of a bin.
        let bin = |value: &f32| {
            first
                + ((value - low) * (LEVELS as f32 / (high - low)) + 0.25)
                    .clamp(0.0, LEVELS as f32 - 1.0) as u8
        };
        image.line(plane, y).iter().map(bin).collect()
    });
    [l, a, b, binary, gradients, monotonic]
}

fn gradient_bin(across: f32, down: f32) -> u8 {
    let strength: u8 =
        STRENGTHS.iter().map(|step| u8::from(across * across + down * down > step * step)).sum();
    // The cosine and sine of twice the angle, which is the same for opposite gradients.
    let (cosine, sine) = (across * across - down * down, 2.0 * across * down);
    let orientation = 2 * u8::from(cosine > sine) + u8::from(cosine > -sine);
    GRADIENTS as u8
        + if strength == 0 { 0 } else { 1 + (strength - 1) * ORIENTATIONS as u8 + orientation }
}

/// Shares each colour bin with its neighbours, so that like colours overlap.
fn blurred(mut counts: Histogram) -> Histogram {
    for bins in counts[..BINARY].as_chunks_mut::<LEVELS>().0 {
        let sharp = *bins;
        *bins = std::array::from_fn(|at| {
            0.5 * sharp[at] + 0.25 * (sharp[at.max(1) - 1] + sharp[(at + 1).min(LEVELS - 1)])
        });
    }
    counts
}

/// The square roots of a histogram's shares, between which distances are Hellinger's.
pub(crate) fn roots(counts: &Histogram) -> Histogram {
    let share = counts[..LEVELS].iter().sum::<f32>().recip();
    counts.map(|count| (count * share).sqrt())
}

/// How unlike two such roots are, if the thinner of their regions is so many pixels `thick`.
pub(crate) fn distance(a: &Histogram, b: &Histogram, thick: f64) -> f64 {
    let part = |bins: Range<usize>| {
        f64::from(bins.map(|bin| (a[bin] - b[bin]).powi(2)).sum::<f32>()) / 6.0
    };
    // The patterns of a sliver are those of the edge beside it.
    let texture = TEXTURE_WEIGHT * (thick / REACH - 1.0).clamp(0.0, 1.0) * part(BINARY..BINS);
    let sum = LIGHTNESS_WEIGHT * part(0..LEVELS) + part(LEVELS..BINARY) + texture;
    if sum > ROUNDING { sum } else { 0.0 }
}
