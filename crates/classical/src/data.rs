//! Borrowed samples of either precision, read in blocks that are shifted and scaled on the way.

use std::ops::Range;

use core_linalg::{
    Either, Error, Mat, MatRef, Missing, Real, Result, binary_scale, check,
    faer::{MatMut, reborrow::ReborrowMut},
    product::{multiply, scaled},
    simd::{self, Simd, WithSimd},
};
use serde::{Deserialize, Serialize};

use crate::valid;

/// The samples that set a frame.
const FRAME_SAMPLES: usize = 64;
/// Multiply-adds that repay a thread of their own.
pub(crate) const WORK_PER_THREAD: usize = 1 << 22;

/// The coordinates (x − origin) · factor, in which products neither cancel nor overflow.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Frame {
    pub(crate) origin: Vec<f64>,
    /// Zero hides a feature.
    pub(crate) factors: Vec<f64>,
}

impl Frame {
    pub(crate) fn identity(features: usize) -> Self {
        Self { origin: vec![0.0; features], factors: vec![1.0; features] }
    }

    /// Runs a `pass` in a frame guessed from a few samples, or from all if that overflows.
    pub(crate) fn fitting<R>(
        data: Data<'_>,
        weights: Option<&[f64]>,
        pass: impl Fn(&Self) -> Option<R>,
    ) -> Result<(Self, R)> {
        let (guess, is_flat) = Self::around(data, &spaced(data.samples(), weights));
        if let Some(result) = (!is_flat).then(|| pass(&guess)).flatten() {
            return Ok((guess, result));
        }
        data.check(Missing::Reject)?;
        let frame = Self::around(data, &Vec::from_iter(0..data.samples())).0;
        let result = pass(&frame).ok_or_else(Error::overflow::<f64>)?;
        Ok((frame, result))
    }

    /// Also says whether the `picked` samples are all equal. A constant feature becomes exactly zero.
    fn around(data: Data<'_>, picked: &[usize]) -> (Self, bool) {
        let of_feature = |feature| {
            let first = data.at(picked[0], feature);
            let offsets = picked.iter().map(|&sample| data.at(sample, feature) - first);
            let (mean, extent) = offsets.fold((0.0, 0.0), |(mean, extent), offset| {
                (mean + offset / picked.len() as f64, offset.abs().max(extent))
            });
            (first + mean, extent)
        };
        let (origin, extents): (_, Vec<f64>) = (0..data.features()).map(of_feature).unzip();
        let widest = largest(extents.iter().copied());
        let factor =
            |&extent: &f64| binary_scale(if extent > 0.0 { extent } else { widest }).recip();
        (Self { origin, factors: extents.iter().map(factor).collect() }, widest == 0.0)
    }

    pub(crate) fn features(&self) -> usize {
        self.origin.len()
    }

    pub(crate) fn part(&self, features: Range<usize>) -> Self {
        Self {
            origin: self.origin[features.clone()].into(),
            factors: self.factors[features].into(),
        }
    }

    /// What a step of 1 along a `feature` is in the data's unit.
    pub(crate) fn unit(&self, feature: usize) -> f64 {
        if self.factors[feature] == 0.0 { 0.0 } else { self.factors[feature].recip() }
    }

    /// The samples at these coordinates.
    pub(crate) fn restore<T: Real>(&self, framed: MatRef<'_, f64>) -> Result<Mat<T>> {
        let entry = |i, j| T::of(framed[(i, j)] * self.unit(j) + self.origin[j]);
        check::answer(Mat::from_fn(framed.nrows(), framed.ncols(), entry))
    }

    pub(crate) fn validate(&self) -> Result<usize> {
        valid::list(&self.origin, self.features())?;
        valid::list(&self.factors, self.features())?;
        check::count("the number of features", self.features(), usize::MAX)
    }
}

/// A few samples at equal steps of weight.
fn spaced(samples: usize, weights: Option<&[f64]>) -> Vec<usize> {
    let Some(weights) = weights else {
        return (0..samples).step_by(samples.div_ceil(FRAME_SAMPLES)).collect();
    };
    let step = weights.iter().sum::<f64>() / FRAME_SAMPLES as f64;
    let (mut picked, mut ahead) = (Vec::new(), 0.5 * step);
    for (sample, weight) in weights.iter().enumerate() {
        ahead -= weight;
        while ahead <= 0.0 && picked.len() < FRAME_SAMPLES {
            picked.push(sample);
            ahead += step;
        }
    }
    picked
}

/// One matrix, or two side by side.
#[derive(Clone, Copy)]
pub(crate) struct Data<'a> {
    pub(crate) first: Either<'a>,
    second: Option<Either<'a>>,
}

