//! Turning factors so that each loads on few features.

use core_linalg::{Mat, MatRef, Result, product::scale_columns};
use serde::{Deserialize, Serialize};

use crate::algebra::{inverse, times, turn_pair, weigh, with_ridge};

const MOST_SWEEPS: usize = 1000;
const SMALLEST_ANGLE: f64 = 1e-10;

/// How the factors are turned. After a turn they come by falling sum of squared loadings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Rotation {
    /// Not at all: Λ·Ψ⁻¹·Λᵀ is diagonal and falls.
    #[default]
    None,
    /// To the most variance of the squared loadings, with each feature at unit length (Kaiser 1958).
    Varimax,
    /// From there towards their fourth powers, which lets the factors correlate (Hendrickson and
    /// White 1964).
    Promax,
}

impl Rotation {
    /// The T for which `loadings` (features x factors) · T are the turned ones.
    pub(super) fn of(self, loadings: MatRef<'_, f64>) -> Result<Mat<f64>> {
        let count = loadings.ncols();
        let turn = match self {
            Self::None => return Ok(Mat::identity(count, count)),
            Self::Varimax => varimax(loadings),
            Self::Promax => {
                let turn = varimax(loadings);
                times(&turn, promax(times(loadings, &turn))?)
            }
        };
        let (turned, mut order) = (times(loadings, &turn), Vec::from_iter(0..count));
        order.sort_by(|&a, &b| turned.col(b).norm_l2().total_cmp(&turned.col(a).norm_l2()));
        Ok(Mat::from_fn(count, count, |i, k| turn[(i, order[k])]))
    }
}

/// Each pair of factors has a best angle in closed form.
fn varimax(loadings: MatRef<'_, f64>) -> Mat<f64> {
    let ((features, count), mut units) = (loadings.shape(), loadings.to_owned());
    let inverses = Vec::from_iter(loadings.row_iter().map(|row| row.norm_l2().max(1e-12).recip()));
    weigh(units.as_mut(), &inverses);
    let mut turn = Mat::identity(count, count);
    for _ in 0..MOST_SWEEPS {
        let mut has_moved = false;
        for (a, b) in (0..count).flat_map(|b| (0..b).map(move |a| (a, b))) {
            // The sums of z² and z⁴ for z = x + iy.
            let mut sums = [0.0; 4];
            for (x, y) in units.col_as_slice(a).iter().zip(units.col_as_slice(b)) {
                let (u, v) = (x * x - y * y, 2.0 * x * y);
                sums.iter_mut()
                    .zip([u, v, u * u - v * v, 2.0 * u * v])
                    .for_each(|(sum, term)| *sum += term);
            }
            let ([u, v, real, imaginary], n) = (sums, features as f64);
            let (sine, cosine) = (imaginary - 2.0 * u * v / n, real - (u * u - v * v) / n);
            let angle = 0.25 * sine.atan2(cosine);
            if angle.abs() > SMALLEST_ANGLE && sine.hypot(cosine) > SMALLEST_ANGLE {
                [&mut units, &mut turn]
                    .into_iter()
                    .for_each(|matrix| turn_pair(matrix, (a, b), angle));
                has_moved = true;
            }
        }
        if !has_moved {
            break;
        }
    }
    turn
}

/// The least-squares map to the target, scaled so that each factor keeps the variance 1.
fn promax(loadings: Mat<f64>) -> Result<Mat<f64>> {
    /// Leaves a factor without loadings where it is.
    const RIDGE: f64 = 1e-12;

    let power = |i, k| loadings[(i, k)] * f64::abs(loadings[(i, k)]).powi(3);
    let pull = times(loadings.transpose(), Mat::from_fn(loadings.nrows(), loadings.ncols(), power));
    let gram = with_ridge(times(loadings.transpose(), &loadings).as_ref(), RIDGE);
    let turn = times(inverse(gram.as_ref())?, with_ridge(pull.as_ref(), RIDGE));
    let variances = inverse(times(turn.transpose(), &turn).as_ref())?;
    Ok(scale_columns(
        turn.as_ref(),
        &Vec::from_iter((0..turn.ncols()).map(|k| variances[(k, k)].sqrt())),
    ))
}
