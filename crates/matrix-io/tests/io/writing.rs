use std::fs;

use matrix_io::{Format, MatRef, Raster, Reader, Real, write_matrix};

use crate::{assert_fails, rows};

fn assert_round_trips<T: Real>() {
    let folder = tempfile::tempdir().unwrap();
    let values: Vec<T> = (0..201 * 203).map(|i| T::of(f64::from(i) / 7.0)).collect();
    let whole = MatRef::from_column_major_slice(&values, 201, 203);
    let part = whole.submatrix(1, 2, 5, 19);
    let repeated = MatRef::from_repeated_ref(&values[3], 2, 3);
    let views =
        [whole, part, part.reverse_rows(), part.reverse_cols(), whole.subrows(3, 1), repeated];
    for format in [Format::Npy, Format::Mat] {
        let path = folder.path().join("a").with_extension(format.extension());
        for matrix in views.into_iter().flat_map(|view| [view, view.transpose()]) {
            write_matrix(&path, "low_rank", matrix, format).unwrap();
            assert!(Reader::new().read::<T>(&path).unwrap().matrix() == matrix, "{format:?}");
        }
    }
}

#[test]
fn any_strides_read_back_exactly() {
    assert_round_trips::<f32>();
    assert_round_trips::<f64>();
}

#[test]
fn csv_has_the_fewest_digits() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.csv");
    let values = [0.1f32, -2.0, 0.0, 1e-30, f32::NAN, f32::NEG_INFINITY];
    write_matrix(&path, "", MatRef::from_row_major_slice(&values, 2, 3), Format::Csv).unwrap();
    assert_eq!(fs::read_to_string(path).unwrap(), "0.1,-2,0\n1e-30,NaN,-inf\n");
}

#[test]
fn a_failed_write_leaves_the_earlier_file_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.mat");
    fs::write(&path, "earlier").unwrap();
    let ones = |side| MatRef::from_repeated_ref(&1.0, side, side);
    assert_fails(write_matrix(&path, "low-rank", ones(1), Format::Mat), "not a MATLAB variable");
    assert_fails(write_matrix(&path, "X", ones(20_000), Format::Mat), "2 GiB");
    assert_fails(write_matrix(path.join("b.npy"), "X", ones(1), Format::Npy), "b.npy: ");
    assert_eq!(fs::read_to_string(&path).unwrap(), "earlier");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn grey_images_are_clamped_and_read_back() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.png");
    let levels = [[-1.0, 0.2, 0.5], [1.0, 7.0, f64::NAN]];
    Raster::from_fn(2, 3, |row, column| levels[row][column]).save(&path).unwrap();
    assert_eq!(rows(&Reader::new().read(path).unwrap()), [[0., 51., 128.], [255., 255., 0.]]);
    let short = Raster { shape: (2, 2, 1), ..Raster::from_fn(1, 3, |_, _| 0.0) };
    assert_fails(short.to_png(), "from 3 pixels");
}
