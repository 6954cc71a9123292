//! Passes over a matrix in panels: runs of whole columns that are contiguous in memory.
//!
//! A pass does all its work on one panel while it is in cache. Panels depend on the shape alone,
//! so results do not depend on how threads share them. A single panel never starts the thread pool.

use std::ops::Range;

use faer::MatRef;
use rayon::prelude::*;

pub use crate::memory::{room_for, try_zeros, zeros};
use crate::{Real, parallel};

/// A few buffers of this many entries fit in a 1 MiB cache, and the work on one dwarfs the cost
/// of handing it to a thread.
const PANEL_ENTRIES: usize = 1 << 15;

/// The number of entries in a panel whose columns have `rows` entries.
pub fn length(rows: usize) -> usize {
    let rows = rows.max(1);
    rows * (PANEL_ENTRIES / rows).max(8)
}

/// The columns that hold `entries`, which must be whole columns of `rows` entries.
pub fn columns_of(entries: &Range<usize>, rows: usize) -> Range<usize> {
    entries.start / rows..entries.end / rows
}

/// Calls `visit` in parallel on each panel of the column-major `values`, with the panel's place
/// in them. The results are in panel order.
pub fn map<T: Send, R: Send>(
    values: &mut [T],
    rows: usize,
    visit: impl Fn(Range<usize>, &mut [T]) -> R + Sync,
) -> Vec<R> {
    let length = length(rows);
    let panels = (0..).step_by(length).zip(values.chunks_mut(length));
    parallel::map(panels, |(first, panel)| visit(first..first + panel.len(), panel))
}

/// Writes `convert` of the given entries of `matrix`, counted column by column, into `panel`.
pub fn read<T: Real, U>(
    matrix: MatRef<'_, T>,
    entries: Range<usize>,
    panel: &mut [U],
    convert: impl Fn(T) -> U,
) {
    /// Rows gathered together, so that each cache line of the panel is written at once.
    const BAND: usize = 16;

    let rows = matrix.nrows().max(1);
    let block = matrix.get(.., columns_of(&entries, rows));
    if let Some(block) = block.try_as_col_major() {
        for (column, out) in panel.chunks_exact_mut(rows).enumerate() {
            let values = block.col(column).as_slice();
            out.iter_mut().zip(values).for_each(|(out, &value)| *out = convert(value));
        }
        return;
    }
    for top in (0..rows).step_by(BAND) {
        let band = top..rows.min(top + BAND);
        for (column, out) in panel.chunks_exact_mut(rows).enumerate() {
            for (row, out) in band.clone().zip(&mut out[band.clone()]) {
                *out = convert(block[(row, column)]);
            }
        }
    }
}

/// Calls `visit` in parallel on `convert` of each panel of `matrix`. The results are in panel order.
pub fn scan<T: Real, U: Real, R: Send>(
    matrix: MatRef<'_, T>,
    convert: impl Fn(T) -> U + Sync,
    visit: impl Fn(Range<usize>, &mut [U]) -> R + Sync,
) -> Vec<R> {
    let visit_panel = |buffer: &mut Vec<U>, entries: Range<usize>| {
        buffer.resize(entries.len(), U::zero());
        read(matrix, entries.clone(), buffer, &convert);
        visit(entries, buffer)
    };
    ranges(matrix.nrows(), matrix.ncols()).map_init(Vec::new, visit_panel).collect()
}

/// The entries of each panel of a `rows` x `columns` matrix.
pub fn ranges(rows: usize, columns: usize) -> impl IndexedParallelIterator<Item = Range<usize>> {
    let (length, entries) = (length(rows), rows * columns);
    let range = move |index| index * length..entries.min((index + 1) * length);
    (0..entries.div_ceil(length)).into_par_iter().map(range)
}

/// A column-major copy of `matrix` with `convert` applied to each entry.
pub fn pack<T: Real, U: Real>(matrix: MatRef<'_, T>, convert: impl Fn(T) -> U + Sync) -> Vec<U> {
    let mut values = zeros(matrix.nrows() * matrix.ncols());
    map(&mut values, matrix.nrows(), |entries, panel| read(matrix, entries, panel, &convert));
    values
}

/// `values` rounded to `U`; free if `U` is `T`.
pub fn cast<T: Real, U: Real>(values: Vec<T>) -> Vec<U> {
    bytemuck::try_cast_vec(values).unwrap_or_else(|(_, values)| converted(&values))
}

/// A copy of `values` rounded to `U`.
pub fn converted<T: Real, U: Real>(values: &[T]) -> Vec<U> {
    let mut copy = zeros(values.len());
    map(&mut copy, 1, |entries, out| {
        out.iter_mut().zip(&values[entries]).for_each(|(out, value)| *out = U::of(value.widen()));
    });
    copy
}

/// Feeds all entries of `matrix`, in no particular order, to a few accumulators in parallel.
pub fn fold_entries<T: Real, A: Send>(
    matrix: MatRef<'_, T>,
    start: impl Fn() -> A + Sync,
    add: impl Fn(&mut A, &[T]) + Sync,
) -> Vec<A> {
    let across = matrix.row_stride().unsigned_abs() > matrix.col_stride().unsigned_abs();
    let matrix = if across { matrix.transpose() } else { matrix };
    let add_panel = |(mut total, mut buffer): (A, Vec<T>), entries: Range<usize>| {
        buffer.resize(entries.len(), T::zero());
        read(matrix, entries, &mut buffer, |value| value);
        add(&mut total, &buffer);
        (total, buffer)
    };
    let entries = matrix.nrows() * matrix.ncols();
    if entries <= PANEL_ENTRIES {
        return vec![add_panel((start(), Vec::new()), 0..entries).0];
    }
    let panels = ranges(matrix.nrows(), matrix.ncols());
    let share = panels.len().div_ceil(2 * rayon::current_num_threads());
    let totals = panels.with_min_len(share).fold(|| (start(), Vec::new()), add_panel);
    totals.map(|(total, _)| total).collect()
}
