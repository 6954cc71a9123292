//! SciPy's and MATLAB's sparse matrices.

use matrix_io::{ErrorKind, Reader, Stored};
use zip::CompressionMethod;

use crate::build::{MatFile, npy, npz, scipy};
use crate::{assert_fails, read, read_stored, read_with, rows, triplets};

const ENTRIES: [(usize, usize, f64); 3] = [(0, 0, 4.0), (0, 2, 0.0), (1, 0, 5.0)];
const UINT8: u32 = 2;
const DOUBLE: u32 = 9;

fn coo(shape: &[i64], rows: &[i32], columns: &[i32]) -> Vec<u8> {
    scipy("coo", shape, &[("row", rows), ("col", columns)], &vec![1.0; rows.len()])
}

/// [`ENTRIES`] in a 2 x 3 matrix, out of order, in every layout.
fn samples() -> Vec<(&'static str, Vec<u8>)> {
    let archive = |layout, indices: &[(&str, &[i32])], values: [f64; 3]| {
        ("a.npz", scipy(layout, &[2, 3], indices, &values))
    };
    let mut samples = vec![
        archive("csr", &[("indptr", &[0, 2, 3]), ("indices", &[2, 0, 0])], [0.0, 4.0, 5.0]),
        archive("csc", &[("indptr", &[0, 2, 2, 3]), ("indices", &[1, 0, 0])], [5.0, 4.0, 0.0]),
        archive("coo", &[("row", &[1, 0, 0]), ("col", &[0, 2, 0])], [5.0, 0.0, 4.0]),
        archive("coo", &[("coords", &[1, 0, 0, 0, 2, 0])], [5.0, 0.0, 4.0]),
    ];
    // MATLAB may store spare room after the last entry.
    let (indices, values) = ((&[1, 0, 0, 0, 0][..], &[0, 2, 2, 3][..]), [5, 4, 0, 9, 9]);
    samples
        .extend(MatFile::every_encoding().map(|file| {
            ("a.mat", file.with_sparse("S", &[2, 3], indices, (UINT8, &values)).bytes)
        }));
    samples
}

#[test]
fn every_layout_gives_the_same_entries_and_keeps_stored_zeros() {
    for (name, bytes) in samples() {
        let stored = read_stored(&Reader::new(), name, &bytes).unwrap();
        assert_eq!((stored.shape(), triplets(&stored)), ((2, 3), ENTRIES.into()));
        assert!(stored.description().ends_with("sparse with 3 entries"));

        let flipped = read_stored(&Reader::new().transpose(true), name, &bytes).unwrap();
        assert_eq!(flipped.shape(), (3, 2));
        assert_eq!(triplets(&flipped), [(0, 0, 4.0), (0, 1, 5.0), (2, 0, 0.0)]);
    }
}

#[test]
fn a_plain_read_fills_in_zeros_within_the_limit() {
    for (name, bytes) in samples() {
        assert_eq!(rows(&read(name, &bytes).unwrap()), [[4.0, 0.0, 0.0], [5.0, 0.0, 0.0]]);
    }
    let vast = coo(&[100_000, 100_000], &[7], &[9]);
    assert_fails(read("a.npz", &vast), "80000000000 bytes, past the limit");
    assert_eq!(triplets(&read_stored(&Reader::new(), "a.npz", &vast).unwrap()), [(7, 9, 1.0)]);
}

#[test]
fn a_dense_file_stays_dense() {
    let file = npy("|u1", 'C', "(1, 2)", &[0, 2]);
    let stored = read_stored(&Reader::new().transpose(true), "a.npy", &file).unwrap();
    assert!(matches!(stored, Stored::Dense(data) if rows(&data) == [[0.0], [2.0]]));
}

#[test]
fn a_matrix_may_have_no_entries() {
    let mat = MatFile::new(false, true).with_sparse("S", &[2, 1], (&[], &[0, 0]), (DOUBLE, &[]));
    for (name, bytes) in [("a.npz", coo(&[2, 1], &[], &[])), ("a.mat", mat.bytes)] {
        assert_eq!(triplets(&read_stored(&Reader::new(), name, &bytes).unwrap()), []);
    }
}

