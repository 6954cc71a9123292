//! The project's tasks.

#![forbid(unsafe_code)]
#![allow(clippy::print_stdout, clippy::print_stderr)]

mod bench;
mod berkeley;
mod checks;
mod clips;
mod compare;
mod data;
mod faces;
mod labelled;
mod motion;
mod page;
mod photographs;
mod reproduce;
mod scaling;
mod standalone;
mod tools;
mod workspace;

use clap::{Parser, Subcommand};

/// The project's tasks.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
struct Cli {
    #[command(subcommand)]
    task: Task,
}

#[derive(Subcommand)]
enum Task {
    /// Rerun published experiments and compare with their figures
    Reproduce(reproduce::Args),
    /// Download and verify the data sets of the published experiments
    Data(data::Args),
    /// Time our methods beside the fastest peers, at equal quality
    Compare(compare::Args),
    /// Measure and record the benchmarks, and compare them with another revision
    Bench(bench::Args),
    /// Time each command on other sizes, layouts, precisions and thread counts (Linux only)
    Scaling(scaling::Args),
    /// Check that each crate works alone, packaged and from git, and run cargo-deny
    Standalone(standalone::Args),
    /// Run the checks of continuous integration
    Ci(checks::Args),
    /// Our side of one comparison, in a process of its own so that its memory can be measured
    #[command(hide = true)]
    Measure(compare::MeasureArgs),
}

fn main() -> std::process::ExitCode {
    let result = match Cli::parse().task {
        Task::Reproduce(args) => reproduce::run(&args),
        Task::Data(args) => data::run(&args),
        Task::Compare(args) => compare::run(&args),
        Task::Bench(args) => bench::run(&args),
        Task::Scaling(args) => scaling::run(&args),
        Task::Standalone(args) => standalone::run(&args),
        Task::Ci(args) => checks::run(&args),
        Task::Measure(args) => compare::measure(&args),
    };
    result.inspect_err(|error| eprintln!("error: {error:#}")).map_or(1, |()| 0).into()
}
