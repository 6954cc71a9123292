//! The two benchmark programs of one revision: building them, and reading what they find.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::record::{Counts, Time};
use crate::{
    tools,
    workspace::{self, cargo, output, run, text},
};

pub(super) struct Harness {
    pub(super) commit: String,
    /// The root of its workspace.
    root: PathBuf,
    times: PathBuf,
    counts: PathBuf,
}

impl Harness {
    pub(super) fn of_checkout(profile: &str) -> Result<Self> {
        let describe = "describe --always --abbrev=12 --exclude=* --dirty=+changes".split(' ');
        let commit = text(Command::new("git").args(describe)).unwrap_or_else(|_| "unknown".into());
        Self::build(commit, workspace::root().into(), profile, &mut cargo())
    }

    pub(super) fn of_revision(revision: &str, profile: &str) -> Result<Self> {
        let parse = ["rev-parse", "--quiet", "--verify", "--short=12", "--end-of-options"];
        let commit = text(Command::new("git").args(parse).arg(format!("{revision}^{{commit}}")))
            .with_context(|| format!("{revision} is neither a git revision nor a .json file"))?;
        // With an index of its own, git rewrites only the files that differ, so cargo rebuilds little.
        let root = workspace::target_folder("bench/revision")?;
        let mut git = Command::new("git");
        git.env("GIT_INDEX_FILE", root.join(".index")).env("GIT_WORK_TREE", &root);
        run(git.args(["read-tree", "--reset", "-u", &commit]))?;
        ensure!(root.join("benches/counts.rs").exists(), "{revision} has no benchmarks to count");
        Self::build(
            commit,
            root.clone(),
            profile,
            cargo().env("CARGO_TARGET_DIR", root.join("target")),
        )
    }

    fn build(commit: String, root: PathBuf, profile: &str, cargo: &mut Command) -> Result<Self> {
        cargo.args(["bench", "--no-run", "--message-format=json-render-diagnostics"]);
        // With the whole workspace's features, the dev profile reuses what the tests have built.
        cargo.args(["--workspace", "--bench=times", "--bench=counts", "--profile", profile]);
        let messages = json_lines(cargo.arg("--manifest-path").arg(root.join("Cargo.toml")))?;
        let program = |name: &str| {
            let built = messages.iter().filter(|message| message["target"]["name"] == name);
            let path = built.filter_map(|message| message["executable"].as_str()).next_back();
            path.map(PathBuf::from).with_context(|| format!("cargo built no benchmark {name}"))
        };
        Ok(Self { times: program("times")?, counts: program("counts")?, commit, root })
    }

    /// The names of the cases that contain `filter`.
    pub(super) fn names(&self, filter: &str) -> Result<Vec<String>> {
        let list = text(Command::new(&self.times).args(["--bench", "--list"]))?;
        let names = list.lines().filter_map(|line| line.strip_suffix(": benchmark"));
        Ok(names.filter(|name| name.contains(filter)).map(String::from).collect())
    }

    pub(super) fn time(&self, name: &str) -> Result<Time> {
        let home = tempfile::tempdir()?;
        let mut criterion = Command::new(&self.times);
        criterion.env("CRITERION_HOME", home.path()).args(["--bench", "--noplot", "--quiet"]);
        output(criterion.args(["--exact", name]))?;
        let (family, rest) = name.split_once('/').context("a case has no crate")?;
        let path = home.path().join(family).join(rest.replace('/', "_")).join("new/estimates.json");
        let estimates: Value = serde_json::from_slice(&fs::read(path)?)?;
        let seconds = |key| estimates["median"][key].as_f64().map(|nanoseconds| 1e-9 * nanoseconds);
        let (seconds, error) = seconds("point_estimate")
            .zip(seconds("standard_error"))
            .context("criterion gave no median")?;
        Ok(Time { seconds, error })
    }

    pub(super) fn count(&self, filter: &str) -> Result<Vec<(String, Counts)>> {
        output(Command::new("valgrind").arg("--version"))
            .context("counting needs Valgrind: install it, or pass --no-counts")?;
        let runner = tools::gungraun_runner(&self.root)?;
        let inherited = env::var_os("PATH").unwrap_or_default();
        let folders = runner.parent().map(Path::to_owned).into_iter();
        let (home, mut gungraun) = (tempfile::tempdir()?, Command::new(&self.counts));
        gungraun.env("PATH", env::join_paths(folders.chain(env::split_paths(&inherited)))?);
        gungraun.env("SUBSPACE_BENCH_FILTER", filter).env("GUNGRAUN_HOME", home.path());
        gungraun.env("SUBSPACE_BENCH_EVIDENCE", home.path());
        eprintln!("counting the instructions of {}", self.commit);
        let options = ["--bench", "--output-format=json", "--parallel=auto"];
        json_lines(gungraun.args(options))?
            .iter()
            .map(|summary| counts(summary, home.path()))
            .collect()
    }
}

fn json_lines(command: &mut Command) -> Result<Vec<Value>> {
    Ok(serde_json::Deserializer::from_slice(&output(command)?)
        .into_iter()
        .collect::<Result<_, _>>()?)
}

/// Joins gungraun's `summary` of a case to the evidence that the case has left in `folder`.
fn counts(summary: &Value, folder: &Path) -> Result<(String, Counts)> {
    let id = summary["id"].as_str().context("gungraun's summary has no id")?;
    let evidence: Value = serde_json::from_slice(&fs::read(folder.join(id))?)?;
    let name = evidence["name"].as_str().context("a case has no name")?;
    let instructions = summary.pointer("/profiles/0/data/total/metrics/Ir/values/new");
    let counts = Counts {
        instructions: instructions
            .and_then(Value::as_u64)
            .filter(|&count| count > 0)
            .with_context(|| format!("gungraun did not count {name}"))?,
        iterations: evidence["iterations"].as_u64(),
        loss: evidence["loss"].as_f64().with_context(|| format!("{name} has no finite loss"))?,
    };
    Ok((name.into(), counts))
}
