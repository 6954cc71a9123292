//! Linear discriminant analysis.

mod classifier;

use core_linalg::{
    Error, Mat, MatRef, Matrix, Real, Result, check,
    factor::{self, Qr},
    model_file::Model,
    model_methods,
    product::{beside, gram, multiply},
};
use serde::{Deserialize, Serialize};

use crate::{
    Moments,
    affine::Affine,
    algebra::{largest, symmetric, weigh},
    data::Data,
    frame::Frame,
    moments::{Scatter, Summary, Weights, numbered},
};
pub(crate) use classifier::{Classifier, classifier_methods};

/// By default the covariance is shrunk if each feature has fewer degrees of freedom than this.
const SAMPLES_PER_FEATURE: f64 = 2.0;
/// The least variance within classes along any direction, so that one without any comes first. For
/// `f32` input it is the second figure, which its rounding cannot reach.
const LEAST_VARIANCE: (f64, f64) = (1e-11, 1e-8);

/// Settings for linear discriminant analysis: the directions with the most variance between the class
/// means over that within the classes, and the classifier for Gaussian classes of one covariance.
///
/// ```
/// let rows = [0.0, -1.0, 0.0, 1.0, 0.0, 3.0, 1.0, -1.0, 1.0, 1.0, 1.0, 3.0];
/// let (data, labels) = (classical::view::row_major(&rows, 6, 2)?, [4, 4, 4, 7, 7, 7]);
/// assert_eq!(classical::Lda::new().fit(data, &labels)?.predict(data)?, labels);
/// # Ok::<(), classical::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct Lda {
    components: Option<usize>,
    shrinkage: Option<f64>,
}

/// The classes in coordinates in which each feature has the variance 1 within them.
struct Standardized {
    frame: Frame,
    /// If there is one, the coordinates are along its orthonormal columns.
    basis: Option<Mat<f64>>,
    within: Mat<f64>,
    /// A class a row.
    means: Mat<f64>,
    sizes: Vec<(usize, f64)>,
    summary: Summary,
}

impl Lda {
    /// Every direction, which is at most one fewer than the classes.
    pub fn new() -> Self {
        Self::default()
    }

    /// The scores that `transform` gives, at most.
    pub fn components(self, count: usize) -> Self {
        Self { components: Some(count), ..self }
    }

    /// Scales the correlations within classes by 1 − `share`. The default is none with twice as many
    /// samples as features, and otherwise the estimate of Chen, Wiesel, Eldar and Hero (2010).
    pub fn shrinkage(self, share: f64) -> Self {
        Self { shrinkage: Some(share), ..self }
    }

    /// Fits `data` (samples x features) with a label for each sample.
    ///
    /// # Errors
    ///
    /// The data is empty, constant or not finite, there are fewer than two classes, or a setting is
    /// out of range.
    pub fn fit<T: Real>(&self, data: impl Matrix<T>, labels: &[usize]) -> Result<LdaModel> {
        self.fit_data(Data::new(data.as_mat_ref())?, labels)
    }

    /// Fits the samples that [`Moments::update_labelled`] has seen.
    ///
    /// # Errors
    ///
    /// As for [`fit`](Self::fit).
    pub fn fit_moments(&self, moments: &Moments) -> Result<LdaModel> {
        Ok(self.solve(Standardized::of_scatter(moments.scatter()?)?)?.0)
    }

    fn fit_data(&self, data: Data<'_>, labels: &[usize]) -> Result<LdaModel> {
        if data.features() > 3 * data.samples() {
            return Ok(self.solve(Standardized::in_span(data, labels)?)?.0);
        }
        let fit = |in_single| {
            self.solve(Standardized::of_scatter(&Scatter::of_classes(data, labels, in_single)?)?)
        };
        match fit(data.is_single())? {
            (_, growth) if data.is_single() && growth * f32::EPS > 1e-4 => Ok(fit(false)?.0),
            (model, _) => Ok(model),
        }
    }

    /// Also returns how much the whitening raises a variance, at most.
    fn solve(&self, classes: Standardized) -> Result<(LdaModel, f64)> {
        let Standardized { frame, basis, mut within, means, sizes, summary } = classes;
        let (freedom, features) = (summary.weight - sizes.len() as f64, summary.varying() as f64);
        let shrinkage = match self.shrinkage {
            Some(share) if (0.0..=1.0).contains(&share) => share,
            Some(share) => return Err(Error::parameter("shrinkage", share, "from 0 to 1")),
            None if freedom >= SAMPLES_PER_FEATURE * features => 0.0,
            None => oracle_shrinkage(within.as_ref(), features, freedom),
        };
        within *= core_linalg::faer::Scale(1.0 - shrinkage);
        let ridge = shrinkage + least_variance(&summary);
        for j in 0..within.nrows() {
            within[(j, j)] = if basis.is_some() {
                within[(j, j)] + ridge
            } else {
                1.0 + least_variance(&summary)
            };
        }
        let whitening = factor::inverse_cholesky(within.as_ref(), 1e-15)?;
        let (classifier, directions) =
            Classifier::new(whitening.as_ref(), means.as_ref(), &sizes, self.components)?;
        let weights =
            basis.map(|basis| multiply(basis.as_ref(), directions.as_ref())).unwrap_or(directions);
        let model =
            LdaModel { scores: Affine::new(frame, weights.as_ref()), classifier, shrinkage };
        Ok((model, whitening.norm_max().powi(2)))
    }
}

