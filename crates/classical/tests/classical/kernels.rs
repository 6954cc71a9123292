use classical::{Cca, Kernel, KernelCca, KernelLda, KernelPca, Mat};
use core_linalg::factor;

use crate::{assert_near, assert_small, centred, covariance, cross, normal};

#[test]
fn an_offset_does_not_move_the_eigenvalues() {
    let exact = KernelPca::new(4).kernel(Kernel::Rbf(Some(0.1)));
    for method in [exact.clone(), exact.landmarks(4)] {
        for model in [
            method.fit(cross::<f64>(1, 1.0, 0.0)),
            method.fit(cross::<f64>(1, 1.0, 1e9)),
            method.fit(cross::<f32>(1, 1.0, 1e4)),
        ] {
            assert_near(model.unwrap().eigenvalues(), &[0.972676, 0.613063, 0.329680], 2e-6);
        }
    }
}

#[test]
fn the_linear_kernel_has_the_rank_and_the_pre_images_of_pca() {
    let data = cross::<f64>(1, 1.0, 0.0) + Mat::from_fn(4, 2, |_, j| [10.0, 20.0][j]);
    let exact = KernelPca::new(4).kernel(Kernel::Linear);
    for method in [exact.clone(), exact.landmarks(4)] {
        let model = method.fit(&data).unwrap();
        assert_near(model.eigenvalues(), &[18.0, 2.0], 1e-12);
        assert_small(
            model.inverse_transform(model.transform(&data).unwrap()).unwrap() - &data,
            1e-10,
        );
    }
}

#[test]
fn an_indefinite_matrix_is_reported() {
    let entry = |i: usize, j: usize| {
        if i / 2 == j / 2 { [2.0, -0.5][i / 2] * if i == j { 1.0 } else { -1.0 } } else { 0.0 }
    };
    let model =
        KernelPca::new(4).kernel(Kernel::Precomputed).fit(Mat::from_fn(4, 4, entry)).unwrap();
    assert_near(
        &[model.eigenvalues(), &[model.negative_eigenvalue().unwrap()]].concat(),
        &[4.0, -1.0],
        1e-12,
    );
    let lopsided = KernelPca::new(1).kernel(Kernel::Precomputed).fit(normal(4, 4, 0));
    assert!(lopsided.unwrap_err().to_string().contains("symmetric"));
}

#[test]
fn every_kernel_follows_its_formula() {
    type Formula = fn(&[f64], &[f64]) -> f64;
    let formulas: [(Kernel, Formula); 3] = [
        (Kernel::Rbf(Some(0.2)), |x, y| {
            (-0.2 * x.iter().zip(y).map(|(a, b)| (a - b).powi(2)).sum::<f64>()).exp()
        }),
        (Kernel::Laplacian(Some(0.3)), |x, y| {
            (-0.3 * x.iter().zip(y).map(|(a, b)| (a - b).abs()).sum::<f64>()).exp()
        }),
        (Kernel::Polynomial { degree: 3, gamma: Some(0.5), offset: 2.0 }, |x, y| {
            (2.0 + 0.5 * x.iter().zip(y).map(|(a, b)| a * b).sum::<f64>()).powi(3)
        }),
    ];
    let columns = normal(3, 550, 0);
    for (kernel, formula) in formulas {
        let matrix = Mat::from_fn(550, 550, |i, j| {
            formula(columns.col_as_slice(i), columns.col_as_slice(j))
        });
        let eigen = factor::symmetric_eigen(centred(centred(matrix.as_ref()).transpose()).as_ref())
            .unwrap();
        let inputs = [
            (kernel, columns.transpose()),
            (Kernel::own(formula), columns.transpose()),
            (Kernel::Precomputed, matrix.as_ref()),
        ];
        for (kernel, data) in inputs {
            let exact = KernelPca::new(5).kernel(kernel);
            for model in [exact.fit(data).unwrap(), exact.landmarks(550).fit(data).unwrap()] {
                assert_near(model.eigenvalues(), &eigen.values[..5], 1e-7);
                let scores = model.transform(data).unwrap();
                let gap = |i, k: usize| {
                    f64::abs(scores[(i, k)]) / eigen.values[k].sqrt()
                        - f64::abs(eigen.vectors[(i, k)])
                };
                assert_small(Mat::from_fn(550, 5, gap), 1e-5);
            }
        }
    }
}

#[test]
fn pre_images_lie_nearer_to_a_curve_than_noisy_points() {
    let circle = Mat::from_fn(200, 2, |i, j| {
        (std::f64::consts::TAU * (i as f64 / 200.0 + j as f64 / 4.0)).cos()
    });
    let noisy = &circle + normal(200, 2, 0) * classical::faer::Scale(0.15);
    let model = KernelPca::new(8).kernel(Kernel::Rbf(Some(4.0))).fit(&circle).unwrap();
    let stray =
        |points: &Mat<f64>| points.row_iter().map(|row| (row.norm_l2() - 1.0).abs()).sum::<f64>();
    assert!(
        stray(&model.inverse_transform(model.transform(&noisy).unwrap()).unwrap())
            < 0.5 * stray(&noisy)
    );
}

