//! From what a pass collected to the singular values and left vectors of M.

use faer::{Mat, MatRef};

use super::{Rule, route::survives_squaring};
use crate::{
    Result, factor,
    product::{gram, multiply, project_out, scale_columns},
};

/// M ≈ `left` · diag(`values`) · Vᵀ.
#[derive(Clone)]
pub(super) struct Spectrum {
    pub(super) values: Vec<f64>,
    pub(super) left: Mat<f64>,
    /// After a block step, Vᵀ is this times B. Otherwise it is diag(1 / `values`) · `left`ᵀ · M.
    pub(super) mixing: Option<Mat<f64>>,
}

impl Spectrum {
    /// Before anything is known of M.
    pub(super) fn unknown(rows: usize) -> Self {
        Self { values: Vec::new(), left: Mat::zeros(rows, 0), mixing: None }
    }

    /// From the lower triangle of M·Mᵀ.
    pub(super) fn from_gram(gram: MatRef<'_, f64>) -> Result<Self> {
        let eigen = factor::symmetric_eigen(gram)?;
        let values = eigen.values.iter().map(|value| value.max(0.0).sqrt()).collect();
        Ok(Self { values, left: eigen.vectors, mixing: None })
    }

    /// From the lower triangle of the Gram matrix of U·C − M stacked on C, for U = `leading`.
    pub(super) fn from_deflated_gram(
        stack: MatRef<'_, f64>,
        leading: MatRef<'_, f64>,
    ) -> Result<Self> {
        // M·Mᵀ = R·Rᵀ + H·Uᵀ + U·Hᵀ, where R = U·C − M and H = U·C·Cᵀ / 2 − R·Cᵀ.
        let (rest, _, cross, top) = stack.split_at(leading.nrows(), leading.nrows());
        let half_top =
            Mat::from_fn(top.nrows(), top.nrows(), |i, j| top[(i.max(j), i.min(j))] / 2.0);
        let half = multiply(leading, half_top.as_ref()) - cross.transpose();
        let update = multiply(half.as_ref(), leading.transpose());
        Self::from_gram((rest + &update + update.transpose()).as_ref())
    }

    /// From the transposed triangular factors of Mᵀ.
    pub(super) fn from_triangles(triangles: MatRef<'_, f64>) -> Result<Self> {
        let factor::Svd { left, values, .. } = factor::svd(triangles)?;
        Ok(Self { values, left, mixing: None })
    }

    /// From B·Bᵀ and M·Bᵀ, which were collected with rounding `eps`.
    ///
    /// This is the SVD of M projected on the row space of B: with K·B orthonormal, of M·Bᵀ·Kᵀ.
    pub(super) fn from_block(
        row_gram: MatRef<'_, f64>,
        image: Mat<f64>,
        rule: Rule,
        eps: f64,
    ) -> Result<Self> {
        let whitening = factor::inverse_cholesky(row_gram, 64.0 * eps)?;
        let reduced = multiply(image.as_ref(), whitening.transpose());
        drop(image);
        let small = Self::from_gram(gram(reduced.transpose()).as_ref())?;
        let (left, values, rotation) = if small.is_accurate_if_squared(rule) {
            let usable = small.values.iter().take_while(|&&v| v > 1e-7 * small.largest());
            let inverses: Vec<f64> = usable.map(|value| value.recip()).collect();
            let to_left: Mat<f64> = scale_columns(small.left.as_ref(), &inverses);
            (multiply(reduced.as_ref(), to_left.as_ref()), small.values, small.left)
        } else {
            let factor::Svd { left, values, right } = factor::svd(reduced.as_ref())?;
            (left, values, right)
        };
        Ok(Self { values, left, mixing: Some(multiply(rotation.transpose(), whitening.as_ref())) })
    }

    pub(super) fn largest(&self) -> f64 {
        self.values.first().copied().unwrap_or(0.0)
    }

    pub(super) fn is_accurate_if_squared(&self, rule: Rule) -> bool {
        survives_squaring(rule.cut(&self.values), self.largest())
    }

    /// Whether the block step from the orthonormal `block` has stopped moving what `rule` keeps,
    /// and has left no doubt about the first value that it drops.
    pub(super) fn has_settled(&self, block: MatRef<'_, f64>, rule: Rule, tolerance: f64) -> bool {
        let mut outside = self.left.clone();
        project_out(block, &mut outside);
        let drift = |j: usize| outside.col(j).norm_l2() * self.values[j];
        let rank = rule.apply(&self.values).len();
        let kept_drift = (0..rank).map(|j| drift(j).powi(2)).sum::<f64>().sqrt();
        let dropped_is_below =
            rank == outside.ncols() || self.values[rank] + drift(rank) <= rule.cut(&self.values);
        kept_drift <= tolerance * self.largest() && dropped_is_below
    }
}
