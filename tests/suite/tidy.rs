//! The invariants of docs/architecture.md that no lint checks.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

/// Each crate may depend on crates in earlier layers only.
const LAYERS: [&[&str]; 5] = [
    &["core-linalg"],
    &["classical", "low-rank", "matrix-io", "sparse-coding"],
    &["cluster"],
    &["segmentation"],
    &["subspace-cli"],
];
const METHOD_CRATES: [&str; 6] =
    ["classical", "cluster", "core-linalg", "low-rank", "segmentation", "sparse-coding"];
const LONGEST_FILE: usize = 400;

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// The names of all that a user's build of `package` compiles.
fn dependencies(package: &str) -> Vec<String> {
    let mut tree = Command::new(env!("CARGO"));
    tree.args([
        "tree",
        "--offline",
        "--edges",
        "normal,build",
        "--prefix",
        "none",
        "--package",
        package,
    ]);
    let output = tree.current_dir(root()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let lines = String::from_utf8(output.stdout).unwrap();
    lines.lines().skip(1).filter_map(|line| line.split(' ').next()).map(String::from).collect()
}

fn sources(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files = entries.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] });
    files.filter(|path| path.extension().is_some_and(|extension| extension == "rs")).collect()
}

#[test]
fn dependencies_point_down() {
    assert_eq!(
        fs::read_dir(root().join("crates")).unwrap().count(),
        LAYERS.concat().len(),
        "a crate has no layer"
    );
    for (level, layer) in LAYERS.iter().enumerate() {
        for package in *layer {
            let upward = dependencies(package)
                .into_iter()
                .find(|name| LAYERS[level..].concat().contains(&&**name));
            assert_eq!(upward, None, "in {package}");
        }
    }
}

#[test]
fn method_crates_need_no_c_and_no_front_end() {
    let unwanted = ["cc", "clap", "image", "indicatif", "plotters", "ureq", "matrix-io"];
    for package in METHOD_CRATES {
        assert_eq!(
            dependencies(package).into_iter().find(|name| unwanted.contains(&&**name)),
            None,
            "in {package}"
        );
    }
}

#[test]
fn only_the_model_file_touches_files_and_bincode() {
    for path in
        METHOD_CRATES.iter().flat_map(|name| sources(&root().join("crates").join(name).join("src")))
    {
        let text = fs::read_to_string(&path).unwrap();
        let touches = ["fs::", "env::", "bincode::"].iter().any(|word| text.contains(word));
        assert_eq!(touches, path.ends_with("model_file.rs"), "{}", path.display());
    }
}

#[test]
fn files_stay_short() {
    for path in ["benches", "crates", "tests", "xtask"]
        .iter()
        .flat_map(|folder| sources(&root().join(folder)))
    {
        assert!(
            fs::read_to_string(&path).unwrap().lines().count() <= LONGEST_FILE,
            "{}",
            path.display()
        );
    }
}
