//! `cargo xtask reproduce`. A new experiment is a constant and a function, and its name in the list below.

mod auto_cluster;
mod bsds;
mod cca_pose;
mod cluster_faces;
mod cluster_motion;
mod faces_orl;
mod findings;
mod ica;
mod irpca;
mod kpca_usps;
mod ksvd_denoise;
mod ksvd_inpaint;
mod ksvd_recovery;
mod lrr_dependent;
mod lrr_outliers;
mod pictures;
mod rpca_phase;
mod rpca_recovery;
mod rpca_samples;
mod rpca_solvers;
mod rpca_video;

use std::time::Instant;

use anyhow::{Result, ensure};
use clap::builder::PossibleValuesParser;

use crate::{
    data::Absent,
    page::{self, Block, Section},
    workspace,
};
use findings::{Findings, Form, SOURCES, Source};

const EXPERIMENTS: &[Experiment] = &[
    rpca_recovery::EXPERIMENT,
    rpca_phase::EXPERIMENT,
    rpca_solvers::EXPERIMENT,
    rpca_samples::EXPERIMENT,
    rpca_video::EXPERIMENT,
    lrr_dependent::EXPERIMENT,
    lrr_outliers::EXPERIMENT,
    irpca::EXPERIMENT,
    ksvd_recovery::EXPERIMENT,
    ksvd_denoise::EXPERIMENT,
    ksvd_inpaint::EXPERIMENT,
    cluster_motion::LRR,
    cluster_faces::LRR,
    cluster_motion::SSC,
    cluster_faces::SSC,
    cluster_motion::LEAST_SQUARES,
    cluster_motion::BEST,
    auto_cluster::DIGITS,
    auto_cluster::ACCURACY,
    auto_cluster::COUNT,
    kpca_usps::EXPERIMENT,
    faces_orl::EXPERIMENT,
    ica::EXPERIMENT,
    cca_pose::EXPERIMENT,
    bsds::SAMPLE,
    bsds::EXPERIMENT,
];

struct Experiment {
    name: &'static str,
    protocol: &'static str,
    needs_download: bool,
    run: fn(Form, &mut Findings) -> Result<()>,
}

#[derive(clap::Args)]
#[command(
    after_help = "With no arguments: the quick form of each experiment that needs no download."
)]
pub(crate) struct Args {
    /// The experiments to run in full
    #[arg(value_name = "NAME", value_parser = PossibleValuesParser::new(EXPERIMENTS.iter().map(|e| e.name)))]
    names: Vec<String>,

    /// Run every experiment in full
    #[arg(long, conflicts_with = "names")]
    all: bool,

    /// Run the quick forms: fewer sizes and trials, under the same tolerances
    #[arg(long)]
    quick: bool,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let by_default = args.names.is_empty() && !args.all;
    let form = if by_default || args.quick { Form::Quick } else { Form::Full };
    let chosen = EXPERIMENTS.iter().filter(|experiment| {
        args.all
            || args.names.iter().any(|name| name == experiment.name)
            || (by_default && !experiment.needs_download)
    });
    let (sections, passed): (Vec<Section>, Vec<bool>) =
        chosen.map(|experiment| conduct(experiment, form)).unzip();

    let path = workspace::target_folder("reproduce")?.join("report.html");
    workspace::write(
        &path,
        &page::render("Subspace: published experiments, rerun", SOURCES, &sections),
    )?;
    println!("\n{SOURCES}\nReport: {}", path.display());

    let failed: Vec<&str> = sections
        .iter()
        .zip(passed)
        .filter(|(_, passed)| !passed)
        .map(|(section, _)| &*section.title)
        .collect();
    ensure!(failed.is_empty(), "not passed: {}", failed.join(", "));
    println!("Every check passed.");
    Ok(())
}

/// Runs one experiment and prints its table. Returns its part of the page, and whether it passed.
fn conduct(experiment: &Experiment, form: Form) -> (Section, bool) {
    let title = format!("{}{}", experiment.name, form.choose(" (quick form)", ""));
    println!("\n{title}");
    let (started, mut findings) = (Instant::now(), Findings::new());
    let error = (experiment.run)(form, &mut findings).err();
    if let Some(error) = &error {
        findings.cut_short(if error.is::<Absent>() { "no data" } else { "MISS" });
    }
    let passed = findings.passed();
    let Findings { checks, exhibits, .. } = findings;
    let remark = error.map_or_else(
        || format!("Took {:.1} s.", started.elapsed().as_secs_f64()),
        |error| format!("{error:#}"),
    );
    println!("{checks}{remark}");

    let blocks = [Block::Table(checks), Block::Text(remark)].into_iter().chain(exhibits).collect();
    (Section { title, summary: experiment.protocol.into(), blocks }, passed)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outcome_of(run: fn(Form, &mut Findings) -> Result<()>) -> (String, bool) {
        let experiment = Experiment { name: "test", protocol: "", needs_download: false, run };
        let (section, passed) = conduct(&experiment, Form::Quick);
        (page::render("", "", &[section]), passed)
    }

    #[test]
    fn one_miss_or_no_check_at_all_fails_an_experiment() {
        let (page, passed) = outcome_of(|_, findings| {
            findings.check("first", Source::Own, "1", "1", true);
            findings.check("second", Source::Own, "1", "2", false);
            Ok(())
        });
        assert!(!passed && page.contains("MISS"));
        assert!(!outcome_of(|_, _| Ok(())).1);
    }

    #[test]
    fn absent_data_never_counts_as_passed() {
        let (page, passed) = outcome_of(|_, findings| {
            findings.check("first", Source::Own, "1", "1", true);
            crate::data::locate("no-such-set")?;
            Ok(())
        });
        assert!(!passed && page.contains("no data") && page.contains("cargo xtask data"));
    }
}
