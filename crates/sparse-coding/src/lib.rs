//! Signals as sums of a few atoms. Rows are signals, and rows are atoms.
//!
//! | To | Use |
//! | --- | --- |
//! | Code signals by given atoms | [`Dictionary`], with [`Omp`] or [`Lasso`] |
//! | Learn the atoms | [`Online`], which is faster to a good fit, or [`KSvd`] |
//! | Learn from batches as they arrive | [`OnlineLearner`] |
//! | Remove noise from an [`Image`] | [`Denoiser`] |
//! | Fill in its missing pixels | [`Inpainter`] |
//! | Cut it into patches and put them back | [`Patches`] |
//!
//! ```
//! use sparse_coding::{Dictionary, Mat, Omp};
//!
//! let dictionary = Dictionary::<f64>::dct((8, 8), 256)?;
//! let atoms = dictionary.atoms();
//! let signal = Mat::from_fn(1, 64, |_, j| 3.0 * atoms[(20, j)] - atoms[(200, j)]);
//!
//! let codes = dictionary.encode(&signal, Omp::new().max_error(1e-9))?;
//! assert_eq!(codes.matrix().row(0).0, [20, 200]);
//! assert!((dictionary.decode(codes.matrix())? - signal).norm_l2() < 1e-9);
//! # Ok::<(), sparse_coding::Error>(())
//! ```
//!
//! [`view`] passes a slice, an `ndarray` view or an `nalgebra` matrix in without a copy.
#![forbid(unsafe_code)]

pub mod planted;

mod coding;
mod dct;
mod dictionary;
mod encoder;
mod images;
mod kernels;
mod learning;
mod reservoir;

pub use coding::{Coder, Codes, Lasso, Omp, Rule};
pub use core_linalg::{
    Control, Error, Mat, MatRef, Matrix, Missing, Progress, Real, Report, Result, Sparse, Stop,
    faer, model_file, view,
};
pub use dictionary::Dictionary;
pub use encoder::Encoder;
pub use images::{Denoiser, Image, Inpainter, Patches, Restored, estimate_noise};
pub use learning::{KSvd, Learned, Online, OnlineLearner, Update};
pub use reservoir::Reservoir;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
