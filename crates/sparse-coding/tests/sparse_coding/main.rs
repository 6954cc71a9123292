//! Tests of sparse-coding against closed forms, optimality conditions and planted answers.
#![expect(clippy::unwrap_used, reason = "a test's helpers may panic")]

mod dictionary;
mod hard_cases;
mod images;
mod lasso;
mod learning;
mod omp;
mod saved;

use core_linalg::{product::scaled, random::Random};
use sparse_coding::{Codes, Mat, Real};

fn rows<T: Real>(rows: &[&[f64]]) -> Mat<T> {
    Mat::from_fn(rows.len(), rows[0].len(), |i, j| T::of(rows[i][j]))
}

fn cast<T: Real>(matrix: &Mat<f64>) -> Mat<T> {
    scaled(matrix.as_ref(), 1.0)
}

fn dense<T: Real>(codes: &Codes<T>) -> Mat<f64> {
    let mut weights = Mat::zeros(codes.matrix().shape().0, codes.matrix().shape().1);
    codes.matrix().triplets().for_each(|(i, j, weight)| weights[(i, j)] = weight.widen());
    weights
}

/// `matrix` with NaN in about this `share` of each row, but never in its first entry.
fn with_gaps(matrix: &Mat<f64>, share: f64, random: &mut Random) -> Mat<f64> {
    let entry = |i, j| if j > 0 && random.uniform() < share { f64::NAN } else { matrix[(i, j)] };
    Mat::from_fn(matrix.nrows(), matrix.ncols(), entry)
}

/// X − WD, with zeros where X is missing.
fn residuals(signals: &Mat<f64>, weights: &Mat<f64>, atoms: &Mat<f64>) -> Mat<f64> {
    let all = signals - weights * atoms;
    Mat::from_fn(
        all.nrows(),
        all.ncols(),
        |i, j| if signals[(i, j)].is_nan() { 0.0 } else { all[(i, j)] },
    )
}

/// Atoms of very different lengths. If `awkward`, they share an offset, and some are zero, repeated
/// or nearly repeated.
fn random_atoms(count: usize, features: usize, awkward: bool, random: &mut Random) -> Mat<f64> {
    let offset = if awkward { 5.0 * random.uniform() } else { 0.0 };
    let mut atoms = Mat::from_fn(count, features, |_, _| offset + random.normal());
    for atom in 0..count {
        let (length, kind) =
            (f64::exp(random.normal()), if awkward { random.uniform() } else { 1.0 });
        for j in 0..features {
            atoms[(atom, j)] = match kind {
                ..0.05 => 0.0,
                ..0.15 => atoms[(atom / 2, j)],
                ..0.25 => -atoms[(atom / 2, j)] + 1e-3 * random.normal(),
                _ => length * atoms[(atom, j)],
            };
        }
    }
    atoms
}
