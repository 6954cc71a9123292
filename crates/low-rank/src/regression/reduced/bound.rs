//! A proven lower bound from the state of the reduced splitting, computed in `f64`.
//!
//! Take any y for each column, with ‖y‖ ≤ 1 under the l2,1 loss, and θ = 1 / max(1, ‖λσy‖₂). Then no
//! objective is below λ Σ (θ yᵀb + ρ√(1 − ‖y‖²)), or under the squared loss λ Σ (θ yᵀb − θ²‖y‖²/4 + ρ²).

use std::ops::Range;

use core_linalg::{
    Real, Result, panel,
    simd::{self, Tally},
    threshold::spectral_norm_of_panels,
};
use rayon::prelude::*;

use super::kernels::{Dual, Prox};
use crate::regression::{ErrorModel, Problem};

pub(super) fn from_state<T: Real, W: Real>(
    problem: &Problem<'_, T>,
    lambda: f64,
    penalty: f64,
    state: &[W],
    roots: &[W],
) -> Result<f64> {
    let (rank, is_squared) = (problem.rank(), problem.errors == ErrorModel::Gaussian);
    // Writes a panel of σy, and sums yᵀb, ‖y‖² and the term in ρ.
    let read = |entries: Range<usize>, out: &mut [f64]| -> Tally<f64, 3> {
        let mut data = vec![0.0; out.len()];
        problem.read_coordinates(entries.clone(), &mut data);
        out.iter_mut().zip(&state[entries.clone()]).for_each(|(out, value)| *out = value.widen());
        let read_column = |(column, (data, out)): (usize, (&[f64], &mut [f64]))| {
            let outside = problem.outside[column];
            let prox = Prox { reach: lambda / penalty, root: roots[column].widen() };
            let [square, inside] = simd::run(&Dual(prox), [data, &problem.gains], [out]).sums;
            if is_squared {
                return Tally { sums: [inside, square, outside * outside], peak: 0.0 };
            }
            let shortening = square.max(1.0).sqrt().recip();
            out.iter_mut().for_each(|value| *value *= shortening);
            Tally {
                sums: [inside * shortening, 0.0, outside * (1.0 - square).max(0.0).sqrt()],
                peak: 0.0,
            }
        };
        let columns =
            panel::columns_of(&entries, rank).zip(data.chunks(rank).zip(out.chunks_mut(rank)));
        columns.map(read_column).sum()
    };

    let sum_panel = |entries: Range<usize>| read(entries.clone(), &mut vec![0.0; entries.len()]);
    let sums: Vec<_> = panel::ranges(rank, problem.count()).map(sum_panel).collect();
    let [inside, square, outside] = sums.into_iter().sum::<Tally<f64, 3>>().sums;
    let norm = spectral_norm_of_panels(rank, problem.count(), |entries, out| {
        read(entries, out);
    })?;
    let theta = (lambda * norm).max(1.0).recip();
    Ok(lambda * (theta * inside - theta * theta * square / 4.0 + outside))
}
