//! The vector loops. Each takes rows of a [`Padded`](core_linalg::simd::Padded) matrix, so none
//! has a tail of single values.

mod rank_one;
mod sweep;

pub(crate) use rank_one::{RankOne, Users};
pub(crate) use sweep::{Best, Extension, Gain, Score, Weighted, scan};
