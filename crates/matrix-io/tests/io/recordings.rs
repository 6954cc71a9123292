//! Video and sound.

use matrix_io::{MatRef, Reader, write_sound};

use crate::build::{Y4M, gif};
use crate::{assert_fails, read, read_with, rows, with_file};

#[test]
fn a_video_has_a_frame_a_row() {
    for (name, bytes) in [("a.gif", &gif()[..]), ("a.y4m", Y4M)] {
        let data = read(name, bytes).unwrap();
        assert_eq!(
            rows(&data),
            [0.0, 10.0].map(|first| [0.0, 1.0, 2.0, 3.0, 4.0, 5.0].map(|x| x + first))
        );
        assert_eq!(data.frames().map(|frames| (frames.height, frames.width)), Some((2, 3)));
        assert_fails(
            read_with::<f64>(&Reader::new().expansion_limit(95), name, bytes),
            "past the limit",
        );
        assert!(read(name, &bytes[..bytes.len() - 4]).is_err(), "{name}");
    }
    assert_fails(
        with_file("a.gif", &gif(), |path| Reader::new().read_image::<f64>(path)),
        "animated",
    );
    for size in ["W60000 H60000", "W4294967296 H4294967296"] {
        assert_fails(
            read("a.y4m", format!("YUV4MPEG2 {size}\nFRAME\n").as_bytes()),
            "claims larger frames",
        );
    }
}

#[test]
fn sound_comes_back_at_full_level() {
    with_file("a.wav", b"", |path| {
        write_sound(path, MatRef::from_row_major_slice(&[2.0, -1.0, 0.0, 0.5], 2, 2), 8000)
            .unwrap();
        let (data, peak) = (Reader::new().read::<f64>(path).unwrap(), 32_000.0 / 32_768.0);
        assert_eq!(rows(&data), [[peak, -peak / 2.0], [0.0, peak / 4.0]]);
        assert_eq!(data.sample_rate(), Some(8000));
    });
}
