//! `cargo xtask standalone`: each crate as a stranger gets it, in a project outside the checkout.

use std::{fs, path::Path, process::Command};

use anyhow::{Context, Result, ensure};

use crate::{
    tools,
    workspace::{self, cargo, root, target_folder, text},
};

const LIBRARIES: [&str; 7] = [
    "core-linalg",
    "classical",
    "low-rank",
    "sparse-coding",
    "cluster",
    "segmentation",
    "matrix-io",
];
const COMMAND: &str = "subspace-cli";
const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Also check the dependencies against the RustSec advisories, which are fetched from GitHub
    #[arg(long)]
    advisories: bool,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let checks = ["check", "bans", "licenses", "sources"];
    workspace::run(
        tools::cargo_deny()?.args(checks).args(args.advisories.then_some("advisories")),
    )?;
    let outside = tempfile::tempdir()?;
    for source in
        [Source::packaged(outside.path())?, Source::Git(format!("file://{}", root().display()))]
    {
        for name in LIBRARIES {
            run_example(name, &source, outside.path())?;
        }
        install_and_run(&source, outside.path())?;
    }
    Ok(())
}

enum Source {
    /// The folder in which the archives of `cargo package` are unpacked.
    Packaged(Box<Path>),
    /// A URL. Git gives the last commit.
    Git(String),
}

impl Source {
    fn packaged(outside: &Path) -> Result<Self> {
        let (names, target) = ([&LIBRARIES[..], &[COMMAND]].concat(), target_folder("standalone")?);
        let mut package = cargo();
        package
            .args(["package", "--quiet", "--no-verify", "--allow-dirty", "--target-dir"])
            .arg(&target);
        workspace::run(package.args(names.iter().map(|name| format!("--package={name}"))))?;
        for name in names {
            let archive = target.join(format!("package/{name}-{VERSION}.crate"));
            workspace::run(Command::new("tar").arg("-xmzf").arg(archive).current_dir(outside))?;
        }
        Ok(Self::Packaged(outside.into()))
    }

    /// A packaged crate asks the registry for its siblings, so they are patched in.
    fn cargo(&self, project: &Path, task: &str) -> Result<Command> {
        let mut command = cargo();
        command
            .current_dir(project)
            .env("CARGO_TARGET_DIR", target_folder("standalone")?)
            .arg(task);
        if let Self::Packaged(folder) = self {
            command.args(LIBRARIES.map(|name| {
                format!(
                    "--config=patch.crates-io.{name}.path='{}/{name}-{VERSION}'",
                    folder.display()
                )
            }));
        }
        Ok(command)
    }
}

/// The example of the crate's README is the project's `main.rs`.
fn run_example(name: &str, source: &Source, outside: &Path) -> Result<()> {
    let readme = fs::read_to_string(root().join("crates").join(name).join("README.md"))?;
    let example = readme.split("```rust\n").nth(1).and_then(|rest| rest.split("```").next());
    let dependency = match source {
        Source::Packaged(_) => format!("{name} = '{VERSION}'"),
        Source::Git(url) => format!("{name} = {{ git = '{url}' }}"),
    };
    eprintln!("{dependency}");
    let project = tempfile::tempdir_in(outside)?;
    let manifest =
        format!("[package]\nname = 'use-{name}'\nedition = '2024'\n[dependencies]\n{dependency}\n");
    workspace::write(&project.path().join("Cargo.toml"), &manifest)?;
    workspace::write(
        &project.path().join("src/main.rs"),
        example.context("a README has no example")?,
    )?;
    workspace::run(source.cargo(project.path(), "run")?.arg("--quiet"))
}

fn install_and_run(source: &Source, outside: &Path) -> Result<()> {
    let home = tempfile::tempdir_in(outside)?;
    let mut install = source.cargo(home.path(), "install")?;
    match source {
        Source::Packaged(folder) => {
            install.arg("--path").arg(folder.join(format!("{COMMAND}-{VERSION}")))
        }
        Source::Git(url) => install.args(["--locked", "--git", url, COMMAND]),
    };
    workspace::run(install.args(["--quiet", "--debug", "--root", "."]))?;

    let mut job = Command::new(home.path().join("bin/subspace"));
    job.current_dir(home.path()).arg("pca").arg(root().join("xtask/samples/digits.npz"));
    text(job.args(["--var", "images", "--components", "2", "--out", "results"]))?;
    let scores = matrix_io::Reader::new().read::<f64>(home.path().join("results/scores.npy"))?;
    ensure!(scores.matrix().shape() == (1797, 2), "the installed command wrote other scores");
    Ok(())
}
