//! The classical linear methods and their kernel forms. Rows are samples.
//!
//! | To find | Use | With a kernel |
//! | --- | --- | --- |
//! | The directions of most variance | [`Pca`], [`IncrementalPca`] | [`KernelPca`] |
//! | Common factors beside each feature's own noise | [`FactorAnalysis`] | |
//! | What two views of the same samples share | [`Cca`] | [`KernelCca`] |
//! | The directions that tell classes apart | [`Lda`] | [`KernelLda`] |
//! | Independent sources in a mixture | [`Ica`] | [`KernelIca`] |
//!
//! ```
//! use classical::{Pca, view};
//!
//! let offset = [3.0, 0.0, -3.0, 0.0, 0.0, 1.0, 0.0, -1.0].map(|value| value + 1e9);
//! let samples = view::row_major(&offset, 4, 2)?;
//! let model = Pca::new().components(1).fit(samples)?;
//! assert!((model.variances()[0] - 6.0).abs() < 1e-12);
//! assert_eq!(model.transform(samples)?.col_as_slice(0), [3.0, -3.0, 0.0, 0.0]);
//! # Ok::<(), classical::Error>(())
//! ```
//!
//! A model holds `f64` and takes samples in either precision. [`Moments`] gives the same models
//! from batches, and [`view`] passes a slice, an `ndarray` view or an `nalgebra` matrix in without a copy.
#![forbid(unsafe_code)]

mod affine;
mod algebra;
mod blocks;
mod cca;
mod data;
mod factors;
mod frame;
mod ica;
mod kernel;
mod lanczos;
mod lda;
mod moments;
mod pca;
mod valid;

pub use cca::{Cca, CcaModel};
pub use core_linalg::{
    Control, Error, Mat, MatRef, Matrix, Missing, Progress, Real, Report, Result, Sparse, Stop,
    faer, model_file, view,
};
pub use factors::{FactorAnalysis, FactorModel, Rotation};
pub use ica::{Contrast, Ica, IcaModel, IcaSolver, KernelIca, amari_error};
pub use kernel::{
    Kernel, KernelCca, KernelCcaModel, KernelLda, KernelLdaModel, KernelPca, KernelPcaModel,
    OwnKernel,
};
pub use lda::{Lda, LdaModel};
pub use moments::Moments;
pub use pca::{IncrementalPca, Pca, PcaModel, PcaSolver, Whitening};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
