//! PCA of a stream with too many features for a covariance matrix (Ross, Lim, Lin and Yang 2008).

use core_linalg::{
    Dense, Error, Mat, MatRef, Matrix, Missing, Real, Result, check,
    factor::{self, Eigen, Svd},
    model_file::Model,
    model_methods,
    product::{gram, multiply, scale_columns},
};
use serde::{Deserialize, Serialize};

use super::{Pca, PcaModel, PcaSolver, dense};
use crate::{blocks::runs, data::Data, frame::Frame, moments::Summary, valid};

/// Directions kept beyond twice the count, since what is dropped never comes back.
const SPARE: usize = 10;
/// Sums of squares in this range have lost nothing to underflow or overflow.
const SAFE_SQUARES: std::ops::Range<f64> = 1e-250..1e250;
/// The Gram matrix can tell which directions to keep if the weakest has this share of the largest variance.
const WEAKEST_BY_GRAM: f64 = 1e-8;

/// PCA from batches, in memory linear in the features.
///
/// It keeps the strongest 2k + 10 directions, so it is exact up to that rank, and otherwise close.
/// With a few thousand features or fewer, [`Moments`](crate::Moments) is exact and faster.
///
/// ```
/// let mut stream = classical::IncrementalPca::new(1);
/// for row in [[3.0, 0.0], [-3.0, 0.0], [0.0, 1.0], [0.0, -1.0]] {
///     stream.update(classical::view::row_major(&row, 1, 2)?)?;
/// }
/// assert!((stream.model()?.variances()[0] - 6.0).abs() < 1e-12);
/// # Ok::<(), classical::Error>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct IncrementalPca {
    components: usize,
    seen: Option<Sketch>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Sketch {
    weight: f64,
    /// The first sample, and the mean from there, so that a large offset costs no digits.
    first: Vec<f64>,
    offset: Vec<f64>,
    /// The root of each feature's sum of squares about the mean.
    lengths: Vec<f64>,
    /// Each axis times its singular value, as a column.
    axes: Dense<f64>,
    rounding: f64,
}

impl IncrementalPca {
    /// For this many components.
    pub fn new(components: usize) -> Self {
        Self { components, seen: None }
    }

    /// Adds a `batch` of samples.
    ///
    /// # Errors
    ///
    /// It is empty, is not finite or has other features than before. Nothing is added then.
    pub fn update<T: Real>(&mut self, batch: impl Matrix<T>) -> Result<()> {
        self.add(Data::new(batch.as_mat_ref())?)
    }

    /// The components so far.
    ///
    /// # Errors
    ///
    /// There are too few samples, or they are constant.
    pub fn model(&self) -> Result<PcaModel> {
        let seen = self.seen.as_ref().ok_or(Error::Empty { rows: 0, columns: 0 })?;
        let summary = Summary {
            weight: seen.weight,
            mean: seen
                .first
                .iter()
                .zip(&seen.offset)
                .map(|(first, offset)| first + offset)
                .collect(),
            deviations: seen.lengths.iter().map(|length| length / seen.weight.sqrt()).collect(),
            rounding: seen.rounding,
        };
        let settings = Pca::new().components(self.components);
        let problem = settings.problem(summary, seen.weight as usize)?;
        let Svd { left, values, .. } = factor::svd(seen.axes.view())?;
        let values = Vec::from_iter(values.iter().map(|value| value / problem.unit));
        let axes = dense::of_singular(&values, left, &problem, 1e-25, PcaSolver::Qr);
        PcaModel::new(&settings, problem, axes)
    }

    model_methods!();

