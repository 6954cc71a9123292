//! The `subspace` command, run as a user runs it.

mod classical_commands;
mod cluster_commands;
mod coding_commands;
mod files;
mod help;
mod low_rank_commands;

use std::{
    fs,
    path::PathBuf,
    process::{Command, Output},
};

use low_rank::{Mat, Subspace, planted::Planted};
use matrix_io::{Format, Raster, Reader, write_matrix};
use serde_json::{Value, json};
use tempfile::TempDir;

/// A folder to work in, holding a planted 60 x 40 matrix of rank 2 as `x.npy`.
struct Scratch {
    folder: TempDir,
    low_rank: Mat<f64>,
}

impl Scratch {
    fn new() -> Self {
        let problem = Planted::new(60, 40, 2).corrupted(0.03).generate().unwrap();
        let scratch = Self { folder: tempfile::tempdir().unwrap(), low_rank: problem.low_rank };
        scratch.write("x.npy", &problem.data);
        scratch
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn write(&self, name: &str, matrix: &Mat<f64>) {
        write_matrix(self.path(name), "x", matrix.as_ref(), Format::Npy).unwrap();
    }

    fn read(&self, name: &str) -> Mat<f64> {
        Reader::new().read::<f64>(self.path(name)).unwrap().matrix().to_owned()
    }

    fn report(&self) -> Value {
        serde_json::from_slice(&fs::read(self.path("out/report.json")).unwrap()).unwrap()
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_subspace-under-test"));
        command.args(arguments.split(' ')).current_dir(&self.folder);
        command
    }

    /// Checks the exit status, and returns all that was printed.
    #[track_caller]
    fn run(&self, arguments: &str, status: i32) -> String {
        let Output { status: found, stdout, stderr } = self.command(arguments).output().unwrap();
        let printed = String::from_utf8([stdout, stderr].concat()).unwrap();
        assert_eq!(found.code(), Some(status), "{printed}");
        printed
    }
}

#[test]
fn rpca_writes_its_arrays_model_and_report() {
    let scratch = Scratch::new();
    assert!(scratch.run("rpca x.npy --out out", 0).contains("converged in"));
    let (low_rank, sparse) = (scratch.read("out/low_rank.npy"), scratch.read("out/sparse.npy"));
    assert!((&low_rank - &scratch.low_rank).norm_max() < 1e-7);
    assert!((low_rank + sparse - scratch.read("x.npy")).norm_max() < 1e-7);
    assert_eq!(
        Subspace::<f64>::load(scratch.path("out/model.subspace")).unwrap().components().shape(),
        (2, 40)
    );

    let report = scratch.report();
    for (name, value) in [
        ("method", json!("rpca")),
        ("stop", json!("converged")),
        ("shape", json!([60, 40])),
        ("rank", json!(2)),
    ] {
        assert_eq!(report[name], value);
    }
    assert!(
        ["seconds", "iterations", "objective", "gap"].iter().all(|name| report[name].is_number())
    );
    assert!((report["settings"]["lambda"].as_f64().unwrap() - 60_f64.sqrt().recip()).abs() < 1e-15);
}

#[test]
fn options_reach_the_library() {
    let scratch = Scratch::new();
    assert_eq!(
        scratch.run(
            "rpca x.npy --out out --transpose --f32 --rank 2 --threads 1 --format mat --quiet",
            0
        ),
        ""
    );
    assert!((scratch.read("out/low_rank.mat") - scratch.low_rank.transpose()).norm_max() < 1e-5);
    assert!(
        Subspace::<f32>::load(scratch.path("out/model.subspace")).is_ok()
            && scratch.report().get("gap").is_none()
    );

    scratch.run("rpca x.npy --out out --overwrite --solver inexact-alm --max-iterations 3", 0);
    let report = scratch.report();
    assert_eq!((&report["stop"], &report["iterations"]), (&json!("iteration_limit"), &json!(3)));
    assert_eq!(report["settings"]["solver"], "inexact-alm");
}

#[test]
fn frames_give_background_and_foreground_pictures() {
    let scratch = Scratch::new();
    fs::create_dir(scratch.path("frames")).unwrap();
    let wall = |i: usize, j: usize| (100 + 3 * i + j) as f64;
    for frame in 0..20 {
        let grey = |i, j| if (i, j) == (frame % 12, frame) { 0.0 } else { wall(i, j) / 255.0 };
        Raster::from_fn(12, 20, grey).save(scratch.path(&format!("frames/f{frame}.png"))).unwrap();
    }
    scratch.run("rpca frames --out out", 0);
    assert_eq!(scratch.read("out/background/f10.png"), Mat::from_fn(12, 20, wall));
    assert_eq!(
        scratch.read("out/foreground/f10.png"),
        Mat::from_fn(12, 20, |i, j| wall(i, j) * f64::from((i, j) == (10, 10)))
    );
}

#[test]
fn earlier_results_are_replaced_only_on_request_and_other_files_never() {
    let scratch = Scratch::new();
    fs::create_dir(scratch.path("out")).unwrap();
    fs::write(scratch.path("out/sparse.npy"), "mine").unwrap();
    assert!(scratch.run("rpca x.npy --out out", 1).contains("sparse.npy exists; pass --overwrite"));
    scratch.run("rpca x.npy --out out --format csv", 0);
    assert!(scratch.run("rpca x.npy --out out --format mat", 1).contains("--overwrite"));

    let before = scratch.report();
    scratch.run("rpca x.npy --out out --overwrite --rank 99", 1);
    assert_eq!(scratch.report(), before);

    scratch.run("rpca x.npy --out out --overwrite --format mat", 0);
    let mut left: Vec<_> = fs::read_dir(scratch.path("out"))
        .unwrap()
        .map(|entry| entry.unwrap().file_name())
        .collect();
    left.sort();
    assert_eq!(left, ["low_rank.mat", "model.subspace", "report.json", "sparse.mat", "sparse.npy"]);
    assert_eq!(fs::read(scratch.path("out/sparse.npy")).unwrap(), b"mine");
}

#[test]
fn the_input_is_never_replaced() {
    let scratch = Scratch::new();
    scratch.run("rpca x.npy --out out", 0);
    let sparse = scratch.read("out/sparse.npy");
    for format in ["npy", "mat"] {
        let printed =
            scratch.run(&format!("rpca out/sparse.npy --out out --overwrite --format {format}"), 1);
        assert!(printed.contains("is the input") && scratch.read("out/sparse.npy") == sparse);
    }
    fs::create_dir(scratch.path("foreground")).unwrap();
    Raster::from_fn(2, 2, |_, _| 1.0).save(scratch.path("foreground/a.png")).unwrap();
    assert!(scratch.run("rpca foreground --out . --overwrite", 1).contains("is the input"));
}

#[test]
fn bad_input_names_its_cause_and_leaves_nothing() {
    let scratch = Scratch::new();
    let mut holed = scratch.read("x.npy");
    holed[(4, 7)] = f64::NAN;
    scratch.write("holed.npy", &holed);
    for (arguments, status, cause) in [
        (
            "rpca holed.npy --out out",
            1,
            "row 4, column 7 (counting from 0) is NaN\nhint: if NaN marks a missing entry, pass --missing",
        ),
        ("rpca absent.npy --out out", 1, "absent.npy"),
        ("rpca x.npy --out out --lambda -2", 1, "lambda is -2.0"),
        ("rpca x.npy --out x.npy/out", 1, "cannot write to x.npy/out"),
        ("rpca x.npy", 2, "--out"),
        ("rpca x.npy --out out --threads 0", 2, "--threads"),
    ] {
        let printed = scratch.run(arguments, status);
        assert!(printed.contains(cause) && !scratch.path("out").exists(), "{printed}");
    }
    scratch.run("rpca holed.npy --out out --missing", 0);
    assert!((scratch.read("out/low_rank.npy") - &scratch.low_rank).norm_max() < 1e-6);
}

#[test]
fn no_convergence_is_an_error_that_keeps_the_last_iterate() {
    let scratch = Scratch::new();
    let printed = scratch.run("rpca x.npy --out out --solver adm --tolerance 1e-300", 1);
    assert!(printed.contains("did not converge") && scratch.report()["stop"] == "iteration_limit");
    assert!((scratch.read("out/low_rank.npy") - &scratch.low_rank).norm_max() < 1e-7);
}

#[test]
#[cfg(unix)]
fn ctrl_c_writes_the_last_iterate_and_says_so() {
    use std::{io::BufRead, process::Stdio};

    let scratch = Scratch::new();
    let mut command = scratch.command(
        "rpca x.npy --out out --verbose --solver adm --tolerance 1e-300 --max-iterations 100000",
    );
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    // The log fills the pipe long before the fit ends, so the signal cannot come too late.
    let mut log = std::io::BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(log.any(|line| line.contains("iteration")));
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    assert!(log.last().unwrap().starts_with("interrupted"));
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert_eq!(scratch.report()["stop"], "cancelled");
    assert_eq!(scratch.read("out/low_rank.npy").shape(), (60, 40));
}
