//! The changes from one run to another, and which of them are regressions.

use std::fmt;

use super::record::{Counts, Run, Time};
use crate::page::Table;

/// Unrelated edits move a count by up to about 1%, through inlining and the allocator.
const MORE_INSTRUCTIONS: f64 = 0.03;
/// Rounding can move the step at which a tolerance is met, so one more is allowed besides.
const MORE_ITERATIONS: f64 = 0.05;
const MORE_LOSS: f64 = 0.01;
/// A loss that rises by less than this is rounding, or within the solvers' tolerances.
const LOSS_FLOOR: f64 = 1e-6;
/// Smaller changes of a count earn no row.
const NOTABLE: f64 = 0.005;

pub(super) struct Changes {
    table: Table,
    notes: Vec<String>,
    pub(super) regressions: Vec<String>,
    /// The counted cases that both runs have, and those that only one has.
    pub(super) compared: usize,
    pub(super) unmatched: usize,
}

impl Changes {
    pub(super) fn between(old: &Run, new: &Run) -> Self {
        let header = ["Case", "Instructions (± 0)", "Iterations", "Loss", "Time (95%)", "Verdict"];
        let (mut table, mut regressions) = (Table::new(&header), Vec::new());
        // The product kernels pick their loops by the sizes of the processor's caches.
        let same_tools = old.toolchain == new.toolchain && old.machine == new.machine;
        let mut compared = 0;
        for (name, after) in &new.cases {
            let before = old.cases.get(name).copied().unwrap_or_default();
            let counts = before.counts.zip(after.counts);
            let times = before.time.zip(after.time).filter(|_| old.machine == new.machine);
            let faults = counts.map(|(old, new)| faults(old, new, same_tools)).unwrap_or_default();
            compared += usize::from(counts.is_some());
            let is_new = !old.cases.contains_key(name) && after.counts.is_some();
            if !is_new && times.is_none() && counts.is_none_or(|(old, new)| is_alike(old, new)) {
                continue;
            }
            let verdict = match faults.is_empty() {
                _ if is_new => "new".into(),
                true => counts.map_or("", |_| "pass").into(),
                false => format!("WORSE: {}", faults.join(", ")),
            };
            let [instructions, iterations, loss] = counts.map(count_cells).unwrap_or_default();
            let time = times.map(time_cell).unwrap_or_default();
            table.push(vec![name.clone(), instructions, iterations, loss, time, verdict]);
            regressions.extend((!faults.is_empty()).then(|| name.clone()));
        }

        let mut notes = vec![format!(
            "From {} to {}: {} of {compared} counted cases regressed. Time decides nothing.",
            old.commit,
            new.commit,
            regressions.len()
        )];
        if !same_tools {
            let tools =
                [old, new].map(|run| format!("{}; {}", run.machine, run.toolchain)).join(" and ");
            notes
                .push(format!("Instructions decide nothing either, as the runs are from {tools}."));
        }
        let gone = old
            .cases
            .iter()
            .filter(|(name, case)| case.counts.is_some() && !new.cases.contains_key(*name));
        notes.extend(gone.map(|(name, _)| format!("{name} is gone.")));
        let counted =
            old.cases.values().chain(new.cases.values()).filter(|case| case.counts.is_some());
        Self { table, notes, regressions, compared, unmatched: counted.count() - 2 * compared }
    }
}

impl fmt::Display for Changes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.table.rows.is_empty() {
            writeln!(f, "{}", self.table)?;
        }
        f.write_str(&self.notes.join("\n"))
    }
}

fn growth(old: Counts, new: Counts) -> f64 {
    new.instructions as f64 / old.instructions as f64 - 1.0
}

fn faults(old: Counts, new: Counts, same_tools: bool) -> Vec<&'static str> {
    let is_slower =
        |(old, new): (u64, u64)| new as f64 > (1.0 + MORE_ITERATIONS) * old as f64 + 1.0;
    let checks = [
        ("instructions", same_tools && growth(old, new) > MORE_INSTRUCTIONS),
        ("iterations", old.iterations.zip(new.iterations).is_some_and(is_slower)),
        ("loss", new.loss > (1.0 + MORE_LOSS) * old.loss + LOSS_FLOOR),
    ];
    checks.into_iter().filter(|check| check.1).map(|check| check.0).collect()
}

fn is_alike(old: Counts, new: Counts) -> bool {
    growth(old, new).abs() < NOTABLE
        && old.iterations == new.iterations
        && (new.loss - old.loss).abs() <= NOTABLE * old.loss + LOSS_FLOOR
}

fn count_cells((old, new): (Counts, Counts)) -> [String; 3] {
    let step = |old: String, new: String| if old == new { new } else { format!("{old} → {new}") };
    let [before, after] =
        [old, new].map(|c| c.iterations.map(|n| n.to_string()).unwrap_or_default());
    [
        format!("{:+.2}%", 100.0 * growth(old, new)),
        step(before, after),
        step(format!("{:.2e}", old.loss), format!("{:.2e}", new.loss)),
    ]
}

fn time_cell((old, new): (Time, Time)) -> String {
    let ratio = new.seconds / old.seconds;
    let spread = 1.96 * ratio * (old.error / old.seconds).hypot(new.error / new.seconds);
    format!("{}, {:+.0}% ± {:.0}%", new.shown(), 100.0 * (ratio - 1.0), 100.0 * spread)
}

#[cfg(test)]
mod tests {
    use super::{super::record::Measured, *};

    fn run(instructions: u64, iterations: u64, loss: f64, seconds: f64) -> Run {
        let counts = Some(Counts { instructions, iterations: Some(iterations), loss });
        let case = Measured { counts, time: Some(Time { seconds, error: 0.01 * seconds }) };
        Run { cases: [("case".into(), case)].into(), ..Run::default() }
    }

    #[test]
    fn each_count_can_fail_and_time_cannot() {
        let old = run(1000, 20, 0.5, 1.0);
        for (new, verdict) in [
            (run(1020, 22, 0.504, 3.0), "3.00 s, +200% ± 8% | pass"),
            (run(500, 10, 0.1, 1.0), "pass"),
            (run(1100, 20, 0.5, 1.0), "WORSE: instructions"),
            (run(1000, 23, 0.5, 1.0), "WORSE: iterations"),
            (run(900, 20, 0.51, 0.9), "WORSE: loss"),
        ] {
            let changes = Changes::between(&old, &new);
            assert!(changes.to_string().contains(verdict), "{changes}");
            assert_eq!(changes.regressions.is_empty(), verdict.ends_with("pass"));
        }
    }

    #[test]
    fn another_toolchain_leaves_only_iterations_and_loss_to_fail() {
        let old = Run { toolchain: "other".into(), ..run(1000, 20, 0.0, 1.0) };
        assert!(Changes::between(&old, &run(2000, 20, 1e-7, 1.0)).regressions.is_empty());
        assert_eq!(Changes::between(&old, &run(1000, 20, 1e-3, 1.0)).regressions, ["case"]);
    }

    #[test]
    fn cases_that_come_or_go_are_named() {
        let (none, one) = (Run::default(), run(1000, 20, 0.5, 1.0));
        assert!(Changes::between(&none, &one).to_string().contains("| new "));
        assert!(Changes::between(&one, &none).to_string().contains("case is gone"));
        for (old, new, expected) in
            [(&none, &one, (0, 1)), (&one, &none, (0, 1)), (&one, &one, (1, 0))]
        {
            let changes = Changes::between(old, new);
            assert_eq!((changes.compared, changes.unmatched), expected);
        }
    }
}
