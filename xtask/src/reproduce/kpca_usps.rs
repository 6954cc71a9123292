use anyhow::Result;
use classical::{Kernel, KernelPca, Lda, Mat, Pca};

use super::{Experiment, Findings, Form, Source};
use crate::labelled::{Labelled, mean};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "kpca-usps",
    protocol: "Schölkopf, Smola and Müller 1997. Components are found on the first 3,000 training \
               digits, with the paper's best kernel, (x·y)⁵. A linear classifier is fitted to the \
               scores of all 7,291 and tested on the other 2,007; theirs is an SVM, and ours is LDA. \
               Nyström's form is checked on all digits, with the RBF kernel and γ = 0.004.",
    needs_download: true,
    run,
};

const TRAINING: usize = 7291;

fn run(_: Form, findings: &mut Findings) -> Result<()> {
    let Labelled { samples, labels } = Labelled::usps()?;
    let error = |scores: Mat<f64>| -> Result<f64> {
        let (training, test) = scores.split_at_row(TRAINING);
        let found = Lda::new().fit(training, &labels[..TRAINING])?.predict(test)?;
        Ok(100.0 * mean(found.iter().zip(&labels[TRAINING..]).map(|(a, b)| f64::from(a != b))))
    };
    let some = samples.subrows(0, 3000);
    let linear = error(Pca::new().components(128).fit(some)?.transform(&samples)?)?;
    findings.note("test error, 128 linear components", "8.6%", &format!("{linear:.2}%"));
    let kernel = Kernel::Polynomial { degree: 5, gamma: None, offset: 0.0 };
    let scores = KernelPca::new(2048).kernel(kernel).fit(some)?.transform(&samples)?;
    findings.percentage(
        "test error, 2,048 kernel components",
        Source::Paper("about 4%"),
        0.0..=4.8,
        error(scores)?,
    );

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
