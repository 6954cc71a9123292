//! The shared ground of the subspace methods.
//!
//! | To | Use |
//! | --- | --- |
//! | Pass data in without a copy | [`view`] |
//! | Watch, cancel or bound a fit, and read its evidence | [`Control`], [`Report`], [`Error`] |
//! | Factorise a dense matrix safely | [`factor`] |
//! | Find a few singular triplets of any [`Operator`] | [`PartialSvd`] |
//! | Find a few eigenpairs at either end of its spectrum | [`PartialEigen`] |
//! | Shrink singular values, once or in a loop | [`threshold`] |
//! | Multiply by a [`Sparse`] matrix, or fit its rows | [`gather`] |
//! | Shrink entries or rows | [`prox`] |
//! | Speed up a fixed-point iteration | [`Anderson`] |
//! | Write a fused entrywise loop | [`simd`], [`panel`], [`parallel`] |
//! | Save and load a model | [`model_file`] |
//!
//! ```
//! use core_linalg::{factor, view};
//!
//! let matrix = view::row_major(&[3.0_f64, 0.0, 0.0, 4.0, 0.0, 0.0], 3, 2)?;
//! let svd = factor::svd(matrix)?;
//! assert!((svd.values[0] - 4.0).abs() < 1e-12);
//! # Ok::<(), core_linalg::Error>(())
//! ```

pub mod check;
pub mod factor;
pub mod gather;
pub mod model_file;
pub mod panel;
pub mod parallel;
pub mod product;
pub mod prox;
pub mod random;
pub mod simd;
pub mod statistics;
pub mod threshold;
pub mod view;

mod anderson;
mod control;
mod dense;
mod disjoint_sets;
mod error;
mod memory;
mod operator;
mod partial_eigen;
mod partial_svd;
mod real;
mod report;
mod sparse;

pub use anderson::Anderson;
pub use check::Missing;
pub use control::{Control, Monitor, Progress, Stages};
pub use dense::Dense;
pub use disjoint_sets::DisjointSets;
pub use error::{Error, LastIterate, Result};
pub use faer::{self, Mat, MatMut, MatRef};
pub use operator::Operator;
pub use partial_eigen::PartialEigen;
pub use partial_svd::PartialSvd;
pub use real::{Either, Real, binary_scale};
pub use report::{Report, Stop};
pub use sparse::Sparse;
pub use view::Matrix;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
