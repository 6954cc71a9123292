//! Reading and writing through the public API.

// Helpers outside `#[test]` functions are test code too.
#![allow(clippy::unwrap_used)]

mod arrays;
mod blocks;
mod build;
mod damage;
mod images;
mod market;
mod matlab;
mod numpy;
mod real_data;
mod recordings;
mod sparse;
mod tables;
mod writing;

use std::path::Path;

use matrix_io::{Data, Error, Reader, Real, Stored};

/// Lets `read` open `bytes` as a file called `name`.
fn with_file<R>(name: &str, bytes: &[u8], read: impl FnOnce(&Path) -> R) -> R {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, bytes).unwrap();
    read(&path)
}

fn read_with<T: Real>(reader: &Reader, name: &str, bytes: &[u8]) -> Result<Data<T>, Error> {
    with_file(name, bytes, |path| reader.read(path))
}

fn read_stored(reader: &Reader, name: &str, bytes: &[u8]) -> Result<Stored<f64>, Error> {
    with_file(name, bytes, |path| reader.read_stored(path))
}

#[track_caller]
fn triplets(stored: &Stored<f64>) -> Vec<(usize, usize, f64)> {
    let Stored::Sparse(data) = stored else { panic!("{stored:?} is not sparse") };
    data.matrix().triplets().collect()
}

fn read(name: &str, bytes: &[u8]) -> Result<Data<f64>, Error> {
    read_with(&Reader::new(), name, bytes)
}

fn rows(data: &Data<f64>) -> Vec<Vec<f64>> {
    data.matrix().row_iter().map(|row| row.iter().copied().collect()).collect()
}

#[track_caller]
fn assert_fails<T: std::fmt::Debug>(result: Result<T, Error>, words: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(words), "{message:?} does not say {words:?}");
}

#[test]
fn errors_name_the_file_and_what_is_supported() {
    fn crosses_threads(_: &(impl std::error::Error + Send + Sync + 'static)) {}

    let missing = Reader::new().read::<f64>("absent.npy").unwrap_err();
    crosses_threads(&missing);
    assert!(missing.to_string().starts_with("absent.npy: "));
    assert_fails(read("a.xlsx", b"1,2"), "a.xlsx: reading .xlsx files is not supported; use .npy");
    assert_fails(read("a", b"1,2"), "without an extension");
    assert_fails(read("a.npy", b""), "the file is empty");
}

#[test]
fn a_wrong_extension_is_named() {
    let text = [b'x'; 200];
    assert_fails(read("a.npy", &text), "not a NumPy .npy file");
    assert_fails(read("a.npz", &text), "not a readable .npz file");
    assert_fails(read("a.mat", &text), "not a MATLAB level-5 file");
    assert_fails(read("a.png", &text), "not a PNG, JPEG");
}
