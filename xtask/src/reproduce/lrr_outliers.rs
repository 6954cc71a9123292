use anyhow::Result;
use core_linalg::{factor, product::multiply};
use low_rank::{Lrr, Mat, Representation, planted::Union};

use super::{Experiment, Findings, Form, Source, pictures::magnitudes};
use crate::page::plot::{Series, log_lines};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "lrr-outliers",
    protocol: "Liu et al. 2013. Five subspaces of dimension 4 in 200 dimensions have 40 samples \
               each, beside 50 Gaussian outliers; all have unit length. The row space is exact if \
               the projectors on it and on the truth differ by 1e-6 in the Frobenius norm, and the \
               outliers are if they are just the samples whose error is not zero.",
    needs_download: false,
    run,
};

const INLIERS: usize = 200;
const RANK: usize = 20;

fn run(_: Form, findings: &mut Findings) -> Result<()> {
    let data = Union::new(5, 4, 200).samples_each(40).outliers(50).generate::<f64>()?.data;
    let mut basis = Mat::zeros(data.nrows(), RANK);
    basis
        .subrows_mut(0, INLIERS)
        .copy_from(factor::svd(data.subrows(0, INLIERS))?.left.subcols(0, RANK));
    let truth = multiply(basis.as_ref(), basis.transpose());
    let distance = |found: &Representation<f64>| {
        (multiply(found.right(), found.right().transpose()) - &truth).norm_l2()
    };
    let misplaced = |found: &Representation<f64>| {
        let has_error = found.error().row_iter().map(|row| row.norm_max() > 0.0);
        has_error
            .enumerate()
            .filter(|&(sample, has_error)| has_error != (sample >= INLIERS))
            .count()
    };

    let lambdas: Vec<f64> = (2..=14).map(|step| f64::from(step) / 20.0).collect();
    let fits = Lrr::new().path(&data, &lambdas)?.collect::<Result<Vec<_>, _>>()?;
    let by_default = Lrr::new().fit(&data)?;
    let required = fits.iter().filter(|found| matches!(found.lambda(), Some(0.3 | 0.4)));
    for (found, note) in required.map(|found| (found, "")).chain([(&by_default, ", the default")]) {
        let (distance, misplaced) = (distance(found), misplaced(found));
        findings.check(
            &format!("λ = {:.2}{note}", found.lambda().unwrap_or_default()),
            Source::Paper("exact over a range of λ"),
            "exact row space and outliers",
            &format!("off by {distance:.1e}, {misplaced} misplaced"),
            distance <= 1e-6 && misplaced == 0,
        );
    }

    let series = |name: &str, value: &dyn Fn(&Representation<f64>) -> f64| Series {
        name: name.into(),
        points: lambdas.iter().copied().zip(fits.iter().map(value)).collect(),
    };
    let lines = [
        series("error of the row space", &distance),
        series("1 + misplaced samples", &|found| (1 + misplaced(found)) as f64),
    ];
    findings.plot("The sweep over λ.", log_lines("λ", "error", &lines)?);
    let picture = magnitudes(&[by_default.to_dense()?.as_ref()], 0.1, 2);
    findings.picture(
        "|Z| at the default λ. No sample uses an outlier, so their columns are black.",
        &picture,
    )
}
