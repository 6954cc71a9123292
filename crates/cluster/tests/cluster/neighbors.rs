//! Neighbours against the distances of all pairs.

use cluster::{Mat, Neighborhoods, Neighbors, Search, planted};
use core_linalg::random::Random;
use proptest::prelude::*;

use crate::distance;

fn nearest(data: &Mat<f64>, sample: usize, count: usize) -> Vec<f64> {
    let others = (0..data.nrows()).filter(|&other| other != sample);
    let mut all = Vec::from_iter(others.map(|j| distance(data.as_ref(), sample, data.as_ref(), j)));
    all.sort_by(f64::total_cmp);
    all[..count.min(all.len())].to_vec()
}

/// The share of true neighbours that were found, over every `step`th sample.
fn recall(data: &Mat<f64>, found: &Neighborhoods, count: usize, step: usize) -> f64 {
    let (mut hits, mut total) = (0, 0);
    for sample in (0..data.nrows()).step_by(step) {
        let (truth, (others, distances)) = (nearest(data, sample, count), found.of(sample));
        for (&other, claimed) in others.iter().zip(distances) {
            let actual = distance(data.as_ref(), sample, data.as_ref(), other as usize);
            assert!((actual - claimed).abs() <= 1e-9 * actual && other as usize != sample);
            hits += usize::from(actual <= truth[truth.len() - 1] * (1.0 + 1e-12));
        }
        total += truth.len();
    }
    hits as f64 / total as f64
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(40))]

    /// Far groups and a large offset leave `f32` no digits for the distances within a group.
    #[test]
    fn exact_neighbours_are_exact(
        seed: u64, samples in 2..1500_usize, features in 1..40_usize, count in 1..20_usize, apart in 0..9
    ) {
        let mut random = Random::new(seed);
        let entry = |i: usize, _| 1e6 + (i % 3) as f64 * 10_f64.powi(apart) + random.normal();
        let data = Mat::from_fn(samples, features, entry);
        let found = Neighbors::new(count).search(Search::Exact).find(&data).unwrap();
        assert_eq!(recall(&data, &found, count, 7), 1.0);
    }
}

#[test]
fn approximate_neighbours_have_the_recall_that_they_state() {
    let (data, _) = planted::blobs(5, (4000, 16), 1.0, 0);
    let found = Neighbors::new(10).search(Search::Approximate { recall: 0.9 }).find(&data).unwrap();
    let actual = recall(&data, &found, 10, 100);
    assert!(actual >= 0.88 && (actual - found.recall().unwrap()).abs() < 0.04, "{actual}");
}
