//! Bad settings, awkward input and budgets.

use core_linalg::random::Random;
use low_rank::{Completion, Error, Mat, Sparse, Stop, planted::Sampled};
use proptest::prelude::*;

use super::dense;

fn all_kinds() -> [Completion; 4] {
    let new = Completion::new;
    [new(), new().rank(1), new().lambda(0.1), new().lambda(0.1).rank(1)]
}

#[test]
fn a_bad_setting_or_place_is_named() {
    let (new, data) = (Completion::new, Mat::<f64>::ones(4, 3));
    for (settings, name) in [
        (new().rank(0), "rank"),
        (new().rank(4), "rank"),
        (new().lambda(0.0), "lambda"),
        (new().lambda(f64::NAN), "lambda"),
        (new().tolerance(1.0), "tolerance"),
        (new().max_iterations(0), "max_iterations"),
    ] {
        assert!(settings.fit(&data).unwrap_err().to_string().starts_with(name));
    }
    let completed = new().fit(&data).unwrap();
    assert!(completed.predict(&[(0, 0), (1, 3)]).unwrap_err().to_string().contains("(1, 3)"));
    assert!(matches!(completed.fill(data.transpose()), Err(Error::Shape { .. })));
}

#[test]
fn input_with_nothing_to_fit_is_refused() {
    let unknown = Completion::new().fit(Mat::full(3, 3, f64::NAN));
    assert!(unknown.unwrap_err().to_string().contains("known entries"));
    let idle = Sparse::from_triplets((2, 1 << 27), &[(0, 0, 1.0)]).unwrap();
    assert!(Completion::new().fit_sparse(&idle).unwrap_err().to_string().contains("shape"));
}

#[test]
fn known_zeros_give_zero() {
    for settings in all_kinds() {
        let completed = settings.fit(Mat::<f64>::zeros(20, 12)).unwrap();
        assert!(completed.rank() == 0 && completed.report().gap.is_none_or(|gap| gap == 0.0));
    }
}

#[test]
fn any_layout_and_any_scale_give_the_same_answer() {
    let known = Sampled::new(40, 30, 3).noise(0.1).generate::<f64>().unwrap().known;
    let expected = Completion::new().fit_sparse(&known).unwrap().to_dense().unwrap();
    for scale in [1e-300, 1e-8, 1.0, 1e8, 1e300] {
        let flipped = scale * dense(&known.transposed(), f64::NAN);
        let found = Completion::new().fit(flipped.transpose()).unwrap().to_dense().unwrap();
        assert!((found / scale - &expected).norm_max() < 1e-6);
    }
}

#[test]
fn a_budget_returns_the_last_iterate_in_every_stage() {
    let known = Sampled::new(40, 30, 20).noise(0.3).generate::<f64>().unwrap().known;
    let needed = Completion::new().fit_sparse(&known).unwrap().report().iterations;
    for sweeps in (1..needed).step_by(5) {
        let completed = Completion::new().max_iterations(sweeps).fit_sparse(&known).unwrap();
        assert_eq!(
            (completed.report().stop, completed.report().iterations),
            (Stop::IterationLimit, sweeps)
        );
        assert!(completed.to_dense().unwrap().is_all_finite());
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(300))]

    #[test]
    fn small_tables_with_ties_converge(rows in 1..9_usize, columns in 1..9_usize, share in 0.1..1.0, seed: u64) {
        let mut random = Random::new(seed);
        let data = Mat::from_fn(rows, columns, |i, j| {
            if i + j == 0 || random.uniform() < share { random.normal().round() } else { f64::NAN }
        });
        for settings in all_kinds() {
            let fit = settings.fit(&data).map(|completed| completed.to_dense().unwrap());
            prop_assert!(fit.as_ref().is_ok_and(|fit| fit.norm_max() < 1e3), "{settings:?}: {fit:?} from {data:?}");
        }
    }
}

#[test]
fn a_block_that_nothing_links_to_the_rest_is_undetermined() {
    let table =
        Mat::from_fn(
            9,
            8,
            |i, j| if (i < 2) == (j < 3) { ((i + 1) * (j + 1)) as f64 } else { f64::NAN },
        );
    let completed = Completion::new().rank(1).fit(&table).unwrap();
    assert_eq!(completed.undetermined_rows(), [0, 1]);
    assert_eq!(completed.undetermined_columns(), [0, 1, 2]);
}
