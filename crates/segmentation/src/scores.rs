//! How well regions agree with those that people drew.

use std::collections::BTreeMap;

use core_linalg::{Result, check};
use serde::{Deserialize, Serialize};

use crate::Regions;

/// Four scores, each the mean over the true segmentations of one image.
///
/// ```
/// use segmentation::{Regions, Scores};
///
/// let (halves, whole) = (Regions::new([0, 0, 1, 1], (1, 4))?, Regions::new([0; 4], (1, 4))?);
/// assert_eq!(Scores::of(&halves, &[whole])?.voi, 1.0);
/// # Ok::<(), segmentation::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scores {
    /// The probabilistic Rand index: the share of pairs of pixels that both join or both part.
    pub pri: f64,
    /// The variation of information, in bits: what each leaves unknown of the other.
    pub voi: f64,
    /// The global consistency error: zero if one refines the other.
    pub gce: f64,
    /// The boundary displacement error: the mean distance in pixels from a boundary to the other's,
    /// taken both ways. A single region has the image's frame as its boundary.
    pub bde: f64,
}

impl Scores {
    /// Scores the regions that were `found` against some `truths`.
    ///
    /// # Errors
    ///
    /// There is no truth, or one has another height or width.
    pub fn of(found: &Regions, truths: &[Regions]) -> Result<Self> {
        check::count("the number of true segmentations", truths.len(), usize::MAX)?;
        let own = Outline::new(found);
        let against = |truth: &Regions| {
            found.check(truth.shape()).map_err(|error| error.within("a true segmentation"))?;
            let other = Outline::new(truth);
            Ok(Self {
                bde: 0.5 * (own.distance_to(&other) + other.distance_to(&own)),
                ..overlap(found, truth)
            })
        };
        Ok(Self::mean(&truths.iter().map(against).collect::<Result<Vec<_>>>()?))
    }

    /// The mean of each score.
    pub fn mean(all: &[Self]) -> Self {
        let mean = |score: fn(&Self) -> f64| all.iter().map(score).sum::<f64>() / all.len() as f64;
        Self {
            pri: mean(|s| s.pri),
            voi: mean(|s| s.voi),
            gce: mean(|s| s.gce),
            bde: mean(|s| s.bde),
        }
    }
}

/// The scores that come from the sizes of all intersections.
fn overlap(found: &Regions, truth: &Regions) -> Scores {
    let mut cells = BTreeMap::<_, f64>::new();
    let pairs = Vec::from_iter(found.labels().iter().zip(truth.labels()).map(|(&a, &b)| [a, b]));
    pairs
        .chunk_by(|a, b| a == b)
        .for_each(|run| *cells.entry(run[0]).or_default() += run.len() as f64);
    let (sizes, total) = ([found.sizes(), truth.sizes()], pairs.len() as f64);
    let (mut parted, mut voi, mut strays) = (0.0, 0.0, [0.0; 2]);
    for (pair, count) in cells {
        for side in 0..2 {
            let size = sizes[side][pair[side] as usize] as f64;
            parted += count * (size - count);
            voi += count / total * (size / count).log2();
            strays[side] += count / total * (1.0 - count / size);
        }
    }
    Scores {
        pri: 1.0 - parted / (total * (total - 1.0)).max(1.0),
        voi,
        gce: f64::min(strays[0], strays[1]),
        bde: 0.0,
    }
}

struct Outline {
    marks: Vec<bool>,
    /// Each pixel's squared distance from the nearest mark.
    squares: Vec<f64>,
}

impl Outline {
    fn new(regions: &Regions) -> Self {
        let ((height, width), mut marks) = (regions.shape(), regions.boundaries());
        if regions.count() == 1 {
            let is_frame = |at: usize| {
                [0, height - 1].contains(&(at / width)) || [0, width - 1].contains(&(at % width))
            };
            marks = (0..marks.len()).map(is_frame).collect();
        }
        // Down and up each column, and then along each line.
        let mut squares = Vec::from_iter(
            marks.iter().map(|&mark| if mark { 0.0 } else { (height + width) as f64 }),
        );
        (width..marks.len())
            .for_each(|at| squares[at] = squares[at].min(squares[at - width] + 1.0));
        (width..marks.len())
            .rev()
            .for_each(|at| squares[at - width] = squares[at - width].min(squares[at] + 1.0));
        squares.iter_mut().for_each(|distance| *distance *= *distance);
        squares.chunks_exact_mut(width).for_each(lower_envelope);
        Self { marks, squares }
    }

    fn distance_to(&self, other: &Self) -> f64 {
        let own = self.marks.iter().zip(&other.squares).filter(|pair| *pair.0);
        own.clone().map(|pair| pair.1.sqrt()).sum::<f64>() / own.count() as f64
    }
}

/// Replaces each f(x) by the least f(y) + (x − y)² (Felzenszwalb and Huttenlocher 2012).
fn lower_envelope(line: &mut [f64]) {
    // The place and height of each parabola, and where it starts to be the lowest.
    let mut lowest: Vec<[f64; 3]> = Vec::new();
    for (x, &height) in line.iter().enumerate() {
        let (x, mut start) = (x as f64, f64::NEG_INFINITY);
        while let Some(&[place, other, from]) = lowest.last() {
            start = (height + x * x - other - place * place) / (2.0 * (x - place));
            if start > from {
                break;
            }
            lowest.pop();
        }
        lowest.push([x, height, start]);
    }
    for (x, value) in line.iter_mut().enumerate().rev() {
        lowest.truncate(
            lowest.iter().rposition(|parabola| parabola[2] <= x as f64).map_or(1, |last| last + 1),
        );
        let [place, height, _] = lowest[lowest.len() - 1];
        *value = height + (x as f64 - place).powi(2);
    }
}
