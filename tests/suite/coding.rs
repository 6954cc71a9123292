//! The sparse-coding methods in the conformance suite.

use std::path::Path;

use core_linalg::{check, random::Random};
use sparse_coding::{
    Coder, Control, Denoiser, Dictionary, Encoder, Image, Inpainter, KSvd, Lasso, Learned, Mat,
    MatRef, Missing, Omp, Online, Real, Restored, Result, Rule, Update, planted::Mixtures,
};

use crate::conformance::{Answer, Array, Axis, Change, Method, Promise, conforms};

conforms! {
    omp: ByOthers(|_| Omp::new().sparsity(4).into()),
    omp_correlation: ByOthers(|_| Omp::new().sparsity(4).rule(Rule::Correlation).into()),
    omp_to_an_error: ByOthers(|peak| Omp::new().sparsity(9).max_error(0.2 * peak).into()),
    lasso: ByOthers(|peak| Lasso::new(0.02 * peak * peak).into()),
    elastic_net: ByOthers(|peak| Lasso::new(0.02 * peak * peak).ridge(0.1 * peak * peak).non_negative(true).into()),
    ksvd: Learner::Sweeps(Update::Approximate, false),
    ksvd_exact: Learner::Sweeps(Update::Exact, false),
    ksvd_parallel: Learner::Sweeps(Update::Approximate, true),
    optimal_directions: Learner::Sweeps(Update::Mod, false),
    online: Learner::Batches,
    denoising: Restorer::Denoise,
    inpainting: Restorer::Inpaint,
}

const BY_SAMPLE: [Axis; 2] = [Axis::Samples, Axis::Features];

fn promise(change: Change, unchanged_by: &[Change]) -> Promise {
    match change {
        Change::RowMajor | Change::Strided | Change::OneThread => Promise::SameBits,
        Change::Scale(_) => Promise::SameAnswer,
        _ if unchanged_by.contains(&change) => Promise::SameAnswer,
        _ => Promise::Valid,
    }
}

fn signals(count: usize) -> Mat<f64> {
    Mixtures::new(count, 19, 24, 2).decibels(20.0).generate().unwrap().signals
}

fn both_ways<T: Real>(
    encoder: &Encoder<T>,
    data: MatRef<'_, T>,
    path: &Path,
) -> Result<[Mat<T>; 2]> {
    encoder.save(path)?;
    let fit = |encoder: &Encoder<T>| encoder.dictionary().decode(encoder.transform(data)?.matrix());
    Ok([fit(encoder)?, fit(&Encoder::load(path)?)?])
}

/// Each sample coded by the others, with the coder for data of this largest entry.
struct ByOthers(fn(f64) -> Coder);

impl Method for ByOthers {
    fn input(&self) -> Mat<f64> {
        signals(150)
    }

    fn fit<T: Real>(&self, data: MatRef<'_, T>, control: &Control<'_>) -> Result<Answer> {
        check::input(data, Missing::Reject)?;
        let (dictionary, own) =
            (Dictionary::new(data)?, Vec::from_iter((0..data.nrows()).map(Some)));
        let codes =
            dictionary.encode_excluding(data, self.0(data.norm_max().widen()), &own, control)?;
        // It is done before a cancellation can take effect, so its report has nothing to show here.
        Ok(Answer {
            arrays: vec![Array::new(dictionary.decode(codes.matrix())?.as_ref(), BY_SAMPLE, 1)],
            report: None,
        })
    }

    fn promise(&self, change: Change) -> Promise {
        promise(change, &[Change::PermuteRows, Change::PermuteColumns, Change::ZeroRow])
    }

    fn save_and_load<T: Real>(&self, data: MatRef<'_, T>, path: &Path) -> Result<[Mat<T>; 2]> {
        both_ways(&Encoder::new(Dictionary::new(data.subrows(0, 40))?, self.0(1.0))?, data, path)
    }
}

enum Learner {
    Sweeps(Update, bool),
    Batches,
}

impl Learner {
    fn learn<T: Real>(&self, data: MatRef<'_, T>, control: &Control<'_>) -> Result<Learned<T>> {
        match *self {
            Self::Sweeps(update, parallel) => KSvd::new(24)
                .sparsity(2)
                .iterations(4)
                .update(update)
                .parallel(parallel)
                .fit_with(data, control),
            Self::Batches => Online::new(24).sparsity(2).iterations(6).fit_with(data, control),
        }
    }
}

impl Method for Learner {
    fn input(&self) -> Mat<f64> {
        signals(700)
    }

    fn fit<T: Real>(&self, data: MatRef<'_, T>, control: &Control<'_>) -> Result<Answer> {
        let learned = self.learn(data, control)?;
        let fitted = learned.dictionary().decode(learned.codes().matrix())?;
        Ok(Answer {
            arrays: vec![Array::new(fitted.as_ref(), BY_SAMPLE, 1)],
            report: Some(learned.report().clone()),
        })
    }

    fn promise(&self, change: Change) -> Promise {
        promise(change, &[Change::PermuteColumns])
    }

    fn save_and_load<T: Real>(&self, data: MatRef<'_, T>, path: &Path) -> Result<[Mat<T>; 2]> {
        both_ways(self.learn(data, Control::idle())?.encoder(), data, path)
    }
}

/// The data is a grey image.
enum Restorer {
    Denoise,
    Inpaint,
}

impl Restorer {
    fn restore<T: Real>(
        &self,
        data: MatRef<'_, T>,
        start: Option<&Dictionary<T>>,
        control: &Control<'_>,
    ) -> Result<Restored<T>> {
        check::input(data, Missing::Reject)?;
        let (image, iterations) = (Image::grey(data)?, if start.is_some() { 0 } else { 3 });
        let mask = Image::grey(Mat::from_fn(data.nrows(), data.ncols(), |i, j| {
            f32::from((i * i + 3 * j) % 7 == 1)
        }))?;
        match self {
            Self::Denoise => {
                Denoiser::new().iterations(iterations).fit_from_with(start, &image, control)
            }
            Self::Inpaint => Inpainter::new().iterations(iterations).fit_from_with(
                start,
                &image.without(&mask)?,
                control,
            ),
        }
    }
}

impl Method for Restorer {
    fn input(&self) -> Mat<f64> {
        let mut random = Random::new(1);
        Mat::from_fn(45, 52, |i, j| 5.0 + f64::sin(0.02 * (i * j) as f64) + 0.03 * random.normal())
    }

    fn fit<T: Real>(&self, data: MatRef<'_, T>, control: &Control<'_>) -> Result<Answer> {
        let restored = self.restore(data, None, control)?;
        Ok(Answer {
            arrays: vec![Array::new(restored.image().channel(0), BY_SAMPLE, 1)],
            report: Some(restored.report().clone()),
        })
    }

    fn promise(&self, change: Change) -> Promise {
        promise(change, &[])
    }

    fn save_and_load<T: Real>(&self, data: MatRef<'_, T>, path: &Path) -> Result<[Mat<T>; 2]> {
        let first = self.restore(data, None, Control::idle())?;
        first.dictionary().save(path)?;
        let again = |atoms: &Dictionary<T>| {
            Result::<_>::Ok(
                self.restore(data, Some(atoms), Control::idle())?.image().channel(0).to_owned(),
            )
        };
        Ok([again(first.dictionary())?, again(&Dictionary::load(path)?)?])
    }
}
