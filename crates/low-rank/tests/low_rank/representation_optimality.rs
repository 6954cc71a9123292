//! Optimality of LRR, IRPCA and outlier pursuit, checked without their solvers.

use core_linalg::{factor, product::scale_columns, random::Random};
use low_rank::{
    ErrorModel, Irpca, Lrr, LrrSolver, Mat, MatRef, OutlierPursuit, Report, planted::Union,
};
use proptest::prelude::*;

use crate::{awkward::awkward_matrix, nuclear_norm};

const MODELS: [ErrorModel; 3] = [ErrorModel::Samples, ErrorModel::Entries, ErrorModel::Gaussian];

fn loss(errors: ErrorModel, matrix: MatRef<'_, f64>) -> f64 {
    match errors {
        ErrorModel::Samples => matrix.row_iter().map(|row| row.norm_l2()).sum(),
        ErrorModel::Entries => matrix.norm_l1(),
        _ => matrix.squared_norm_l2(),
    }
}

fn objective(errors: ErrorModel, lambda: f64, [data, z, atoms]: [&Mat<f64>; 3]) -> f64 {
    nuclear_norm(z.as_ref()) + lambda * loss(errors, (data - z * atoms).as_ref())
}

fn bound(report: &Report) -> f64 {
    report.objective.unwrap() * (1.0 - report.gap.unwrap())
}

/// The gradient of λ times the loss at `error`, which must have no zero row.
fn gradient(errors: ErrorModel, lambda: f64, error: MatRef<'_, f64>) -> Mat<f64> {
    let weight =
        |i| if errors == ErrorModel::Samples { error.row(i).norm_l2().recip() } else { 2.0 };
    Mat::from_fn(error.nrows(), error.ncols(), |i, j| lambda * weight(i) * error[(i, j)])
}

/// G is a subgradient of the nuclear norm at Z exactly when ‖G‖₂ ≤ 1 and ⟨G, Z⟩ = ‖Z‖\*.
#[track_caller]
fn assert_subgradient(g: Mat<f64>, z: MatRef<'_, f64>) {
    let inner: f64 = g.col_iter().zip(z.col_iter()).map(|(g, z)| g.transpose() * z).sum();
    let norm = factor::singular_values(g.as_ref()).unwrap()[0];
    assert!(norm <= 1.0 + 1e-5 && (inner / nuclear_norm(z) - 1.0).abs() < 1e-5, "{norm}, {inner}");
}

/// The primal-dual method of Chambolle and Pock on dense matrices: slow, and simple enough to trust.
fn reference(errors: ErrorModel, lambda: f64, data: &Mat<f64>, atoms: &Mat<f64>) -> f64 {
    let step = 0.99 / factor::singular_values(atoms.as_ref()).unwrap()[0];
    let mut y = Mat::<f64>::zeros(data.nrows(), data.ncols());
    let mut z = Mat::<f64>::zeros(data.nrows(), atoms.nrows());
    for _ in 0..4000 {
        let svd = factor::svd((&z + &y * atoms.transpose() * step).as_ref()).unwrap();
        let shrunk: Vec<f64> = svd.values.iter().map(|value| (value - step).max(0.0)).collect();
        let next = scale_columns::<f64, f64>(svd.left.as_ref(), &shrunk) * svd.right.transpose();
        let moved = &y + (data - (&next * 2.0 - &z) * atoms) * step;
        y = Mat::from_fn(y.nrows(), y.ncols(), |i, j| match errors {
            ErrorModel::Samples => moved[(i, j)] / (moved.row(i).norm_l2() / lambda).max(1.0),
            ErrorModel::Entries => moved[(i, j)].clamp(-lambda, lambda),
            _ => moved[(i, j)] / (1.0 + step / (2.0 * lambda)),
        });
        z = next;
    }
    objective(errors, lambda, [data, &z, atoms])
}

#[test]
fn the_gradient_of_the_loss_is_a_subgradient_of_the_nuclear_norm() {
    // The larger starts in f32, uses the block route and is too wide for acceleration.
    for (features, samples_each) in [(30, 25), (48, 700)] {
        let data = Union::new(3, 2, features).samples_each(samples_each).outliers(9).noise(0.2);
        let data = data.generate::<f64>().unwrap().data;
        let few = data.subrows(20, 12).to_owned();
        for errors in [ErrorModel::Samples, ErrorModel::Gaussian] {
            let lrr = Lrr::new().errors(errors).tolerance(1e-9);
            let own = (samples_each < 100).then(|| (lrr.fit(&data).unwrap(), &data));
            // The default would fit the atoms themselves exactly, where the loss has no gradient.
            let by_few = lrr.lambda(0.3).fit_dictionary(&data, &few).unwrap();
            for (found, atoms) in own.into_iter().chain([(by_few, &few)]) {
                let g =
                    gradient(errors, found.lambda().unwrap(), found.error()) * atoms.transpose();
                assert_subgradient(g, found.to_dense().unwrap().as_ref());
            }
        }
        let found = OutlierPursuit::new().tolerance(1e-9).fit(&data).unwrap();
        let g = gradient(ErrorModel::Samples, found.lambda().unwrap(), found.error());
        assert_subgradient(g, found.low_rank());
    }
}

