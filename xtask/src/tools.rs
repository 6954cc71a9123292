//! Programs that the tasks build for themselves, under `target/tools`.

use std::{
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result};

use crate::workspace::{cargo, run, target_folder, text};

/// The runner that suits the version of gungraun in the workspace at `root`.
pub(crate) fn gungraun_runner(root: &Path) -> Result<PathBuf> {
    let id =
        text(cargo().args(["pkgid", "gungraun", "--manifest-path"]).arg(root.join("Cargo.toml")))?;
    install("gungraun-runner", id.rsplit('@').next().context("gungraun has no version")?)
}

pub(crate) fn cargo_deny() -> Result<Command> {
    install("cargo-deny", "0.22.3").map(Command::new)
}

fn install(name: &str, version: &str) -> Result<PathBuf> {
    let (folder, package) =
        (target_folder(&format!("tools/{name}-{version}"))?, format!("{name}@{version}"));
    let program = folder.join("bin").join(name).with_extension(std::env::consts::EXE_EXTENSION);
    if !program.exists() {
        // These do little work, so an optimised build would never repay itself.
        run(cargo()
            .args(["install", "--quiet", "--debug", "--locked", &package, "--root"])
            .arg(&folder))?;
    }
    Ok(program)
}
