//! A proven lower bound from the state of the general splitting, computed in `f64`.
//!
//! For any y with entries from −1 to 1, no objective is below λ⟨y, X⟩ / max(1, ‖λΣBᵀy‖₂).
//!
//! The multiplier of the loss is such a y, but the large gains magnify its error. So along those
//! directions it is first moved until λΣBᵀy is the multiplier of the nuclear norm, whose norm is 1.
//! Each column is then shortened to fit again, which cannot raise that norm.

use std::ops::Range;

use core_linalg::{Mat, MatRef, Real, Result, panel, simd, threshold::spectral_norm_of_panels};
use rayon::prelude::*;

use super::{General, kernels::Worth, tiles::Tile};

/// A direction is moved half way when κσ² is this. Moving the weak ones costs more than it gains.
const HALF_MOVED: f64 = 10.0;
const LEAST_MOVED: f64 = 0.1;

impl<T: Real, W: Real> General<'_, T, W> {
    pub(super) fn bound(&self) -> Result<f64> {
        let (problem, rank, limit) = (self.problem, self.problem.rank(), self.firmness.now.recip());
        let direction = move |data: W, state: W| ((data - state).widen() / limit).clamp(-1.0, 1.0);
        let mut coordinates = self.tiles.coordinates(problem.basis(), |tile, out| {
            out.clear();
            out.extend(tile.data.iter().zip(&tile.state).map(|(&x, &v)| direction(x, v)));
        });
        let moves = self.move_strong_directions(&mut coordinates);

        let measure = |[moved, data]: &mut [Vec<f64>; 2], tile: &Tile<W>| {
            let moved =
                tile.product(problem.basis().subcols(0, moves.nrows()), moves.as_ref(), moved);
            let pairs = tile.data.iter().zip(&tile.state);
            moved.iter_mut().zip(pairs).for_each(|(y, (&x, &v))| *y += direction(x, v));
            data.resize(moved.len(), 0.0);
            let samples = problem.samples.get(tile.rows.clone(), tile.columns.clone());
            panel::read(samples, 0..moved.len(), data, problem.entry());
            let columns = data.chunks(tile.rows.len()).zip(moved.chunks(tile.rows.len()));
            columns.map(|(x, y)| simd::run(&Worth, [x, y], [])).collect::<Vec<_>>()
        };
        let tallies: Vec<_> =
            self.tiles.tiles.par_iter().map_init(Default::default, measure).collect();
        let (mut worth, mut peaks) = (vec![0.0; problem.count()], vec![1.0_f64; problem.count()]);
        for (tile, tallies) in self.tiles.tiles.iter().zip(tallies) {
            for (column, tally) in tile.columns.clone().zip(tallies) {
                (worth[column], peaks[column]) =
                    (worth[column] + tally.sums[0], peaks[column].max(tally.peak));
            }
        }

        let fill = |entries: Range<usize>, out: &mut [f64]| {
            let parts = out.chunks_mut(rank).zip(coordinates[entries.clone()].chunks(rank));
            for ((out, column), peak) in parts.zip(&peaks[panel::columns_of(&entries, rank)]) {
                let (terms, shortening) = (column.iter().zip(&problem.gains), peak.recip());
                out.iter_mut().zip(terms).for_each(|(out, (y, gain))| *out = y * gain * shortening);
            }
        };
        let norm = self.lambda * spectral_norm_of_panels(rank, problem.count(), fill)?;
        let value: f64 = worth.iter().zip(&peaks).map(|(worth, peak)| worth / peak).sum();
        Ok(self.lambda * value / norm.max(1.0))
    }

    /// Moves the first rows of Bᵀy, and returns by how much.
    fn move_strong_directions(&self, coordinates: &mut [f64]) -> Mat<f64> {
        let (gains, rank) = (&self.problem.gains, self.problem.rank());
        let share = |gain: &f64| (1.0 + HALF_MOVED / (self.ratio() * gain * gain)).recip();
        let shares: Vec<f64> =
            gains.iter().map(share).take_while(|&share| share > LEAST_MOVED).collect();
        let wanted = MatRef::from_column_major_slice(&self.state[1], rank, self.problem.count());
        Mat::from_fn(shares.len(), wanted.ncols(), |i, j| {
            let goal = self.penalty.now * wanted[(i, j)].widen() / (self.lambda * gains[i]);
            let change = shares[i] * (goal - coordinates[i + j * rank]);
            coordinates[i + j * rank] += change;
            change
        })
    }
}
