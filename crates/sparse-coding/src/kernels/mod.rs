//! The vector loops. Each takes rows of a [`Padded`](core_linalg::simd::Padded) matrix, so none
//! has a tail of single values.

mod panels;
mod rank_one;
mod rows;
mod sweep;

pub(crate) use panels::Panels;
pub(crate) use rank_one::{RankOne, Users};
pub(crate) use rows::{add_multiple, add_rows, dot, rescale};
pub(crate) use sweep::{Best, Extension, Gain, Score, Weighted, scan};
