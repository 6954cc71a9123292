//! A photograph in, its regions out. It takes pixel buffers, and decodes no files.
//!
//! | To | Use |
//! | --- | --- |
//! | Segment an image, at one level or from coarse to fine | [`Segmenter`] |
//! | Split it into small, even regions | [`Slic`] |
//! | Describe each region by its histograms | [`histograms`] |
//! | Run Shi and Malik's normalised cuts on its pixels | [`PixelNCut`] |
//! | Compare regions with those that people drew | [`Scores`] |
//!
//! ```
//! use segmentation::{Pixels, Segmenter};
//!
//! let values: Vec<u8> = (0..60 * 80).map(|at| if at % 80 < 30 { 40 } else { 200 }).collect();
//! let found = Segmenter::new().fit(Pixels::new(&values, (60, 80, 1))?)?;
//! assert_eq!(found.regions().sizes(), [60 * 30, 60 * 50]);
//! # Ok::<(), segmentation::Error>(())
//! ```
#![forbid(unsafe_code)]

mod affinity;
mod connect;
mod features;
mod hierarchy;
mod lab;
mod pixel_cut;
mod pixels;
mod regions;
mod scores;
mod segmenter;
mod slic;

pub use cluster::{
    Coefficients, Control, ElasticNet, Error, ErrorModel, Expression, Graph, HalfNorm,
    LeastSquares, Lrr, LrrSolver, Mat, MatRef, Omp, Progress, Report, Result, Rule, Shape, Sparse,
    Ssc, Stop,
};
pub use features::histograms;
pub use pixel_cut::PixelNCut;
pub use pixels::{Level, Pixels};
pub use regions::Regions;
pub use scores::Scores;
pub use segmenter::{Segmentation, Segmenter};
pub use slic::Slic;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
