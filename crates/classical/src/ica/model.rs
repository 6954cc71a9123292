//! The fitted sources, and their score.

use core_linalg::{
    Dense, Mat, MatRef, Matrix, Missing, Real, Report, Result, check,
    model_file::Model,
    model_methods,
    product::{multiply, scale_columns},
};
use serde::{Deserialize, Serialize};

use super::{Contrast, statistics::White};
use crate::{
    PcaModel,
    affine::{Affine, expand},
    algebra::{signs, weigh},
    valid,
};

/// The deviation of one Gaussian sample's tanh′(y) − y·tanh(y), once its variance is fixed.
const GAUSSIAN_DEVIATION: f64 = 0.3535;
/// A search among k Gaussian directions finds an excess of under a + b·√k deviations.
const CHANCE: (f64, f64) = (2.0, 1.2);

/// Independent sources, by the falling share that they have in the data.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct IcaModel {
    sources: Affine,
    /// Channels x sources, in the frame.
    mixing: Dense<f64>,
    gaussian: Vec<usize>,
    report: Report,
}

impl IcaModel {
    pub(super) fn new(
        whitening: PcaModel,
        white: &White,
        rotation: MatRef<'_, f64>,
        report: Report,
    ) -> Self {
        let (gains, (samples, count)) = (whitening.gains(), white.shape());
        let through = |gains: &[f64], rotation: MatRef<'_, f64>| {
            multiply(
                scale_columns::<f64, f64>(whitening.axes.view(), gains).as_ref(),
                rotation.transpose(),
            )
        };
        let losses = Vec::from_iter(gains.iter().map(|gain| gain.recip()));
        let mut mixing = through(&losses, rotation);
        weigh(
            mixing.as_mut(),
            &Vec::from_iter((0..whitening.frame.features()).map(|j| whitening.frame.unit(j))),
        );
        let (sizes, signs) =
            (Vec::from_iter(mixing.col_iter().map(|c| c.norm_l2())), signs(mixing.as_ref()));
        let mut order = Vec::from_iter(0..count);
        order.sort_by(|&a, &b| sizes[b].total_cmp(&sizes[a]));
        let rotation = Mat::from_fn(count, count, |k, j| signs[order[k]] * rotation[(order[k], j)]);

        let statistics = white.statistics(rotation.as_ref(), Contrast::LogCosh);
        let excess = statistics.excess(statistics.products(rotation.as_ref()).as_ref());
        let chance = GAUSSIAN_DEVIATION * (CHANCE.0 + CHANCE.1 * (count as f64).sqrt())
            / (samples as f64).sqrt();
        let (weights, mixing) =
            (through(&gains, rotation.as_ref()), through(&losses, rotation.as_ref()));
        Self {
            sources: Affine::new(whitening.frame, weights.as_ref()),
            mixing: Dense::copy_of(mixing.as_ref()),
            gaussian: (0..count).filter(|&k| excess[k].abs() < chance).collect(),
            report: Report { rank: Some(count), ..report },
        }
    }

    /// W, a source a row: the sources are (X − mean)·Wᵀ.
    pub fn unmixing(&self) -> Mat<f64> {
        self.sources.directions()
    }

    /// A, channels x sources: the data is S·Aᵀ + mean. In each column the largest entry is positive.
    pub fn mixing(&self) -> Mat<f64> {
        let mixing = self.mixing.view();
        Mat::from_fn(mixing.nrows(), mixing.ncols(), |j, k| {
            mixing[(j, k)] * self.sources.frame.unit(j)
        })
    }

    /// The mean of each channel.
    pub fn mean(&self) -> &[f64] {
        &self.sources.frame.origin
    }

    /// The sources that log cosh cannot tell from Gaussian noise, given the search that found them.
    pub fn gaussian_sources(&self) -> &[usize] {
        &self.gaussian
    }

    /// Whether at most one source is Gaussian. Otherwise any rotation of those is as good as another.
    pub fn is_identifiable(&self) -> bool {
        self.gaussian.len() < 2
    }

    /// How the solver ended.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// The sources: samples x sources. Those of the fit have the variance 1.
    ///
    /// # Errors
    ///
    /// The samples are empty, are not finite or have another number of channels.
    pub fn transform<T: Real>(&self, samples: impl Matrix<T>) -> Result<Mat<T>> {
        self.sources.apply(samples.as_mat_ref())
    }

    /// The mixture of these `sources`. Zero one to take it out of a recording.
    ///
    /// # Errors
    ///
    /// They are empty, are not finite or are not as many as the model has.
    pub fn inverse_transform<T: Real>(&self, sources: impl Matrix<T>) -> Result<Mat<T>> {
        expand(sources.as_mat_ref(), self.mixing.view(), &self.sources.frame)
    }

    model_methods!();
}

impl Model for IcaModel {
    const KIND: &'static str = "ica";
    type Scalar = f64;

    fn validate(&self) -> Result<()> {
        valid::shape(&self.mixing, (self.sources.frame.features(), self.sources.validate()?))
    }
}

/// How far `unmixing` · `mixing` is from a scaled permutation: from 0 to 1 (Amari, Cichocki and Yang
/// 1996, divided by 2k(k − 1)).
///
/// # Errors
///
/// The product is empty, is not square or is not finite.
pub fn amari_error(unmixing: impl Matrix<f64>, mixing: impl Matrix<f64>) -> Result<f64> {
    let (unmixing, mixing) = (unmixing.as_mat_ref(), mixing.as_mat_ref());
    check::size("the number of channels of the mixing matrix", mixing.nrows(), unmixing.ncols())?;
    check::size("the number of true sources", mixing.ncols(), unmixing.nrows())?;
    let (product, count) = (multiply(unmixing, mixing), unmixing.nrows() as f64);
    check::input(product.as_ref(), Missing::Reject)?;
    let lines = product.col_iter().chain(product.transpose().col_iter());
    let excess = lines.map(
        |line| if line.norm_max() > 0.0 { line.norm_l1() / line.norm_max() } else { count } - 1.0,
    );
    Ok(excess.sum::<f64>() / (2.0 * count * (count - 1.0)).max(1.0))
}
