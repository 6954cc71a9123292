//! The shape interaction matrix.

use core_linalg::{
    Report, Result, check,
    factor::{self, Svd},
};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Coefficients, Context, linking::by_angles};
use crate::{
    Cut,
    flats::rank,
    samples::{Rows, draw, place_of_largest, select},
};

/// The ranks are compared on at most this many samples, and at most this many ranks.
const TRIED: (usize, usize) = (1000, 32);

/// Settings for the shape interaction matrix C = UUᵀ, from the leading left singular vectors of the
/// data (Costeira and Kanade 1998). It is exact for clean samples from independent subspaces, and
/// linear in the samples.
///
/// ```
/// use cluster::{Mat, Shape, SubspaceClustering, planted};
///
/// let (all, truth) = planted::subspaces::<f64>(3, 3, (120, 20), 0.02, 0)?;
/// let half = Mat::from_fn(180, 20, |i, j| all[(2 * i, j)]);
/// let found = SubspaceClustering::new(Shape::Rank(9)).clusters(3).fit(&half)?;
/// assert_eq!(found.predict(&all)?, truth);
/// # Ok::<(), cluster::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Shape {
    /// All vectors, down to rounding.
    #[default]
    Clean,
    /// This many vectors.
    Rank(usize),
    /// The robust form (Ji, Salzmann and Li 2015), for subspaces of at most this dimension: of the
    /// ranks from 1 to that for each cluster, the one with the least NCut over the eigengap. It needs
    /// the number of clusters.
    Robust(usize),
}

impl Shape {
    pub(super) fn solve(self, rows: &Rows, context: &Context<'_>) -> Result<Coefficients> {
        let Svd { left, values, .. } = factor::svd(rows.view())?;
        let rank = match (self, context.clusters) {
            (Self::Clean, _) => rank(&values),
            (Self::Rank(count), _) => check::rank(count, rows.shape())?.min(rank(&values)),
            (Self::Robust(dimension), Some(clusters)) => {
                check::count("the dimension", dimension, usize::MAX)?;
                let highest = clusters.saturating_mul(dimension).min(rank(&values));
                let vectors = Rows::copy_of(left.subcols(0, highest));
                best_rank(
                    &select(&vectors, &draw(left.nrows(), TRIED.0, context.seed)),
                    clusters,
                    context,
                )?
            }
            (Self::Robust(_), None) => {
                let valid = "given for the robust shape interaction matrix";
                return Err(crate::Error::parameter(
                    "the number of clusters",
                    format_args!("unset"),
                    valid,
                ));
            }
        };
        let vectors = left.subcols(0, rank).to_owned();
        let svd = Svd { left: vectors.clone(), values: vec![1.0; rank], right: vectors };
        Ok(Coefficients::factored(svd, Report { rank: Some(rank), ..Report::completed(1) }))
    }
}

fn best_rank(vectors: &Rows, clusters: usize, context: &Context<'_>) -> Result<usize> {
    let (highest, lowest) = (vectors.shape().1, clusters.min(vectors.shape().1));
    let ranks = Vec::from_iter((lowest..=highest).rev().step_by((highest - lowest) / TRIED.1 + 1));
    let merit = |&rank: &usize| {
        let graph = by_angles(vectors.view().subcols(0, rank), 4.0, context)?;
        let found =
            Cut::new().partition((&graph, None), Some(clusters), context.seed, context.stages)?;
        let values = graph.laplacian_eigen(graph.vertices().min(clusters + 1))?.0;
        let gap = values.get(clusters).map_or(0.0, |next| next - values[clusters - 1]);
        Ok(gap / (found.report.objective.unwrap_or(0.0) + f64::EPSILON))
    };
    Ok(ranks[place_of_largest(ranks.par_iter().map(merit).collect::<Result<Vec<f64>>>()?)])
}
