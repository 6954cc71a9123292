//! Canonical correlation analysis: the settings, and coordinates in which it is well posed.

mod model;
mod pairs;

use core_linalg::{Control, Error, Mat, MatRef, Matrix, Real, Result, check, product::multiply};
use serde::{Deserialize, Serialize};

use crate::{
    Moments, Pca, PcaModel,
    affine::{Affine, project},
    algebra::times,
    data::Data,
    frame::Frame,
    moments::{Scatter, Weights},
};
pub use model::CcaModel;
use model::Side;
pub(crate) use pairs::Pairs;

/// Settings for canonical correlation analysis: pairs of directions in two views of the same samples,
/// whose scores correlate most with each other and not at all with those of other pairs.
///
/// It works on correlations, so the units of the features do not matter. Constant and collinear
/// features are left out.
///
/// ```
/// use classical::{Cca, Mat};
///
/// let signal = |i: usize, k: usize| if (i & k).count_ones() % 2 == 0 { 1.0 } else { -1.0 };
/// let x = Mat::from_fn(8, 2, |i, j| signal(i, j + 1));
/// let y = Mat::from_fn(8, 1, |i, _| 0.8 * signal(i, 2) + 0.6 * signal(i, 4));
/// assert!((Cca::new().fit(&x, &y)?.correlations()[0] - 0.8).abs() < 1e-12);
/// # Ok::<(), classical::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct Cca {
    components: Option<usize>,
    ridge: f64,
}

/// A view's standardised features, or their principal components.
struct Coordinates {
    frame: Frame,
    axes: Option<Mat<f64>>,
}

impl Cca {
    /// Every pair, without a ridge.
    pub fn new() -> Self {
        Self::default()
    }

    /// Keeps at most this many pairs.
    pub fn components(self, count: usize) -> Self {
        Self { components: Some(count), ..self }
    }

    /// Adds this to the diagonal of each view's correlation matrix. Views with about as many features
    /// as samples need it; choose it on held-out samples, from about 0.01 to 10.
    pub fn ridge(self, ridge: f64) -> Self {
        Self { ridge, ..self }
    }

    /// Fits two views, each samples x features.
    ///
    /// # Errors
    ///
    /// A view is empty, constant or not finite, they differ in their samples, or without a ridge they
    /// have so many features that any views would correlate perfectly.
    pub fn fit<T: Real>(&self, x: impl Matrix<T>, y: impl Matrix<T>) -> Result<CcaModel> {
        self.fit_data([Data::new(x.as_mat_ref())?, Data::new(y.as_mat_ref())?])
    }

    /// Fits the samples that `moments` has seen, whose first `x_features` are the first view.
    ///
    /// # Errors
    ///
    /// As for [`fit`](Self::fit).
    pub fn fit_moments(&self, moments: &Moments, x_features: usize) -> Result<CcaModel> {
        let scatter = moments.scatter()?;
        let features = scatter.frame.features();
        check::count("the number of features in the first view", x_features, features - 1)?;
        if let Some(model) = self.fit_directly(scatter.clone(), x_features, f64::EPS)? {
            return Ok(model);
        }
        let parts = [0..x_features, x_features..features];
        let [x, y] = parts.clone().map(|part| reduction().fit_scatter(&scatter.part(part)));
        let (x, y) = (x?, y.map_err(in_second)?);
        let mut both = Mat::zeros(features, x.variances.len() + y.variances.len());
        both.get_mut(..x_features, ..x.variances.len()).copy_from(x.axes.view());
        both.get_mut(x_features.., x.variances.len()..).copy_from(y.axes.view());
        let joint = times(
            both.transpose(),
            times(scatter.covariance(&scatter.summary().standardized()), &both),
        );
        self.fit_reduced([x, y], joint.as_ref(), scatter.weight())
    }

