use classical::{Cca, Mat, Moments};
use core_linalg::product::scaled;
use proptest::prelude::*;

use crate::{assert_near, assert_small, covariance, hadamard, identity, normal};

#[test]
fn collinear_and_constant_features_add_no_pairs() {
    let (h, mut moments) = (|i, k: usize| hadamard(i, k + 1), Moments::new());
    let x = Mat::from_fn(8, 4, |i, j| [h(i, 0), h(i, 1), h(i, 0) + h(i, 1), 5.0][j]);
    let y = Mat::from_fn(8, 2, |i, j| {
        [0.6 * h(i, 0) + 0.8 * h(i, 2), 0.8 * h(i, 1) + 0.6 * h(i, 3)][j]
    });
    for x in [x.subcols(0, 2), x.as_ref()] {
        assert_near(Cca::new().fit(x, &y).unwrap().correlations(), &[0.8, 0.6], 1e-12);
        let [x, y] = [x, y.as_ref()].map(|view| scaled::<f64, f32>(view, 0.1));
        assert_near(Cca::new().fit(y, x).unwrap().correlations(), &[0.8, 0.6], 1e-5);
    }
    moments.update_pair(&x, &y).unwrap();
    assert_near(Cca::new().fit_moments(&moments, 4).unwrap().correlations(), &[0.8, 0.6], 1e-12);
}

#[test]
fn wide_views_need_a_ridge() {
    let (x, y) = (normal(6, 10, 0), normal(6, 10, 1));
    assert!(Cca::new().fit(&x, &y).unwrap_err().to_string().starts_with("ridge"));
    let (model, mut moments) = (Cca::new().ridge(1.0).fit(&x, &y).unwrap(), Moments::new());
    moments.update_pair(&x, &y).unwrap();
    assert_near(
        model.correlations(),
        Cca::new().ridge(1.0).components(5).fit_moments(&moments, 10).unwrap().correlations(),
        1e-9,
    );
    assert!(model.correlations()[0] < 0.9 && model.p_values().is_none());
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(20))]

    /// A view's condition number goes up to 1e9, which moments alone cannot hold.
    #[test]
    fn scores_are_white_and_correlate_in_pairs(seed: u64, p in 2..9_usize, q in 1..9_usize, digits in 0..9) {
        let (plain, pairs) = (normal(100, p, seed), p.min(q));
        let y = &plain * normal(p, q, 1) + normal(100, q, !seed);
        let x = Mat::from_fn(100, p, |i, j| plain[(i, 0)] + 0.1_f64.powi(digits) * plain[(i, j)]);
        let model = Cca::new().fit(&x, &y).unwrap();
        assert_near(model.correlations(), Cca::new().fit(&plain, &y).unwrap().correlations(), 1e-6);
        let (a, b) = (model.transform_x(&x).unwrap(), model.transform_y(&y).unwrap());
        assert_small(covariance(&a, &a) + covariance(&b, &b) - identity(pairs) - identity(pairs), 1e-6);
        assert_small(covariance(&a, &b) - Mat::from_fn(pairs, pairs, |i, j| f64::from(i == j) * model.correlations()[i]), 1e-6);
        assert_small(covariance(&plain, &(model.predict_y(&x).unwrap() - &y)), 1e-5);
    }
}

#[test]
fn the_test_rejects_one_true_null_in_twenty() {
    let is_rejected = |&seed: &u64| {
        let model = Cca::new().fit(normal(60, 3, seed), normal(60, 4, !seed)).unwrap();
        model.p_values().unwrap()[0] < 0.05
    };
    assert!((35..=65).contains(&(0..1000).filter(is_rejected).count()));
}
