//! A subspace of the feature space, and the projection of new samples on it.

use core_linalg::{
    Dense, Error, Mat, MatRef, Matrix, Missing, Real, Report, Result, Stop, check, factor,
    model_file::Model,
    model_methods,
    product::{gram, multiply, scaled},
};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::least_deviations::{self, WeightedLeastSquares};

/// A subspace through the origin, with an orthonormal basis.
///
/// If it was fitted with [`Missing::Nan`], new samples may have missing entries too: they are fitted
/// by the others, and filled in.
///
/// ```
/// use low_rank::{Mat, Subspace};
///
/// let constants = Subspace::spanned_by(&Mat::<f64>::ones(1, 10))?;
/// let sample = Mat::from_fn(1, 10, |_, j| if j == 4 { 50.0 } else { 2.0 });
///
/// assert!((constants.project(&sample)?[(0, 0)] - 6.8).abs() < 1e-9);
/// let (cleaned, report) = constants.project_robust(&sample)?;
/// assert!(report.converged() && (cleaned[(0, 4)] - 2.0).abs() < 1e-6);
/// # Ok::<(), low_rank::Error>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(bound = "T: Real")]
pub struct Subspace<T> {
    components: Dense<T>,
    missing: Missing,
}

impl<T: Real> Subspace<T> {
    /// The span of the rows of `vectors`, which need not be independent.
    ///
    /// # Errors
    ///
    /// The matrix is empty or not finite.
    pub fn spanned_by(vectors: impl Matrix<T>) -> Result<Self> {
        let svd = factor::svd(vectors.as_mat_ref())?;
        let rounding = 4.0 * T::EPS * svd.values[0] * (svd.values.len() as f64).sqrt();
        let rank = svd.values.iter().take_while(|&&value| value > rounding).count();
        let components = Dense::copy_of(svd.right.subcols(0, rank).transpose());
        Ok(Self::from_orthonormal(components, Missing::Reject))
    }

    pub(crate) fn from_orthonormal(components: Dense<T>, missing: Missing) -> Self {
        Self { components, missing }
    }

    /// The same subspace, with this meaning of NaN in new samples.
    #[must_use]
    pub fn missing(self, missing: Missing) -> Self {
        Self { missing, ..self }
    }

