//! The number of clusters, from the smallest eigenvalues of the normalised Laplacian.

use serde::{Deserialize, Serialize};

use crate::samples::place_of_largest;

/// The share of the last eigenvalue below which two are alike.
const ALIKE: f64 = 2e-3;
/// That of the paper.
const SOFT_THRESHOLD: f64 = 0.08;

/// How the number of clusters is estimated from the eigenvalues e₁ ≤ e₂ ≤ … of the Laplacian.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Count {
    /// The k from 2 with the largest relative gap (eₖ₊₁ − eₖ) / eₖ.
    #[default]
    Eigengap,
    /// The sum of 1 − log₂(1 + e² / 0.08²) over the eigenvalues below 0.08 (Liu et al. 2013). It
    /// suits dense graphs, and counts too many in a graph of neighbours.
    SoftThreshold,
}

impl Count {
    pub(crate) fn estimate(self, values: &[f64], vertices: usize) -> usize {
        match self {
            Self::Eigengap => {
                let values = &values[..values.len().min(vertices / 2 + 1)];
                let floor = (ALIKE * values[values.len() - 1]).max(f64::EPSILON);
                let gaps = values.windows(2).skip(1).map(|e| (e[1] - e[0]) / (e[0] + floor));
                vertices.min(2 + place_of_largest(gaps))
            }
            Self::SoftThreshold => {
                let share = |e: &f64| 1.0 - (1.0 + (e / SOFT_THRESHOLD).powi(2)).log2().min(1.0);
                (values.iter().map(share).sum::<f64>().round() as usize).max(1)
            }
        }
    }
}
