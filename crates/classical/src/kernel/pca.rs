//! Kernel PCA.

use core_linalg::{
    Control, Dense, Error, Mat, MatRef, Matrix, Monitor, Real, Report, Result, check,
    factor::Eigen,
    faer::Scale,
    model_file::Model,
    model_methods,
    product::{beside, multiply, scale_columns},
    random::DEFAULT_SEED,
};
use serde::{Deserialize, Serialize};

use super::{
    Features, Kernel,
    anchors::{KernelMap, Space, TILE},
    check_exact,
    features::{BATCH, SIGN_SAMPLES, moments_of},
    landmark_settings,
    triangle::Triangle,
};
use crate::{
    Moments,
    affine::widened,
    algebra::{cross, inverse, signs, times},
    blocks::{for_blocks, runs},
    data::Data,
    frame::Frame,
    lanczos::{DEFAULT_ITERATIONS, Lanczos},
    valid,
};

/// Half of the kernel matrix then takes 1.6 GB.
const MOST_EXACT: usize = 20_000;
/// An eigenvalue within this many roundings of each entry, times the samples, is none.
const NULL_ROUNDINGS: f64 = 64.0;
const PRE_IMAGE_STEPS: usize = 50;

/// Settings for kernel PCA (Schölkopf, Smola and Müller 1998): the leading eigenpairs of the centred
/// kernel matrix. Components without a positive eigenvalue are dropped.
///
/// ```
/// use classical::{Kernel, KernelPca, view};
///
/// let data = view::row_major(&[3.0, 0.0, -3.0, 0.0, 0.0, 1.0, 0.0, -1.0], 4, 2)?;
/// let model = KernelPca::new(2).kernel(Kernel::Rbf(Some(0.1))).fit(data)?;
/// assert!((model.eigenvalues()[0] - 0.972676).abs() < 1e-6);
/// # Ok::<(), classical::Error>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
#[must_use]
pub struct KernelPca {
    components: usize,
    kernel: Kernel,
    landmarks: Option<usize>,
    max_samples: usize,
    tolerance: f64,
    max_iterations: Option<usize>,
    seed: u64,
}

/// Kernel principal components.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct KernelPcaModel {
    map: KernelMap,
    eigenvalues: Vec<f64>,
    /// The weights of the anchors in the mean of all samples' features.
    centre: Vec<f64>,
    /// The mean of the framed samples, and then their regression on the scores: features x (1 + scores).
    regression: Option<Dense<f64>>,
    negative: Option<f64>,
    report: Report,
}

impl KernelPca {
    /// At most this many components, of the RBF kernel with γ from the data.
    pub fn new(components: usize) -> Self {
        let (kernel, landmarks, max_iterations) = Default::default();
        Self {
            components,
            kernel,
            landmarks,
            max_samples: MOST_EXACT,
            tolerance: 1e-7,
            max_iterations,
            seed: DEFAULT_SEED,
        }
    }

    /// The kernel.
    pub fn kernel(self, kernel: Kernel) -> Self {
        Self { kernel, ..self }
    }

    landmark_settings!();

    /// The largest ‖Kv − λv‖ / λ. The default is 1e-7.
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    /// Ends the eigensolver after this many steps, converged or not.
    pub fn max_iterations(self, count: usize) -> Self {
        Self { max_iterations: Some(count), ..self }
    }

    /// Fits `data` (samples x features).
    ///
    /// # Errors
    ///
    /// The data is empty, constant or not finite, it has too many samples and no landmarks are asked
    /// for, a setting is out of range, or the solver does not converge.
    pub fn fit<T: Real>(&self, data: impl Matrix<T>) -> Result<KernelPcaModel> {
        self.fit_with(data, Control::idle())
    }

