//! The instructions, iterations and loss of the small cases, by gungraun. `cargo xtask bench` runs it.
#![expect(missing_docs, reason = "macros make the public items")]

use std::{env, fs, hint::black_box, path::PathBuf};

use gungraun::prelude::*;
use subspace_benches::{Answer, Case, Job, cases};

/// Only cases whose name contains this variable's value are run.
const FILTER: &str = "SUBSPACE_BENCH_FILTER";
/// The folder in which each case leaves its evidence, under gungraun's name for it.
const EVIDENCE: &str = "SUBSPACE_BENCH_EVIDENCE";

/// A case's number and name.
type Label = (usize, String);

fn chosen() -> Vec<(usize, Case)> {
    let filter = env::var(FILTER).unwrap_or_default();
    let is_chosen = |case: &Case| case.is_counted && case.name.contains(&filter);
    cases().into_iter().filter(is_chosen).enumerate().collect()
}

fn prepare((number, case): (usize, Case)) -> (Label, Job) {
    // Work that is stolen by another thread would be counted differently each time.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread();
    pool.build_global().expect("there is no pool yet");
    // The first product looks up the processor's caches.
    let square = core_linalg::Mat::<f64>::ones(40, 40);
    black_box(core_linalg::product::multiply(square.as_ref(), square.as_ref()));
    ((number, case.name), (case.prepare)().expect("the input can be made"))
}

fn judge(((number, name), answer): (Label, Answer)) {
    let evidence = answer().expect("the answer can be judged");
    let (loss, iterations) = (evidence.loss, evidence.iterations);
    let json = serde_json::json!({ "name": name, "loss": loss, "iterations": iterations });
    if let Some(folder) = env::var_os(EVIDENCE).map(PathBuf::from) {
        fs::write(folder.join(format!("case_{number}")), json.to_string())
            .expect("the folder exists");
    }
}

#[library_benchmark]
#[benches::case(iter = chosen(), setup = prepare, teardown = judge)]
fn fit((label, job): (Label, Job)) -> (Label, Answer) {
    (label, black_box(job().expect("the fit succeeds")))
}

library_benchmark_group!(name = methods, benchmarks = fit);
main!(
    config = LibraryBenchmarkConfig::default()
        .pass_through_envs([FILTER, EVIDENCE])
        .tool(gungraun::Callgrind::with_args(["--cache-sim=no"])),
    library_benchmark_groups = methods
);
