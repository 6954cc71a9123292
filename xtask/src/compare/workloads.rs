//! What is compared. A new row is one entry here and one function in `benches/peers`.

use anyhow::Result;
use core_linalg::factor;
use low_rank::{Mat, MatRef, Rpca};

use super::{completion, representation, rpca, sides::Meter};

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
    pub(super) ours: fn(input: MatRef<'_, f64>, meter: &mut Meter) -> Result<Mat<f64>>,
}

type Score = Box<dyn Fn(MatRef<'_, f64>) -> Result<f64>>;

/// An input, and the one measure that scores both sides' answers. Lower is better.
pub(super) struct Task {
    pub(super) input: Mat<f64>,
    pub(super) measure: &'static str,
    pub(super) score: Score,
    /// Whether our score, then the peer's, make the comparison fair.
    pub(super) equal_quality: fn(f64, f64) -> bool,
}

pub(super) const WORKLOADS: &[Workload] = &[
    Workload {
        name: "rpca-video",
        peer: "pyrpca",
        must: 6.0,
        aim: 12.0,
        memory: Some(4.5),
        symmetric: true,
        prepare: rpca::escalator,
        ours: |input, meter| rpca::fit(Rpca::new(), input, meter),
    },
    Workload {
        name: "rpca-square",
        peer: "pyrpca",
        must: 20.0,
        aim: 50.0,
        memory: Some(4.5),
        symmetric: true,
        prepare: rpca::square,
        ours: |input, meter| rpca::fit(Rpca::new(), input, meter),
    },
    Workload {
        name: "rpca-known-rank",
        peer: "rpca",
        must: 6.0,
        aim: 15.0,
        memory: Some(4.5),
        symmetric: true,
        prepare: rpca::square,
        ours: |input, meter| rpca::fit(Rpca::new().rank(100), input, meter),
    },
    Workload {
        name: "lrr-faces",
        peer: "NumPy ALM",
        must: 20.0,
        aim: 40.0,
        memory: None,
        symmetric: false,
        prepare: representation::faces,
        ours: representation::fit_faces,
    },
    Workload {
        name: "lrr-hopkins",
        peer: "NumPy ALM",
        must: 20.0,
        aim: 50.0,
        memory: None,
        symmetric: false,
        prepare: representation::sequences,
        ours: representation::fit_sequences,
    },
    Workload {
        name: "irpca-faces",
        peer: "NumPy ALM",
        must: 8.0,
        aim: 20.0,
        memory: None,
        symmetric: false,
        prepare: representation::damaged_faces,
        ours: representation::fit_damaged_faces,
    },
    Workload {
        name: "complete-sparse",
        peer: "LIBMF",
        must: 2.0,
        aim: 2.0,
        memory: None,
        symmetric: false,
        prepare: completion::triplets,
        ours: completion::fit,
    },
];

pub(super) fn nuclear_norm(matrix: MatRef<'_, f64>) -> Result<f64> {
    Ok(factor::singular_values(matrix)?.iter().sum())
}
