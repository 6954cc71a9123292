//! The passes of the reduced splitting: its kernels, run over each column of a panel.

use std::ops::Range;

use core_linalg::{
    Real, panel,
    simd::{self, Tally},
};
use rayon::prelude::*;

use super::kernels::{Prox, Reflect, Relax, Target, zero_root};
use crate::regression::{ErrorModel, Problem, penalty::Penalty};

/// One column's state, its root, and its part of the low-rank iterate.
type ColumnParts<'a, W> = ((&'a mut [W], &'a mut W), &'a mut [W]);

/// More over-relaxation would slow the many problems that converge quickly.
const RELAXATION: f64 = 1.3;

/// ‖ΔU‖², ‖ΔA‖², ‖U‖², the loss of W, and the number of samples that A fits exactly.
pub(super) type Sums = Tally<f64, 5>;

/// All that the passes only read.
pub(super) struct Columns<'a, T, W> {
    pub(super) problem: &'a Problem<'a, T>,
    pub(super) lambda: f64,
    /// BᵀX and σ.
    data: Vec<W>,
    gains: Vec<W>,
}

impl<'a, T: Real, W: Real> Columns<'a, T, W> {
    pub(super) fn new(problem: &'a Problem<'a, T>, lambda: f64) -> Self {
        let data = problem.scaled_coordinates(&vec![1.0; problem.rank()], f64::INFINITY);
        Self { problem, lambda, data, gains: panel::cast(problem.gains.clone()) }
    }

    fn data(&self, column: usize) -> &[W] {
        &self.data[column * self.gains.len()..][..self.gains.len()]
    }

    /// `prox` with the root for this V.
    fn solved(&self, prox: Prox<W>, column: usize, state: &[W]) -> Prox<W> {
        if self.problem.errors == ErrorModel::Gaussian {
            return Prox { root: W::of(0.5), ..prox };
        }
        prox.solved([self.data(column), &self.gains, state], self.problem.outside[column])
    }

    /// Brings the roots up to date with V.
    pub(super) fn find_roots(&self, penalty: f64, state: &[W], roots: &mut [W]) {
        let (rank, reach) = (self.gains.len(), W::of(self.lambda / penalty));
        let columns = roots.par_iter_mut().zip(state.par_chunks(rank)).enumerate();
        columns.with_min_len(panel::length(rank) / rank).for_each(|(column, (root, state))| {
            *root = self.solved(Prox { reach, root: *root }, column, state).root;
        });
    }

    /// Writes a panel of A + U.
    pub(super) fn write_target(
        &self,
        penalty: f64,
        entries: Range<usize>,
        [state, roots]: [&[W]; 2],
        out: &mut [W],
    ) {
        let (rank, reach) = (self.gains.len(), W::of(self.lambda / penalty));
        let parts = state.chunks(rank).zip(roots).zip(out.chunks_mut(rank));
        for (column, ((state, &root), out)) in panel::columns_of(&entries, rank).zip(parts) {
            simd::run(
                &Target(Prox { reach, root }),
                [self.data(column), &self.gains, state],
                [out],
            );
        }
    }

    /// Takes a panel of W, updates V and the roots, and writes the next A + U over W.
    pub(super) fn advance(
        &self,
        penalty: Penalty,
        entries: Range<usize>,
        [state, roots]: [&mut [W]; 2],
        low_rank: &mut [W],
    ) -> Sums {
        let (rank, gains, reach) =
            (self.gains.len(), &self.gains[..], W::of(self.lambda / penalty.now));
        let (relaxation, rescale) = (W::of(RELAXATION), W::of(penalty.rescale()));
        let mut multiplier = vec![W::zero(); rank];
        let parts = state.chunks_mut(rank).zip(roots).zip(low_rank.chunks_mut(rank));
        let advance_column = |(column, ((state, root), low_rank)): (usize, ColumnParts<'_, W>)| {
            let (data, before) = (self.data(column), Prox { reach, root: *root });
            let relax = Relax { before, relaxation };
            let [inside] =
                simd::run(&relax, [data, gains], [state, low_rank, &mut multiplier]).sums;
            let after = self.solved(before, column, state);
            let reflect = Reflect { after, rescale };
            let [du, da, u] =
                simd::run(&reflect, [data, gains, &multiplier], [state, low_rank]).sums;
            *root = after.root;

            let square = inside + self.problem.outside[column].powi(2);
            let loss =
                if self.problem.errors == ErrorModel::Gaussian { square } else { square.sqrt() };
            let least = self.problem.outside[column].max(zero_root::<W>());
            let is_exact = after.root.widen() < 2.0 * least
                && self.problem.is_in_span(column)
                && self.problem.lengths[column] > 0.0;
            Tally { sums: [du, da, u, loss, f64::from(is_exact)], peak: 0.0 }
        };
        panel::columns_of(&entries, rank).zip(parts).map(advance_column).sum()
    }
}
