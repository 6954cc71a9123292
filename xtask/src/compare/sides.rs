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

use super::{limits::ProductCounter, workloads::WORKLOADS};
use crate::{
    tools::python,
    workspace::{self, output, run},
};

pub(super) const THREADS: usize = 2;
const PEERS: &str = "benches/peers/peers.py";
const LINFA: &str =
    "run --quiet --release --manifest-path benches/linfa/Cargo.toml --target-dir target/linfa --";

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Cost {
    /// The fit alone.
    pub(super) seconds: f64,
    /// The whole process's peak resident memory, where the system tells it.
    pub(super) peak_bytes: Option<f64>,
    /// In our product kernels, in `f32` and in `f64`.
    #[serde(default)]
    pub(super) multiply_adds: [u64; 2],
}

#[derive(Debug)]
pub(super) enum Side {
    Ours,
    /// A program of its own, outside the workspace.
    Linfa,
    /// With the OpenBLAS `kernels` of this name, or those that it picks by itself.
    Peer {
        python: PathBuf,
        kernels: Option<&'static str>,
    },
}

impl Side {
    /// The OpenBLAS in SPAMS does not know recent processors, so each set of kernels that can run is offered too.
    pub(super) fn peers() -> Result<Vec<Self>> {
        let python = python()?;
        let choices = [None].into_iter().chain(usable_kernels().map(Some));
        Ok(choices.map(|kernels| Self::Peer { python: python.clone(), kernels }).collect())
    }

    pub(super) fn run(&self, workload: &str, input: &Path, answer: &Path) -> Result<Cost> {
        let (mut command, task) = match self {
            Self::Ours => (Command::new(env::current_exe()?), "measure"),
            Self::Linfa => (workspace::cargo(), LINFA),
            Self::Peer { python, .. } => (Command::new(python), PEERS),
        };
        command.args(task.split(' ')).arg(workload).args([input, answer]);
        command.envs(
            ["RAYON_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"]
                .map(|name| (name, THREADS.to_string())),
        );
        // These would hold OpenBLAS to slower kernels than the processor has.
        command.env_remove("OPENBLAS_CORETYPE").env_remove("OPENBLAS_L2_SIZE");
        if let Self::Peer { kernels: Some(kernels), .. } = self {
            command.env("OPENBLAS_CORETYPE", kernels);
        }
        Ok(serde_json::from_slice(&output(&mut command)?)?)
    }
}

/// The 5,000 MNIST digits that one of the peers' packages ships, each followed by its label.
pub(super) fn mnist() -> Result<low_rank::Mat<f64>> {
    let path = workspace::target_folder("compare")?.join("mnist.npy");
    run(Command::new(python()?).arg("benches/peers/mnist.py").arg(&path))?;
    Ok(Reader::new().read::<f64>(path)?.matrix().to_owned())
}

fn usable_kernels() -> impl Iterator<Item = &'static str> {
    #[cfg(target_arch = "x86_64")]
    let usable = [is_x86_feature_detected!("avx2"), is_x86_feature_detected!("avx512f")];
    #[cfg(not(target_arch = "x86_64"))]
    let usable = [false; 2];
    ["Haswell", "SkylakeX"].into_iter().zip(usable).filter(|pair| pair.1).map(|pair| pair.0)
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
    tracing::subscriber::set_global_default(ProductCounter)?;
    let mut meter = Meter(None);
    let answer = (workload.ours)(input.matrix(), &mut meter)?;
    println!("{}", serde_json::to_string(&meter.0.context("the workload timed nothing")?)?);
    Ok(write_matrix(&args.answer, "answer", answer.as_ref(), Format::Npy)?)
}

/// Takes the cost of a fit, without what prepares its input or reshapes its answer.
pub(super) struct Meter(Option<Cost>);

impl Meter {
    pub(super) fn time<R>(&mut self, fit: impl FnOnce() -> R) -> R {
        ProductCounter::take();
        let started = Instant::now();
        let result = fit();
        let (seconds, multiply_adds) = (started.elapsed().as_secs_f64(), ProductCounter::take());
        self.0 = Some(Cost { seconds, peak_bytes: peak_bytes(), multiply_adds });
        result
    }
}

fn peak_bytes() -> Option<f64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes = status.split("VmHWM:").nth(1)?.split_whitespace().next()?;
    Some(1024.0 * kibibytes.parse::<f64>().ok()?)
}
