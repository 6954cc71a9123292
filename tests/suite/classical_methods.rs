//! The classical methods in the conformance suite.

use std::path::Path;

use classical::*;
use core_linalg::{product::scaled, random::Random};

use crate::conformance::{Answer, Array, Axis, Change, Method, Promise, conforms};

/// Three skewed sources in 60 features.
fn input() -> Mat<f64> {
    let (mut random, mixing) = (Random::new(0), Random::new(1).normal_matrix::<f64>(3, 60));
    let sources = Mat::from_fn(300, 3, |_, k| {
        (3 - k) as f64 * (random.uniform() / random.uniform().sqrt()).ln()
    });
    sources * mixing + Mat::from_fn(300, 60, |_, _| 0.3 * random.normal())
}

/// Labels and a second view that follow the samples through every change: from their lengths.
fn companions<T: Real>(data: MatRef<'_, T>) -> (Vec<usize>, Mat<T>) {
    let length = |i| data.row(i).iter().map(|x| x.widen().powi(2)).sum::<f64>().sqrt();
    let mean = (0..data.nrows()).map(length).sum::<f64>() / data.nrows() as f64;
    let share = |i| (length(i) / mean).min(3.0);
    (
        (0..data.nrows()).map(|i| share(i) as usize).collect(),
        Mat::from_fn(data.nrows(), 1, |i, _| T::of(share(i))),
    )
}

/// Each case has its model, its fit, its scores, their power of the data's unit, whether a shift
/// leaves them alone, and its report.
macro_rules! methods {
    ($($test:ident: $name:ident, $model:ty, $fit:expr, $scores:ident, $degree:literal, $harmless:expr, $report:expr;)*) => {
        conforms! { $($test: $name),* }
        $(struct $name;

        impl $name {
            fn model<T: Real>(data: MatRef<'_, T>, control: &Control<'_>) -> Result<$model> {
                let fit: fn(MatRef<'_, T>, &Control<'_>) -> Result<$model> = $fit;
                fit(data, control)
            }
        }

        impl Method for $name {
            fn input(&self) -> Mat<f64> {
                input()
            }

            fn fit<T: Real>(&self, data: MatRef<'_, T>, control: &Control<'_>) -> Result<Answer> {
                let (model, report): (_, fn(&$model) -> Option<Report>) = (Self::model(data, control)?, $report);
                Ok(answer(scaled(model.$scores(data)?.as_ref(), 1.0), $degree, report(&model)))
            }

            fn promise(&self, change: Change) -> Promise {
                match change {
                    Change::OneThread => Promise::SameBits,
                    Change::Shift | Change::ConstantColumn if !$harmless => Promise::Valid,
                    Change::DuplicateRow | Change::ZeroRow | Change::Ties => Promise::Valid,
                    _ => Promise::SameAnswer,
                }
            }

            fn save_and_load<T: Real>(&self, data: MatRef<'_, T>, path: &Path) -> Result<[Mat<T>; 2]> {
                let model = Self::model(data, Control::idle())?;
                model.save(path)?;
                Ok([model.$scores(data)?, <$model>::load(path)?.$scores(data)?])
            }
        })*
    };
}

/// The products of the scores have no freedom of sign.
fn answer(scores: Mat<f64>, degree: i32, report: Option<Report>) -> Answer {
    let products = core_linalg::product::multiply(scores.as_ref(), scores.transpose());
    Answer { arrays: vec![Array::new(products.as_ref(), [Axis::Samples; 2], 2 * degree)], report }
}

fn pca(solver: PcaSolver) -> Pca {
    Pca::new().components(3).solver(solver)
}

methods! {
    pca_covariance: Covariance, PcaModel, |x, _| pca(PcaSolver::Automatic).fit(x), transform, 1, true, |_| None;
    pca_gram: Gram, PcaModel, |x, _| pca(PcaSolver::Gram).fit(x), transform, 1, true, |_| None;
    pca_krylov: Krylov, PcaModel, |x, c| pca(PcaSolver::Krylov).fit_with(x, c), transform, 1, true, |m| Some(m.report().clone());
    pca_whitened: Whitened, PcaModel, |x, _| Pca::new().standardize(true).whiten(Whitening::Zca).fit(x), transform, 0, true, |_| None;
    factors: Factors, FactorModel, |x, c| FactorAnalysis::new(3).fit_with(x, c), transform, 0, true, |m| Some(m.report().clone());
    ica: Sources, IcaModel, |x, _| Ica::new().components(3).fit(x), transform, 0, true, |_| None;
    fast_ica: FastSources, IcaModel, |x, c| Ica::new().components(3).solver(IcaSolver::Symmetric).fit_with(x, c), transform, 0, true, |m| Some(m.report().clone());
    cca: Pairs, CcaModel, |x, _| Cca::new().fit(x, companions(x).1), transform_x, 0, false, |_| None;
    lda: Classes, LdaModel, |x, _| Lda::new().fit(x, &companions(x).0), transform, 0, false, |_| None;
    kernel_pca: KernelAxes, KernelPcaModel, |x, c| KernelPca::new(3).fit_with(x, c), transform, 0, true, |m| Some(m.report().clone());
    nystroem: Landmarks, KernelPcaModel, |x, _| KernelPca::new(3).landmarks(500).fit(x), transform, 0, true, |_| None;
    kernel_ica: KernelSources, IcaModel, |x, _| KernelIca::new().components(3).fit(x), transform, 0, true, |_| None;
    kernel_cca: KernelPairs, KernelCcaModel, |x, _| KernelCca::new(1).fit(x, companions(x).1), transform_x, 0, false, |_| None;
    kernel_lda: KernelClasses, KernelLdaModel, |x, _| KernelLda::new().fit(x, &companions(x).0), transform, 0, false, |_| None;
}
