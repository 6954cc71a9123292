//! The closest points found so far for each point, shared by all threads.

use std::sync::{
    Mutex, PoisonError,
    atomic::{AtomicU64, Ordering},
};

use core_linalg::{Real, simd::Padded};

use super::{
    Metric,
    cell::{Cell, Entry, half_square},
    index::QUERIES,
};
use crate::samples::map_rows;

pub(super) struct Lists<'a, T> {
    points: &'a Padded<T>,
    pub(super) halves: Vec<T>,
    lists: Vec<Mutex<&'a mut [Entry<T>]>>,
    /// The bits of the closeness that each list's last entry has, to be read without its lock.
    floors: Vec<AtomicU64>,
}

impl<'a, T: Real> Lists<'a, T> {
    pub(super) fn new(points: &'a Padded<T>, metric: Metric, entries: &'a mut [Entry<T>]) -> Self {
        let count = points.shape().0;
        let lowest = Entry::<T>::vacant().closeness.widen().to_bits();
        Self {
            points,
            halves: map_rows(points, |i| half_square(&points[i], metric)),
            lists: entries.chunks_exact_mut(entries.len() / count).map(Mutex::new).collect(),
            floors: (0..count).map(|_| AtomicU64::new(lowest)).collect(),
        }
    }

    #[inline]
    fn floor(&self, point: usize) -> T {
        T::of(f64::from_bits(self.floors[point].load(Ordering::Relaxed)))
    }

    /// Offers `other` to the list of `point`, and raises the caller's copy of its `floor`.
    #[inline]
    fn offer(&self, (point, floor): (usize, &mut T), other: usize, closeness: T) {
        if closeness >= *floor && point != other {
            let mut list = self.lists[point].lock().unwrap_or_else(PoisonError::into_inner);
            Entry { closeness, index: other as u32 }.enter(&mut list);
            *floor = list[list.len() - 1].closeness;
            self.floors[point].store(floor.widen().to_bits(), Ordering::Relaxed);
        }
    }

    /// Offers each of the `queries` and each member of `cell` to one another.
    pub(super) fn compare(&self, cell: &Cell<T>, queries: &[u32]) {
        let stride = self.points.stride();
        let mut floors: Vec<T> = cell.members.iter().map(|&member| self.floor(member)).collect();
        floors.resize(cell.width(), T::infinity());
        let (mut gathered, mut bounds, mut buffer) = (Vec::new(), Vec::new(), Vec::new());
        for queries in queries.chunks(QUERIES) {
            gathered.clear();
            bounds.clear();
            for query in queries.iter().map(|&query| query as usize) {
                gathered.extend_from_slice(&self.points[query]);
                bounds.push((query, self.halves[query], self.floor(query)));
            }
            let rows = cell.products((&gathered, stride), &mut buffer).zip(&bounds);
            for (products, &(query, half, mut floor)) in rows {
                cell.scan(products, (half, floor), &mut floors, |place, closeness, own| {
                    self.offer((cell.members[place], own), query, closeness);
                    self.offer((query, &mut floor), cell.members[place], closeness);
                    floor
                });
            }
        }
    }
}
