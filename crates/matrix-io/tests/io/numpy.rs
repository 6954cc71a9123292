use matrix_io::{ErrorKind, Reader};
use zip::CompressionMethod;

use crate::build::{doubles, npy, npz};
use crate::{assert_fails, read, read_with, rows};

#[test]
fn every_real_type_is_read_in_both_byte_orders() {
    let cases: [(&str, &[u8], f64); 12] = [
        ("b1", &[1], 1.0),
        ("i1", &(-3i8).to_le_bytes(), -3.0),
        ("u1", &[200], 200.0),
        ("i2", &(-300i16).to_le_bytes(), -300.0),
        ("u2", &60_000u16.to_le_bytes(), 6e4),
        ("i4", &(-70_000i32).to_le_bytes(), -7e4),
        ("u4", &4_000_000_000u32.to_le_bytes(), 4e9),
        ("i8", &(-5_000_000_000i64).to_le_bytes(), -5e9),
        ("u8", &10u64.pow(19).to_le_bytes(), 1e19),
        ("f2", &[0x00, 0x3e], 1.5),
        ("f4", &0.25f32.to_le_bytes(), 0.25),
        ("f8", &0.1f64.to_le_bytes(), 0.1),
    ];
    for (code, little, value) in cases {
        let big: Vec<u8> = little.iter().rev().copied().collect();
        for (mark, bytes) in [('<', little), ('>', &big)] {
            let file = npy(&format!("{mark}{code}"), 'C', "()", bytes);
            assert_eq!(rows(&read("a.NPY", &file).unwrap()), [[value]], "{mark}{code}");
        }
    }
}

