//! The input and score of completion. The input is a table of (row, column, value), and the answer
//! is the left factor stacked on the right.

use anyhow::Result;
use core_linalg::product::beside;
use low_rank::{Completion, Mat, MatRef, Sparse, planted::Sampled};

use super::{
    sides::Meter,
    task::{self, Task},
};

const SHAPE: (usize, usize) = (100_000, 20_000);
const RANK: usize = 10;

pub(super) fn triplets() -> Result<Task> {
    let problem = Sampled::new(SHAPE.0, SHAPE.1, RANK).known(0.005).generate::<f64>()?;
    let known: Vec<_> = problem.known.triplets().collect();
    // The peer's step size is tuned for factors with standard normal entries.
    let scale = (RANK as f64).sqrt();
    let input = Mat::from_fn(known.len(), 3, |i, j| {
        [known[i].0 as f64, known[i].1 as f64, scale * known[i].2][j]
    });
    let error = move |factors: MatRef<'_, f64>| {
        let (left, right) = factors.split_at_row(SHAPE.0);
        Ok(problem.error_of((left / scale).as_ref(), right))
    };
    let equal_quality = |ours: f64, peer: f64| ours <= peer.min(1e-3);
    Ok(Task { input, measure: "held-out error", score: Box::new(error), equal_quality })
}

/// Unlike the peer, it is not told the rank.
pub(super) fn fit(input: MatRef<'_, f64>, meter: &mut Meter) -> Result<Mat<f64>> {
    let known = Sparse::from_triplets(SHAPE, &task::triplets(input))?;
    let completed = meter.time(|| Completion::new().fit_sparse(&known))?;
    Ok(beside(completed.left().transpose(), completed.right().transpose()).transpose().to_owned())
}
