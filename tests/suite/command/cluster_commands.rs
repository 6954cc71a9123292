use std::fs;

use cluster::{Mat, planted};
use matrix_io::{Reader, read_labels};
use serde_json::json;

use super::Scratch;

fn with_subspaces() -> (Scratch, Vec<usize>) {
    let (scratch, (data, truth)) =
        (Scratch::new(), planted::subspaces(3, 3, (40, 20), 1e-4, 0).unwrap());
    scratch.write("x.npy", &data);
    scratch.write("truth.npy", &Mat::from_fn(1, 120, |_, i| 5.0 - truth[i] as f64));
    (scratch, truth)
}

#[test]
fn cluster_counts_scores_and_applies() {
    let (scratch, truth) = with_subspaces();
    assert!(scratch.run("cluster x.npy --truth truth.npy --out out", 0).contains("chose"));
    let report = scratch.report();
    assert_eq!((&report["sizes"], &report["error"]), (&json!([40, 40, 40]), &json!(0.0)));
    assert!(scratch.path("out/affinity.png").exists());
    let header = fs::read(scratch.path("out/labels.npy")).unwrap();
    assert!(String::from_utf8_lossy(&header[..80]).contains("i8"));
    scratch.run("apply out/model.subspace x.npy --f32 --out new", 0);
    let labels = read_labels(&Reader::new(), scratch.path("new/labels.npy")).unwrap().values;
    assert!(labels.into_iter().eq(truth.into_iter().map(|label| label as i64)));
}

#[test]
fn every_subspace_method_finds_the_subspaces() {
    let (scratch, _) = with_subspaces();
    let by_dimension = ["shape", "ssc-omp", "ksubspaces", "ransac", "gpca"];
    let by_dimension = by_dimension.map(|method| format!("{method} --dimension 3"));
    let others =
        ["lrr", "ssc --published", "ensc --gamma 50", "lsr --neighbors 8"].map(String::from);
    for method in by_dimension.iter().chain(&others) {
        let rest = "--clusters 3 --truth truth.npy --out out --overwrite";
        scratch.run(&format!("cluster x.npy --method {method} {rest}"), 0);
        assert_eq!(scratch.report()["error"], 0.0, "{method}");
        assert_eq!(scratch.read("out/bases.npy").shape(), (9, 20));
    }
}

#[test]
fn a_given_affinity_is_cut() {
    let scratch = Scratch::new();
    scratch.write("w.npy", &Mat::from_fn(6, 6, |i, j| if i / 3 == j / 3 { 1.0 } else { 0.01 }));
    scratch.run("cluster w.npy --precomputed --method ncut --format csv --out out", 0);
    assert_eq!(fs::read_to_string(scratch.path("out/labels.csv")).unwrap(), "0\n0\n0\n1\n1\n1\n");
    assert_eq!(scratch.report()["tree"][1], json!({ "leaf": 0 }));
}

#[test]
fn cluster_names_what_is_wrong() {
    let (scratch, _) = with_subspaces();
    for (options, cause) in [
        ("--method kmeans", "needs --clusters"),
        ("--lambda 1", "takes no --lambda"),
        ("--clusters 121", "121"),
        ("--truth x.npy", "one row or column"),
        ("--precomputed", "columns of an affinity"),
    ] {
        let printed = scratch.run(&format!("cluster x.npy {options} --out out"), 1);
        assert!(printed.contains(cause), "{printed}");
    }
}

#[test]
fn segment_writes_labels_and_pictures() {
    let scratch = Scratch::new();
    let image = matrix_io::Raster::from_fn(40, 60, |_, x| if x < 25 { 0.2 } else { 0.7 });
    fs::write(scratch.path("a.png"), image.to_png().unwrap()).unwrap();
    for method in ["half-norm", "lsr", "ncut"] {
        scratch.run(&format!("segment a.png --method {method} --out out --overwrite"), 0);
        assert_eq!(scratch.read("out/labels.npy"), Mat::from_fn(40, 60, |_, x| f64::from(x >= 25)));
        assert_eq!(
            scratch.read("out/overlay.png").shape(),
            scratch.read("out/mean_colours.png").shape()
        );
    }
    fs::write(scratch.path("b.jpg"), "no image").unwrap();
    assert!(scratch.run("segment b.jpg --out other", 1).contains("b.jpg"));
}
