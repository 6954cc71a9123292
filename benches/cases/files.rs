use core_linalg::{Real, random::Random};
use matrix_io::{Format, Reader, write_matrix};

use crate::case::{Evidence, Suite, relative_error};

pub(crate) fn add<T: Real>(suite: &mut Suite<'_>) {
    let (rows, columns) = suite.pick([(10, 3), (1000, 20), (50_000, 40)]);
    for (extension, format) in [("csv", Format::Csv), ("npy", Format::Npy), ("mat", Format::Mat)] {
        let saved = move || {
            let (matrix, folder) =
                (Random::new(0).normal_matrix::<T>(rows, columns), tempfile::tempdir()?);
            let path = folder.path().join("data").with_extension(extension);
            write_matrix(&path, "data", matrix.as_ref(), format)?;
            Ok((path, matrix, folder))
        };
        suite.add(
            &format!("read-{extension}"),
            saved,
            |(path, ..)| Reader::new().read::<T>(path),
            |(_, matrix, _), read| Evidence::direct(relative_error(read.matrix(), matrix.as_ref())),
        );
    }
}
