use classical::{Lda, Mat, Moments, Real};

use crate::{assert_small, identity, normal};

#[test]
fn a_direction_without_variance_comes_first() {
    fn check<T: Real>(columns: &[usize]) {
        let data = Mat::from_fn(6, columns.len(), |i, j| {
            T::of([(i / 3) as f64, (2 * (i % 3)) as f64 - 1.0][columns[j]])
        });
        for lda in [Lda::new(), Lda::new().shrinkage(0.0)] {
            let model = lda.fit(&data, &[0, 0, 0, 1, 1, 1]).unwrap();
            assert_eq!(model.predict(&data).unwrap(), [0, 0, 0, 1, 1, 1]);
            assert!(model.directions()[(0, 1)].abs() < 1e-6 * model.directions()[(0, 0)]);
        }
    }
    for columns in [&[0, 1][..], &[0, 1, 1], &[0, 1, 0]] {
        check::<f32>(columns);
        check::<f64>(columns);
    }
}

fn classes(samples: usize, features: usize, seed: u64) -> (Mat<f64>, Vec<usize>) {
    let (means, noise) = (normal(3, features, 0), normal(samples, features, seed));
    (
        Mat::from_fn(samples, features, |i, j| means[(i % 3, j)] + noise[(i, j)]),
        (0..samples).map(|i| i % 3).collect(),
    )
}

#[test]
fn scores_are_white_within_classes_and_chances_follow_the_distances() {
    let (data, labels) = classes(90, 5, 1);
    let data = data * normal(5, 5, 2);
    let model = Lda::new().fit(&data, &labels).unwrap();
    let scores = model.transform(&data).unwrap();
    let means =
        Mat::from_fn(3, 2, |c, k| (c..90).step_by(3).map(|i| scores[(i, k)] / 30.0).sum::<f64>());
    let rests = Mat::from_fn(90, 2, |i, k| (scores[(i, k)] - means[(i % 3, k)]) / 87_f64.sqrt());
    assert_small(rests.transpose() * &rests - identity(2), 1e-7);
    assert!(f64::abs(means.col(0).transpose() * means.col(1)) < 1e-9);
    let density = |i, c| f64::exp(-0.5 * (scores.row(i) - means.row(c)).squared_norm_l2());
    let chances = Mat::from_fn(90, 3, |i, c| {
        density(i, c) / (0..3).map(|other| density(i, other)).sum::<f64>()
    });
    assert_small(model.probabilities(&data).unwrap() - chances, 1e-9);
}

#[test]
fn many_features_are_shrunk_by_default() {
    let ((data, labels), (unseen, truth), mut moments) =
        (classes(30, 200, 1), classes(60, 200, 2), Moments::new());
    let model = Lda::new().fit(&data, &labels).unwrap();
    assert!(model.shrinkage() > 0.5 && model.predict(&unseen).unwrap() == truth);
    moments.update_labelled(&data, &labels).unwrap();
    assert_small(Lda::new().fit_moments(&moments).unwrap().directions() - model.directions(), 1e-8);
}
