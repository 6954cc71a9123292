//! One pass over the whitened samples: project, apply the contrast and sum, block by block.

use std::ops::Range;

use core_linalg::{
    Mat, MatRef, Real, Result,
    faer::{Accum, MatMut},
    product::{cast, multiply_into, scale_columns, scaled},
    simd::{self, Kernel, Pack, Simd, Tally},
};

use super::Contrast;
use crate::{
    PcaModel,
    affine::project,
    blocks::{WORK_PER_THREAD, fold, runs},
    data::Data,
};

/// The samples of a block, and the most blocks that are summed in the samples' own precision.
const BLOCK: (usize, usize) = (512, 16);

/// Samples x sources, with the identity as their covariance.
pub(super) enum White {
    Single(Mat<f32>),
    Double(Mat<f64>),
}

/// For the sources y = W·z and g = G′.
pub(super) struct Statistics {
    /// The mean of g(y)·zᵀ.
    pub(super) pulls: Mat<f64>,
    /// The mean of g′(y).
    pub(super) slopes: Vec<f64>,
}

impl White {
    pub(super) fn new(data: Data<'_>, whitening: &PcaModel, in_single: bool) -> Result<Self> {
        let weights: Mat<f64> = scale_columns(whitening.axes.view(), &whitening.gains());
        let variances = &whitening.variances;
        let (frame, weights) = (&whitening.frame, weights.as_ref());
        Ok(match in_single {
            false => Self::Double(project(data, frame, weights, &[])?),
            true if variances[0] < 1e4 * variances[variances.len() - 1] => {
                Self::Single(project(data, frame, weights, &[])?)
            }
            true => Self::Single(cast(project::<f64>(data, frame, weights, &[])?)),
        })
    }

    pub(super) fn shape(&self) -> (usize, usize) {
        match self {
            Self::Single(samples) => samples.shape(),
            Self::Double(samples) => samples.shape(),
        }
    }

    pub(super) fn sources(&self) -> usize {
        self.shape().1
    }

    /// At most so many samples, evenly spread.
    pub(super) fn thinned(&self, most: usize) -> Mat<f64> {
        let (samples, count) = self.shape();
        let at = |i: usize| i * samples / most.min(samples);
        Mat::from_fn(most.min(samples), count, |i, k| match self {
            Self::Single(samples) => samples[(at(i), k)].into(),
            Self::Double(samples) => samples[(at(i), k)],
        })
    }

    /// For the rows of `unmixing`.
    pub(super) fn statistics(&self, unmixing: MatRef<'_, f64>, contrast: Contrast) -> Statistics {
        let sums = match self {
            Self::Single(samples) => sums(samples.as_ref(), unmixing, contrast),
            Self::Double(samples) => sums(samples.as_ref(), unmixing, contrast),
        };
        let means: Mat<f64> = scaled(sums.as_ref(), (self.shape().0 as f64).recip());
        let pulls = means.subcols(0, self.sources()).to_owned();
        Statistics { pulls, slopes: means.col_as_slice(self.sources()).into() }
    }
}

impl Statistics {
    /// The mean of g(y)·yᵀ.
    pub(super) fn products(&self, unmixing: MatRef<'_, f64>) -> Mat<f64> {
        core_linalg::product::multiply(self.pulls.as_ref(), unmixing.transpose())
    }

    /// The mean of g′(y) − y·g(y): zero for a Gaussian, and for log cosh positive with heavy tails.
    pub(super) fn excess(&self, products: MatRef<'_, f64>) -> Vec<f64> {
        self.slopes.iter().enumerate().map(|(k, slope)| slope - products[(k, k)]).collect()
    }
}

/// The sums of the pulls, and then those of the slopes as a column.
fn sums<T: Real>(white: MatRef<'_, T>, unmixing: MatRef<'_, f64>, contrast: Contrast) -> Mat<f64> {
    let ((count, width), weights) = (unmixing.shape(), scaled::<f64, T>(unmixing.transpose(), 1.0));
    let of_samples = |samples: Range<usize>| {
        let (mut pulls, mut slopes) = (Mat::<T>::zeros(count, width), Mat::zeros(count, 1));
        let mut buffer = vec![T::zero(); BLOCK.0.min(samples.len()) * count];
        for run in runs(samples, BLOCK.0) {
            let (length, block) = (run.len(), white.get(run, ..));
            let sources = &mut buffer[..length * count];
            let out = MatMut::from_column_major_slice_mut(sources, length, count);
            multiply_into(out, Accum::Replace, block, weights.as_ref());
            for (k, source) in sources.chunks_exact_mut(length).enumerate() {
                let at_zero = if contrast == Contrast::Cube { 0.0 } else { length as f64 };
                slopes[(k, 0)] += at_zero + simd::run(&contrast, [], [source]).sums[0];
            }
            let derivatives = MatRef::from_row_major_slice(sources, count, length);
            multiply_into(pulls.as_mut(), Accum::Add, derivatives, block);
        }
        core_linalg::product::beside(cast::<T, f64>(pulls).as_ref(), slopes.as_ref())
    };
    let leaf =
        (WORK_PER_THREAD / (width * (count + 16))).clamp(BLOCK.0, BLOCK.0 * BLOCK.1).max(8 * width);
    fold(0..white.nrows(), leaf, &of_samples, &|low, high| low + high)
}

/// Replaces y by g(y), and sums g′(y) − g′(0), to which the padding adds nothing.
impl<T: Real> Kernel<T, 0, 1, 1> for Contrast {
    #[inline(always)]
    fn apply<S: Simd>(
        &self,
        []: [Pack<T, S>; 0],
        [y]: &mut [Pack<T, S>; 1],
        tally: &mut Tally<Pack<T, S>, 1>,
    ) {
        let (one, square) = (y.splat(T::one()), y.squared());
        let slope;
        (*y, slope) = match self {
            Self::LogCosh => {
                let tanh = y.tanh();
                (tanh, tanh.squared() * -T::one())
            }
            Self::Gaussian => {
                let bell = (square * T::of(-0.5)).exp();
                (*y * bell, (one - square) * bell - one)
            }
            Self::Cube => (*y * square, square * T::of(3.0)),
        };
        tally.add([slope]);
    }
}
