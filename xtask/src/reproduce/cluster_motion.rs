//! Motion segmentation on Hopkins 155.

use anyhow::Result;
use cluster::{
    Cut, Embedding, LeastSquares, Linking, Lrr, LrrSolver, Mat, Shape, Ssc, SubspaceClustering,
};
use core_linalg::{factor, product::multiply};

use super::{Experiment, Findings, Form, Source};
use crate::{
    labelled::Labelled,
    motion::{Errors, tracks},
};

pub(super) const LRR: Experiment = Experiment {
    name: "lrr-hopkins",
    protocol: "Liu et al. 2013. A sample is a point's track with a 1 appended; λ = 4; links by the \
               fourth power of cosines; the random-walk embedding without unit rows; k-means from \
               20 starts. The error is the mean over the sequences. The published schedule stops \
               about 2.5% above the optimal objective and the published figure depends on that, \
               so the optimum is shown beside it.",
    needs_download: true,
    run: lrr,
};

pub(super) const SSC: Experiment = Experiment {
    name: "ssc-hopkins",
    protocol: "Elhamifar and Vidal 2013: the affine form for noise with α = 800, and each sample's \
               largest coefficients up to 70% of their sum. Their solver stops after 200 \
               iterations and the published figure depends on that, so the optimum is shown beside it.",
    needs_download: true,
    run: ssc,
};

pub(super) const LEAST_SQUARES: Experiment = Experiment {
    name: "lsr-hopkins",
    protocol: "Lu et al. 2012: 12 principal directions and a 1, a zero diagonal, λ = 0.0048, all \
               156 sequences, and the cut of lrr-hopkins. The authors' code gives each cluster \
               its commonest true label, even if another has it too; the stricter score of the \
               other experiments is shown beside theirs.",
    needs_download: true,
    run: least_squares,
};

pub(super) const BEST: Experiment = Experiment {
    name: "best-hopkins",
    protocol: "Our best method, with one setting for all 155 sequences, tuned on them as those of \
               the papers are: LRR by its published schedule, with unit rows in the embedding.",
    needs_download: true,
    run: best,
};

fn errors(method: &SubspaceClustering, input: fn(&Labelled) -> Result<Mat<f64>>) -> Result<Errors> {
    Errors::of(|sequence| Ok(method.clone().clusters(sequence.classes()).fit(&input(sequence)?)?))
}

fn whole(sequence: &Labelled) -> Result<Mat<f64>> {
    Ok(sequence.samples.clone())
}

/// The paper's pipeline, but for its cut.
pub(super) fn lrr_by(schedule: LrrSolver) -> SubspaceClustering {
    SubspaceClustering::new(Lrr::new().lambda(4.0).solver(schedule)).keep_outliers(true)
}

/// The cut of the papers on LRR and least squares.
fn plain_cut() -> Cut {
    Cut::new().embedding(Embedding::RandomWalk).unit_rows(false).starts(20)
}

fn lrr(_: Form, findings: &mut Findings) -> Result<()> {
    let cut = plain_cut();
    let found = errors(&lrr_by(LrrSolver::InexactAlm).cut(cut), whole)?;
    findings.percentage(
        "error, 156 sequences",
        Source::Quoted("1.71%"),
        1.61..=1.81,
        found.mean(..),
    );
    findings.percentage("error, 155", Source::Quoted("1.59%"), 1.49..=1.69, found.mean(2..=3));
    findings.note("the worst sequence", "", &format!("{:.1}%", found.worst()));
    let optimal = errors(&lrr_by(LrrSolver::Certified).cut(cut), whole)?;
    findings.percentage("at the optimum, 156", Source::Own, 0.0..=2.4, optimal.mean(..));
    Ok(())
}

fn ssc(_: Form, findings: &mut Findings) -> Result<()> {
    let by = |published| {
        let ssc = Ssc::new().alpha(800.0).affine(true).published(published);
        let method = SubspaceClustering::new(ssc).linking(Linking::Largest(0.7));
        errors(&method, |one| Ok(tracks(one).to_owned()))
    };
    let found = by(true)?;
    findings.percentage(
        "error, 155 sequences",
        Source::Quoted("2.18%"),
        0.0..=2.5,
        found.mean(2..=3),
    );
    findings.note("two motions", "1.52%", &format!("{:.2}%", found.mean(2..=2)));
    findings.note("three motions", "4.40%", &format!("{:.2}%", found.mean(3..=3)));
    findings.note("at the optimum, 155", "", &format!("{:.2}%", by(false)?.mean(2..=3)));
    Ok(())
}

fn least_squares(_: Form, findings: &mut Findings) -> Result<()> {
    let method = SubspaceClustering::new(LeastSquares::new().lambda(4.8e-3)).cut(plain_cut());
    let found = errors(&method, |one| {
        let scores = multiply(tracks(one), factor::svd(tracks(one))?.right.subcols(0, 12));
        Ok(Mat::from_fn(scores.nrows(), 13, |i, j| if j < 12 { scores[(i, j)] } else { 1.0 }))
    })?;
    findings.percentage(
        "error by the paper's score",
        Source::Paper("2.50%"),
        2.2..=2.8,
        found.mean_impurity(),
    );
    findings.note("after the best matching", "", &format!("{:.2}%", found.mean(..)));
    Ok(())
}

fn best(_: Form, findings: &mut Findings) -> Result<()> {
    let found = errors(&lrr_by(LrrSolver::InexactAlm), whole)?;
    let published = Source::Quoted("0.79% (Ji et al. 2015)");
    findings.percentage("error, 155 sequences", published, 0.0..=1.45, found.mean(2..=3));
    let shape = errors(&SubspaceClustering::new(Shape::Robust(4)), whole)?;
    findings.note("the robust shape interaction matrix", "", &format!("{:.2}%", shape.mean(2..=3)));
    Ok(())
}
