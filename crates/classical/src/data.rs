//! Borrowed samples of either precision, read in blocks that are shifted and scaled on the way.

use std::ops::Range;

use core_linalg::{
    Either, Error, Mat, MatRef, Missing, Real, Result, check,
    faer::{MatMut, reborrow::ReborrowMut},
    simd::{self, Simd, WithSimd},
};

use crate::{blocks::for_blocks, frame::Frame};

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
