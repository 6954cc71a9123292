//! Tests of core-linalg against planted answers and defining properties.
#![expect(clippy::unwrap_used, reason = "a test's helpers may panic")]

mod control;
mod elementary;
mod factor;
mod input;
mod kernels;
mod model_file;
mod partial_eigen;
mod partial_svd;
mod sparse;
mod threshold;

use core_linalg::{
    Mat, MatRef, Real,
    product::{multiply, scale_columns, scaled},
    random::Random,
};

/// Random orthonormal columns, by Gram–Schmidt so that no code under test makes them.
fn orthonormal(rows: usize, columns: usize, random: &mut Random) -> Mat<f64> {
    let mut q: Mat<f64> = random.normal_matrix(rows, columns);
    for j in 0..columns {
        for k in (0..j).chain(0..j) {
            let overlap: f64 = (0..rows).map(|i| q[(i, j)] * q[(i, k)]).sum();
            (0..rows).for_each(|i| q[(i, j)] -= overlap * q[(i, k)]);
        }
        let length = q.col(j).norm_l2();
        (0..rows).for_each(|i| q[(i, j)] /= length);
    }
    q
}

/// A matrix with these singular values. The same seed gives the same singular vectors.
fn with_spectrum(rows: usize, columns: usize, values: &[f64], seed: u64) -> Mat<f64> {
    let mut random = Random::new(seed);
    let left = orthonormal(rows, values.len(), &mut random);
    compose(left.as_ref(), values, orthonormal(columns, values.len(), &mut random).as_ref())
}

fn compose<T: Real>(left: MatRef<'_, T>, values: &[f64], right: MatRef<'_, T>) -> Mat<f64> {
    multiply(scale_columns(left, values).as_ref(), wide(right).transpose())
}

fn wide<T: Real>(matrix: MatRef<'_, T>) -> Mat<f64> {
    scaled(matrix, 1.0)
}

#[track_caller]
fn assert_close(found: &Mat<f64>, expected: &Mat<f64>, tolerance: f64) {
    let (error, size) = ((found - expected).norm_l2(), expected.norm_l2());
    assert!(error <= tolerance * size, "error {error:e} in a matrix of norm {size:e}");
}

#[track_caller]
fn assert_orthonormal<T: Real>(columns: MatRef<'_, T>, tolerance: f64) {
    let (columns, count) = (wide(columns), columns.ncols());
    assert_close(
        &multiply(columns.transpose(), columns.as_ref()),
        &Mat::identity(count, count),
        tolerance,
    );
}

fn on_threads<R: Send>(count: usize, work: impl FnOnce() -> R + Send) -> R {
    rayon::ThreadPoolBuilder::new().num_threads(count).build().unwrap().install(work)
}
