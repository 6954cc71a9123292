use core_linalg::{
    Mat, Real,
    product::{gram, multiply},
    prox,
    random::Random,
    simd::{self, Kernel, Pack, Simd, Tally},
    statistics::median_magnitude,
    view,
};
use proptest::prelude::*;

use crate::{assert_close, on_threads};

/// Sums the entries that are not NaN, and finds the largest.
struct Observed;

impl<T: Real> Kernel<T, 1, 0, 1> for Observed {
    #[inline(always)]
    fn apply<S: Simd>(
        &self,
        [x]: [Pack<T, S>; 1],
        []: &mut [Pack<T, S>; 0],
        tally: &mut Tally<Pack<T, S>, 1>,
    ) {
        tally.add([x.if_observed(x)]);
        tally.watch(x.if_observed(x));
    }
}

#[test]
fn long_f32_sums_keep_their_digits_and_skip_nan() {
    let mut values = vec![0.1_f32; 3_000_003];
    (values[17], values[3_000_002]) = (f32::NAN, -5.0);
    let Tally { sums: [sum], peak } = simd::run(&Observed, [&values], []);
    assert!((sum / (300_000.1 - 5.0) - 1.0).abs() < 2e-6, "{sum}");
    assert_eq!(peak, 5.0);
}

#[test]
fn rows_shrink_along_themselves() {
    let mut matrix = view::row_major(&[3.0, 4.0, 0.3, 0.4, 0.0, 0.0], 3, 2).unwrap().to_owned();
    prox::shrink_rows(matrix.as_mut(), 2.5);
    assert_eq!(matrix, view::row_major(&[1.5, 2.0, 0.0, 0.0, 0.0, 0.0], 3, 2).unwrap());
}

#[test]
fn tiled_products_match_the_definition_on_any_thread_count() {
    let matrix: Mat<f64> = Random::new(9).normal_matrix(1601, 9);
    let dot = |i, j| (0..9).map(|k| matrix[(i, k)] * matrix[(j, k)]).sum::<f64>();
    let both = || (multiply(matrix.as_ref(), matrix.transpose()), gram(matrix.as_ref()));
    let (product, lower) = on_threads(1, both);
    assert_close(&product, &Mat::from_fn(1601, 1601, dot), 1e-15);
    assert_close(
        &lower,
        &Mat::from_fn(1601, 1601, |i, j| if i >= j { dot(i, j) } else { 0.0 }),
        1e-15,
    );
    assert!(on_threads(3, both) == (product, lower));
}

fn match_their_formulas<T: Real>(values: &[f64], level: f64) {
    let (values, t): (Vec<T>, T) = (values.iter().map(|&x| T::of(x)).collect(), T::of(level));
    let check = |operator: fn(&mut [T], T), formula: &dyn Fn(T) -> T| {
        let mut found = values.clone();
        operator(&mut found, t);
        assert_eq!(found, values.iter().map(|&x| formula(x)).collect::<Vec<_>>());
    };
    check(prox::soft_threshold, &|x| x.signum() * (x.abs() - t).max(T::zero()));
    check(prox::hard_threshold, &|x| if x.abs() > t { x } else { T::zero() });
    check(prox::clip, &|x| x.max(-t).min(t));
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(100))]

    #[test]
    fn entrywise_operators_match_their_formulas(values in prop::collection::vec(-3.0..3.0_f64, 0..70), level in 0.0..2.0_f64) {
        match_their_formulas::<f32>(&values, level);
        match_their_formulas::<f64>(&values, level);
    }

    #[test]
    fn the_median_is_that_of_sorting(rows in 1..300_usize, columns in 1..300_usize, spread in 0.0..50.0_f64, seed: u64) {
        let mut random = Random::new(seed);
        let matrix = Mat::from_fn(rows, columns, |_, _| match random.uniform() {
            ..0.3 => 0.0,
            ..0.4 => f64::NAN,
            _ => random.normal().signum() * (spread * random.normal()).exp(),
        });
        let mut sorted: Vec<f64> = matrix.col_iter().flat_map(|c| c.iter()).map(|x| x.abs()).filter(|&x| x > 0.0).collect();
        sorted.sort_by(f64::total_cmp);
        prop_assert_eq!(median_magnitude(matrix.transpose()), sorted.get(sorted.len().wrapping_sub(1) / 2).copied());
    }
}
