//! The splitting for the l1 loss, which has to be applied in the data's own coordinates.
//!
//! The constraints are W = J and BΣW = F, each with its own penalty. An iteration is
//!
//! ```text
//! J = shrink singular values, on the way to W
//! W = the nearest to both J and F: a scaling of each row, since B is orthonormal
//! F = X less its errors, by shrinking entries, on the way to BΣW
//! ```

mod bound;
mod kernels;
mod tiles;

use std::ops::Range;

use core_linalg::{
    MatRef, Real, Result, panel,
    simd::{self, Tally},
    threshold::{Factors, Rule, Thresholder},
};

use super::{
    Problem,
    driver::{Progress, Splitting, Start, Warm},
    penalty::Penalty,
};
use crate::steps::Steps;
use kernels::{Absorb, Reconcile, Target};
use tiles::Tiles;

/// The first penalty on W = J, over the size of the small singular values of W.
const FIRST_PENALTY: f64 = 3.0;
/// The first penalty on BΣW = F, in units of λ over a typical error.
const FIRST_FIRMNESS: f64 = 1.2;
/// The ratios of the residuals at which convergence is fastest.
const BEST_RATIO: f64 = 1.5;
const BEST_FIT_RATIO: f64 = 0.8;
/// Nearer to 2 the iterates ring for hundreds of steps.
const RELAXATION: f64 = 1.6;

pub(super) struct General<'a, T, W> {
    problem: &'a Problem<'a, T>,
    lambda: f64,
    gains: Vec<W>,
    /// J, its scaled multiplier, and W.
    state: [Vec<W>; 3],
    tiles: Tiles<W>,
    /// μ of W = J, and μ/λ of BΣW = F.
    penalty: Penalty,
    firmness: Penalty,
    thresholder: Thresholder<W>,
    /// See [`Guess::scale`](super::guess::Guess::scale).
    scale: f64,
}

impl<'a, T: Real, W: Real> General<'a, T, W> {
    pub(super) fn new(
        problem: &'a Problem<'a, T>,
        Start { lambda, seed, guess, warm }: Start<'_>,
    ) -> Self {
        let first = [FIRST_PENALTY / guess.scale, FIRST_FIRMNESS / guess.error];
        let mut tiles = Tiles::new(problem);
        let (state, [penalty, firmness], thresholder): ([Vec<W>; 3], _, _) = match warm {
            Some(Warm { matrices, penalties, thresholder }) => {
                let mut matrices = matrices.into_iter().map(panel::cast);
                let state = std::array::from_fn(|_| matrices.next().unwrap_or_default());
                tiles.tiles.iter_mut().zip(matrices).for_each(|(tile, state)| tile.state = state);
                (state, [0, 1].map(|k| Penalty::new(penalties[k])), thresholder.fork())
            }
            None => {
                let pull: Vec<f64> = guess.multiplier.iter().map(|pull| pull / first[0]).collect();
                let state = [&guess.fit, &pull, &guess.fit]
                    .map(|rows| problem.scaled_coordinates(rows, guess.limit));
                tiles.start_at(shaped(problem, &state[2]));
                (state, first.map(Penalty::new), guess.thresholder(problem.count(), first[0], seed))
            }
        };
        let gains = panel::cast(problem.gains.clone());
        let mut splitting = Self {
            problem,
            lambda,
            gains,
            state,
            tiles,
            penalty,
            firmness,
            thresholder,
            scale: guess.scale,
        };
        splitting.absorb_errors(0.0);
        splitting
    }

    /// κ, the penalty on BΣW = F over that on W = J.
    fn ratio(&self) -> f64 {
        self.lambda * self.firmness.now / self.penalty.now
    }