/// Evaluates `$body` for the matrix inside an [`Either`].
macro_rules! either {
    ($either:expr, $matrix:ident => $body:expr) => {
        match $either {
            Either::Single($matrix) => $body,
            Either::Double($matrix) => $body,
        }
    };
}

impl<'a> Data<'a> {
    pub(crate) fn new<T: Real>(matrix: MatRef<'a, T>) -> Result<Self> {
        match matrix.shape() {
            (rows @ 0, columns) | (rows, columns @ 0) => Err(Error::Empty { rows, columns }),
            _ => Ok(Self { first: T::either(matrix), second: None }),
        }
    }

    /// New samples for a model of so many `features`.
    pub(crate) fn unseen<T: Real>(matrix: MatRef<'a, T>, features: usize) -> Result<Self> {
        check::size("the number of features", matrix.ncols(), features)?;
        Self::new(matrix)
    }

    pub(crate) fn beside(self, other: Self) -> Result<Self> {
        check::size("the number of samples in the second view", other.samples(), self.samples())?;
        Ok(Self { second: Some(other.first), ..self })
    }

    pub(crate) fn samples(self) -> usize {
        either!(self.first, matrix => matrix.nrows())
    }

    pub(crate) fn features(self) -> usize {
        self.views().map(|view| either!(view, matrix => matrix.ncols())).sum()
    }

    fn views(self) -> impl Iterator<Item = Either<'a>> {
        [self.first].into_iter().chain(self.second)
    }

    pub(crate) fn is_single(self) -> bool {
        self.views().any(|view| matches!(view, Either::Single(_)))
    }

    /// The relative rounding of the entries.
    pub(crate) fn rounding(self) -> f64 {
        if self.is_single() { f32::EPS } else { f64::EPS }
    }

    pub(crate) fn is_row_major(self) -> bool {
        either!(self.first, matrix => matrix.ncols() > 1 && matrix.col_stride() == 1)
    }

    /// Some features of the first matrix.
    pub(crate) fn part(self, features: Range<usize>) -> Self {
        Self {
            first: either!(self.first, matrix => Real::either(matrix.get(.., features))),
            second: None,
        }
    }

    pub(crate) fn at(self, sample: usize, feature: usize) -> f64 {
        let width = either!(self.first, matrix => matrix.ncols());
        match self.second.filter(|_| feature >= width) {
            Some(second) => either!(second, matrix => matrix[(sample, feature - width)].widen()),
            None => either!(self.first, matrix => matrix[(sample, feature)].widen()),
        }
    }

    /// Counts the missing entries. Passes call this only once they have met one that is not finite.
    pub(crate) fn check(self, missing: Missing) -> Result<usize> {
        let count = |view| either!(view, matrix => check::input(matrix, missing));
        let second = self.second.map(count).transpose();
        Ok(count(self.first)? + second.map_err(|e| e.within("the second view"))?.unwrap_or(0))
    }

    /// Some `samples` in a `frame`, laid out as the input is.
    pub(crate) fn read<'b, U: Real>(
        self,
        samples: Range<usize>,
        frame: &Frame,
        buffer: &'b mut Vec<U>,
    ) -> MatMut<'b, U> {
        let (shape, by_rows) = ((samples.len(), self.features()), self.is_row_major());
        let (lines, length) = if by_rows { shape } else { (shape.1, shape.0) };
        // Lines that lie a power of two apart evict each other from the cache.
        let stride = length + if length.is_multiple_of(64) { 64 / size_of::<U>() } else { 0 };
        buffer.resize(lines * stride, U::zero());
        let out = MatMut::from_column_major_slice_with_stride_mut(buffer, length, lines, stride);
        let mut out = if by_rows { out.transpose_mut() } else { out };
        self.read_into(samples.start, frame, out.rb_mut());
        out
    }

    pub(crate) fn read_into<U: Real>(self, first: usize, frame: &Frame, mut out: MatMut<'_, U>) {
        let mut left = 0;
        for view in self.views() {
            left += either!(view, matrix => {
                let (origin, factors) = (&frame.origin[left..], &frame.factors[left..]);
                let input = matrix.subrows(first, out.nrows());
                let out = out.rb_mut().subcols_mut(left, matrix.ncols());
                simd::dispatch(Shift { input, origin, factors, out });
                matrix.ncols()
            });
        }
    }

    pub(crate) fn copy(self, frame: &Frame) -> Mat<f64> {
        let mut copy = Mat::zeros(self.samples(), self.features());
        let fill = |first, out: MatMut<'_, f64>| self.read_into(first, frame, out);
        for_blocks(copy.as_mut(), 0, 256, &fill);
        copy
    }
}

struct Shift<'a, T, U> {
    input: MatRef<'a, T>,
    origin: &'a [f64],
    factors: &'a [f64],
    out: MatMut<'a, U>,
}

