//! `cargo xtask ci`.

use std::process::Command;

use anyhow::{Result, ensure};

use crate::workspace::{self, cargo};

/// The cargo commands that `--full` adds.
const SLOW_CHECKS: [&str; 5] = [
    "test --workspace --tests -- --ignored",
    "bench --package subspace-benches --bench times -- --test",
    "xtask standalone",
    "xtask reproduce --all",
    "xtask compare",
];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Also run the slow tests, every benchmark once, `standalone`, `reproduce --all` and `compare`
    #[arg(long)]
    full: bool,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    workspace::run(Command::new("bash").arg(".ci/run"))?;
    let fails = |check: &&str| workspace::run(cargo().args(check.split(' '))).is_err();
    let failed = Vec::from_iter(SLOW_CHECKS.into_iter().filter(|_| args.full).filter(fails));
    ensure!(failed.is_empty(), "failed: cargo {}", failed.join("; cargo "));
    Ok(())
}
