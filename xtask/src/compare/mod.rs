//! `cargo xtask compare`: our default settings against the fastest peer, at equal quality.

mod classical_methods;
mod clustering;
mod coding;
mod completion;
mod kernels;
mod limits;
mod reading;
mod representation;
mod rpca;
mod segmenting;
mod sides;
mod task;
mod workloads;

use anyhow::{Context, Result, ensure};
use clap::{builder::PossibleValuesParser, value_parser};
use low_rank::MatRef;
use matrix_io::{Format, Reader, write_matrix};

use crate::{data::Absent, page::Table, workspace};
use limits::Limits;
use sides::{Cost, Side, THREADS};
pub(crate) use sides::{MeasureArgs, measure};
use task::{Task, Workload};
use workloads::WORKLOADS;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The workloads to run [default: all]
    #[arg(value_name = "NAME", value_parser = PossibleValuesParser::new(WORKLOADS.iter().map(|w| w.name)))]
    names: Vec<String>,

    /// How often each side runs; its best time counts. It stops early after 15 s in all
    #[arg(long, default_value_t = 5, value_parser = value_parser!(u32).range(1..))]
    rounds: u32,
}

/// Runs this long are steady enough not to be repeated.
const ENOUGH_SECONDS: f64 = 15.0;
const INPUT: &str = "input.npy";
const COLUMNS: [&str; 12] = [
    "Workload",
    "Input",
    "Ours",
    "Peer",
    "Ratio",
    "Must",
    "Aim",
    "Quality: ours, peer",
    "Memory / input",
    "Peer's",
    "Share of the limit",
    "Verdict",
];

pub(crate) fn run(args: &Args) -> Result<()> {
    let (peers, mut table, mut failed) = (Side::peers()?, Table::new(&COLUMNS), Vec::new());
    let limits = Limits::measure()?;
    for workload in WORKLOADS
        .iter()
        .filter(|w| args.names.is_empty() || args.names.iter().any(|name| name == w.name))
    {
        let passed = match (workload.prepare)() {
            Ok(task) => compare(workload, &task, (&peers, &limits), args.rounds, &mut table)?,
            Err(error) if error.is::<Absent>() => {
                eprintln!("{}: {error}", workload.name);
                table.push(vec![workload.name.into(), "no data".into()]);
                false
            }
            Err(error) => return Err(error),
        };
        failed.extend((!passed).then_some(workload.name));
    }
    println!(
        "{table}\nThe fit alone, from f64 input with {THREADS} threads on offer: the best of up to {} runs. The peer has its fastest settings.\nThis machine's limits are {limits}.",
        args.rounds
    );
    ensure!(failed.is_empty(), "not passed: {}", failed.join(", "));
    Ok(())
}

#[derive(Clone, Copy)]
struct Run {
    cost: Cost,
    score: f64,
}

/// Adds a row for each orientation of the input. Returns whether all pass.
fn compare(
    workload: &Workload,
    task: &Task,
    (peers, limits): (&[Side], &Limits),
    rounds: u32,
    table: &mut Table,
) -> Result<bool> {
    eprintln!("{}", workload.name);
    // A side's runs follow one another: a virtual machine takes idle memory back within seconds, and
    // touching it again can cost more than a fit.
    let runs = |side, transposed| {
        let mut runs = Vec::<Run>::new();
        while runs.len() < rounds as usize
            && runs.iter().map(|run| run.cost.seconds).sum::<f64>() < ENOUGH_SECONDS
        {
            runs.push(run_once(workload, task, side, transposed)?);
        }
        anyhow::Ok(runs)
    };
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    for transposed in [false, true].into_iter().take(1 + usize::from(workload.symmetric)) {
        write_input(task, transposed)?;
        ours.push(runs(&Side::Ours, transposed)?);
        let peers = match workload.peer {
            "linfa" => &[Side::Linfa],
            name if name.contains("SPAMS") => peers,
            _ => &peers[..1],
        };
        for peer in peers {
            theirs.extend(runs(peer, transposed)?);
        }
    }

    let (theirs, (rows, columns)) = (fastest(&theirs), task.input.shape());
    let memory = |run: Run| run.cost.peak_bytes.map(|bytes| bytes / (8 * rows * columns) as f64);
    let shown =
        |memory: Option<f64>| memory.map_or("not measured".into(), |times| format!("{times:.2}x"));
    let mut all_passed = true;
    for (input, runs) in [format!("{rows} x {columns}"), "transposed".into()].into_iter().zip(&ours)
    {
        let (ours, most_memory) =
            (fastest(runs), runs.iter().filter_map(|&run| memory(run)).reduce(f64::max));
        let ratio = theirs.cost.seconds / ours.cost.seconds;
        let passed = ratio >= workload.must
            && (task.equal_quality)(ours.score, theirs.score)
            && most_memory.zip(workload.memory).is_none_or(|(times, most)| times <= most);
        table.push(vec![
            workload.name.into(),
            input,
            format!("{:.3} s", ours.cost.seconds),
            format!("{} {:.3} s", workload.peer, theirs.cost.seconds),
            format!("{ratio:.1}x"),
            format!("{}x", workload.must),
            format!("{}x", workload.aim),
            format!("{} {}, {}", task.measure, figure(ours.score), figure(theirs.score)),
            shown(most_memory),
            shown(memory(theirs)),
            limits.share(ours.cost, 8 * rows * columns),
            if passed { "pass" } else { "MISS" }.into(),
        ]);
        all_passed &= passed;
    }
    Ok(all_passed)
}

fn turned(matrix: MatRef<'_, f64>, yes: bool) -> MatRef<'_, f64> {
    if yes { matrix.transpose() } else { matrix }
}

/// Row-major either way, as NumPy users have it.
fn write_input(task: &Task, transposed: bool) -> Result<()> {
    let columns = turned(task.input.as_ref(), !transposed).to_owned();
    let path = workspace::target_folder("compare")?.join(INPUT);
    Ok(write_matrix(path, "input", columns.transpose(), Format::Npy)?)
}

fn run_once(workload: &Workload, task: &Task, side: &Side, transposed: bool) -> Result<Run> {
    let folder = workspace::target_folder("compare")?;
    let (input, answer) = (folder.join(INPUT), folder.join("answer.npy"));
    let cost = side.run(workload.name, &input, &answer)?;
    let answer =
        Reader::new().read::<f64>(&answer).with_context(|| format!("the answer of {side:?}"))?;
    Ok(Run { cost, score: (task.score)(turned(answer.matrix(), transposed))? })
}

fn fastest(runs: &[Run]) -> Run {
    runs.iter()
        .fold(runs[0], |best, &run| if run.cost.seconds < best.cost.seconds { run } else { best })
}

fn figure(score: f64) -> String {
    match score {
        1e4.. => format!("{score:.0}"),
        1.0.. => format!("{score:.3}"),
        _ => format!("{score:.1e}"),
    }
}
