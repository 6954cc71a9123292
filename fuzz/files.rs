//! Any bytes, under the extension in `FUZZ_EXTENSION`, give a matrix or an error.
#![no_main]

use std::{env, fs, process};

use matrix_io::{Reader, read_labels};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let extension = env::var("FUZZ_EXTENSION").unwrap_or("csv".into());
    let path = env::temp_dir().join(format!("subspace-fuzz-{}.{extension}", process::id()));
    fs::write(&path, bytes).unwrap();
    let reader = Reader::new().expansion_limit(1 << 24);
    let whole = reader.read::<f64>(&path);
    reader.read_stored::<f32>(&path).ok();
    read_labels(&reader, &path).ok();
    for variable in ["a{2}.x", "a(2).x{1}", "2"] {
        reader.clone().variable(variable).read_array::<f64>(&path).ok();
    }
    if let (Ok(whole), Ok(mut blocks)) = (whole, reader.blocks(&path)) {
        let mut rows = 0;
        while let Some(block) = blocks.read::<f64>(3).unwrap() {
            rows += block.matrix().nrows();
        }
        assert_eq!(rows, whole.matrix().nrows());
    }
});
