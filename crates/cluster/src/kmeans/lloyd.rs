//! Lloyd's steps with Hamerly's bound.
//!
//! A point's slack is how much farther its second centre is than its own. It shrinks by at most the
//! moves of its own centre and of the fastest other one, and while some is left the label stands.

use core_linalg::{
    Monitor, Real, Report, Stop,
    simd::{Padded, add_multiple, squared_distance},
};
use rayon::prelude::*;

use crate::{
    neighbors::{Cell, Frame, Metric, half_square},
    samples::{Rows, map_rows, place_of_largest, select},
};

/// The points that a thread takes at a time, and those that meet the centres together.
const BLOCK: usize = 4096;
const BATCH: usize = 48;
const UNASSIGNED: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Point<T> {
    label: u32,
    half: T,
    slack: T,
    /// The squared distance to its centre, when that was last measured.
    square: T,
}

/// A point that has changed its label, and the old one.
type Change = (usize, u32);

/// Runs from the `seeds`. `points` are the `rows` in the `frame`.
pub(super) fn run<T: Real>(
    (rows, points, frame): (&Rows, &Padded<T>, &Frame),
    seeds: &[usize],
    tolerance: f64,
    monitor: &mut Monitor<'_>,
) -> (Rows, Vec<usize>, Report) {
    let mut centres = Centres::new(select(rows, seeds));
    let mut states = map_rows(points, |i| Point {
        label: UNASSIGNED,
        half: half_square(&points[i], Metric::Euclidean),
        slack: T::zero(),
        square: T::zero(),
    });
    let mut losses = vec![T::zero(); seeds.len()];
    loop {
        let cell =
            Cell::new(&frame.place(&centres.places), (0..seeds.len()).collect(), Metric::Euclidean);
        let update = |(at, states)| reassign((at * BLOCK, states), points, &cell, &losses);
        let blocks: Vec<_> = states.par_chunks_mut(BLOCK).enumerate().map(update).collect();
        for &(point, old) in blocks.iter().flat_map(|block| &block.0) {
            centres.transfer(&rows[point], old, states[point].label);
        }
        centres.refill(rows, &mut states);

        let moves: Vec<f64> =
            centres.move_to_means().map(|square| square.sqrt() / frame.unit).collect();
        let saved: f64 = moves.iter().zip(&centres.sizes).map(|(m, &n)| m * m * n as f64).sum();
        let inertia: f64 = blocks.iter().map(|block| block.1).sum();
        let residual = if saved > 0.0 { saved / inertia.max(saved) } else { 0.0 };
        let budget = monitor.step(residual, tolerance, None);
        if let Some(stop) = (residual <= tolerance).then_some(Stop::Converged).or(budget) {
            let labels = states.iter().map(|state| state.label as usize).collect();
            return (centres.places, labels, monitor.report(stop, residual));
        }
        let fastest = place_of_largest(moves.iter().copied());
        let others = moves.iter().enumerate().filter(|&(at, _)| at != fastest);
        let second = others.fold(0.0, |most, (_, &other)| other.max(most));
        for (at, loss) in losses.iter_mut().enumerate() {
            *loss = T::of(moves[at] + if at == fastest { second } else { moves[fastest] });
        }
    }
}

/// Finds the centres of the points of a block that have no slack left. Also sums their squares.
fn reassign<T: Real>(
    (first, states): (usize, &mut [Point<T>]),
    points: &Padded<T>,
    centres: &Cell<T>,
    losses: &[T],
) -> (Vec<Change>, f64) {
    let (mut due, mut count, mut inertia) = (vec![0; states.len()], 0, 0.0);
    for (at, state) in states.iter_mut().enumerate() {
        state.slack -= losses.get(state.label as usize).copied().unwrap_or(T::zero());
        due[count] = at;
        count += usize::from(state.slack <= T::zero());
    }
    let (mut changes, mut gathered, mut buffer) = (Vec::new(), Vec::new(), Vec::new());
    for batch in due[..count].chunks(BATCH) {
        gathered.clear();
        batch.iter().for_each(|&at| gathered.extend_from_slice(&points[first + at]));
        for (products, &at) in
            centres.products((&gathered, points.stride()), &mut buffer).zip(batch)
        {
            let state = &mut states[at];
            let (best, next) = centres.closest_two(products, state.half);
            let [own, other] = [best.closeness, next].map(|c| (-(c + c)).max(T::zero()));
            if best.index != state.label {
                changes.push((first + at, state.label));
            }
            *state = Point {
                label: best.index,
                slack: other.sqrt() - own.sqrt(),
                square: own,
                ..*state
            };
        }
    }
    states.iter().for_each(|state| inertia += state.square.widen());
    (changes, inertia)
}

struct Centres {
    places: Rows,
    /// The sums of the members' offsets from `anchors`, which a large mean cannot swamp.
    sums: Rows,
    anchors: Rows,
    sizes: Vec<usize>,
}

impl Centres {
    fn new(places: Rows) -> Self {
        let (count, features) = places.shape();
        Self {
            sums: Rows::zeros(count, features),
            anchors: places.clone(),
            places,
            sizes: vec![0; count],
        }
    }

    fn transfer(&mut self, row: &[f64], old: u32, new: u32) {
        for (centre, sign) in [(old, -1), (new, 1)].into_iter().filter(|end| end.0 != UNASSIGNED) {
            let centre = centre as usize;
            let terms = self.sums[centre].iter_mut().zip(row).zip(&self.anchors[centre]);
            terms.for_each(|((sum, value), anchor)| *sum += sign as f64 * (value - anchor));
            self.sizes[centre] = self.sizes[centre].wrapping_add_signed(sign);
        }
    }

    /// Gives each empty cluster the point that lies farthest from its centre.
    fn refill<T: Real>(&mut self, rows: &Rows, states: &mut [Point<T>]) {
        for empty in 0..self.sizes.len() {
            if self.sizes[empty] > 0 {
                continue;
            }
            let square = |point: usize| match states[point].label as usize {
                label if self.sizes[label] > 1 => {
                    squared_distance(&rows[point], &self.places[label])
                }
                _ => 0.0,
            };
            let point = place_of_largest((0..states.len()).map(square));
            if square(point) == 0.0 {
                return;
            }
            self.transfer(&rows[point], states[point].label, empty as u32);
            (states[point].label, states[point].slack) = (empty as u32, T::zero());
        }
    }

    /// Gives the square of each centre's move.
    fn move_to_means(&mut self) -> impl Iterator<Item = f64> {
        (0..self.sizes.len()).map(|at| {
            if self.sizes[at] == 0 {
                return 0.0;
            }
            let mut mean = self.anchors[at].to_vec();
            add_multiple(&mut mean, (self.sizes[at] as f64).recip(), &self.sums[at]);
            let square = squared_distance(&mean, &self.places[at]);
            self.places[at].copy_from_slice(&mean);
            square
        })
    }
}
