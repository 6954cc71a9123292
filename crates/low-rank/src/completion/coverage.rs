//! The rows and columns that the known entries leave open.

use core_linalg::{DisjointSets, Sparse};

use super::known::counts;

/// The columns with fewer than `fewest` entries, and those that no chain of rows links to the
/// largest group of columns. Nothing determines the entries between two groups.
pub(super) fn undetermined_columns(
    rows: &Sparse<f64>,
    columns: &Sparse<f64>,
    fewest: usize,
) -> Vec<usize> {
    let counts: Vec<usize> = counts(columns).collect();
    let groups = linked_groups(rows, counts.iter().filter(|&&count| count > 0).count());
    let mut sizes = vec![0; counts.len()];
    groups.iter().zip(&counts).for_each(|(&group, count)| sizes[group] += count);
    let largest = (0..sizes.len()).rev().max_by_key(|&group| sizes[group]);
    (0..counts.len())
        .filter(|&column| counts[column] < fewest || Some(groups[column]) != largest)
        .collect()
}

/// The rows with fewer than `fewest` entries outside the sorted `open_columns`.
pub(super) fn undetermined_rows(
    rows: &Sparse<f64>,
    open_columns: &[usize],
    fewest: usize,
) -> Vec<usize> {
    let is_settled = |&&column: &&u32| open_columns.binary_search(&(column as usize)).is_err();
    let is_undetermined =
        |&row: &usize| rows.row(row).0.iter().filter(is_settled).take(fewest).count() < fewest;
    (0..rows.shape().0).filter(is_undetermined).collect()
}

/// For each column, the first that rows link it to. `used` columns have an entry.
fn linked_groups(rows: &Sparse<f64>, used: usize) -> Vec<usize> {
    let (mut sets, mut groups) = (DisjointSets::new(rows.shape().1), used);
    for pair in (0..rows.shape().0).flat_map(|row| rows.row(row).0.windows(2)) {
        groups -= usize::from(sets.join(pair[0], pair[1]));
        if groups == 1 {
            break;
        }
    }
    sets.into_lowest().into_iter().map(|column| column as usize).collect()
}
