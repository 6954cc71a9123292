//! Kernel CCA and the kernel Fisher discriminant: the linear methods, with a ridge, on features.

use core_linalg::{
    Mat, MatRef, Matrix, Real, Result, check, factor, model_file::Model, model_methods,
    product::scale_columns, random::DEFAULT_SEED,
};
use serde::{Deserialize, Serialize};

use super::{
    Features, Kernel, anchors::KernelMap, features::BATCH, landmark_settings, pca::check_exact,
};
use crate::{
    Moments,
    affine::{signs, symmetric, times, with_ridge},
    cca::Pairs,
    data::{Data, runs},
    lda::{Classifier, check_classes, classifier_methods},
    valid,
};

/// The most samples of which each may be a landmark. The cost grows with their cube.
const MOST_EXACT: usize = 8192;

fn features(
    data: Data<'_>,
    kernel: &Kernel,
    landmarks: Option<usize>,
    seed: u64,
) -> Result<Features> {
    if landmarks.is_none() {
        check_exact(data.samples(), MOST_EXACT)?;
    }
    Features::new(data, kernel, landmarks, seed)
}

fn trace(matrix: MatRef<'_, f64>) -> f64 {
    matrix.diagonal().column_vector().sum()
}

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
    /// A view is empty, constant or not finite, they differ in their samples, they have over 8,192 and
    /// no landmarks are asked for, or a setting is out of range.
    pub fn fit<T: Real>(&self, x: impl Matrix<T>, y: impl Matrix<T>) -> Result<KernelCcaModel> {
        self.fit_data([Data::new(x.as_mat_ref())?, Data::new(y.as_mat_ref())?])
    }

    fn fit_data(&self, views: [Data<'_>; 2]) -> Result<KernelCcaModel> {
        let (samples, ridge) =
            (views[0].beside(views[1])?.samples(), check::positive("ridge", self.ridge)?);
        let x = features(views[0], &self.kernels[0], self.landmarks, self.seed)?;
        let y = features(views[1], &self.kernels[1], self.landmarks, self.seed)
            .map_err(|e| e.within("the second view"))?;
        let mut moments = Moments::new();
        for batch in runs(0..samples, BATCH) {
            moments.update_pair(x.of(views[0], batch.clone()), y.of(views[1], batch))?;
        }
        let (joint, mean, split) = (moments.covariance()?, moments.mean(), x.anchors.count());
        let ridges = [joint.get(..split, ..split), joint.get(split.., split..)]
            .map(|own| ridge * trace(own));
        let found = Pairs::new(joint.as_ref(), split, ridges)?.leading(Some(self.components))?;

        // By the scores, which do not depend on the choice of landmarks.
        let first = x.of(views[0], 0..samples.min(BATCH));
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

/// Settings for the kernel Fisher discriminant (Mika et al. 1999; Baudat and Anouar 2000).
///
/// ```
/// let line = classical::Mat::from_fn(30, 1, |i, _| i as f64 + (i / 10) as f64 * 5.0);
/// let labels: Vec<usize> = (0..30).map(|i| i / 10 % 2).collect();
/// assert_eq!(classical::KernelLda::new().fit(&line, &labels)?.predict(&line)?, labels);
/// # Ok::<(), classical::Error>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
#[must_use]
pub struct KernelLda {
    components: Option<usize>,
    kernel: Kernel,
    ridge: f64,
    landmarks: Option<usize>,
    seed: u64,
}

impl Default for KernelLda {
    fn default() -> Self {
        Self {
            components: None,
            kernel: Kernel::default(),
            ridge: 1e-4,
            landmarks: None,
            seed: DEFAULT_SEED,
        }
    }
}

impl KernelLda {
    /// Every direction, with the RBF kernel and γ from the data.
    pub fn new() -> Self {
        Self::default()
    }

    /// The scores that `transform` gives, at most.
    pub fn components(self, count: usize) -> Self {
        Self { components: Some(count), ..self }
    }

    /// The kernel.
    pub fn kernel(self, kernel: Kernel) -> Self {
        Self { kernel, ..self }
    }

    /// Adds this share of the whole variance to that of each direction within the classes. The
    /// default is 0.0001.
    pub fn ridge(self, ridge: f64) -> Self {
        Self { ridge, ..self }
    }

    landmark_settings!();

    /// Fits `data` (samples x features) with a label for each sample.
    ///
    /// # Errors
    ///
    /// The data is empty, constant or not finite, there are fewer than two classes, it has over 8,192
    /// samples and no landmarks are asked for, or a setting is out of range.
    pub fn fit<T: Real>(&self, data: impl Matrix<T>, labels: &[usize]) -> Result<KernelLdaModel> {
        self.fit_data(Data::new(data.as_mat_ref())?, labels)
    }

    fn fit_data(&self, data: Data<'_>, labels: &[usize]) -> Result<KernelLdaModel> {
        check::size("the number of labels", labels.len(), data.samples())?;
        let (features, mut moments) =
            (features(data, &self.kernel, self.landmarks, self.seed)?, Moments::new());
        for batch in runs(0..data.samples(), BATCH) {
            moments.update_labelled(features.of(data, batch.clone()), &labels[batch])?;
        }
        let (scatter, summary) = (moments.scatter()?, moments.scatter()?.summary());
        check_classes(scatter.classes.len())?;
        let units = Vec::from_iter((0..summary.mean.len()).map(|j| scatter.frame.unit(j)));
        let root = (summary.weight - scatter.classes.len() as f64).max(1.0).sqrt();
        let within =
            symmetric(scatter.within(), &Vec::from_iter(units.iter().map(|unit| unit / root)));
        let ridge = check::positive("ridge", self.ridge)?
            * summary.deviations.iter().map(|d| d * d).sum::<f64>();
        let whitening =
            factor::inverse_cholesky(with_ridge(within.as_ref(), ridge).as_ref(), 1e-15)?;
        let means: Mat<f64> = scale_columns(scatter.centred_means().as_ref(), &units);
        let (classifier, directions) =
            Classifier::new(whitening.as_ref(), means.as_ref(), &scatter.sizes(), self.components)?;
        Ok(KernelLdaModel {
            scores: features.into_map(&summary.mean, directions.as_ref()),
            classifier,
        })
    }
}

/// Discriminant functions and their classifier.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct KernelLdaModel {
    scores: KernelMap,
    classifier: Classifier,
}

impl KernelLdaModel {
    classifier_methods!();
    model_methods!();
}

impl Model for KernelLdaModel {
    const KIND: &'static str = "kernel-lda";
    type Scalar = f64;

    fn validate(&self) -> Result<()> {
        self.classifier.validate(self.scores.validate()?)
    }
}