    /// The basis: dimension x features, with orthonormal rows.
    pub fn components(&self) -> MatRef<'_, T> {
        self.components.view()
    }

    /// The least-squares coordinates of `samples`: samples x dimension.
    ///
    /// # Errors
    ///
    /// The samples are empty, are not finite or have another number of features, or one has fewer
    /// observed entries than the subspace has dimensions.
    pub fn transform(&self, samples: impl Matrix<T>) -> Result<Mat<T>> {
        let samples = samples.as_mat_ref();
        if self.check(samples)? == 0 {
            return Ok(multiply(samples, self.components().transpose()));
        }
        let fits = self.fit_each(samples, |basis, sample| {
            Ok(WeightedLeastSquares::new(basis, &vec![1.0; sample.len()])?.solve(sample))
        })?;
        Ok(Mat::from_fn(fits.len(), self.components().nrows(), |i, j| T::of(fits[i][j])))
    }

    /// The points with these `coordinates`: samples x features.
    ///
    /// # Errors
    ///
    /// The coordinates are not finite, or are not as many as the subspace has dimensions.
    pub fn inverse_transform(&self, coordinates: impl Matrix<T>) -> Result<Mat<T>> {
        let coordinates = coordinates.as_mat_ref();
        check::size("the number of coordinates", coordinates.ncols(), self.components().nrows())?;
        check::entries(coordinates, Missing::Reject)?;
        Ok(multiply(coordinates, self.components()))
    }

    /// The nearest point to each sample in the least-squares sense (RPCA_I of Bao et al. 2012).
    ///
    /// # Errors
    ///
    /// As for [`transform`](Self::transform).
    pub fn project(&self, samples: impl Matrix<T>) -> Result<Mat<T>> {
        self.inverse_transform(self.transform(samples)?)
    }

    /// The nearest point to each sample in the l1 norm, which a minority of gross errors does not
    /// move. A sample costs about 15 · features · dimension² operations.
    ///
    /// The report has the most iterations and the largest gap of any sample. That gap bounds the
    /// excess of the mean absolute residual, over the sample's median magnitude.
    ///
    /// # Errors
    ///
    /// As for [`transform`](Self::transform), or rounding keeps a sample from converging.
    pub fn project_robust(&self, samples: impl Matrix<T>) -> Result<(Mat<T>, Report)> {
        let _span = tracing::info_span!("project_robust").entered();
        let samples = samples.as_mat_ref();
        self.check(samples)?;
        let fits = self.fit_each(samples, least_deviations::fit)?;
        let coordinate = |i: usize, j: usize| T::of(fits[i].coordinates[j]);
        let projected = self.inverse_transform(Mat::from_fn(
            fits.len(),
            self.components().nrows(),
            coordinate,
        ))?;

        let residual = fits.iter().fold(0.0, |worst, fit| fit.gap.max(worst));
        let report = Report {
            stop: if fits.iter().all(|fit| fit.converged) {
                Stop::Converged
            } else {
                Stop::Stalled
            },
            iterations: fits.iter().fold(0, |most, fit| fit.iterations.max(most)),
            residual,
            rank: None,
            objective: None,
            gap: Some(2.0 * residual),
        };
        if report.converged() {
            Ok((projected, report))
        } else {
            Err(Error::not_converged("robust projection", report.clone(), (projected, report)))
        }
    }

    /// What [`Rpca`](crate::Rpca) gives for its own input: the [robust projection](Self::project_robust)
    /// of `samples`, the errors, which are zero at missing entries, and the report.
    ///
    /// # Errors
    ///
    /// As for `project_robust`.
    pub fn split(&self, samples: impl Matrix<T>) -> Result<(Mat<T>, Mat<T>, Report)> {
        let (projected, report) = self.project_robust(&samples)?;
        let mut errors = samples.as_mat_ref() - &projected;
        let entries = errors.col_iter_mut().flat_map(|column| column.iter_mut());
        entries.filter(|error| error.is_nan()).for_each(|error| *error = T::zero());
        Ok((projected, check::answer(errors)?, report))
    }

    model_methods!();

    /// Counts the missing entries of valid samples.
    fn check(&self, samples: MatRef<'_, T>) -> Result<usize> {
        check::size("the number of features", samples.ncols(), self.components().ncols())?;
        check::input(samples, self.missing)
    }

    /// Calls `fit` in parallel on each sample's observed entries and their part of the basis.
    fn fit_each<R: Send>(
        &self,
        samples: MatRef<'_, T>,
        fit: impl Fn(MatRef<'_, f64>, &[f64]) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let basis: Mat<f64> = scaled(self.components(), 1.0);
        let fit_row = |row: usize| {
            let seen: Vec<usize> =
                (0..samples.ncols()).filter(|&j| !samples[(row, j)].is_nan()).collect();
            let sample: Vec<f64> = seen.iter().map(|&j| samples[(row, j)].widen()).collect();
            if seen.len() == samples.ncols() {
                return fit(basis.as_ref(), &sample);
            }
            let part = Mat::from_fn(basis.nrows(), seen.len(), |i, j| basis[(i, seen[j])]);
            if !determines(part.as_ref()) {
                return Err(Error::Numerical(format!(
                    "the {} observed entries of row {row} do not determine a point in a subspace of dimension {}",
                    seen.len(),
                    basis.nrows()
                )));
            }
            fit(part.as_ref(), &sample)
        };
        // Collected first, so that the error is always that of the first bad row.
        (0..samples.nrows()).into_par_iter().map(fit_row).collect::<Vec<_>>().into_iter().collect()
    }
}

/// Whether some columns of an orthonormal basis still have independent rows.
fn determines(part: MatRef<'_, f64>) -> bool {
    let mut normal = gram(part);
    (0..part.nrows()).for_each(|i| normal[(i, i)] -= 1e-10);
    part.ncols() > 0 && factor::cholesky_in_place(normal.as_mut())
}

impl<T: Real> Model for Subspace<T> {
    const KIND: &'static str = "subspace";
    type Scalar = T;

    fn validate(&self) -> Result<()> {
        check::orthonormal_columns(self.components().transpose())
    }
}
