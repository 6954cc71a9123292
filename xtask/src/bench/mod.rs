//! `cargo xtask bench`: measures this checkout, records the run, and compares it with another.

mod changes;
mod harness;
mod history;
mod record;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::workspace;
use changes::Changes;
use harness::Harness;
use record::Run;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Only the cases whose name contains this, such as `low-rank/rpca/` or `/f32/`
    #[arg(default_value = "", hide_default_value = true)]
    filter: String,

    /// Fail on a regression from this git revision, or from the run in this .json file
    #[arg(long, value_name = "REV|FILE")]
    against: Option<String>,

    /// Only count instructions, iterations and loss; time nothing
    #[arg(long)]
    quick: bool,

    /// Only time; this needs no Valgrind, and leaves nothing to fail on
    #[arg(long, conflicts_with = "quick")]
    no_counts: bool,

    /// The cargo profile; `dev` builds much sooner, but its counts follow optimised code less closely
    #[arg(long, default_value = "bench")]
    profile: String,

    /// Also write the run, of all cases, to this file
    #[arg(long, value_name = "FILE", conflicts_with_all = ["filter", "no_counts"])]
    save: Option<PathBuf>,

    /// The folder of the recorded runs and their page [default: target/bench/runs]
    #[arg(long, value_name = "FOLDER")]
    runs: Option<PathBuf>,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let (file, revision) = match args.against.as_deref() {
        Some(file) if file.ends_with(".json") => (Some(Run::load(Path::new(file))?), None),
        revision => (None, revision),
    };
    let mut harnesses =
        Vec::from_iter(revision.map(|name| Harness::of_revision(name, &args.profile)).transpose()?);
    harnesses.push(Harness::of_checkout(&args.profile)?);
    let mut runs = measure(&harnesses, args)?;
    let new = runs.pop().expect("the checkout was measured");
    ensure!(!new.cases.is_empty(), "no case that was asked for has {:?} in its name", args.filter);

    let folder = args.runs.clone().map_or_else(|| workspace::target_folder("bench/runs"), Ok)?;
    new.save(&folder.join(new.file_name()))?;
    args.save.iter().try_for_each(|path| new.save(path))?;
    eprintln!("history: {}", history::write_page(&folder)?.display());

    let is_baseline = file.is_some();
    let Some(mut old) = file.or(runs.pop()) else {
        println!("{}", new.table());
        return Ok(());
    };
    old.cases.retain(|name, _| name.contains(&args.filter));
    let changes = Changes::between(&old, &new);
    println!("{changes}");
    ensure!(changes.regressions.is_empty(), "regressed: {}", changes.regressions.join(", "));
    ensure!(args.no_counts || changes.compared > 0, "the two runs have no counted case in common");
    ensure!(
        args.no_counts || !is_baseline || changes.unmatched == 0,
        "the recorded run has other cases; replace it with --save"
    );
    Ok(())
}

fn measure(harnesses: &[Harness], args: &Args) -> Result<Vec<Run>> {
    let mut runs = harnesses
        .iter()
        .map(|h| Run::start(&h.commit, &args.profile))
        .collect::<Result<Vec<_>>>()?;
    let mut names = Vec::new();
    for (harness, run) in harnesses.iter().zip(&mut runs) {
        if !args.no_counts {
            for (name, counts) in harness.count(&args.filter)? {
                run.cases.entry(name).or_default().counts = Some(counts);
            }
        }
        names.push(if args.quick { Vec::new() } else { harness.names(&args.filter)? });
    }
    // The revisions take turns at each case, so that a slow spell of the machine hits both.
    for name in &names[names.len() - 1] {
        eprintln!("{name}");
        for ((harness, run), own) in harnesses.iter().zip(&mut runs).zip(&names) {
            if own.contains(name) {
                run.cases.entry(name.clone()).or_default().time = Some(harness.time(name)?);
            }
        }
    }
    Ok(runs)
}
