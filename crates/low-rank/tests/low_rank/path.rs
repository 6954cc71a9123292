//! A path gives what separate fits give, for less work.

use low_rank::{
    Error, Irpca, Lrr, Mat, OutlierPursuit, Report, Rpca,
    planted::{Errors, Planted, Union},
};

/// Fits each λ alone and along the path, and compares their reports.
macro_rules! assert_path_agrees {
    ($settings:expr, $data:expr, $first:expr) => {{
        let lambdas: Vec<f64> = (0..6).map(|step| $first * 1.03_f64.powi(step)).collect();
        let alone = lambdas
            .iter()
            .map(|&lambda| $settings.lambda(lambda).fit($data).unwrap().report().clone());
        let along =
            $settings.path($data, &lambdas).unwrap().map(|fit| fit.unwrap().report().clone());
        compare(alone.collect(), along.collect());
    }};
}

#[track_caller]
fn compare(alone: Vec<Report>, along: Vec<Report>) {
    assert_eq!(alone.len(), along.len());
    for (alone, along) in alone.iter().zip(&along) {
        let allowed = alone.gap.unwrap().max(along.gap.unwrap()) + 1e-12;
        assert!(
            along.converged()
                && (along.objective.unwrap() / alone.objective.unwrap() - 1.0).abs()
                    <= 1.01 * allowed
        );
    }
    let [cold, warm] =
        [alone, along].map(|reports| reports.iter().map(|report| report.iterations).sum::<usize>());
    assert!(warm < cold, "{warm} iterations against {cold}");
}

#[test]
fn paths_agree_with_separate_fits() {
    // The larger sizes start in f32.
    for size in [40, 200] {
        let damaged = Planted::new(size, size + 30, 3).corrupted(0.1).errors(Errors::Uniform(5.0));
        let damaged = damaged.generate::<f64>().unwrap().data;
        let union = Union::new(3, 3, size)
            .samples_each(size / 2)
            .outliers(9)
            .noise(0.2)
            .generate::<f64>()
            .unwrap()
            .data;
        assert_path_agrees!(Rpca::new(), &damaged, 0.8 / (size as f64).sqrt());
        assert_path_agrees!(Irpca::new(), &damaged, 0.5 / size as f64);
        assert_path_agrees!(Lrr::new(), &union, 0.6);
        assert_path_agrees!(OutlierPursuit::new(), &union, 0.55);
    }
}

#[test]
fn a_path_survives_leaps_and_closed_forms() {
    let data = Union::new(3, 3, 40).outliers(9).noise(0.2).generate::<f64>().unwrap().data;
    let lambdas = [0.3, 1e-9, 3.0, 1e9, 0.05, 0.3];
    macro_rules! check {
        ($($settings:expr),*) => {$(
            let objectives: Vec<f64> = $settings.path(&data, &lambdas).unwrap().map(|fit| fit.unwrap().report().objective.unwrap()).collect();
            assert!((objectives[5] / objectives[0] - 1.0).abs() < 1e-3);
        )*};
    }
    check!(Rpca::new(), Lrr::new(), Irpca::new(), OutlierPursuit::new());
}

#[test]
fn a_bad_lambda_is_refused_before_any_fit() {
    let data = Mat::<f64>::ones(3, 3);
    assert!(matches!(
        Lrr::new().path(&data, &[1.0, 0.0]),
        Err(Error::Parameter { name: "lambda", .. })
    ));
    assert!(matches!(
        Rpca::new().path(&data, &[f64::NAN]),
        Err(Error::Parameter { name: "lambda", .. })
    ));
}
