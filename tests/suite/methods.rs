//! The methods in the conformance suite.

use std::path::Path;

use core_linalg::random::Random;
use low_rank::{Control, Mat, MatRef, Real, Result, Rpca, RpcaSolver, Subspace, planted::Planted};

use crate::conformance::{Answer, Array, Axis, Change, Method, Promise, conforms};

conforms! {
    rpca_exact: Robust::exact(Rpca::new(), 150),
    rpca_exact_small: Robust::exact(Rpca::new(), 60),
    rpca_noisy: Robust::noisy(Rpca::new(), 150),
    rpca_noisy_small: Robust::noisy(Rpca::new(), 30),
    rpca_weighted: Robust::noisy(Rpca::new().lambda(0.12), 60).but(Change::ZeroRow, Promise::SameObjective),
    rpca_stable: Robust::noisy(Rpca::new().noise(NOISE), 150).with_unit(),
    rpca_known_rank: Robust::exact(Rpca::new().rank(3), 150),
    rpca_known_rank_noisy: Robust::noisy(Rpca::new().rank(3), 150),
    rpca_exact_alm: Robust::exact(Rpca::new().solver(RpcaSolver::ExactAlm), 60).with_unit(),
    rpca_inexact_alm: Robust::exact(Rpca::new().solver(RpcaSolver::InexactAlm), 60),
    rpca_apg: Robust::exact(Rpca::new().solver(RpcaSolver::Apg), 60),
    rpca_adm: Robust::exact(Rpca::new().solver(RpcaSolver::Adm), 60).but(Change::Ties, Promise::NoSilence),
}

const NOISE: f64 = 1e-3;

/// RPCA on a planted matrix. From 150 columns the solvers start in `f32` and use the block route.
struct Robust {
    settings: Rpca,
    columns: usize,
    noise: f64,
    exceptions: Vec<(Change, Promise)>,
}

impl Robust {
    fn exact(settings: Rpca, columns: usize) -> Self {
        Self { settings, columns, noise: 0.0, exceptions: Vec::new() }
    }

    fn noisy(settings: Rpca, columns: usize) -> Self {
        Self { noise: NOISE, ..Self::exact(settings, columns) }
    }

    fn but(mut self, change: Change, promise: Promise) -> Self {
        self.exceptions.push((change, promise));
        self
    }

    /// For a setting or a published constant that has the data's unit.
    fn with_unit(self) -> Self {
        self.but(Change::Scale(1e-8), Promise::Valid).but(Change::Scale(1e8), Promise::Valid)
    }
}

impl Method for Robust {
    fn input(&self) -> Mat<f64> {
        let (rows, mut random) = (self.columns + 13, Random::new(1));
        let clean =
            Planted::new(rows, self.columns, 3).corrupted(0.03).generate::<f64>().unwrap().data;
        Mat::from_fn(rows, self.columns, |i, j| clean[(i, j)] + self.noise * random.normal())
    }

    fn fit<T: Real>(&self, data: MatRef<'_, T>, control: &Control<'_>) -> Result<Answer> {
        let parts = self.settings.fit_with(data, control)?;
        let arrays = vec![
            Array::new(parts.low_rank(), [Axis::Samples, Axis::Features], 1),
            Array::new(parts.sparse(), [Axis::Samples, Axis::Features], 1),
        ];
        Ok(Answer { arrays, report: Some(parts.report().clone()) })
    }

    fn promise(&self, change: Change) -> Promise {
        if let Some(&(_, promise)) = self.exceptions.iter().find(|(other, _)| *other == change) {
            return promise;
        }
        match change {
            Change::RowMajor | Change::Strided | Change::OneThread => Promise::SameBits,
            Change::Scale(_) | Change::PermuteRows | Change::PermuteColumns => Promise::SameAnswer,
            // These rows lie in the planted subspace, but they move a noisy optimum.
            Change::DuplicateRow | Change::ZeroRow if self.noise == 0.0 => Promise::SameAnswer,
            _ => Promise::Valid,
        }
    }

    fn save_and_load<T: Real>(&self, data: MatRef<'_, T>, path: &Path) -> Result<[Mat<T>; 2]> {
        let parts = self.settings.fit(data)?;
        parts.subspace().save(path)?;
        Ok([parts.subspace().project(data)?, Subspace::load(path)?.project(data)?])
    }
}
