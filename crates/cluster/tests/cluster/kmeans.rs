//! k-means against its fixed-point conditions.

use cluster::{KMeans, Mat, planted};
use proptest::prelude::*;

use crate::{distance, points, runs};

proptest! {
    #![proptest_config(ProptestConfig::with_cases(30))]

    #[test]
    fn centres_are_means_and_samples_have_the_nearest(
        seed: u64, each in 4..600_usize, features in 1..40_usize, count in 1..12_usize
    ) {
        let (data, _) = planted::blobs::<f64>(3, (each, features), 1.0, seed);
        let found = KMeans::new(count).tolerance(1e-14).starts(2).seed(seed).fit(&data).unwrap();
        let (centres, mut inertia) = (found.centers().unwrap(), 0.0);
        for (label, members) in found.members().iter().enumerate() {
            let mean = |_, j| members.iter().map(|&i| data[(i, j)] / members.len() as f64).sum();
            assert!(distance(Mat::from_fn(1, features, mean).as_ref(), 0, centres, label) < 1e-9);
            for &i in members {
                let own = distance(data.as_ref(), i, centres, label);
                assert!((0..count).all(|other| own <= distance(data.as_ref(), i, centres, other)));
                inertia += own * own;
            }
        }
        assert!((found.report().objective.unwrap() - inertia).abs() <= 1e-9 * inertia);
        assert_eq!(found.predict(&data).unwrap(), found.labels());
    }
}

#[test]
fn near_groups_are_resolved_beside_a_far_one() {
    let data = points(60, |i| [[0.0, 1.0, 1e9][i / 20], 1e-3 * (i % 20) as f64]);
    assert_eq!(KMeans::new(3).fit(&data).unwrap().labels(), runs(3, 20));
}
