//! The `subspace` command: arguments in, one library call, files out.
#![forbid(unsafe_code)]
#![expect(clippy::print_stderr, reason = "errors go to the terminal")]

mod commands;
mod hints;
mod job;
mod matching;
mod options;
mod output;
mod plots;
mod results;
mod samples;

use std::process::ExitCode;

use clap::Parser;

/// Subspace methods on your own files. Rows are samples.
#[derive(Parser)]
#[command(name = "subspace", version)]
#[command(
    after_help = "Example:\n  subspace pca samples.npy --components 2 --out results\n\nExit status: 0 done, 1 bad input or no convergence, 2 usage, 130 interrupted."
)]
struct Cli {
    #[command(subcommand)]
    command: commands::Any,
}

/// Runs the command that the process's arguments name.
pub fn run() -> ExitCode {
    let command = Cli::parse().command;
    command.run().unwrap_or_else(|error| {
        output::wait_for_interruption();
        eprintln!("error: {error:#}");
        if let Some(hint) = hints::for_error(&error, command.takes_missing()) {
            eprintln!("hint: {hint}");
        }
        ExitCode::FAILURE
    })
}
