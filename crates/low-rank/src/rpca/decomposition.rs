//! The result of robust PCA, and how it is put together from what a solver leaves.

use core_linalg::{
    Dense, Error, MatRef, Real, Report, Result, Stop, panel, prox,
    simd::{self, Tally},
    threshold::Factors,
};
use rayon::prelude::*;

use super::{
    certificate::{Certificate, Primal},
    problem::Problem,
};
use crate::Subspace;

/// D split into a low-rank part L and a sparse part S, with the evidence.
#[derive(Clone, Debug)]
pub struct Decomposition<T> {
    low_rank: Dense<T>,
    sparse: Dense<T>,
    left: Dense<T>,
    singular_values: Vec<f64>,
    subspace: Subspace<T>,
    lambda: Option<f64>,
    report: Report,
}

impl<T: Real> Decomposition<T> {
    /// L: samples x features.
    pub fn low_rank(&self) -> MatRef<'_, T> {
        self.low_rank.view()
    }

    /// S: samples x features. It is exactly zero at missing entries, and wherever an exact L explains D.
    ///
    /// Under dense noise and default settings it is all of D − L.
    pub fn sparse(&self) -> MatRef<'_, T> {
        self.sparse.view()
    }

    /// The rank of L.
    ///
    /// Under dense noise the singular values fade to zero without a break, and the last few depend
    /// on the tolerance. [`Rpca::noise`](crate::Rpca::noise) keeps them out.
    pub fn rank(&self) -> usize {
        self.singular_values.len()
    }

    /// U in L = U · diag(σ) · Vᵀ: samples x rank, with orthonormal columns.
    pub fn left(&self) -> MatRef<'_, T> {
        self.left.view()
    }

    /// σ in L = U · diag(σ) · Vᵀ, largest first.
    pub fn singular_values(&self) -> &[f64] {
        &self.singular_values
    }

    /// V in L = U · diag(σ) · Vᵀ: features x rank, with orthonormal columns.
    pub fn right(&self) -> MatRef<'_, T> {
        self.subspace.components().transpose()
    }

    /// The span of the rows of L: the model that projects new samples and that is saved.
    pub fn subspace(&self) -> &Subspace<T> {
        &self.subspace
    }

    /// The λ that was used, or `None` if the rank was given.
    pub fn lambda(&self) -> Option<f64> {
        self.lambda
    }

    /// How the solver ended.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// Forms L and S in the caller's unit and orientation, and measures the L that is returned.
    pub(super) fn assemble(
        problem: &Problem<'_, T>,
        solution: Solution<T>,
        promised_gap: Option<f64>,
    ) -> Result<Self> {
        let Solution { factors, buffers, cut, certificate, mut report } = solution;
        let (rows, columns) = problem.data.shape();
        let [mut low_rank, mut sparse] = buffers.map(|buffer| {
            if buffer.len() == rows * columns { buffer } else { panel::zeros(rows * columns) }
        });
        factors.expand_into(&mut low_rank);
        let (loss_change, finite) = split(problem, cut, &mut low_rank, &mut sparse);
        if !finite {
            return Err(Error::overflow::<T>());
        }

        let mut primal = Primal::new(&factors.values, problem.lambda, loss_change);
        if let Some(proof) = certificate.filter(|_| !report.converged()) {
            // Short of the end S is not zero, so the part of λ that solvers leave out has a cost.
            let loss = (proof.objective(primal) - primal.nuclear_norm).max(0.0);
            primal.value += loss * (problem.stated_lambda / problem.lambda - 1.0);
        }
        report.rank = Some(factors.values.len());
        report.objective = certificate.map(|proof| proof.objective(primal) * problem.unit);
        report.gap = certificate.map(|proof| proof.gap(primal));
        // Rounding the answer to `T` can cost more than a very small tolerance allows.
        if report.converged() && report.gap.zip(promised_gap).is_some_and(|(gap, most)| gap > most)
        {
            report.stop = Stop::Stalled;
        }

        let oriented = |values| {
            let matrix = Dense::from_columns(values, rows, columns);
            if problem.transposed { matrix.transposed() } else { matrix }
        };
        let Factors { left, values, right } =
            if problem.transposed { factors.transposed() } else { factors };
        Ok(Self {
            low_rank: oriented(low_rank),
            sparse: oriented(sparse),
            left,
            singular_values: values.iter().map(|value| value * problem.unit).collect(),
            subspace: Subspace::from_orthonormal(right.transposed(), problem.missing),
            lambda: certificate.map(|_| problem.stated_lambda),
            report,
        })
    }
}

/// What a solver leaves, in the solvers' unit and orientation.
pub(super) struct Solution<T> {
    pub(super) factors: Factors<T>,
    /// Working memory that L and S may take over.
    pub(super) buffers: [Vec<T>; 2],
    /// The level up to which an entry of D − L is no part of S.
    pub(super) cut: f64,
    pub(super) certificate: Option<Certificate>,
    pub(super) report: Report,
}

impl<W: Real> Solution<W> {
    pub(super) fn cast<T: Real>(self) -> Solution<T> {
        let Self { factors, buffers, cut, certificate, report } = self;
        let buffers =
            buffers.map(|buffer| if W::NAME == T::NAME { panel::cast(buffer) } else { vec![] });
        Solution { factors: factors.cast(), buffers, cut, certificate, report }
    }
}

/// Brings L to the caller's unit and writes S. Returns the change of loss, and whether all is finite.
fn split<T: Real>(
    problem: &Problem<'_, T>,
    cut: f64,
    low_rank: &mut [T],
    sparse: &mut [T],
) -> (f64, bool) {
    let (unit, loss, entry) = (problem.unit, problem.loss::<f64>(), problem.entry::<f64>());
    let length = panel::length(problem.rows());
    let panels = low_rank.par_chunks_mut(length).zip(sparse.par_chunks_mut(length));
    let panels = panel::ranges(problem.rows(), problem.columns()).zip(panels);
    let split_panel =
        |[data, fit]: &mut [Vec<f64>; 2],
         (entries, (low_rank, sparse)): (_, (&mut [T], &mut [T]))| {
            panel::read(problem.data, entries, sparse, |value| value);
            data.clear();
            data.extend(sparse.iter().map(|&value| entry(value)));
            fit.clear();
            fit.extend(low_rank.iter().map(|value| value.widen()));
            let mut finite = true;
            for (l, s) in low_rank.iter_mut().zip(sparse.iter_mut()) {
                *l = T::of(l.widen() * unit);
                *s = if s.is_nan() { T::zero() } else { *s - *l };
                finite &= l.is_finite() & s.is_finite();
            }
            if problem.nu > 0.0 {
                prox::soft_threshold(sparse, T::of(loss.knee * unit));
            } else {
                prox::hard_threshold(sparse, T::of(cut * unit));
            }
            (simd::run(&loss, [data, fit], []), finite)
        };
    let (changes, finite): (Vec<_>, Vec<_>) =
        panels.map_init(Default::default, split_panel).unzip();
    (changes.into_iter().sum::<Tally<f64, 1>>().sums[0], finite.into_iter().all(|finite| finite))
}
