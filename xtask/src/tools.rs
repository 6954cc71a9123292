//! Programs that the tasks install for themselves, under `target`.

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

/// The Python of an environment that has the peers, at their pinned versions.
pub(crate) fn python() -> Result<PathBuf> {
    let folder = target_folder("peers")?;
    let python = folder.join(if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" });
    if !python.exists() {
        run(Command::new("python3").args(["-m", "venv"]).arg(&folder))?;
    }
    let install =
        "-m pip install --quiet --disable-pip-version-check -r benches/peers/requirements.txt";
    run(Command::new(&python).args(install.split(' '))).map(|()| python)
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
