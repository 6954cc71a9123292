//! Ridge regression of every sparse row on the rows of a block.

use std::ops::Range;

use pulp::Simd;

use super::{
    Block, Kernel,
    conjugate::ConjugateGradients,
    normal::NormalEquations,
    run,
    vectors::{GROUP, Rows},
};
use crate::Sparse;

/// Up to this many unknowns the normal equations cost no more than a few gradient steps.
const DIRECT_WIDTH: usize = 40;
/// Each step gains about half a digit, which is as much as an alternating solver can use.
const IMPROVING_STEPS: usize = 2;
/// The fall of the gradient's norm at which conjugate gradients count as exact.
const EXACT_FALL: f64 = 1e-11;
/// Unknowns for each gradient step that the normal equations cost as much as.
const WIDTH_PER_STEP: usize = 3;
/// A ridge of this share of the diagonal keeps the error within 1e-7 at that fall.
const FIRM_RIDGE: f64 = 1e-4;

/// The entries that are summed while a row of the basis comes from memory.
const AHEAD: usize = 32;

/// How well [`fit_rows`] solves each row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effort {
    /// To seven digits or more.
    Exact,
    /// Exactly if the block is narrow, and otherwise by a few steps from the given coefficients.
    Improve,
    /// The same, and then further by this share of the way. The error is that before the overshoot.
    Overshoot(f64),
}

/// For each row x of `matrix`, finds the row u of `coefficients` with the least
///
/// > Σⱼ (xⱼ − u · bⱼ)² + Σₖ `ridge`ₖ uₖ²,
///
/// where j runs over the stored entries of x and bⱼ is row j of `basis`. Returns the total of the
/// first sum. What the entries leave open is set to zero, even with no ridge.
///
/// # Panics
///
/// If the shapes do not fit.
pub fn fit_rows(
    matrix: &Sparse<f64>,
    basis: &Block,
    ridge: &[f64],
    effort: Effort,
    coefficients: &mut Block,
) -> f64 {
    let ((rows, columns), width, stride) = (matrix.shape(), ridge.len(), basis.stride());
    assert_eq!((coefficients.shape(), basis.shape()), ((rows, width), (columns, width)));
    let mut mean_squares = Vec::new();
    if width > DIRECT_WIDTH {
        mean_squares.resize(width, 0.0);
        for row in (0..columns).map(|j| basis.row(j)) {
            mean_squares.iter_mut().zip(row).for_each(|(mean, b)| *mean += b * b / columns as f64);
        }
    }
    let kernel = Fit { matrix, basis, ridge, effort, mean_squares };
    run(&kernel, matrix, stride, coefficients.values_mut(), |row| row * stride)
}

/// One row's regression.
#[derive(Clone, Copy)]
pub(super) struct Regression<'a, S: Simd> {
    pub(super) simd: S,
    pub(super) basis: Rows<'a, S>,
    pub(super) places: &'a [u32],
    /// At least as many places, from a little further on in the matrix.
    pub(super) coming: &'a [u32],
    pub(super) values: &'a [f64],
    pub(super) ridge: &'a [f64],
}

impl<S: Simd> Regression<'_, S> {
    /// Σⱼ (xⱼ − u · bⱼ)².
    #[inline(always)]
    pub(super) fn squared_error(&self, coefficients: &[f64]) -> f64 {
        let mut total = 0.0;
        for (places, values) in self.places.chunks(GROUP).zip(self.values.chunks(GROUP)) {
            let fitted = self.basis.group(places).dots(coefficients);
            total += values.iter().zip(fitted).map(|(x, fit)| (x - fit).powi(2)).sum::<f64>();
        }
        total
    }

    /// Σₖ ridgeₖ uₖ².
    #[inline(always)]
    pub(super) fn penalty(&self, coefficients: &[f64]) -> f64 {
        self.ridge.iter().zip(coefficients).map(|(ridge, u)| ridge * u * u).sum()
    }
}

struct Fit<'a> {
    matrix: &'a Sparse<f64>,
    basis: &'a Block,
    ridge: &'a [f64],
    effort: Effort,
    /// Of each column of the basis, if it is wide.
    mean_squares: Vec<f64>,
}

impl Fit<'_> {
    /// Whether a small gradient shows that a row with so many entries is solved.
    fn is_firm(&self, entries: usize) -> bool {
        let mut pairs = self.ridge.iter().zip(&self.mean_squares);
        entries > 2 * self.ridge.len()
            || pairs.all(|(&ridge, mean)| ridge > FIRM_RIDGE * entries as f64 * mean)
    }
}

impl Kernel for Fit<'_> {
    #[inline(always)]
    fn apply<S: Simd>(&self, simd: S, stride: usize, rows: Range<usize>, out: &mut [f64]) -> f64 {
        let (basis, ridge, width) =
            (Rows::new(simd, self.basis, stride), self.ridge, self.ridge.len());
        let (mut direct, mut iterative, mut total) = (None, None, 0.0);
        let (is_exact, mut old) = (self.effort == Effort::Exact, vec![0.0; stride]);
        let steps = if is_exact { width / WIDTH_PER_STEP } else { IMPROVING_STEPS };
        for (row, out) in rows.zip(out.chunks_exact_mut(stride)) {
            let (places, values) = self.matrix.row(row);
            let coming = self.matrix.indices().get(self.matrix.start(row) + AHEAD..);
            let coming = coming.filter(|coming| coming.len() >= places.len()).unwrap_or(places);
            let regression = Regression { simd, basis, places, coming, values, ridge };
            if places.is_empty() {
                out.fill(0.0);
                continue;
            }
            old.copy_from_slice(out);
            let mut error = None;
            if width > DIRECT_WIDTH && (!is_exact || self.is_firm(places.len())) {
                let solver =
                    iterative.get_or_insert_with(|| ConjugateGradients::new(&self.mean_squares));
                let (found, solved) = solver.improve(&regression, out, steps, EXACT_FALL);
                error = (solved || !is_exact).then_some(found);
            }
            total += match error {
                Some(error) => error,
                None => direct
                    .get_or_insert_with(|| NormalEquations::new(width))
                    .solve(&regression, out),
            };
            if let Effort::Overshoot(share) = self.effort {
                out.iter_mut().zip(&old).for_each(|(new, old)| *new += share * (*new - old));
            }
        }
        total
    }
}
