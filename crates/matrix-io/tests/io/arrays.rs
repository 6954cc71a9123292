//! Arrays with any number of axes, and pairs.

use matrix_io::{ErrorKind, Reader, read_pairs};

use crate::build::{MatFile, doubles, npy};
use crate::{assert_fails, with_file};

#[test]
fn an_array_is_indexed_alike_in_every_order() {
    let mat = MatFile::new(false, true).with("x", MatFile::DOUBLE, &[2, 1, 3], &[1, 4, 2, 5, 3, 6]);
    for (name, bytes) in [
        ("a.mat", mat.bytes),
        ("a.npy", npy("|u1", 'C', "(2, 1, 3)", &[1, 2, 3, 4, 5, 6])),
        ("a.npy", npy("|u1", 'F', "(2, 1, 3)", &[1, 4, 2, 5, 3, 6])),
    ] {
        let [array, reversed] = [false, true].map(|transpose| {
            let reader = Reader::new().transpose(transpose);
            with_file(name, &bytes, |path| reader.read_array::<f64>(path)).unwrap()
        });
        assert_eq!([array.shape(), reversed.shape()], [[2, 1, 3], [3, 1, 2]]);
        assert_eq!([array[[0, 0, 2]], array[[1, 0, 0]]], [3.0, 4.0]);
        assert_eq!([reversed[[2, 0, 0]], reversed[[0, 0, 1]]], [3.0, 4.0]);
        assert_eq!([array.get(&[0, 1, 0]), array.get(&[0, 0])], [None, None]);
    }
}

#[test]
fn an_array_may_have_more_axes_than_frames_do() {
    let file = npy("|u1", 'C', "(1, 2, 1, 2)", &[1, 2, 3, 4]);
    let array = with_file("a.npy", &file, |path| Reader::new().read_array::<f32>(path)).unwrap();
    assert_eq!(array[[0, 1, 0, 0]], 3.0);
}

#[test]
fn pairs_are_exact_beyond_single_precision() {
    let file = npy("<f8", 'F', "(2, 2)", &doubles(&[0.0, 16_777_217.0, 5.0, 6.0]));
    let pairs = with_file("a.npy", &file, |path| read_pairs(path)).unwrap();
    assert_eq!(pairs, [(0, 5), (16_777_217, 6)]);
}

#[test]
fn what_is_not_pairs_is_named() {
    for (shape, last, words) in [
        ("(2, 2)", -1.0, "pair 1 (counting from 0) has -1.0"),
        ("(2, 2)", 2.5, "has 2.5"),
        ("(2, 2)", f64::NAN, "has NaN"),
        ("(2, 2)", 1e30, "has 1e30"),
        ("(1, 4)", 3.0, "the shape is 1 x 4"),
        ("(4,)", 3.0, "must be n x 2"),
        ("(2, 1, 2)", 3.0, "the shape is 2 x 1 x 2"),
    ] {
        let file = npy("<f8", 'C', shape, &doubles(&[0.0, 1.0, 2.0, last]));
        let error = with_file("a.npy", &file, |path| read_pairs(path)).unwrap_err();
        assert!(matches!(error.kind(), ErrorKind::NotPairs(_)), "{error}");
        assert_fails::<()>(Err(error), words);
    }
    let sparse = b"%%MatrixMarket matrix coordinate real general\n2 2 0\n";
    assert_fails(with_file("a.mtx", sparse, |path| read_pairs(path)), "dense array is needed");
}