#[test]
fn kernel_cca_finds_what_linear_cca_cannot() {
    let pair = |seed| {
        let x = normal(600, 2, seed);
        (Mat::from_fn(600, 1, |i, _| x.row(i).norm_l2()), x)
    };
    let ((y, x), (unseen_y, unseen_x)) = (pair(0), pair(1));
    assert!(Cca::new().fit(&x, &y).unwrap().correlations()[0] < 0.2);
    for method in [KernelCca::new(1), KernelCca::new(1).landmarks(30)] {
        let model = method.fit(&x, &y).unwrap();
        let (a, b) = (model.transform_x(&unseen_x).unwrap(), model.transform_y(&unseen_y).unwrap());
        assert!(
            covariance(&a, &b)[(0, 0)].powi(2)
                > 0.98 * covariance(&a, &a)[(0, 0)] * covariance(&b, &b)[(0, 0)]
        );
    }
    let noisy = &x * normal(2, 3, 2) + normal(600, 3, 3);
    let linear = KernelCca::new(5).kernel(Kernel::Linear).ridge(1e-12).fit(&x, &noisy).unwrap();
    assert_near(linear.correlations(), Cca::new().fit(&x, &noisy).unwrap().correlations(), 1e-9);
}

#[test]
fn the_kernel_discriminant_separates_rings() {
    let rings = |turn: f64| {
        Mat::from_fn(300, 2, |i, j| (1 + i % 3) as f64 * (i as f64 + turn + j as f64 * 1.5).cos())
    };
    let labels = Vec::from_iter((0..300).map(|i| 10 * (i % 3)));
    for method in [KernelLda::new(), KernelLda::new().landmarks(40)] {
        assert_eq!(method.fit(rings(0.0), &labels).unwrap().predict(rings(0.5)).unwrap(), labels);
    }
}

#[test]
fn limits_name_the_way_out() {
    let refused = KernelPca::new(2).fit(normal(20_001, 1, 0)).unwrap_err().to_string();
    assert!(refused.contains("landmarks"), "{refused}");
    let own =
        KernelPca::new(1).kernel(Kernel::own(|x, y| x[0] * y[0])).fit(normal(5, 1, 0)).unwrap();
    let folder = tempfile::tempdir().unwrap();
    assert!(own.save(folder.path().join("model")).unwrap_err().to_string().contains("your own"));
}

#[test]
fn landmarks_give_the_linear_methods_over_many_batches() {
    let labels = Vec::from_iter((0..20_000).map(|i| i % 3));
    let mixed = normal(20_000, 6, 0) * normal(6, 6, 1);
    let data = Mat::from_fn(20_000, 6, |i, j| 50.0 + mixed[(i, j)] + ((labels[i] + j) % 3) as f64);

    let pca = KernelPca::new(6).kernel(Kernel::Linear).landmarks(20).fit(&data).unwrap();
    let values = classical::Pca::new().fit(&data).unwrap().singular_values();
    assert_near(pca.eigenvalues(), &Vec::from_iter(values.iter().map(|value| value * value)), 1e-8);
    assert_small(pca.inverse_transform(pca.transform(&data).unwrap()).unwrap() - &data, 1e-7);

    let (x, y) = data.split_at_col(3);
    let cca =
        KernelCca::new(3).kernel(Kernel::Linear).landmarks(20).ridge(1e-12).fit(x, y).unwrap();
    assert_near(cca.correlations(), Cca::new().fit(x, y).unwrap().correlations(), 1e-7);

    let lda =
        KernelLda::new().kernel(Kernel::Linear).landmarks(20).ridge(1e-12).fit(&data, &labels);
    let linear = classical::Lda::new().fit(&data, &labels).unwrap();
    assert_eq!(lda.unwrap().predict(&data).unwrap(), linear.predict(&data).unwrap());
}

#[test]
fn every_exact_form_has_an_adjustable_limit() {
    let (data, labels) = (normal(11, 2, 0), Vec::from_iter((0..11).map(|i| i % 2)));
    for refusal in [
        KernelPca::new(1).max_samples(10).fit(&data).unwrap_err(),
        KernelCca::new(1).max_samples(10).fit(&data, &data).unwrap_err(),
        KernelLda::new().max_samples(10).fit(&data, &labels).unwrap_err(),
    ] {
        assert!(refusal.to_string().contains("use landmarks"), "{refusal}");
    }
    assert!(KernelLda::new().max_samples(10).landmarks(5).fit(&data, &labels).is_ok());
}

#[test]
fn neither_the_seed_nor_the_unit_changes_scores_on_landmarks_that_span_all() {
    let data = normal(9000, 3, 0) * normal(3, 3, 1);
    let scores = |seed, unit: f64| {
        let (scaled, method) = (&data * unit, KernelPca::new(3).kernel(Kernel::Linear));
        method.landmarks(20).seed(seed).fit(&scaled).unwrap().transform(&scaled).unwrap() / unit
    };
    for (seed, unit) in [(1, 1.0), (2, 1.0), (3, 1e80), (4, 1e-90)] {
        assert_small(scores(seed, unit) - scores(0, 1.0), 1e-7);
    }
}
