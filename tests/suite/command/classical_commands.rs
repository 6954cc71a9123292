use std::fs;

use classical::Mat;
use core_linalg::random::Random;
use matrix_io::{Reader, write_sound};

use super::Scratch;

/// Two classes, labelled −1 and 1, in `x.npy`, and a second view in `y.npy`.
fn with_classes() -> Scratch {
    let (scratch, mut random) = (Scratch::new(), Random::new(0));
    let x = Mat::from_fn(80, 5, |i, j| (i % 2 * (j + 3)) as f64 + random.uniform());
    scratch.write("y.npy", &Mat::from_fn(80, 2, |i, j| x[(i, j)] + random.uniform()));
    scratch.write("labels.npy", &Mat::from_fn(80, 1, |i, _| (i % 2 * 2) as f64 - 1.0));
    scratch.write("x.npy", &x);
    scratch
}

#[test]
fn each_model_gives_its_own_scores_again() {
    let scratch = with_classes();
    for (command, inputs, array) in [
        ("pca x.npy --components 2 --whiten", "x.npy", "scores"),
        ("pca x.npy --kernel polynomial --degree 2", "x.npy", "scores"),
        ("pca x.npy --kernel rbf --landmarks 20", "x.npy", "scores"),
        ("factor x.npy --components 2 --rotation promax", "x.npy", "scores"),
        ("ica x.npy y.npy --components 3", "x.npy y.npy", "sources"),
        ("ica y.npy --kernel rbf", "y.npy", "sources"),
        ("cca x.npy y.npy", "x.npy y.npy", "y_scores"),
        ("cca x.npy y.npy --kernel laplacian", "x.npy", "x_scores"),
        ("lda x.npy labels.npy", "x.npy", "scores"),
        ("lda x.npy labels.npy --kernel rbf", "x.npy --truth labels.npy", "labels"),
    ] {
        scratch.run(&format!("{command} --out out --overwrite"), 0);
        scratch.run(&format!("apply out/model.subspace {inputs} --out new --overwrite"), 0);
        let [first, again] =
            ["out", "new"].map(|folder| scratch.read(&format!("{folder}/{array}.npy")));
        assert!(first == again && first.nrows() == 80, "{command}");
    }
    assert_eq!(scratch.read("new/labels.npy"), scratch.read("labels.npy"));
}

#[test]
fn pca_writes_what_rebuilds_the_data_at_any_scale() {
    let scratch = with_classes();
    for scale in [1.0, 1e150, 1e-150] {
        let x = scratch.read("x.npy") * classical::faer::Scale(scale);
        scratch.write("scaled.npy", &x);
        scratch.run("pca scaled.npy --out out --overwrite", 0);
        let mean = Mat::<f64>::ones(80, 1) * scratch.read("out/mean.npy").transpose();
        assert!(
            (scratch.read("out/scores.npy") * scratch.read("out/components.npy") + mean - x)
                .norm_max()
                < 1e-10 * scale
        );
        assert_eq!(
            fs::read_to_string(scratch.path("out/scores.svg")).unwrap().matches("<circle").count(),
            80
        );
    }
}

#[test]
fn recordings_come_apart_as_recordings() {
    let scratch = Scratch::new();
    let tones =
        Mat::from_fn(4000, 2, |i, k| [(0.05 * i as f64).sin(), (i % 37) as f64 / 18.0 - 1.0][k]);
    for (name, weights) in [("a.wav", [1.0, 0.4]), ("b.WAV", [0.7, -0.6])] {
        let mixed =
            Mat::from_fn(4000, 1, |i, _| weights[0] * tones[(i, 0)] + weights[1] * tones[(i, 1)]);
        write_sound(scratch.path(name), mixed.as_ref(), 8000).unwrap();
    }
    assert!(scratch.run("ica a.wav b.WAV --out out", 0).contains("8000 Hz"));
    let sound = Reader::new().read::<f64>(scratch.path("out/sources/0.wav")).unwrap();
    assert!(
        (sound.matrix() - tones.subcols(0, 1)).norm_max() < 0.05
            && sound.sample_rate() == Some(8000)
    );
    assert!(scratch.run("ica a.wav x.npy --out other", 1).contains("has 60 samples"));
}
