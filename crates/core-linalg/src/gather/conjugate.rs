//! One row's regression by conjugate gradients, whose steps are linear in the number of unknowns.
//!
//! The preconditioner is the diagonal that the normal equations have on average. It is close if the
//! columns of the basis are orthogonal.

use pulp::Simd;

use super::{Block, ridge::Regression, vectors::GROUP};

pub(super) struct ConjugateGradients<'a> {
    mean_squares: &'a [f64],
    /// Four padded vectors.
    scratch: Block,
}

impl<'a> ConjugateGradients<'a> {
    pub(super) fn new(mean_squares: &'a [f64]) -> Self {
        Self { mean_squares, scratch: Block::zeros(4, mean_squares.len()) }
    }

    /// Takes up to `steps` from the coefficients in `out`. Returns their squared error, and whether
    /// the gradient fell by the factor `fall`.
    #[inline(always)]
    pub(super) fn improve<S: Simd>(
        &mut self,
        row: &Regression<'_, S>,
        out: &mut [f64],
        steps: usize,
        fall: f64,
    ) -> (f64, bool) {
        let (first, second) = self.scratch.values_mut().split_at_mut(2 * out.len());
        let (descent, direction) = first.split_at_mut(out.len());
        let (image, weights) = second.split_at_mut(out.len());
        for ((weight, mean), ridge) in weights.iter_mut().zip(self.mean_squares).zip(row.ridge) {
            *weight = (row.places.len() as f64 * mean + ridge).max(f64::MIN_POSITIVE).recip();
        }
        let length = |descent: &[f64], weights: &[f64]| -> f64 {
            descent.iter().zip(weights).map(|(g, weight)| g * g * weight).sum()
        };

        let mut objective = descend(row, out, 1.0, descent);
        let (mut current, mut turn) = (length(descent, weights), 0.0);
        let target = fall * fall * current;
        for _ in 0..steps {
            if current <= target {
                break;
            }
            for ((d, g), weight) in direction.iter_mut().zip(&*descent).zip(&*weights) {
                *d = g * weight + turn * *d;
            }
            let size = current / descend(row, direction, 0.0, image).max(f64::MIN_POSITIVE);
            out.iter_mut().zip(&*direction).for_each(|(u, d)| *u += size * d);
            descent.iter_mut().zip(&*image).for_each(|(g, change)| *g += size * change);
            objective -= size * current;
            let next = length(descent, weights);
            (current, turn) = (next, next / current);
        }
        ((objective - row.penalty(out)).max(0.0), current <= target)
    }
}

/// Writes Bᵀ(x − Bu) − ridge · u to `out` and returns the objective, with x times `share`.
#[inline(always)]
fn descend<S: Simd>(row: &Regression<'_, S>, u: &[f64], share: f64, out: &mut [f64]) -> f64 {
    out.iter_mut().zip(u).zip(row.ridge).for_each(|((out, u), ridge)| *out = -ridge * u);
    let mut objective = row.penalty(u);
    for (places, values) in row.places.chunks(GROUP).zip(row.values.chunks(GROUP)) {
        let group = row.basis.group(places);
        let mut errors = group.dots(u);
        for (k, error) in errors.iter_mut().enumerate() {
            *error = if k < values.len() { share * values[k] - *error } else { 0.0 };
        }
        objective += errors.iter().map(|error| error * error).sum::<f64>();
        group.add_to(out, &errors);
    }
    objective
}
