//! Images in CIELAB, at a working size.

use std::sync::LazyLock;

use rayon::prelude::*;

use crate::{Regions, pixels::Source};

/// From linear sRGB to XYZ over that of the D65 white.
const TO_XYZ: [[f32; 3]; 3] = [
    [0.433_95, 0.376_21, 0.189_84],
    [0.212_67, 0.715_16, 0.072_17],
    [0.017_76, 0.109_48, 0.872_76],
];
const STEPS: usize = 1024;
/// The pixels that repay a thread of their own.
pub(crate) const PIXELS_PER_THREAD: usize = 1 << 13;

/// A function from 0 to 1, by linear interpolation.
struct Curve([f32; STEPS + 2]);

impl Curve {
    fn new(function: fn(f32) -> f32) -> Self {
        Self(std::array::from_fn(|step| function(step as f32 / STEPS as f32)))
    }

    #[inline]
    fn at(&self, x: f32) -> f32 {
        let (place, step) = (x * STEPS as f32, ((x * STEPS as f32) as u32).min(STEPS as u32));
        let (low, high) = (self.0[step as usize], self.0[step as usize + 1]);
        low + (place - step as f32) * (high - low)
    }
}

static CURVES: LazyLock<[Curve; 2]> = LazyLock::new(|| {
    [
        Curve::new(|x| if x <= 0.04045 { x / 12.92 } else { ((x + 0.055) / 1.055).powf(2.4) }),
        Curve::new(
            |t| if t > 216.0 / 24_389.0 { t.cbrt() } else { t * 841.0 / 108.0 + 4.0 / 29.0 },
        ),
    ]
});

#[inline]
fn to_lab(rgb: [f32; 3], [decode, compress]: &[Curve; 2]) -> [f32; 3] {
    let [r, g, b] = rgb.map(|level| decode.at(level));
    let [x, y, z] = TO_XYZ.map(|row| compress.at(row[0] * r + row[1] * g + row[2] * b));
    [116.0 * y - 16.0, 500.0 * (x - y), 200.0 * (y - z)]
}

pub(crate) fn squared_distance(a: [f32; 3], b: [f32; 3]) -> f32 {
    (a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2) + (a[2] - b[2]).powi(2)
}

/// The planes of L, a and b.
#[derive(Clone, Debug)]
pub(crate) struct Lab {
    pub(crate) height: usize,
    pub(crate) width: usize,
    planes: [Vec<f32>; 3],
    /// The side of the square of the source's pixels that each one averages.
    reduction: usize,
}

impl Lab {
    /// With at most `most` pixels.
    pub(crate) fn new(source: &dyn Source, most: usize) -> Self {
        let (tall, wide) = source.size();
        let fits = |reduction: &usize| {
            tall.div_ceil(*reduction) * wide.div_ceil(*reduction) <= most.max(1)
        };
        let reduction = (1..=tall.max(wide)).find(fits).unwrap_or(1);
        let (size, curves) = ((tall.div_ceil(reduction), wide.div_ceil(reduction)), &*CURVES);
        Self::from_lines(size, reduction, &|y, [l, a, b]| {
            let (mut line, mut sums) = (vec![[0.0; 3]; wide], vec![[0.0; 3]; size.1]);
            let lines = y * reduction..tall.min((y + 1) * reduction);
            for y in lines.clone() {
                source.line(y, &mut line);
                for (sum, run) in sums.iter_mut().zip(line.chunks(reduction)) {
                    run.iter().for_each(|pixel| (0..3).for_each(|c| sum[c] += pixel[c]));
                }
            }
            for (x, sum) in sums.into_iter().enumerate() {
                let share = ((lines.len() * reduction.min(wide - x * reduction)) as f32).recip();
                [l[x], a[x], b[x]] = to_lab(sum.map(|sum| sum * share), curves);
            }
        })
    }

    fn from_lines(
        (height, width): (usize, usize),
        reduction: usize,
        fill: &(dyn Fn(usize, [&mut [f32]; 3]) + Sync),
    ) -> Self {
        let mut planes = [(); 3].map(|()| vec![0.0; height * width]);
        let [l, a, b] = planes.each_mut().map(|plane| plane.par_chunks_exact_mut(width));
        let lines =
            l.zip(a).zip(b).enumerate().with_min_len(PIXELS_PER_THREAD.div_ceil(width * reduction));
        lines.for_each(|(y, ((l, a), b))| fill(y, [l, a, b]));
        Self { height, width, planes, reduction }
    }

    #[inline]
    pub(crate) fn at(&self, pixel: usize) -> [f32; 3] {
        [self.planes[0][pixel], self.planes[1][pixel], self.planes[2][pixel]]
    }

    /// Line `y` of a plane, or the nearest one.
    pub(crate) fn line(&self, plane: usize, y: isize) -> &[f32] {
        &self.planes[plane][y.clamp(0, self.height as isize - 1) as usize * self.width..]
            [..self.width]
    }

    /// The median of each 3 x 3 square, which takes out specks and keeps edges.
    pub(crate) fn median(&self) -> Self {
        let middle = |a: f32, b: f32, c: f32| a.max(b).min(a.min(b).max(c));
        Self::from_lines((self.height, self.width), self.reduction, &|y, lines| {
            for (plane, out) in lines.into_iter().enumerate() {
                let [above, own, below] =
                    [-1, 0, 1].map(|step| self.line(plane, y as isize + step));
                let sorted = |((&a, &b), &c): ((&f32, &f32), &f32)| {
                    [a.min(b).min(c), middle(a, b, c), a.max(b).max(c)]
                };
                let columns = Vec::from_iter(above.iter().zip(own).zip(below).map(sorted));
                let padded = [&columns[..1], &columns, &columns[self.width - 1..]].concat();
                for (out, [a, b, c]) in out.iter_mut().zip(padded.array_windows()) {
                    *out = middle(
                        a[0].max(b[0]).max(c[0]),
                        middle(a[1], b[1], c[1]),
                        a[2].min(b[2]).min(c[2]),
                    );
                }
            }
        })
    }

    /// The `regions` of this image at the size of its `source`, and the number that each had. Near a
    /// border, a pixel follows the reduced one beside it that has the most similar colour.
    pub(crate) fn enlarge(&self, regions: Regions, source: &dyn Source) -> (Regions, Vec<u32>) {
        if self.reduction == 1 {
            let numbers = (0..regions.count() as u32).collect();
            return (regions, numbers);
        }
        let ((tall, wide), small, curves) = (source.size(), regions.labels(), &*CURVES);
        let mut labels = vec![0; tall * wide];
        labels.par_chunks_exact_mut(wide).enumerate().for_each(|(y, out)| {
            let (mut line, row) = (vec![[0.0; 3]; wide], y / self.reduction);
            source.line(y, &mut line);
            let span = |at: usize, length: usize| at.max(1) - 1..length.min(at + 2);
            for (column, (out, line)) in
                out.chunks_mut(self.reduction).zip(line.chunks(self.reduction)).enumerate()
            {
                let own = row * self.width + column;
                let around = span(row, self.height)
                    .flat_map(|i| span(column, self.width).map(move |j| i * self.width + j));
                out.fill(small[own]);
                if around.clone().any(|other| small[other] != small[own]) {
                    for (out, &rgb) in out.iter_mut().zip(line) {
                        let colour = to_lab(rgb, curves);
                        let distance = |at| squared_distance(self.at(at), colour);
                        *out = small[around.clone().fold(own, |best, at| {
                            if distance(at) < distance(best) { at } else { best }
                        })];
                    }
                }
            }
        });
        Regions::numbered(labels, (tall, wide), regions.count())
    }
}
