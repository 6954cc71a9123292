//! Reading and writing a block at a time.

use std::fs;

use matrix_io::{BlockWriter, Format, MatRef, Names, Reader, Sparse, write_arrays};

use crate::build::{doubles, npy};
use crate::{assert_fails, rows, triplets, with_file};

#[test]
fn blocks_are_the_rows_of_the_whole() {
    let values = Vec::from_iter((0..21).map(f64::from));
    let shorts = Vec::from_iter((0..21_i16).flat_map(i16::to_be_bytes));
    for (name, bytes, transpose) in [
        ("c.npy", npy("<f8", 'C', "(7, 3)", &doubles(&values)), false),
        ("f.npy", npy("<f8", 'F', "(7, 3)", &doubles(&values)), false),
        ("t.npy", npy(">i2", 'C', "(3, 7)", &shorts), true),
        ("a.csv", b"a,b\n1,2\n3,4\n\n5,6\n7,8\n".into(), false),
    ] {
        let reader = Reader::new().transpose(transpose);
        with_file(name, &bytes, |path| {
            let (mut blocks, whole) =
                (reader.blocks(path).unwrap(), rows(&reader.read(path).unwrap()));
            whole
                .chunks(3)
                .for_each(|part| assert_eq!(rows(&blocks.read(3).unwrap().unwrap()), part));
            assert!(blocks.read::<f64>(3).unwrap().is_none());
        });
    }
    let short = npy("<f8", 'C', "(7, 4)", &doubles(&values));
    assert_fails(
        with_file("a.npy", &short, |path| Reader::new().blocks(path)),
        "claims more values",
    );
}

#[test]
fn a_file_of_blocks_appears_whole_or_not_at_all() {
    let (block, none) =
        (MatRef::from_column_major_slice(&[1.0, 3.0, 2.0, 4.0], 2, 2), Names::default());
    for format in [Format::Npy, Format::Csv] {
        with_file(&format!("a.{}", format.extension()), b"earlier", |path| {
            for finishes in [false, true] {
                let mut writer = BlockWriter::create(path, format).unwrap();
                (0..6).for_each(|_| writer.write_matrix(block, &none).unwrap());
                assert_fails(writer.write_vector(&[1.0], &none), "differs from the first");
                assert_eq!(fs::read(path).unwrap(), b"earlier");
                finishes.then(|| writer.finish().unwrap());
            }
            assert_eq!(
                rows(&Reader::new().read(path).unwrap()),
                [[1.0, 2.0], [3.0, 4.0]].repeat(6)
            );
            assert_eq!(fs::read_dir(path.parent().unwrap()).unwrap().count(), 1);
        });
    }
}

#[test]
fn sparse_blocks_and_named_arrays_make_archives() {
    with_file("a.npz", b"", |path| {
        let (mut writer, block) = (
            BlockWriter::create(path, Format::Npy).unwrap(),
            Sparse::from_triplets((2, 3), &[(1, 2, 5.0)]).unwrap(),
        );
        (0..2).for_each(|_| writer.write_sparse(&block).unwrap());
        writer.finish().unwrap();
        assert_eq!(triplets(&Reader::new().read_stored(path).unwrap()), [(1, 2, 5.0), (3, 2, 5.0)]);

        let row = MatRef::from_row_major_slice(&[1.0, 2.0], 1, 2);
        write_arrays(path, &[("row", row), ("column", row.transpose())]).unwrap();
        assert_eq!(rows(&Reader::new().variable("column").read(path).unwrap()), [[1.0], [2.0]]);
    });
}

#[test]
fn names_stay_text_in_a_spreadsheet() {
    let names = Names {
        rows: vec!["=1+1".into(), "-7".into()],
        columns: vec!["a \"b\", c".into()],
        corner: "@x".into(),
    };
    with_file("a.csv", b"", |path| {
        let mut writer = BlockWriter::create(path, Format::Csv).unwrap();
        writer.write_vector(&[1.0, 2.5], &names).and_then(|()| writer.finish()).unwrap();
        assert_eq!(
            fs::read_to_string(path).unwrap(),
            "\"'@x\",\"a \"\"b\"\", c\"\n\"'=1+1\",1\n\"-7\",2.5\n"
        );
    });
}
