//! Tables as people save them.

use matrix_io::{ErrorKind, Reader, Remedy, Table, read_labels};

use crate::{assert_fails, read, read_with, rows, with_file};

const CLEAN: [[f64; 2]; 3] = [[1.5, -2.0], [3000.0, 0.25], [5.0, 6.0]];

#[test]
fn each_way_of_saving_gives_the_clean_values_and_says_how() {
    for (text, how) in [
        ("1.5,-2\n3e3,.25\n5,6", "comma-separated, no header"),
        ("\u{feff}a,b\r\n1.5,-2\r\n3000,0.25\r\n5,6\r\n", "header on line 1"),
        ("a,b\r1.5,-2\r3000,0.25\r5,6\r", "header on line 1"),
        ("a;b\n1,5;-2\n3.000;0,25\n5;6\n", "semicolon-separated, decimal commas"),
        ("sep=;\na;b\n1.5;-2\n3000;0.25\n5;6\n", "header on line 2"),
        ("a\tb\n1.5\t−2\n3 000\t0.25\n5\t6\n", "tab-separated"),
        ("  1.5  -2\n3.0D3\t0.25 \n 5 6\n", "space-separated"),
        ("\"a\",\"b\"\n\"1.5\", \"-2\"\n\"3,000\",\"0.25\"\n5,6\n", "header on line 1"),
        ("a,b\n\"1,5\",-2\n3000,\"0,25\"\n5,6\n", "decimal commas"),
        (
            "Results of 2024\n\na,b\nkg,m\n1.5,-2\n3000,0.25\n5,6\n",
            "header on line 3, 2 rows above",
        ),
        ("a,b\n1.5,-2\n\n,\n3000,0.25\n# 7,8\n5,6\n", "2 empty rows skipped, 1 comment skipped"),
        ("# a b\n1.5 -2\n3000 0.25\n5 6\n", "header on line 1"),
        ("a,b,\n1.5,-2,\n3000,0.25,\n5,6\n", "empty columns left out"),
        ("who,a,b\n\"x,\ny\",1.5,-2\nz 1,3000,0.25\nw,5,6\n", "row names from column \"who\""),
        ("a,b,Label\n1.5,-2,0\n3000,0.25,1\n5,6,1\n", "left out: \"Label\""),
        ("id,a,b\n1,1.5,-2\n#2,9,9\n3,3000,0.25\n4,5,6\n", "1 comment skipped"),
        ("#1,1.5,-2\n#2,3000,0.25\n#3,5,6\n", "no header, row names"),
        ("who,a,b\n,-,-\nx,1.5,-2\ny,3000,0.25\nz,5,6\n", "1 row above the values skipped"),
        (",400.5,401\nx,1.5,-2\ny,3000,0.25\nz,5,6\n", "header on line 1"),
        (",0,1\n0,1.5,-2\n1,3000,0.25\n2,5,6\n", "header on line 1, row names"),
        ("\"a\" \"b\"\n\"1\" 1.5 -2\n\"2\" 3000 0.25\n\"3\" 5 6\n", "row names"),
    ] {
        let data =
            read("a.CSV", text.as_bytes()).unwrap_or_else(|error| panic!("{text:?}: {error}"));
        assert_eq!(rows(&data), CLEAN, "{text:?}");
        assert!(data.description().contains(how), "{text:?}: {}", data.description());
    }
    let wide = Vec::from_iter(
        "\u{feff}é\tb\n1.5\t-2\n3000\t0.25\n5\t6".encode_utf16().flat_map(u16::to_le_bytes),
    );
    let data = read("a.txt", &wide).unwrap();
    assert!(rows(&data) == CLEAN && data.names().columns == ["é", "b"]);
}

