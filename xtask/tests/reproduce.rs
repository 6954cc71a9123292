//! The README's first command, on the shipped samples. `ci --full` runs the rest, optimised.

use std::process::Command;

#[test]
fn the_experiments_on_the_shipped_samples_pass() {
    let arguments = ["reproduce", "--quick", "cluster-samples", "segment-sample"];
    let output = Command::new(env!("CARGO_BIN_EXE_xtask")).args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
}
