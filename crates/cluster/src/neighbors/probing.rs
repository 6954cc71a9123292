//! Which points are compared with which cells.

use core_linalg::{
    Real,
    simd::{Padded, add_multiple, dot, rescale},
};
use rayon::prelude::*;

use super::{Index, Metric, index::CELL};
use crate::samples::{draw, groups, select};

/// The points that train each centre, and the rounds of training.
const TRAINING: (usize, usize) = (48, 4);
/// Up to this many probes are cheap, so they are made while they still find neighbours: while the
/// recall is under the second figure.
const CHEAP_PROBES: (usize, f64) = (32, 0.9995);
/// The samples that set the number of probes. As many again measure the outcome.
const TRIALS: usize = 384;

/// A sample and its true neighbours.
pub(super) type Trial = (usize, Vec<u32>);

pub(super) struct Plan {
    /// The points of each cell.
    pub(super) members: Vec<Vec<usize>>,
    /// The other points that each cell is compared with, unless that is all of later cells.
    pub(super) visitors: Option<Vec<Vec<u32>>>,
    pub(super) witnesses: Vec<Trial>,
}

impl Plan {
    /// Every pair once.
    pub(super) fn exact(count: usize) -> Self {
        let run = |first| (first..count.min(first + CELL)).collect();
        let members = (0..count).step_by(CELL).map(run).collect();
        Self { members, visitors: None, witnesses: Vec::new() }
    }

    /// Cells around trained centres. Each point visits its closest few.
    pub(super) fn approximate<T: Real>(
        (points, metric): (&Padded<T>, Metric),
        neighbors: usize,
        recall: f64,
        seed: u64,
    ) -> Self {
        let (count, cells) = (points.shape().0, points.shape().0.div_ceil(CELL));
        let centres = Index::new(&train(points, metric, cells, seed), metric);
        let (trials, witnesses) = trials(points, metric, neighbors, seed);
        let probes = probes_for(recall, &trials, points, (&centres, cells));
        // Comparing every pair once costs as much as visiting half of the cells.
        if 2 * probes >= cells {
            return Self::exact(count);
        }
        let (mut members, mut visitors) = (vec![Vec::new(); cells], vec![Vec::new(); cells]);
        for (point, closest) in centres.closest(points, probes).chunks_exact(probes).enumerate() {
            members[closest[0] as usize].push(point);
            closest[1..].iter().for_each(|&cell| visitors[cell as usize].push(point as u32));
        }
        Self { members, visitors: Some(visitors), witnesses }
    }
}

/// A few steps of k-means, or of k-lines, on a sample.
fn train<T: Real>(points: &Padded<T>, metric: Metric, cells: usize, seed: u64) -> Padded<T> {
    let sample = select(points, &draw(points.shape().0, TRAINING.0 * cells, seed));
    let mut centres = select(&sample, &draw(sample.shape().0, cells, seed));
    for _ in 0..TRAINING.1 {
        let closest = Index::new(&centres, metric).closest(&sample, 1);
        let labels: Vec<usize> = closest.into_iter().map(|cell| cell as usize).collect();
        for (cell, members) in groups(&labels).iter().enumerate().filter(|(_, m)| !m.is_empty()) {
            let mut sum = vec![T::zero(); points.stride()];
            for &member in members {
                let flips = metric == Metric::Angle && dot(&sample[member], &centres[cell]) < 0.0;
                add_multiple(&mut sum, T::of(if flips { -1.0 } else { 1.0 }), &sample[member]);
            }
            let size = match metric {
                Metric::Euclidean => members.len() as f64,
                Metric::Angle => dot(&sum, &sum).sqrt().max(T::EPS),
            };
            rescale(&mut sum, size.recip());
            centres[cell].copy_from_slice(&sum);
        }
    }
    centres
}

/// Two sets of samples with their true neighbours.
fn trials<T: Real>(
    points: &Padded<T>,
    metric: Metric,
    neighbors: usize,
    seed: u64,
) -> (Vec<Trial>, Vec<Trial>) {
    let picked = draw(points.shape().0, 2 * TRIALS, !seed);
    let closest = Index::new(points, metric).closest(&select(points, &picked), neighbors + 1);
    let (mut trials, mut witnesses) = (Vec::new(), Vec::new());
    for (at, (&sample, found)) in picked.iter().zip(closest.chunks(neighbors + 1)).enumerate() {
        let others = found.iter().filter(|&&other| other as usize != sample).take(neighbors);
        let set = if at % 2 == 0 { &mut trials } else { &mut witnesses };
        set.push((sample, others.copied().collect()));
    }
    (trials, witnesses)
}

/// The probes that find the share `recall` of the trials' neighbours. A pair is found if either
/// point visits the other's cell.
fn probes_for<T: Real>(
    recall: f64,
    trials: &[Trial],
    points: &Padded<T>,
    (centres, cells): (&Index<T>, usize),
) -> usize {
    let depth = cells.div_ceil(2).min(512);
    let needed = |(sample, others): &Trial| {
        let picked: Vec<usize> =
            [*sample].into_iter().chain(others.iter().map(|&other| other as usize)).collect();
        let rankings = centres.closest(&select(points, &picked), depth);
        let (own, others) = rankings.split_at(depth);
        let rank = |ranking: &[u32], cell| ranking.iter().position(|&c| c == cell).unwrap_or(cells);
        let of_pair = |other: &[u32]| 1 + rank(own, other[0]).min(rank(other, own[0]));
        others.chunks(depth).map(of_pair).collect::<Vec<_>>()
    };
    let mut needs: Vec<usize> = trials.par_iter().flat_map_iter(needed).collect();
    needs.sort_unstable();
    let quantile = |share: f64| {
        needs.get(((share * needs.len() as f64).ceil() as usize).max(1) - 1).map_or(cells, |&n| n)
    };
    quantile(recall).max(quantile(CHEAP_PROBES.1).min(CHEAP_PROBES.0))
}
