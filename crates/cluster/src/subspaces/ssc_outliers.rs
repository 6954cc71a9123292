//! The least ‖C‖₁ + γ‖E‖₁ with X = CX + E and a zero diagonal, by Douglas–Rachford splitting.
//!
//! One step shrinks the state (S, T) to (C, E), reflects it there, and projects the reflection on
//! the constraint. With a penalty for each term, the projection adds R·Xᵀ(XXᵀ + ρ₁/ρ₂)⁻¹ to the
//! first part, where R is the reflection's misfit. C is sparse and S·X is kept, so a step takes two
//! dense products. The rows are independent, and each thread has its own.

use core_linalg::{
    Mat, Monitor, Report, Result, Stop, check,
    faer::Accum,
    product::{multiply, multiply_into, scaled},
    simd::{self, Kernel, Pack, Padded, Simd, Tally, add_multiple, add_rows, dot},
};
use rayon::prelude::*;

use super::{Coefficients, Context, Ssc, least_squares::ridge_inverse};
use crate::{graph::sparse_rows, samples::Rows};

const DEFAULT_ITERATIONS: usize = 10_000;
/// On faces this leaves a gap of 5%. The labels still improve down to here, and little after it.
const DEFAULT_TOLERANCE: f64 = 0.003;
/// ρ₁, and ρ₂ in units of γ over the mean magnitude in X. Both were measured on faces.
const PENALTIES: (f64, f64) = (60.0, 30.0);
const RELAXATION: f32 = 1.7;
/// The most rows in a block. Each block packs both factors anew, so there are few.
const BLOCK: usize = 320;

struct Problem {
    data: Padded<f32>,
    /// The factor of the projection: features x samples.
    inverse: Mat<f32>,
    gamma: f64,
    /// ρ₁ and ρ₂.
    penalties: [f64; 2],
}

/// The state of some consecutive rows.
struct Block {
    first: usize,
    /// S, S·X and T.
    state: Padded<f32>,
    image: Padded<f32>,
    errors: Padded<f32>,
    /// The entries of C, and X − CX.
    codes: Vec<(Vec<u32>, Vec<f32>)>,
    misfit: Padded<f32>,
    /// Room for a row of each length.
    long: Padded<f32>,
    short: Padded<f32>,
}

pub(super) fn solve(
    rows: &Rows,
    gamma: f64,
    settings: &Ssc,
    context: &Context<'_>,
) -> Result<Coefficients> {
    let (size, features) = rows.shape();
    let tolerance = check::tolerance(settings.tolerance.unwrap_or(DEFAULT_TOLERANCE))?;
    let magnitude = (rows.view().norm_l1() / (size * features) as f64).max(f32::EPSILON.into());
    let penalties = [PENALTIES.0, PENALTIES.1 * gamma / magnitude];
    let inverse = scaled(ridge_inverse(rows, penalties[0] / penalties[1])?.as_ref(), 1.0);
    let data = Padded::copy_of(scaled(rows.view(), 1.0).as_ref());
    let problem = Problem { data, inverse, gamma, penalties };
    let height = size.div_ceil(size.div_ceil(BLOCK).next_multiple_of(2));
    let block = |first| Block::new(first, height.min(size - first), rows.shape());
    let mut blocks: Vec<Block> = (0..size).step_by(height).map(block).collect();

    context.stages.run(0.0..0.9, |control| {
        let mut monitor =
            Monitor::start("SSC", control, settings.max_iterations, DEFAULT_ITERATIONS)?;
        let report = loop {
            let sums: Vec<_> = blocks.par_iter_mut().map(|block| block.step(&problem)).collect();
            let [step, size] = [0, 1].map(|at| sums.iter().map(|sums| sums[at]).sum::<f64>());
            let residual = if step > 0.0 { (step / size.max(step)).sqrt() } else { 0.0 };
            let budget = monitor.step(residual, tolerance, None);
            if let Some(stop) = (residual <= tolerance).then_some(Stop::Converged).or(budget) {
                break monitor.report(stop, residual);
            }
        };
        let bounds: Vec<_> = blocks.par_iter().map(|block| block.bounds(&problem)).collect();
        let [upper, lower] = [0, 1].map(|at| bounds.iter().map(|bounds| bounds[at]).sum::<f64>());
        let gap = if upper > lower { 1.0 - lower / upper } else { 0.0 };
        let report = Report { objective: Some(upper), gap: Some(gap), ..report };
        let matrix = sparse_rows(size, |i, row| {
            let (columns, values) = &blocks[i / height].codes[i % height];
            row.extend(columns.iter().copied().zip(values.iter().map(|&value| f64::from(value))));
        })?;
        monitor.finish(report.clone(), Coefficients::listed(matrix, report))
    })
}

