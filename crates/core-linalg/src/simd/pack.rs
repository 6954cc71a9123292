//! One vector of `f32` or `f64`, with ordinary operators.

use std::ops::{Add, Div, Mul, Sub};

use bytemuck::{NoUninit, Pod, Zeroable};
use pulp::Simd;

use crate::Real;

/// Declares [`Lanes`] and implements it for both scalars from one table of pulp's names.
macro_rules! lanes {
    ($(fn $name:ident($($arg:ident: $type:ty),*) -> $out:ty = $single:ident | $double:ident;)*) => {
        /// pulp's operations under names that do not mention the scalar.
        #[doc(hidden)]
        pub trait Lanes: Sized {
            type Vector<S: Simd>: Pod;
            type Mask<S: Simd>: NoUninit + Zeroable;
            $(fn $name<S: Simd>(simd: S, $($arg: $type),*) -> $out;)*
        }

        impl Lanes for f32 {
            type Vector<S: Simd> = S::f32s;
            type Mask<S: Simd> = S::m32s;
            $(#[inline(always)]
            fn $name<S: Simd>(simd: S, $($arg: $type),*) -> $out { simd.$single($($arg),*) })*
        }

        impl Lanes for f64 {
            type Vector<S: Simd> = S::f64s;
            type Mask<S: Simd> = S::m64s;
            $(#[inline(always)]
            fn $name<S: Simd>(simd: S, $($arg: $type),*) -> $out { simd.$double($($arg),*) })*
        }
    };
}

type Vector<T, S> = <T as Lanes>::Vector<S>;
type Mask<T, S> = <T as Lanes>::Mask<S>;

lanes! {
    fn lanes_splat(a: Self) -> Vector<Self, S> = splat_f32s | splat_f64s;
    fn lanes_load_some(a: &[Self]) -> Vector<Self, S> = partial_load_f32s | partial_load_f64s;
    fn lanes_store_some(out: &mut [Self], a: Vector<Self, S>) -> ()
        = partial_store_f32s | partial_store_f64s;
    fn lanes_add(a: Vector<Self, S>, b: Vector<Self, S>) -> Vector<Self, S> = add_f32s | add_f64s;
    fn lanes_sub(a: Vector<Self, S>, b: Vector<Self, S>) -> Vector<Self, S> = sub_f32s | sub_f64s;
    fn lanes_mul(a: Vector<Self, S>, b: Vector<Self, S>) -> Vector<Self, S> = mul_f32s | mul_f64s;
    fn lanes_div(a: Vector<Self, S>, b: Vector<Self, S>) -> Vector<Self, S> = div_f32s | div_f64s;
    fn lanes_mul_add(a: Vector<Self, S>, b: Vector<Self, S>, c: Vector<Self, S>) -> Vector<Self, S>
        = mul_add_e_f32s | mul_add_e_f64s;
    fn lanes_min(a: Vector<Self, S>, b: Vector<Self, S>) -> Vector<Self, S> = min_f32s | min_f64s;
    fn lanes_max(a: Vector<Self, S>, b: Vector<Self, S>) -> Vector<Self, S> = max_f32s | max_f64s;
    fn lanes_abs(a: Vector<Self, S>) -> Vector<Self, S> = abs_f32s | abs_f64s;
    fn lanes_neg(a: Vector<Self, S>) -> Vector<Self, S> = neg_f32s | neg_f64s;
    fn lanes_at_most(a: Vector<Self, S>, b: Vector<Self, S>) -> Mask<Self, S>
        = less_than_or_equal_f32s | less_than_or_equal_f64s;
    fn lanes_select(mask: Mask<Self, S>, a: Vector<Self, S>, b: Vector<Self, S>) -> Vector<Self, S>
        = select_f32s | select_f64s;
    fn lanes_total(a: Vector<Self, S>) -> Self = reduce_sum_f32s | reduce_sum_f64s;
    fn lanes_largest(a: Vector<Self, S>) -> Self = reduce_max_f32s | reduce_max_f64s;
}

/// As many values of `T` as one register of the instruction set `S` holds.
#[derive(Clone, Copy)]
pub struct Pack<T: Real, S: Simd> {
    simd: S,
    lanes: Vector<T, S>,
}

impl<T: Real, S: Simd> Pack<T, S> {
    /// The number of lanes.
    pub const WIDTH: usize = size_of::<Vector<T, S>>() / size_of::<T>();

    /// Zero in every lane.
    #[inline(always)]
    pub fn zero(simd: S) -> Self {
        Self { simd, lanes: Zeroable::zeroed() }
    }

    #[inline(always)]
    fn with(self, lanes: Vector<T, S>) -> Self {
        Self { simd: self.simd, lanes }
    }

    /// Fills the first lanes from `values` and the rest with zeros.
    #[inline(always)]
    pub(super) fn load(&mut self, values: &[T]) {
        self.lanes = if values.len() == Self::WIDTH {
            bytemuck::pod_read_unaligned(bytemuck::cast_slice(values))
        } else {
            T::lanes_load_some(self.simd, values)
        };
    }

    #[inline(always)]
    pub(super) fn store(self, values: &mut [T]) {
        if values.len() == Self::WIDTH {
            bytemuck::cast_slice_mut(values).copy_from_slice(bytemuck::bytes_of(&self.lanes));
        } else {
            T::lanes_store_some(self.simd, values, self.lanes);
        }
    }

