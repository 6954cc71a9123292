//! The kernel Fisher discriminant: the linear method, with a ridge, on features.

use core_linalg::{
    Mat, Matrix, Real, Result, check, factor, model_file::Model, model_methods,
    product::scale_columns, random::DEFAULT_SEED,
};
use serde::{Deserialize, Serialize};

use super::{
    Features, Kernel,
    anchors::KernelMap,
    check_exact,
    features::{BATCH, MOST_EXACT, moments_of},
    landmark_settings,
};
use crate::{
    Moments,
    algebra::{symmetric, with_ridge},
    blocks::runs,
    data::Data,
    lda::{Classifier, check_classes, classifier_methods},
};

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
    max_samples: usize,
    seed: u64,
}

impl Default for KernelLda {
    fn default() -> Self {
        Self {
            components: None,
            kernel: Kernel::default(),
            ridge: 1e-4,
            landmarks: None,
            max_samples: MOST_EXACT,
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
    /// The data is empty, constant or not finite, there are fewer than two classes, it has too many
    /// samples and no landmarks are asked for, or a setting is out of range.
    pub fn fit<T: Real>(&self, data: impl Matrix<T>, labels: &[usize]) -> Result<KernelLdaModel> {
        self.fit_data(Data::new(data.as_mat_ref())?, labels)
    }

    fn fit_data(&self, data: Data<'_>, labels: &[usize]) -> Result<KernelLdaModel> {
        check::size("the number of labels", labels.len(), data.samples())?;
        check_exact(data.samples(), self.landmarks, self.max_samples)?;
        let (features, mut moments) =
            (Features::new(data, &self.kernel, self.landmarks, self.seed)?, Moments::new());
        for batch in runs(0..data.samples(), BATCH) {
            moments.merge(&moments_of(batch, &|moments, part| {
                moments.update_labelled(features.drafts(data, part.clone()), &labels[part])
            })?)?;
        }
        let (scatter, summary) = (moments.scatter()?, moments.scatter()?.summary());
        check_classes(scatter.classes.len())?;
        let units = Vec::from_iter((0..summary.mean.len()).map(|j| scatter.frame.unit(j)));
        let root = (summary.weight - scatter.classes.len() as f64).max(1.0).sqrt();
        let within =
            symmetric(scatter.within(), &Vec::from_iter(units.iter().map(|unit| unit / root)));
        let within = features.settled_covariance(within);
        let means = features.settled(scale_columns(scatter.centred_means().as_ref(), &units));
        let between = means
            .row_iter()
            .zip(&scatter.classes)
            .map(|(mean, class)| class.weight * mean.iter().map(|x| x * x).sum::<f64>());
        let squares = root * root * within.diagonal().column_vector().sum() + between.sum::<f64>();
        let ridge = check::positive("ridge", self.ridge)? * squares / summary.weight;
        let whitening =
            factor::inverse_cholesky(with_ridge(within.as_ref(), ridge).as_ref(), 1e-15)?;
        let (classifier, directions) =
            Classifier::new(whitening.as_ref(), means.as_ref(), &scatter.sizes(), self.components)?;
        let mean = features.settled_mean(&summary.mean);
        Ok(KernelLdaModel { scores: features.into_map(&mean, directions.as_ref()), classifier })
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
