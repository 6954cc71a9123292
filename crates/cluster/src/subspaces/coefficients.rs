//! What the first stage finds.

use core_linalg::{
    Mat, Real, Report, Result, Sparse, check,
    factor::{self, Svd},
    product::{multiply, scale_columns},
};

use super::Context;

/// The C of X ≈ C·X: row i writes sample i. It is stored by its entries or by its factors.
#[derive(Clone, Debug)]
pub struct Coefficients {
    pub(super) form: Form,
    pub(super) report: Report,
    pub(super) outliers: Vec<usize>,
}

#[derive(Clone, Debug)]
pub(super) enum Form {
    Listed(Sparse<f64>),
    Factored(Svd<f64>),
}

impl Coefficients {
    pub(super) fn listed(matrix: Sparse<f64>, report: Report) -> Self {
        Self { form: Form::Listed(matrix), report, outliers: Vec::new() }
    }

    pub(super) fn factored(svd: Svd<f64>, report: Report) -> Self {
        Self { form: Form::Factored(svd), report, outliers: Vec::new() }
    }

    pub(super) fn with_objective_times(mut self, factor: f64) -> Self {
        self.report.objective = self.report.objective.map(|objective| factor * objective);
        self
    }

    /// Takes coefficients that you have found yourself.
    ///
    /// # Errors
    ///
    /// They are empty, not square or not finite.
    pub fn new<T: Real>(matrix: &Sparse<T>) -> Result<Self> {
        let (rows, columns) = matrix.shape();
        check::sparse(matrix)?;
        check::size("the number of columns of the coefficients", columns, rows)?;
        Ok(Self::listed(matrix.cast(), Report::completed(0)))
    }

    /// The number of samples.
    pub fn samples(&self) -> usize {
        match &self.form {
            Form::Listed(matrix) => matrix.shape().0,
            Form::Factored(svd) => svd.left.nrows(),
        }
    }

    /// The entries of C, unless it is kept factored, as by LRR and the shape interaction matrix.
    pub fn sparse(&self) -> Option<&Sparse<f64>> {
        if let Form::Listed(matrix) = &self.form { Some(matrix) } else { None }
    }

    /// C itself.
    ///
    /// # Errors
    ///
    /// It would have over 2²⁸ entries.
    pub fn to_dense(&self) -> Result<Mat<f64>> {
        let size = self.samples();
        check::dense_size((size, size))?;
        Ok(match &self.form {
            Form::Listed(matrix) => {
                let mut dense = Mat::zeros(size, size);
                matrix.triplets().for_each(|(i, j, value)| dense[(i, j)] = value);
                dense
            }
            Form::Factored(Svd { left, values, right }) => {
                multiply(scale_columns(left.as_ref(), values).as_ref(), right.transpose())
            }
        })
    }

    /// How the solver ended.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// The samples that LRR flags, rising.
    pub fn outliers(&self) -> &[usize] {
        &self.outliers
    }

    /// V·Σ^½ for C = UΣVᵀ, without the values under a ten-thousandth of the largest.
    pub(super) fn shape_factor(&self, context: &Context<'_>) -> Result<Mat<f64>> {
        let of_svd = |Svd { values, right, .. }: &Svd<f64>| {
            let kept = values.iter().take_while(|&&value| value > 1e-4 * values[0]);
            scale_columns(right.as_ref(), &kept.map(|value| value.sqrt()).collect::<Vec<_>>())
        };
        match &self.form {
            Form::Factored(svd) => Ok(of_svd(svd)),
            Form::Listed(_) => {
                context
                    .check_dense(self.samples(), "links by angles from unfactored coefficients")?;
                Ok(of_svd(&factor::svd(self.to_dense()?.as_ref())?))
            }
        }
    }
}
