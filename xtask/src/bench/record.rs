//! One run of the benchmarks, as it is kept in JSON.

use std::{
    collections::BTreeMap,
    env, fs,
    path::Path,
    process::Command,
    thread,
    time::{SystemTime, UNIX_EPOCH},
};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::{
    page::Table,
    workspace::{self, text},
};

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Run {
    pub(super) commit: String,
    /// Seconds since 1970.
    pub(super) started: u64,
    /// What times depend on.
    pub(super) machine: String,
    /// What instruction counts depend on besides.
    pub(super) toolchain: String,
    pub(super) cases: BTreeMap<String, Measured>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Measured {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) counts: Option<Counts>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) time: Option<Time>,
}

/// What is the same on every run, however busy the machine.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Counts {
    pub(super) instructions: u64,
    pub(super) iterations: Option<u64>,
    pub(super) loss: f64,
}

/// The median of criterion's samples, and its standard error.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Time {
    pub(super) seconds: f64,
    pub(super) error: f64,
}

impl Time {
    pub(super) fn shown(self) -> String {
        match self.seconds {
            ..1e-3 => format!("{:.1} µs", 1e6 * self.seconds),
            ..1.0 => format!("{:.2} ms", 1e3 * self.seconds),
            _ => format!("{:.2} s", self.seconds),
        }
    }
}

impl Run {
    pub(super) fn start(commit: &str, profile: &str) -> Result<Self> {
        let cpuinfo = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
        let field =
            |name| cpuinfo.lines().find_map(|line| line.strip_prefix(name)?.split(": ").nth(1));
        let processor = field("model name").unwrap_or(env::consts::ARCH);
        let family =
            field("cpu family").map(|family| format!(" (family {family})")).unwrap_or_default();
        let mut toolchain =
            vec![text(Command::new("rustc").arg("--version"))?, env::consts::ARCH.into()];
        toolchain.push(format!("profile {profile}"));
        toolchain.extend(text(Command::new("getconf").arg("GNU_LIBC_VERSION")));
        toolchain.extend(env::var("RUSTFLAGS").ok().filter(|flags| !flags.is_empty()));
        Ok(Self {
            commit: commit.into(),
            started: SystemTime::now().duration_since(UNIX_EPOCH)?.as_secs(),
            machine: format!("{processor}{family}, {} threads", thread::available_parallelism()?),
            toolchain: toolchain.join(", "),
            cases: BTreeMap::new(),
        })
    }

    pub(super) fn file_name(&self) -> String {
        format!("{}-{}.json", self.started, self.commit)
    }

    pub(super) fn load(path: &Path) -> Result<Self> {
        let read = || anyhow::Ok(serde_json::from_slice(&fs::read(path)?)?);
        read().with_context(|| format!("{} is not a recorded run", path.display()))
    }

    pub(super) fn save(&self, path: &Path) -> Result<()> {
        workspace::write(path, &(serde_json::to_string_pretty(self)? + "\n"))
    }

    pub(super) fn table(&self) -> Table {
        let mut table = Table::new(&["Case", "Instructions", "Iterations", "Loss", "Time"]);
        for (name, Measured { counts, time }) in &self.cases {
            let cells = [
                Some(name.clone()),
                counts.map(|counts| counts.instructions.to_string()),
                counts.and_then(|counts| Some(counts.iterations?.to_string())),
                counts.map(|counts| format!("{:.3e}", counts.loss)),
                time.map(|time| {
                    format!("{} ± {:.0}%", time.shown(), 200.0 * time.error / time.seconds)
                }),
            ];
            table.push(cells.map(Option::unwrap_or_default).into());
        }
        table
    }
}
