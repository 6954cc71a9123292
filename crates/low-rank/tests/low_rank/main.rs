//! Tests of low-rank against closed forms, optimality conditions and planted answers.
#![expect(clippy::unwrap_used, reason = "a test's helpers may panic")]

mod awkward;
mod completion;
mod few_features;
mod optimality;
mod path;
mod ranges;
mod recovery;
mod representation;
mod representation_optimality;
mod saved;
mod settings;
mod subspace;

use core_linalg::factor;
use low_rank::{Mat, MatRef, RpcaSolver};

const SOLVERS: [RpcaSolver; 5] = [
    RpcaSolver::Certified,
    RpcaSolver::ExactAlm,
    RpcaSolver::InexactAlm,
    RpcaSolver::Apg,
    RpcaSolver::Adm,
];

fn nuclear_norm(matrix: MatRef<'_, f64>) -> f64 {
    factor::singular_values(matrix).unwrap().iter().sum()
}

/// ‖L‖\* + λ‖D − L‖₁ over the observed entries.
fn objective(data: &Mat<f64>, low_rank: MatRef<'_, f64>, lambda: f64) -> f64 {
    let residuals = data - low_rank;
    let observed =
        residuals.col_iter().flat_map(|column| column.iter()).filter(|value| !value.is_nan());
    nuclear_norm(low_rank) + lambda * observed.map(|value| value.abs()).sum::<f64>()
}
