use core_linalg::{
    Error, Mat, Real, factor,
    product::{gram, multiply, scaled},
    random::Random,
};
use proptest::prelude::*;

use crate::{
    assert_close, assert_orthonormal, compose, on_threads, orthonormal, wide, with_spectrum,
};

/// Twenty copies of one image, each with a little noise: faer's QR takes the noise for rounding.
fn similar_frames<T: Real>(rows: usize, noise: f64) -> Mat<T> {
    let mut random = Random::new(1);
    let image: Vec<f64> = (0..rows).map(|_| random.uniform()).collect();
    Mat::from_fn(rows, 20, |i, _| T::of(image[i] + noise * random.normal()))
}

fn keeps_every_column<T: Real>(rows: usize, noise: f64, tolerance: f64) {
    let frames = similar_frames::<T>(rows, noise);
    let svd = factor::svd(frames.as_ref()).unwrap();
    assert_close(
        &compose(svd.left.as_ref(), &svd.values, svd.right.as_ref()),
        &wide(frames.as_ref()),
        tolerance,
    );
    assert_orthonormal(svd.left.as_ref(), tolerance);
    let smallest = factor::singular_values(frames.transpose()).unwrap()[19];
    assert!((smallest / (noise * (rows as f64).sqrt()) - 1.0).abs() < 0.05, "{smallest}");
    let qr = factor::qr(frames.as_ref()).unwrap();
    assert_close(
        &multiply(wide(qr.q.as_ref()).as_ref(), wide(qr.r.as_ref()).as_ref()),
        &wide(frames.as_ref()),
        tolerance,
    );
}

#[test]
fn tall_matrices_keep_every_column() {
    keeps_every_column::<f32>(76_800, 0.01, 1e-6);
    keeps_every_column::<f32>(600_000, 0.01, 1e-6);
    keeps_every_column::<f64>(600_000, 1e-10, 1e-13);
}

fn eigen_at_scale<T: Real>(scale: f64, tolerance: f64) {
    let values: Vec<f64> = (0..200).map(|i| 1.0 - f64::from(i) / 150.0).collect();
    let vectors = orthonormal(200, 200, &mut Random::new(2));
    let matrix: Mat<T> =
        scaled(compose(vectors.as_ref(), &values, vectors.as_ref()).as_ref(), scale);
    let eigen = factor::symmetric_eigen(matrix.as_ref()).unwrap();
    let rebuilt = compose(eigen.vectors.as_ref(), &eigen.values, eigen.vectors.as_ref());
    assert_close(&rebuilt, &wide(matrix.as_ref()), tolerance);
    for (found, expected) in
        factor::symmetric_eigenvalues(matrix.as_ref()).unwrap().iter().zip(values)
    {
        assert!((found / scale - expected).abs() < tolerance);
    }
}

#[test]
fn eigenvalues_do_not_depend_on_scale() {
    [1.0, 1e-7, 1e-30, 1e30].into_iter().for_each(|scale| eigen_at_scale::<f32>(scale, 1e-6));
    [1.0, 1e-16, 1e-140, 1e140].into_iter().for_each(|scale| eigen_at_scale::<f64>(scale, 1e-12));
}

#[test]
fn nan_is_an_error_and_not_a_hang() {
    let mut matrix = Mat::<f32>::identity(200, 200);
    matrix[(150, 3)] = f32::NAN;
    let names_it = |error| matches!(error, Some(Error::NotFinite { row: 150, column: 3, .. }));
    assert!(names_it(factor::symmetric_eigen(matrix.as_ref()).err()));
    assert!(names_it(factor::svd(matrix.as_ref()).err()));
    assert!(names_it(factor::qr(matrix.as_ref()).err()));
    assert!(factor::symmetric_eigen(Mat::<f64>::ones(2, 3).as_ref()).is_err());
    assert!(factor::svd(Mat::<f64>::zeros(0, 3).as_ref()).is_err());
}

