//! The second stage: from coefficients to a graph.

use core_linalg::{Control, Error, MatRef, Result, Sparse, Stages, check, product::gram};
use serde::{Deserialize, Serialize};

use super::{Coefficients, Context};
use crate::{
    Graph, Neighbors,
    graph::{Entries, by_cosines, entries, sparse_rows},
    neighbors::{Space, search},
    samples::{unit_rows, weighted_rows},
};

/// Up to this many samples all pairs are linked by their angles, and beyond it the nearest few.
const ALL_ANGLES: usize = 4096;
const NEAREST_ANGLES: usize = 16;

/// How coefficients C become an affinity, which is then made symmetric.
///
/// ```
/// use cluster::{Coefficients, Linking, Sparse};
///
/// let matrix = Sparse::from_triplets((4, 4), &[(0, 1, -1.0_f64), (2, 3, 0.5)])?;
/// let graph = Linking::Magnitudes.graph(&Coefficients::new(&matrix)?)?;
/// let edges = graph.weights().triplets().map(|(i, j, _)| (i, j));
/// assert_eq!(Vec::from_iter(edges), [(0, 1), (1, 0), (2, 3), (3, 2)]);
/// # Ok::<(), cluster::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Linking {
    /// |C|.
    Magnitudes,
    /// The largest magnitudes in each row until they hold this share of its sum, scaled to a maximum
    /// of 1 (Elhamifar and Vidal 2013).
    Largest(f64),
    /// This many of the largest magnitudes in each row, off the diagonal, scaled to a sum of 1.
    Neighbors(usize),
    /// For C = UΣVᵀ, |cos| between the rows of VΣ^½, to this power (Liu et al. 2013). Past 4,096
    /// samples only each one's 16 nearest are linked, so that the cost stays linear.
    Angles(f64),
}

impl Linking {
    /// The graph of some `coefficients`.
    ///
    /// # Errors
    ///
    /// The setting is out of range, or a matrix of over 8,192 samples would have to be formed.
    pub fn graph(self, coefficients: &Coefficients) -> Result<Graph> {
        self.check()?;
        self.graph_in(coefficients, &Context::alone(&Stages::start(Control::idle())))
    }

    pub(super) fn check(self) -> Result<()> {
        match self {
            Self::Largest(share) if !(share > 0.0 && share <= 1.0) => {
                Err(Error::parameter("the share of a row", share, "above 0 and at most 1"))
            }
            Self::Neighbors(count) => {
                check::count("the number of neighbors", count, usize::MAX).map(drop)
            }
            Self::Angles(power) => check::positive("the power", power).map(drop),
            Self::Magnitudes | Self::Largest(_) => Ok(()),
        }
    }

    pub(super) fn is_dense_by_angles(self, samples: usize) -> bool {
        matches!(self, Self::Angles(_)) && samples <= ALL_ANGLES
    }

    pub(super) fn graph_in(
        self,
        coefficients: &Coefficients,
        context: &Context<'_>,
    ) -> Result<Graph> {
        if let Self::Angles(power) = self {
            return by_angles(coefficients.shape_factor(context)?.as_ref(), power, context);
        }
        let matrix = match coefficients.sparse() {
            Some(matrix) => matrix.clone(),
            None => {
                context.check_dense(
                    coefficients.samples(),
                    "links by entries from factored coefficients",
                )?;
                Sparse::from_observed(coefficients.to_dense()?.as_ref())?
            }
        };
        Graph::from_sparse(&sparse_rows(coefficients.samples(), |sample, row| {
            let links = entries(&matrix, sample).filter(|link| link.1 != 0.0);
            row.extend(links.map(|(other, value)| (other, value.abs())));
            self.thin(sample, row);
        })?)
    }

    fn thin(self, sample: usize, row: &mut Entries) {
        let falling = |a: &(u32, f64), b: &(u32, f64)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
        let total = |row: &Entries| row.iter().map(|link| link.1).sum::<f64>();
        let unit = match self {
            Self::Largest(share) => {
                row.sort_unstable_by(falling);
                let mut needed = share * total(row);
                row.retain(|link| {
                    needed -= link.1;
                    needed + link.1 > 0.0
                });
                row.first().map_or(1.0, |link| link.1)
            }
            Self::Neighbors(count) => {
                row.retain(|link| link.0 as usize != sample);
                if row.len() > count {
                    row.select_nth_unstable_by(count, falling);
                    row.truncate(count);
                }
                total(row)
            }
            Self::Magnitudes | Self::Angles(_) => return,
        };
        row.iter_mut().for_each(|link| link.1 /= unit);
    }
}

/// Links the rows of `factor` by |cos| to a `power`.
pub(super) fn by_angles(
    factor: MatRef<'_, f64>,
    power: f64,
    context: &Context<'_>,
) -> Result<Graph> {
    /// A shorter row, beside the longest, is rounding and has no direction.
    const NOTHING: f64 = 1e-12;

    let lengths: Vec<f64> = factor.row_iter().map(|row| row.norm_l2()).collect();
    let shortest = NOTHING * lengths.iter().fold(0.0, |a, &b| b.max(a));
    let lines = unit_rows(&weighted_rows(factor, |row| f64::from(lengths[row] > shortest)));
    if factor.nrows() > ALL_ANGLES && factor.ncols() > 0 {
        let settings = Neighbors::new(NEAREST_ANGLES).seed(context.seed);
        return by_cosines(
            &search(Space::of_lines(&lines), &settings, context.stages)?,
            NEAREST_ANGLES,
            power,
        );
    }
    let cosines = if factor.ncols() > 0 { gram(lines.view()) } else { crate::Mat::new() };
    let raise = |cosine: f64| if power == 4.0 { cosine.powi(4) } else { cosine.abs().powf(power) };
    Graph::symmetrized(&sparse_rows(factor.nrows(), |i, row| {
        // The lower triangle stands for both.
        let weight = |j| raise(cosines[(j, i)]) * if j == i { 1.0 } else { 2.0 };
        row.extend((i..cosines.nrows()).map(|j| (j as u32, weight(j))));
    })?)
}
