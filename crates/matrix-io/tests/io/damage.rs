//! Every truncation and every flipped byte of a small file in each format.

use image::{ImageFormat, Rgb, RgbImage};
use zip::CompressionMethod::{Deflated, Stored};

use crate::build::{self, MatFile, doubles, npy, npz};
use crate::{read, rows};

/// Each sample's name and bytes, and whether a checksum covers its values.
fn samples() -> Vec<(&'static str, Vec<u8>, bool)> {
    let array = npy("<f8", 'C', "(2, 3)", &doubles(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]));
    let mat = |big_endian, compressed| {
        let file = MatFile::new(big_endian, compressed);
        file.with("samples", MatFile::DOUBLE, &[2, 3], &[1, 2, 3, 4, 5, 6]).bytes
    };
    let sparse_mat = |compressed| {
        let file = MatFile::new(false, compressed);
        file.with_sparse("S", &[2, 2], (&[1, 0, 1], &[0, 1, 3]), (2, &[7, 8, 9])).bytes
    };
    let csr = build::scipy("csr", &[1, 3], &[("indptr", &[0, 1]), ("indices", &[2])], &[5.0]);
    let market = |rest| format!("%%MatrixMarket matrix {rest}").into_bytes();
    let picture = |format| {
        let pixel = |x, y| Rgb([(x * 15) as u8, (y * 20) as u8, (x * y) as u8]);
        build::image(RgbImage::from_fn(12, 10, pixel), format)
    };
    vec![
        ("stored.npz", npz(Stored, &[("X", &array)]), true),
        ("deflated.npz", npz(Deflated, &[("X", &array)]), true),
        ("a.npy", array, false),
        ("little.mat", mat(false, false), false),
        ("big.mat", mat(true, false), false),
        ("compressed.mat", mat(false, true), true),
        ("sparse.mat", sparse_mat(false), false),
        ("compressed-sparse.mat", sparse_mat(true), true),
        ("csr.npz", csr, true),
        ("sparse.mtx", market("coordinate real symmetric\n2 2 2\n1 1 1.5\n2 1 3\n"), false),
        ("dense.mtx", market("array real general\n2 1\n1.5\n3\n"), false),
        ("a.png", picture(ImageFormat::Png), true),
        ("a.jpg", picture(ImageFormat::Jpeg), false),
        ("a.bmp", picture(ImageFormat::Bmp), false),
        ("a.ppm", picture(ImageFormat::Pnm), false),
        ("a.tif", picture(ImageFormat::Tiff), false),
    ]
}

#[test]
fn a_truncated_file_never_gives_wrong_values() {
    for (name, bytes, _) in samples() {
        let whole = rows(&read(name, &bytes).unwrap());
        for length in 0..bytes.len() {
            // A file that lost only its trailer still holds every value.
            if let Ok(data) = read(name, &bytes[..length]) {
                assert!(rows(&data) == whole, "{name} cut to {length} of {} bytes", bytes.len());
            }
        }
    }
}

#[test]
fn a_flipped_byte_never_panics_or_gets_past_a_checksum() {
    for (name, bytes, has_checksum) in samples() {
        let whole = rows(&read(name, &bytes).unwrap());
        for position in 0..bytes.len() {
            for mask in [0x01, 0x80, 0xff] {
                let mut damaged = bytes.clone();
                damaged[position] ^= mask;
                if let (Ok(data), true) = (read(name, &damaged), has_checksum) {
                    assert!(rows(&data) == whole, "{name} with byte {position} flipped by {mask}");
                }
            }
        }
    }
}
