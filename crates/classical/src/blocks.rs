//! How work is cut into blocks for the cache and the threads.

use std::ops::Range;

use core_linalg::MatMut;

/// Multiply-adds that repay a thread of their own.
pub(crate) const WORK_PER_THREAD: usize = 1 << 22;

/// Halves a `range` down to at most `leaf`, works on the parts in parallel and joins their results.
/// The order is fixed, and a short range never wakes a thread.
pub(crate) fn fold<R: Send>(
    range: Range<usize>,
    leaf: usize,
    work: &(dyn Fn(Range<usize>) -> R + Sync),
    join: &(dyn Fn(R, R) -> R + Sync),
) -> R {
    if range.len() <= leaf.max(1) {
        return work(range);
    }
    let middle = range.start + range.len() / 2;
    let (low, high) = rayon::join(
        || fold(range.start..middle, leaf, work, join),
        || fold(middle..range.end, leaf, work, join),
    );
    join(low, high)
}

/// Hands blocks of at most `leaf` rows of `out` to `fill`, with the index of the first, in parallel.
pub(crate) fn for_blocks<T: Send>(
    out: MatMut<'_, T>,
    first: usize,
    leaf: usize,
    fill: &(dyn Fn(usize, MatMut<'_, T>) + Sync),
) {
    if out.nrows() <= leaf {
        return fill(first, out);
    }
    let middle = (out.nrows() / 2).next_multiple_of(leaf.min(16));
    let (top, bottom) = out.split_at_row_mut(middle);
    rayon::join(
        || for_blocks(top, first, leaf, fill),
        || for_blocks(bottom, first + middle, leaf, fill),
    );
}

/// `range` in about equal runs of at most `length`.
pub(crate) fn runs(range: Range<usize>, length: usize) -> impl Iterator<Item = Range<usize>> {
    let length = range.len().div_ceil(range.len().div_ceil(length).max(1)).max(1);
    range.clone().step_by(length).map(move |first| first..range.end.min(first + length))
}

/// Samples whose features fit in the second-level cache, but enough for an efficient product.
pub(crate) fn block_samples(features: usize) -> usize {
    ((1 << 15) / features).max(256)
}
