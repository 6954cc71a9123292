//! The parts of a comparison.

use anyhow::Result;
use low_rank::{Mat, MatRef};

use super::sides::Meter;

type Fit = fn(input: MatRef<'_, f64>, meter: &mut Meter) -> Result<Mat<f64>>;

pub(super) struct Workload {
    pub(super) name: &'static str,
    pub(super) peer: &'static str,
    /// The ratios of speed that are required and hoped for.
    pub(super) must: f64,
    pub(super) aim: f64,
    /// The most memory allowed, input and results included, over the size of the input.
    pub(super) memory: Option<f64>,
    /// Whether the transposed input is the same problem, and so is run too.
    pub(super) symmetric: bool,
    pub(super) prepare: fn() -> Result<Task>,
    pub(super) ours: Fit,
}

pub(super) const fn row(
    name: &'static str,
    peer: &'static str,
    (must, aim): (f64, f64),
    prepare: fn() -> Result<Task>,
    ours: Fit,
) -> Workload {
    Workload { name, peer, must, aim, memory: None, symmetric: false, prepare, ours }
}

impl Workload {
    pub(super) const fn within(self, memory: f64) -> Self {
        Self { memory: Some(memory), ..self }
    }

    pub(super) const fn symmetric(self) -> Self {
        Self { symmetric: true, ..self }
    }
}

type Score = Box<dyn Fn(MatRef<'_, f64>) -> Result<f64>>;

/// An input, and the one measure that scores both sides' answers.
pub(super) struct Task {
    pub(super) input: Mat<f64>,
    pub(super) measure: &'static str,
    pub(super) score: Score,
    /// Whether our score, then the peer's, make the comparison fair.
    pub(super) equal_quality: fn(f64, f64) -> bool,
}

impl Task {
    /// For a `score` that takes the input and then the answer.
    pub(super) fn new(
        input: Mat<f64>,
        measure: &'static str,
        equal_quality: fn(f64, f64) -> bool,
        score: impl Fn(MatRef<'_, f64>, MatRef<'_, f64>) -> Result<f64> + 'static,
    ) -> Self {
        let data = input.clone();
        let score = Box::new(move |answer: MatRef<'_, f64>| score(data.as_ref(), answer));
        Self { input, measure, score, equal_quality }
    }
}

/// Labels as an answer.
pub(super) fn column(labels: &[usize]) -> Mat<f64> {
    Mat::from_fn(labels.len(), 1, |i, _| labels[i] as f64)
}

/// The labels in a column of an input or an answer.
pub(super) fn labels(matrix: MatRef<'_, f64>, column: usize) -> Vec<usize> {
    matrix.col(column).iter().map(|&label| label as usize).collect()
}

pub(super) fn nuclear_norm(matrix: MatRef<'_, f64>) -> Result<f64> {
    Ok(core_linalg::factor::singular_values(matrix)?.iter().sum())
}

/// The entries in a table of (row, column, value).
pub(super) fn triplets(table: MatRef<'_, f64>) -> Vec<(usize, usize, f64)> {
    table.row_iter().map(|row| (row[0] as usize, row[1] as usize, row[2])).collect()
}
