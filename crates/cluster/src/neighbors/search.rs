//! The search of all samples among one another.

use core_linalg::{Real, Result, Stages};
use rayon::prelude::*;

use super::{
    Frame, Neighborhoods, Neighbors, Search, Space,
    cell::{Cell, Entry},
    index::CELL,
    lists::Lists,
    probing::{Plan, Trial},
};

const MOST_EXACT: usize = 32_768;
const DEFAULT_RECALL: f64 = 0.93;
/// Candidates beyond the count, so that rounding seldom hides a neighbour.
const SPARE: usize = 3;
/// Squared distances that differ by this share count as tied.
const TIED: f64 = 1e-3;
/// The roundings in a closeness, relative to the squares in it.
const ROUNDINGS: f64 = 4.0;
/// The share of its lists that an approximate search may leave in doubt.
const DOUBTFUL_SHARE: f64 = 0.01;
const VISITORS_PER_TASK: usize = 3072;

pub(crate) fn search(
    space: Space<'_>,
    settings: &Neighbors,
    stages: &Stages<'_>,
) -> Result<Neighborhoods> {
    let count = settings.checked_count(space.count())?;
    let (found, doubtful) = search_in::<f32>(space, count, settings, stages);
    let allowed = found.recall.map_or(0.0, |_| DOUBTFUL_SHARE * space.count() as f64);
    if doubtful as f64 <= allowed || stages.stop().is_some() {
        return Ok(found);
    }
    tracing::debug!(doubtful, "searching again in f64");
    Ok(search_in::<f64>(space, count, settings, stages).0)
}

/// Also counts the lists from which rounding may have kept a neighbour. An exact search in `f64`
/// makes those again from plain distances.
fn search_in<T: Real>(
    space: Space<'_>,
    count: usize,
    settings: &Neighbors,
    stages: &Stages<'_>,
) -> (Neighborhoods, usize) {
    let (samples, frame) = (space.count(), Frame::of(space));
    let points = frame.place::<T>(space.rows);
    let recall = match settings.search {
        Search::Automatic => (samples > MOST_EXACT).then_some(DEFAULT_RECALL),
        Search::Exact => None,
        Search::Approximate { recall } => (samples > 2 * CELL).then_some(recall),
    };
    let plan = match recall {
        Some(recall) => Plan::approximate((&points, space.metric), count, recall, settings.seed),
        None => Plan::exact(samples),
    };

    let mut entries = vec![Entry::vacant(); samples * (count + SPARE)];
    let lists = Lists::new(&points, space.metric, &mut entries);
    let cell = |members: &Vec<usize>| Cell::new(&points, members.clone(), space.metric);
    compare(&lists, &plan, &plan.members.par_iter().map(cell).collect::<Vec<_>>(), stages);
    let halves = lists.halves;

    let (mut indices, mut distances) =
        (vec![u32::MAX; samples * count], vec![f64::INFINITY; samples * count]);
    let outputs = indices.par_chunks_exact_mut(count).zip(distances.par_chunks_exact_mut(count));
    let rows = entries.par_chunks_exact(count + SPARE).zip(outputs).enumerate().with_min_len(CELL);
    let doubts = rows.map_init(Vec::new, |ranked, (sample, (list, (indices, distances)))| {
        rank(space, sample, list.iter().map(|entry| entry.index), ranked);
        let last = ranked.get(count - 1).map_or(0.0, |last| 0.5 * last.0 / frame.unit / frame.unit);
        let error = ROUNDINGS * T::EPS * (2.0 * halves[sample].widen() + last)
            + T::min_positive_value().widen();
        let margin = -list[list.len() - 1].closeness.widen() - last;
        let is_doubtful = margin < error && error > TIED * last && last > 0.0;
        if is_doubtful && T::EPS == f64::EPSILON && plan.visitors.is_none() {
            rank(space, sample, (0..samples as u32).filter(|&j| j as usize != sample), ranked);
        }
        for (at, &(square, index)) in ranked.iter().take(count).enumerate() {
            (indices[at], distances[at]) = (index, square.sqrt());
        }
        usize::from(is_doubtful)
    });
    let doubtful = doubts.sum();
    let found = Neighborhoods { width: count, indices, distances, recall: None };
    (Neighborhoods { recall: recall_of(&found, &plan.witnesses), ..found }, doubtful)
}

fn compare<T: Real>(lists: &Lists<'_, T>, plan: &Plan, cells: &[Cell<T>], stages: &Stages<'_>) {
    let all: Vec<u32> = cells.iter().flat_map(|cell| &cell.members).map(|&i| i as u32).collect();
    let (mut own, mut tasks, mut rest) = (Vec::new(), Vec::new(), &all[..]);
    for (at, cell) in cells.iter().enumerate().filter(|(_, cell)| !cell.members.is_empty()) {
        let members;
        (members, rest) = rest.split_at(cell.members.len());
        own.push((cell, members));
        let visitors = plan.visitors.as_ref().map_or(rest, |visitors| &visitors[at]);
        tasks.extend(visitors.chunks(VISITORS_PER_TASK).map(|visitors| (cell, visitors)));
    }
    // Each cell meets itself first, which raises the floors early and fills every list.
    own.par_iter().for_each(|(cell, members)| lists.compare(cell, members));
    let wanted = tasks.par_iter().with_max_len(1).filter(|_| stages.stop().is_none());
    wanted.for_each(|(cell, visitors)| lists.compare(cell, visitors));
}

/// Sorts a sample's candidates by their exact squared distances.
fn rank(
    space: Space<'_>,
    sample: usize,
    candidates: impl Iterator<Item = u32>,
    ranked: &mut Vec<(f64, u32)>,
) {
    let indices = candidates.filter(|&index| index != u32::MAX);
    ranked.clear();
    ranked.extend(indices.map(|j| (space.squared_distance(&space.rows[sample], j as usize), j)));
    ranked.sort_unstable_by_key(|&(square, index)| (square.to_bits(), index));
}

fn recall_of(found: &Neighborhoods, witnesses: &[Trial]) -> Option<f64> {
    let pairs = witnesses.iter().flat_map(|(i, truth)| truth.iter().map(move |j| (*i, j)));
    let hits = pairs.clone().filter(|(sample, other)| found.of(*sample).0.contains(other));
    (!witnesses.is_empty()).then(|| hits.count() as f64 / pairs.count() as f64)
}
