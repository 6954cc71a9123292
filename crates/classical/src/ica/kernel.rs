//! Kernel ICA: plane rotations that lower the kernel generalised variance of each pair of sources.

use std::f64::consts::FRAC_PI_2;

use core_linalg::{
    Control, Error, Mat, MatRef, Matrix, Monitor, Real, Report, Result, Stop, check, factor,
    product::{gram, scale_columns},
};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Ica, IcaModel, statistics::White};
use crate::{
    Kernel,
    algebra::{times, turn_pair, with_ridge},
    data::Data,
    kernel::Features,
};

/// The paper's γ and ridge: up to the first number of samples, and beyond it.
const PUBLISHED: (usize, [(f64, f64); 2]) = (1000, [(0.5, 2e-2), (2.0, 2e-3)]);
/// The samples that measure dependence, at most.
const MOST_SAMPLES: usize = 8192;
/// The landmarks lie on a grid of so many points, to so many deviations either way.
const GRID: (usize, f64) = (25, 4.5);
/// The angles that are tried in the first sweeps, and how many such sweeps there are.
const SEARCH: (usize, usize) = (12, 2);
const DEFAULT_SWEEPS: usize = 8;
/// A sweep that turns no pair by more than this is the last.
const SMALL_TURN: f64 = 1e-3;

/// Settings for kernel ICA (Bach and Jordan 2002).
///
/// It measures dependence by kernel CCA between the sources, so it also separates skewed, multimodal
/// and nearly Gaussian ones. It starts from [`Ica`], and its cost grows with the square of the sources.
///
/// ```
/// let source = |i: usize| [(i % 5) as f64, f64::from(i % 7 == 0)];
/// let mixing = classical::view::row_major(&[1.0, 2.0, 3.0, 1.0], 2, 2)?;
/// let mixed = classical::Mat::from_fn(700, 2, |i, j| source(i)[j]) * mixing.transpose();
/// let model = classical::KernelIca::new().fit(&mixed)?;
/// assert!(classical::amari_error(&model.unmixing(), mixing)? < 1e-2);
/// # Ok::<(), classical::Error>(())
/// ```
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[must_use]
pub struct KernelIca {
    #[serde(flatten)]
    start: Ica,
    kernel: Kernel,
    ridge: Option<f64>,
    iterations: Option<usize>,
}

impl KernelIca {
    /// The paper's settings: the RBF kernel with γ = 0.5 and the ridge 0.02, or from 1,000 samples 2
    /// and 0.002.
    pub fn new() -> Self {
        Self::default()
    }

    /// At most this many sources, within the leading principal components.
    pub fn components(self, count: usize) -> Self {
        Self { start: self.start.components(count), ..self }
    }

    /// The kernel on a source of variance 1.
    pub fn kernel(self, kernel: Kernel) -> Self {
        Self { kernel, ..self }
    }

    /// The paper's κ.
    pub fn ridge(self, ridge: f64) -> Self {
        Self { ridge: Some(ridge), ..self }
    }

    /// The most sweeps over all pairs. The default is 8. The residual is the last one's largest turn.
    pub fn iterations(self, count: usize) -> Self {
        Self { iterations: Some(count), ..self }
    }

    /// The seed of the first rotation.
    pub fn seed(self, seed: u64) -> Self {
        Self { start: self.start.seed(seed), ..self }
    }

    /// Fits `data` (samples x channels).
    ///
    /// # Errors
    ///
    /// The data is empty, constant or not finite, or a setting is out of range.
    pub fn fit<T: Real>(&self, data: impl Matrix<T>) -> Result<IcaModel> {
        self.fit_with(data, Control::idle())
    }

    /// [`fit`](Self::fit) with progress, cancellation or a time limit.
    ///
    /// # Errors
    ///
    /// As for `fit`.
    pub fn fit_with<T: Real>(
        &self,
        data: impl Matrix<T>,
        control: &Control<'_>,
    ) -> Result<IcaModel> {
        self.fit_data(Data::new(data.as_mat_ref())?, control)
    }

