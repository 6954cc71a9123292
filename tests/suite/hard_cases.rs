//! Small inputs that established libraries get wrong, with the right answers.

use core_linalg::random::Random;
use low_rank::{Error, ErrorModel, Irpca, Lrr, Mat, MatRef, Missing, Real, Rpca, Subspace};

/// Runs a generic function in both precisions, with the tolerance of each.
macro_rules! in_both {
    ($(fn $name:ident<$t:ident>($tolerance:ident) $body:block)*) => {$(
        #[test]
        fn $name() {
            fn case<$t: Real>($tolerance: f64) $body
            case::<f32>(1e-3);
            case::<f64>(1e-4);
        }
    )*};
}

/// Ten by ten ones, with 9 added to one entry and 5 taken off another.
fn spiked_ones<T: Real>(scale: f64) -> Mat<T> {
    Mat::from_fn(10, 10, |i, j| {
        T::of(
            scale
                * if (i, j) == (1, 2) {
                    10.0
                } else if (i, j) == (6, 4) {
                    -4.0
                } else {
                    1.0
                },
        )
    })
}

#[track_caller]
fn assert_constant<T: Real>(matrix: MatRef<'_, T>, value: f64, tolerance: f64) {
    let error = Mat::from_fn(matrix.nrows(), matrix.ncols(), |i, j| matrix[(i, j)].widen() - value)
        .norm_max();
    assert!(error <= tolerance * value, "off by {error:e} from {value:e} in {}", T::NAME);
}

in_both! {
    fn rpca_follows_the_scale<T>(tolerance) {
        for scale in [1.0, 1e-8, 1e8] {
            let parts = Rpca::new().fit(spiked_ones::<T>(scale)).unwrap();
            assert_constant(parts.low_rank(), scale, tolerance);
            assert!((parts.report().objective.unwrap() / scale - 14.42719).abs() < tolerance);
            assert_eq!(parts.rank(), 1);
        }
    }

    fn rpca_of_zeros_and_of_the_identity<T>(tolerance) {
        let parts = Rpca::new().fit(Mat::<T>::zeros(5, 4)).unwrap();
        assert_constant(parts.low_rank(), 0.0, tolerance);
        assert_constant(parts.sparse(), 0.0, tolerance);
        let identity = Mat::<T>::identity(4, 4);
        let parts = Rpca::new().lambda(0.5).fit(&identity).unwrap();
        assert!(parts.rank() == 0 && parts.sparse() == identity);
    }

    fn rpca_ignores_the_size_of_a_spike<T>(tolerance) {
        for (spike, size) in [(1e6, 10), (1e9, 10), (1e37, 10), (1e9, 200), (1e37, 200)] {
            let mut data = Mat::<T>::ones(size, size);
            data[(3, 5)] = T::of(spike);
            for rpca in [Rpca::new(), Rpca::new().rank(1)] {
                assert_constant(rpca.fit(&data).unwrap().low_rank(), 1.0, tolerance);
            }
        }
    }

    fn nan_is_missing_or_an_error<T>(tolerance) {
        let mut data = spiked_ones::<T>(1.0);
        [(0, 0), (3, 7), (8, 9)].into_iter().for_each(|cell| data[cell] = T::nan());
        let rpca = Rpca::new().lambda(0.1_f64.sqrt());
        assert!(matches!(rpca.fit(&data), Err(Error::NotFinite { row: 0, column: 0, .. })));
        for rpca in [rpca, Rpca::new()] {
            assert_constant(rpca.missing(Missing::Nan).fit(&data).unwrap().low_rank(), 1.0, tolerance);
        }
    }

    // An n x n matrix for these 100,000 samples would take 80 GB.
    fn a_long_thin_matrix_is_recovered<T>(tolerance) {
        let mut random = Random::new(1);
        let signs: Vec<f64> = (0..100_020).map(|_| random.normal().signum()).collect();
        let clean = Mat::from_fn(100_000, 20, |i, j| T::of(signs[i] * signs[100_000 + j]));
        let data = Mat::from_fn(100_000, 20, |i, j| clean[(i, j)] + T::of(5.0 * f64::from(random.uniform() < 0.02)));
        assert!((Rpca::new().fit(&data).unwrap().low_rank() - clean).norm_max().widen() < tolerance);
    }

    fn lrr_of_clean_data_is_block_diagonal<T>(tolerance) {
        let lengths = [1.0, 2.0, 2.0, 3.0, 4.0];
        let data = Mat::from_fn(5, 2, |i, j| T::of(if i / 3 == j { lengths[i] } else { 0.0 }));
        let entry = |i: usize, j: usize| lengths[i] * lengths[j] / [9.0, 25.0][i / 3];
        let expected = Mat::from_fn(5, 5, |i, j| T::of(if i / 3 == j / 3 { entry(i, j) } else { 0.0 }));
        for lrr in [Lrr::new().errors(ErrorModel::None), Lrr::new(), Lrr::new().lambda(1e300)] {
            let found = lrr.fit(&data).unwrap();
            assert!((found.to_dense().unwrap() - &expected).norm_max().widen() < tolerance / 100.0);
            assert_constant(found.error(), 0.0, tolerance);
        }
    }

    fn irpca_of_one_direction_is_its_projector<T>(tolerance) {
        let (u, multiples) = ([1.0, 2.0, 2.0], [1.0, 2.0, -1.0, 3.0]);
        let data = Mat::from_fn(4, 3, |i, j| T::of(multiples[i] * u[j]));
        let expected = Mat::from_fn(3, 3, |i, j| T::of(u[i] * u[j] / 9.0));
        for irpca in [Irpca::new().lambda(1.0), Irpca::new()] {
            let projector = irpca.fit(&data).unwrap().transform(Mat::identity(3, 3)).unwrap();
            assert!((projector - &expected).norm_max().widen() < tolerance / 100.0);
        }
    }

    fn robust_projection_ignores_an_outlier<T>(tolerance) {
        let constants = Subspace::spanned_by(Mat::<T>::ones(1, 10)).unwrap();
        let sample = |outlier| Mat::from_fn(1, 10, |_, j| T::of(if j == 3 { outlier } else { 2.0 }));
        assert_constant(constants.project(sample(50.0)).unwrap().as_ref(), 6.8, tolerance);
        for outlier in [50.0, 1e30] {
            assert_constant(constants.project_robust(sample(outlier)).unwrap().0.as_ref(), 2.0, tolerance);
        }
    }
}
