use core_linalg::{product::multiply, random::Random};
use low_rank::{Mat, Missing, Rpca, Subspace, planted::Planted};
use proptest::prelude::*;

#[test]
fn unseen_samples_are_cleaned_and_filled_in() {
    let problem = Planted::new(140, 100, 3).corrupted(0.1).generate::<f64>().unwrap();
    let parts = Rpca::new().missing(Missing::Nan).fit(problem.data.subrows(0, 120)).unwrap();
    let (subspace, truth) = (parts.subspace(), problem.low_rank.subrows(120, 20));
    let with_holes = |source: &Mat<f64>| {
        Mat::from_fn(20, 100, |i, j| if (i + j) % 4 == 0 { f64::NAN } else { source[(120 + i, j)] })
    };

    let (cleaned, report) = subspace.project_robust(with_holes(&problem.data)).unwrap();
    assert!(report.converged() && (cleaned - truth).norm_l2() < 1e-6 * truth.norm_l2());
    assert!(
        (subspace.project(with_holes(&problem.low_rank)).unwrap() - truth).norm_l2()
            < 1e-6 * truth.norm_l2()
    );

    let two_seen = Mat::from_fn(1, 100, |_, j| if j < 2 { 1.0 } else { f64::NAN });
    assert!(
        subspace
            .project(&two_seen)
            .unwrap_err()
            .to_string()
            .contains("2 observed entries of row 0")
    );
    let error = subspace.transform(Mat::ones(1, 99)).unwrap_err();
    assert_eq!(error.to_string(), "the number of features is 99, but must be 100");
}

#[test]
fn a_subspace_of_no_dimensions_projects_to_zero_and_is_saved() {
    let file = tempfile::NamedTempFile::new().unwrap();
    Rpca::new().fit(Mat::<f32>::zeros(3, 4)).unwrap().subspace().save(file.path()).unwrap();
    let (subspace, samples) = (Subspace::<f32>::load(file.path()).unwrap(), Mat::ones(2, 4));
    assert_eq!(subspace.project(&samples).unwrap(), Mat::<f32>::zeros(2, 4));
    assert_eq!(subspace.project_robust(&samples).unwrap().0, Mat::<f32>::zeros(2, 4));
}

#[test]
fn a_version_1_model_still_opens() {
    let subspace = Subspace::<f64>::load(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/tests/models/subspace-1.subspace"
    ))
    .unwrap();
    let projected = subspace.project(Mat::from_fn(1, 3, |_, j| [9.0, 0.0, 0.0][j])).unwrap();
    assert!((projected - Mat::from_fn(1, 3, |_, j| [1.0, 2.0, 2.0][j])).norm_max() < 1e-12);
}

#[test]
fn a_fit_far_above_the_median_entry_is_not_clipped() {
    let direction = Mat::from_fn(1, 9, |_, j| if j < 4 { 1e7 } else { 1.0 });
    let (projected, _) =
        Subspace::spanned_by(&direction).unwrap().project_robust(&direction).unwrap();
    assert!((projected - &direction).norm_max() < 1.0);
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(100))]

    /// Some best l1 fit by a plane passes through two of the entries, so trying every pair finds it.
    #[test]
    fn the_robust_projection_is_the_best_of_all_vertices(features in 2..25_usize, rounded: bool, seed: u64) {
        let mut random = Random::new(seed);
        let plane: Mat<f64> = random.normal_matrix(2, features);
        let sample = Mat::from_fn(1, features, |_, _| random.normal() / random.normal());
        let sample = Mat::from_fn(1, features, |_, j| if rounded { sample[(0, j)].round() } else { sample[(0, j)] });
        let through = |a: usize, b: usize| {
            let determinant = plane[(0, a)] * plane[(1, b)] - plane[(0, b)] * plane[(1, a)];
            let coordinate = |k: usize| (sample[(0, a)] * plane[(1 - k, b)] - sample[(0, b)] * plane[(1 - k, a)]) / determinant;
            let point = multiply(Mat::from_fn(1, 2, |_, k| [coordinate(0), -coordinate(1)][k]).as_ref(), plane.as_ref());
            (point - &sample).norm_l1()
        };
        let best = (0..features).flat_map(|a| (0..a).map(move |b| (a, b))).map(|(a, b)| through(a, b)).fold(f64::INFINITY, f64::min);
        let (projected, _) = Subspace::spanned_by(&plane).unwrap().project_robust(&sample).unwrap();
        prop_assert!(((projected - &sample).norm_l1() - best).abs() <= 1e-7 * (1.0 + best));
    }
}
