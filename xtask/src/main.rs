//! The project's tasks.

#![forbid(unsafe_code)]
#![allow(clippy::print_stdout, clippy::print_stderr)]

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
    /// Run the criterion benchmarks
    Bench(checks::BenchArgs),
    /// Run the checks of continuous integration
    Ci(checks::CiArgs),
    /// Our side of one comparison, in a process of its own so that its memory can be measured
    #[command(hide = true)]
    Measure(compare::MeasureArgs),
}

fn main() -> std::process::ExitCode {
    let result = match Cli::parse().task {
        Task::Reproduce(args) => reproduce::run(&args),
        Task::Data(args) => data::run(&args),
        Task::Compare(args) => compare::run(&args),
        Task::Bench(args) => checks::bench(&args),
        Task::Ci(args) => checks::ci(&args),
        Task::Measure(args) => compare::measure(&args),
    };
    result.inspect_err(|error| eprintln!("error: {error:#}")).map_or(1, |()| 0).into()
}
