//! The inputs and scores of robust PCA. The answer is L.

use anyhow::Result;
use low_rank::{Mat, MatRef, Rpca, planted::Planted};

use super::{
    sides::Meter,
    task::{Task, nuclear_norm},
};
use crate::clips::{self, ESCALATOR_OBJECTIVE};

pub(super) fn fit(settings: Rpca, input: MatRef<'_, f64>, meter: &mut Meter) -> Result<Mat<f64>> {
    Ok(meter.time(|| settings.fit(input))?.low_rank().to_owned())
}

pub(super) fn escalator() -> Result<Task> {
    let input: Mat<f64> = clips::escalator()?.frames;
    let (data, lambda) = (input.clone(), (input.ncols() as f64).sqrt().recip());
    let objective = move |low_rank: MatRef<'_, f64>| {
        Ok(nuclear_norm(low_rank)? + lambda * (&data - low_rank).norm_l1())
    };
    let equal_quality = |ours: f64, peer: f64| ours <= peer.min(ESCALATOR_OBJECTIVE);
    Ok(Task { input, measure: "objective", score: Box::new(objective), equal_quality })
}

pub(super) fn square() -> Result<Task> {
    let problem = Planted::new(2000, 2000, 100).generate::<f64>()?;
    Ok(Task {
        input: problem.data.clone(),
        measure: "error of L",
        score: Box::new(move |low_rank| Ok(problem.error_of(low_rank))),
        equal_quality: |ours, _| ours <= 2e-6,
    })
}
