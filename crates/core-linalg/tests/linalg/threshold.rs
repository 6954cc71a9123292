use std::ops::Range;

use core_linalg::{
    Mat, MatRef, Real, panel,
    product::scaled,
    threshold::{Accuracy, Route, Rule, Thresholder, shrink_singular_values},
};
use proptest::prelude::*;

use crate::{assert_close, assert_orthonormal, compose, on_threads, with_spectrum};

/// Thresholds a planted matrix as a solver would, and checks both L and its factors.
fn route_for((rows, columns): (usize, usize), values: &[f64], rule: Rule) -> Route {
    let matrix = with_spectrum(rows, columns, values, 6);
    let keep = |(i, &value): (usize, &f64)| match rule {
        Rule::Shrink(threshold) => f64::max(value - threshold, 0.0),
        Rule::Truncate { rank, .. } => value * f64::from(i < rank),
    };
    let kept: Vec<f64> = values.iter().enumerate().map(keep).collect();
    let expected = with_spectrum(rows, columns, &kept, 6);

    let fill =
        |entries: Range<usize>, out: &mut [f64]| panel::read(matrix.as_ref(), entries, out, |x| x);
    let mut thresholder = Thresholder::new(rows, columns, Accuracy::Exact, 0);
    thresholder.solve(rule, fill).unwrap();
    let mut low_rank = vec![0.0; rows * columns];
    let store = |_, [state]: [&mut [f64]; 1], panel: &mut [f64]| state.copy_from_slice(panel);
    thresholder.sweep([&mut low_rank], None, |entries, _, out| fill(entries, out), store).unwrap();
    assert_close(
        &MatRef::from_column_major_slice(&low_rank, rows, columns).to_owned(),
        &expected,
        1e-10,
    );

    let (route, factors) = (thresholder.route(), thresholder.into_factors().unwrap());
    assert_eq!(factors.values.len(), kept.iter().filter(|&&value| value > 0.0).count());
    assert_close(
        &compose(factors.left.view(), &factors.values, factors.right.view()),
        &expected,
        1e-10,
    );
    assert_orthonormal(factors.left.view(), 1e-10);
    assert_orthonormal(factors.right.view(), 1e-10);
    route
}

#[test]
fn each_route_is_taken_where_it_is_cheapest_and_right() {
    let decaying: Vec<f64> = (0..30).map(|i| 0.45_f64.powi(i)).collect();
    assert_eq!(route_for((30, 5000), &decaying, Rule::Shrink(1e-4)), Route::Gram);
    assert_eq!(route_for((30, 5000), &decaying, Rule::Shrink(1e-9)), Route::Dense);
    assert_eq!(route_for((600, 700), &decaying, Rule::Shrink(0.1)), Route::Block(8));
    assert_eq!(
        route_for((600, 700), &decaying, Rule::Truncate { rank: 3, floor: 0.0 }),
        Route::Block(8)
    );
    assert!(matches!(route_for((900, 900), &decaying, Rule::Shrink(1e-8)), Route::Block(32..)));
}

#[test]
fn a_value_just_above_a_flat_spectrum_is_not_overlooked() {
    let flat: Vec<f64> = (0..200).map(|i| if i == 0 { 1.02 } else { 0.99 }).collect();
    assert_eq!(route_for((400, 400), &flat, Rule::Shrink(1.0)), Route::Gram);
}

#[test]
fn the_thread_count_changes_no_bit() {
    let matrix = with_spectrum(40, 9000, &[5.0, 4.0, 3.0, 2.0, 1.0], 7);
    let [one, three] = [1, 3]
        .map(|count| on_threads(count, || shrink_singular_values(matrix.as_ref(), 1.5).unwrap()));
    assert!(one.values == three.values && one.right == three.right);
}

#[test]
fn bad_thresholds_are_refused() {
    let matrix = Mat::<f64>::ones(2, 2);
    assert!(shrink_singular_values(matrix.as_ref(), -1.0).is_err());
    assert!(shrink_singular_values(matrix.as_ref(), f64::NAN).is_err());
    assert!(shrink_singular_values(matrix.as_ref(), f64::INFINITY).unwrap().values.is_empty());
}

fn shrinks<T: Real>(rows: usize, columns: usize, rank: usize, threshold: f64, scale: f64) {
    let values: Vec<f64> =
        (0..rank.min(rows).min(columns)).map(|i| 0.7_f64.powi(i as i32)).collect();
    let shrunk: Vec<f64> = values.iter().map(|value| f64::max(value - threshold, 0.0)).collect();
    let matrix: Mat<T> = scaled(with_spectrum(rows, columns, &values, 8).as_ref(), scale);
    let svd = shrink_singular_values(matrix.as_ref(), threshold * scale).unwrap();
    let found: Mat<f64> =
        scaled(compose(svd.left.as_ref(), &svd.values, svd.right.as_ref()).as_ref(), scale.recip());
    assert!((found - with_spectrum(rows, columns, &shrunk, 8)).norm_l2() < 3.0 * T::EXACT_ENOUGH);
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(80))]

    #[test]
    fn any_shape_scale_and_threshold_gives_the_definition(
        rows in 1..260_usize, columns in 1..260_usize, rank in 0..40_usize, digits in -0.5..18.0_f64, exponent in -25..25,
    ) {
        let (threshold, scale) = (0.1_f64.powf(digits), 10_f64.powi(exponent));
        shrinks::<f64>(rows, columns, rank, threshold, scale.powi(7));
        shrinks::<f32>(rows, columns, rank, threshold, scale);
    }
}
