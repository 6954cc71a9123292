//! The connected parts of a graph, and how too many of them are joined.

use std::{cmp::Reverse, collections::BinaryHeap};

use super::Graph;
use crate::{
    neighbors::{Space, assign},
    samples::{groups, place_of_largest, select},
};

/// Single linkage looks at this many samples, spread evenly, and at the first of this many parts.
const LINKED: usize = 1024;
/// A part is a crumb if an average cluster is this many times larger.
const CRUMB: usize = 50;

impl Graph {
    /// The rising vertices of each connected part, in the order of their first vertices.
    pub fn components(&self) -> Vec<Vec<usize>> {
        let mut sets = core_linalg::DisjointSets::new(self.vertices());
        for vertex in 0..self.vertices() as u32 {
            for &other in self.weights.row(vertex as usize).0.iter().take_while(|&&j| j < vertex) {
                sets.join(vertex, other);
            }
        }
        let (mut labels, mut count) = (Vec::with_capacity(self.vertices()), 0);
        for (vertex, parent) in
            sets.into_lowest().into_iter().map(|parent| parent as usize).enumerate()
        {
            labels.push(if parent == vertex { count } else { labels[parent] });
            count += usize::from(parent == vertex);
        }
        groups(&labels)
    }

    /// The rising vertices outside crumbs: parts too small to be one of so many `clusters`, which
    /// would each take one. A vertex stands for its `copies`. If too few are left, all are kept.
    pub(crate) fn without_crumbs(&self, copies: &[usize], clusters: usize) -> Vec<usize> {
        let smallest = (copies.iter().sum::<usize>() / (CRUMB * clusters)).max(2);
        let size = |part: &[usize]| part.iter().map(|&vertex| copies[vertex]).sum::<usize>();
        let parts = self.components().into_iter().filter(|part| size(part) >= smallest);
        let mut kept: Vec<usize> = parts.flatten().collect();
        kept.sort_unstable();
        let is_enough = kept.len() >= clusters && 2 * size(&kept) > copies.iter().sum();
        if is_enough { kept } else { (0..self.vertices()).collect() }
    }
}

/// Labels that keep each of the `parts` whole, in `count` clusters. No edge tells the ways apart, so
/// the nearest parts are joined if the vertices lie in a `space`, and otherwise sizes are balanced.
pub(crate) fn join(parts: &[Vec<usize>], count: usize, space: Option<Space<'_>>) -> Vec<usize> {
    let mut by_size: Vec<usize> = (0..parts.len()).collect();
    by_size.sort_by_key(|&part| Reverse(parts[part].len()));
    let clusters = match space {
        Some(space) if parts.len() > count => by_single_linkage(parts, &by_size, count, space),
        _ => by_balance(parts, &by_size, count),
    };
    let mut labels = vec![0; parts.iter().map(Vec::len).sum()];
    for (part, cluster) in parts.iter().zip(clusters) {
        part.iter().for_each(|&vertex| labels[vertex] = cluster);
    }
    labels
}

/// Each part, from the largest, joins the cluster that is then the smallest.
fn by_balance(parts: &[Vec<usize>], by_size: &[usize], count: usize) -> Vec<usize> {
    let mut sizes: BinaryHeap<_> = (0..count).map(|cluster| Reverse((0, cluster))).collect();
    let mut clusters = vec![0; parts.len()];
    for &part in by_size {
        if let Some(mut smallest) = sizes.peek_mut() {
            smallest.0.0 += parts[part].len();
            clusters[part] = smallest.0.1;
        }
    }
    clusters
}

/// Grows a shortest spanning tree over the larger parts and cuts its longest edges. The other parts
/// follow the nearest of those.
fn by_single_linkage(
    parts: &[Vec<usize>],
    by_size: &[usize],
    count: usize,
    space: Space<'_>,
) -> Vec<usize> {
    let (larger, step) =
        (&by_size[..by_size.len().min(LINKED.max(count))], space.count().div_ceil(LINKED));
    let picked = |part: usize| parts[part].iter().step_by(step).copied();
    let (mut gaps, mut sources) = (vec![f64::INFINITY; larger.len()], vec![0; larger.len()]);
    let (mut order, mut outside): (Vec<_>, Vec<_>) = (vec![0], (1..larger.len()).collect());
    while !outside.is_empty() {
        let newest = order[order.len() - 1];
        for &other in &outside {
            let pairs =
                picked(larger[newest]).flat_map(|i| picked(larger[other]).map(move |j| (i, j)));
            let squares = pairs.map(|(i, j)| space.squared_distance(&space.rows[i], j));
            let gap = squares.fold(f64::INFINITY, f64::min);
            if gap < gaps[other] {
                (gaps[other], sources[other]) = (gap, newest);
            }
        }
        order.push(outside.remove(place_of_largest(outside.iter().map(|&other| -gaps[other]))));
    }

    let mut longest = order.clone();
    longest.sort_by(|&a, &b| gaps[b].total_cmp(&gaps[a]));
    let mut clusters = vec![usize::MAX; parts.len()];
    longest
        .iter()
        .take(count)
        .enumerate()
        .for_each(|(cluster, &at)| clusters[larger[at]] = cluster);
    for at in order {
        if clusters[larger[at]] == usize::MAX {
            clusters[larger[at]] = clusters[larger[sources[at]]];
        }
    }
    let firsts =
        |some: &[usize]| select(space.rows, &Vec::from_iter(some.iter().map(|&p| parts[p][0])));
    let smaller = &by_size[larger.len()..];
    let nearest = assign(Space { rows: &firsts(larger), ..space }, &firsts(smaller));
    smaller.iter().zip(nearest).for_each(|(&part, at)| clusters[part] = clusters[larger[at]]);
    clusters
}
