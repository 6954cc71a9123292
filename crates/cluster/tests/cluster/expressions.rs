//! Self-expressions against their optimality conditions.

use cluster::{
    Affinity, ElasticNet, Expression, HalfNorm, LeastSquares, Mat, Omp, Shape, Ssc, planted,
};

fn data() -> Mat<f64> {
    planted::subspaces(3, 3, (15, 12), 0.05, 0).unwrap().0
}

fn solve(expression: impl Into<Expression>, data: &Mat<f64>) -> Mat<f64> {
    expression.into().solve(data).unwrap().to_dense().unwrap()
}

fn units(data: &Mat<f64>) -> Mat<f64> {
    Mat::from_fn(data.nrows(), data.ncols(), |i, j| data[(i, j)] / data.row(i).norm_l2())
}

/// The largest breach of optimality for sparse·‖C‖₁ + ½ridge·‖C‖² + ½fit·‖X − CX‖².
fn breach(x: &Mat<f64>, c: &Mat<f64>, [sparse, ridge, fit]: [f64; 3]) -> f64 {
    let pull = (x - c * x) * x.transpose();
    let entry = |i, j| match (c[(i, j)], fit * pull[(i, j)] - ridge * c[(i, j)]) {
        (own, _) if i == j => own,
        (0.0, force) => (force.abs() - sparse).max(0.0),
        (value, force) => force - sparse * value.signum(),
    };
    Mat::from_fn(c.nrows(), c.ncols(), entry).norm_max()
}

fn ssc_weight(x: &Mat<f64>) -> f64 {
    let mut products = x * x.transpose();
    products.diagonal_mut().fill(0.0);
    20.0 / products.col_iter().map(|column| column.norm_max()).fold(f64::INFINITY, f64::min)
}

#[test]
fn the_convex_forms_are_at_their_optima() {
    let x = data();
    assert!(breach(&x, &solve(Ssc::new(), &x), [1.0, 0.0, ssc_weight(&x)]) < 1e-5);
    assert!(breach(&units(&x), &solve(ElasticNet::new(), &x), [0.9, 0.1, 20.0]) < 1e-5);
    for x in [x.subrows(0, 7).to_owned(), x] {
        assert!(breach(&x, &solve(LeastSquares::new().lambda(0.2), &x), [0.0, 0.2, 1.0]) < 1e-10);
    }
}

#[test]
fn the_published_solver_ends_near_the_optimum() {
    let objective = |ssc: Ssc| Expression::from(ssc).solve(data()).unwrap().report().objective;
    let excess = objective(Ssc::new().published(true)).unwrap() / objective(Ssc::new()).unwrap();
    assert!((1.0..1.1).contains(&excess), "{excess}");
}

#[test]
fn affine_rows_sum_to_one() {
    let x = data() + Mat::<f64>::ones(45, 12);
    for ssc in [Ssc::new(), Ssc::new().published(true), Ssc::new().outlier_entries(true)] {
        let c = solve(ssc.affine(true), &x);
        assert!(c.row_iter().all(|row| (row.sum() - 1.0).abs() < 0.02), "{ssc:?}");
    }
}

#[test]
fn the_gap_for_outliers_is_a_true_bound() {
    let x = data();
    let gamma = 20.0 / x.row_iter().fold(0.0, |most, row| row.norm_l1().max(most));
    let [(rough, gap), (fine, small)] = [0.03, 1e-4].map(|tolerance| {
        let ssc = Ssc::new().outlier_entries(true).tolerance(tolerance);
        let found = Expression::from(ssc).solve(&x).unwrap();
        let c = found.to_dense().unwrap();
        let objective = c.norm_l1() + gamma * (&x - &c * &x).norm_l1();
        assert!((found.report().objective.unwrap() / objective - 1.0).abs() < 1e-4);
        (objective, found.report().gap.unwrap())
    });
    assert!(rough * (1.0 - gap) <= fine && fine < rough && small < 0.01);
}

#[test]
fn clean_samples_are_written_by_their_own_subspace() {
    let x = planted::subspaces(3, 3, (15, 30), 0.0, 0).unwrap().0;
    for c in [solve(Shape::Clean, &x), solve(Omp::new().sparsity(3), &x)] {
        let foreign = Mat::from_fn(45, 45, |i, j| if i / 15 == j / 15 { 0.0 } else { c[(i, j)] });
        assert!(foreign.norm_max() < 1e-4 && (&x - c * &x).norm_max() < 1e-4);
    }
}

#[test]
fn no_single_coefficient_can_lower_the_half_norm_objective() {
    let x = units(&data());
    let graph = Affinity::Neighbors(3).graph(&x).unwrap();
    let degree = graph.weights().values().iter().sum::<f64>() / 45.0;
    let objective = |c: &Mat<f64>| {
        let rough: f64 = graph
            .weights()
            .triplets()
            .map(|(i, j, w)| 0.5 * w * (c.row(i) - c.row(j)).squared_norm_l2())
            .sum();
        let roots: f64 =
            c.col_iter().flat_map(|column| column.iter()).map(|value| value.abs().sqrt()).sum();
        roots
            + 2.0 * rough / degree
            + 15.0 * (&x - c * &x).row_iter().map(|row| row.norm_l2()).sum::<f64>()
    };
    let found =
        HalfNorm::new().alpha(2.0).beta(15.0).tolerance(1e-13).solve_on(&x, &graph).unwrap();
    let c = found.to_dense().unwrap();
    assert!((objective(&c) / found.report().objective.unwrap() - 1.0).abs() < 1e-9);
    for (i, j, value) in found.sparse().unwrap().triplets() {
        for factor in [0.99, 1.01] {
            let mut moved = c.clone();
            moved[(i, j)] = factor * value;
            assert!(i != j && objective(&moved) > objective(&c) - 1e-9);
        }
    }
}
