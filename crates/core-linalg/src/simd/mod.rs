//! Entrywise loops on the widest vectors that the processor has, chosen at run time.
//!
//! A [`Kernel`] is written once, as arithmetic on [`Pack`]s, and serves `f32` and `f64` on every
//! instruction set. [`run`] does the loop, the tail and the sums.
//!
//! ```
//! use core_linalg::{Real, simd::{self, Kernel, Pack, Simd, Tally}};
//!
//! /// y += x, and the sum of squares of the new y.
//! struct Accumulate;
//!
//! impl<T: Real> Kernel<T, 1, 1, 1> for Accumulate {
//!     #[inline(always)]
//!     fn apply<S: Simd>(
//!         &self,
//!         [x]: [Pack<T, S>; 1],
//!         [y]: &mut [Pack<T, S>; 1],
//!         tally: &mut Tally<Pack<T, S>, 1>,
//!     ) {
//!         *y = *y + x;
//!         tally.add([y.squared()]);
//!     }
//! }
//!
//! let mut y = [1.0_f32, 1.0];
//! let tally = simd::run(&Accumulate, [&[2.0, 3.0]], [&mut y]);
//! assert_eq!((y, tally.sums), ([3.0, 4.0], [25.0]));
//! ```

mod elementary;
mod pack;
mod padded;
mod panels;
mod rows;

use std::iter::Sum;

pub use pack::{Lanes, Pack};
pub use padded::Padded;
pub use panels::Panels;
pub use pulp::{Simd, WithSimd};
pub use rows::{add_multiple, add_rows, dot, rescale, squared_distance};

use crate::Real;

/// Vectors added up in `T` before the sums move to `f64`: few enough that `f32` loses nothing.
const VECTORS_PER_FLUSH: usize = 128;

/// One step of an entrywise loop that reads `READ` arrays, updates `WRITE` and keeps `SUMS` sums.
///
/// The last vector is padded with zeros, so entries that are all zero must add nothing.
pub trait Kernel<T: Real, const READ: usize, const WRITE: usize, const SUMS: usize> {
    /// Handles one vector of each array. Mark it, and all that it calls, `#[inline(always)]`:
    /// only inlined code is compiled for the chosen instruction set.
    fn apply<S: Simd>(
        &self,
        read: [Pack<T, S>; READ],
        write: &mut [Pack<T, S>; WRITE],
        tally: &mut Tally<Pack<T, S>, SUMS>,
    );
}

/// The sums and the one maximum that a kernel keeps.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tally<V, const SUMS: usize> {
    /// The sums.
    pub sums: [V; SUMS],
    /// The largest magnitude shown to [`Tally::watch`].
    pub peak: V,
}

impl<T: Real, S: Simd, const SUMS: usize> Tally<Pack<T, S>, SUMS> {
    /// Adds one term to each sum.
    #[inline(always)]
    pub fn add(&mut self, terms: [Pack<T, S>; SUMS]) {
        for (sum, term) in self.sums.iter_mut().zip(terms) {
            *sum = *sum + term;
        }
    }

    /// Raises the peak to the magnitude of `value`.
    #[inline(always)]
    pub fn watch(&mut self, value: Pack<T, S>) {
        self.peak = self.peak.max(value.abs());
    }
}

impl<const SUMS: usize> Sum for Tally<f64, SUMS> {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self { sums: [0.0; SUMS], peak: 0.0 }, |total, part| Self {
            sums: std::array::from_fn(|k| total.sums[k] + part.sums[k]),
            peak: total.peak.max(part.peak),
        })
    }
}

/// Runs `kernel` over slices of one length, on the calling thread.
///
/// # Panics
///
/// If their lengths differ.
pub fn run<T: Real, K, const READ: usize, const WRITE: usize, const SUMS: usize>(
    kernel: &K,
    read: [&[T]; READ],
    write: [&mut [T]; WRITE],
) -> Tally<f64, SUMS>
where
    K: Kernel<T, READ, WRITE, SUMS>,
{
    let mut lengths = read.iter().map(|s| s.len()).chain(write.iter().map(|s| s.len()));
    let length = lengths.next().unwrap_or(0);
    assert!(lengths.all(|other| other == length), "a kernel's arrays must have one length");
    dispatch(Loop { kernel, read, write, length })
}

/// Runs a loop that does not fit [`Kernel`] on the widest vectors. As there, mark all that it
/// calls `#[inline(always)]`.
#[inline(always)]
pub fn dispatch<W: WithSimd>(work: W) -> W::Output {
    pulp::Arch::new().dispatch(work)
}

/// Asks for the cache lines of `values`, which a loop will soon read.
#[inline(always)]
pub fn prefetch<T: Real>(values: &[T]) {
    for line in values.chunks(Padded::<T>::LINE) {
        crate::memory::prefetch(line.as_ptr().cast());
    }
}

struct Loop<'k, 'r, 'w, T, K, const READ: usize, const WRITE: usize, const SUMS: usize> {
    kernel: &'k K,
    read: [&'r [T]; READ],
    write: [&'w mut [T]; WRITE],
    length: usize,
}

impl<T: Real, K, const READ: usize, const WRITE: usize, const SUMS: usize>
    Loop<'_, '_, '_, T, K, READ, WRITE, SUMS>
where
    K: Kernel<T, READ, WRITE, SUMS>,
{
    #[inline(always)]
    fn step<S: Simd>(&mut self, at: usize, count: usize, tally: &mut Tally<Pack<T, S>, SUMS>) {
        let any = tally.peak;
        let (mut read, mut write) = ([any; READ], [any; WRITE]);
        for (pack, values) in read.iter_mut().zip(&self.read) {
            pack.load(&values[at..at + count]);
        }
        for (pack, values) in write.iter_mut().zip(&self.write) {
            pack.load(&values[at..at + count]);
        }
        self.kernel.apply(read, &mut write, tally);
        for (pack, values) in write.iter().zip(&mut self.write) {
            pack.store(&mut values[at..at + count]);
        }
    }
}

impl<T: Real, K, const READ: usize, const WRITE: usize, const SUMS: usize> WithSimd
    for Loop<'_, '_, '_, T, K, READ, WRITE, SUMS>
where
    K: Kernel<T, READ, WRITE, SUMS>,
{
    type Output = Tally<f64, SUMS>;

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) -> Self::Output {
        let (zero, width) = (Pack::<T, S>::zero(simd), Pack::<T, S>::WIDTH);
        let mut total = Tally { sums: [0.0; SUMS], peak: 0.0_f64 };
        let mut at = 0;
        while at < self.length {
            let end = self.length.min(at + VECTORS_PER_FLUSH * width);
            let mut tally = Tally { sums: [zero; SUMS], peak: zero };
            while at + width <= end {
                self.step(at, width, &mut tally);
                at += width;
            }
            if at < end {
                self.step(at, end - at, &mut tally);
                at = end;
            }
            for (total, sum) in total.sums.iter_mut().zip(tally.sums) {
                *total += sum.total().widen();
            }
            total.peak = total.peak.max(tally.peak.largest().widen());
        }
        total
    }
}
