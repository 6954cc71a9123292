//! How near a fit comes to what the machine can do.

use std::{
    fmt::{self, Debug, Display},
    hint::black_box,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
    time::Instant,
};

use anyhow::Result;
use core_linalg::{Mat, Real, faer::Accum, product, simd::dot};
use rayon::prelude::*;
use tracing::{Event, Metadata, Subscriber, field, span};

use super::sides::{Cost, THREADS};

/// The best rates on the threads of a comparison, for a second.
pub(super) struct Limits {
    /// In `f32`, and in `f64`.
    multiply_adds: [f64; 2],
    bytes: f64,
}

impl Limits {
    pub(super) fn measure() -> Result<Self> {
        let values = vec![1.0_f64; 1 << 26];
        let read = || values.par_chunks(1 << 20).map(|part| dot(part, part)).sum::<f64>();
        let measure = || Self {
            multiply_adds: [product_rate::<f32>(), product_rate::<f64>()],
            bytes: size_of_val(&values[..]) as f64 / shortest(|| _ = black_box(read())),
        };
        Ok(rayon::ThreadPoolBuilder::new().num_threads(THREADS).build()?.install(measure))
    }

    /// The share of its time that a fit would need at the limit, for its products or, if that is
    /// more, for one pass over the `input_bytes`.
    pub(super) fn share(&self, cost: Cost, input_bytes: usize) -> String {
        let work = cost.multiply_adds.iter().zip(self.multiply_adds);
        let products: f64 = work.map(|(&count, rate)| count as f64 / rate).sum();
        let pass = input_bytes as f64 / self.bytes;
        let limit = if products >= pass { "GEMM" } else { "bandwidth" };
        format!("{:.0}% {limit}", 100.0 * products.max(pass) / cost.seconds)
    }
}

impl Display for Limits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [single, double] = self.multiply_adds.map(|rate| 2e-9 * rate);
        write!(
            f,
            "{single:.0} GFLOP/s in f32, {double:.0} in f64, and {:.0} GB/s",
            1e-9 * self.bytes
        )
    }
}

fn product_rate<T: Real>() -> f64 {
    const SIDE: usize = 480;
    let (square, mut outs) =
        (Mat::<T>::ones(SIDE, SIDE), vec![Mat::zeros(SIDE, SIDE); 4 * THREADS]);
    let multiply = |out: &mut Mat<T>| {
        product::multiply_into(out.as_mut(), Accum::Replace, square.as_ref(), square.as_ref());
    };
    (outs.len() * SIDE.pow(3)) as f64 / shortest(|| outs.par_iter_mut().for_each(multiply))
}

fn shortest(mut work: impl FnMut()) -> f64 {
    let time = |_| {
        let started = Instant::now();
        work();
        started.elapsed().as_secs_f64()
    };
    (0..30).map(time).fold(f64::INFINITY, f64::min)
}

static MULTIPLY_ADDS: [AtomicU64; 2] = [const { AtomicU64::new(0) }; 2];

/// Adds up the work that the product kernels announce.
pub(super) struct ProductCounter;

impl ProductCounter {
    /// Those in `f32` and in `f64` since the last call.
    pub(super) fn take() -> [u64; 2] {
        MULTIPLY_ADDS.each_ref().map(|count| count.swap(0, Relaxed))
    }
}

impl field::Visit for ProductCounter {
    fn record_u64(&mut self, field: &field::Field, count: u64) {
        MULTIPLY_ADDS[usize::from(field.name() == "f64")].fetch_add(count, Relaxed);
    }

    fn record_debug(&mut self, _: &field::Field, _: &dyn Debug) {}
}

impl Subscriber for ProductCounter {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.target() == "multiply_adds"
    }

    fn event(&self, event: &Event<'_>) {
        event.record(&mut Self);
    }

    fn new_span(&self, _: &span::Attributes<'_>) -> span::Id {
        span::Id::from_u64(1)
    }

    fn record(&self, _: &span::Id, _: &span::Record<'_>) {}
    fn record_follows_from(&self, _: &span::Id, _: &span::Id) {}
    fn enter(&self, _: &span::Id) {}
    fn exit(&self, _: &span::Id) {}
}
