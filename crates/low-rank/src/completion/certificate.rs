//! A proven lower bound on the least ½‖P(X − L)‖² + λ‖L‖\*.
//!
//! Any Y on the known places with ‖Y‖₂ ≤ λ gives the bound ⟨Y, X⟩ − ½‖Y‖². At the optimum the
//! residual is the best such Y; elsewhere it is scaled down until it is one.

use core_linalg::{factor, gather};

use super::known::{Known, inner, squares};

/// The longest short side with a proof. Its two square matrices then take 256 MiB.
const LONGEST_SIDE: usize = 4096;

/// The bound from a multiple of `residual`, whose spectral norm must be at most `norm`.
pub(super) fn dual_value(known: &Known, residual: &Known, norm: f64, lambda: f64) -> f64 {
    let (overlap, size) = (inner(&residual.rows, &known.rows), squares(&residual.rows));
    if overlap <= 0.0 || size == 0.0 {
        return 0.0;
    }
    let multiple = (overlap / size).min(lambda / norm);
    multiple * (overlap - 0.5 * multiple * size)
}

/// An upper bound on ‖`residual`‖₂, if the matrix is small enough. It is `estimate` · (1 + `slack`)
/// if that is one, and the slack grows until it is.
///
/// t is a bound exactly if t²I − RᵀR has a Cholesky factor. Iterative methods give only lower bounds.
pub(super) fn proven_norm(residual: &Known, estimate: f64, mut slack: f64) -> Option<f64> {
    let (rows, size) = residual.rows.shape();
    if size > LONGEST_SIDE {
        return None;
    }
    let gram = gather::column_gram(&residual.rows, &residual.columns);
    let rounding = (size + rows.isqrt()) as f64 * 4.0 * f64::EPSILON;
    let frobenius = squares(&residual.rows).sqrt();
    let estimate = estimate.max(frobenius / (size as f64).sqrt());
    slack = slack.max(rounding);
    while estimate * (1.0 + slack) < frobenius {
        let (bound, mut shifted) = (estimate * (1.0 + slack), -&gram);
        (0..size).for_each(|k| shifted[(k, k)] += bound * bound);
        if factor::cholesky_in_place(shifted.as_mut()) {
            return Some(bound * (1.0 + rounding));
        }
        slack *= 4.0;
    }
    Some(frobenius * (1.0 + rounding))
}
