//! The data as all methods hold it.

use std::{collections::HashMap, sync::Arc};

use core_linalg::{
    Error, MatRef, Missing, Real, Result, check,
    random::{Random, scramble},
    simd::{Padded, dot, rescale},
};
use rayon::prelude::*;

/// A sample a row.
pub(crate) type Rows = Padded<f64>;

/// Within this of 1, either way, no sum of squared distances leaves the range of `f64`.
const WIDEST_MAGNITUDE: f64 = 1e100;
/// The default limit for a method that forms a samples x samples matrix, which then takes 0.8 GB.
pub(crate) const MOST_DENSE: usize = 8192;
/// Unit vectors are compared on a grid of this many steps to the unit.
const DIRECTION_STEPS: f64 = 65_536.0;
/// Values that repay a thread of their own.
const VALUES_PER_THREAD: usize = 1 << 15;

/// A copy of data to be clustered.
pub(crate) fn checked<T: Real>(data: MatRef<'_, T>) -> Result<Rows> {
    let (rows, largest) = copy(data)?;
    if largest > 0.0 && largest < WIDEST_MAGNITUDE.recip() {
        return Err(out_of_range(largest));
    }
    Ok(rows)
}

/// A copy of new samples for a model of so many `features`.
pub(crate) fn unseen<T: Real>(data: MatRef<'_, T>, features: usize) -> Result<Rows> {
    check::size("the number of features", data.ncols(), features)?;
    Ok(copy(data)?.0)
}

fn copy<T: Real>(data: MatRef<'_, T>) -> Result<(Rows, f64)> {
    check::input(data, Missing::Reject)?;
    check::count("the number of samples", data.nrows(), 1 << 28)?;
    let rows = Rows::from_rows(data.nrows(), data.ncols(), |i, row| {
        row.iter_mut().zip(data.row(i).iter()).for_each(|(out, value)| *out = value.widen());
    });
    let largest = largest_magnitude(&rows);
    if largest > WIDEST_MAGNITUDE { Err(out_of_range(largest)) } else { Ok((rows, largest)) }
}

fn out_of_range(largest: f64) -> Error {
    Error::parameter("the largest magnitude in the data", largest, "0, or from 1e-100 to 1e100")
}

pub(crate) fn largest_magnitude(rows: &Rows) -> f64 {
    let of_run = |run: &[f64]| MatRef::from_column_major_slice(run, run.len(), 1).norm_max();
    rows.values().par_chunks(VALUES_PER_THREAD).map(of_run).reduce(|| 0.0, f64::max)
}

/// Checks a number of clusters, if there is one.
pub(crate) fn check_clusters(clusters: Option<usize>, samples: usize) -> Result<()> {
    clusters.map(|count| check::count("the number of clusters", count, samples)).transpose()?;
    Ok(())
}

/// The different samples, in order of first appearance. Copies would be one another's only
/// neighbours, and would write one another exactly.
#[derive(Clone, Debug)]
pub(crate) struct Samples {
    pub(crate) rows: Arc<Rows>,
    /// The row of each sample of the input.
    pub(crate) places: Vec<usize>,
}

impl Samples {
    pub(crate) fn distinct(rows: Rows) -> Self {
        let (kept, places) = first_appearances(&rows);
        Self::keeping(rows, &kept, places)
    }

    /// Multiples of one sample count as copies too.
    pub(crate) fn distinct_directions(rows: Rows) -> Self {
        let mut directions = unit_rows(&rows);
        for row in (0..rows.shape().0).map(|i| i * rows.stride()) {
            let row = &mut directions.values_mut()[row..][..rows.stride()];
            row.iter_mut().for_each(|value| *value = (*value * DIRECTION_STEPS).round());
            rescale(row, row.iter().find(|&&value| value != 0.0).map_or(1.0, |x| x.signum()));
        }
        let (kept, places) = first_appearances(&directions);
        Self::keeping(rows, &kept, places)
    }

    fn keeping(rows: Rows, kept: &[usize], places: Vec<usize>) -> Self {
        let rows = if kept.len() == places.len() { rows } else { select(&rows, kept) };
        Self { rows: Arc::new(rows), places }
    }

    pub(crate) fn count(&self) -> usize {
        self.rows.shape().0
    }
}

