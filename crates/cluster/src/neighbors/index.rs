//! Fixed points, in which any query finds its closest by comparison with all.

use core_linalg::{Real, simd::Padded};
use rayon::prelude::*;

use super::{
    Frame, Metric, Space,
    cell::{Cell, Entry, half_square},
};
use crate::samples::Rows;

/// The points in a cell, and the queries that meet it at a time: their products stay in cache.
pub(super) const CELL: usize = 512;
pub(super) const QUERIES: usize = 48;
/// Multiply-adds that repay a thread of their own.
const WORK_PER_THREAD: usize = 1 << 21;

#[derive(Clone, Debug)]
pub(crate) struct Index<T: Real> {
    pub(crate) cells: Vec<Cell<T>>,
    metric: Metric,
}

impl<T: Real> Index<T> {
    /// Cells of consecutive points.
    pub(crate) fn new(points: &Padded<T>, metric: Metric) -> Self {
        let count = points.shape().0;
        let cell =
            |at| Cell::new(points, (at * CELL..count.min((at + 1) * CELL)).collect(), metric);
        Self { cells: (0..count.div_ceil(CELL)).into_par_iter().map(cell).collect(), metric }
    }

    /// The `count` closest points to each query, closest first, one list after another.
    pub(crate) fn closest(&self, queries: &Padded<T>, count: usize) -> Vec<u32> {
        let (stride, mut found) = (queries.stride(), vec![0; queries.shape().0 * count]);
        let work = QUERIES * stride * self.cells.iter().map(Cell::width).sum::<usize>();
        let blocks = queries.values().par_chunks(QUERIES * stride);
        let blocks = blocks.zip(found.par_chunks_mut(QUERIES * count));
        blocks.with_min_len(WORK_PER_THREAD.div_ceil(work)).for_each_init(
            Vec::new,
            |buffer, (queries, found)| {
                let lists = self.search((queries, stride), count, buffer);
                found.iter_mut().zip(lists).for_each(|(out, entry)| *out = entry.index);
            },
        );
        found
    }

    fn search(&self, queries: (&[T], usize), count: usize, buffer: &mut Vec<T>) -> Vec<Entry<T>> {
        let halves: Vec<T> =
            queries.0.chunks(queries.1).map(|row| half_square(row, self.metric)).collect();
        let (mut lists, mut closed) =
            (vec![Entry::vacant(); halves.len() * count], [T::infinity(); CELL]);
        for cell in &self.cells {
            let rows = cell.products(queries, buffer).zip(&halves);
            for ((products, &half), list) in rows.zip(lists.chunks_exact_mut(count)) {
                let first = cell.members[0] as u32;
                if count == 1 {
                    let best = cell.closest_two(products, half).0;
                    Entry { index: first + best.index, ..best }.enter(list);
                    continue;
                }
                let floor = list[count - 1].closeness;
                cell.scan(products, (half, floor), &mut closed, |place, closeness, _| {
                    Entry { closeness, index: first + place as u32 }.enter(list);
                    list[count - 1].closeness
                });
            }
        }
        lists
    }
}

/// The nearest row of `space` to each of the `queries`.
pub(crate) fn assign(space: Space<'_>, queries: &Rows) -> Vec<usize> {
    let frame = Frame::of(space);
    let index = Index::<f64>::new(&frame.place(space.rows), space.metric);
    // A query whose square overflows is equally far from all.
    let place = |found: u32| (found as usize).min(space.count() - 1);
    index.closest(&frame.place(queries), 1).into_iter().map(place).collect()
}