#[test]
fn irpca_is_lrr_of_the_features_under_errors_in_entries() {
    let data: Mat<f64> = Random::new(3).normal_matrix(9, 6);
    let model = Irpca::new().lambda(0.12).tolerance(1e-7).fit(&data).unwrap();
    let (p, features) = (model.left() * model.right().transpose(), data.transpose().to_owned());
    let measured = objective(ErrorModel::Entries, 0.12, [&features, &p, &features]);
    let expected = reference(ErrorModel::Entries, 0.12, &features, &features);
    assert!((measured / expected - 1.0).abs() < 1e-5 && (1..6).contains(&model.rank()));
    assert!((model.transform(&data).unwrap() - &data * p.transpose()).norm_max() < 1e-12);
}

#[test]
fn tiles_of_tall_and_wide_data_give_true_bounds() {
    for (rows, columns) in [(1700, 24), (24, 1700)] {
        let planted = low_rank::planted::Planted::new(rows, columns, 2)
            .errors(low_rank::planted::Errors::Uniform(9.0));
        let data = planted.generate::<f64>().unwrap().data;
        let [rough, fine] = [1e-2, 1e-5].map(|gap| Irpca::new().tolerance(gap).fit(&data).unwrap());
        let nuclear: f64 = fine.left().col_iter().map(|column| column.norm_l2()).sum();
        let measured = nuclear + fine.lambda() * fine.split(&data).unwrap().1.norm_l1();
        assert!((fine.report().objective.unwrap() / measured - 1.0).abs() < 1e-9);
        assert!(bound(rough.report()) <= measured && bound(fine.report()) <= measured);
        assert!(rough.report().objective.unwrap() <= measured / (1.0 - 1e-2));
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(24))]

    #[test]
    fn every_gap_brackets_an_independent_optimum(
        (samples, features, atom_count) in (2..8_usize, 2..7_usize, 0..7_usize),
        model in 0..3_usize,
        lambda in 0.1..1.0,
        seed: u64,
    ) {
        let (mut random, errors) = (Random::new(seed), MODELS[model]);
        let data: Mat<f64> = random.normal_matrix(samples, features);
        let atoms = if atom_count == 0 { data.clone() } else { random.normal_matrix(atom_count, features) };
        let fit = |lrr: Lrr| {
            let lrr = lrr.errors(errors).lambda(lambda);
            if atom_count == 0 { lrr.fit(&data) } else { lrr.fit_dictionary(&data, &atoms) }.unwrap()
        };
        let optimum = reference(errors, lambda, &data, &atoms);
        let early = [1, 2, 5, 12].map(|count| Lrr::new().max_iterations(count));
        for lrr in early.into_iter().chain([Lrr::new(), Lrr::new().solver(LrrSolver::InexactAlm)]) {
            let found = fit(lrr);
            let measured = objective(errors, lambda, [&data, &found.to_dense().unwrap(), &atoms]);
            prop_assert!((found.report().objective.unwrap() / measured - 1.0).abs() < 1e-9);
            prop_assert!(bound(found.report()) <= optimum * (1.0 + 1e-12), "{}", found.report());
        }
        let tight = fit(Lrr::new().tolerance(1e-7)).report().objective.unwrap();
        prop_assert!(tight <= optimum * (1.0 + 2e-7) && optimum <= tight * (1.0 + 1e-3));
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(150))]

    #[test]
    fn awkward_data_converges_to_what_is_reported(model in 0..3_usize, seed: u64) {
        let holed = awkward_matrix(seed, 50);
        let data = Mat::from_fn(holed.nrows(), holed.ncols(), |i, j| if holed[(i, j)].is_nan() { 0.0 } else { holed[(i, j)] });
        let lrr = Lrr::new().errors(MODELS[model]);
        let (found, early) = (lrr.fit(&data).unwrap(), lrr.clone().max_iterations(3).fit(&data).unwrap());
        prop_assert!(found.report().gap.unwrap() <= 1e-3);
        prop_assert!(bound(early.report()) <= found.report().objective.unwrap() * (1.0 + 1e-9));
        prop_assert!((found.to_dense().unwrap() * &data + found.error() - &data).norm_l2() <= 1e-5 * data.norm_l2());

        let pursuit = OutlierPursuit::new().fit(&data).unwrap();
        prop_assert!(pursuit.report().gap.unwrap() <= 1e-4);
    }
}
