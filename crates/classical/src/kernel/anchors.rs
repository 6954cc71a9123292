//! A kernel's values between samples and some fixed ones, and the maps that are made of them.

use std::{f64::consts::FRAC_2_SQRT_PI, ops::Range};

use core_linalg::{
    Dense, Error, Mat, MatRef, Real, Result, check,
    faer::{Accum, MatMut, RowRef},
    product::{multiply, multiply_into},
    simd::{self, Pack, Simd, Tally},
};
use serde::{Deserialize, Serialize};

use super::Kernel;
use crate::{
    affine::finite,
    blocks::{for_blocks, runs},
    data::Data,
    frame::Frame,
    moments::{Summary, Weights},
    valid,
};

/// The side of a tile of values, which stays in cache between the product and the exponential.
pub(super) const TILE: usize = 256;

/// A kernel whose γ is settled, and the frame in which its products keep their digits.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Space {
    /// Its γ is for the frame.
    pub(super) kernel: Kernel,
    pub(super) frame: Frame,
}

impl Space {
    pub(super) fn new(kernel: &Kernel, data: Data<'_>) -> Result<Self> {
        let summary = Summary::of(data, &Weights::equal(data))?;
        summary.check_spread()?;
        let (mut frame, unit) = summary.uniform(!matches!(kernel, Kernel::Polynomial { .. }));
        let settle = |gamma: Option<f64>, power: i32, mean: f64| {
            let given = gamma.map(|gamma| check::positive("gamma", gamma)).transpose()?;
            check::positive(
                "gamma in the data's scale",
                given.map_or(mean.recip(), |g| g * unit.powi(power)),
            )
            .map(Some)
        };
        let (total, spread) =
            (summary.total(&frame), summary.deviations.iter().map(|d| d / unit).sum::<f64>());
        let kernel = match *kernel {
            Kernel::Rbf(gamma) => Kernel::Rbf(settle(gamma, 2, 2.0 * total)?),
            Kernel::Laplacian(gamma) => {
                Kernel::Laplacian(settle(gamma, 1, FRAC_2_SQRT_PI * spread)?)
            }
            Kernel::Polynomial { degree, gamma, offset } => {
                check::count("the degree", degree as usize, 100)?;
                Kernel::Polynomial {
                    degree,
                    gamma: settle(gamma, 2, total)?,
                    offset: check::not_negative("the offset", offset)?,
                }
            }
            Kernel::Linear => {
                frame.factors.fill(1.0);
                Kernel::Linear
            }
            Kernel::Precomputed | Kernel::Own(_) => {
                frame = Frame::identity(data.features());
                kernel.clone()
            }
        };
        if matches!(kernel, Kernel::Precomputed) {
            check_symmetric(data)?;
        }
        Ok(Self { kernel, frame })
    }

    /// The kernel with its γ in the data's unit.
    pub(super) fn settled(&self) -> Kernel {
        let raw = |gamma: Option<f64>, power| {
            gamma.map(|gamma| gamma * self.frame.factors[0].powi(power))
        };
        match self.kernel {
            Kernel::Rbf(gamma) => Kernel::Rbf(raw(gamma, 2)),
            Kernel::Laplacian(gamma) => Kernel::Laplacian(raw(gamma, 1)),
            Kernel::Polynomial { degree, gamma, offset } => {
                Kernel::Polynomial { degree, gamma: raw(gamma, 2), offset }
            }
            _ => self.kernel.clone(),
        }
    }

    /// The `picked` samples, as anchors.
    pub(super) fn anchors(&self, data: Data<'_>, picked: &[usize]) -> Anchors {
        let features = if matches!(self.kernel, Kernel::Precomputed) { 1 } else { data.features() };
        let mut values = vec![0.0; features * picked.len()];
        for (point, &sample) in values.chunks_exact_mut(features).zip(picked) {
            match self.kernel {
                Kernel::Precomputed => point[0] = sample as f64,
                _ => data.read_into(
                    sample,
                    &self.frame,
                    MatMut::from_row_major_slice_mut(point, 1, features),
                ),
            }
        }
        Anchors { space: self.clone(), points: Dense::from_columns(values, features, picked.len()) }
    }

    /// The `picked` samples in the frame, a row each.
    pub(super) fn rows(&self, data: Data<'_>, picked: &[usize]) -> Mat<f64> {
        let Frame { origin, factors } = &self.frame;
        Mat::from_fn(picked.len(), origin.len(), |i, j| {
            (data.at(picked[i], j) - origin[j]) * factors[j]
        })
    }
}