impl<T: Real, U: Real> WithSimd for Shift<'_, T, U> {
    type Output = ();

    /// The compiler vectorises these loops for the chosen instruction set.
    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) {
        let Self { input, origin, factors, mut out } = self;
        if let (Some(input), Some(mut out)) =
            (input.try_as_row_major(), out.rb_mut().try_as_row_major_mut())
        {
            for i in 0..input.nrows() {
                let terms = input.row(i).as_slice().iter().zip(origin).zip(factors);
                let row = out.rb_mut().row_mut(i).as_slice_mut();
                for (out, ((value, origin), factor)) in row.iter_mut().zip(terms) {
                    *out = U::of((value.widen() - origin) * factor);
                }
            }
        } else if let (Some(input), Some(mut out)) =
            (input.try_as_col_major(), out.rb_mut().try_as_col_major_mut())
        {
            for (j, (&origin, &factor)) in
                origin.iter().zip(factors).take(input.ncols()).enumerate()
            {
                let column = out.rb_mut().col_mut(j).as_slice_mut();
                for (out, value) in column.iter_mut().zip(input.col(j).as_slice()) {
                    *out = U::of((value.widen() - origin) * factor);
                }
            }
        } else {
            for j in 0..input.ncols() {
                for i in 0..input.nrows() {
                    out[(i, j)] = U::of((input[(i, j)].widen() - origin[j]) * factors[j]);
                }
            }
        }
    }
}

/// Halves a `range` down to at most `leaf`, works on the parts in parallel and joins their results.
/// The order is fixed, and a short range never wakes a thread.
pub(crate) fn fold<R: Send>(
    range: Range<usize>,
    leaf: usize,
    work: &(dyn Fn(Range<usize>) -> R + Sync),
    join: &(dyn Fn(R, R) -> R + Sync),
) -> R {
    if range.len() <= leaf.max(1) {
        return work(range);
    }
    let middle = range.start + range.len() / 2;
    let (low, high) = rayon::join(
        || fold(range.start..middle, leaf, work, join),
        || fold(middle..range.end, leaf, work, join),
    );
    join(low, high)
}

/// Hands blocks of at most `leaf` rows of `out` to `fill`, with the index of the first, in parallel.
pub(crate) fn for_blocks<T: Send>(
    out: MatMut<'_, T>,
    first: usize,
    leaf: usize,
    fill: &(dyn Fn(usize, MatMut<'_, T>) + Sync),
) {
    if out.nrows() <= leaf {
        return fill(first, out);
    }
    let middle = (out.nrows() / 2).next_multiple_of(leaf.min(16));
    let (top, bottom) = out.split_at_row_mut(middle);
    rayon::join(
        || for_blocks(top, first, leaf, fill),
        || for_blocks(bottom, first + middle, leaf, fill),
    );
}

/// `range` in about equal runs of at most `length`.
pub(crate) fn runs(range: Range<usize>, length: usize) -> impl Iterator<Item = Range<usize>> {
    let length = range.len().div_ceil(range.len().div_ceil(length).max(1)).max(1);
    range.clone().step_by(length).map(move |first| first..range.end.min(first + length))
}

/// Samples whose features fit in the second-level cache, but enough for an efficient product.
pub(crate) fn block_samples(features: usize) -> usize {
    ((1 << 15) / features).max(256)
}

/// `left`ᵀ · `right`, for tall matrices.
pub(crate) fn cross(left: MatRef<'_, f64>, right: MatRef<'_, f64>) -> Mat<f64> {
    let leaf = (WORK_PER_THREAD / (left.ncols() * right.ncols()).max(1)).max(left.nrows() / 8 + 1);
    let part =
        |rows: Range<usize>| multiply(left.get(rows.clone(), ..).transpose(), right.get(rows, ..));
    fold(0..left.nrows(), leaf, &part, &|sum, next| sum + next)
}

/// `matrix` · `block`. Formed transposed, the product packs the narrow block and only streams the matrix.
pub(crate) fn times_narrow<T: Real>(matrix: MatRef<'_, T>, block: MatRef<'_, f64>) -> Mat<f64> {
    let rows = scaled::<f64, T>(block.transpose(), 1.0);
    scaled(multiply(rows.as_ref(), matrix.transpose()).transpose(), 1.0)
}

/// Multiplies each row of `block` by its entry of `weights`.
pub(crate) fn weigh<T: Real>(block: MatMut<'_, T>, weights: &[f64]) {
    for (row, &weight) in block.row_iter_mut().zip(weights) {
        row.iter_mut().for_each(|value| *value *= T::of(weight));
    }
}

pub(crate) fn largest(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().fold(0.0, f64::max)
}
