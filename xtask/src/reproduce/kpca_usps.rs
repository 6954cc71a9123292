use anyhow::Result;
use classical::{Kernel, KernelPca, Mat, Pca, faer::Scale};
use core_linalg::{
    factor,
    product::{beside, gram, multiply},
};

use super::{Experiment, Findings, Form, Source};
use crate::labelled::{Labelled, mean};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "kpca-usps",
    protocol: "Schölkopf, Smola and Müller 1997. Components are found on the first 3,000 training \
               digits. A linear classifier is fitted to the scores of all 7,291 and tested on the \
               other 2,007; theirs is an SVM, and ours is ridge regression. The kernel's degree, from \
               2 to 5, and the ridge are chosen on the last 2,000 training digits. Nyström's form is \
               checked on all digits, with the RBF kernel and γ = 0.004.",
    needs_download: true,
    run,
};

const TRAINING: usize = 7291;
const HELD_OUT: usize = 2000;

/// The percentage of errors from `fitted` to `end`, for each ridge as a share of the mean variance.
fn errors(
    scores: &Mat<f64>,
    labels: &[usize],
    (fitted, end): (usize, usize),
    ridges: &[f64],
) -> Result<Vec<f64>> {
    let features =
        beside(scores.as_ref(), Mat::full(scores.nrows(), 1, scores.norm_max()).as_ref());
    let (known, size) = (
        features.subrows(0, fitted),
        scores.subrows(0, fitted).squared_norm_l2() / scores.ncols() as f64,
    );
    let targets = Mat::from_fn(fitted, 10, |i, digit| f64::from(labels[i] == digit));
    let (gram, pull) = (gram(known.transpose()), multiply(known.transpose(), targets.as_ref()));
    let error = |ridge: &f64| {
        let damped = &gram + Mat::<f64>::identity(gram.nrows(), gram.nrows()) * Scale(ridge * size);
        let root = factor::inverse_cholesky(damped.as_ref(), 1e-15)?;
        let votes = &features * (root.transpose() * (&root * &pull));
        let is_wrong = |i: usize| votes.row(i).iter().any(|&vote| vote > votes[(i, labels[i])]);
        Ok(100.0 * mean((fitted..end).map(|i| f64::from(is_wrong(i)))))
    };
    ridges.iter().map(error).collect()
}

/// The held-out error at the best ridge, and the test error there.
fn validated(scores: &Mat<f64>, labels: &[usize]) -> Result<(f64, f64)> {
    const RIDGES: [f64; 4] = [1e-3, 1e-2, 0.03, 0.1];
    let tried =
        errors(scores, labels, (TRAINING - HELD_OUT, TRAINING), &RIDGES)?.into_iter().zip(RIDGES);
    let (held_out, ridge) =
        tried.fold((f64::MAX, 0.0), |best, next| if next.0 <= best.0 { next } else { best });
    Ok((held_out, errors(scores, labels, (TRAINING, labels.len()), &[ridge])?[0]))
}

fn run(_: Form, findings: &mut Findings) -> Result<()> {
    let Labelled { samples, labels } = Labelled::usps()?;
    let some = samples.subrows(0, 3000);
    let linear = validated(&Pca::new().components(128).fit(some)?.transform(&samples)?, &labels)?.1;
    findings.note("test error, 128 linear components", "8.6%", &format!("{linear:.2}%"));
    let mut best = (f64::MAX, 0.0, 0);
    for degree in 2..=5 {
        let method =
            KernelPca::new(2048).kernel(Kernel::Polynomial { degree, gamma: None, offset: 0.0 });
        let (held_out, test) = validated(&method.fit(some)?.transform(&samples)?, &labels)?;
        findings.note(
            &format!("degree {degree}: held-out and test error"),
            "",
            &format!("{held_out:.2}%, {test:.2}%"),
        );
        best = if held_out < best.0 { (held_out, test, degree) } else { best };
    }
    let what = format!("test error, 2,048 components of degree {}", best.2);
    findings.percentage(&what, Source::Paper("about 4%"), 0.0..=4.8, best.1);

    let method = KernelPca::new(20).kernel(Kernel::Rbf(Some(0.004)));
    let (exact, sketched) = (method.fit(&samples)?, method.landmarks(2000).fit(&samples)?);
    let pairs = exact.eigenvalues().iter().zip(sketched.eigenvalues());
    let worst =
        pairs.fold(0.0, |worst, (exact, sketched)| (sketched / exact - 1.0).abs().max(worst));
    findings.percentage(
        "2,000 landmarks: error of 20 eigenvalues",
        Source::Own,
        0.0..=1.0,
        100.0 * worst,
    );
    Ok(())
}