    /// The first `N` vectors of `values`, which must hold as many.
    #[inline(always)]
    pub fn read<const N: usize>(simd: S, values: &[T]) -> [Self; N] {
        let (mut packs, values) = ([Self::zero(simd); N], &values[..N * Self::WIDTH]);
        for (at, pack) in packs.iter_mut().enumerate() {
            pack.load(&values[at * Self::WIDTH..][..Self::WIDTH]);
        }
        packs
    }

    /// Replaces the first `N` vectors of `values`, which must hold as many.
    #[inline(always)]
    pub fn write<const N: usize>(packs: [Self; N], values: &mut [T]) {
        let values = &mut values[..N * Self::WIDTH];
        for (at, pack) in packs.iter().enumerate() {
            pack.store(&mut values[at * Self::WIDTH..][..Self::WIDTH]);
        }
    }

    /// `x · factor + term`, rounded once where the processor can.
    #[inline(always)]
    pub fn mul_add(self, factor: Self, term: Self) -> Self {
        self.with(T::lanes_mul_add(self.simd, self.lanes, factor.lanes, term.lanes))
    }

    /// The lowest bits of each lane, moved up into its exponent.
    #[inline(always)]
    pub(super) fn low_bits_as_exponent(mut self) -> Self {
        // pulp has no shift of 64-bit lanes, and the compiler makes one of these loops.
        let lanes = std::slice::from_mut(&mut self.lanes);
        if size_of::<T>() == 4 {
            for bits in bytemuck::cast_slice_mut::<_, u32>(lanes) {
                *bits <<= f32::MANTISSA_DIGITS - 1;
            }
        } else {
            for bits in bytemuck::cast_slice_mut::<_, u64>(lanes) {
                *bits <<= f64::MANTISSA_DIGITS - 1;
            }
        }
        self
    }

    /// The sum of the lanes.
    #[inline(always)]
    pub fn total(self) -> T {
        T::lanes_total(self.simd, self.lanes)
    }

    /// The largest lane.
    #[inline(always)]
    pub fn largest(self) -> T {
        T::lanes_largest(self.simd, self.lanes)
    }

    /// A pack of the same kind with `value` in every lane.
    #[inline(always)]
    pub fn splat(self, value: T) -> Self {
        self.with(T::lanes_splat(self.simd, value))
    }

    /// `|x|`.
    #[inline(always)]
    pub fn abs(self) -> Self {
        self.with(T::lanes_abs(self.simd, self.lanes))
    }

    /// `x²`.
    #[inline(always)]
    pub fn squared(self) -> Self {
        self * self
    }

    /// The larger of each pair. The outcome for NaN depends on the processor.
    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        self.with(T::lanes_max(self.simd, self.lanes, other.lanes))
    }

    /// The smaller of each pair. The outcome for NaN depends on the processor.
    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        self.with(T::lanes_min(self.simd, self.lanes, other.lanes))
    }

    /// The nearest value from `-limit` to `limit`. The outcome for NaN depends on the processor.
    #[inline(always)]
    pub fn clip(self, limit: Self) -> Self {
        let lowest = self.with(T::lanes_neg(self.simd, limit.lanes));
        self.max(lowest).min(limit)
    }

    /// `inside` where `|x| ≤ limit`, and `outside` elsewhere, NaN included.
    #[inline(always)]
    pub fn select_within(self, limit: T, inside: Self, outside: Self) -> Self {
        self.abs().select_at_most(self.splat(limit), inside, outside)
    }

    /// `inside` where `x ≤ limit`, and `outside` elsewhere, NaN included.
    #[inline(always)]
    pub fn select_at_most(self, limit: Self, inside: Self, outside: Self) -> Self {
        let mask = T::lanes_at_most(self.simd, self.lanes, limit.lanes);
        self.with(T::lanes_select(self.simd, mask, inside.lanes, outside.lanes))
    }

    /// A bit for each lane, the first lowest, that is set where `x ≥ limit`.
    #[inline(always)]
    pub fn bits_at_least(self, limit: Self) -> u32 {
        let mask = T::lanes_at_most(self.simd, limit.lanes, self.lanes);
        let bytes = bytemuck::bytes_of(&mask);
        // A mask has either a bit or a whole lane for each lane.
        if bytes.len() < size_of::<T>() {
            bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u32::from(byte))
        } else if bytes == bytemuck::bytes_of(&Mask::<T, S>::zeroed()) {
            0
        } else {
            let lanes = bytes.chunks_exact(size_of::<T>());
            lanes.rev().fold(0, |bits, lane| bits << 1 | u32::from(lane[size_of::<T>() - 1] >> 7))
        }
    }

    /// `value` where `x` is a number, and zero where `x` is NaN.
    #[inline(always)]
    pub fn if_observed(self, value: Self) -> Self {
        self.select_within(T::infinity(), value, Self::zero(self.simd))
    }
}

macro_rules! operator {
    ($trait:ident, $method:ident, $lanes:ident) => {
        impl<T: Real, S: Simd> $trait for Pack<T, S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                self.with(T::$lanes(self.simd, self.lanes, other.lanes))
            }
        }

        impl<T: Real, S: Simd> $trait<T> for Pack<T, S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: T) -> Self {
                self.$method(self.splat(other))
            }
        }
    };
}

operator!(Add, add, lanes_add);
operator!(Sub, sub, lanes_sub);
operator!(Mul, mul, lanes_mul);
operator!(Div, div, lanes_div);