#[test]
fn what_is_ambiguous_or_unsound_is_placed_with_its_remedy() {
    for (text, place) in [
        ("a\tb\n1,234\t5\n2\t6\n", (2, 1, Remedy::Decimal)),
        ("a;b\n7;1.234\n2;6\n", (2, 2, Remedy::Decimal)),
        ("weight\n1,5\n2,25\n", (2, 1, Remedy::Decimal)),
        ("0,1,2\n0.5,3,4\n7,8,1\n", (1, 1, Remedy::Header)),
        ("land,2020,2021\nA,10,22\nB,24,35\n", (1, 1, Remedy::Header)),
        ("gene,0,2,6,24\nA,0.1,1,2,0\nB,1,0,2,3\n", (1, 1, Remedy::Header)),
        ("nm,400.5,401,401.5\nA,0.1,0.2,0.3\n", (1, 1, Remedy::Header)),
        ("0,1\n0.5,3\n7,8\n", (1, 1, Remedy::Header)),
        ("who,a,b\nx,1\ny,3,4\nz,4,6\n", (2, 3, Remedy::SkipLines)),
        ("who,a,b\nx,n.d.,n.d.\ny,3,4\nz,4,6\n", (2, 2, Remedy::Columns)),
        ("a;b\n1,5;2\n#NV;3\n4;5\n", (3, 1, Remedy::Columns)),
        ("Patient ID age\n1 30\n2 41\n", (1, 3, Remedy::SkipLines)),
        ("who,a,b\n\"x,1,2\ny,3,4\n\"z,5,6\nw,7,8\n", (2, 1, Remedy::Separator)),
        ("1,oops\n2,3\n4,5\n", (1, 2, Remedy::Header)),
        ("a,b\n1,oops\n2,3\n4,5\n", (2, 2, Remedy::Columns)),
        ("a,b\r\n1,2\r\n\r\n3,oops\r\n4,5\r\n", (4, 2, Remedy::Columns)),
        ("a,b\n1,2 kg\n3,4 kg\n", (2, 2, Remedy::Columns)),
        ("1,2,3\n4,5\n6,7,9\n", (2, 3, Remedy::SkipLines)),
        ("1,2\n4,5,3\n6,7\n", (2, 3, Remedy::SkipLines)),
        ("3\n1 2\n4 5\n6 7\n", (1, 2, Remedy::SkipLines)),
        ("1,2\n3,4\n\"5,6\n7,8\n", (3, 1, Remedy::Separator)),
    ] {
        let error = read("a.csv", text.as_bytes()).expect_err(text);
        let &ErrorKind::Table { line, column, remedy, .. } = error.kind() else {
            panic!("{error}")
        };
        assert_eq!((line, column, remedy), place, "{text:?}: {error}");
    }
    assert_fails(read("a.csv", b"who,a\nx,1\ny,2\nTotal,3\n"), "line 4: the last row");
    assert_fails(read("a.csv", b"a,b\n\n"), "no rows of values");
    assert_fails(read("a.csv", b"#\xe9,2,3\n"), "no rows of values");
    assert_fails(read("a.csv", b"1\0,\x002\0"), "not text");
    assert_fails(read_with::<f32>(&Reader::new(), "a.csv", b"1,1e60\n"), "too large for f32");
}

#[test]
fn settings_settle_it() {
    let with = |table, text: &str| {
        rows(&read_with(&Reader::new().table(table), "a.csv", text.as_bytes()).unwrap())
    };
    let none = Table::default;
    assert_eq!(with(Table { header: Some(true), ..none() }, "0,1,2\n0.5,3,4\n"), [[0.5, 3.0, 4.0]]);
    assert_eq!(with(Table { header: Some(false), ..none() }, "0,1,2\n0.5,3,4\n").len(), 2);
    assert_eq!(
        with(Table { decimal_comma: Some(true), ..none() }, "w\n1,5\n2,25\n"),
        [[1.5], [2.25]]
    );
    assert_eq!(with(Table { decimal_comma: Some(false), ..none() }, "1,234\t5\n"), [[1234.0, 5.0]]);
    assert_eq!(
        with(Table { skip_lines: 1, separator: Some(b':'), ..none() }, "3\n1:2\n"),
        [[1.0, 2.0]]
    );
    assert_eq!(with(Table { drop_columns: Some("B".into()), ..none() }, "a,b\n1,2 kg\n"), [[1.0]]);

    let mixed = "who,a\nS1,1\n101,2\n102,3\n";
    assert_eq!(
        with(Table { drop_columns: Some("who".into()), ..none() }, mixed),
        [[1.0], [2.0], [3.0]]
    );
    assert_eq!(with(Table { header: Some(true), ..none() }, "# x, y\na,b\n1,2\n"), [[1.0, 2.0]]);
    let (text, listed) = (b"id,a,b,c\n1,2,3,5\n", |list: &str| Reader::new().variable(list));
    assert_eq!(rows(&read_with(&listed("id,3-4"), "a.csv", text).unwrap()), [[1.0, 3.0, 5.0]]);
    assert_fails(
        read_with::<f64>(&listed("d"), "a.csv", text),
        "no column \"d\"; the table has 1 to 4",
    );
    let skipping = Reader::new().table(Table { skip_lines: 1, ..none() });
    assert_fails(read_with::<f64>(&skipping, "a.npy", b"x"), "settings for a table");
}

