//! Elastic-net self-expression.

use core_linalg::{Error, Result, check};
use serde::{Deserialize, Serialize};
use sparse_coding::Lasso;

use super::{
    Coefficients, Context,
    expression::{MOST_CODED, code},
};
use crate::samples::{Rows, unit_rows};

/// Settings for elastic-net subspace clustering (You, Li, Robinson and Vidal 2016). For the samples
/// at unit length it finds the least
///
/// > λ‖C‖₁ + ½(1 − λ)‖C‖² + ½γ‖X − CX‖², with a zero diagonal,
///
/// by an active set for each sample. The squared term links a subspace's samples better than SSC does.
///
/// ```
/// use cluster::{ElasticNet, Mat, SubspaceClustering, planted};
///
/// let (all, truth) = planted::subspaces::<f64>(3, 3, (120, 20), 0.02, 0)?;
/// let half = Mat::from_fn(180, 20, |i, j| all[(2 * i, j)]);
/// let found = SubspaceClustering::new(ElasticNet::new()).clusters(3).fit(&half)?;
/// assert_eq!(found.predict(&all)?, truth);
/// # Ok::<(), cluster::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct ElasticNet {
    lambda: f64,
    gamma: f64,
}

impl Default for ElasticNet {
    fn default() -> Self {
        Self { lambda: 0.9, gamma: 20.0 }
    }
}

impl ElasticNet {
    /// λ = 0.9 and γ = 20.
    pub fn new() -> Self {
        Self::default()
    }

    /// The share of the sparse term: above 0 and at most 1.
    pub fn lambda(self, lambda: f64) -> Self {
        Self { lambda, ..self }
    }

    /// The weight of the fit. More suits cleaner data.
    pub fn gamma(self, gamma: f64) -> Self {
        Self { gamma, ..self }
    }

    pub(super) fn solve(self, rows: &Rows, context: &Context<'_>) -> Result<Coefficients> {
        let (lambda, gamma) = (self.lambda, check::positive("gamma", self.gamma)?);
        if !(lambda > 0.0 && lambda <= 1.0) {
            return Err(Error::parameter("lambda", lambda, "above 0 and at most 1"));
        }
        context.check_limit(rows.shape().0, MOST_CODED, "the elastic net")?;
        let coder = Lasso::new(lambda / gamma).ridge((1.0 - lambda) / gamma);
        Ok(code(unit_rows(rows).view(), coder.into(), context)?.with_objective_times(gamma))
    }
}
