//! The kernels that compare a few queries with a few hundred points.
//!
//! Closeness is −½ the squared distance, as q·p − (½|q|² + ½|p|²). It has the same bits whichever of
//! the two is the query, so a search does not depend on the order of its comparisons.

use core_linalg::{
    Real,
    simd::{self, Pack, Padded, Panels, Simd, WithSimd, dot},
};

use super::Metric;
use crate::samples::select;

/// A point, and its closeness to a query.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Entry<T> {
    pub(crate) closeness: T,
    pub(crate) index: u32,
}

impl<T: Real> Entry<T> {
    /// Any point outranks it, but no padding does.
    pub(crate) fn vacant() -> Self {
        Self { closeness: T::min_value(), index: u32::MAX }
    }

    #[inline(always)]
    fn outranks(&self, other: &Self) -> bool {
        self.closeness > other.closeness
            || (self.closeness == other.closeness && self.index < other.index)
    }

    /// Joins a `list` that has the closest first, unless it is too far or already there.
    #[inline]
    pub(crate) fn enter(self, list: &mut [Self]) {
        if !self.outranks(&list[list.len() - 1]) {
            return;
        }
        let place = list.iter().filter(|other| !self.outranks(other)).count();
        if place == 0 || list[place - 1].index != self.index {
            list.copy_within(place..list.len() - 1, place + 1);
            list[place] = self;
        }
    }
}

/// ½|x|², or ½ for any line, so that a zero row is far from everything.
pub(crate) fn half_square<T: Real>(row: &[T], metric: Metric) -> T {
    T::of(if metric == Metric::Angle { 0.5 } else { 0.5 * dot(row, row) })
}

#[derive(Clone, Debug)]
pub(crate) struct Cell<T: Real> {
    pub(crate) members: Vec<usize>,
    panels: Panels<T>,
    /// Infinite for the padding.
    halves: Vec<T>,
    /// −1 where the sign of a product does not count, and otherwise 1.
    mirror: T,
}

impl<T: Real> Cell<T> {
    pub(crate) fn new(points: &Padded<T>, members: Vec<usize>, metric: Metric) -> Self {
        let panels = Panels::new(&select(points, &members), |value| value);
        let mut halves: Vec<T> = members.iter().map(|&i| half_square(&points[i], metric)).collect();
        halves.resize(panels.width(), T::infinity());
        let mirror = T::of(if metric == Metric::Angle { -1.0 } else { 1.0 });
        Self { members, panels, halves, mirror }
    }

    /// The length of a query's products, with their padding.
    pub(crate) fn width(&self) -> usize {
        self.halves.len()
    }

    pub(crate) fn halves(&self) -> &[T] {
        &self.halves
    }

    /// The products of each of the padded rows in `queries`, of this `stride`.
    pub(crate) fn products<'a>(
        &self,
        (queries, stride): (&[T], usize),
        buffer: &'a mut Vec<T>,
    ) -> std::slice::ChunksExactMut<'a, T> {
        let length = queries.len() / stride * self.width();
        buffer.resize(buffer.len().max(length + Padded::<T>::LINE), T::zero());
        let skipped = buffer.as_ptr().align_offset(Padded::<T>::LINE * size_of::<T>());
        let out = &mut buffer[skipped.min(Padded::<T>::LINE)..][..length];
        self.panels.correlate(queries, out);
        out.chunks_exact_mut(self.width())
    }

    /// Calls `visit` with the place and closeness of each member that reaches the query's floor or
    /// its own. `visit` may raise the member's floor, and returns that of the query.
    #[inline]
    pub(crate) fn scan(
        &self,
        products: &mut [T],
        (half, floor): (T, T),
        floors: &mut [T],
        visit: impl FnMut(usize, T, &mut T) -> T,
    ) {
        simd::dispatch(Scan { cell: self, products, half, floor, floors, visit });
    }

    /// The closest member, and the closeness of the next.
    #[inline]
    pub(crate) fn closest_two(&self, products: &mut [T], half: T) -> (Entry<T>, T) {
        simd::dispatch(ClosestTwo { cell: self, products, half })
    }

    #[inline(always)]
    fn closeness<S: Simd>(&self, simd: S, products: &[T], halves: &[T], half: T) -> Pack<T, S> {
        let ([product], [halves]) = (Pack::read(simd, products), Pack::read(simd, halves));
        product.max(product * self.mirror) - (halves + half)
    }
}

struct Scan<'a, T: Real, F> {
    cell: &'a Cell<T>,
    products: &'a mut [T],
    half: T,
    floor: T,
    floors: &'a mut [T],
    visit: F,
}

impl<T: Real, F: FnMut(usize, T, &mut T) -> T> WithSimd for Scan<'_, T, F> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { cell, products, half, mut floor, floors, mut visit } = self;
        let width = Pack::<T, S>::WIDTH;
        let vectors = products.chunks_exact_mut(width).zip(cell.halves.chunks_exact(width));
        for (at, ((products, halves), floors)) in
            vectors.zip(floors.chunks_exact_mut(width)).enumerate()
        {
            let closeness = cell.closeness(simd, products, halves, half);
            let [own] = Pack::read(simd, floors);
            let mut bits = closeness.bits_at_least(own.min(own.splat(floor)));
            if bits != 0 {
                Pack::write([closeness], products);
            }
            while bits != 0 {
                let lane = bits.trailing_zeros() as usize;
                floor = visit(at * width + lane, products[lane], &mut floors[lane]);
                bits &= bits - 1;
            }
        }
    }
}

struct ClosestTwo<'a, T: Real> {
    cell: &'a Cell<T>,
    products: &'a mut [T],
    half: T,
}

impl<T: Real> WithSimd for ClosestTwo<'_, T> {
    type Output = (Entry<T>, T);

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let Self { cell, products, half } = self;
        let (width, zero) = (Pack::<T, S>::WIDTH, Pack::<T, S>::zero(simd));
        let lowest = zero.splat(T::neg_infinity());
        let (mut first, mut second, mut starts) = (lowest, lowest, zero);
        let vectors = products.chunks_exact(width).zip(cell.halves.chunks_exact(width));
        let mut start = zero;
        for (products, halves) in vectors {
            let closeness = cell.closeness(simd, products, halves, half);
            starts = closeness.select_at_most(first, starts, start);
            (first, second) = (first.max(closeness), second.max(first.min(closeness)));
            start = start + T::of(width as f64);
        }
        let best = first.splat(first.largest());
        let mut bits = first.bits_at_least(best);
        let next = match bits.count_ones() {
            1 => best.select_at_most(first, second, first).largest(),
            _ => best.largest(),
        };
        Pack::write([starts], products);
        let mut place = cell.members.len() - 1;
        while bits != 0 {
            let lane = bits.trailing_zeros() as usize;
            place = place.min(products[lane].widen() as usize + lane);
            bits &= bits - 1;
        }
        (Entry { closeness: best.largest(), index: place as u32 }, next)
    }
}
