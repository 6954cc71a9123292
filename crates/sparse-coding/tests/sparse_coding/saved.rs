//! Models of format version 1 open, and give what they gave.
//!
//! Each has the atoms (2, 0) and (3, 4). The learner's are fixed, and it has seen (6, 8).

use sparse_coding::{Coder, Dictionary, Encoder, Lasso, Mat, Omp, OnlineLearner};

use crate::rows;

fn path(kind: &str) -> String {
    format!("{}/tests/models/{kind}-1.subspace", env!("CARGO_MANIFEST_DIR"))
}

#[test]
fn each_kind_opens_whole() {
    let atoms: Mat<f64> = rows(&[&[2.0, 0.0], &[3.0, 4.0]]);
    assert_eq!(Dictionary::<f64>::load(path("dictionary")).unwrap().atoms(), atoms);

    let encoder = Encoder::<f64>::load(path("encoder")).unwrap();
    assert_eq!(encoder.dictionary().atoms(), atoms);
    assert_eq!(encoder.coder(), Coder::from(Lasso::new(0.5).ridge(0.25).non_negative(true)));

    let mut learner = OnlineLearner::<f64>::load(path("online-learner")).unwrap();
    assert!((learner.update(rows::<f64>(&[&[0.0, 1.0]])).unwrap() - 0.6).abs() < 1e-12);
    assert_eq!((learner.atoms(), learner.coder()), (atoms.as_ref(), Omp::new().sparsity(1).into()));
}
