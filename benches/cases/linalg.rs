use core_linalg::{
    Mat, PartialEigen, PartialSvd, Real,
    factor::{self, Svd},
    product::{multiply, scale_columns},
    threshold::shrink_singular_values,
};
use low_rank::planted::Planted;

use crate::case::{Evidence, Suite, relative_error};

pub(crate) fn add<T: Real>(suite: &mut Suite<'_>) {
    let (rows, columns, rank) = suite.pick([(10, 3, 1), (150, 60, 4), (5000, 300, 20)]);
    let matrix =
        move || Ok(Planted::new(rows, columns, rank).corrupted(1e-3).generate::<T>()?.data);
    let misfit = |matrix: &Mat<T>, svd: Svd<T>| {
        let left = scale_columns(svd.left.as_ref(), &svd.values);
        relative_error(multiply(left.as_ref(), svd.right.transpose()).as_ref(), matrix.as_ref())
    };
    let direct = move |matrix: &Mat<T>, svd| Evidence::direct(misfit(matrix, svd));
    suite.add("svd", matrix, |x| factor::svd(x.as_ref()), direct);
    suite.add("shrink", matrix, |x| shrink_singular_values(x.as_ref(), 0.1), direct);
    suite.add(
        "partial-svd",
        matrix,
        move |x| PartialSvd::new(rank).solve(&x.as_ref()),
        move |x, (svd, report)| Evidence::iterated(misfit(x, svd), &report),
    );
    suite.add(
        "partial-eigen",
        move || matrix().map(|x: Mat<T>| multiply(x.transpose(), x.as_ref())),
        move |gram| PartialEigen::largest(rank).solve(&gram.as_ref()),
        |_, (eigen, report)| Evidence::iterated(eigen.values.iter().sum::<f64>().recip(), &report),
    );
}
