//! Superpixels by simple linear iterative clustering.

use core_linalg::{
    Result, check,
    simd::{self, Kernel, Pack, Simd, Tally},
};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    Level, Pixels, Regions,
    connect::connected,
    lab::{Lab, PIXELS_PER_THREAD},
};

/// Labels are held in `f32`, which is exact well past here.
const MOST_SUPERPIXELS: usize = 1 << 20;
/// Each band of lines keeps sums for all centres, so there are few.
const MOST_BANDS: usize = 16;

/// Settings for SLIC (Achanta et al. 2012): k-means on colour and place, each centre within its own
/// window. The regions are connected, and about as many as asked for.
///
/// ```
/// let values: Vec<u8> = (0..64 * 64).map(|at| (at % 64) as u8).collect();
/// let found = segmentation::Slic::new(16).fit(segmentation::Pixels::new(&values, (64, 64, 1))?)?;
/// assert_eq!(found.count(), 16);
/// # Ok::<(), segmentation::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct Slic {
    count: usize,
    compactness: f64,
    iterations: usize,
}

/// L, a, b, x and y.
type Centre = [f32; 5];

/// Over a centre's pixels: the sums of its five coordinates, their number, and that of the squared colours.
type Sums = [f64; 7];

impl Slic {
    /// About this many superpixels, or one for each pixel.
    pub fn new(count: usize) -> Self {
        Self { count, compactness: 10.0, iterations: 5 }
    }

    /// The difference in Lab that counts as much as the spacing of the centres. The default is 10.
    /// The colour variance within superpixels is added to its square, so that noise does not fray them.
    pub fn compactness(self, compactness: f64) -> Self {
        Self { compactness, ..self }
    }

    /// The rounds of k-means. The default is 5.
    pub fn iterations(self, count: usize) -> Self {
        Self { iterations: count, ..self }
    }

    /// The superpixels of an `image`.
    ///
    /// # Errors
    ///
    /// A setting is out of range.
    pub fn fit<T: Level>(&self, image: Pixels<'_, T>) -> Result<Regions> {
        self.fit_lab(&Lab::new(&image, usize::MAX))
    }

    pub(crate) fn fit_lab(&self, image: &Lab) -> Result<Regions> {
        let (height, width) = (image.height, image.width);
        let count = check::count("the number of superpixels", self.count, MOST_SUPERPIXELS)?
            .min(height * width);
        let compactness = check::positive("compactness", self.compactness)?;
        check::count("the number of iterations", self.iterations, 1000)?;
        let rows = ((count * height) as f64 / width as f64)
            .sqrt()
            .round()
            .clamp(1.0, count.min(height) as f64);
        let columns = (count as f64 / rows).round().clamp(1.0, width as f64);
        let cell = [width as f64 / columns, height as f64 / rows];
        let seed = |at: usize| {
            let (x, y) = (
                ((at as f64 % columns) + 0.5) * cell[0],
                ((at as f64 / columns).floor() + 0.5) * cell[1],
            );
            let [l, a, b] = image.at(y as usize * width + x as usize);
            [l, a, b, x as f32 - 0.5, y as f32 - 0.5]
        };
        let mut centres: Vec<Centre> = (0..(rows * columns) as usize).map(seed).collect();

        let (mut labels, mut variance) = (vec![0.0; height * width], 0.0);
        let band = height.div_ceil(MOST_BANDS).max(PIXELS_PER_THREAD.div_ceil(width)) * width;
        for _ in 0..self.iterations {
            let weight = ((compactness.powi(2) + variance) / (cell[0] * cell[1])).min(1e12) as f32;
            let of_band = |(at, labels): (usize, &mut [f32])| {
                assign(
                    image,
                    (at * band / width, labels),
                    &centres,
                    cell.map(|side| side as f32),
                    weight,
                );
                sums(image, at * band / width, labels, centres.len())
            };
            let bands: Vec<Vec<Sums>> =
                labels.par_chunks_mut(band).enumerate().map(of_band).collect();
            variance = move_centres(&mut centres, &bands) / (height * width) as f64;
        }
        let labels = Vec::from_iter(labels.into_iter().map(|label| label as u32));
        Ok(connected(image, &labels, centres.len()))
    }
}

