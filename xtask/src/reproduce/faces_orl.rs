use anyhow::Result;
use classical::{KernelLda, KernelPca, Lda, Mat, MatRef, Pca};
use matrix_io::Reader;
use rayon::prelude::*;

use super::{Experiment, Findings, Form, Source};
use crate::{
    data::locate,
    labelled::{Labelled, mean, nearest, rows_of},
};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "faces-orl",
    protocol: "Yang 2002. The 400 ORL faces are averaged down to 28 x 23. Each in turn is left out of \
               the fit and gets the label of its nearest neighbour among the scores. The kernel forms \
               have the default RBF kernel.",
    needs_download: true,
    run,
};

const WIDTH: usize = 23;

/// The scores of all samples, by a fit to some of them with their labels.
type Method = fn(MatRef<'_, f64>, (&Mat<f64>, &[usize])) -> classical::Result<Mat<f64>>;

const METHODS: [(&str, Method); 4] = [
    ("40 eigenfaces", |all, (some, _)| Pca::new().components(40).fit(some)?.transform(all)),
    ("Fisherfaces on 60 components", |all, (some, labels)| {
        let pca = Pca::new().components(60).fit(some)?;
        Lda::new().fit(pca.transform(some)?, labels)?.transform(pca.transform(all)?)
    }),
    ("40 kernel eigenfaces", |all, (some, _)| KernelPca::new(40).fit(some)?.transform(all)),
    ("kernel Fisherfaces", |all, (some, labels)| {
        KernelLda::new().fit(some, labels)?.transform(all)
    }),
];

fn faces() -> Result<Labelled> {
    let (folder, mut samples) = (locate("orl-faces")?, Mat::zeros(400, 28 * WIDTH));
    for face in 0..400 {
        let image = Reader::new().read::<f64>(folder.join(format!(
            "s{}/{}.pgm",
            face / 10 + 1,
            face % 10 + 1
        )))?;
        for at in 0..samples.ncols() {
            samples[(face, at)] =
                image.matrix().submatrix(at / WIDTH * 4, at % WIDTH * 4, 4, 4).sum() / 16.0;
        }
    }
    Ok(Labelled { samples, labels: (0..400).map(|face| face / 10).collect() })
}

fn run(_: Form, findings: &mut Findings) -> Result<()> {
    let Labelled { samples, labels } = faces()?;
    for (name, method) in METHODS {
        let is_wrong = |face: usize| {
            let others = Vec::from_iter((0..labels.len()).filter(|&other| other != face));
            let known = Vec::from_iter(others.iter().map(|&other| labels[other]));
            let scores = method(samples.as_ref(), (&rows_of(samples.as_ref(), &others), &known))?;
            let found =
                nearest(rows_of(scores.as_ref(), &others).as_ref(), scores.subrows(face, 1));
            Ok(f64::from(known[found] != labels[face]))
        };
        let left_out = (0..labels.len()).into_par_iter();
        let errors = left_out.map(is_wrong).collect::<Result<Vec<_>>>()?;
        findings.percentage(
            &format!("error, {name}"),
            Source::Own,
            0.0..=2.75,
            100.0 * mean(errors),
        );
    }
    let pca = Pca::new().components(60).fit(&samples)?;
    let fisher = Lda::new().fit(pca.transform(&samples)?, &labels)?.directions() * pca.components();
    findings.tiles("The first eigenfaces.", pca.components().subrows(0, 16), WIDTH)?;
    findings.tiles("The first Fisherfaces.", fisher.subrows(0, 16), WIDTH)
}
