//! First and second moments, which stream and merge.

mod merge;
mod pass;
mod summary;

use core_linalg::{
    Error, Mat, MatRef, Matrix, Real, Result, check,
    faer::{Accum, MatMut},
    model_file::Model,
    model_methods,
    product::gram_into,
};
use serde::{Deserialize, Serialize};

use crate::{data::Data, frame::Frame, valid};
use pass::{Roles, Sums};
pub(crate) use summary::Summary;

/// The matrix of products then takes 2 GiB.
pub(crate) const MOST_FEATURES: usize = 1 << 14;
/// The samples of a class that set the point from which it is measured.
const ANCHOR_SAMPLES: usize = 32;

/// The means and the covariance of all samples seen, in memory that does not grow with them.
///
/// [`Pca`](crate::Pca), [`FactorAnalysis`](crate::FactorAnalysis), [`Cca`](crate::Cca) and
/// [`Lda`](crate::Lda) each have a `fit_moments`. It gives what `fit` gives on all the samples, but
/// for directions with under 1e-13 of the largest variance, which moments cannot hold.
///
/// ```
/// use classical::{Moments, Pca, view};
///
/// let (mut here, mut there) = (Moments::new(), Moments::new());
/// here.update(view::row_major(&[3.0, 0.0, -3.0, 0.0], 2, 2)?)?;
/// there.update(view::row_major(&[0.0, 1.0, 0.0, -1.0], 2, 2)?)?;
/// here.merge(&there)?;
/// assert!((Pca::new().fit_moments(&here)?.variances()[0] - 6.0).abs() < 1e-12);
/// # Ok::<(), classical::Error>(())
/// ```
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Moments(Option<Scatter>);

/// The moments of some samples, in the coordinates of `frame`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Scatter {
    pub(crate) frame: Frame,
    /// By rising label. Samples without labels have the label 0.
    pub(crate) classes: Vec<Class>,
    /// The lower triangle of the sum of products about the class means, column by column.
    within: Vec<f64>,
    /// The relative rounding of the input.
    rounding: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Class {
    pub(crate) label: usize,
    pub(crate) weight: f64,
    pub(crate) mean: Vec<f64>,
}

/// Each class's label and weight.
pub(crate) type Sizes = Vec<(usize, f64)>;

/// Checked weights of the samples.
pub(crate) struct Weights<'a> {
    values: Option<&'a [f64]>,
    pub(crate) roots: Option<Vec<f64>>,
    total: f64,
}

impl<'a> Weights<'a> {
    pub(crate) fn equal(data: Data<'_>) -> Self {
        Self { values: None, roots: None, total: data.samples() as f64 }
    }

    pub(crate) fn new(data: Data<'_>, values: &'a [f64]) -> Result<Self> {
        check::size("the number of weights", values.len(), data.samples())?;
        let root = |&weight: &f64| check::not_negative("a weight", weight).map(f64::sqrt);
        let roots = Some(values.iter().map(root).collect::<Result<_>>()?);
        let total = check::positive("the sum of the weights", values.iter().sum())?;
        Ok(Self { values: Some(values), roots, total })
    }

    fn roles(&self) -> Roles<'_> {
        self.roots.as_deref().map_or(Roles::Equal, Roles::Roots)
    }
}

impl Moments {
    /// No samples yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a `batch` of samples.
    ///
    /// # Errors
    ///
    /// It is empty, is not finite, or has over 16,384 features or other ones than before. Nothing is
    /// added then.
    pub fn update<T: Real>(&mut self, batch: impl Matrix<T>) -> Result<()> {
        let data = Data::new(batch.as_mat_ref())?;
        self.add(Scatter::of(data, &Weights::equal(data), false)?)
    }

    /// Adds samples that each count as often as their weight says.
    ///
    /// # Errors
    ///
    /// As for [`update`](Self::update), or a weight is negative, or all are zero.
    pub fn update_weighted<T: Real>(
        &mut self,
        batch: impl Matrix<T>,
        weights: &[f64],
    ) -> Result<()> {
        let data = Data::new(batch.as_mat_ref())?;
        self.add(Scatter::of(data, &Weights::new(data, weights)?, false)?)
    }

    /// Adds samples with the label of each, for LDA.
    ///
    /// # Errors
    ///
    /// As for [`update`](Self::update), or there is not one label for each.
    pub fn update_labelled<T: Real>(
        &mut self,
        batch: impl Matrix<T>,
        labels: &[usize],
    ) -> Result<()> {
        self.add(Scatter::of_classes(Data::new(batch.as_mat_ref())?, labels, false)?)
    }

    /// Adds two views of the same samples, for CCA. The features of `x` come first.
    ///
    /// # Errors
    ///
    /// As for [`update`](Self::update), or they differ in their number of samples.
    pub fn update_pair<T: Real>(&mut self, x: impl Matrix<T>, y: impl Matrix<T>) -> Result<()> {
        let data = Data::new(x.as_mat_ref())?.beside(Data::new(y.as_mat_ref())?)?;
        self.add(Scatter::of(data, &Weights::equal(data), false)?)
    }

