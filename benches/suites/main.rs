//! Criterion benchmarks: every method, on a small and a large input, in `f32` and `f64`.

mod classical_methods;
mod clustering;
mod coding;
mod completion;
mod linalg;
mod representation;
mod rpca;
mod segmenting;

use std::time::Duration;

use criterion::Criterion;

fn main() {
    let mut criterion = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(500))
        .measurement_time(Duration::from_secs(3))
        .configure_from_args();
    for suite in [
        linalg::run::<f32>,
        linalg::run::<f64>,
        rpca::run::<f32>,
        rpca::run::<f64>,
        representation::run::<f32>,
        representation::run::<f64>,
        completion::run::<f32>,
        completion::run::<f64>,
        coding::run::<f32>,
        coding::run::<f64>,
        clustering::run::<f32>,
        clustering::run::<f64>,
        classical_methods::run::<f32>,
        classical_methods::run::<f64>,
        segmenting::run::<f32>,
        segmenting::run::<f64>,
    ] {
        suite(&mut criterion).expect("the benchmarks' settings are valid");
    }
    criterion.final_summary();
}
