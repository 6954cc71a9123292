use matrix_io::{ErrorKind, Reader};

use crate::build::MatFile;
use crate::{assert_fails, read, read_with, rows};

#[test]
fn the_one_matrix_beside_scalars_needs_no_name() {
    for file in MatFile::every_encoding() {
        let file = file.with("m", MatFile::DOUBLE, &[1, 1], &[2]);
        let file = file.with("samples", MatFile::DOUBLE, &[2, 3], &[1, 4, 2, 5, 3, 600]);
        let data = read("a.mat", &file.bytes).unwrap();
        assert_eq!(rows(&data), [[1.0, 2.0, 3.0], [4.0, 5.0, 600.0]]);
        assert_eq!(data.description(), "variable samples, stored as uint16");
    }
}

#[test]
fn other_kinds_of_variable_fail_only_when_asked_for() {
    for file in MatFile::every_encoding() {
        let file = file
            .with("c", MatFile::CELL, &[1, 2], &[])
            .with("t", MatFile::STRUCT, &[1, 1], &[])
            .with("mask", MatFile::LOGICAL, &[2, 2], &[1, 0, 1, 1])
            .with("s", MatFile::SPARSE | MatFile::COMPLEX_FLAG, &[3, 3], &[])
            .with("z", MatFile::COMPLEX, &[1, 2], &[1, 2]);
        assert_eq!(rows(&read("a.mat", &file.bytes).unwrap()), [[1.0, 1.0], [0.0, 1.0]]);
        for (name, words) in [("c", "cell"), ("t", "struct"), ("s", "complex"), ("z", "complex")] {
            let reader = Reader::new().variable(name);
            assert_fails(read_with::<f64>(&reader, "a.mat", &file.bytes), words);
        }
    }
}

#[test]
fn labels_are_never_taken_for_the_data() {
    for class in [MatFile::DOUBLE, MatFile::SPARSE] {
        let file = MatFile::new(false, true).with("fea", class, &[2, 2], &[1, 2, 3, 4]);
        let file = file.with("gnd", MatFile::DOUBLE, &[2, 1], &[1, 2]);
        let error = read("a.mat", &file.bytes).unwrap_err();
        assert!(matches!(error.kind(), ErrorKind::SeveralArrays { .. }), "{error}");
    }
}

#[test]
fn impossible_and_unsupported_files_are_named() {
    let with_shape =
        |shape| MatFile::new(false, true).with("X", MatFile::DOUBLE, shape, &[0; 8]).bytes;
    assert_fails(read("a.mat", &with_shape(&[2, 2, 2])), "only 2-D");
    assert_fails(read("a.mat", &with_shape(&[1 << 30, 1 << 30])), "does not match");
    let limited = Reader::new().expansion_limit(63);
    assert_fails(read_with::<f64>(&limited, "a.mat", &with_shape(&[2, 4])), "past the limit");

    let mut header = MatFile::new(false, false).bytes;
    assert_fails(read("a.mat", &header), "no arrays");
    header[125] = 2;
    assert_fails(read("a.mat", &header), "damaged");
}

#[test]
fn cells_and_structs_are_entered_by_name_in_both_versions() {
    let old = MatFile::every_encoding().map(|file| file.with_trials().bytes);
    for bytes in old.iter().chain([&crate::build::trials_in_hdf5()]) {
        let at = |path: &str| read_with::<f64>(&Reader::new().variable(path), "a.mat", bytes);
        assert_eq!(rows(&at("trials{1}").unwrap()), [[7.0]]);
        assert_eq!(rows(&at("trials{2}.x").unwrap()), [[1.0, 3.0, 5.0], [2.0, 4.0, 6.0]]);
        assert_fails(at("trials"), "name one inside");
        assert_fails(at("trials{2}"), "has the fields w, x");
        assert_fails(at("trials{3}"), "there is no variable trials{3}");
        assert_fails(at("trials{1}.x"), "there is no variable");
    }
    let limited = Reader::new().variable("trials{2}.x").expansion_limit(47);
    assert_fails(
        read_with::<f64>(&limited, "a.mat", &crate::build::trials_in_hdf5()),
        "past the limit",
    );
}
