//! The problem behind LRR, IRPCA and outlier pursuit: the least ‖Z‖\* + λ · loss(X − DZ).
//!
//! Samples are columns here, as in the papers. With the skinny SVD D = BΣVᵀ the answer is Z = VW,
//! so all solvers work on W, which has only as many rows as D has rank.
//!
//! | Loss | Solved by |
//! | --- | --- |
//! | None; or λ so large or small that E or Z is zero | [`closed`] |
//! | Unchanged by rotations: l2,1 and squared Frobenius | [`reduced`], under [`driver`] |
//! | l1 | [`general`], under [`driver`] |
//! | Any, on the papers' schedule | [`published`] |

mod closed;
mod driver;
mod fit;
mod general;
mod guess;
mod lambda;
mod penalty;
mod problem;
mod published;
mod reduced;
mod settings;

use core_linalg::faer::ColRef;
use serde::{Deserialize, Serialize};

pub(crate) use fit::Fit;
pub(crate) use problem::{Dictionary, Problem};
pub use settings::LrrSolver;
pub(crate) use settings::{Settings, common_settings};

/// What the errors E are like, and so how they are measured.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ErrorModel {
    /// Some samples are corrupted or are outliers: the sum of the lengths of the rows (l2,1).
    #[default]
    Samples,
    /// Some entries are corrupted: the sum of the magnitudes (l1).
    Entries,
    /// Every entry has a little noise: the sum of the squares.
    Gaussian,
    /// The data is clean. The answer has a closed form, and there is no λ.
    None,
}

impl ErrorModel {
    /// The loss of one column.
    fn loss(self, column: &[f64]) -> f64 {
        let column = ColRef::from_slice(column);
        match self {
            Self::Samples => column.norm_l2(),
            Self::Entries => column.norm_l1(),
            Self::Gaussian => column.squared_norm_l2(),
            Self::None => 0.0,
        }
    }

    /// The gap that is reached by default. The last digits cost far more under l1.
    fn default_gap(self) -> f64 {
        if self == Self::Entries { 1e-3 } else { 1e-4 }
    }
}
