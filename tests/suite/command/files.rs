//! Tables, streams, and what a failure leaves.

use std::fs;

use low_rank::Mat;

use super::Scratch;

const TABLE: &str = "Flowers\nname;<length>;=width;kind\n\
    =a;1,5;2;red\n<b>&;2;2,5;red\nc;1;3;red\nd;7;1;blue\ne;8,5;2;blue\nf;8;0;blue\n";

impl Scratch {
    fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn entries(&self, folder: &str) -> Vec<(String, Vec<u8>)> {
        let entry = |entry: std::io::Result<fs::DirEntry>| {
            let path = entry.unwrap().path();
            (path.display().to_string(), fs::read(path).unwrap())
        };
        let mut entries = Vec::from_iter(fs::read_dir(self.path(folder)).unwrap().map(entry));
        entries.sort();
        entries
    }
}

#[test]
fn the_names_of_a_table_reach_its_results_as_text() {
    let scratch = Scratch::new();
    fs::write(scratch.path("t.csv"), TABLE).unwrap();
    for blocks in ["", " --block-rows 4"] {
        let printed =
            scratch.run(&format!("pca t.csv --format csv --out out --overwrite{blocks}"), 0);
        assert!(
            printed.contains(
                "6 samples x 2 features (semicolon-separated, decimal commas, header on line 2"
            ) && printed.contains("left out: \"kind\""),
            "{printed}"
        );
        assert!(scratch.text("out/components.csv").starts_with("\"<length>\",\"'=width\"\n"));
        assert!(
            scratch
                .text("out/scores.csv")
                .starts_with("\"name\",\"scores 1\",\"scores 2\"\n\"'=a\",")
        );
        assert_eq!(scratch.read("out/scores.csv").shape(), (6, 2));
        assert!(scratch.text("out/scores.svg").contains("&lt;b&gt;&amp;"));
        assert!(scratch.text("out/features.svg").contains("&lt;length&gt;"));

        scratch.run(
            &format!(
                "lda t.csv t.csv --labels-var kind --format csv --out out --overwrite{blocks}"
            ),
            0,
        );
        assert!(
            scratch.text("out/labels.csv").ends_with("\"f\",\"blue\"\n")
                && scratch.report()["accuracy"] == 1.0
        );
    }
}

#[test]
fn a_column_of_labels_is_no_feature() {
    let scratch = Scratch::new();
    fs::write(scratch.path("t.csv"), TABLE.replace("red", "0").replace("blue", "1")).unwrap();
    scratch.run("lda t.csv t.csv --labels-var kind --out out", 0);
    assert_eq!(scratch.report()["shape"][1], 2);
}

#[test]
fn names_that_gainsay_the_order_are_refused() {
    let scratch = Scratch::new();
    let write = |name, text: &str| fs::write(scratch.path(name), text).unwrap();
    write("t.csv", TABLE);
    write("rows.csv", "name,y\nc,1\nd,0\n=a,1\n<b>&,0\ne,1\nf,0\n");
    write("columns.csv", "=width,<length>\n1,2\n");
    for command in ["cca t.csv rows.csv", "lda t.csv rows.csv", "lda t.csv rows.csv --block-rows 4"]
    {
        assert!(scratch.run(&format!("{command} --out out"), 1).contains("sample 1 is \"=a\""));
    }
    scratch.run("lda t.csv t.csv --labels-var kind --out fit", 0);
    assert!(
        scratch.run("apply fit/model.subspace columns.csv --out out", 1).contains("feature 1 is")
    );

    // Sorted, these classes would take the numbers of the others.
    write("new.csv", &TABLE.replace("red", "white").replace("blue", "red"));
    scratch.run("apply fit/model.subspace new.csv --truth new.csv --truth-var kind --out out", 0);
    assert_eq!(scratch.report()["accuracy"], 0.0);
}

#[test]
fn a_doubt_names_the_option_that_settles_it() {
    let scratch = Scratch::new();
    fs::write(scratch.path("t.csv"), "0,1,2\n0.5,3,4\n7,8,1\n").unwrap();
    let printed = scratch.run("inspect t.csv", 1);
    assert!(printed.contains("line 1, column 1") && printed.contains("--header yes"));
    let printed = scratch.run("inspect t.csv --header yes", 0);
    assert!(printed.contains("2 samples x 3 features") && printed.contains("from 0.5 to 8.0"));
}

