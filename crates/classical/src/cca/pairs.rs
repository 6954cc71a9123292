//! Canonical pairs from a joint covariance: the SVD of Lₓ⁻¹·Cₓᵧ·Lᵧ⁻ᵀ, where L·Lᵀ = C + ridge·I.

use std::ops::Range;

use core_linalg::{
    Mat, MatRef, Result, check,
    factor::{self, Svd},
    faer::Accum,
    product::{gram, multiply, multiply_into, scale_columns},
};
use rayon::prelude::*;
use statrs::function::gamma::checked_gamma_ur;

use crate::algebra::{inverse, largest, times, with_ridge};

pub(crate) struct Pairs<'a> {
    joint: MatRef<'a, f64>,
    parts: [Range<usize>; 2],
    /// L⁻¹ for each view.
    whitenings: [Mat<f64>; 2],
    /// The coordinates that vary.
    pub(super) ranks: [usize; 2],
}

pub(crate) struct Leading {
    pub(crate) correlations: Vec<f64>,
    /// The squares of all correlations.
    squares: Vec<f64>,
    /// For each view, coordinates x pairs: the weights of its scores, which have the variance 1.
    pub(crate) weights: [Mat<f64>; 2],
    /// Its regression on the scores of the other view.
    pub(crate) predictions: [Mat<f64>; 2],
}

impl<'a> Pairs<'a> {
    /// The first view has the coordinates before `split`.
    pub(crate) fn new(joint: MatRef<'a, f64>, split: usize, ridges: [f64; 2]) -> Result<Self> {
        let parts = [0..split, split..joint.nrows()];
        let whiten = |side: usize| {
            let own = joint.get(parts[side].clone(), parts[side].clone());
            let ridged = (ridges[side] > 0.0).then(|| with_ridge(own, ridges[side]));
            factor::inverse_cholesky(ridged.as_ref().map_or(own, Mat::as_ref), 1e-15)
        };
        let (x, y) = if split < 64 {
            (whiten(0), whiten(1))
        } else {
            rayon::join(|| whiten(0), || whiten(1))
        };
        let ranks = parts.clone().map(|part| part.filter(|&j| joint[(j, j)] > 0.0).count());
        Ok(Self { joint, whitenings: [x?, y?], ranks, parts })
    }

    /// Whether correlations with this `noise` leave the pairs nine digits, or in `f32` four.
    pub(super) fn is_resolved(&self, noise: f64) -> bool {
        let growth = largest(
            self.whitenings.iter().flat_map(Mat::row_iter).map(|row| row.squared_norm_l2()),
        );
        self.ranks.iter().all(|&rank| rank > 0)
            && growth * noise <= if noise < 1e-10 { 1e-10 } else { 1e-4 }
    }

    pub(crate) fn leading(&self, count: Option<usize>) -> Result<Leading> {
        let count =
            check::count("the number of components", count.unwrap_or(usize::MAX), usize::MAX)?;
        let count = count.min(self.ranks[0]).min(self.ranks[1]);
        let block =
            |a: usize, b: usize| self.joint.get(self.parts[a].clone(), self.parts[b].clone());
        let short = usize::from(self.parts[1].len() < self.parts[0].len());
        let [near, far] = [short, 1 - short].map(|side| self.whitenings[side].as_ref());
        let cross = whitened(near, block(short, 1 - short), far);

        // The eigenvectors find the span, and a thin SVD restores the digits that squaring took.
        let eigen = factor::symmetric_eigen(gram(cross.as_ref()).as_ref())?;
        let span = eigen.vectors.subcols(0, count);
        let Svd { left, values, right } = factor::svd(multiply(cross.transpose(), span).as_ref())?;
        let mut weights =
            [times(near.transpose(), times(span, right)), times(far.transpose(), left)];
        weights.rotate_left(short);

        let mut spreads = [0, 1]
            .map(|side| times(weights[side].transpose(), times(block(side, side), &weights[side])));
        for (weights, spread) in weights.iter_mut().zip(&mut spreads) {
            let scale =
                |k| if spread[(k, k)] > 0.0 { f64::sqrt(spread[(k, k)]).recip() } else { 0.0 };
            let scales = Vec::from_iter((0..count).map(scale));
            *weights = scale_columns(weights.as_ref(), &scales);
            *spread = crate::algebra::symmetric(spread.as_ref(), &scales);
        }
        let regress = |side: usize| {
            inverse(spreads[1 - side].as_ref())
                .map(|inverse| times(times(block(side, 1 - side), &weights[1 - side]), inverse))
        };
        let predictions = [regress(0)?, regress(1)?];
        let correlations = values.iter().map(|value| value.min(1.0)).collect();
        Ok(Leading { correlations, squares: eigen.values, weights, predictions })
    }
}

/// `near` · `block` · `far`ᵀ for lower triangles, a band of rows at a time.
fn whitened(near: MatRef<'_, f64>, block: MatRef<'_, f64>, far: MatRef<'_, f64>) -> Mat<f64> {
    const BAND: usize = 96;
    let mut cross = Mat::zeros(block.nrows(), block.ncols());
    cross.as_mut().par_row_chunks_mut(BAND).enumerate().for_each(|(band, out)| {
        let (first, end) = (band * BAND, band * BAND + out.nrows());
        let half = multiply(near.get(first..end, ..end), block.get(..end, ..));
        multiply_into(out, Accum::Replace, half.as_ref(), far.transpose());
    });
    cross
}

impl Leading {
    /// Bartlett's χ² approximation to Wilks' test, for each pair and all after it.
    pub(super) fn p_values(&self, [p, q]: [usize; 2], samples: f64) -> Vec<f64> {
        let scale = samples - 1.0 - 0.5 * (p + q + 1) as f64;
        let of_pair = |k: usize| {
            let logs = self.squares[k..]
                .iter()
                .map(|square| (-square.clamp(0.0, 1.0 - f64::EPSILON)).ln_1p());
            let statistic = -scale * logs.sum::<f64>();
            checked_gamma_ur(0.5 * ((p - k) * (q - k)) as f64, 0.5 * statistic).unwrap_or(1.0)
        };
        (0..self.correlations.len()).map(of_pair).collect()
    }
}
