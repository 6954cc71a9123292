//! Matrices with uneven scales, offsets, noise, ties, holes and huge errors, in any combination.

use core_linalg::{product::multiply, random::Random};
use low_rank::{Mat, Missing, Rpca};
use proptest::prelude::*;

use crate::objective;

pub(crate) fn awkward_matrix(seed: u64, most_rows: usize) -> Mat<f64> {
    let mut random = Random::new(seed);
    let mut pick = |options: &[f64]| options[(random.uniform() * options.len() as f64) as usize];
    let (decay, unevenness) = (pick(&[0.0, 0.0, 2.0, 5.0]), pick(&[0.0, 0.0, 0.5, 2.0]));
    let (offset, noise) = (pick(&[0.0, 0.0, 3.0, 1e6]), pick(&[0.0, 0.0, 1e-6, 0.3]));
    let (share, size) = (pick(&[0.0, 0.02, 0.1, 0.3]), pick(&[1.0, 10.0, 1e3, 1e9]));
    let (rounded, holes) = (pick(&[0.0, 0.0, 0.0, 1.0]) > 0.0, pick(&[0.0, 0.0, 0.0, 0.3]));

    let rows = (most_rows as f64).powf(random.uniform()) as usize;
    let columns = 1 + (rows as f64 * 8_f64.powf(random.uniform())) as usize;
    let rank = 1 + (rows as f64 * random.uniform() / 4.0) as usize;
    let left = Mat::from_fn(rows, rank, |_, j| {
        random.normal() * 0.1_f64.powf(decay * j as f64 / rank as f64)
    });
    let clean = multiply(left.as_ref(), random.normal_matrix(rank, columns).as_ref());
    let weights: Vec<f64> = (0..rows).map(|_| (unevenness * random.normal()).exp()).collect();
    Mat::from_fn(rows, columns, |i, j| {
        let error = if random.uniform() < share { size } else { noise } * random.normal();
        let value = weights[i] * clean[(i, j)] + offset + error;
        match (i > 0 && j > 0 && random.uniform() < holes, rounded) {
            (true, _) => f64::NAN,
            (false, true) => value.round(),
            (false, false) => value,
        }
    })
}

fn converges_to_what_it_reports(seed: u64) {
    let data = awkward_matrix(seed, 120);
    let parts = Rpca::new().missing(Missing::Nan).fit(&data).unwrap();
    let report = parts.report();
    assert!(report.gap.unwrap() <= 1e-3, "seed {seed}: {report}");
    let measured = objective(&data, parts.low_rank(), parts.lambda().unwrap());
    assert!((report.objective.unwrap() - measured).abs() <= 1e-9 * measured, "seed {seed}");

    let left_over = |i, j| data[(i, j)] - parts.low_rank()[(i, j)] - parts.sparse()[(i, j)];
    let left_over =
        Mat::from_fn(data.nrows(), data.ncols(), |i, j| f64::max(left_over(i, j).abs(), 0.0));
    assert!(
        left_over.norm_l2() <= 1e-5 * parts.low_rank().norm_l2() + 1e-12 * measured,
        "seed {seed}"
    );

    let single = Rpca::new()
        .missing(Missing::Nan)
        .fit(core_linalg::product::scaled::<f64, f32>(data.as_ref(), 1.0));
    assert!(single.unwrap().report().gap.unwrap() <= 1e-3, "seed {seed} in f32");
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(120))]

    #[test]
    fn the_default_solver_converges(seed: u64) {
        converges_to_what_it_reports(seed);
    }
}

#[test]
fn problems_of_many_scales_converge() {
    // In turn they need: a proof retried after early failures, a restart of the penalty, and an
    // early change to f64.
    [2484, 2764, 3007].into_iter().for_each(converges_to_what_it_reports);
}

#[test]
#[ignore = "takes minutes"]
fn the_default_solver_converges_on_thousands() {
    (0..3000).for_each(converges_to_what_it_reports);
}