    fn fit_data(&self, views: [Data<'_>; 2]) -> Result<CcaModel> {
        let both = views[0].beside(views[1])?;
        let precisions = if both.is_single() { &[f32::EPS, f64::EPS][..] } else { &[f64::EPS] };
        for &noise in precisions.iter().filter(|_| both.features() < both.samples()) {
            let scatter = Scatter::of(both, &Weights::equal(both), noise > f64::EPS)?;
            if let Some(model) = self.fit_directly(scatter, views[0].features(), noise)? {
                return Ok(model);
            }
        }
        // PCA turns to QR where it must, and its scores are orthogonal, so their moments lose nothing.
        let reduce = |view| -> Result<_> {
            let model = reduction().fit_data(view, Control::idle())?;
            Ok((project::<f64>(view, &model.frame, model.axes.view(), &[])?, model))
        };
        let (x, y) = (reduce(views[0])?, reduce(views[1]).map_err(in_second)?);
        let scores = Data::new(x.0.as_ref())?.beside(Data::new(y.0.as_ref())?)?;
        let scatter = Scatter::of(scores, &Weights::equal(scores), false)?;
        let centred =
            Frame { origin: scatter.summary().mean, ..Frame::identity(scores.features()) };
        self.fit_reduced([x.1, y.1], scatter.covariance(&centred).as_ref(), scatter.weight())
    }

    /// Gives none if moments with this `noise` cannot resolve a view.
    fn fit_directly(&self, scatter: Scatter, split: usize, noise: f64) -> Result<Option<CcaModel>> {
        let (frame, samples) = (scatter.summary().standardized(), scatter.weight());
        let joint = scatter.into_covariance(&frame);
        let joint = MatRef::from_column_major_slice(&joint, frame.features(), frame.features());
        let ridge = check::not_negative("ridge", self.ridge)?;
        let pairs = Pairs::new(joint, split, [ridge; 2])?;
        if !pairs.is_resolved(noise) {
            return Ok(None);
        }
        let sides = [0..split, split..frame.features()]
            .map(|part| Coordinates { frame: frame.part(part), axes: None });
        self.finish(&pairs, sides, samples).map(Some)
    }

    fn fit_reduced(
        &self,
        views: [PcaModel; 2],
        joint: MatRef<'_, f64>,
        samples: f64,
    ) -> Result<CcaModel> {
        let pairs = Pairs::new(
            joint,
            views[0].variances.len(),
            [check::not_negative("ridge", self.ridge)?; 2],
        )?;
        let sides = views
            .map(|view| Coordinates { axes: Some(view.axes.view().to_owned()), frame: view.frame });
        self.finish(&pairs, sides, samples)
    }

    fn finish(&self, pairs: &Pairs<'_>, sides: [Coordinates; 2], samples: f64) -> Result<CcaModel> {
        let [p, q] = pairs.ranks;
        if self.ridge == 0.0 && (p + q) as f64 >= samples {
            let valid = format!(
                "above 0, since views of rank {p} and {q} over {samples} samples correlate perfectly whatever they hold"
            );
            return Err(Error::parameter("ridge", 0, valid));
        }
        let found = pairs.leading(self.components)?;
        let lift = |side: usize, matrix: &Mat<f64>| match &sides[side].axes {
            Some(axes) => multiply(axes.as_ref(), matrix.as_ref()),
            None => matrix.clone(),
        };
        let signs = crate::algebra::signs(lift(0, &found.weights[0]).as_ref());
        let signed = |side, matrix| {
            core_linalg::product::scale_columns::<f64, f64>(lift(side, matrix).as_ref(), &signs)
        };
        let side = |side: usize| Side {
            scores: Affine::new(
                sides[side].frame.clone(),
                signed(side, &found.weights[side]).as_ref(),
            ),
            predictions: core_linalg::Dense::copy_of(
                signed(side, &found.predictions[side]).as_ref(),
            ),
        };
        let p_values = (self.ridge == 0.0).then(|| found.p_values(pairs.ranks, samples));
        Ok(CcaModel { sides: [side(0), side(1)], correlations: found.correlations, p_values })
    }
}

fn reduction() -> Pca {
    Pca::new().standardize(true)
}

fn in_second(error: Error) -> Error {
    error.within("the second view")
}
