//! Ridge self-expression in closed form.

use core_linalg::{
    Mat, Report, Result, check, factor,
    product::{gram, multiply},
    simd::dot,
    statistics::median,
};
use serde::{Deserialize, Serialize};

use super::{Coefficients, Context};
use crate::{
    graph::sparse_rows,
    samples::{Rows, map_rows},
};

/// The default λ over the median squared length of a sample.
const DEFAULT_RIDGE: f64 = 0.3;

/// Settings for least squares regression (Lu et al. 2012): the least ‖X − CX‖² + λ‖C‖² with a zero
/// diagonal. C is dense; [`AutoCluster`](crate::AutoCluster) is its linear, self-tuning form.
///
/// ```
/// use cluster::{LeastSquares, Mat, SubspaceClustering, planted};
///
/// let (all, truth) = planted::subspaces::<f64>(3, 3, (120, 20), 0.02, 0)?;
/// let half = Mat::from_fn(180, 20, |i, j| all[(2 * i, j)]);
/// let found = SubspaceClustering::new(LeastSquares::new()).clusters(3).fit(&half)?;
/// assert_eq!(found.predict(&all)?, truth);
/// # Ok::<(), cluster::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct LeastSquares {
    lambda: Option<f64>,
}

impl LeastSquares {
    /// The default λ: 0.3 times the median squared length of a sample.
    pub fn new() -> Self {
        Self::default()
    }

    /// The weight of the ridge, in the square of the data's unit.
    pub fn lambda(self, lambda: f64) -> Self {
        Self { lambda: Some(lambda) }
    }

    /// With H = X(XᵀX + λI)⁻¹Xᵀ, leaving sample i out of its own fit divides row i by 1 − Hᵢᵢ.
    pub(super) fn solve(self, rows: &Rows, context: &Context<'_>) -> Result<Coefficients> {
        let size = rows.shape().0;
        context.check_dense(size, "least squares regression")?;
        let typical = || median(&map_rows(rows, |i| dot(&rows[i], &rows[i]))).unwrap_or(1.0);
        let lambda =
            check::positive("lambda", self.lambda.unwrap_or_else(|| DEFAULT_RIDGE * typical()))?;
        let hat = multiply(rows.view(), ridge_inverse(rows, lambda)?.as_ref());
        let matrix = sparse_rows(size, |i, row| {
            let rest = (1.0 - hat[(i, i)]).max(f64::EPSILON);
            row.extend((0..size).filter(|&j| j != i).map(|j| (j as u32, hat[(j, i)] / rest)));
        })?;
        Ok(Coefficients::listed(matrix, Report::completed(1)))
    }
}

/// L⁻¹ for LLᵀ = `gram` + λI.
pub(crate) fn ridge_factor(mut gram: Mat<f64>, lambda: f64) -> Result<Mat<f64>> {
    (0..gram.nrows()).for_each(|i| gram[(i, i)] += lambda);
    factor::inverse_cholesky(gram.as_ref(), 1e-14)
}

/// (XᵀX + λI)⁻¹Xᵀ, through the smaller of the two Gram matrices.
pub(super) fn ridge_inverse(rows: &Rows, lambda: f64) -> Result<Mat<f64>> {
    let is_wide = rows.shape().0 < rows.shape().1;
    let short = if is_wide { rows.view() } else { rows.view().transpose() };
    let factor = ridge_factor(gram(short), lambda)?;
    let solved = multiply(multiply(factor.transpose(), factor.as_ref()).as_ref(), short);
    Ok(if is_wide { solved.transpose().to_owned() } else { solved })
}