    fn add(&mut self, data: Data<'_>) -> Result<()> {
        let features = data.features();
        check::count("the number of components", self.components, features)?;
        data.check(Missing::Reject)?;
        let mut seen = self.seen.clone().unwrap_or_else(|| Sketch {
            weight: 0.0,
            first: (0..features).map(|j| data.at(0, j)).collect(),
            offset: vec![0.0; features],
            lengths: vec![0.0; features],
            axes: Dense::from_columns(Vec::new(), features, 0),
            rounding: 0.0,
        });
        check::size("the number of features", features, seen.first.len())?;
        let (frame, kept) = (
            Frame { origin: seen.first.clone(), ..Frame::identity(features) },
            2 * self.components + SPARE,
        );
        let (mut buffer, mut joint) = (Vec::new(), Mat::new());
        for samples in runs(0..data.samples(), 2 * kept) {
            seen.absorb(data.read(samples, &frame, &mut buffer).as_ref(), kept, &mut joint)?;
        }
        self.seen = Some(Sketch { rounding: seen.rounding.max(data.rounding()), ..seen });
        Ok(())
    }
}

impl Sketch {
    /// Keeps the strongest directions of the old axes, the centred batch and the move of the mean.
    fn absorb(&mut self, batch: MatRef<'_, f64>, kept: usize, joint: &mut Mat<f64>) -> Result<()> {
        let ((count, features), old) = (batch.shape(), self.axes.view());
        let (total, rank) = (self.weight + count as f64, old.ncols());
        joint.resize_with(features, rank + count + 1, |_, _| 0.0);
        joint.subcols_mut(0, rank).copy_from(old);
        joint.subcols_mut(rank, count).copy_from(batch.transpose());
        let mut mean = vec![0.0; features];
        for k in rank..rank + count {
            mean.iter_mut()
                .zip(joint.col_as_slice(k))
                .for_each(|(mean, x)| *mean += x / count as f64);
        }
        for k in rank..rank + count {
            joint.col_as_slice_mut(k).iter_mut().zip(&mean).for_each(|(x, mean)| *x -= mean);
        }
        let pull = (self.weight * count as f64 / total).sqrt();
        for (j, mean) in mean.into_iter().enumerate() {
            joint[(j, rank + count)] = pull * (mean - self.offset[j]);
            self.offset[j] += (mean - self.offset[j]) * count as f64 / total;
        }
        self.lengthen(joint, rank);
        (self.weight, self.axes) =
            (total, Dense::copy_of(strongest(joint.as_ref(), kept)?.as_ref()));
        Ok(())
    }

    /// Adds the squares of the columns from `first` on to those of the lengths.
    fn lengthen(&mut self, joint: &Mat<f64>, first: usize) {
        let mut squares = vec![0.0; joint.nrows()];
        for k in first..joint.ncols() {
            squares.iter_mut().zip(joint.col_as_slice(k)).for_each(|(sum, x)| *sum += x * x);
        }
        for (j, (length, squares)) in self.lengths.iter_mut().zip(squares).enumerate() {
            *length = if SAFE_SQUARES.contains(&squares) {
                length.hypot(squares.sqrt())
            } else {
                joint.get(j, first..).iter().fold(*length, |sum, &x| sum.hypot(x))
            };
        }
    }
}

/// The first `kept` left singular vectors of `joint`, times their values.
fn strongest(joint: MatRef<'_, f64>, kept: usize) -> Result<Mat<f64>> {
    let (features, columns) = joint.shape();
    if kept < columns && columns < features {
        let products = gram(joint.transpose());
        if SAFE_SQUARES.contains(&products.diagonal().column_vector().sum()) {
            let Eigen { values, vectors } = factor::symmetric_eigen(products.as_ref())?;
            if values[kept - 1] > WEAKEST_BY_GRAM * values[0] {
                return Ok(multiply(joint, vectors.subcols(0, kept)));
            }
        }
    }
    let Svd { left, values, .. } = factor::svd(joint)?;
    Ok(scale_columns(left.as_ref(), &values[..kept.min(values.len())]))
}

impl Model for IncrementalPca {
    const KIND: &'static str = "incremental-pca";
    type Scalar = f64;

    fn validate(&self) -> Result<()> {
        let Some(Sketch { weight, first, offset, lengths, axes, rounding }) = &self.seen else {
            return Ok(());
        };
        check::positive("the number of samples", *weight)?;
        check::tolerance(*rounding)?;
        valid::rows(axes, first.len())?;
        [first, offset, lengths].into_iter().try_for_each(|list| valid::list(list, first.len()))
    }
}
