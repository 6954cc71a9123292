//! A parallel loop that is cheap to compile.
//!
//! rayon's scheduler is generic, so each loop written with it compiles the scheduler again: for each
//! precision, in each crate that calls the method. Here it is compiled once.

use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

/// Calls `work` on each of the `items`, on all threads. The results are in the items' order. An item
/// should be worth some microseconds; a single one never starts the thread pool.
///
/// ```
/// let sums = core_linalg::parallel::map([1, 2, 3, 4, 5].chunks(2), |pair| pair.iter().sum::<i32>());
/// assert_eq!(sums, [3, 7, 5]);
/// ```
pub fn map<I: Send, R: Send>(
    items: impl IntoIterator<Item = I>,
    work: impl Fn(I) -> R + Sync,
) -> Vec<R> {
    let slots = Vec::from_iter(items.into_iter().map(|item| Mutex::new((Some(item), None))));
    for_each_index(slots.len(), &|index| {
        let mut slot = slots[index].lock().unwrap_or_else(PoisonError::into_inner);
        slot.1 = slot.0.take().map(&work);
    });
    slots.into_iter().filter_map(|slot| slot.into_inner().ok()?.1).collect()
}

#[inline(never)]
fn for_each_index(count: usize, work: &(dyn Fn(usize) + Sync)) {
    if count > 1 { (0..count).into_par_iter().for_each(work) } else { (0..count).for_each(work) }
}
