use classical::{FactorAnalysis, Mat, Rotation};
use core_linalg::{
    factor,
    product::{scale_columns, scaled},
};
use proptest::prelude::*;

use crate::{assert_near, assert_small, covariance, hadamard, normal};

/// Eight samples with exactly these correlations.
fn correlated([a, b, c]: [f64; 3]) -> Mat<f64> {
    let mut root = Mat::from_fn(3, 3, |i, j| [[1.0, 0.0, 0.0], [a, 1.0, 0.0], [b, c, 1.0]][i][j]);
    assert!(factor::cholesky_in_place(root.as_mut()));
    Mat::from_fn(8, 3, |i, j| hadamard(i, j + 1)) * root.transpose()
}

fn loadings<T: classical::Real>(data: Mat<T>) -> (Vec<f64>, Vec<usize>) {
    let model = FactorAnalysis::new(1).fit(data).unwrap();
    (model.standardized_loadings().row(0).iter().copied().collect(), model.boundary_features())
}

#[test]
fn units_do_not_matter() {
    for units in [[1.0; 3], [1.0, 1e3, 1e-3]] {
        let data = correlated([0.72, 0.63, 0.56]);
        for (found, boundary) in [
            loadings::<f64>(scale_columns(data.as_ref(), &units)),
            loadings::<f32>(scale_columns(data.as_ref(), &units)),
        ] {
            assert_near(&found, &[0.9, 0.8, 0.7], 1e-5);
            assert!(boundary.is_empty());
        }
    }
}

#[test]
fn a_heywood_case_is_reported() {
    let (found, boundary) = loadings(correlated([0.8, 0.8, 0.5]));
    assert_near(&found, &[1.0, 0.8, 0.8], 1e-4);
    assert_eq!(boundary, [0]);
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(200))]

    /// With too few factors, too many, and fewer samples than features.
    #[test]
    fn the_likelihood_is_stationary(seed: u64, samples in 12..200_usize, features in 6..40_usize, count in 1..6_usize) {
        let data = normal(samples, 3, seed) * normal(3, features, !seed) + normal(samples, features, seed / 2);
        let model = FactorAnalysis::new(count).fit(&data).unwrap();
        let (loadings, noise) = (model.loadings(), model.noise_variances());
        let mut fitted = loadings.transpose() * &loadings;
        (0..features).for_each(|j| fitted[(j, j)] += noise[j]);
        let root = factor::inverse_cholesky(fitted.as_ref(), 1e-15).unwrap();
        let (inverse, sample) = (root.transpose() * &root, scaled::<f64, f64>(covariance(&data, &data).as_ref(), 1.0 - (samples as f64).recip()));
        let slope = &inverse * (&sample - fitted) * &inverse;
        assert_small(&loadings * &slope, 1e-4);
        assert!((0..features).all(|j| (slope[(j, j)] * noise[j]).abs() < 1e-5 || model.boundary_features().contains(&j)));
        let logs: f64 = (0..features).map(|j| root[(j, j)].ln() - 0.5 * std::f64::consts::TAU.ln()).sum();
        assert_near(&[model.report().objective.unwrap()], &[logs - 0.5 * (inverse * sample).diagonal().column_vector().sum()], 1e-7);
    }
}

#[test]
fn rotations_find_a_simple_structure_and_keep_the_fit() {
    for (rotation, shared, stray) in [(Rotation::Varimax, 0.0, 1e-4), (Rotation::Promax, 0.4, 0.03)]
    {
        let source = |i, k: usize| {
            f64::sqrt(1.0 - shared) * hadamard(i, 1 + k) + f64::sqrt(shared) * hadamard(i, 3)
        };
        let data =
            Mat::from_fn(16, 6, |i, j| source(i, j / 3) + [0.5, 0.7][j / 3] * hadamard(i, 4 + j));
        let (plain, turned) = (
            FactorAnalysis::new(2).fit(&data).unwrap(),
            FactorAnalysis::new(2).rotation(rotation).fit(&data).unwrap(),
        );
        let (loadings, correlations) = (turned.loadings(), turned.factor_correlations());
        assert_small(&loadings - Mat::from_fn(2, 6, |k, j| f64::from(j / 3 == k)), stray);
        assert!((correlations[(0, 1)] - shared).abs() < 2.0 * stray);
        assert_small(
            loadings.transpose() * correlations * &loadings
                - plain.loadings().transpose() * plain.loadings(),
            1e-9,
        );
        let [a, b] = [plain, turned]
            .map(|model| model.inverse_transform(model.transform(&data).unwrap()).unwrap());
        assert_small(a - b, 1e-9);
    }
}