#[test]
fn numbers_of_every_length_are_rounded_correctly() {
    let mut random = core_linalg::random::Random::new(0);
    for decimals in 0..20 {
        let mut cell = |at: i32| {
            format!(
                "{:.decimals$}{}",
                random.normal() * 10_f64.powi(at % 4),
                if at == 900 { "e-3" } else { "" }
            )
        };
        let cells = Vec::from_iter((0..1000).map(&mut cell));
        let data = read("a.txt", cells.join("\n").as_bytes()).unwrap();
        let found = data.matrix().col(0).iter().map(|value| value.to_bits());
        assert!(found.eq(cells.iter().map(|cell| cell.parse::<f64>().unwrap().to_bits())));
    }
}

#[test]
fn missing_cells_are_nan_and_are_counted() {
    let data = read("a.csv", b"a,b,c\n1,NA,TRUE\n,2,nan\n").unwrap();
    assert_eq!(format!("{:?}", rows(&data)), "[[1.0, NaN, 1.0], [NaN, 2.0, NaN]]");
    assert!(data.description().ends_with("3 missing cells from line 2, column 2"));
}

#[test]
fn a_long_table_keeps_its_rows_and_lines_across_threads() {
    // Most line ends are inside quotes, so most cuts between threads are too.
    let mut text = String::from_iter((0..200_000).map(|i| format!("\"row\n\n\n{i}\",{i},0.5\n")));
    let data = read("a.csv", text.as_bytes()).unwrap();
    assert!(data.matrix().col(0).iter().copied().eq((0..200_000).map(f64::from)));
    assert_eq!(data.names().rows[199_999], "row\n\n\n199999");
    text += "last,1,x\n";
    assert_fails(read("a.csv", text.as_bytes()), "line 800001, column 3");
}

#[test]
fn labels_are_numbers_or_names() {
    let labels =
        |text: &str| with_file("a.csv", text.as_bytes(), |path| read_labels(&Reader::new(), path));
    for text in ["\"diet\"\nsun\nlin\nsun\n", "sun\nlin\nsun\n", "x,kind\n1.5,sun\n2,lin\n3,sun\n"]
    {
        let found = labels(text).unwrap();
        assert!(found.values == [1, 0, 1] && found.classes == ["lin", "sun"], "{text:?}");
    }
    for text in
        ["7\n-1\n7\n", "7,-1,7\n", "id,y\n1,7.0\n2,-1\n3,7\n", "x,class\n0.5,7\n2,-1\n3,7\n"]
    {
        assert_eq!(labels(text).unwrap().values, [7, -1, 7], "{text:?}");
    }
    assert_fails(labels("y\n1\nNA\n"), "label 1 (counting from 0) is missing");
    assert_eq!(labels("A 1\nB 1\nB 2\nA 1\n").unwrap().values, [0, 1, 2, 0]);
    assert_eq!(labels("dose\nnone\nnone\n10\n20\n10\n").unwrap().values, [2, 2, 0, 1, 0]);
    let latin = with_file("a.csv", b"M\xfcller\nM\xf6ller\nM\xfcller\n", |path| {
        read_labels(&Reader::new(), path)
    });
    assert_fails(latin, "not UTF-8");
    assert_fails(labels("1\n2.5\n"), "not a whole number");
}
