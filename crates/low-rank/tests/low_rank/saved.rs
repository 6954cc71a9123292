//! Models of format version 1 open, and give what they gave.
//!
//! Each was fitted with default settings to (1, 2, 2) times 1, 2, −1 and 3.

use low_rank::{IrpcaModel, LrrModel, Mat, MatRef, OutlierModel};

fn path(kind: &str) -> String {
    format!("{}/tests/models/{kind}-1.subspace", env!("CARGO_MANIFEST_DIR"))
}

fn sample() -> Mat<f64> {
    Mat::from_fn(1, 3, |_, j| [9.0, 0.0, 0.0][j])
}

#[track_caller]
fn assert_row(found: MatRef<'_, f64>, expected: &[f64]) {
    assert!((found - MatRef::from_row_major_slice(expected, 1, expected.len())).norm_max() < 1e-9);
}

#[test]
fn irpca() {
    let model = IrpcaModel::load(path("irpca")).unwrap();
    assert_row(model.transform(sample()).unwrap().as_ref(), &[1.0, 2.0, 2.0]);
    assert!(model.report().converged() && (model.lambda() - 1.0 / 12_f64.sqrt()).abs() < 1e-12);
}

#[test]
fn lrr() {
    let found = LrrModel::load(path("lrr")).unwrap().transform(sample()).unwrap();
    assert_row((found.to_dense().unwrap() * 15.0).as_ref(), &[1.0, 2.0, -1.0, 3.0]);
    assert_row(found.error(), &[8.0, -2.0, -2.0]);
}

#[test]
fn outlier_pursuit() {
    let found = OutlierModel::load(path("outlier-pursuit")).unwrap().transform(sample()).unwrap();
    assert_row(found.low_rank(), &[1.0, 2.0, 2.0]);
    assert_eq!(found.outliers(), [0]);
}
