use std::f64::consts::TAU;

use anyhow::Result;
use classical::{Cca, Kernel, KernelCca, Mat, MatRef, Pca};
use core_linalg::{factor, product::beside};

use super::{Experiment, Findings, Form, Source};
use crate::{
    data::locate,
    labelled::{Labelled, mean, rows_of, standardized, table},
};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "cca-pose",
    protocol: "Melzer, Reiter and Bischof 2003. For each COIL-20 object, every second view is fitted \
               against the sine and cosine of its angle, and the angles of the others are read off two \
               scores by least squares. Correlations of nutrimouse and mfeat are checked against QR \
               and the SVD.",
    needs_download: true,
    run,
};

const VIEWS: usize = 72;

fn run(_: Form, findings: &mut Findings) -> Result<()> {
    let objects = Labelled::coil()?.samples;
    let seen = Vec::from_iter((0..VIEWS).step_by(2));
    let poses = Mat::from_fn(seen.len(), 2, |i, j| {
        (TAU * (seen[i] as f64 / VIEWS as f64 - j as f64 / 4.0)).cos()
    });
    let mut errors = [const { Vec::new() }; 3];
    for object in 0..20 {
        // The file's pixels run column by column.
        let views = Mat::from_fn(VIEWS, 1024, |i, at| {
            objects[(object * VIEWS + i, at % 32 * 32 + at / 32)]
        });
        let some = rows_of(views.as_ref(), &seen);
        let (pca, cca) =
            (Pca::new().components(2).fit(&some)?, Cca::new().ridge(1.0).fit(&some, &poses)?);
        let kernel =
            KernelCca::new(2).kernels(Kernel::default(), Kernel::Linear).fit(&some, &poses)?;
        let scores =
            [pca.transform(&views)?, cca.transform_x(&views)?, kernel.transform_x(&views)?];
        for (errors, scores) in errors.iter_mut().zip(scores) {
            let found =
                Cca::new().fit(rows_of(scores.as_ref(), &seen), &poses)?.predict_y(&scores)?;
            let turns = |view: usize| {
                found[(view, 1)].atan2(found[(view, 0)]) / TAU - view as f64 / VIEWS as f64
            };
            errors.extend(
                (1..VIEWS).step_by(2).map(|view| 360.0 * (turns(view) - turns(view).round()).abs()),
            );
        }
        if object == 0 {
            findings.atoms("The first object's two principal components.", pca.components())?;
            findings.atoms("Its two CCA factors.", cca.x_weights().as_ref())?;
        }
    }
    let [pca, cca, kernel] = errors.map(mean);
    let ours = format!("{pca:.1}°, {cca:.1}°, {kernel:.1}°");
    findings.check(
        "held-out angle error: PCA, CCA, kernel CCA",
        Source::Own,
        "PCA's is highest",
        &ours,
        pca > cca.max(kernel),
    );

    let (mice, digits) = (locate("nutrimouse")?, locate("uci-mfeat")?);
    let (genes, lipids) =
        (table(&mice.join("gene.csv"), true)?, table(&mice.join("lipid.csv"), true)?);
    let (fourier, zernike) =
        (table(&digits.join("mfeat-fou.csv"), true)?, table(&digits.join("mfeat-zer.csv"), true)?);
    let digits = (fourier.subcols(0, 76), zernike.subcols(0, 47));
    for (name, (x, y), ridge) in [
        ("nutrimouse", (genes.as_ref(), lipids.as_ref()), 0.5),
        ("mfeat", digits, 0.0),
        ("mfeat", digits, 0.1),
    ] {
        let found = Cca::new().ridge(ridge).components(10).fit(x, y)?;
        let exact =
            factor::singular_values((basis(x, ridge)?.transpose() * basis(y, ridge)?).as_ref())?;
        let worst = found
            .correlations()
            .iter()
            .zip(exact)
            .fold(0.0, |worst, (a, b)| (a - b).abs().max(worst));
        let ours = format!("{worst:.0e}; the first is {:.4}", found.correlations()[0]);
        findings.check(
            &format!("{name}, ridge {ridge}: error of ten correlations"),
            Source::Own,
            "≤ 1e-8",
            &ours,
            worst <= 1e-8,
        );
    }
    Ok(())
}

/// The top of the Q of a standardised `view` stacked on √ridge · I.
fn basis(view: MatRef<'_, f64>, ridge: f64) -> Result<Mat<f64>> {
    let below = Mat::from_fn(view.ncols(), view.ncols(), |i, j| ridge.sqrt() * f64::from(i == j));
    let stacked = beside(standardized(view).transpose(), below.as_ref());
    Ok(factor::qr(stacked.transpose())?.q.subrows(0, view.nrows()).to_owned())
}
