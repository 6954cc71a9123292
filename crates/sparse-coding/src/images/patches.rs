//! Cutting an image into square patches, and putting them back.

use core_linalg::{
    Error, Mat, MatRef, Matrix, Missing, Real, Result, check, random::Random, simd::Padded,
};
use rayon::prelude::*;

use super::Image;
use crate::dct::MOST_ENTRIES;

/// Patches that a thread cuts at a time.
const PATCHES_PER_THREAD: usize = 512;

/// A grid of square patches. Each is a row: line by line, with a pixel's channels together.
///
/// ```
/// use sparse_coding::{Image, Mat, Patches};
///
/// let image = Image::grey(Mat::from_fn(9, 12, |i, j| (i * j) as f64))?;
/// let grid = Patches::new(4).stride(3);
/// let patches = grid.extract(&image)?;
/// assert_eq!(patches.shape(), (3 * 4, 16));
/// assert_eq!(grid.average(&patches, image.shape())?, image);
/// # Ok::<(), sparse_coding::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Patches {
    pub(super) size: usize,
    stride: usize,
    mean_free: bool,
}

impl Patches {
    /// All patches of `size` x `size` pixels.
    pub fn new(size: usize) -> Self {
        Self { size, stride: 1, mean_free: false }
    }

    /// The step between patches, at most their size. The last in each direction touches the edge.
    pub fn stride(self, stride: usize) -> Self {
        Self { stride, ..self }
    }

    /// Whether [`extract`](Self::extract) takes from each channel of a patch its mean, NaN aside.
    pub fn mean_free(self, mean_free: bool) -> Self {
        Self { mean_free, ..self }
    }

    /// The patches of `image`, in reading order.
    ///
    /// # Errors
    ///
    /// The size or stride is out of range, or the patches would have over 2²⁸ entries.
    pub fn extract<T: Real>(&self, image: &Image<T>) -> Result<Mat<T>> {
        let [tops, lefts] = self.corners(image.shape)?;
        let length = self.length(image.shape);
        let entries = (tops.len() * lefts.len()).saturating_mul(length);
        check::count("the number of entries of the patches", entries, MOST_ENTRIES)?;
        let corners: Vec<_> =
            tops.iter().flat_map(|&top| lefts.iter().map(move |&left| (top, left))).collect();
        Ok(self.cut_all(image, &corners, |value| value).view().to_owned())
    }

    /// The image of this (height, width, channels) in which each value is the mean of the `patches` over it.
    ///
    /// # Errors
    ///
    /// The patches are not finite, or are not those of such an image.
    pub fn average<T: Real>(
        &self,
        patches: impl Matrix<T>,
        shape: (usize, usize, usize),
    ) -> Result<Image<T>> {
        let patches: MatRef<'_, T> = patches.as_mat_ref();
        check::input(patches, Missing::Reject)?;
        check::size("the length of a patch", patches.ncols(), self.length(shape))?;
        let count =
            self.count_along(shape.0, shape)?.saturating_mul(self.count_along(shape.1, shape)?);
        check::size("the number of patches", patches.nrows(), count)?;
        let [tops, lefts] = self.corners(shape)?;

        let mut sums = Image::new(vec![T::zero(); shape.0 * shape.1 * shape.2], shape)?;
        let mut patch = Vec::new();
        for (index, row) in patches.row_iter().enumerate() {
            patch.clear();
            patch.extend(row.iter());
            self.add(&mut sums, (tops[index / lefts.len()], lefts[index % lefts.len()]), &patch);
        }
        self.divide_by_cover(&mut sums, [&tops, &lefts], 0.0);
        if sums.check(Missing::Reject).is_ok() { Ok(sums) } else { Err(Error::overflow::<T>()) }
    }

    pub(super) fn length(&self, shape: (usize, usize, usize)) -> usize {
        self.size.saturating_mul(self.size).saturating_mul(shape.2)
    }

    fn count_along(&self, side: usize, (height, width, _): (usize, usize, usize)) -> Result<usize> {
        check::count("the patch size", self.size, height.min(width))?;
        check::count("the stride", self.stride, self.size)?;
        Ok((side - self.size).div_ceil(self.stride) + 1)
    }

    /// The first rows, and the first columns.
    pub(super) fn corners(&self, shape: (usize, usize, usize)) -> Result<[Vec<usize>; 2]> {
        let along = |side: usize| -> Result<Vec<usize>> {
            Ok((0..self.count_along(side, shape)?)
                .map(|at| (at * self.stride).min(side - self.size))
                .collect())
        };
        Ok([along(shape.0)?, along(shape.1)?])
    }

