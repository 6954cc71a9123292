//! Planted matrices, judged on entries that the solver never saw.

use core_linalg::random::Random;
use low_rank::{Completion, Mat, Real, Sparse, planted::Sampled};
use proptest::prelude::*;

use super::dense;

/// The held-out error and the rank.
fn outcome<T: Real>(settings: &Completion, problem: &Sampled) -> (f64, usize) {
    let problem = problem.generate::<T>().unwrap();
    let completed = settings.fit_sparse(&problem.known).unwrap();
    (problem.error_of(completed.left(), completed.right()), completed.rank())
}

#[test]
fn twice_as_many_entries_as_unknowns_are_enough() {
    let (error, rank) = outcome::<f64>(&Completion::new(), &Sampled::new(400, 400, 8).known(0.08));
    assert!(error < 1e-6 && rank == 8, "{error:e} at rank {rank}");
}

#[test]
fn a_rank_of_half_the_features_is_found() {
    for settings in [Completion::new(), Completion::new().rank(5)] {
        let (error, rank) = outcome::<f64>(&settings, &Sampled::new(500, 10, 5).known(0.95));
        assert!(error < 1e-6 && rank == 5, "{error:e} at rank {rank}");
    }
}

#[test]
fn a_high_rank_is_recovered() {
    let (error, rank) =
        outcome::<f64>(&Completion::new().rank(48), &Sampled::new(300, 260, 48).known(0.7));
    assert!(error < 1e-6 && rank == 48, "{error:e} at rank {rank}");
}

/// Least squares at the right rank has the error σ √(unknowns / (entries − unknowns)).
#[test]
fn noise_is_not_fitted_whatever_the_rank_given() {
    let ideal = 0.3 * f64::sqrt(1984.0 / (12_000.0 - 1984.0));
    for settings in [Completion::new(), Completion::new().rank(4), Completion::new().rank(150)] {
        let (error, _) =
            outcome::<f64>(&settings, &Sampled::new(300, 200, 4).known(0.2).noise(0.3));
        assert!(error < 1.15 * ideal, "{error} under {settings:?}");
    }
}

#[test]
fn on_a_slowly_falling_spectrum_the_default_is_as_good_as_the_best_lambda() {
    let problem = Sampled::new(120, 100, 60).condition(30.0).noise(0.1);
    let with = |lambda| outcome::<f64>(&Completion::new().lambda(lambda), &problem).0;
    let best = [0.2, 0.5, 1.0, 2.0, 5.0].map(with).into_iter().fold(1.0, f64::min);
    assert!(outcome::<f64>(&Completion::new(), &problem).0 < 1.05 * best);
}

#[test]
fn ratings_with_an_offset_and_uneven_counts_beat_their_mean() {
    let full = Sampled::new(400, 150, 3).known(1.0).generate::<f64>().unwrap().known;
    let (truth, mut random) = (dense(&full, 0.0), Random::new(1));
    let data = Mat::from_fn(400, 150, |i, j| {
        let chance = 15.0 / f64::sqrt(((i + 1) * (j + 1)) as f64);
        let rating = (3.5 + truth[(i, j)] + 0.3 * random.normal()).round();
        if random.uniform() < chance { rating } else { f64::NAN }
    });
    for settings in [Completion::new(), Completion::new().rank(10)] {
        let fit = settings.fit(&data).unwrap().to_dense().unwrap();
        let error = (fit - &truth - Mat::full(400, 150, 3.5)).norm_l2() / truth.norm_l2();
        assert!(error < 0.35, "{error}");
    }
}

#[test]
fn lines_with_too_few_entries_are_reported_and_spoil_nothing() {
    let truth = dense(&Sampled::new(40, 50, 3).known(1.0).generate().unwrap().known, 0.0);
    let hidden = |i, j| i == 4 || j == 9 || (i == 7 && j > 1) || (i + 3 * j) % 5 == 0;
    let data = Mat::from_fn(40, 50, |i, j| if hidden(i, j) { f64::NAN } else { truth[(i, j)] });
    for settings in [Completion::new(), Completion::new().rank(3)] {
        let completed = settings.fit(&data).unwrap();
        assert_eq!(
            (completed.undetermined_rows(), completed.undetermined_columns()),
            (&[4, 7][..], &[9][..])
        );
        let fit = completed.to_dense().unwrap();
        assert!((fit.get(8.., 10..) - truth.get(8.., 10..)).norm_max() < 1e-5);
        assert!(fit.row(4).norm_max() == 0.0 && fit.row(7).norm_max() < truth.norm_max());
    }
}

#[test]
fn a_shape_too_large_to_be_dense_is_completed() {
    let spread = |(i, j, value)| (1000 * i, 1000 * j, value);
    let problem = Sampled::new(60, 50, 2).generate::<f64>().unwrap();
    let triplets: Vec<_> = problem.known.triplets().map(spread).collect();
    let known = Sparse::from_triplets((60_000, 50_000), &triplets).unwrap();
    let completed = Completion::new().fit_sparse(&known).unwrap();
    for (i, j, value) in problem.held_out.triplets().map(spread) {
        assert!((completed.predict(&[(i, j)]).unwrap()[0] - value).abs() < 1e-5);
    }
    assert!(completed.to_dense().unwrap_err().to_string().contains("use the factors"));
}

#[test]
#[ignore = "ten million entries"]
fn a_hundred_thousand_rows_are_completed_from_half_a_percent() {
    for settings in [Completion::new(), Completion::new().rank(10)] {
        let (error, rank) =
            outcome::<f64>(&settings, &Sampled::new(100_000, 20_000, 10).known(0.005));
        assert!(error < 1e-6 && rank == 10, "{error:e} at rank {rank}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(30))]

    #[test]
    fn exact_data_is_recovered_at_its_rank(rows in 50..120_usize, columns in 50..120_usize, rank in 1..6_usize, power in 0..5, seed: u64) {
        let problem = Sampled::new(rows, columns, rank).condition(10_f64.powi(power)).seed(seed);
        for settings in [Completion::new(), Completion::new().rank(rank), Completion::new().rank(3 * rank)] {
            let (double, single) = (outcome::<f64>(&settings, &problem), outcome::<f32>(&settings, &problem));
            prop_assert!(double.0 < 1e-6 && single.0 < 1e-4, "{double:?}, {single:?}");
            prop_assert_eq!((double.1, single.1), (rank, rank));
        }
    }
}