fn least_variance(summary: &Summary) -> f64 {
    if summary.rounding > f64::EPS { LEAST_VARIANCE.1 } else { LEAST_VARIANCE.0 }
}

fn oracle_shrinkage(within: MatRef<'_, f64>, features: f64, freedom: f64) -> f64 {
    let (trace, squares) = (within.diagonal().column_vector().sum(), within.squared_norm_l2());
    let excess = (freedom + 1.0 - 2.0 / features) * (squares - trace * trace / features);
    if excess > 0.0 {
        (((1.0 - 2.0 / features) * squares + trace * trace) / excess).clamp(0.0, 1.0)
    } else {
        1.0
    }
}

pub(crate) fn check_classes(classes: usize) -> Result<()> {
    if classes < 2 {
        Err(Error::parameter("the number of classes", classes, "at least 2"))
    } else {
        Ok(())
    }
}

impl Standardized {
    /// The frame for these `variances` within classes, which are shares of the whole variance.
    fn frame(
        summary: &Summary,
        classes: usize,
        variances: impl Iterator<Item = f64>,
    ) -> Result<Frame> {
        summary.check_spread()?;
        check_classes(classes)?;
        let mut frame = summary.standardized();
        let least = least_variance(summary);
        frame
            .factors
            .iter_mut()
            .zip(variances)
            .for_each(|(factor, share)| *factor /= largest([share, least]).sqrt());
        Ok(frame)
    }

    fn of_scatter(scatter: &Scatter) -> Result<Self> {
        let (summary, own) = (scatter.summary(), &scatter.frame);
        let (features, freedom) =
            (own.features(), (summary.weight - scatter.classes.len() as f64).max(1.0));
        let whole = summary.standardized();
        let share =
            |j| scatter.within()[(j, j)] / freedom * (own.unit(j) * whole.factors[j]).powi(2);
        let frame = Self::frame(&summary, scatter.classes.len(), (0..features).map(share))?;
        let ratios = Vec::from_iter((0..features).map(|j| own.unit(j) * frame.factors[j]));
        let within = symmetric(
            scatter.within(),
            &Vec::from_iter(ratios.iter().map(|ratio| ratio / freedom.sqrt())),
        );
        let means = core_linalg::product::scale_columns(scatter.centred_means().as_ref(), &ratios);
        Ok(Self { frame, basis: None, within, means, sizes: scatter.sizes(), summary })
    }

    /// With many more features than samples, all that matters lies in the span of the samples.
    fn in_span(data: Data<'_>, labels: &[usize]) -> Result<Self> {
        let ((classes, sizes), summary) =
            (numbered(labels, data.samples())?, Summary::of(data, &Weights::equal(data))?);
        let (whole, root) =
            (summary.standardized(), (summary.weight - sizes.len() as f64).max(1.0).sqrt());
        let samples = data.copy(&whole);
        let shares = Mat::from_fn(sizes.len(), classes.len(), |c, i| {
            f64::from(classes[i] == c) / sizes[c].1
        });
        let means = multiply(shares.as_ref(), samples.as_ref());
        let rests = Mat::from_fn(classes.len(), data.features(), |i, j| {
            (samples[(i, j)] - means[(classes[i], j)]) / root
        });
        let frame = Self::frame(
            &summary,
            sizes.len(),
            rests.col_iter().map(|column| column.squared_norm_l2()),
        )?;

        let mut stacked = beside(rests.transpose(), means.transpose());
        weigh(
            stacked.as_mut(),
            &Vec::from_iter((0..data.features()).map(|j| frame.factors[j] * whole.unit(j))),
        );
        let Qr { q, r } = factor::qr(stacked.as_ref())?;
        let (rests, means) = r.split_at_col(classes.len());
        let within = symmetric(gram(rests).as_ref(), &vec![1.0; r.nrows()]);
        Ok(Self {
            frame,
            basis: Some(q),
            within,
            means: means.transpose().to_owned(),
            sizes,
            summary,
        })
    }
}

/// Discriminant directions and their classifier.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LdaModel {
    scores: Affine,
    classifier: Classifier,
    shrinkage: f64,
}

impl LdaModel {
    /// The weights of the centred features, a direction a row.
    pub fn directions(&self) -> Mat<f64> {
        self.scores.directions().subrows(0, self.variance_ratios().len()).to_owned()
    }

    /// The shrinkage that was used.
    pub fn shrinkage(&self) -> f64 {
        self.shrinkage
    }

    classifier_methods!();
    model_methods!();
}

impl Model for LdaModel {
    const KIND: &'static str = "lda";
    type Scalar = f64;

    fn validate(&self) -> Result<()> {
        check::not_negative("shrinkage", self.shrinkage)?;
        self.classifier.validate(self.scores.validate()?)
    }
}
