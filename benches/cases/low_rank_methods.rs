use anyhow::Result;
use low_rank::{
    Completion, ErrorModel, Irpca, Lrr, LrrSolver, Mat, OutlierPursuit, Real, Rpca, RpcaSolver,
    planted::{Errors, Instance, Planted, Sampled, Union},
};

use crate::case::{Evidence, Suite, relative_error};

pub(crate) fn add<T: Real>(suite: &mut Suite<'_>) {
    robust_pca::<T>(suite);
    representation::<T>(suite);
    completion::<T>(suite);
}

fn robust_pca<T: Real>(suite: &mut Suite<'_>) {
    let planted = |(rows, columns, rank)| {
        move || -> Result<Instance<T>> { Ok(Planted::new(rows, columns, rank).generate()?) }
    };
    let shape = suite.pick([(10, 3, 1), (70, 50, 2), (1000, 700, 30)]);
    // The published schedules take a full SVD an iteration.
    let slow = suite.pick([(10, 3, 1), (30, 20, 1), (150, 100, 5)]);
    for (name, rpca, shape) in [
        ("rpca", Rpca::new(), shape),
        ("rpca-known-rank", Rpca::new().rank(shape.2), shape),
        ("rpca-stable", Rpca::new().noise(1e-4), shape),
        ("rpca-exact-alm", Rpca::new().solver(RpcaSolver::ExactAlm), slow),
        ("rpca-inexact-alm", Rpca::new().solver(RpcaSolver::InexactAlm), slow),
        ("rpca-apg", Rpca::new().solver(RpcaSolver::Apg), slow),
        ("rpca-adm", Rpca::new().solver(RpcaSolver::Adm), slow),
    ] {
        suite.add(
            name,
            planted(shape),
            move |x| rpca.fit(&x.data),
            |x, parts| Evidence::iterated(x.error_of(parts.low_rank()), parts.report()),
        );
    }
    suite.add(
        "project-robust",
        move || planted(shape)().and_then(|x| Ok((Rpca::new().fit(&x.data)?, x))),
        |(parts, x)| parts.subspace().project_robust(&x.data),
        |(_, x), (clean, report)| Evidence::iterated(x.error_of(clean.as_ref()), &report),
    );

    let (rows, columns, rank) = suite.pick([(10, 3, 1), (100, 12, 2), (5000, 40, 3)]);
    let spiked = move || {
        Ok(Planted::new(rows, columns, rank).errors(Errors::Uniform(10.0)).generate::<T>()?)
    };
    suite.add(
        "irpca",
        spiked,
        |x| Irpca::new().fit(&x.data),
        |_, m| Evidence::reported(m.report()),
    );
    suite.add(
        "irpca-transform",
        move || spiked().and_then(|x| Ok((Irpca::new().fit(&x.data)?, x))),
        |(model, x)| model.transform(&x.data),
        |(_, x), clean| Evidence::direct(relative_error(clean.as_ref(), x.low_rank.as_ref())),
    );
}

fn representation<T: Real>(suite: &mut Suite<'_>) {
    let union = |(dimension, each, features): (usize, usize, usize)| {
        move || -> Result<Mat<T>> {
            let union = Union::new(3, dimension, features).samples_each(each).outliers(each / 10);
            Ok(union.noise(0.1).generate()?.data)
        }
    };
    let data = union(suite.pick([(1, 4, 3), (2, 30, 16), (4, 4000, 100)]));
    let slow = union(suite.pick([(1, 4, 3), (2, 10, 8), (4, 100, 60)]));
    for (name, lrr, data) in [
        ("lrr", Lrr::new(), data),
        ("lrr-entries", Lrr::new().errors(ErrorModel::Entries), slow),
        ("lrr-gaussian", Lrr::new().errors(ErrorModel::Gaussian), data),
        ("lrr-inexact-alm", Lrr::new().solver(LrrSolver::InexactAlm), slow),
    ] {
        suite.add(name, data, move |x| lrr.fit(x), |_, found| Evidence::reported(found.report()));
    }
    suite.add(
        "lrr-dictionary",
        slow,
        |x| Lrr::new().fit_dictionary(x, x.subrows(0, x.nrows() / 2)),
        |_, found| Evidence::reported(found.report()),
    );
    suite.add(
        "lrr-path",
        slow,
        |x| Lrr::new().path(x, &[0.2, 0.3, 0.5])?.collect::<Result<Vec<_>, _>>(),
        |_, fits| Evidence::reported(fits[2].report()),
    );
    suite.add(
        "outlier-pursuit",
        data,
        |x| OutlierPursuit::new().fit(x),
        |_, found| Evidence::reported(found.report()),
    );
}

fn completion<T: Real>(suite: &mut Suite<'_>) {
    let (rows, columns, rank, share) =
        suite.pick([(10, 3, 1, 0.9), (100, 60, 2, 0.4), (10_000, 2000, 10, 0.03)]);
    let exact = Sampled::new(rows, columns, rank).known(share);
    // A slowly falling spectrum makes the rank high, as on real images.
    let (rows, columns, high) = suite.pick([(10, 3, 1), (50, 40, 8), (400, 300, 60)]);
    let noisy = Sampled::new(rows, columns, high).known(0.6).condition(30.0).noise(0.2);
    for (name, method, problem) in [
        ("completion", Completion::new(), exact),
        ("completion-known-rank", Completion::new().rank(rank), exact),
        ("completion-lambda", Completion::new().lambda(2.0), noisy),
    ] {
        suite.add(
            name,
            move || Ok(problem.generate::<T>()?),
            move |x| method.fit_sparse(&x.known),
            |x, found| Evidence::iterated(x.error_of(found.left(), found.right()), found.report()),
        );
    }
    suite.add(
        "fold-in",
        move || {
            let problem = exact.generate::<T>()?;
            Ok((Completion::new().rank(rank).fit_sparse(&problem.known)?, problem))
        },
        |(fitted, x)| fitted.model().transform_sparse(&x.known),
        |(_, x), found| Evidence::direct(x.error_of(found.left(), found.right())),
    );
}
