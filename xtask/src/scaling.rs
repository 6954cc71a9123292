//! `cargo xtask scaling`: builds the command for `benches/scaling.py`.

use std::{env, process::Command};

use anyhow::Result;

use crate::{
    tools,
    workspace::{self, cargo},
};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The rows to measure, such as `pca` [default: all]
    #[arg(value_name = "NAME")]
    names: Vec<String>,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let program = env::current_exe()?.with_file_name("subspace");
    workspace::run(cargo().args(["build", "--release", "--package=subspace-cli"]))?;
    workspace::run(
        Command::new(tools::python()?).arg("benches/scaling.py").arg(program).args(&args.names),
    )
}