    /// Adds the samples that `other` has seen.
    ///
    /// # Errors
    ///
    /// They have another number of features.
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        other.0.iter().try_for_each(|scatter| self.add(scatter.clone()))
    }

    /// The number of samples, or the sum of their weights.
    pub fn weight(&self) -> f64 {
        self.0.as_ref().map_or(0.0, Scatter::weight)
    }

    /// The mean of each feature.
    pub fn mean(&self) -> Vec<f64> {
        self.0.as_ref().map(|scatter| scatter.summary().mean).unwrap_or_default()
    }

    /// The sample covariance: features x features.
    ///
    /// # Errors
    ///
    /// There are fewer than two samples, no feature varies, or an entry overflows.
    pub fn covariance(&self) -> Result<Mat<f64>> {
        let (scatter, summary) = (self.scatter()?, self.scatter()?.summary());
        summary.check_spread()?;
        let frame = Frame { origin: summary.mean, ..Frame::identity(scatter.frame.features()) };
        check::answer(scatter.covariance(&frame))
    }

    model_methods!();

    pub(crate) fn scatter(&self) -> Result<&Scatter> {
        self.0.as_ref().ok_or(Error::Empty { rows: 0, columns: 0 })
    }

    fn add(&mut self, next: Scatter) -> Result<()> {
        self.0 = Some(match &self.0 {
            Some(scatter) => scatter.merged(&next)?,
            None => next,
        });
        Ok(())
    }
}

impl Scatter {
    /// With `in_single`, products are formed in `f32`.
    pub(crate) fn of(data: Data<'_>, weights: &Weights<'_>, in_single: bool) -> Result<Self> {
        check_width(data)?;
        let pass = |frame: &Frame| sums(data, frame, weights.roles(), in_single);
        let (frame, sums) = Frame::fitting(data, weights.values, pass)?;
        let anchors = Mat::zeros(data.features(), 1);
        Ok(Self::centred(frame, sums, anchors, &[(0, weights.total)], data.rounding()))
    }

    pub(crate) fn of_classes(data: Data<'_>, labels: &[usize], in_single: bool) -> Result<Self> {
        check_width(data)?;
        let (classes, sizes) = numbered(labels, data.samples())?;
        let pass = |frame: &Frame| {
            let anchors = anchors(data, frame, &classes, &sizes);
            Some((
                sums(data, frame, Roles::Classes(&classes, anchors.as_ref()), in_single)?,
                anchors,
            ))
        };
        let (frame, (sums, anchors)) = Frame::fitting(data, None, pass)?;
        Ok(Self::centred(frame, sums, anchors, &sizes, data.rounding()))
    }

    /// Moves the sums from the `anchors` to the means. `sizes` has each class's label and weight.
    fn centred(
        frame: Frame,
        sums: Sums,
        anchors: Mat<f64>,
        sizes: &[(usize, f64)],
        rounding: f64,
    ) -> Self {
        let (Sums { products: mut within, totals }, features) = (sums, frame.features());
        let shifts = Mat::from_fn(features, sizes.len(), |j, c| totals[(j, c)] / sizes[c].1.sqrt());
        for (j, column) in within.chunks_exact_mut(features).enumerate() {
            for shift in (0..sizes.len()).map(|c| &shifts.col_as_slice(c)[j..]) {
                column[j..].iter_mut().zip(shift).for_each(|(sum, x)| *sum -= x * shift[0]);
            }
            column[j] = column[j].max(0.0);
        }
        let class = |(c, &(label, weight)): (usize, &(usize, f64))| {
            let mean = (0..features).map(|j| anchors[(j, c)] + totals[(j, c)] / weight).collect();
            Class { label, weight, mean }
        };
        Self { frame, classes: sizes.iter().enumerate().map(class).collect(), within, rounding }
    }

    pub(crate) fn weight(&self) -> f64 {
        self.classes.iter().map(|class| class.weight).sum()
    }

