//! Kernel CCA: the linear method, with a ridge, on features.

use core_linalg::{
    Mat, Matrix, Real, Result, check,
    model_file::Model,
    model_methods,
    product::{beside, scale_columns},
    random::DEFAULT_SEED,
};
use serde::{Deserialize, Serialize};

use super::{
    Features, Kernel,
    anchors::KernelMap,
    check_exact,
    features::{BATCH, MOST_EXACT, SIGN_SAMPLES, moments_of},
    landmark_settings,
};
use crate::{
    Moments,
    algebra::{signs, times},
    blocks::runs,
    cca::Pairs,
    data::Data,
    valid,
};

/// Settings for kernel CCA: canonical pairs of functions of two views.
///
/// ```
/// use classical::{KernelCca, Mat};
///
/// let x = Mat::from_fn(101, 1, |i, _| i as f64 / 50.0 - 1.0);
/// let y = Mat::from_fn(101, 1, |i, _| x[(i, 0)] * x[(i, 0)]);
/// assert!(KernelCca::new(1).fit(&x, &y)?.correlations()[0] > 0.95);
/// # Ok::<(), classical::Error>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
#[must_use]
pub struct KernelCca {
    components: usize,
    kernels: [Kernel; 2],
    ridge: f64,
    landmarks: Option<usize>,
    max_samples: usize,
    seed: u64,
}

impl KernelCca {
    /// At most this many pairs, with the RBF kernel and γ from the data in each view.
    pub fn new(components: usize) -> Self {
        Self {
            components,
            kernels: Default::default(),
            ridge: 1e-3,
            landmarks: None,
            max_samples: MOST_EXACT,
            seed: DEFAULT_SEED,
        }
    }

    /// The kernel of both views.
    pub fn kernel(self, kernel: Kernel) -> Self {
        self.kernels(kernel.clone(), kernel)
    }

    /// The kernel of each view.
    pub fn kernels(self, x: Kernel, y: Kernel) -> Self {
        Self { kernels: [x, y], ..self }
    }

    /// Adds this share of a view's whole variance to that of each direction. The default is 0.001.
    pub fn ridge(self, ridge: f64) -> Self {
        Self { ridge, ..self }
    }

    landmark_settings!();

    /// Fits two views, each samples x features.
    ///
    /// # Errors
    ///
    /// A view is empty, constant or not finite, they differ in their samples, they have too many samples and
    /// no landmarks are asked for, or a setting is out of range.
    pub fn fit<T: Real>(&self, x: impl Matrix<T>, y: impl Matrix<T>) -> Result<KernelCcaModel> {
        self.fit_data([Data::new(x.as_mat_ref())?, Data::new(y.as_mat_ref())?])
    }

    fn fit_data(&self, views: [Data<'_>; 2]) -> Result<KernelCcaModel> {
        let (samples, ridge) =
            (views[0].beside(views[1])?.samples(), check::positive("ridge", self.ridge)?);
        check_exact(samples, self.landmarks, self.max_samples)?;
        let x = Features::new(views[0], &self.kernels[0], self.landmarks, self.seed)?;
        let y = Features::new(views[1], &self.kernels[1], self.landmarks, self.seed)
            .map_err(|e| e.within("the second view"))?;
        let mut moments = Moments::new();
        for batch in runs(0..samples, BATCH) {
            moments.merge(&moments_of(batch, &|moments, part| {
                moments.update_pair(x.drafts(views[0], part.clone()), y.drafts(views[1], part))
            })?)?;
        }
        let (mean, split) = (moments.mean(), x.anchors.count());
        let settled = |joint: Mat<f64>| {
            let (own, other) = joint.split_at_col(split);
            beside(x.settled(own.to_owned()).as_ref(), y.settled(other.to_owned()).as_ref())
        };
        let joint = settled(settled(moments.covariance()?).transpose().to_owned());
        let mean = [x.settled_mean(&mean[..split]), y.settled_mean(&mean[split..])].concat();
        let ridges = [joint.get(..split, ..split), joint.get(split.., split..)]
            .map(|own| ridge * own.diagonal().column_vector().sum());
        let found = Pairs::new(joint.as_ref(), split, ridges)?.leading(Some(self.components))?;

        // By the scores, which do not depend on the choice of landmarks.
        let first = x.of(views[0], 0..samples.min(SIGN_SAMPLES));
        let centred = Mat::from_fn(first.nrows(), split, |i, j| first[(i, j)] - mean[j]);
        let signs = signs(times(centred, &found.weights[0]).as_ref());
        let [a, b] =
            found.weights.map(|weights| scale_columns::<f64, f64>(weights.as_ref(), &signs));
        let maps = [x.into_map(&mean[..split], a.as_ref()), y.into_map(&mean[split..], b.as_ref())];
        Ok(KernelCcaModel { maps, correlations: found.correlations })
    }
}

/// Canonical pairs of functions, by falling correlation.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct KernelCcaModel {
    maps: [KernelMap; 2],
    correlations: Vec<f64>,
}

impl KernelCcaModel {
    /// The penalised correlation of each pair.
    pub fn correlations(&self) -> &[f64] {
        &self.correlations
    }

    /// The scores of samples in the first view: samples x pairs. Those of the fit have the variance 1.
    ///
    /// # Errors
    ///
    /// The samples are empty, are not finite or have another number of features.
    pub fn transform_x<T: Real>(&self, samples: impl Matrix<T>) -> Result<Mat<T>> {
        self.maps[0].apply(samples.as_mat_ref())
    }

    /// The same for the second view.
    ///
    /// # Errors
    ///
    /// As for [`transform_x`](Self::transform_x).
    pub fn transform_y<T: Real>(&self, samples: impl Matrix<T>) -> Result<Mat<T>> {
        self.maps[1].apply(samples.as_mat_ref())
    }

    model_methods!();
}

impl Model for KernelCcaModel {
    const KIND: &'static str = "kernel-cca";
    type Scalar = f64;

    fn validate(&self) -> Result<()> {
        self.maps.iter().try_for_each(|map| valid::list(&self.correlations, map.validate()?))
    }
}