/// Gives each pixel of a band that starts at the line `top` its nearest centre. One that no centre
/// reaches keeps its label.
fn assign(
    image: &Lab,
    (top, labels): (usize, &mut [f32]),
    centres: &[Centre],
    reach: [f32; 2],
    weight: f32,
) {
    let (width, bottom) = (image.width, top + labels.len() / image.width);
    let (mut distances, columns) =
        (vec![f32::MAX; labels.len()], Vec::from_iter((0..width).map(|x| x as f32)));
    for (label, &centre) in centres.iter().enumerate() {
        let span = |axis: usize, low: usize, high: usize| {
            low.max((centre[3 + axis] - reach[axis]).ceil() as usize)
                ..high.min((centre[3 + axis] + reach[axis]) as usize + 1)
        };
        let across = span(0, 0, width);
        for y in span(1, top, bottom).filter(|_| !across.is_empty()) {
            let kernel = Nearer {
                centre,
                label: label as f32,
                weight,
                base: weight * (y as f32 - centre[4]).powi(2),
            };
            let [l, a, b] = [0, 1, 2].map(|plane| &image.line(plane, y as isize)[across.clone()]);
            let write = [&mut distances[..], &mut *labels]
                .map(|band| &mut band[(y - top) * width..][across.clone()]);
            simd::run(&kernel, [l, a, b, &columns[across.clone()]], write);
        }
    }
}

struct Nearer {
    centre: Centre,
    label: f32,
    weight: f32,
    /// The line's own share of the distance.
    base: f32,
}

impl Kernel<f32, 4, 2, 0> for Nearer {
    #[inline(always)]
    fn apply<S: Simd>(
        &self,
        [l, a, b, x]: [Pack<f32, S>; 4],
        [least, label]: &mut [Pack<f32, S>; 2],
        _: &mut Tally<Pack<f32, S>, 0>,
    ) {
        let centre = self.centre;
        let colour =
            (l - centre[0]).squared() + (a - centre[1]).squared() + (b - centre[2]).squared();
        let distance = colour + (x - centre[3]).squared() * self.weight + self.base;
        *label = least.select_at_most(distance, *label, label.splat(self.label));
        *least = least.min(distance);
    }
}

fn sums(image: &Lab, top: usize, labels: &[f32], count: usize) -> Vec<Sums> {
    let mut sums = vec![[0.0; 7]; count];
    for (y, line) in (top..).zip(labels.chunks_exact(image.width)) {
        let mut x = 0;
        for run in line.chunk_by(f32::eq) {
            let [mut l, mut a, mut b, mut squares] = [0.0; 4];
            for pixel in (y * image.width + x..).take(run.len()).map(|at| image.at(at)) {
                (l, a, b) = (l + pixel[0], a + pixel[1], b + pixel[2]);
                squares += pixel[0] * pixel[0] + pixel[1] * pixel[1] + pixel[2] * pixel[2];
            }
            let length = run.len() as f32;
            let terms = [
                l,
                a,
                b,
                length * (x as f32 + 0.5 * (length - 1.0)),
                length * y as f32,
                length,
                squares,
            ];
            sums[run[0] as usize]
                .iter_mut()
                .zip(terms)
                .for_each(|(sum, term)| *sum += f64::from(term));
            x += run.len();
        }
    }
    sums
}

/// Returns the sum of the squared distances in colour to the new centres.
fn move_centres(centres: &mut [Centre], bands: &[Vec<Sums>]) -> f64 {
    let move_one = |(label, centre): (usize, &mut Centre)| {
        let sums: Sums = std::array::from_fn(|k| bands.iter().map(|band| band[label][k]).sum());
        if sums[5] == 0.0 {
            return 0.0;
        }
        *centre = std::array::from_fn(|k| (sums[k] / sums[5]) as f32);
        (sums[6] - sums[..3].iter().map(|sum| sum * sum).sum::<f64>() / sums[5]).max(0.0)
    };
    centres.iter_mut().enumerate().map(move_one).sum()
}