/// The rows that equal no earlier one, and each row's place among them.
fn first_appearances(rows: &Rows) -> (Vec<usize>, Vec<usize>) {
    // Adding zero makes −0 into 0.
    let term = |(at, value): (usize, &f64)| scramble((value + 0.0).to_bits() ^ at as u64);
    let hash = |i| rows[i].iter().enumerate().map(term).fold(0, u64::wrapping_add);
    let hashes = map_rows(rows, hash);
    let (mut seen, mut kept) = (HashMap::with_capacity(hashes.len()), Vec::new());
    let place = |(i, mut key): (usize, u64)| loop {
        let place = *seen.entry(key).or_insert_with(|| {
            kept.push(i);
            kept.len() - 1
        });
        if kept[place] == i || rows[kept[place]] == rows[i] {
            return place;
        }
        key = scramble(key);
    };
    let places = hashes.into_iter().enumerate().map(place).collect();
    (kept, places)
}

/// `value` of each row's index, on all threads if there is enough work.
pub(crate) fn map_rows<T: Real, R: Send>(
    rows: &Padded<T>,
    value: impl Fn(usize) -> R + Sync + Send,
) -> Vec<R> {
    let least = VALUES_PER_THREAD.div_ceil(rows.stride());
    (0..rows.shape().0).into_par_iter().with_min_len(least).map(value).collect()
}

pub(crate) fn select<T: Real>(rows: &Padded<T>, picked: &[usize]) -> Padded<T> {
    let features = rows.shape().1;
    Padded::from_rows(picked.len(), features, |i, row| {
        row.copy_from_slice(&rows[picked[i]][..features]);
    })
}

/// Up to `most` rising indices below `length`, at random.
pub(crate) fn draw(length: usize, most: usize, seed: u64) -> Vec<usize> {
    let mut picked = Random::new(seed).indices(length, most.min(length));
    picked.sort_unstable();
    picked
}

/// The rows at unit length. Zero rows stay zero.
pub(crate) fn unit_rows(rows: &Rows) -> Rows {
    let (count, features) = rows.shape();
    Rows::from_rows(count, features, |i, out| {
        let length = dot(&rows[i], &rows[i]).sqrt().max(f64::MIN_POSITIVE);
        out.iter_mut().zip(&rows[i]).for_each(|(out, value)| *out = value / length);
    })
}

/// A copy of `matrix` with each row times its `weight`.
pub(crate) fn weighted_rows(matrix: MatRef<'_, f64>, weight: impl Fn(usize) -> f64 + Sync) -> Rows {
    Rows::from_rows(matrix.nrows(), matrix.ncols(), |i, out| {
        let weight = weight(i);
        out.iter_mut().zip(matrix.row(i).iter()).for_each(|(out, value)| *out = weight * value);
    })
}

/// The mean of the `picked` rows, with its padding.
pub(crate) fn mean(rows: &Rows, picked: &[usize]) -> Vec<f64> {
    let mut sum = vec![0.0; rows.stride()];
    picked.iter().for_each(|&i| core_linalg::simd::add_multiple(&mut sum, 1.0, &rows[i]));
    rescale(&mut sum, (picked.len().max(1) as f64).recip());
    sum
}

/// The members of each label up to the highest.
pub(crate) fn groups(labels: &[usize]) -> Vec<Vec<usize>> {
    let mut groups = vec![Vec::new(); labels.iter().max().map_or(0, |highest| highest + 1)];
    labels.iter().enumerate().for_each(|(index, &label)| groups[label].push(index));
    groups
}

/// The first place of the largest value, or 0 if there is none.
pub(crate) fn place_of_largest(values: impl IntoIterator<Item = f64>) -> usize {
    let better = |best: (usize, f64), next: (usize, f64)| if next.1 > best.1 { next } else { best };
    values.into_iter().enumerate().fold((0, f64::NEG_INFINITY), better).0
}

/// The weight in which a running sum reaches `target`, and how much of it that takes.
pub(crate) fn locate(weights: impl Iterator<Item = f64>, mut target: f64) -> (usize, f64) {
    let mut found = (0, 0.0);
    for (at, weight) in weights.enumerate().filter(|(_, weight)| *weight > 0.0) {
        (found, target) = ((at, target), target - weight);
        if target < 0.0 {
            break;
        }
    }
    found
}