#[test]
fn a_place_stored_twice_is_not_summed() {
    let file = coo(&[2, 3], &[1, 0, 1], &[2, 0, 2]);
    let error = read_stored(&Reader::new().transpose(true), "a.npz", &file).unwrap_err();
    assert!(matches!(error.kind(), ErrorKind::RepeatedEntry(_)), "{error}");
    assert_fails::<()>(Err(error), "row 1, column 2 (counting from 0) is stored twice");
    assert_fails(read("a.npz", &file), "stored twice");
}

#[test]
fn members_of_an_archive_may_have_any_real_type() {
    let members = [
        ("format", npy("<U3", 'C', "()", b"c\0\0\0o\0\0\0o\0\0\0")),
        ("shape", npy("|u1", 'C', "(2,)", &[2, 3])),
        ("row", npy(">i8", 'C', "(1,)", &1i64.to_be_bytes())),
        ("col", npy("<u2", 'C', "(1,)", &[2, 0])),
        ("data", npy("|b1", 'C', "(1,)", &[1])),
        ("_is_array", npy("|b1", 'C', "()", &[1])),
    ];
    let members = members.each_ref().map(|(name, bytes)| (*name, &bytes[..]));
    let file = npz(CompressionMethod::Stored, &members);
    let stored = read_stored(&Reader::new(), "a.npz", &file).unwrap();
    assert_eq!(triplets(&stored), [(1, 2, 1.0)]);
    assert_eq!(stored.description(), "SciPy coo, stored as bool, sparse with 1 entry");
    assert_fails(read_with::<f64>(&Reader::new().variable("data"), "a.npz", &file), "no named");
}

#[test]
fn unsupported_and_impossible_archives_are_named() {
    let csr = |starts| scipy("csr", &[2, 2], &[("indptr", starts), ("indices", &[0])], &[1.0]);
    for (file, words) in [
        (scipy("dia", &[2, 2], &[("offsets", &[0])], &[1.0]), "\"dia\" is not supported"),
        (scipy("bsr", &[2, 2], &[("indptr", &[0])], &[1.0]), "tocsr()"),
        (scipy("csr", &[2, 2], &[("indptr", &[0, 0, 0])], &[]), "no indices.npy"),
        (coo(&[2, 2, 2], &[0], &[0]), "only 2-D"),
        (coo(&[0, 2], &[], &[]), "is empty"),
        (coo(&[2, 2], &[2], &[0]), "outside its 2 x 2 matrix"),
        (coo(&[2, 2], &[-1], &[0]), "-1 as an index"),
        (coo(&[2, 2], &[0, 1], &[0]), "different numbers"),
        (coo(&[1 << 40, 2], &[0], &[0]), "past the limit"),
        (coo(&[1 << 29, 2], &[0], &[0]), "at most 268435456"),
        (csr(&[]), "starts of its rows"),
        (csr(&[0, 1]), "starts of its rows"),
        (csr(&[1, 1, 1]), "starts of its rows"),
        (csr(&[0, 2, 1]), "starts of its rows"),
        (csr(&[0, 1, i32::MAX]), "starts of its rows"),
    ] {
        assert_fails(read_stored(&Reader::new(), "a.npz", &file), words);
    }
}

#[test]
fn a_logical_variable_is_chosen_by_name_and_read_despite_its_tag() {
    let file = MatFile::new(false, true).with("gnd", MatFile::DOUBLE, &[2, 1], &[1, 2]);
    let file = file.with_sparse("mask", &[2, 1], (&[0, 1], &[0, 2]), (DOUBLE, &[1, 1]));
    assert_fails(read("a.mat", &file.bytes), "gnd (2 x 1), mask (2 x 1 sparse matrix)");
    let stored = read_stored(&Reader::new().variable("mask"), "a.mat", &file.bytes).unwrap();
    assert_eq!(triplets(&stored), [(0, 0, 1.0), (1, 0, 1.0)]);
    assert_eq!(stored.description(), "variable mask, stored as bool, sparse with 2 entries");
}
