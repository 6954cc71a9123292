//! The default method, with the same settings on every set.

use anyhow::Result;
use cluster::{AutoCluster, Clustering, KMeans, LrrSolver, planted};
use rayon::prelude::*;

use super::{Experiment, Findings, Form, Source, cluster_faces::GROUPS, cluster_motion::lrr_by};
use crate::{
    faces,
    labelled::{Labelled, mean},
    motion::{self, Errors},
};

pub(super) const DIGITS: Experiment = Experiment {
    name: "cluster-samples",
    protocol: "Real input that ships with the project: 1,797 handwritten digits (Alpaydin and \
               Kaynak) and 150 iris flowers (Fisher), both CC BY 4.0. The default method is given \
               only the number of clusters.",
    needs_download: false,
    run: samples,
};

pub(super) const ACCURACY: Experiment = Experiment {
    name: "auto-cluster",
    protocol: "The default method, given only the number of clusters. Its constants were chosen \
               with these sets in view; no labels are used on any one of them.",
    needs_download: true,
    run: accuracy,
};

pub(super) const COUNT: Experiment = Experiment {
    name: "cluster-count",
    protocol: "The number of clusters is left to the method: LRR's soft threshold on Hopkins, and \
               the default method on 2 to 20 planted subspaces (dimension 5 in 60, 10% noise) and \
               blobs (10 features, centres of deviation 4), of 60 samples each.",
    needs_download: true,
    run: count,
};

fn fit(set: &Labelled) -> Result<Clustering> {
    Ok(AutoCluster::new().clusters(set.classes()).fit(&set.samples)?)
}

fn check(findings: &mut Findings, name: &str, set: &Labelled, least: f64) -> Result<Clustering> {
    let found = fit(set)?;
    let choice = found.choice().map(|choice| choice.to_string()).unwrap_or_default();
    let what = format!("accuracy, {name}: {choice}");
    findings.percentage(&what, Source::Own, least..=100.0, 100.0 - set.error(&found)?);
    Ok(found)
}

fn samples(_: Form, findings: &mut Findings) -> Result<()> {
    let digits = Labelled::digits()?;
    let by_means = 100.0 - digits.error(&KMeans::new(10).fit(&digits.samples)?)?;
    findings.note("accuracy of k-means, digits", "", &format!("{by_means:.2}%"));
    let found = check(findings, "digits", &digits, by_means)?;
    check(findings, "iris", &Labelled::iris()?, 89.0)?;
    findings.affinity("The links between the digits, sorted by cluster.", &found)
}

fn accuracy(_: Form, findings: &mut Findings) -> Result<()> {
    let faces = faces::all()?;
    let error = |group| {
        let ten = faces.only(&Vec::from_iter(group));
        ten.error(&fit(&ten)?)
    };
    let errors = GROUPS.into_iter().take(3).map(error).collect::<Result<Vec<_>>>()?;
    let published = Source::Quoted("3.18%, tuned (Xu et al. 2021)");
    findings.percentage(
        "error, three sets of ten Yale B subjects",
        published,
        0.0..=3.2,
        mean(errors),
    );
    let found = check(findings, "38 subjects", &faces, 90.0)?;
    check(findings, "ORL", &Labelled::orl()?, 76.0)?;
    check(findings, "COIL-20", &Labelled::coil()?, 82.0)?;
    check(findings, "iris", &Labelled::iris()?, 89.0)?;
    check(findings, "USPS", &Labelled::usps()?, 65.0)?;
    findings.note("error, Hopkins 155", "", &format!("{:.2}%", Errors::of(fit)?.mean(2..=3)));
    findings.affinity("The links between the faces of 38 subjects, sorted by cluster.", &found)
}

fn count(_: Form, findings: &mut Findings) -> Result<()> {
    let is_right = |sequence: &Labelled| {
        let found = lrr_by(LrrSolver::InexactAlm).fit(&sequence.samples)?;
        Ok(usize::from(found.count() == sequence.classes()))
    };
    let right = motion::sequences()?.par_iter().map(is_right).sum::<Result<usize>>()?;
    let ours = format!("{right} of 156");
    findings.check("LRR: right counts", Source::Own, "≥ 105", &ours, right >= 105);

    for kind in ["subspaces", "blobs"] {
        let is_right = |count: usize| {
            let (samples, _) = match kind {
                "blobs" => planted::blobs::<f64>(count, (60, 10), 4.0, count as u64),
                _ => planted::subspaces(count, 5, (60, 60), 0.1, count as u64)?,
            };
            Ok(usize::from(AutoCluster::new().fit(&samples)?.count() == count))
        };
        let right = (2..=20).step_by(2).map(is_right).sum::<Result<usize>>()?;
        let what = format!("the default method: right counts of {kind}");
        findings.check(&what, Source::Own, "≥ 9", &format!("{right} of 10"), right >= 9);
    }
    Ok(())
}