    /// The steps on J and W, in one pass.
    fn shrink_and_reconcile(&mut self) -> Result<Steps> {
        let target = Target { relaxation: W::of(RELAXATION) };
        let reconcile = Reconcile {
            target,
            ratio: W::of(self.ratio()),
            rescale: W::of(self.penalty.rescale()),
        };
        let Self { gains, state, tiles, penalty, thresholder, .. } = self;
        let fill = |_, parts: [&[W]; 3], out: &mut [W]| {
            simd::run(&target, parts, [out]);
        };
        thresholder.solve(Rule::Shrink(penalty.now.recip()), |entries, out| {
            fill(entries.clone(), state.each_ref().map(|matrix| &matrix[entries.clone()]), out);
        })?;
        let advance = |entries: Range<usize>, [j, u, w]: [&mut [W]; 3], fresh: &mut [W]| {
            let reconcile_column = |(index, pull): (usize, &[W])| {
                let at = index * gains.len()..(index + 1) * gains.len();
                let parts =
                    [&mut *j, &mut *u, &mut *w, &mut *fresh].map(|part| &mut part[at.clone()]);
                simd::run(&reconcile, [pull, gains], parts)
            };
            tiles.pull()[entries].chunks(gains.len()).enumerate().map(reconcile_column).sum()
        };
        let next = Some(Rule::Shrink(penalty.next.recip()));
        let tallies: Vec<Tally<f64, 3>> =
            thresholder.sweep(state.each_mut().map(|m| &mut m[..]), next, fill, advance)?;
        Ok(Steps::from_squares(tallies.into_iter().sum::<Tally<f64, 3>>().sums))
    }

    /// The step on F. Also returns the number of entries that have an error.
    fn absorb_errors(&mut self, relaxation: f64) -> (Steps, f64) {
        let kernel = Absorb {
            limit: W::of(self.firmness.now.recip()),
            relaxation: W::of(relaxation),
            rescale: W::of(self.firmness.rescale()),
        };
        let [squares @ .., errors] =
            self.tiles.absorb(&kernel, shaped(self.problem, &self.state[2])).sums;
        (Steps::from_squares(squares), errors)
    }
}

impl<T: Real, W: Real> Splitting for General<'_, T, W> {
    const GAP_PER_UNREST: f64 = 0.2;

    fn step(&mut self) -> Result<Progress> {
        let steps = self.shrink_and_reconcile()?;
        let (fit_steps, errors) = self.absorb_errors(RELAXATION);
        tracing::trace!(mu = self.penalty.now, firmness = self.firmness.now, ?steps, ?fit_steps);
        self.penalty.balance(steps, BEST_RATIO);
        self.firmness.balance(fit_steps, BEST_FIT_RATIO);

        let (problem, values) = (self.problem, self.thresholder.values());
        let parameters =
            values.len() * (problem.rank() + problem.count()).saturating_sub(values.len());
        let fitted = problem.error_terms() - errors;
        let fits_exactly = fitted >= errors.max(2.0 * parameters as f64);
        Ok(Progress::new::<W>(
            &[(steps, values), (fit_steps, &problem.dictionary.svd.values)],
            self.scale,
            fits_exactly,
        ))
    }

    fn prove(&self) -> Result<(f64, f64)> {
        let nuclear_norm: f64 = self.thresholder.values().iter().sum();
        let loss = self.tiles.loss(shaped(self.problem, &self.state[0]));
        Ok((nuclear_norm + self.lambda * loss, self.bound()?))
    }

    fn make_exact(&mut self) -> bool {
        self.thresholder.make_exact()
    }

    fn to_warm(&self) -> Warm {
        let matrices = self.state.iter().chain(self.tiles.tiles.iter().map(|tile| &tile.state));
        Warm {
            matrices: matrices.map(|matrix| panel::converted(matrix)).collect(),
            penalties: vec![self.penalty.now, self.firmness.now],
            thresholder: self.thresholder.fork(),
        }
    }

    fn into_factors(self) -> Result<Factors<f64>> {
        drop((self.state, self.tiles));
        Ok(self.thresholder.into_factors()?.cast())
    }
}

/// `values` as a matrix of the shape of W.
fn shaped<'v, T: Real, W>(problem: &Problem<'_, T>, values: &'v [W]) -> MatRef<'v, W> {
    MatRef::from_column_major_slice(values, problem.rank(), problem.count())
}
