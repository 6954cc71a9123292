//! Low-rank models of data with gross errors. Rows are samples.
//!
//! | To | Use |
//! | --- | --- |
//! | Split a matrix into a low-rank and a sparse part | [`Rpca`] |
//! | Learn a linear map that cleans later samples | [`Irpca`] |
//! | Write samples from several subspaces by one another, and find outliers | [`Lrr`] |
//! | Find one subspace and the samples outside it | [`OutlierPursuit`] |
//! | Fill in the unknown entries of a dense or [`Sparse`] matrix | [`Completion`] |
//!
//! The [`Report`] of a convex fit proves how close it is to the best one.
//!
//! ```
//! use low_rank::{Mat, Rpca};
//!
//! let mut data = Mat::from_fn(40, 30, |i, j| (1.0 + i as f64 / 40.0) * (2.0 + j as f64 / 30.0));
//! let clean = data[(3, 7)];
//! data[(3, 7)] += 500.0;
//!
//! let parts = Rpca::new().fit(&data)?;
//! assert_eq!(parts.rank(), 1);
//! assert!((parts.low_rank()[(3, 7)] - clean).abs() < 1e-6);
//! println!("{}", parts.report());
//! # Ok::<(), low_rank::Error>(())
//! ```
//!
//! [`view`] passes a slice, an `ndarray` view or an `nalgebra` matrix in without a copy.
#![forbid(unsafe_code)]

pub mod foreground;
pub mod planted;

mod completion;
mod irpca;
mod least_deviations;
mod lrr;
mod outlier_pursuit;
mod outliers;
mod path;
mod regression;
mod rpca;
mod steps;
mod subspace;

pub use completion::{Completed, Completion, CompletionModel};
pub use core_linalg::Sparse;
pub use core_linalg::{
    Control, Error, Mat, MatRef, Matrix, Missing, Progress, Real, Report, Result, Stop, faer,
    model_file, view,
};
pub use irpca::{Irpca, IrpcaModel};
pub use lrr::{Lrr, LrrModel, Representation};
pub use outlier_pursuit::{OutlierModel, OutlierPursuit, Screening};
pub use path::Path;
pub use regression::{ErrorModel, LrrSolver};
pub use rpca::{Decomposition, Rpca, RpcaSolver};
pub use subspace::Subspace;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
