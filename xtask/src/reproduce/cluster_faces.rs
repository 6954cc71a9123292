//! The published methods on the Extended Yale B faces.

use std::ops::Range;

use anyhow::Result;
use cluster::{Lrr, Ssc, SubspaceClustering};
use core_linalg::random::Random;

use super::{Experiment, Findings, Form, Source};
use crate::{faces, labelled::mean};

pub(super) const LRR: Experiment = Experiment {
    name: "lrr-faces",
    protocol: "The first ten subjects, pixels from 0 to 1, λ = 0.18, the paper's links and unit rows.",
    needs_download: true,
    run: lrr,
};

pub(super) const SSC: Experiment = Experiment {
    name: "ssc-faces",
    protocol: "Elhamifar and Vidal 2013: the form for outliers with α = 20, on subsets of subjects \
               1-10, 11-20, 21-30 and 31-38. The paper takes every subset; we draw 60 of each size \
               from them (12 in the quick form), and take all three of ten subjects. Our file \
               lacks 18 of the paper's 2,432 images.",
    needs_download: true,
    run: ssc,
};

pub(super) const GROUPS: [Range<usize>; 4] = [0..10, 10..20, 20..30, 30..38];

fn lrr(_: Form, findings: &mut Findings) -> Result<()> {
    let faces = faces::all()?.only(&Vec::from_iter(0..10));
    let method = SubspaceClustering::new(Lrr::new().lambda(0.18)).keep_outliers(true);
    let found = method.clusters(10).fit(&faces.samples)?;
    findings.percentage("error", Source::Own, 0.0..=6.5, faces.error(&found)?);
    findings.affinity("The links, sorted by cluster.", &found)
}

fn ssc(form: Form, findings: &mut Findings) -> Result<()> {
    let (faces, method) =
        (faces::all()?, SubspaceClustering::new(Ssc::new().outlier_entries(true)));
    for (size, published) in [(2, 1.86), (3, 3.10), (5, 4.31), (8, 5.85), (10, 7.24)] {
        let all = subsets(size);
        let drawn = Random::new(0).indices(all.len(), all.len().min(form.choose(12, 60)));
        let error = |&at: &usize| {
            let some = faces.only(&all[at]);
            some.error(&method.clone().clusters(some.classes()).fit(&some.samples)?)
        };
        let errors = drawn.iter().map(error).collect::<Result<Vec<_>>>()?;
        findings.percentage(
            &format!("error, {size} subjects, {} of {} subsets", drawn.len(), all.len()),
            Source::Quoted(&format!("{published:.2}%")),
            0.0..=published + 1.0,
            mean(errors),
        );
    }
    Ok(())
}

/// Every choice of so many subjects from one group.
fn subsets(size: u32) -> Vec<Vec<usize>> {
    let of_group = |group: Range<usize>| {
        let masks = (0..1_u32 << group.len()).filter(move |mask| mask.count_ones() == size);
        masks
            .map(move |mask| group.clone().filter(|s| mask >> (s - group.start) & 1 == 1).collect())
    };
    GROUPS.into_iter().flat_map(of_group).collect()
}
