//! Models of format version 1 open, and give what they gave.
//!
//! Each was fitted to two lines in the plane: the axes, from 1 to 20, the horizontal one first.

use cluster::ClusterModel;

use crate::points;

#[test]
fn each_rule_opens_whole() {
    let unseen = points(2, |i| [[0.5, 18.0], [18.0, 0.5]][i]);
    for rule in ["centres", "flats", "vote", "whitened-vote"] {
        let path =
            format!("{}/tests/models/clusters-{rule}-1.subspace", env!("CARGO_MANIFEST_DIR"));
        assert_eq!(ClusterModel::load(path).unwrap().predict(&unseen).unwrap(), [1, 0], "{rule}");
    }
}