    /// [`fit`](Self::fit) with progress, cancellation or a time limit. Stopped early, Nyström's form
    /// fits the samples that it has seen.
    ///
    /// # Errors
    ///
    /// As for `fit`.
    pub fn fit_with<T: Real>(
        &self,
        data: impl Matrix<T>,
        control: &Control<'_>,
    ) -> Result<KernelPcaModel> {
        self.fit_data(Data::new(data.as_mat_ref())?, control)
    }

    fn fit_data(&self, data: Data<'_>, control: &Control<'_>) -> Result<KernelPcaModel> {
        let count = check::count("the number of components", self.components, usize::MAX)?
            .min(data.samples());
        let lanczos = Lanczos {
            count,
            relative: check::tolerance(self.tolerance)?,
            floor: 1e-14,
            seed: self.seed,
        };
        if self.landmarks.is_some() {
            return self.by_landmarks(data, lanczos, control);
        }
        check_exact(data.samples(), None, self.max_samples)?;
        let mut monitor =
            Monitor::start("kernel PCA", control, self.max_iterations, DEFAULT_ITERATIONS)?;
        let (size, space) = (data.samples(), Space::new(&self.kernel, data)?);
        let anchors = space.anchors(data, &Vec::from_iter(0..size));
        let matrix = Triangle::new(&anchors, data);
        let means = matrix.times(Mat::full(size, 1, (size as f64).recip()).as_ref());
        if !means.is_all_finite() {
            return Err(Error::Numerical("the kernel has a value that is not finite".into()));
        }
        // At unit scale, so that no square leaves the range.
        let scale = core_linalg::binary_scale(matrix.scale());
        let product = |block: MatRef<'_, f64>| {
            centred(matrix.times(centred(block.to_owned()).as_ref())) * Scale(scale.recip())
        };
        let (Eigen { values, vectors }, report) = lanczos.solve(&product, size, &mut monitor)?;

        let is_given = matches!(self.kernel, Kernel::Precomputed);
        let rounding = if is_given { data.rounding() / (size as f64).sqrt() } else { f64::EPS };
        let null = (NULL_ROUNDINGS * size as f64 * rounding)
            .max(4.0 * size as f64 * data.rounding().powi(2));
        let mut negative = None;
        if is_given || matches!(self.kernel, Kernel::Own(_)) {
            let probe = Lanczos { count: 1, relative: 1e-3, floor: 1e-6, ..lanczos };
            let mut brief = Monitor::start("kernel PCA", Control::idle(), Some(20), 0)?;
            let lowest = probe.solve(&|block| -product(block), size, &mut brief)?.0.values[0];
            negative = (lowest > null).then_some(-lowest * scale);
        }
        let eigenvalues = positive(&values[..count], null, scale)?;
        let roots = Vec::from_iter(
            eigenvalues
                .iter()
                .zip(signs(vectors.as_ref()))
                .map(|(value, sign)| sign / value.sqrt()),
        );
        let weights = centred(scale_columns(vectors.as_ref(), &roots));
        let offset = cross(weights.as_ref(), means.as_ref()).col_as_slice(0).into();
        let scores = scale_columns(weights.as_ref(), &eigenvalues);
        let map = KernelMap { anchors, weights: Dense::copy_of(weights.as_ref()), offset };
        let centre = vec![(size as f64).recip(); size];
        let model =
            KernelPcaModel::new(map, eigenvalues, centre, (data, scores), negative, report)?;
        monitor.finish(model.report.clone(), model)
    }

    fn by_landmarks(
        &self,
        data: Data<'_>,
        lanczos: Lanczos,
        control: &Control<'_>,
    ) -> Result<KernelPcaModel> {
        let (features, mut moments) =
            (Features::new(data, &self.kernel, self.landmarks, self.seed)?, Moments::new());
        let (mut monitor, mut stop) =
            (Monitor::start("kernel PCA", control, None, usize::MAX)?, None);
        for batch in runs(0..data.samples(), BATCH) {
            if stop.is_none() {
                moments.merge(&moments_of(batch.clone(), &|moments, part| {
                    moments.update(features.drafts(data, part))
                })?)?;
                stop = monitor.advance(batch.end as f64 / data.samples() as f64, 0.0);
            }
        }
        let (mean, count) =
            (features.settled_mean(&moments.mean()), lanczos.count.min(features.anchors.count()));
        let Eigen { values, vectors } = Lanczos { count, ..lanczos }
            .of_dense(features.settled_covariance(moments.covariance()?).as_ref(), None)?;
        let null = 1e-10 * (values[0] + mean.iter().map(|x| x * x).sum::<f64>());
        let eigenvalues = positive(&values[..count], null, data.samples() as f64 - 1.0)?;
        let centre = features
            .lift(MatRef::from_column_major_slice(&mean, mean.len(), 1))
            .col_as_slice(0)
            .into();
        // The pool holds every landmark, so it is enough for the pre-images.
        let first = data.samples().min(SIGN_SAMPLES);
        let picked =
            Vec::from_iter((0..first).chain(features.pool.iter().copied().filter(|&i| i >= first)));
        let some = Mat::from_fn(data.features(), picked.len(), |j, i| data.at(picked[i], j));
        let data = Data::new(some.transpose())?;
        let mut map = features.into_map(&mean, vectors.subcols(0, eigenvalues.len()));

        let scores = map.scores(data);
        let signs = signs(scores.subrows(0, first));
        map.weights =
            Dense::copy_of(scale_columns::<f64, f64>(map.weights.view(), &signs).as_ref());
        map.offset.iter_mut().zip(&signs).for_each(|(offset, sign)| *offset *= sign);
        let report = monitor.report(stop.unwrap_or(core_linalg::Stop::Completed), 0.0);
        KernelPcaModel::new(
            map,
            eigenvalues,
            centre,
            (data, scale_columns(scores.as_ref(), &signs)),
            None,
            report,
        )
    }
}