#[test]
fn the_order_in_the_file_is_kept() {
    let by_row = read("a.npy", &npy("|u1", 'C', "(2, 3)", &[1, 2, 3, 4, 5, 6])).unwrap();
    let by_column = read("a.npy", &npy("|u1", 'F', "(2, 3)", &[1, 4, 2, 5, 3, 6])).unwrap();
    assert_eq!(rows(&by_row), [[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]);
    assert_eq!(by_row.matrix(), by_column.matrix());
    assert_eq!((by_row.matrix().col_stride(), by_column.matrix().row_stride()), (1, 1));
}

#[test]
fn headers_may_be_spelled_in_other_ways() {
    let with_header = |text: &str| {
        let length = (text.len() as u32).to_le_bytes();
        read("a.npy", &[b"\x93NUMPY\x02\x00", &length[..], text.as_bytes(), &[1, 2]].concat())
    };
    let terse = "{\"shape\":(1L,2L,),\"fortran_order\":True,\"descr\":\"u1\"}\n";
    assert_eq!(rows(&with_header(terse).unwrap()), [[1.0, 2.0]]);
    let records = "{'descr': [('shape', '|u1')], 'fortran_order': False, 'shape': (2,), }\n";
    assert_fails(with_header(records), "structured");
}

#[test]
fn a_vector_is_one_column() {
    assert_eq!(rows(&read("a.npy", &npy("|u1", 'C', "(2,)", &[1, 2])).unwrap()), [[1.0], [2.0]]);
}

#[test]
fn a_stack_of_frames_has_its_pixels_row_by_row_in_either_order() {
    for (height, width) in [(3, 5), (4, 4), (1, 3), (6, 2)] {
        let (shape, count) = (format!("(2, {height}, {width})"), 2 * height * width);
        let by_row: Vec<u8> = (0..count).collect();
        let by_column: Vec<u8> = (0..count)
            .map(|i| (i % 2 * height + i / 2 % height) * width + i / 2 / height)
            .collect();
        let expected = read("a.npy", &npy("|u1", 'C', &shape, &by_row)).unwrap();
        let data = read("a.npy", &npy("|u1", 'F', &shape, &by_column)).unwrap();
        assert_eq!(data.matrix(), expected.matrix());
        let frames = data.frames().unwrap();
        assert_eq!((frames.height, frames.width), (height.into(), width.into()));
        assert_eq!(frames.white, f64::from(count - 1));
        assert_eq!(frames.names, ["0", "1"]);
    }
}

#[test]
fn transposed_frames_are_no_longer_frames() {
    let file = npy("|u1", 'C', "(2, 1, 3)", &[1, 2, 3, 4, 5, 6]);
    let data = read_with(&Reader::new().transpose(true), "a.npy", &file).unwrap();
    assert_eq!(rows(&data), [[1.0, 4.0], [2.0, 5.0], [3.0, 6.0]]);
    assert!(data.frames().is_none());
}

#[test]
fn only_finite_values_overflow() {
    let narrow = |values| {
        read_with::<f32>(&Reader::new(), "a.npy", &npy("<f8", 'C', "(2,)", &doubles(values)))
    };
    let data = narrow(&[f64::NAN, f64::INFINITY]).unwrap();
    assert!(data.matrix()[(0, 0)].is_nan() && data.matrix()[(1, 0)] == f32::INFINITY);
    assert_fails(narrow(&[1.0, -1e300]), "-1e300 is too large for f32");
    assert_fails(narrow(&[0.0, 1e-50]), "1e-50 is too small for f32");
    assert_eq!(narrow(&[1.0, 1e-50]).unwrap().matrix()[(1, 0)], 0.0);
}

#[test]
fn unsupported_and_impossible_arrays_are_named() {
    for (dtype, shape, words) in [
        ("<c16", "(1,)", "complex"),
        ("|O", "(1,)", "object"),
        ("<U3", "(1,)", "text"),
        ("<f8", "(1, 1, 2, 1)", "1 x 1 x 2 x 1"),
        ("<f8", "(0, 3)", "empty"),
        ("<f8", "(100000, 100000)", "claims more"),
        ("<f8", "(4294967296, 4294967296, 4294967296)", "claims more"),
        ("<f8", "(-1, 2)", "cannot be parsed"),
    ] {
        assert_fails(read("a.npy", &npy(dtype, 'C', shape, &[0; 16])), words);
    }
    assert_fails(read("a.npy", b"\x93NUMPY\x02\x00\xff\xff\xff\xff"), "header claims");
}

#[test]
fn an_archive_needs_a_name_only_for_several_arrays() {
    let (matrix, scalar) = (npy("|u1", 'C', "(1, 2)", &[1, 2]), npy("|u1", 'C', "()", &[7]));
    for method in [CompressionMethod::Stored, CompressionMethod::Deflated] {
        let data = read("a.npz", &npz(method, &[("n", &scalar), ("X", &matrix)])).unwrap();
        assert_eq!(rows(&data), [[1.0, 2.0]]);
        assert_eq!(data.description(), "variable X, stored as uint8");

        let file = npz(method, &[("X", &matrix), ("Y", &matrix), ("n", &scalar)]);
        let error = read("a.npz", &file).unwrap_err();
        assert!(matches!(error.kind(), ErrorKind::SeveralArrays { arrays } if arrays.len() == 3));
        assert_fails::<()>(Err(error), "X (1 x 2), Y (1 x 2), n (scalar)");
        let named = |name| read_with(&Reader::new().variable(name), "a.npz", &file);
        assert_eq!(rows(&named("n").unwrap()), [[7.0]]);
        assert_fails(named("Z"), "no variable Z; the file holds X (1 x 2)");
    }
    assert_fails(read_with::<f64>(&Reader::new().variable("X"), "a.npy", &matrix), "no named");
}

#[test]
fn expansion_stops_at_the_limit() {
    let zeros = npy("|u1", 'C', "(1000, 1000)", &vec![0; 1_000_000]);
    let file = npz(CompressionMethod::Deflated, &[("X", &zeros)]);
    let limited = |bytes| read_with::<f32>(&Reader::new().expansion_limit(bytes), "a.npz", &file);
    assert_eq!(limited(4_000_000).unwrap().matrix().shape(), (1000, 1000));
    assert_fails(limited(3_999_999), "4000000 bytes, past the limit");
}
