//! Scores of cases worked by hand.

use cluster::scores::{ari, auc, error, nmi, purity};

#[test]
fn names_of_clusters_do_not_count() {
    let (truth, found) = ([0, 0, 1, 1, 2], [7, 7, usize::MAX, usize::MAX, 0]);
    assert_eq!(error(&truth, &found).unwrap(), 0.0);
    assert!((nmi(&truth, &found).unwrap() - 1.0).abs() < 1e-12);
    assert!((ari(&truth, &found).unwrap() - 1.0).abs() < 1e-12);
}

#[test]
fn a_split_cluster() {
    let (truth, found) = ([0, 0, 1, 1], [0, 0, 1, 2]);
    assert_eq!(error(&truth, &found).unwrap(), 0.25);
    // One bit is shared, of 1 and 1.5.
    assert!((nmi(&truth, &found).unwrap() - 0.8).abs() < 1e-12);
    assert!((ari(&truth, &found).unwrap() - 4.0 / 7.0).abs() < 1e-12);
}

#[test]
fn the_best_matching_is_not_the_greedy_one() {
    let (truth, found) = ([0, 0, 0, 0, 0, 1, 1], [0, 0, 0, 1, 1, 0, 0]);
    assert!((error(&truth, &found).unwrap() - 3.0 / 7.0).abs() < 1e-12);
    assert_eq!(purity(&truth, &found).unwrap(), 5.0 / 7.0);
}

#[test]
fn a_tie_counts_half() {
    assert_eq!(auc(&[false, false, true, true], &[0.1, 0.4, 0.4, 0.8]).unwrap(), 0.875);
    assert!(auc(&[true, true], &[0.0, 1.0]).is_err() && error(&[0], &[0, 1]).is_err());
}
