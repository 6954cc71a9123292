//! Sparse subspace clustering.

use core_linalg::{Result, binary_scale, check, product::multiply, simd::dot, statistics::median};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use sparse_coding::Lasso;

use super::{
    Coefficients, Context,
    expression::{MOST_CODED, code},
    ssc_outliers, ssc_published,
};
use crate::samples::{Rows, largest_magnitude, map_rows, mean, weighted_rows};

/// The constant feature that holds the sum of a row near 1, over the typical length of a sample.
const AFFINE_WEIGHT: f64 = 10.0;
/// The samples whose products with all others are formed at a time.
const BLOCK: usize = 128;
/// A smaller share of the typical largest product is rounding: the sample is orthogonal to all.
const ORTHOGONAL: f64 = 1e-9;

/// Settings for sparse subspace clustering (Elhamifar and Vidal 2013): with a zero diagonal, the
/// least
///
/// > ‖C‖₁ + ½λ‖X − CX‖², λ = α / minᵢ maxⱼ |xᵢ·xⱼ|, for noise, or
/// > ‖C‖₁ + γ‖X − CX‖₁, γ = α / maxⱼ ‖xⱼ‖₁, for entries that are outliers.
///
/// The first is solved exactly, by an active set for each sample. The second is solved by
/// alternating directions in `f32`, on a samples x samples matrix; its residual is the last step
/// relative to the iterate, and its gap is a true but loose bound.
///
/// ```
/// use cluster::{Mat, Ssc, SubspaceClustering, planted};
///
/// let (all, truth) = planted::subspaces::<f64>(3, 3, (120, 20), 0.02, 0)?;
/// let half = Mat::from_fn(180, 20, |i, j| all[(2 * i, j)]);
/// let found = SubspaceClustering::new(Ssc::new()).clusters(3).fit(&half)?;
/// assert_eq!(found.predict(&all)?, truth);
/// # Ok::<(), cluster::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct Ssc {
    pub(super) alpha: f64,
    published: bool,
    pub(super) affine: bool,
    outliers: bool,
    pub(super) tolerance: Option<f64>,
    pub(super) max_iterations: Option<usize>,
}

impl Default for Ssc {
    fn default() -> Self {
        let (published, affine, outliers, tolerance, max_iterations) = Default::default();
        Self { alpha: 20.0, published, affine, outliers, tolerance, max_iterations }
    }
}

impl Ssc {
    /// The form for noise, with α = 20.
    pub fn new() -> Self {
        Self::default()
    }

    /// The weight of the fit, above 1. The paper has 20 for faces and 800 for tracks of points.
    pub fn alpha(self, alpha: f64) -> Self {
        Self { alpha, ..self }
    }

    /// Whether the subspaces need not pass through zero. A heavily weighted constant feature then
    /// holds the sum of each row of C near 1.
    pub fn affine(self, affine: bool) -> Self {
        Self { affine, ..self }
    }

    /// Whether some entries are outliers, as the shadows on faces are.
    pub fn outlier_entries(self, outliers: bool) -> Self {
        Self { outliers, ..self }
    }

    /// Whether the form for noise is solved as in the paper: on a samples x samples matrix, by
    /// alternating directions that stop at a residual of 2e-4 or after 200 iterations. That leaves ten
    /// times as many coefficients as the optimum has, and on tracks of points they link better.
    pub fn published(self, published: bool) -> Self {
        Self { published, ..self }
    }

    /// For noise, the gap of each row: 1e-6 by default. For outliers, the residual: 0.003 by default.
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { tolerance: Some(tolerance), ..self }
    }

    /// Ends alternating directions after this many iterations. Without it, the form for outliers
    /// fails past 10,000.
    pub fn max_iterations(self, count: usize) -> Self {
        Self { max_iterations: Some(count), ..self }
    }

    pub(super) fn solve(self, rows: &Rows, context: &Context<'_>) -> Result<Coefficients> {
        let (size, alpha) = (rows.shape().0, check::positive("alpha", self.alpha)?);
        if self.outliers && self.published {
            return Err(crate::Error::parameter(
                "published",
                format_args!("true"),
                "false for outliers",
            ));
        } else if self.outliers || self.published {
            context.check_dense(size, "SSC by alternating directions")?;
        } else {
            context.check_limit(size, MOST_CODED, "SSC")?;
        }
        let unit = binary_scale(largest_magnitude(rows)).recip();
        let rows = weighted_rows(rows.view(), |_| unit);
        let weight = if self.outliers {
            let sums = map_rows(&rows, |i| rows[i].iter().map(|value| value.abs()).sum());
            alpha / sums.into_iter().fold(1.0, f64::max)
        } else {
            alpha / weakest_link(&rows)
        };
        if self.published {
            return ssc_published::solve(&rows, weight, &self, context);
        }
        let rows = if self.affine { homogeneous(&rows) } else { rows };
        if self.outliers {
            return ssc_outliers::solve(&rows, weight, &self, context);
        }
        let coder = Lasso::new(weight.recip()).tolerance(self.tolerance.unwrap_or(1e-6));
        Ok(code(rows.view(), coder.into(), context)?.with_objective_times(weight))
    }
}

/// minᵢ maxⱼ |xᵢ·xⱼ| over different samples, without those that are orthogonal to all others.
fn weakest_link(rows: &Rows) -> f64 {
    let of_block = |(at, block): (usize, crate::MatRef<'_, f64>)| {
        let mut products = multiply(rows.view(), block.transpose());
        (0..block.nrows()).for_each(|i| products[(at * BLOCK + i, i)] = 0.0);
        Vec::from_iter(products.col_iter().map(|column| column.norm_max()))
    };
    let links: Vec<f64> =
        rows.view().par_row_chunks(BLOCK).enumerate().flat_map_iter(of_block).collect();
    let typical = median(&links).unwrap_or(1.0);
    links.into_iter().filter(|&link| link > ORTHOGONAL * typical).fold(typical, f64::min)
}

/// The rows less their mean, and then a constant.
fn homogeneous(rows: &Rows) -> Rows {
    let ((count, features), centre) =
        (rows.shape(), mean(rows, &Vec::from_iter(0..rows.shape().0)));
    let mut wider = Rows::from_rows(count, features + 1, |i, out| {
        (0..features).for_each(|j| out[j] = rows[i][j] - centre[j]);
    });
    let typical = (dot(wider.values(), wider.values()) / count as f64).sqrt();
    (0..count).for_each(|i| wider[i][features] = AFFINE_WEIGHT * typical);
    wider
}