    pub(crate) fn within(&self) -> MatRef<'_, f64> {
        MatRef::from_column_major_slice(&self.within, self.frame.features(), self.frame.features())
    }

    pub(crate) fn part(&self, features: std::ops::Range<usize>) -> Self {
        let class = |class: &Class| Class { mean: class.mean[features.clone()].into(), ..*class };
        let block = self.within().get(features.clone(), features.clone());
        let within = block.col_iter().flat_map(|column| column.iter().copied()).collect();
        Self {
            classes: self.classes.iter().map(class).collect(),
            frame: self.frame.part(features),
            within,
            ..*self
        }
    }

    /// The mean of all classes along a `feature`.
    pub(crate) fn centre(&self, feature: usize) -> f64 {
        let total: f64 = self.classes.iter().map(|class| class.weight * class.mean[feature]).sum();
        total / self.weight()
    }

    /// Each class's mean less that of all, a class a row.
    pub(crate) fn centred_means(&self) -> Mat<f64> {
        let centres = Vec::from_iter((0..self.frame.features()).map(|j| self.centre(j)));
        Mat::from_fn(self.classes.len(), centres.len(), |c, j| self.classes[c].mean[j] - centres[j])
    }

    pub(crate) fn sizes(&self) -> Sizes {
        self.classes.iter().map(|class| (class.label, class.weight)).collect()
    }

    pub(crate) fn summary(&self) -> Summary {
        let weight = self.weight();
        let of_feature = |j| {
            let (centre, unit) = (self.centre(j), self.frame.unit(j));
            let between = self.classes.iter().map(|c| c.weight * (c.mean[j] - centre).powi(2));
            let squares = self.within()[(j, j)] + between.sum::<f64>();
            (self.frame.origin[j] + centre * unit, (squares / weight).sqrt() * unit)
        };
        let (mean, deviations) = (0..self.frame.features()).map(of_feature).unzip();
        Summary { weight, mean, deviations, rounding: self.rounding }
    }

    /// The sum of products in another `frame`, about its origin, over one less than the weight.
    pub(crate) fn covariance(&self, frame: &Frame) -> Mat<f64> {
        let mut total = self.within().to_owned();
        self.turn_to_covariance(total.as_mut(), frame);
        total
    }

    /// The same column by column, in the memory of the moments.
    pub(crate) fn into_covariance(mut self, frame: &Frame) -> Vec<f64> {
        let (mut total, size) = (std::mem::take(&mut self.within), frame.features());
        self.turn_to_covariance(MatMut::from_column_major_slice_mut(&mut total, size, size), frame);
        total
    }

    fn turn_to_covariance(&self, mut total: MatMut<'_, f64>, frame: &Frame) {
        let (own, features) = (&self.frame, self.frame.features());
        let root = (self.weight() - 1.0).max(1.0).sqrt().recip();
        let scales = Vec::from_iter((0..features).map(|j| own.unit(j) * frame.factors[j] * root));
        for j in 0..features {
            let lower = total.as_mut().get_mut(j.., j).iter_mut().zip(&scales[j..]);
            lower.for_each(|(sum, scale)| *sum = *sum * scale * scales[j]);
        }
        let offsets = Mat::from_fn(features, self.classes.len(), |j, c| {
            let Class { weight, mean, .. } = &self.classes[c];
            let offset = mean[j] * own.unit(j) + (own.origin[j] - frame.origin[j]);
            offset * frame.factors[j] * root * weight.sqrt()
        });
        gram_into(total.as_mut(), Accum::Add, offsets.as_ref());
        (0..features).for_each(|j| (0..j).for_each(|i| total[(i, j)] = total[(j, i)]));
    }
}

fn sums(data: Data<'_>, frame: &Frame, roles: Roles<'_>, in_single: bool) -> Option<Sums> {
    if in_single {
        pass::sums::<f32>(data, frame, roles)
    } else {
        pass::sums::<f64>(data, frame, roles)
    }
}

fn check_width(data: Data<'_>) -> Result<()> {
    if data.features() <= MOST_FEATURES {
        return Ok(());
    }
    let valid =
        format!("at most {MOST_FEATURES} for a covariance matrix; reduce them by PCA first");
    Err(Error::parameter("the number of features", data.features(), valid))
}

/// The class of each sample, and each class's label and size, by rising label.
pub(crate) fn numbered(labels: &[usize], samples: usize) -> Result<(Vec<usize>, Sizes)> {
    check::size("the number of labels", labels.len(), samples)?;
    let mut sorted = labels.to_vec();
    sorted.sort_unstable();
    let sizes = Vec::from_iter(sorted.chunk_by(usize::eq).map(|run| (run[0], run.len() as f64)));
    Ok((labels.iter().map(|&label| sizes.partition_point(|size| size.0 < label)).collect(), sizes))
}

/// The mean of a few samples of each class, a column each.
fn anchors(data: Data<'_>, frame: &Frame, classes: &[usize], sizes: &[(usize, f64)]) -> Mat<f64> {
    let (mut anchors, mut seen) = (Mat::zeros(data.features(), sizes.len()), vec![0; sizes.len()]);
    let mut buffer = Vec::<f64>::new();
    for (sample, &class) in classes.iter().enumerate() {
        let step = (sizes[class].1 as usize).div_ceil(ANCHOR_SAMPLES);
        if seen[class] % step == 0 {
            data.read(sample..sample + 1, frame, &mut buffer);
            let share = ((seen[class] / step + 1) as f64).recip();
            let pairs = anchors.col_as_slice_mut(class).iter_mut().zip(&buffer);
            pairs.for_each(|(mean, value): (&mut f64, _)| *mean += share * (value - *mean));
        }
        seen[class] += 1;
    }
    anchors
}

impl Model for Moments {
    const KIND: &'static str = "moments";
    type Scalar = f64;

    fn validate(&self) -> Result<()> {
        let Some(Scatter { frame, classes, within, rounding }) = &self.0 else { return Ok(()) };
        let features = frame.validate()?;
        valid::list(within, features.saturating_mul(features))?;
        check::tolerance(*rounding)?;
        check::count("the number of classes", classes.len(), usize::MAX)?;
        classes.iter().try_for_each(|class| {
            check::positive("a weight", class.weight)?;
            valid::list(&class.mean, features)
        })
    }
}
