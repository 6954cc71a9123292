//! Matrix completion.

mod model;
mod optimality;
mod recovery;
mod settings;

use low_rank::{Mat, Real, Sparse};

/// The matrix with `absent` in the places that it does not store.
fn dense<T: Real>(matrix: &Sparse<T>, absent: T) -> Mat<T> {
    let mut dense = Mat::full(matrix.shape().0, matrix.shape().1, absent);
    matrix.triplets().for_each(|(i, j, value)| dense[(i, j)] = value);
    dense
}
