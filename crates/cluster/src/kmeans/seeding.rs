//! Greedy k-means++: each centre is the best of a few samples, drawn in proportion to their squared
//! distances from the centres so far.

use core_linalg::{
    Real, Stages,
    random::Random,
    simd::{self, Kernel, Pack, Padded, Simd, Tally, dot},
};
use rayon::prelude::*;

use crate::{
    neighbors::{Cell, Index},
    samples::{locate, place_of_largest, select},
};

/// The cells that repay a thread of their own.
const CELLS_PER_THREAD: usize = 16;

/// Half of the squared distances of a cell's points to the nearest centre.
struct Part<T> {
    halves: Vec<T>,
    sum: f64,
    /// What they would be after each candidate, and the sums of that.
    tried: Vec<T>,
    sums: Vec<f64>,
}

/// The points at which the centres start: fewer than `count` if no other point is left. Also their
/// inertia.
pub(super) fn greedy<T: Real>(
    points: &Padded<T>,
    index: &Index<T>,
    count: usize,
    random: &mut Random,
    stages: &Stages<'_>,
) -> (Vec<usize>, f64) {
    let part = |cell: &Cell<T>| {
        let halves = vec![T::infinity(); cell.members.len()];
        Part { halves, sum: 0.0, tried: Vec::new(), sums: Vec::new() }
    };
    let mut parts: Vec<Part<T>> = index.cells.iter().map(part).collect();
    let (mut seeds, mut candidates) = (Vec::new(), random.indices(points.shape().0, 1));
    loop {
        let rows = select(points, &candidates);
        let cells = index.cells.par_iter().zip(&mut parts).with_min_len(CELLS_PER_THREAD);
        cells.for_each_init(Vec::new, |buffer, (cell, part)| part.try_out(cell, &rows, buffer));
        let saving = |at: usize| -parts.iter().map(|part| part.sums[at]).sum::<f64>();
        let best = place_of_largest((0..candidates.len()).map(saving));
        seeds.push(candidates[best]);
        parts.iter_mut().for_each(|part| part.accept(best));

        let total: f64 = parts.iter().map(|part| part.sum).sum();
        if seeds.len() == count || total <= 0.0 || stages.stop().is_some() {
            return (seeds, 2.0 * total);
        }
        let trials = 2 + (count as f64).ln() as usize;
        let draw = |_| {
            let (at, rest) = locate(parts.iter().map(|part| part.sum), random.uniform() * total);
            index.cells[at].members[locate(parts[at].halves.iter().map(|x| x.widen()), rest).0]
        };
        candidates = (0..trials).map(draw).collect();
    }
}

impl<T: Real> Part<T> {
    fn try_out(&mut self, cell: &Cell<T>, candidates: &Padded<T>, buffer: &mut Vec<T>) {
        let count = self.halves.len();
        self.tried.resize(count * candidates.shape().0, T::zero());
        self.sums.clear();
        let products = cell.products((candidates.values(), candidates.stride()), buffer);
        for (at, (products, tried)) in products.zip(self.tried.chunks_mut(count)).enumerate() {
            let kernel = Nearer(T::of(0.5 * dot(&candidates[at], &candidates[at])));
            let read = [&products[..count], &cell.halves()[..count], &self.halves];
            self.sums.push(simd::run(&kernel, read, [tried]).sums[0]);
        }
    }

    fn accept(&mut self, candidate: usize) {
        let count = self.halves.len();
        self.halves.copy_from_slice(&self.tried[candidate * count..][..count]);
        self.sum = self.sums[candidate];
    }
}

/// Holds half of the candidate's square.
struct Nearer<T>(T);

impl<T: Real> Kernel<T, 3, 1, 1> for Nearer<T> {
    #[inline(always)]
    fn apply<S: Simd>(
        &self,
        [product, half, current]: [Pack<T, S>; 3],
        [out]: &mut [Pack<T, S>; 1],
        tally: &mut Tally<Pack<T, S>, 1>,
    ) {
        *out = (half + self.0 - product).max(half.splat(T::zero())).min(current);
        tally.add([*out]);
    }
}
