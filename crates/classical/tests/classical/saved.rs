//! Models of format version 1 open, and give what a fresh fit gives.

use classical::*;

use crate::{assert_small, hadamard};

fn path(kind: &str) -> String {
    format!("{}/tests/models/{kind}-1.subspace", env!("CARGO_MANIFEST_DIR"))
}

#[test]
fn each_kind_opens_whole() {
    let x = Mat::from_fn(35, 3, |i, j| {
        (3 - j) as f64 * (i % 5) as f64
            + (j * j + 1) as f64 * f64::from(i % 7 == 0)
            + hadamard(i, j + 1)
    });
    let (y, labels) =
        (Mat::from_fn(35, 1, |i, _| (i % 5) as f64), Vec::from_iter((0..35).map(|i| i % 5 / 2)));
    macro_rules! check {
        ($($kind:literal, $model:ty, $fit:expr, $apply:expr;)*) => {$(
            let (fresh, apply): ($model, fn(&$model, &Mat<f64>) -> Result<Mat<f64>>) = ($fit.unwrap(), $apply);
            assert_small(apply(&<$model>::load(path($kind)).unwrap(), &x).unwrap() - apply(&fresh, &x).unwrap(), 1e-3);
        )*};
    }
    let (mut moments, mut sketch) = (Moments::new(), IncrementalPca::new(2));
    check! {
        "pca", PcaModel, Pca::new().whiten(Whitening::Zca).fit(&x), |model, x| model.transform(x);
        "moments", Moments, moments.update_labelled(&x, &labels).map(|()| moments), |moments, _| moments.covariance();
        "incremental-pca", IncrementalPca, sketch.update(&x).map(|()| sketch), |sketch, x| sketch.model()?.transform(x);
        "factors", FactorModel, FactorAnalysis::new(1).fit(&x), |model, x| model.inverse_transform(model.transform(x)?);
        "cca", CcaModel, Cca::new().fit(&x, &y), |model, x| model.predict_y(x);
        "lda", LdaModel, Lda::new().fit(&x, &labels), |model, x| model.probabilities(x);
        "ica", IcaModel, Ica::new().components(2).fit(&x), |model, x| model.inverse_transform(model.transform(x)?);
        "kernel-pca", KernelPcaModel, KernelPca::new(2).fit(&x), |model, x| model.inverse_transform(model.transform(x)?);
        "kernel-cca", KernelCcaModel, KernelCca::new(1).fit(&x, &y), |model, x| model.transform_x(x);
        "kernel-lda", KernelLdaModel, KernelLda::new().fit(&x, &labels), |model, x| model.probabilities(x);
    }
}
