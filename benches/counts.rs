//! The instructions, iterations and loss of the small cases, by gungraun.
//!
//! Each case prints one line of JSON, and gungraun follows it with a line of its own.
#![expect(clippy::print_stdout, missing_docs, reason = "a harness, most of it made by macros")]

use std::{env, hint::black_box};

use gungraun::prelude::*;
use subspace_benches::{Answer, Case, Job, cases};

/// Only cases whose name contains this variable's value are run.
const FILTER: &str = "SUBSPACE_BENCH_FILTER";

fn chosen() -> Vec<Case> {
    let filter = env::var(FILTER).unwrap_or_default();
    cases().into_iter().filter(|case| case.is_counted && case.name.contains(&filter)).collect()
}

fn prepare(case: Case) -> (String, Job) {
    // Work that is stolen by another thread would be counted differently each time.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread();
    pool.build_global().expect("there is no pool yet");
    // The first product looks up the processor's caches.
    let square = core_linalg::Mat::<f64>::ones(40, 40);
    black_box(core_linalg::product::multiply(square.as_ref(), square.as_ref()));
    (case.name, (case.prepare)().expect("the input can be made"))
}

fn judge((name, answer): (String, Answer)) {
    let evidence = answer().expect("the answer can be judged");
    let (loss, iterations) = (evidence.loss, evidence.iterations);
    println!("{}", serde_json::json!({ "name": name, "loss": loss, "iterations": iterations }));
}

#[library_benchmark]
#[benches::case(iter = chosen(), setup = prepare, teardown = judge)]
fn fit((name, job): (String, Job)) -> (String, Answer) {
    (name, black_box(job().expect("the fit succeeds")))
}

library_benchmark_group!(name = methods, benchmarks = fit);
main!(
    config = LibraryBenchmarkConfig::default()
        .pass_through_env(FILTER)
        .tool(gungraun::Callgrind::with_args(["--cache-sim=no"])),
    library_benchmark_groups = methods
);
