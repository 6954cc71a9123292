//! LRR, IRPCA and outlier pursuit on planted problems, and their refusals.

use core_linalg::{product::scaled, random::Random};
use low_rank::{
    Error, ErrorModel, Irpca, Lrr, LrrSolver, Mat, MatRef, OutlierPursuit, Real, Representation,
    Stop,
    planted::{Errors, Labelled, Planted, Union},
};

fn outliers_of<T>(planted: &Labelled<T>) -> Vec<usize> {
    (0..planted.labels.len()).filter(|&i| planted.labels[i].is_none()).collect()
}

fn rows_with_errors<T: Real>(error: MatRef<'_, T>) -> Vec<usize> {
    (0..error.nrows()).filter(|&i| error.row(i).norm_max() > T::zero()).collect()
}

/// The largest coefficient by which an inlier uses a sample from elsewhere.
fn leakage<T: Real>(found: &Representation<T>, labels: &[Option<usize>]) -> f64 {
    let z = found.to_dense().unwrap();
    let stray = |i: usize, j: usize| {
        if labels[i].is_some() && labels[i] != labels[j] { z[(i, j)] } else { T::zero() }
    };
    Mat::from_fn(z.nrows(), z.ncols(), stray).norm_max().widen()
}

#[test]
fn lrr_separates_subspaces_and_outliers_exactly_by_default() {
    fn case<T: Real>(union: Union, rank: usize, tolerance: f64) {
        let planted = union.generate::<T>().unwrap();
        let found = Lrr::new().fit(&planted.data).unwrap();
        assert_eq!(found.rank(), rank);
        assert_eq!(found.outliers(), outliers_of(&planted));
        assert_eq!(rows_with_errors(found.error()), found.outliers());
        assert!(leakage(&found, &planted.labels) < tolerance);
    }
    for (union, rank) in [
        (Union::new(5, 4, 200).outliers(50), 20),
        (Union::new(5, 4, 600).samples_each(60).outliers(60), 20),
    ] {
        case::<f64>(union, rank, 1e-7);
        case::<f32>(union, rank, 1e-4);
    }
}

#[test]
fn lrr_finds_outliers_that_lie_partly_in_the_subspaces() {
    let planted = Union::new(2, 2, 10).samples_each(500).outliers(100).generate::<f64>().unwrap();
    let found = Lrr::new().fit(&planted.data).unwrap();
    assert_eq!((found.rank(), found.outliers()), (4, &outliers_of(&planted)[..]));
    assert_eq!(rows_with_errors(found.error()), found.outliers());
}

#[test]
fn a_huge_outlier_is_flagged_although_it_represents_itself() {
    let mut data =
        Union::new(3, 2, 50).samples_each(30).outliers(3).generate::<f64>().unwrap().data;
    data.row_mut(91).iter_mut().for_each(|value| *value *= 1e6);
    let found = Lrr::new().fit(&data).unwrap();
    assert_eq!(found.outliers(), [90, 91, 92]);
    assert!(
        found.error().row(91).norm_l2() < 1.0
            && (found.outlier_scores()[91] / 1e6 - 1.0).abs() < 1e-9
    );
}

#[test]
fn outlier_pursuit_ignores_noise_and_the_size_of_outliers() {
    for (noise, size) in [(0.0, 1.0), (0.0, 1e3), (0.0, 1e9), (0.05, 1.0), (0.05, 1e3)] {
        let mut planted = Union::new(1, 3, 20)
            .samples_each(400)
            .outliers(40)
            .noise(noise)
            .generate::<f64>()
            .unwrap();
        let mut tail = planted.data.subrows_mut(400, 40);
        tail *= size;
        let found = OutlierPursuit::new().fit(&planted.data).unwrap();
        assert_eq!(
            (found.rank(), found.outliers()),
            (3, &outliers_of(&planted)[..]),
            "{noise}, {size}"
        );
        let inliers = planted.data.subrows(0, 400);
        let miss =
            (found.subspace().project(inliers).unwrap() - inliers).norm_l2() / inliers.norm_l2();
        assert!(miss < 1e-5 + 1.1 * noise, "{noise}, {size}: {miss:e}");
    }
}

#[test]
fn a_clean_dictionary_takes_errors_out_of_entries_exactly() {
    let planted =
        Planted::new(150, 120, 3).errors(Errors::Uniform(50.0)).generate::<f64>().unwrap();
    let (atoms, samples) = (planted.low_rank.subrows(0, 50), planted.data.subrows(50, 100));
    let found = Lrr::new().errors(ErrorModel::Entries).fit_dictionary(samples, atoms).unwrap();
    assert!((found.corrected() - planted.low_rank.subrows(50, 100)).norm_max() < 1e-4);
    let differs = |i, j| (found.error()[(i, j)] == 0.0) != (planted.sparse[(50 + i, j)] == 0.0);
    assert!(!(0..100).any(|i| (0..120).any(|j| differs(i, j))));
}

