//! `lrr`, `irpca`, `outliers`, `complete` and `apply`.

use std::fs;

use low_rank::{Mat, planted::Union};
use serde_json::json;

use super::Scratch;

#[track_caller]
fn assert_close(found: Mat<f64>, expected: &Mat<f64>, tolerance: f64) {
    let error = (found - expected).norm_max();
    assert!(error <= tolerance, "off by {error:e}");
}

fn with_union(subspaces: usize) -> (Scratch, Mat<f64>) {
    let scratch = Scratch::new();
    let union = Union::new(subspaces, 2, 40).samples_each(90 / subspaces).outliers(3);
    let data = union.generate().unwrap().data;
    scratch.write("x.npy", &data);
    (scratch, data)
}

#[test]
fn lrr_writes_its_factors_and_its_model_scores_new_samples() {
    let (scratch, data) = with_union(3);
    assert!(
        scratch.run("lrr x.npy --out out", 0).contains("outliers (3), counting from 0: 90, 91, 92")
    );
    let z = scratch.read("out/left.npy") * scratch.read("out/right.npy").transpose();
    assert_close(z * &data + scratch.read("out/error.npy"), &data, 1e-6);
    assert!(scratch.read("out/outlier_scores.npy")[(92, 0)] > 0.8);
    let report = scratch.report();
    assert!(report["rank"] == 6 && report["settings"]["lambda"].is_f64() && report["gap"].is_f64());

    scratch.write("new.npy", &data.subrows(85, 6).to_owned());
    scratch.run("apply out/model.subspace new.npy --out new", 0);
    let scores = scratch.read("new/outlier_scores.npy");
    assert!(scores[(4, 0)] < 1e-6 && scores[(5, 0)] > 0.8);
    assert_eq!(scratch.read("new/right.npy").nrows(), 93);
}

#[test]
fn lrr_takes_a_dictionary_and_an_error_model() {
    let (scratch, data) = with_union(3);
    let atoms = data.subrows(0, 60).to_owned();
    scratch.write("atoms.npy", &atoms);
    scratch.run("lrr x.npy --dictionary atoms.npy --errors none --out out", 0);
    let z = scratch.read("out/left.npy") * scratch.read("out/right.npy").transpose();
    assert_close(z.subrows(0, 60) * &atoms, &atoms, 1e-9);
}

#[test]
fn outliers_and_its_model_name_the_same_samples() {
    let (scratch, _) = with_union(1);
    scratch.run("outliers x.npy --out first", 0);
    scratch.run("apply first/model.subspace x.npy --out out", 0);
    assert_eq!(scratch.report()["outliers"], json!([90, 91, 92]));
}

#[test]
fn a_model_gives_what_its_command_gave() {
    let scratch = Scratch::new();
    for (command, tolerance) in [("irpca", 0.0), ("irpca --f32", 0.0), ("rpca", 1e-5)] {
        scratch.run(&format!("{command} x.npy --out first --overwrite"), 0);
        scratch.run("apply first/model.subspace x.npy --out out --overwrite", 0);
        for array in ["low_rank", "sparse"] {
            let [again, first] =
                ["out", "first"].map(|folder| scratch.read(&format!("{folder}/{array}.npy")));
            assert_close(again, &first, tolerance);
        }
    }
}

#[test]
fn complete_fills_dense_input_and_names_a_hidden_row() {
    let scratch = Scratch::new();
    let table = |hide: bool| {
        Mat::from_fn(7, 6, |i, j| match (i, hide) {
            (6, true) => f64::NAN,
            (6, false) => 0.0,
            _ if hide && i == j => f64::NAN,
            _ => ((1 + i % 2) * (1 + j % 2)) as f64,
        })
    };
    scratch.write("x.npy", &table(true));
    assert!(scratch.run("complete x.npy --out out", 0).contains("undetermined rows (1)"));
    assert_close(scratch.read("out/completed.npy"), &table(false), 1e-4);
    assert_eq!(scratch.report()["undetermined_rows"], json!([6]));
}

#[test]
fn complete_predicts_sparse_input_and_its_model_folds_in_rows() {
    let scratch = Scratch::new();
    let banner = "%%MatrixMarket matrix coordinate real general";
    fs::write(scratch.path("x.mtx"), format!("{banner}\n2 2 3\n1 1 1\n1 2 2\n2 1 2\n")).unwrap();
    fs::write(scratch.path("new.mtx"), format!("{banner}\n2 2 2\n1 1 5\n2 1 7\n")).unwrap();
    scratch.write("at.npy", &Mat::ones(1, 2));
    scratch.run("complete x.mtx --rank 1 --at at.npy --out out", 0);
    assert_close(scratch.read("out/predicted.npy"), &Mat::full(1, 1, 4.0), 1e-4);
    assert!(!scratch.path("out/completed.npy").exists());
    scratch.run("apply out/model.subspace new.mtx --at at.npy --out new", 0);
    assert_close(scratch.read("new/predicted.npy"), &Mat::full(1, 1, 14.0), 1e-3);

    scratch.write("at.npy", &Mat::full(1, 2, 2.0));
    assert!(scratch.run("complete x.mtx --at at.npy --out bad", 1).contains("(2, 2) is outside"));
}

#[test]
fn what_does_not_fit_a_model_or_a_method_is_named() {
    let scratch = Scratch::new();
    scratch.run("irpca x.npy --out out", 0);
    scratch.write("nan.npy", &Mat::full(2, 40, f64::NAN));
    for (arguments, cause) in [
        ("apply out/model.subspace x.npy --transpose", "features is 60, but must be 40"),
        ("apply out/model.subspace x.npy --f32", "fitted in f64"),
        ("apply out/model.subspace x.npy --at x.npy", "--at needs"),
        ("apply x.npy x.npy", "not a Subspace model"),
        ("lrr nan.npy --missing", "takes no missing entries"),
    ] {
        assert!(scratch.run(&format!("{arguments} --out bad"), 1).contains(cause), "{arguments}");
    }
    assert!(!scratch.path("bad").exists());
}
