//! The first stage: each sample in terms of the others.

use core_linalg::{
    Control, MatRef, Matrix, Real, Result, Stages,
    factor::Svd,
    product::{scale_columns, scaled},
};
use low_rank::Lrr;
use serde::{Deserialize, Serialize};
use sparse_coding::{Coder, Dictionary, Omp};

use super::{Coefficients, Context, ElasticNet, HalfNorm, LeastSquares, Linking, Shape, Ssc};
use crate::samples::{self, Rows, Samples, unit_rows};

/// The default limit for the sparse coders, whose time is quadratic: about a minute.
pub(super) const MOST_CODED: usize = 1 << 17;

/// How each sample is written by the others. Each variant's settings convert into it.
///
/// ```
/// use cluster::{Expression, Shape, view};
///
/// let two_lines = view::row_major(&[3.0_f64, 0.0, 4.0, 0.0, 0.0, 1.0, 0.0, 2.0], 4, 2)?;
/// let coefficients = Expression::from(Shape::Clean).solve(two_lines)?.to_dense()?;
/// assert!(coefficients[(0, 1)] > 0.4 && coefficients[(0, 2)].abs() < 1e-9);
/// # Ok::<(), cluster::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Expression {
    /// Low-rank representation, linear in the samples. It flags outliers.
    Lrr(Lrr),
    /// The shape interaction matrix.
    Shape(Shape),
    /// Sparse subspace clustering.
    Ssc(Ssc),
    /// SSC-OMP (You, Robinson and Vidal 2016): greedy codes of the samples at unit length, in `f32`.
    /// Give it a sparsity of about the subspaces' dimension.
    Omp(Omp),
    /// The elastic net.
    ElasticNet(ElasticNet),
    /// Least squares regression.
    LeastSquares(LeastSquares),
    /// The l½ penalty with a graph penalty, linear in the samples.
    HalfNorm(HalfNorm),
}

macro_rules! conversions {
    ($($name:ident),*) => {$(
        impl From<$name> for Expression {
            fn from(settings: $name) -> Self {
                Self::$name(settings)
            }
        }
    )*};
}

conversions!(Lrr, Shape, Ssc, Omp, ElasticNet, LeastSquares, HalfNorm);

impl Expression {
    /// The coefficients of `data` (samples x features), copies included.
    ///
    /// # Errors
    ///
    /// The data is empty, not finite or past the default limit, a setting is out of range, or the
    /// solver does not converge.
    pub fn solve<T: Real>(&self, data: impl Matrix<T>) -> Result<Coefficients> {
        self.solve_with(data, Control::idle())
    }

    /// [`solve`](Self::solve) with progress, cancellation or a time limit.
    ///
    /// # Errors
    ///
    /// As for `solve`.
    pub fn solve_with<T: Real>(
        &self,
        data: impl Matrix<T>,
        control: &Control<'_>,
    ) -> Result<Coefficients> {
        let stages = Stages::start(control);
        let found =
            self.solve_in(&samples::checked(data.as_mat_ref())?, &Context::alone(&stages))?;
        stages.finish(found.report().clone(), |report| Coefficients { report, ..found })
    }

    pub(super) fn solve_in(&self, rows: &Rows, context: &Context<'_>) -> Result<Coefficients> {
        match self {
            Self::Lrr(lrr) => {
                let found =
                    context.stages.run(0.0..0.7, |control| lrr.fit_with(rows.view(), control))?;
                let values = found.singular_values().to_vec();
                let inverses: Vec<f64> = values.iter().map(|value| value.recip()).collect();
                let svd = Svd {
                    left: scale_columns(found.left(), &inverses),
                    values,
                    right: found.right().to_owned(),
                };
                let outliers = found.outliers().to_vec();
                Ok(Coefficients { outliers, ..Coefficients::factored(svd, found.report().clone()) })
            }
            Self::Shape(shape) => shape.solve(rows, context),
            Self::Ssc(ssc) => ssc.solve(rows, context),
            Self::Omp(omp) => {
                context.check_limit(rows.shape().0, MOST_CODED, "SSC-OMP")?;
                code::<f32>(scaled(unit_rows(rows).view(), 1.0).as_ref(), (*omp).into(), context)
            }
            Self::ElasticNet(net) => net.solve(rows, context),
            Self::LeastSquares(squares) => squares.solve(rows, context),
            Self::HalfNorm(half) => half.solve(rows, None, context),
        }
    }

    /// The links of the method's paper.
    pub(super) fn linking(&self) -> Linking {
        match self {
            Self::Lrr(_) | Self::Shape(_) => Linking::Angles(4.0),
            Self::Ssc(_) | Self::HalfNorm(_) => Linking::Largest(1.0),
            Self::Omp(_) | Self::ElasticNet(_) | Self::LeastSquares(_) => Linking::Magnitudes,
        }
    }

    pub(super) fn is_affine(&self) -> bool {
        matches!(self, Self::Ssc(ssc) if ssc.affine)
    }

    /// A sparse code would spend itself on a multiple of its sample.
    pub(super) fn distinct(&self, rows: Rows) -> Samples {
        match self {
            Self::Ssc(_) | Self::Omp(_) | Self::ElasticNet(_) | Self::HalfNorm(_)
                if !self.is_affine() =>
            {
                Samples::distinct_directions(rows)
            }
            _ => Samples::distinct(rows),
        }
    }
}

/// Codes each of the `rows` by all the others.
pub(super) fn code<T: Real>(
    rows: MatRef<'_, T>,
    coder: Coder,
    context: &Context<'_>,
) -> Result<Coefficients> {
    let (atoms, own) = (Dictionary::new(rows)?, Vec::from_iter((0..rows.nrows()).map(Some)));
    let codes = context
        .stages
        .run(0.0..0.9, |control| atoms.encode_excluding(rows, coder, &own, control))?;
    Ok(Coefficients::listed(codes.matrix().cast(), codes.report().clone()))
}
