//! Ridge self-expression as a change of coordinates.
//!
//! For unit samples X the coefficients are X(XᵀX + λI)⁻¹Xᵀ: the inner products of the rows of X·L⁻ᵀ,
//! where LLᵀ = XᵀX + λI. So the largest are found by a neighbour search, and no n x n matrix is formed.

use core_linalg::{
    Dense, Mat, Result,
    factor::{self, Qr},
    faer::Accum,
    product::{gram, multiply_into},
    simd::{dot, rescale},
};
use rayon::prelude::*;

use crate::{
    samples::{Rows, unit_rows},
    subspaces::ridge_factor,
};

/// What the whitenings of one sample share.
pub(super) struct Whitener {
    /// With more features than samples, an orthonormal basis of their span.
    basis: Option<Mat<f64>>,
    scatter: Mat<f64>,
}

impl Whitener {
    pub(super) fn of(rows: &Rows) -> Result<Self> {
        let (units, (count, features)) = (unit_rows(rows), rows.shape());
        if features <= count {
            return Ok(Self { basis: None, scatter: gram(units.view().transpose()) });
        }
        let Qr { q, r } = factor::qr(units.view().transpose())?;
        Ok(Self { basis: Some(q), scatter: gram(r.as_ref()) })
    }

    /// Features x rank.
    pub(super) fn whitening(&self, lambda: f64) -> Result<Dense<f64>> {
        let inverse = ridge_factor(self.scatter.clone(), lambda)?;
        Ok(match &self.basis {
            Some(basis) => Dense::product(basis.as_ref(), inverse.transpose()),
            None => Dense::copy_of(inverse.transpose()),
        })
    }
}

/// The `rows` times `whitening`, at unit length.
pub(crate) fn whitened(rows: &Rows, whitening: &Dense<f64>) -> Rows {
    let mut out = Rows::zeros(rows.shape().0, whitening.view().ncols());
    multiply_into(out.view_mut(), Accum::Replace, rows.view(), whitening.view());
    let stride = out.stride();
    out.values_mut().par_chunks_exact_mut(stride).with_min_len(1024).for_each(|row| {
        rescale(row, dot(row, row).max(f64::MIN_POSITIVE).sqrt().recip());
    });
    out
}