    fn fit_data(&self, data: Data<'_>, control: &Control<'_>) -> Result<IcaModel> {
        let dependence = self.dependence(data.samples())?;
        let sweeps = self.iterations.unwrap_or(DEFAULT_SWEEPS);
        let mut monitor = Monitor::start("kernel ICA", control, Some(sweeps), sweeps)?;
        let whitening = self.start.whitening(data)?;
        let white = White::new(data, &whitening, false)?;
        let start =
            self.start.rotation(&white, &mut Monitor::start("ICA", Control::idle(), None, 100)?)?.0;
        let (mut sources, mut columns) =
            (times(white.thinned(MOST_SAMPLES), start.transpose()), start.transpose().to_owned());
        let report: Report = loop {
            let (is_wide, mut largest) = (monitor.iterations() < SEARCH.1, 0.0);
            let pairs = (0..white.sources()).flat_map(|b| (0..b).map(move |a| (a, b)));
            for pair in pairs.take_while(|_| monitor.exhausted().is_none()) {
                let angle = dependence
                    .best_angle([pair.0, pair.1].map(|k| sources.col_as_slice(k)), is_wide)?;
                [&mut sources, &mut columns]
                    .into_iter()
                    .for_each(|matrix| turn_pair(matrix, pair, angle));
                largest = angle.abs().max(largest);
            }
            let is_settled = largest <= SMALL_TURN && monitor.exhausted().is_none();
            let ending =
                monitor.advance((monitor.iterations() + 1) as f64 / sweeps as f64, largest);
            if let Some(stop) = is_settled.then_some(Stop::Converged).or(ending) {
                break monitor.report(stop, largest);
            }
        };
        Ok(IcaModel::new(whitening, &white, columns.transpose(), report))
    }

    fn dependence(&self, samples: usize) -> Result<Dependence> {
        let (gamma, ridge) = PUBLISHED.1[usize::from(samples > PUBLISHED.0)];
        let kernel = match &self.kernel {
            Kernel::Rbf(None) => Kernel::Rbf(Some(gamma)),
            Kernel::Linear | Kernel::Precomputed => {
                return Err(Error::parameter(
                    "the kernel",
                    &self.kernel,
                    "one that sees more than correlation",
                ));
            }
            other => other.clone(),
        };
        let grid =
            Mat::from_fn(GRID.0, 1, |i, _| GRID.1 * (2.0 * i as f64 / (GRID.0 - 1) as f64 - 1.0));
        let features = Features::new(Data::new(grid.as_ref())?, &kernel, Some(GRID.0), 0)?;
        Ok(Dependence { features, ridge: check::positive("ridge", self.ridge.unwrap_or(ridge))? })
    }
}

struct Dependence {
    features: Features,
    ridge: f64,
}

impl Dependence {
    /// Looks at all angles if `is_wide`, and then closes in by parabolas.
    fn best_angle(&self, pair: [&[f64]; 2], is_wide: bool) -> Result<f64> {
        let at = |angles: &[f64]| {
            angles.par_iter().map(|&angle| self.at(pair, angle)).collect::<Result<Vec<_>>>()
        };
        let (mut best, mut spacing) = (0.0, FRAC_PI_2 / SEARCH.0 as f64);
        if is_wide {
            let angles =
                Vec::from_iter((0..SEARCH.0).map(|k| (k as f64 - (SEARCH.0 / 2) as f64) * spacing));
            let pairs = angles.iter().zip(at(&angles)?);
            best = pairs.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0.0, |least| *least.0);
        }
        for _ in 0..3 {
            spacing /= 2.0;
            let values = at(&[best - spacing, best, best + spacing])?;
            let (slope, bend) = (values[2] - values[0], values[0] - 2.0 * values[1] + values[2]);
            best -= spacing * (0.5 * slope / bend.max(1e-12)).clamp(-1.0, 1.0);
            spacing /= 2.0;
        }
        Ok(best)
    }

    /// −½·Σ log(1 − ρ²) over the regularised kernel canonical correlations of the turned `pair`.
    fn at(&self, [x, y]: [&[f64]; 2], angle: f64) -> Result<f64> {
        let ((sine, cosine), samples) = (angle.sin_cos(), x.len());
        let basis = |(a, b): (f64, f64)| -> Result<_> {
            let source = Vec::from_iter(x.iter().zip(y).map(|(x, y)| a * x + b * y));
            let mut features = self
                .features
                .of(Data::new(MatRef::from_column_major_slice(&source, samples, 1))?, 0..samples);
            for k in 0..features.ncols() {
                let mean = features.col(k).sum() / samples as f64;
                features.col_as_slice_mut(k).iter_mut().for_each(|value| *value -= mean);
            }
            let eigen = factor::symmetric_eigen(gram(features.transpose()).as_ref())?;
            let weight =
                |value: &f64| value.max(0.0).sqrt() / (value + 0.5 * self.ridge * samples as f64);
            let weights: Mat<f64> = scale_columns(
                eigen.vectors.as_ref(),
                &Vec::from_iter(eigen.values.iter().map(weight)),
            );
            Ok((features, weights))
        };
        let (first, second) = (basis((cosine, sine))?, basis((-sine, cosine))?);
        let cross =
            times(times(first.1.transpose(), times(first.0.transpose(), second.0)), second.1);
        let mut rest = with_ridge((-gram(cross.as_ref())).as_ref(), 1.0);
        let is_definite = factor::cholesky_in_place(rest.as_mut());
        Ok(if is_definite {
            -(0..rest.nrows()).map(|k| rest[(k, k)].ln()).sum::<f64>()
        } else {
            f64::MAX.sqrt()
        })
    }
}
