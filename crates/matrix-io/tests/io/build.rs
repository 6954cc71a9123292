//! Small files, built from the formats' specifications and without the crate's writers.

use std::io::{Cursor, Write};

use flate2::{Compression, write::ZlibEncoder};
use image::{DynamicImage, ImageFormat};
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

pub(crate) fn doubles(values: &[f64]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

/// `order` is `'C'` or `'F'`.
pub(crate) fn npy(dtype: &str, order: char, shape: &str, values: &[u8]) -> Vec<u8> {
    let fortran = if order == 'F' { "True" } else { "False" };
    let text = format!("{{'descr': '{dtype}', 'fortran_order': {fortran}, 'shape': {shape}, }}\n");
    [b"\x93NUMPY\x01\x00", &(text.len() as u16).to_le_bytes()[..], text.as_bytes(), values].concat()
}

pub(crate) fn npz(method: CompressionMethod, members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default().compression_method(method);
    for (name, bytes) in members {
        archive.start_file(format!("{name}.npy"), options).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// An archive as from `scipy.sparse.save_npz`, with `indices` of type `int32`.
pub(crate) fn scipy(
    layout: &str,
    shape: &[i64],
    indices: &[(&str, &[i32])],
    values: &[f64],
) -> Vec<u8> {
    let vector = |dtype, length, bytes: Vec<u8>| npy(dtype, 'C', &format!("({length},)"), &bytes);
    let mut members = vec![
        ("format", npy("|S3", 'C', "()", layout.as_bytes())),
        ("shape", vector("<i8", shape.len(), shape.iter().flat_map(|n| n.to_le_bytes()).collect())),
        ("data", vector("<f8", values.len(), doubles(values))),
    ];
    members.extend(indices.iter().map(|&(name, list)| {
        (name, vector("<i4", list.len(), list.iter().flat_map(|i| i.to_le_bytes()).collect()))
    }));
    let members: Vec<_> = members.iter().map(|(name, bytes)| (*name, &bytes[..])).collect();
    npz(CompressionMethod::Deflated, &members)
}

pub(crate) fn image(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

/// The variable of [`MatFile::with_trials`] in a v7.3 file.
pub(crate) fn trials_in_hdf5() -> Vec<u8> {
    let mut file = hdf5_pure::mat::MatBuilder::new(Default::default());
    let cells = file.cell("trials", &[1, 2], |cells| {
        let second = cells.push_f64(&[1, 1], &[7.0])?.push_struct(|fields| {
            fields
                .write_scalar_f64("w", 0.0)?
                .write_f64("x", &[2, 3], &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0])
                .map(drop)
        });
        second.map(drop)
    });
    cells.unwrap();
    file.finish().unwrap()
}

/// Two frames of 2 x 3 pixels.
pub(crate) fn gif() -> Vec<u8> {
    let frame = |first: u8| {
        let grey = image::GrayImage::from_fn(3, 2, |x, y| [first + (3 * y + x) as u8].into());
        image::Frame::new(DynamicImage::from(grey).into_rgba8())
    };
    let mut bytes = Vec::new();
    image::codecs::gif::GifEncoder::new(&mut bytes).encode_frames([frame(0), frame(10)]).unwrap();
    bytes
}

/// The same frames, each with its two planes of colour.
pub(crate) const Y4M: &[u8] = b"YUV4MPEG2 W3 H2 F25:1 C420jpeg\nFRAME\n\0\x01\x02\x03\x04\x05uuvvFRAME\n\x0a\x0b\x0c\x0d\x0e\x0fuuvv";

/// A level-5 file under construction.
pub(crate) struct MatFile {
    pub(crate) bytes: Vec<u8>,
    big_endian: bool,
    compressed: bool,
}

impl MatFile {
    pub(crate) const CELL: u32 = 1;
    pub(crate) const STRUCT: u32 = 2;
    pub(crate) const SPARSE: u32 = 5;
    pub(crate) const DOUBLE: u32 = 6;
    pub(crate) const LOGICAL: u32 = 9 | 1 << 9;
    pub(crate) const COMPLEX_FLAG: u32 = 1 << 11;
    pub(crate) const COMPLEX: u32 = Self::DOUBLE | Self::COMPLEX_FLAG;

    pub(crate) fn new(big_endian: bool, compressed: bool) -> Self {
        let mut bytes = format!("{:124}", "MATLAB 5.0 MAT-file").into_bytes();
        bytes.extend(if big_endian { b"\x01\x00MI" } else { b"\x00\x01IM" });
        Self { bytes, big_endian, compressed }
    }

    pub(crate) fn every_encoding() -> [Self; 4] {
        [(false, false), (false, true), (true, false), (true, true)]
            .map(|(big_endian, compressed)| Self::new(big_endian, compressed))
    }

    /// Adds a variable whose values are stored as `uint16`, whatever its class.
    pub(crate) fn with(self, name: &str, flags: u32, shape: &[u32], values: &[u16]) -> Self {
        let encode = if self.big_endian { u16::to_be_bytes } else { u16::to_le_bytes };
        let values = self.element(4, &values.iter().copied().flat_map(encode).collect::<Vec<_>>());
        self.with_contents(name, flags, shape, values)
    }

    /// Adds a sparse variable. `values` are an element type and its bytes.
    pub(crate) fn with_sparse(
        self,
        name: &str,
        shape: &[u32],
        (rows, starts): (&[u32], &[u32]),
        values: (u32, &[u8]),
    ) -> Self {
        let [rows, starts] = [rows, starts].map(|indices| self.element(5, &self.words(indices)));
        let contents = [rows, starts, self.element(values.0, values.1)].concat();
        self.with_contents(name, Self::SPARSE, shape, contents)
    }

    /// Adds `trials = {7, struct('w', 0, 'x', [1 3 5; 2 4 6])}`.
    pub(crate) fn with_trials(self) -> Self {
        let array =
            |shape, values: &[u8]| self.matrix("", Self::DOUBLE, shape, self.element(2, values));
        let fields = [
            self.element(5, &self.words(&[4])),
            self.element(1, b"w\0\0\0x\0\0\0"),
            array(&[1, 1], &[0]),
            array(&[2, 3], &[1, 2, 3, 4, 5, 6]),
        ];
        let cells = [array(&[1, 1], &[7]), self.matrix("", Self::STRUCT, &[1, 1], fields.concat())];
        self.with_contents("trials", Self::CELL, &[1, 2], cells.concat())
    }

    fn matrix(&self, name: &str, flags: u32, shape: &[u32], contents: Vec<u8>) -> Vec<u8> {
        let fields = [
            self.element(6, &self.words(&[flags, 0])),
            self.element(5, &self.words(shape)),
            self.element(1, name.as_bytes()),
            contents,
        ];
        self.element(14, &fields.concat())
    }

    fn with_contents(mut self, name: &str, flags: u32, shape: &[u32], contents: Vec<u8>) -> Self {
        let mut variable = self.matrix(name, flags, shape, contents);
        if self.compressed {
            let mut encoder = ZlibEncoder::new(Vec::new(), Compression::default());
            encoder.write_all(&variable).unwrap();
            let deflated = encoder.finish().unwrap();
            variable = [self.words(&[15, deflated.len() as u32]), deflated].concat();
        }
        self.bytes.extend(variable);
        self
    }

    fn element(&self, kind: u32, bytes: &[u8]) -> Vec<u8> {
        let mut element = match bytes.len() as u32 {
            length @ 1..=4 => self.words(&[length << 16 | kind]),
            length => self.words(&[kind, length]),
        };
        element.extend(bytes);
        element.resize(element.len().next_multiple_of(8), 0);
        element
    }

    fn words(&self, words: &[u32]) -> Vec<u8> {
        let encode = if self.big_endian { u32::to_be_bytes } else { u32::to_le_bytes };
        words.iter().copied().flat_map(encode).collect()
    }
}
