use matrix_io::{Reader, Stored};

use crate::{assert_fails, read, read_stored, read_with, rows, triplets};

fn market(rest: &str) -> Vec<u8> {
    format!("%%MatrixMarket matrix {rest}").into_bytes()
}

#[test]
fn coordinates_are_sparse_and_mirrored_by_their_symmetry() {
    let cases: [(_, &[_]); 4] = [
        ("real general\n2 3 2\n2 3 -1.5e1\n1 1 0", &[(0, 0, 0.0), (1, 2, -15.0)]),
        ("integer symmetric\n2 2 2\n1 1 4\n2 1 5", &[(0, 0, 4.0), (0, 1, 5.0), (1, 0, 5.0)]),
        ("real skew-symmetric\n2 2 1\n2 1 5", &[(0, 1, -5.0), (1, 0, 5.0)]),
        ("pattern general\n2 2 1\n1 2", &[(0, 1, 1.0)]),
    ];
    for (rest, expected) in cases {
        let file = market(&format!("coordinate {rest}"));
        assert_eq!(triplets(&read_stored(&Reader::new(), "a.mtx", &file).unwrap()), expected);
    }
}

#[test]
fn arrays_are_dense_and_run_column_by_column() {
    for (rest, expected) in [
        ("general\n2 2\n1\n2\n3\n4\n", [[1.0, 3.0], [2.0, 4.0]]),
        ("symmetric\n2 2\n1\n2\n3\n", [[1.0, 2.0], [2.0, 3.0]]),
        ("skew-symmetric\n2 2\n2\n", [[0.0, -2.0], [2.0, 0.0]]),
    ] {
        let file = market(&format!("array real {rest}"));
        let stored = read_stored(&Reader::new(), "a.mtx", &file).unwrap();
        assert!(matches!(stored, Stored::Dense(data) if rows(&data) == expected), "{rest}");
    }
}

#[test]
fn the_tersest_array_is_not_taken_for_a_truncated_one() {
    let values = "\n1".repeat(100 * 99 / 2);
    let file = market(&format!("array integer skew-symmetric\n100 100{values}"));
    assert_eq!(read("a.mtx", &file).unwrap().matrix()[(98, 99)], -1.0);
}

#[test]
fn text_may_be_saved_in_other_ways() {
    let text =
        "%%MatrixMarket MATRIX Array Real General\r\n% by me\r\n\r\n 1\t2 \r\n+3\r\n.5\r\n\r\n";
    let marked = format!("\u{feff}{text}");
    let utf_16 = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin_1 = [text.as_bytes(), b"% caf\xe9"].concat();
    for bytes in [text.into(), marked.into_bytes(), utf_16, latin_1] {
        assert_eq!(rows(&read("a.mtx", &bytes).unwrap()), [[3.0, 0.5]]);
    }
}

#[test]
fn values_must_fit_the_scalar_type() {
    for rest in ["array real general\n1 1\n1e300", "coordinate real general\n1 1 1\n1 1 1e300"] {
        assert_fails(read_with::<f32>(&Reader::new(), "a.mtx", &market(rest)), "too large for f32");
    }
}

#[test]
fn unsupported_and_impossible_files_are_named() {
    for (rest, words) in [
        ("coordinate complex general\n1 1 1\n1 1 1 1", "\"complex\" files are not supported"),
        ("array pattern general\n1 1", "only coordinate pattern"),
        ("coordinate real\n1 1 0", "not a Matrix Market file"),
        ("coordinate real symmetric\n1 2 0", "the matrix is 1 x 2"),
        ("coordinate real general\n2 2", "line 2 is \"2 2\""),
        ("coordinate real general\n2 2 1\n0 1 5", "a row from 1 to 2"),
        ("coordinate real general\n2 2 1\n1 3 5", "a column from 1 to 2"),
        ("coordinate real general\n2 2 1\n1 1 2,5", "line 3 is \"1 1 2,5\""),
        ("coordinate pattern general\n2 2 1\n1 1 5", "line 3"),
        ("coordinate real general\n2 2 2\n1 1 5", "truncated"),
        ("coordinate real general\n2 2 1\n1 1 5\n2 2 5", "no more entries"),
        ("coordinate real symmetric\n2 2 2\n1 2 5\n2 1 5", "(counting from 1) is stored twice"),
        ("coordinate real general\n2 2 10000000000\n1 1 5", "claims more"),
        ("array real general\n10000000000 10000000000\n5", "claims more"),
        ("array real general\n0 10000000000", "is empty"),
    ] {
        assert_fails(read_stored(&Reader::new(), "a.mtx", &market(rest)), words);
    }
}