fn check_symmetric(data: Data<'_>) -> Result<()> {
    let size = data.samples();
    check::size("the number of columns of a precomputed kernel", data.features(), size)?;
    let allowed = 1e-4
        * crate::algebra::largest(
            (0..size).flat_map(|i| [data.at(i, i), data.at(0, i)]).map(f64::abs),
        );
    let mut pairs = (0..size).flat_map(|i| (0..i).map(move |j| (i, j)));
    match pairs.find(|&(i, j)| (data.at(i, j) - data.at(j, i)).abs() > allowed) {
        Some(place) => Err(Error::parameter(
            "a precomputed kernel's entry",
            format_args!("not symmetric at {place:?}"),
            "equal to its mirror image",
        )),
        None => Ok(()),
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Anchors {
    pub(super) space: Space,
    /// An anchor a column: its coordinates in the frame, or for a precomputed kernel its index.
    pub(super) points: Dense<f64>,
}

impl Anchors {
    pub(super) fn count(&self) -> usize {
        self.points.view().ncols()
    }

    /// The values of framed `samples` with all anchors: samples x anchors.
    pub(super) fn values(&self, samples: MatRef<'_, f64>) -> Mat<f64> {
        let mut values = Mat::zeros(samples.nrows(), self.count());
        let fill = |first, mut out: MatMut<'_, f64>| {
            let samples = samples.subrows(first, out.nrows());
            let squares = squares(samples);
            for anchors in runs(0..self.count(), TILE) {
                let out = core_linalg::faer::reborrow::ReborrowMut::rb_mut(&mut out)
                    .get_mut(.., anchors.clone());
                self.fill((samples, &squares), anchors, out);
            }
        };
        for_blocks(values.as_mut(), 0, (TILE * TILE / self.count()).max(TILE), &fill);
        values
    }

    /// Writes the values with some `anchors` into a column-major tile. The samples come with their squares.
    pub(super) fn fill(
        &self,
        (samples, squares): (MatRef<'_, f64>, &[f64]),
        anchors: Range<usize>,
        mut out: MatMut<'_, f64>,
    ) {
        use core_linalg::faer::reborrow::ReborrowMut;

        let (points, kernel) = (self.points.view().get(.., anchors), &self.space.kernel);
        if matches!(kernel, Kernel::Rbf(_) | Kernel::Linear | Kernel::Polynomial { .. }) {
            multiply_into(out.rb_mut(), Accum::Replace, samples, points);
        }
        // The other kernels read whole features, or whole samples.
        let copy = match kernel {
            Kernel::Laplacian(_) => samples.to_owned(),
            Kernel::Own(_) => samples.transpose().to_owned(),
            _ => Mat::new(),
        };
        for (column, point) in out.col_iter_mut().zip(points.col_iter()) {
            let Some(values) = column.try_as_col_major_mut().map(|column| column.as_slice_mut())
            else {
                continue;
            };
            match *kernel {
                Kernel::Rbf(gamma) => {
                    let own = square(point.transpose());
                    simd::run(&Gaussian(gamma.unwrap_or(1.0), own), [squares], [values]);
                }
                Kernel::Laplacian(gamma) => {
                    values.fill(0.0);
                    for (j, &coordinate) in point.iter().enumerate() {
                        simd::run(&AddDistance(coordinate), [copy.col_as_slice(j)], [&mut *values]);
                    }
                    simd::run(&Decay(gamma.unwrap_or(1.0)), [], [values]);
                }
                Kernel::Polynomial { degree, gamma, offset } => {
                    let base = |product: f64| gamma.unwrap_or(1.0) * product + offset;
                    values.iter_mut().for_each(|value| *value = base(*value).powi(degree as i32));
                }
                Kernel::Precomputed => {
                    values
                        .iter_mut()
                        .zip(samples.col(point[0] as usize).iter())
                        .for_each(|(out, value)| *out = *value);
                }
                Kernel::Own(ref function) => {
                    let point = Vec::from_iter(point.iter().copied());
                    values
                        .iter_mut()
                        .enumerate()
                        .for_each(|(i, out)| *out = function.0(copy.col_as_slice(i), &point));
                }
                Kernel::Linear => {}
            }
        }
    }

    /// Returns the number of anchors.
    fn validate(&self) -> Result<usize> {
        let features = self.space.frame.validate()?;
        if !matches!(self.space.kernel, Kernel::Precomputed) {
            return valid::rows(&self.points, features);
        }
        let count = valid::rows(&self.points, 1)?;
        check::count(
            "an anchor's index plus one",
            (self.points.view().norm_max() as usize).saturating_add(1),
            features,
        )?;
        Ok(count)
    }
}

pub(super) fn squares(samples: MatRef<'_, f64>) -> Vec<f64> {
    if samples.col_stride() == 1 {
        return samples.row_iter().map(square).collect();
    }
    let mut sums = vec![0.0; samples.nrows()];
    for column in samples.col_iter() {
        sums.iter_mut().zip(column.iter()).for_each(|(sum, x)| *sum += x * x);
    }
    sums
}

fn square(point: RowRef<'_, f64>) -> f64 {
    match point.try_as_row_major().map(|point| point.as_slice()) {
        Some(values) => simd::run(&Squares, [values], []).sums[0],
        None => point.iter().map(|x| x * x).sum(),
    }
}

struct Squares;

impl simd::Kernel<f64, 1, 0, 1> for Squares {
    #[inline(always)]
    fn apply<S: Simd>(
        &self,
        [x]: [Pack<f64, S>; 1],
        []: &mut [Pack<f64, S>; 0],
        tally: &mut Tally<Pack<f64, S>, 1>,
    ) {
        tally.add([x.squared()]);
    }
}

/// From x·y to exp(−γ·‖x − y‖²). It holds γ and ‖y‖².
struct Gaussian(f64, f64);

impl simd::Kernel<f64, 1, 1, 0> for Gaussian {
    #[inline(always)]
    fn apply<S: Simd>(
        &self,
        [square]: [Pack<f64, S>; 1],
        [value]: &mut [Pack<f64, S>; 1],
        _: &mut Tally<Pack<f64, S>, 0>,
    ) {
        *value = ((*value + *value - square - self.1).min(value.splat(0.0)) * self.0).exp();
    }
}

struct AddDistance(f64);

impl simd::Kernel<f64, 1, 1, 0> for AddDistance {
    #[inline(always)]
    fn apply<S: Simd>(
        &self,
        [x]: [Pack<f64, S>; 1],
        [sum]: &mut [Pack<f64, S>; 1],
        _: &mut Tally<Pack<f64, S>, 0>,
    ) {
        *sum = *sum + (x - self.0).abs();
    }
}

struct Decay(f64);

impl simd::Kernel<f64, 0, 1, 0> for Decay {
    #[inline(always)]
    fn apply<S: Simd>(
        &self,
        []: [Pack<f64, S>; 0],
        [value]: &mut [Pack<f64, S>; 1],
        _: &mut Tally<Pack<f64, S>, 0>,
    ) {
        *value = (*value * -self.0).exp();
    }
}

/// From samples to scores: their values with the anchors, times `weights`, less `offset`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct KernelMap {
    pub(super) anchors: Anchors,
    /// Anchors x scores.
    pub(super) weights: Dense<f64>,
    pub(super) offset: Vec<f64>,
}

impl KernelMap {
    pub(super) fn apply<T: Real>(&self, samples: MatRef<'_, T>) -> Result<Mat<T>> {
        let data = Data::unseen(samples, self.anchors.space.frame.features())?;
        data.check(core_linalg::Missing::Reject)?;
        finite(core_linalg::product::cast(self.scores(data)), data)
    }

    pub(super) fn scores(&self, data: Data<'_>) -> Mat<f64> {
        let mut scores = Mat::zeros(data.samples(), self.offset.len());
        let fill = |first: usize, mut out: MatMut<'_, f64>| {
            let mut buffer = Vec::new();
            let samples =
                data.read(first..first + out.nrows(), &self.anchors.space.frame, &mut buffer);
            let sums =
                multiply(self.anchors.values(samples.as_ref()).as_ref(), self.weights.view());
            out.copy_from(Mat::from_fn(sums.nrows(), sums.ncols(), |i, k| {
                sums[(i, k)] - self.offset[k]
            }));
        };
        for_blocks(scores.as_mut(), 0, TILE, &fill);
        scores
    }

    /// Returns the number of scores.
    pub(super) fn validate(&self) -> Result<usize> {
        valid::list(&self.offset, valid::rows(&self.weights, self.anchors.validate()?)?)?;
        Ok(self.offset.len())
    }
}
