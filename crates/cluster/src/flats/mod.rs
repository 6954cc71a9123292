//! Subspaces and affine flats, and the methods that fit them directly.

mod dimension;
mod gpca;
mod ksubspaces;
mod ransac;

use core_linalg::{
    Dense, Mat, MatRef, Missing, Report, Result, check, factor,
    product::{gram, multiply},
    simd::dot,
    view,
};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    ClusterModel, Clustering,
    clustering::Partition,
    samples::{Rows, groups, mean},
};
pub(crate) use dimension::rank;
pub use gpca::Gpca;
pub use ksubspaces::KSubspaces;
pub use ransac::Ransac;

/// The rows that a thread measures at a time.
const BLOCK: usize = 512;
/// A cluster's flat is fitted to at most the first figure of its samples, or with more features
/// than the second, to that many: the eigenproblem is then of that size at most.
const MOST_FITTED: (usize, usize) = (4096, 512);

/// The points origin + c · basis. A subspace has its origin at zero.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Flat {
    origin: Vec<f64>,
    basis: Dense<f64>,
}

impl Flat {
    /// A point of the flat: the mean of its samples, or zero.
    pub fn origin(&self) -> &[f64] {
        &self.origin
    }

    /// Orthonormal directions, the strongest first: dimension x features.
    pub fn basis(&self) -> MatRef<'_, f64> {
        self.basis.view()
    }

    /// The number of directions.
    pub fn dimension(&self) -> usize {
        self.basis().nrows()
    }

    /// The best flat through the `members`, of at most the given `dimension` or of the one they show.
    pub(crate) fn fit(
        rows: &Rows,
        members: &[usize],
        affine: bool,
        dimension: Option<usize>,
    ) -> Result<Self> {
        let features = rows.shape().1;
        let mut origin = mean(rows, if affine { members } else { &[] });
        origin.truncate(features);
        let offsets = Mat::from_fn(features, members.len(), |j, i| rows[members[i]][j] - origin[j]);
        let is_wide = members.len() < features;
        let scatter = gram(if is_wide { offsets.transpose() } else { offsets.as_ref() });
        let eigen = factor::symmetric_eigen(scatter.as_ref())?;
        let values: Vec<f64> = eigen.values.iter().map(|value| value.max(0.0).sqrt()).collect();
        let count = match dimension {
            Some(dimension) => dimension.min(dimension::rank(&values)),
            None => dimension::estimate(&values, offsets.shape()).min(features - 1),
        };
        let directions = eigen.vectors.subcols(0, count);
        let basis = if is_wide && count > 0 {
            factor::qr(multiply(offsets.as_ref(), directions).as_ref())?.q
        } else {
            Mat::from_fn(features, count, |i, j| directions[(i, j)])
        };
        Ok(Self { origin, basis: Dense::copy_of(basis.as_ref()).transposed() })
    }

    /// The squared distance of each of the padded rows in `block`.
    fn squares(&self, (block, stride): (&[f64], usize)) -> Vec<f64> {
        let (count, mut offsets) = (block.len() / stride, block.to_vec());
        for row in offsets.chunks_exact_mut(stride) {
            row.iter_mut().zip(&self.origin).for_each(|(value, origin)| *value -= origin);
        }
        let columns = MatRef::from_column_major_slice(&offsets, stride, count);
        let along = multiply(self.basis(), columns.subrows(0, self.origin.len()));
        let square = |(i, row): (usize, &[f64])| {
            (dot(row, row) - along.col_as_slice(i).iter().map(|x| x * x).sum::<f64>()).max(0.0)
        };
        offsets.chunks_exact(stride).enumerate().map(square).collect()
    }

    pub(crate) fn validate(&self, features: usize) -> Result<()> {
        check::input(view::row_major(&self.origin, 1, features)?, Missing::Reject)?;
        check::size("the length of a direction", self.basis().ncols(), features)?;
        check::orthonormal_columns(self.basis().transpose())
    }
}

/// Each row's nearest flat, and its squared distance.
pub(crate) fn nearest_flats(flats: &[Flat], rows: &Rows) -> Vec<(usize, f64)> {
    let of_block = |block: &[f64]| {
        let mut nearest = vec![(0, f64::INFINITY); block.len() / rows.stride()];
        for (label, flat) in flats.iter().enumerate() {
            let squares = nearest.iter_mut().zip(flat.squares((block, rows.stride())));
            squares
                .filter(|(best, square)| *square < best.1)
                .for_each(|(best, s)| *best = (label, s));
        }
        nearest
    };
    rows.values().par_chunks(BLOCK * rows.stride()).flat_map_iter(of_block).collect()
}

/// The flat of each cluster, of the dimension that it shows. `members` lists rows.
pub(crate) fn flats_of(rows: &Rows, members: &[Vec<usize>], affine: bool) -> Result<Vec<Flat>> {
    let most = if rows.shape().1 > MOST_FITTED.1 { MOST_FITTED.1 } else { MOST_FITTED.0 };
    let fit = |members: &Vec<usize>| {
        let some: Vec<usize> =
            members.iter().step_by(members.len().div_ceil(most)).copied().collect();
        Flat::fit(rows, &some, affine, None)
    };
    members.par_iter().map(fit).collect()
}

/// Fits each of the `flats` again, to the rows with its label. One without rows stays as it is.
fn refit(
    flats: &mut [Flat],
    (rows, labels): (&Rows, &[usize]),
    dimension: usize,
    affine: bool,
) -> Result<()> {
    let pairs = flats.par_iter_mut().zip(groups(labels)).filter(|(_, members)| !members.is_empty());
    pairs.try_for_each(|(flat, members)| {
        *flat = Flat::fit(rows, &members, affine, Some(dimension))?;
        Ok(())
    })
}

/// Gives each row to the nearest of the `flats`. The objective is the sum of the squared distances.
fn clustering_by(flats: &[Flat], rows: &Rows, report: Report) -> Clustering {
    let (labels, squares): (Vec<_>, Vec<_>) = nearest_flats(flats, rows).into_iter().unzip();
    let partition =
        Partition::new(labels, Report { objective: Some(squares.iter().sum()), ..report });
    let flats = partition.former.iter().map(|&label| flats[label].clone()).collect();
    Clustering { model: Some(ClusterModel::of_flats(flats)), ..partition.into() }
}

/// Checks the number and the dimension of the subspaces to be fitted to `rows`.
fn check_union(clusters: usize, dimension: usize, rows: &Rows) -> Result<()> {
    let (count, features) = rows.shape();
    crate::samples::check_clusters(Some(clusters), count)?;
    if dimension == 0 || dimension >= features {
        let valid = format!("at least 1 and below the number of features, {features}");
        return Err(crate::Error::parameter("the dimension", dimension, valid));
    }
    Ok(())
}