#[test]
fn large_factorisations_run_inside_a_parallel_loop() {
    use rayon::prelude::*;

    let setting = core_linalg::faer::get_global_parallelism();
    let matrix = gram(with_spectrum(600, 3, &[3.0, 2.0, 1.0], 3).as_ref());
    let largest = |_| factor::symmetric_eigen(matrix.as_ref()).unwrap().values[0];
    for threads in [1, 2, 5] {
        let values: Vec<f64> =
            on_threads(threads, || (0..4).into_par_iter().map(largest).collect());
        assert!(values.iter().all(|value| (value - 9.0).abs() < 1e-12));
    }
    assert_eq!(core_linalg::faer::get_global_parallelism(), setting);
}

#[test]
fn cholesky_tells_definite_from_indefinite() {
    let with_corner = |corner| Mat::from_fn(2, 2, |i, j| [[4.0, 0.0], [2.0, corner]][i][j]);
    let mut definite = with_corner(10.0);
    assert!(factor::cholesky_in_place(definite.as_mut()));
    assert_eq!(definite, Mat::from_fn(2, 2, |i, j| [[2.0, 0.0], [1.0, 3.0]][i][j]));
    assert!(!factor::cholesky_in_place(with_corner(0.999).as_mut()));
}

#[test]
fn inverse_cholesky_orthonormalises_rows_of_any_length() {
    let mut rows: Mat<f64> = Random::new(4).normal_matrix(4, 30);
    (0..4).for_each(|i| rows.row_mut(i).iter_mut().for_each(|x| *x *= 1e-30_f64.powi(i as i32)));
    let whitening = factor::inverse_cholesky(gram(rows.as_ref()).as_ref(), f64::EPSILON).unwrap();
    assert_orthonormal(multiply(whitening.as_ref(), rows.as_ref()).transpose(), 1e-13);
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(200))]

    #[test]
    fn any_shape_and_rank_is_rebuilt(rows in 1..1500_usize, columns in 1..24_usize, rank in 0..24_usize, turned: bool, seed: u64) {
        let values: Vec<f64> = (0..rank.min(rows).min(columns)).map(|i| 0.1_f64.powi(i as i32 / 3)).collect();
        let matrix = with_spectrum(rows, columns, &values, seed);
        let matrix = if turned { matrix.transpose().to_owned() } else { matrix };

        let svd = factor::svd(matrix.as_ref()).unwrap();
        assert_close(&compose(svd.left.as_ref(), &svd.values, svd.right.as_ref()), &matrix, 1e-11);
        assert_orthonormal(svd.left.as_ref(), 1e-12);
        assert_orthonormal(svd.right.as_ref(), 1e-12);
        prop_assert!(svd.values.iter().zip(&values).all(|(found, planted)| (found - planted).abs() < 1e-11));

        let qr = factor::qr(matrix.as_ref()).unwrap();
        assert_close(&multiply(qr.q.as_ref(), qr.r.as_ref()), &matrix, 1e-11);
        assert_orthonormal(qr.q.as_ref(), 1e-12);
    }

    /// Ties and exact zeros are where divide-and-conquer solvers go wrong.
    #[test]
    fn matrices_of_few_distinct_entries_are_rebuilt(size in 1..170_usize, period in 1..9_usize, band in 0..200_usize) {
        let matrix = Mat::from_fn(size, size, |i, j| f64::from((i + j) % period == 0 && i.abs_diff(j) <= band));
        let svd = factor::svd(matrix.as_ref()).unwrap();
        assert_close(&compose(svd.left.as_ref(), &svd.values, svd.right.as_ref()), &matrix, 1e-11);
        let eigen = factor::symmetric_eigen(matrix.as_ref()).unwrap();
        assert_close(&compose(eigen.vectors.as_ref(), &eigen.values, eigen.vectors.as_ref()), &matrix, 1e-11);
        assert_orthonormal(eigen.vectors.as_ref(), 1e-12);
    }
}