    /// Divides each sum by `extra` plus the number of the patches at `corners` that lie over it.
    pub(super) fn divide_by_cover<T: Real>(
        &self,
        sums: &mut Image<T>,
        corners: [&[usize]; 2],
        extra: f64,
    ) {
        let (height, width, channels) = sums.shape;
        let (mut down, mut across) = (vec![0.0; height], vec![0.0; width * channels]);
        for (cover, starts, step) in
            [(&mut down, corners[0], 1), (&mut across, corners[1], channels)]
        {
            for start in starts {
                cover[start * step..][..self.size * step]
                    .iter_mut()
                    .for_each(|count| *count += 1.0);
            }
        }
        for (line, down) in sums.values.chunks_exact_mut(across.len()).zip(down) {
            line.iter_mut()
                .zip(&across)
                .for_each(|(sum, across)| *sum /= T::of(down * across + extra));
        }
    }

    /// The corners of up to `count` patches drawn at random, in reading order.
    pub(super) fn draw(
        &self,
        shape: (usize, usize, usize),
        count: usize,
        seed: u64,
    ) -> Result<Vec<(usize, usize)>> {
        let [tops, lefts] = self.corners(shape)?;
        let all = tops.len() * lefts.len();
        let mut drawn = Random::new(seed).indices(all, count.min(all));
        drawn.sort_unstable();
        Ok(drawn.into_iter().map(|at| (tops[at / lefts.len()], lefts[at % lefts.len()])).collect())
    }

    /// `convert` of the patches at `corners`.
    pub(super) fn cut_all<T: Real, U: Real>(
        &self,
        image: &Image<T>,
        corners: &[(usize, usize)],
        convert: impl Fn(T) -> U + Sync,
    ) -> Padded<U> {
        let mut patches = Padded::zeros(corners.len(), self.length(image.shape));
        let stride = patches.stride();
        let rows = patches.values_mut().par_chunks_mut(stride).zip(corners);
        rows.with_min_len(PATCHES_PER_THREAD).for_each(|(out, &corner)| {
            self.cut(image, corner, &convert, out);
        });
        patches
    }

    /// Writes `convert` of one patch. Returns the means taken from its channels.
    #[inline]
    pub(super) fn cut<T: Real, U: Real>(
        &self,
        image: &Image<T>,
        (top, left): (usize, usize),
        convert: impl Fn(T) -> U,
        out: &mut [U],
    ) -> [U; 4] {
        let (patch, columns) = (&mut out[..self.length(image.shape)], left..left + self.size);
        for (row, line) in (top..).zip(patch.chunks_exact_mut(self.size * image.shape.2)) {
            line.iter_mut().zip(image.line(row, &columns)).for_each(|(out, &x)| *out = convert(x));
        }
        match image.shape.2 {
            _ if !self.mean_free => [U::zero(); 4],
            3 => remove_means::<U, 12>(patch, 3),
            channels => remove_means::<U, 8>(patch, channels),
        }
    }

    /// Adds a patch to `sums`.
    #[inline]
    pub(super) fn add<T: Real>(
        &self,
        sums: &mut Image<T>,
        (top, left): (usize, usize),
        patch: &[T],
    ) {
        for (row, line) in (top..top + self.size).zip(patch.chunks_exact(self.size * sums.shape.2))
        {
            let first = sums.offset(row, left);
            sums.values[first..][..line.len()].iter_mut().zip(line).for_each(|(sum, &x)| *sum += x);
        }
    }
}

/// Works in runs of `RUN` values, a multiple of the `channels`, so that its loops become vector code.
#[inline]
fn remove_means<T: Real, const RUN: usize>(patch: &mut [T], channels: usize) -> [T; 4] {
    let (runs, rest) = patch.as_chunks_mut::<RUN>();
    let (mut sums, mut counts) = ([T::zero(); RUN], [T::zero(); RUN]);
    let mut add = |run: &[T]| {
        for ((sum, count), &x) in sums.iter_mut().zip(&mut counts).zip(run) {
            *sum += if x.is_nan() { T::zero() } else { x };
            *count += if x.is_nan() { T::zero() } else { T::one() };
        }
    };
    runs.iter().for_each(|run| add(run));
    add(rest);

    let (mut means, mut pattern) = ([T::zero(); 4], [T::zero(); RUN]);
    for (channel, mean) in means.iter_mut().enumerate().take(channels) {
        let total = |values: &[T; RUN]| {
            values[channel..].iter().step_by(channels).fold(T::zero(), |a, &b| a + b)
        };
        *mean = total(&sums) / total(&counts);
        pattern[channel..].iter_mut().step_by(channels).for_each(|x| *x = *mean);
    }
    let subtract = |run: &mut [T]| run.iter_mut().zip(&pattern).for_each(|(x, &mean)| *x -= mean);
    runs.iter_mut().for_each(|run| subtract(run));
    subtract(rest);
    means
}