/// The `values` above `null`, times `scale`.
fn positive(values: &[f64], null: f64, scale: f64) -> Result<Vec<f64>> {
    let kept =
        Vec::from_iter(values.iter().take_while(|&&value| value > null).map(|value| value * scale));
    check::count("the rank of the centred kernel matrix", kept.len(), usize::MAX)?;
    Ok(kept)
}

fn centred(mut block: Mat<f64>) -> Mat<f64> {
    for k in 0..block.ncols() {
        let mean = block.col(k).sum() / block.nrows() as f64;
        block.col_as_slice_mut(k).iter_mut().for_each(|value| *value -= mean);
    }
    block
}

impl KernelPcaModel {
    fn new(
        map: KernelMap,
        eigenvalues: Vec<f64>,
        centre: Vec<f64>,
        (data, scores): (Data<'_>, Mat<f64>),
        negative: Option<f64>,
        report: Report,
    ) -> Result<Self> {
        // Least squares of the samples on a constant and their scores.
        let terms = beside(Mat::ones(data.samples(), 1).as_ref(), scores.as_ref());
        let shares = times(&terms, inverse(cross(terms.as_ref(), terms.as_ref()).as_ref())?);
        let Space { kernel, frame } = &map.anchors.space;
        let regression = (!matches!(kernel, Kernel::Precomputed)).then(|| {
            let part = |run: std::ops::Range<usize>| {
                cross(data.read(run.clone(), frame, &mut Vec::new()).as_ref(), shares.get(run, ..))
            };
            Dense::copy_of(
                crate::blocks::fold(0..data.samples(), BATCH, &part, &|low, high| low + high)
                    .as_ref(),
            )
        });
        let report = Report { rank: Some(eigenvalues.len()), ..report };
        Ok(Self { map, eigenvalues, centre, regression, negative, report })
    }

    /// The eigenvalues of the centred kernel matrix, falling.
    pub fn eigenvalues(&self) -> &[f64] {
        &self.eigenvalues
    }

    /// For a precomputed kernel or your own, the lowest eigenvalue if it is clearly negative. The
    /// matrix is then no kernel, and only its positive part is used.
    pub fn negative_eigenvalue(&self) -> Option<f64> {
        self.negative
    }

    /// The kernel, with the γ that was used.
    pub fn kernel(&self) -> Kernel {
        self.map.anchors.space.settled()
    }

    /// How the solver ended. The rank counts the components.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// The scores: samples x components.
    ///
    /// # Errors
    ///
    /// The samples are empty, are not finite or have another number of features.
    pub fn transform<T: Real>(&self, samples: impl Matrix<T>) -> Result<Mat<T>> {
        self.map.apply(samples.as_mat_ref())
    }

    /// Pre-images: samples with about these `scores`. They come from a linear regression, which is
    /// exact for the linear kernel. For RBF, the iteration of Mika et al. (1999) then refines them.
    ///
    /// # Errors
    ///
    /// The scores are empty, are not finite or are not one for each component, or the kernel is
    /// precomputed.
    pub fn inverse_transform<T: Real>(&self, scores: impl Matrix<T>) -> Result<Mat<T>> {
        let frame: &Frame = &self.map.anchors.space.frame;
        frame.restore(
            self.pre_images(widened(scores.as_mat_ref(), self.eigenvalues.len())?)?.as_ref(),
        )
    }

    model_methods!();

    fn pre_images(&self, scores: Mat<f64>) -> Result<Mat<f64>> {
        let Some(regression) = &self.regression else {
            return Err(Error::parameter(
                "the kernel",
                Kernel::Precomputed,
                "one on samples, for pre-images",
            ));
        };
        let with_one = beside(Mat::ones(scores.nrows(), 1).as_ref(), scores.as_ref());
        let mut points = multiply(with_one.as_ref(), regression.view().transpose());
        if matches!(self.map.anchors.space.kernel, Kernel::Rbf(_)) {
            for_blocks(points.as_mut(), 0, TILE / 4, &|first, out| {
                self.climb(scores.subrows(first, out.nrows()), out)
            });
        }
        Ok(points)
    }

    /// Raises Σ wᵢ·k(z, xᵢ) by moving each z to the mean under those terms, while that helps.
    fn climb(&self, scores: MatRef<'_, f64>, mut best: core_linalg::MatMut<'_, f64>) {
        let (anchors, along) =
            (&self.map.anchors, multiply(scores, self.map.weights.view().transpose()));
        let (mut points, mut heights) = (best.to_owned(), vec![f64::NEG_INFINITY; scores.nrows()]);
        for _ in 0..PRE_IMAGE_STEPS {
            let values = anchors.values(points.as_ref());
            let terms = Mat::from_fn(values.nrows(), values.ncols(), |i, a| {
                values[(i, a)] * (along[(i, a)] + self.centre[a])
            });
            let (sums, mut is_rising) =
                (multiply(terms.as_ref(), anchors.points.view().transpose()), false);
            for (i, height) in heights.iter_mut().enumerate() {
                let next = terms.row(i).sum();
                if next > *height + 1e-12 {
                    core_linalg::faer::reborrow::ReborrowMut::rb_mut(&mut best)
                        .row_mut(i)
                        .copy_from(points.row(i));
                    (*height, is_rising) = (next, true);
                    points.row_mut(i).copy_from(sums.row(i) * Scale(next.max(1e-12).recip()));
                }
            }
            if !is_rising {
                break;
            }
        }
    }
}

impl Model for KernelPcaModel {
    const KIND: &'static str = "kernel-pca";
    type Scalar = f64;

    fn validate(&self) -> Result<()> {
        let (count, features) = (self.map.validate()?, self.map.anchors.space.frame.features());
        valid::list(&self.eigenvalues, count)?;
        valid::list(&self.centre, self.map.anchors.count())?;
        self.regression
            .iter()
            .try_for_each(|regression| valid::shape(regression, (features, count + 1)))
    }
}
