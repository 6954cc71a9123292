//! The page that plots all recorded runs.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use anyhow::Result;

use super::record::{Measured, Run};
use crate::{
    page::{
        self, Block, Section, Table,
        plot::{Series, lines},
    },
    workspace,
};

type Measure = fn(&Measured) -> Option<f64>;

pub(super) fn write_page(folder: &Path) -> Result<PathBuf> {
    let mut runs = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == "json") {
            runs.push(Run::load(&path)?);
        }
    }
    runs.sort_by_key(|run| run.started);
    let path = folder.join("history.html");
    workspace::write(&path, &render(&runs)?).map(|()| path)
}

fn render(runs: &[Run]) -> Result<String> {
    let mut table = Table::new(&["Run", "Commit", "Cases", "Machine", "Toolchain"]);
    for (number, run) in (1..).zip(runs) {
        let Run { commit, machine, toolchain, cases, .. } = run.clone();
        table.push(vec![format!("{number}"), commit, cases.len().to_string(), machine, toolchain]);
    }
    let summary = "The number of a run is its place on each plot.".into();
    let mut sections =
        vec![Section { title: "Runs".into(), summary, blocks: vec![Block::Table(table)] }];

    let names = BTreeSet::from_iter(runs.iter().flat_map(|run| run.cases.keys()));
    let methods = BTreeSet::from_iter(names.iter().filter_map(|name| name.rsplitn(3, '/').last()));
    for method in methods {
        let cases = || names.iter().filter(|name| name.starts_with(&format!("{method}/")));
        let mut blocks = Vec::new();
        let measures: [(_, Measure); _] = [
            ("Instructions", |case| Some(case.counts?.instructions as f64)),
            ("Time", |case| Some(case.time?.seconds)),
        ];
        for (measure, value) in measures {
            let series = Vec::from_iter(cases().filter_map(|name| series(runs, name, value)));
            if !series.is_empty() {
                let svg = lines("run", "% of the first run", &series)?;
                blocks.push(Block::Plot { caption: measure.into(), svg });
            }
        }
        sections.push(Section { title: method.into(), summary: String::new(), blocks });
    }
    let introduction = "Runs from different machines or toolchains do not compare.";
    Ok(page::render("Benchmark history", introduction, &sections))
}

fn series(runs: &[Run], name: &str, value: Measure) -> Option<Series> {
    let numbered = (1..).map(f64::from).zip(runs);
    let values =
        Vec::from_iter(numbered.filter_map(|(x, run)| Some((x, value(run.cases.get(name)?)?))));
    let first = values.first()?.1;
    let points = values.iter().map(|&(x, y)| (x, 100.0 * y / first)).collect();
    Some(Series { name: name.splitn(3, '/').last()?.into(), points })
}

#[cfg(test)]
mod tests {
    use super::{super::record::Time, *};

    #[test]
    fn saved_runs_come_back_in_order_and_are_plotted() -> Result<()> {
        let (folder, mut runs) = (tempfile::tempdir()?, Vec::new());
        for (started, commit, seconds) in [(9, "<first>", 2.0), (10, "second", 3.0)] {
            let case = Measured { counts: None, time: Some(Time { seconds, error: 0.0 }) };
            let cases = [("crate/pca/f32/tiny".into(), case)].into();
            runs.push(Run { commit: commit.into(), started, cases, ..Run::default() });
            runs[runs.len() - 1].save(&folder.path().join(format!("{started}.json")))?;
        }
        let page = fs::read_to_string(write_page(folder.path())?)?;
        assert!(page.contains("<td>1</td><td>&lt;first&gt;") && page.contains("2. crate/pca<"));
        assert_eq!(page.matches("<img").count(), 1);
        let line = series(&runs, "crate/pca/f32/tiny", |case| Some(case.time?.seconds));
        assert_eq!(line.map(|line| line.points), Some(vec![(1.0, 100.0), (2.0, 150.0)]));
        Ok(())
    }
}
