use classical::{Cca, FactorAnalysis, IncrementalPca, Lda, Mat, Moments, Pca};
use proptest::prelude::*;

use crate::{assert_near, assert_small, covariance, cross, normal, planted};

#[test]
fn single_rows_give_the_batch_result() {
    for (scale, offset) in [(1.0, 1e9), (1e170, 0.0), (1e-170, 0.0)] {
        let (data, mut moments, mut sketch) =
            (cross::<f64>(10, scale, offset), Moments::new(), IncrementalPca::new(2));
        for row in data.row_iter() {
            moments.update(row.as_mat()).unwrap();
            sketch.update(row.as_mat()).unwrap();
        }
        for model in [Pca::new().fit_moments(&moments).unwrap(), sketch.model().unwrap()] {
            assert_near(
                &model.singular_values(),
                &[180_f64.sqrt() * scale, 20_f64.sqrt() * scale],
                1e-12,
            );
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(10))]

    #[test]
    fn merged_batches_give_every_model(seed: u64, batch in 1..150_usize) {
        let (labels, noise) = (Vec::from_iter((0..300).map(|i| i / 100 * 7)), normal(300, 8, seed));
        let shared = normal(300, 2, 1) * normal(2, 8, 2);
        let data = Mat::from_fn(300, 8, |i, j| 1e6 + shared[(i, j)] + noise[(i, j)] + ((i / 100 + j) % 3) as f64);
        let (mut moments, mut other) = (Moments::new(), Moments::new());
        for first in (0..300).step_by(batch) {
            let rows = first..(first + batch).min(300);
            let side = if (first / batch) % 2 == 0 { &mut moments } else { &mut other };
            side.update_labelled(data.get(rows.clone(), ..), &labels[rows]).unwrap();
        }
        moments.merge(&other).unwrap();
        assert_small(moments.covariance().unwrap() - covariance(&data, &data), 1e-9);
        let (x, y) = data.split_at_col(3);
        assert_near(Cca::new().fit_moments(&moments, 3).unwrap().correlations(), Cca::new().fit(x, y).unwrap().correlations(), 1e-9);
        let factors = FactorAnalysis::new(2);
        assert_small(factors.fit_moments(&moments).unwrap().loadings() - factors.fit(&data).unwrap().loadings(), 1e-5);
        assert_small(Lda::new().fit_moments(&moments).unwrap().directions() - Lda::new().fit(&data, &labels).unwrap().directions(), 1e-8);
    }
}

#[test]
fn a_refused_batch_changes_nothing() {
    let mut moments = Moments::new();
    moments.update(cross::<f64>(1, 1.0, 0.0)).unwrap();
    assert!(
        moments.update(cross::<f64>(1, f64::NAN, 0.0)).is_err()
            && moments.update(normal(2, 3, 0)).is_err()
    );
    assert_eq!((moments.weight(), moments.mean()), (4.0, vec![0.0; 2]));
}

#[test]
fn the_incremental_form_follows_a_falling_spectrum() {
    let values = Vec::from_iter((0..60).map(|k| 0.8_f64.powi(k)));
    let (data, mut sketch) = (planted((400, 500), &values, 0).0, IncrementalPca::new(5));
    (0..4).for_each(|batch| sketch.update(data.subrows(100 * batch, 100)).unwrap());
    assert_near(&sketch.model().unwrap().singular_values(), &values[..5], 1e-4);
}

#[test]
fn a_weight_counts_as_so_many_copies() {
    let (data, mut weighted) = (normal(3, 2, 0), Moments::new());
    weighted.update_weighted(&data, &[1.0, 2.0, 3.0]).unwrap();
    let copies = Mat::from_fn(6, 2, |i, j| data[([0, 1, 1, 2, 2, 2][i], j)]);
    assert_small(weighted.covariance().unwrap() - covariance(&copies, &copies), 1e-12);
}

#[test]
fn the_incremental_form_keeps_faint_components() {
    let values = [1.0, 1e-3, 1e-6, 1e-9];
    let (data, mut sketch) = (planted((200, 300), &values, 0).0, IncrementalPca::new(4));
    sketch.update(&data).unwrap();
    let found = sketch.model().unwrap().singular_values();
    assert_near(
        &Vec::from_iter(found.iter().zip(values).map(|(found, value)| found / value)),
        &[1.0; 4],
        1e-5,
    );
}