impl Block {
    fn new(first: usize, rows: usize, (samples, features): (usize, usize)) -> Self {
        let [state, long] = [(); 2].map(|()| Padded::zeros(rows, samples));
        let [image, errors, misfit, short] = [(); 4].map(|()| Padded::zeros(rows, features));
        Self {
            first,
            state,
            image,
            errors,
            codes: vec![Default::default(); rows],
            misfit,
            long,
            short,
        }
    }

    /// Returns the squares of the step and of (C, E), weighted by the penalties.
    fn step(&mut self, problem: &Problem) -> [f64; 2] {
        let [first, second] = problem.penalties;
        let (limit, threshold) = (first.recip() as f32, (problem.gamma / second) as f32);
        let (mut step, mut size) = (0.0, 0.0);
        for (i, (columns, values)) in self.codes.iter_mut().enumerate() {
            columns.clear();
            values.clear();
            let entries = self.state[i].iter().enumerate();
            for (j, &value) in entries.filter(|&(j, x)| x.abs() > limit && j != self.first + i) {
                columns.push(j as u32);
                values.push(value - limit.copysign(value));
            }
            size += first * values.iter().map(|&value| f64::from(value * value)).sum::<f64>();
            let (data, misfit) = (&problem.data[self.first + i], &mut self.misfit[i]);
            misfit.copy_from_slice(data);
            add_rows(misfit, -1.0, &problem.data, (columns, values));
            let read = [data, misfit, &self.image[i], &self.errors[i]];
            simd::run(&Reflect(threshold), read, [&mut self.short[i]]);
        }

        // The step in S is C − S + R · inverse, and that in S·X is its product with X.
        multiply_into(
            self.long.view_mut(),
            Accum::Replace,
            self.short.view(),
            problem.inverse.as_ref(),
        );
        for (i, (columns, values)) in self.codes.iter().enumerate() {
            let change = &mut self.long[i];
            add_multiple(change, -1.0, &self.state[i]);
            columns.iter().zip(values).for_each(|(&j, value)| change[j as usize] += value);
            add_multiple(&mut self.state[i], RELAXATION, change);
            step += first * dot(change, change);
        }
        multiply_into(self.short.view_mut(), Accum::Replace, self.long.view(), problem.data.view());
        let write = [self.image.values_mut(), self.errors.values_mut()];
        let sums =
            simd::run(&Advance(threshold), [self.misfit.values(), self.short.values()], write).sums;
        [step + second * sums[0], size + second * sums[1]]
    }

    /// The objective at C, and a lower bound: any w with |w| ≤ γ and |X·w| ≤ 1 gives w·x for its row.
    fn bounds(&self, problem: &Problem) -> [f64; 2] {
        let (gamma, data) = (problem.gamma, problem.data.view());
        let weight = |i, j| {
            (problem.penalties[1] * f64::from(self.errors[j][i])).clamp(-gamma, gamma) as f32
        };
        let mut products =
            multiply(data, Mat::from_fn(data.ncols(), self.codes.len(), weight).as_ref());
        let mut bounds = [0.0; 2];
        let magnitude = |values: &[f32]| values.iter().map(|&x| f64::from(x.abs())).sum::<f64>();
        for (i, (_, values)) in self.codes.iter().enumerate() {
            let own = std::mem::take(&mut products[(self.first + i, i)]);
            bounds[0] += magnitude(values) + gamma * magnitude(&self.misfit[i]);
            bounds[1] += f64::from(own.max(0.0) / products.col(i).norm_max().max(1.0));
        }
        bounds
    }
}

/// R = X − (2C − S)·X − (2E − T). It holds the threshold from T to E.
struct Reflect(f32);

impl Kernel<f32, 4, 1, 0> for Reflect {
    #[inline(always)]
    fn apply<S: Simd>(
        &self,
        [data, misfit, image, state]: [Pack<f32, S>; 4],
        [out]: &mut [Pack<f32, S>; 1],
        _: &mut Tally<Pack<f32, S>, 0>,
    ) {
        *out = (misfit + state.clip(state.splat(self.0))) * 2.0 - data + image - state;
    }
}

/// Moves S·X and T, and sums the squares of T's step and of E.
struct Advance(f32);

impl Kernel<f32, 2, 2, 2> for Advance {
    #[inline(always)]
    fn apply<S: Simd>(
        &self,
        [misfit, change]: [Pack<f32, S>; 2],
        [image, state]: &mut [Pack<f32, S>; 2],
        tally: &mut Tally<Pack<f32, S>, 2>,
    ) {
        let error = *state - state.clip(state.splat(self.0));
        let step = misfit - change - error;
        (*image, *state) = (*image + change * RELAXATION, *state + step * RELAXATION);
        tally.add([step.squared(), error.squared()]);
    }
}
