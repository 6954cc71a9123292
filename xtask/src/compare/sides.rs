//! One timed run of either side, each in a fresh process: a file in, a file out, one line of JSON.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
    time::Instant,
};

use anyhow::{Context, Result};
use matrix_io::{Format, Reader, write_matrix};
use serde::{Deserialize, Serialize};

use super::workloads::WORKLOADS;
use crate::workspace::{self, output, run};

pub(super) const THREADS: &str = "2";

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Cost {
    /// The fit alone.
    pub(super) seconds: f64,
    /// The whole process's peak resident memory, where the system tells it.
    pub(super) peak_bytes: Option<f64>,
}

pub(super) enum Side {
    Ours,
    Peer { python: PathBuf },
}

impl Side {
    /// The peers, installed at their pinned versions in an environment of their own.
    pub(super) fn peer() -> Result<Self> {
        let folder = workspace::target_folder("peers")?;
        let python = folder.join(if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" });
        if !python.exists() {
            run(Command::new("python3").args(["-m", "venv"]).arg(&folder))?;
        }
        let install = ["-m", "pip", "install", "--quiet", "-r", "benches/peers/requirements.txt"];
        run(Command::new(&python).args(install))?;
        Ok(Self::Peer { python })
    }

    pub(super) fn run(&self, workload: &str, input: &Path, answer: &Path) -> Result<Cost> {
        let (program, task) = match self {
            Self::Ours => (env::current_exe()?, "measure"),
            Self::Peer { python } => (python.clone(), "benches/peers/peers.py"),
        };
        let mut command = Command::new(program);
        command.args([task, workload]).args([input, answer]);
        command.envs(
            ["RAYON_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"]
                .map(|name| (name, THREADS)),
        );
        // These would hold OpenBLAS to slower kernels than the processor has.
        command.env_remove("OPENBLAS_CORETYPE").env_remove("OPENBLAS_L2_SIZE");
        Ok(serde_json::from_slice(&output(&mut command)?)?)
    }
}

#[derive(clap::Args)]
pub(crate) struct MeasureArgs {
    workload: String,
    input: PathBuf,
    answer: PathBuf,
}

pub(crate) fn measure(args: &MeasureArgs) -> Result<()> {
    let workload =
        WORKLOADS.iter().find(|w| w.name == args.workload).context("no such workload")?;
    let input = Reader::new().read::<f64>(&args.input)?;
    let mut meter = Meter(None);
    let answer = (workload.ours)(input.matrix(), &mut meter)?;
    println!("{}", serde_json::to_string(&meter.0.context("the workload timed nothing")?)?);
    Ok(write_matrix(&args.answer, "answer", answer.as_ref(), Format::Npy)?)
}

/// Takes the cost of a fit, without what prepares its input or reshapes its answer.
pub(super) struct Meter(Option<Cost>);

impl Meter {
    pub(super) fn time<R>(&mut self, fit: impl FnOnce() -> R) -> R {
        let started = Instant::now();
        let result = fit();
        self.0 = Some(Cost { seconds: started.elapsed().as_secs_f64(), peak_bytes: peak_bytes() });
        result
    }
}

fn peak_bytes() -> Option<f64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes = status.split("VmHWM:").nth(1)?.split_whitespace().next()?;
    Some(1024.0 * kibibytes.parse::<f64>().ok()?)
}