#[test]
fn without_errors_z_is_the_data_times_the_pseudo_inverse() {
    let mut random = Random::new(2);
    let atoms = random.normal_matrix::<f64>(9, 4) * random.normal_matrix::<f64>(4, 7);
    let data: Mat<f64> = random.normal_matrix(3, 7);
    let found = Lrr::new().errors(ErrorModel::None).fit_dictionary(&data, &atoms).unwrap();
    // The error is orthogonal to the atoms, and each row of Z lies in the span of their columns.
    assert!((found.error() * atoms.transpose()).norm_max() < 1e-10);
    let (z, span) =
        (found.to_dense().unwrap(), low_rank::Subspace::spanned_by(atoms.transpose()).unwrap());
    assert!((span.project(&z).unwrap() - &z).norm_max() < 1e-10);
    assert!((z * &atoms + found.error() - &data).norm_max() < 1e-10);
}

#[test]
fn the_model_of_a_fit_under_errors_in_entries_cleans_new_samples() {
    let planted = Planted::new(80, 60, 2).errors(Errors::Uniform(50.0)).generate::<f64>().unwrap();
    let found =
        Lrr::new().errors(ErrorModel::Entries).fit(planted.low_rank.subrows(0, 50)).unwrap();
    let new = found.model().unwrap().transform(planted.data.subrows(50, 30)).unwrap();
    assert!((new.error() - planted.sparse.subrows(50, 30)).norm_max() < 1e-4);
    assert!((new.to_dense().unwrap() * found.corrected() - new.corrected()).norm_max() < 1e-8);
}

#[test]
fn the_published_schedule_takes_hundreds_of_steps_to_the_same_objective() {
    let data = Union::new(3, 2, 30).outliers(5).noise(0.1).generate::<f64>().unwrap().data;
    let [ours, theirs] = [LrrSolver::Certified, LrrSolver::InexactAlm]
        .map(|solver| Lrr::new().solver(solver).fit(&data).unwrap().report().clone());
    assert!(ours.iterations < 30 && theirs.iterations > 120);
    assert!((theirs.objective.unwrap() / ours.objective.unwrap() - 1.0).abs() < 1e-3);
}

#[test]
fn extreme_units_and_weights_give_the_plain_answer() {
    let data = Union::new(2, 2, 20).outliers(3).noise(0.1).generate::<f64>().unwrap().data;
    let usual = Lrr::new().fit(&data).unwrap().to_dense().unwrap();
    for unit in [1e-170, 1e170] {
        let found = Lrr::new().fit(scaled::<f64, f64>(data.as_ref(), unit)).unwrap();
        assert!((found.to_dense().unwrap() - &usual).norm_max() < 1e-6);
    }
    for errors in [ErrorModel::Samples, ErrorModel::Entries, ErrorModel::Gaussian] {
        let [none, all] = [1e-300, 1e300]
            .map(|lambda| Lrr::new().errors(errors).lambda(lambda).fit(&data).unwrap());
        assert!(none.rank() == 0 && none.error() == data);
        assert!(all.rank() == 20 && all.error().norm_max() < 1e-12);
        assert!((all.report().objective.unwrap() - 20.0).abs() < 1e-9, "{errors:?}");
        assert_eq!(none.model().unwrap().transform(&data).unwrap().error(), data);
    }
}

#[test]
fn a_tolerance_below_rounding_is_an_error_that_keeps_the_work() {
    let data = Union::new(2, 2, 20).outliers(3).noise(0.1).generate::<f64>().unwrap().data;
    let error = Lrr::new().tolerance(1e-17).fit(&data).unwrap_err();
    let last: Representation<f64> = error.into_last_iterate().unwrap();
    assert!(last.report().stop == Stop::Stalled && last.report().gap.unwrap() < 1e-10);
}

#[test]
fn bad_input_is_named() {
    let data = Mat::<f64>::ones(4, 3);
    let message = |result: Result<Representation<f64>, Error>| result.unwrap_err().to_string();
    assert!(message(Lrr::new().lambda(-1.0).fit(&data)).starts_with("lambda is -1.0"));
    assert!(
        message(Lrr::new().errors(ErrorModel::None).lambda(1.0).fit(&data)).contains("left unset")
    );
    assert!(
        message(Lrr::new().fit_dictionary(&data, Mat::ones(2, 5)))
            .contains("in the dictionary is 5")
    );
    let nan = Mat::full(2, 3, f64::NAN);
    assert!(
        message(Lrr::new().fit_dictionary(&data, nan))
            .starts_with("in the dictionary, the entry at row 0")
    );
    let model = Irpca::new().fit(&data).unwrap();
    assert!(matches!(
        model.transform(data.transpose()),
        Err(Error::Shape { expected: 3, found: 4, .. })
    ));
}

#[test]
fn many_samples_or_features_need_no_square_matrix() {
    // Z or P would take 20 GB.
    let data = Union::new(2, 1, 6).samples_each(25_000).generate::<f64>().unwrap().data;
    let found = Lrr::new().fit(&data).unwrap();
    assert!(found.rank() == 2 && matches!(found.to_dense(), Err(Error::Parameter { .. })));
    let model = Irpca::new().fit(data.transpose()).unwrap();
    assert!((model.transform(data.transpose()).unwrap() - data.transpose()).norm_max() < 1e-6);
}
