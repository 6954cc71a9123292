//! The scalar types.

use std::fmt::{Debug, Display, LowerExp};

use faer::MatRef;
use serde::{Serialize, de::DeserializeOwned};

use crate::{panel, product::Gemm, simd::Lanes};

/// `f32` or `f64`. Every method is generic over this trait.
pub trait Real:
    faer::traits::RealField
    + num_traits::Float
    + bytemuck::Pod
    + Debug
    + Display
    + LowerExp
    + Serialize
    + DeserializeOwned
    + Gemm
    + Lanes
{
    /// `"f32"` or `"f64"`.
    const NAME: &'static str;
    /// The distance from 1 to the next larger value.
    const EPS: f64;
    /// The relative accuracy that a block solver aims for by default: 1e-5 or 1e-10.
    const EXACT_ENOUGH: f64;

    /// The nearest value to `value`.
    fn of(value: f64) -> Self;

    /// The same value as an `f64`.
    fn widen(self) -> f64;

    /// `matrix` in `f64`: itself if it already is, and otherwise a copy in `buffer`.
    fn widen_view<'a>(matrix: MatRef<'a, Self>, buffer: &'a mut Vec<f64>) -> MatRef<'a, f64>;

    /// `matrix`, for code that is compiled once for both precisions.
    fn either(matrix: MatRef<'_, Self>) -> Either<'_>;
}

/// A matrix of one precision or the other.
#[derive(Clone, Copy, Debug)]
pub enum Either<'a> {
    /// `f32`.
    Single(MatRef<'a, f32>),
    /// `f64`.
    Double(MatRef<'a, f64>),
}

impl Real for f32 {
    const NAME: &'static str = "f32";
    const EPS: f64 = f32::EPSILON as f64;
    const EXACT_ENOUGH: f64 = 1e-5;

    #[inline(always)]
    fn of(value: f64) -> Self {
        value as Self
    }

    #[inline(always)]
    fn widen(self) -> f64 {
        self.into()
    }

    fn widen_view<'a>(matrix: MatRef<'a, Self>, buffer: &'a mut Vec<f64>) -> MatRef<'a, f64> {
        let (rows, columns) = matrix.shape();
        buffer.resize(rows * columns, 0.0);
        panel::read(matrix, 0..rows * columns, buffer, f64::from);
        MatRef::from_column_major_slice(buffer, rows, columns)
    }

    fn either(matrix: MatRef<'_, Self>) -> Either<'_> {
        Either::Single(matrix)
    }
}

impl Real for f64 {
    const NAME: &'static str = "f64";
    const EPS: f64 = f64::EPSILON;
    const EXACT_ENOUGH: f64 = 1e-10;

    #[inline(always)]
    fn of(value: f64) -> Self {
        value
    }

    #[inline(always)]
    fn widen(self) -> f64 {
        self
    }

    fn widen_view<'a>(matrix: MatRef<'a, Self>, _: &'a mut Vec<f64>) -> MatRef<'a, f64> {
        matrix
    }

    fn either(matrix: MatRef<'_, Self>) -> Either<'_> {
        Either::Double(matrix)
    }
}

/// The largest power of two at or below `magnitude`, kept where its reciprocal is a normal number.
///
/// Dividing by it brings data near 1 without rounding. Zero gives 1.
pub fn binary_scale(magnitude: f64) -> f64 {
    const MANTISSA: u64 = (1 << 52) - 1;
    if magnitude == 0.0 {
        return 1.0;
    }
    let normal = magnitude.abs().clamp(f64::MIN_POSITIVE, f64::MIN_POSITIVE.recip());
    f64::from_bits(normal.to_bits() & !MANTISSA)
}