#[test]
fn streams_give_the_results_of_whole_matrices() {
    let scratch = Scratch::new();
    let mut random = core_linalg::random::Random::new(1);
    let common = random.normal_matrix::<f64>(60, 2) * random.normal_matrix::<f64>(2, 7);
    scratch.write("a.npy", &(&common + random.normal_matrix::<f64>(60, 7) + Mat::full(60, 7, 1e3)));
    scratch.write("atoms.npy", &random.normal_matrix(9, 7));
    scratch.write("classes.npy", &Mat::from_fn(60, 1, |i, _| (i / 20) as f64));
    let b = common + random.normal_matrix::<f64>(60, 7);
    matrix_io::write_matrix(scratch.path("b.csv"), "", b.as_ref(), matrix_io::Format::Csv).unwrap();
    for (fit, streams, arrays) in [
        ("pca a.npy --components 3", true, "scores.npy components.npy variances.npy"),
        ("factor b.csv --components 2", true, "scores.npy loadings.npy"),
        ("cca a.npy b.csv", true, "x_scores.npy y_scores.npy correlations.npy"),
        ("lda a.npy classes.npy", true, "scores.npy labels.npy"),
        ("encode b.csv --dictionary atoms.npy --lasso 0.5", true, "codes.npz errors.npy"),
        ("learn b.csv --atoms 4 --sparsity 2", true, "codes.npz dictionary.npy"),
        ("ica b.csv --components 1", false, "sources.npy"),
        ("rpca x.npy", false, "low_rank.npy sparse.npy"),
        ("irpca x.npy", false, "low_rank.npy"),
        ("lrr b.csv", false, "left.npy right.npy outlier_scores.npy"),
        ("outliers b.csv", false, "low_rank.npy outlier_scores.npy"),
        ("complete b.csv --rank 2", false, "left.npy completed.npy"),
        ("cluster b.csv --clusters 2 --method kmeans", false, "labels.npy"),
    ] {
        scratch.run(&format!("{fit} --out model --overwrite"), 0);
        let apply = format!("apply model/model.subspace {}", fit.split(' ').nth(1).unwrap());
        for command in [fit, &apply].into_iter().skip(usize::from(!streams)) {
            scratch.run(&format!("{command} --out whole --overwrite"), 0);
            assert!(
                scratch
                    .run(&format!("{command} --out out --overwrite --block-rows 7"), 0)
                    .contains("60 samples")
            );
            for array in arrays.split(' ').take(if streams && command == apply { 1 } else { 3 }) {
                let [whole, streamed] =
                    ["whole", "out"].map(|folder| scratch.read(&format!("{folder}/{array}")));
                assert!((whole - streamed).norm_max() < 1e-6, "{array} of {command}");
            }
        }
    }
    assert!(
        scratch.run("rpca x.npy --out other --block-rows 7", 1).contains("all samples at once")
    );
    scratch.run("lrr b.csv --out model --overwrite", 0);
    scratch.run("apply model/model.subspace b.csv --out out --overwrite --block-rows 1", 0);
    let z = scratch.read("out/left.npy") * scratch.read("out/right.npy").transpose();
    let corrected = z * scratch.read("model/corrected.npy");
    assert!((corrected - scratch.read("out/corrected.npy")).norm_max() < 1e-8);
    scratch.write("short.npy", &b.subrows(0, 14).to_owned());
    assert!(
        scratch.run("cca a.npy short.npy --out other --block-rows 7", 1).contains("ends after 14")
    );
}

#[test]
fn a_fault_late_in_a_stream_leaves_the_earlier_results() {
    let scratch = Scratch::new();
    scratch.run("pca x.npy --out model", 0);
    scratch.run("apply model/model.subspace x.npy --out out", 0);
    let (before, mut holed) = (scratch.entries("out"), scratch.read("x.npy"));
    holed[(57, 3)] = f64::INFINITY;
    scratch.write("holed.npy", &holed);
    let printed =
        scratch.run("apply model/model.subspace holed.npy --out out --overwrite --block-rows 9", 1);
    assert!(printed.contains("row 57, column 3") && scratch.entries("out") == before, "{printed}");
}

#[test]
#[cfg(unix)]
fn a_full_disk_or_a_signal_leaves_the_earlier_results() {
    use std::{io::Write, process::Command};

    let scratch = Scratch::new();
    scratch.run("pca x.npy --out out", 0);
    let before = scratch.entries("out");
    let program = scratch.command("").get_program().to_owned();
    // Past this limit on a file's size, a write fails as on a full disk.
    let script = "trap '' XFSZ; ulimit -f 8; exec \"$0\" rpca x.npy --out out --overwrite";
    let full =
        Command::new("sh").args(["-c", script]).arg(program).current_dir(&scratch.folder).output();
    assert!(full.unwrap().status.code() == Some(1) && scratch.entries("out") == before);

    let mut long = std::io::BufWriter::new(fs::File::create(scratch.path("long.csv")).unwrap());
    (0..100_000).for_each(|i| writeln!(long, "{}{i}", "1,".repeat(39)).unwrap());
    drop(long);
    for (signal, status) in [("INT", Some(130)), ("KILL", None)] {
        let arguments = "apply out/model.subspace long.csv --out new --block-rows 1 --quiet";
        let mut child = scratch.command(arguments).spawn().unwrap();
        while fs::read_dir(scratch.path("new")).map_or(0, Iterator::count) == 0 {
            assert!(child.try_wait().unwrap().is_none());
        }
        Command::new("sh")
            .args(["-c", &format!("kill -{signal} {}", child.id())])
            .status()
            .unwrap();
        assert_eq!(child.wait().unwrap().code(), status);
        let left =
            fs::read_dir(scratch.path("new")).unwrap().map(|entry| entry.unwrap().file_name());
        let hidden =
            Vec::from_iter(left.map(|name| name.to_string_lossy().starts_with(".unfinished")));
        assert_eq!(hidden, if status.is_some() { vec![] } else { vec![true] });
    }
}

#[test]
fn inspect_checks_a_model() {
    let scratch = Scratch::new();
    scratch.run("pca x.npy --out out", 0);
    assert!(scratch.run("inspect out/model.subspace", 0).contains("\"pca\" in f64"));
    let mut bytes = fs::read(scratch.path("out/model.subspace")).unwrap();
    bytes[100] ^= 1;
    fs::write(scratch.path("out/model.subspace"), bytes).unwrap();
    assert!(scratch.run("inspect out/model.subspace", 1).contains("damaged"));
}
