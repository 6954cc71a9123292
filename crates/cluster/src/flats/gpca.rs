//! Generalised principal component analysis.

use core_linalg::{Error, Mat, Report, Result, Stages, factor, product::multiply, simd::dot};
use serde::{Deserialize, Serialize};

use super::{Flat, check_union, clustering_by};
use crate::{
    Clustering,
    samples::{Rows, draw, groups, map_rows, place_of_largest, select, unit_rows, weighted_rows},
};

const MOST_MONOMIALS: usize = 512;
const MOST_FITTED: usize = 4096;
/// Keeps the choice of a point sound where the data is exact.
const GUARD: f64 = 1e-9;

/// Settings for GPCA (Vidal, Ma and Sastry 2005), a baseline for small and nearly exact data.
///
/// In dimension + 1 principal directions each subspace is a hyperplane, so their union is where one
/// polynomial vanishes. It is fitted by least squares, and its gradients are the normals.
///
/// ```
/// let (samples, truth) = cluster::planted::subspaces::<f64>(3, 2, (40, 3), 0.0, 0)?;
/// assert_eq!(cluster::Gpca::new(3, 2).fit(&samples)?.labels(), truth);
/// # Ok::<(), cluster::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct Gpca {
    clusters: usize,
    dimension: usize,
}

impl Gpca {
    /// This many subspaces of this dimension. The polynomial may have up to 512 terms, and needs as
    /// many samples.
    pub fn new(clusters: usize, dimension: usize) -> Self {
        Self { clusters, dimension }
    }

    crate::fit_methods!();

    fn fit_in(&self, rows: Rows, _: &Stages<'_>) -> Result<Clustering> {
        check_union(self.clusters, self.dimension, &rows)?;
        let sample = select(&rows, &draw(rows.shape().0, MOST_FITTED, 0));
        let monomials = self.monomials(sample.shape().0)?;
        let axes = factor::svd(unit_rows(&sample).view())?.right;
        let projected = multiply(sample.view(), axes.subcols(0, self.dimension + 1));
        let points = unit_rows(&weighted_rows(projected.as_ref(), |_| 1.0));

        let normals = self.normals(&points, &monomials)?;
        let nearness = |i: usize, normal: usize| -dot(&points[i], &normals[normal]).abs();
        let labels =
            map_rows(&points, |i| place_of_largest((0..self.clusters).map(|n| nearness(i, n))));
        let clusters = groups(&labels).into_iter().filter(|members| !members.is_empty());
        let flats =
            clusters.map(|members| Flat::fit(&sample, &members, false, Some(self.dimension)));
        Ok(clustering_by(&flats.collect::<Result<Vec<_>>>()?, &rows, Report::completed(1)))
    }

    /// Each lists its variables, rising.
    fn monomials(&self, samples: usize) -> Result<Vec<Vec<usize>>> {
        let mut monomials = vec![Vec::new()];
        for _ in 0..self.clusters {
            let longer = |old: &Vec<usize>| {
                let variables = old.last().map_or(0, |&last| last)..=self.dimension;
                Vec::from_iter(variables.map(|variable| [old, &[variable][..]].concat()))
            };
            monomials = monomials.iter().flat_map(longer).collect();
            if monomials.len() > MOST_MONOMIALS.min(samples) {
                let valid = format!(
                    "so few that GPCA's polynomial has at most {MOST_MONOMIALS} terms, and no more than the {samples} samples; use K-subspaces"
                );
                return Err(Error::parameter(
                    "clusters and dimension",
                    (self.clusters, self.dimension),
                    valid,
                ));
            }
        }
        Ok(monomials)
    }

    /// The gradients at points that are near the polynomial's zeros and far from the planes so far.
    fn normals(&self, points: &Rows, monomials: &[Vec<usize>]) -> Result<Rows> {
        let (count, variables) = points.shape();
        let term = |i: usize, j: usize| monomials[j].iter().map(|&v| points[i][v]).product::<f64>();
        let terms = Mat::from_fn(count, monomials.len(), term);
        let right = factor::svd(terms.as_ref())?.right;
        let weights = right.subcols(monomials.len() - 1, 1);
        let gradients = Rows::from_rows(count, variables, |i, gradient| {
            for (monomial, weight) in monomials.iter().zip(weights.col(0).iter()) {
                for (at, &variable) in monomial.iter().enumerate() {
                    let others = monomial.iter().enumerate().filter(|other| other.0 != at);
                    gradient[variable] +=
                        weight * others.map(|(_, &v)| points[i][v]).product::<f64>();
                }
            }
        });
        let (values, units) = (multiply(terms.as_ref(), weights), unit_rows(&gradients));
        let mut picked: Vec<usize> = Vec::new();
        for _ in 0..self.clusters {
            let merit = |i: usize| {
                let slope = dot(&gradients[i], &units[i]);
                let apart: f64 = picked.iter().map(|&p| dot(&points[i], &units[p]).abs()).product();
                (apart + GUARD) * slope / (values[(i, 0)].abs() + GUARD)
            };
            picked.push(place_of_largest((0..count).map(merit)));
        }
        Ok(select(&units, &picked))
    }
}
