//! The wall time of every case, by criterion.

use std::{cell::LazyCell, time::Duration};

use criterion::{Criterion, SamplingMode};

fn main() {
    let mut criterion = Criterion::default()
        .sample_size(10)
        .nresamples(2000)
        .warm_up_time(Duration::from_millis(100))
        .measurement_time(Duration::from_millis(400))
        .configure_from_args();
    for case in subspace_benches::cases() {
        let (family, rest) = case.name.split_once('/').expect("a name has four parts");
        // Only the cases that the filter lets through make their input.
        let job = LazyCell::new(|| (case.prepare)().expect("the input can be made"));
        criterion.benchmark_group(family).sampling_mode(SamplingMode::Flat).bench_function(
            rest,
            |bencher| {
                let job = &*job;
                bencher.iter(|| job().expect("the fit succeeds"));
            },
        );
    }
}
