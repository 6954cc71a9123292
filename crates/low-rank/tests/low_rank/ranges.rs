//! Data of very different sizes, and clean data, under the default settings.

use core_linalg::{product::scaled, random::Random};
use low_rank::{Completion, Error, ErrorModel, Irpca, Lrr, Mat, OutlierPursuit, Real, Stop};

fn clean<T: Real>(rows: usize, columns: usize, rank: usize) -> Mat<T> {
    let mut random = Random::new(0);
    random.normal_matrix::<T>(rows, rank) * random.normal_matrix::<T>(rank, columns)
}

#[test]
fn a_fill_value_that_would_erase_the_data_is_refused() {
    let sound = clean::<f64>(60, 10, 2);
    let model = Lrr::new().fit(&sound).unwrap().model().unwrap();
    for width in [1, 10] {
        let mut data = sound.clone();
        data.get_mut(..1, ..width).fill(1e20);
        let errors = [
            Lrr::new().fit(&data).unwrap_err(),
            Lrr::new().fit_dictionary(&sound, &data).unwrap_err(),
            Irpca::new().fit(&data).unwrap_err(),
            OutlierPursuit::new().fit(&data).unwrap_err(),
            model.transform(&data).unwrap_err(),
        ];
        assert!(errors.iter().all(|error| error.to_string().contains("size 1.0e20")), "{errors:?}");
    }
}

#[test]
fn a_huge_new_sample_leaves_the_others_alone() {
    let mut data = clean::<f32>(60, 10, 2);
    let model = OutlierPursuit::new().fit(&data).unwrap().model().clone();
    data[(0, 0)] = 1e9;
    let found = model.transform(&data).unwrap();
    assert!((found.low_rank() - &data).subrows(1, 59).norm_max() < 1e-4);
    assert_eq!(found.outliers(), [0]);
    assert_eq!(model.transform(data.subrows(1, 1)).unwrap().subspace().components().nrows(), 2);
}

#[test]
fn outlier_pursuit_keeps_clean_data_that_fills_many_dimensions() {
    for (rows, columns, rank) in [(60, 10, 2), (200, 10, 2), (200, 20, 10), (200, 3, 2)] {
        let data = clean::<f64>(rows, columns, rank);
        let found = OutlierPursuit::new().fit(&data).unwrap();
        let miss = found.error().norm_l2() / data.norm_l2();
        assert_eq!((found.rank(), found.outliers()), (rank, &[][..]), "{rows} x {columns}");
        assert!(miss < 1e-2, "{rows} x {columns}: {miss}");
    }
}

#[test]
fn a_dictionary_represents_a_lone_sample_in_its_span() {
    let sample = Mat::from_fn(1, 3, |_, j| 1.0 + j as f64);
    for errors in [ErrorModel::Samples, ErrorModel::Entries] {
        let found = Lrr::new().errors(errors).fit_dictionary(&sample, Mat::identity(3, 3)).unwrap();
        assert!((found.to_dense().unwrap() - &sample).norm_max() < 1e-6);
    }
}

#[test]
fn a_default_lambda_out_of_range_is_an_error() {
    for unit in [1e-170, 1e170] {
        let data: Mat<f64> = scaled(clean::<f64>(20, 6, 2).as_ref(), unit);
        assert!(matches!(
            Lrr::new().errors(ErrorModel::Gaussian).fit(&data),
            Err(Error::Numerical(_))
        ));
    }
}

#[test]
fn a_gap_that_rounding_the_factors_opens_is_not_convergence() {
    let mut data = clean::<f32>(60, 10, 2);
    (0..60).for_each(|i| data[(i, i % 10)] = f32::NAN);
    match Completion::new().lambda(1e-12).fit(&data) {
        Err(Error::NotConverged { report, .. }) => assert_eq!(report.stop, Stop::Stalled),
        other => panic!("{:?}", other.map(|found| found.report().clone())),
    }
}

#[test]
fn an_entry_in_an_undetermined_column_does_not_determine_its_row() {
    let mut data = clean::<f64>(60, 10, 2);
    let row = Mat::from_fn(1, 10, |_, j| if j % 9 == 0 { data[(0, j)] } else { f64::NAN });
    data.col_mut(9).fill(f64::NAN);
    let completed = Completion::new().rank(2).fit(&data).unwrap();
    assert_eq!(completed.model().transform(&row).unwrap().undetermined_rows(), [0]);
}
