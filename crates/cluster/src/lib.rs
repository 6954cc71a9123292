//! Groups of samples. Rows are samples.
//!
//! | To | Use |
//! | --- | --- |
//! | Cluster blobs, curved shapes or subspaces without tuning | [`AutoCluster`] |
//! | Split many samples into compact groups, fast | [`KMeans`] |
//! | Cut a graph of neighbours, or your own [`Graph`] | [`Spectral`], or [`NCut`] for a tree |
//! | Run a published method of subspace clustering, or mix their stages | [`SubspaceClustering`] |
//! | Fit subspaces of a known dimension directly | [`KSubspaces`], [`Ransac`], [`Gpca`] |
//! | Find each sample's nearest neighbours | [`Neighbors`] |
//! | Compare labels with the truth | [`scores`] |
//!
//! ```
//! use cluster::{AutoCluster, planted, scores};
//!
//! let (samples, truth) = planted::subspaces::<f64>(4, 3, (50, 30), 0.05, 0)?;
//! let found = AutoCluster::new().fit(&samples)?;
//! assert_eq!(found.count(), 4);
//! assert_eq!(scores::error(&truth, found.labels())?, 0.0);
//! assert_eq!(found.predict(samples.subrows(199, 1))?, [3]);
//! # Ok::<(), cluster::Error>(())
//! ```
//!
//! [`view`] passes a slice, an `ndarray` view or an `nalgebra` matrix in without a copy.
#![forbid(unsafe_code)]

pub mod planted;
pub mod scores;

mod auto;
mod clustering;
mod cut;
mod flats;
mod graph;
mod kmeans;
mod model;
mod neighbors;
mod samples;
mod subspaces;

pub use auto::{AutoCluster, Choice};
pub use clustering::Clustering;
pub use core_linalg::{
    Control, Error, Mat, MatRef, Matrix, Missing, Progress, Real, Report, Result, Sparse, Stop,
    faer, model_file, view,
};
pub use cut::{Count, Cut, Embedding, Labelling, NCut, Node, Spectral};
pub use flats::{Flat, Gpca, KSubspaces, Ransac};
pub use graph::{Affinity, Graph};
pub use kmeans::KMeans;
pub use low_rank::{ErrorModel, Lrr, LrrSolver, Representation};
pub use model::ClusterModel;
pub use neighbors::{Neighborhoods, Neighbors, Search};
pub use sparse_coding::{Omp, Rule};
pub use subspaces::{
    Coefficients, ElasticNet, Expression, HalfNorm, LeastSquares, Linking, Shape, Ssc,
    SubspaceClustering,
};

/// `fit` and `fit_with`, for a type that has `fit_in(data, stages)`.
macro_rules! fit_methods {
    () => {
        /// Clusters `data` (samples x features).
        ///
        /// # Errors
        ///
        /// The data is empty, not finite or past a limit, a setting is out of range, or a solver
        /// does not converge.
        pub fn fit<T: $crate::Real>(
            &self,
            data: impl $crate::Matrix<T>,
        ) -> $crate::Result<$crate::Clustering> {
            self.fit_with(data, $crate::Control::idle())
        }

        /// [`fit`](Self::fit) with progress, cancellation or a time limit. Once it is stopped, each
        /// stage that is left takes one step, so that there are labels.
        ///
        /// # Errors
        ///
        /// As for `fit`.
        pub fn fit_with<T: $crate::Real>(
            &self,
            data: impl $crate::Matrix<T>,
            control: &$crate::Control<'_>,
        ) -> $crate::Result<$crate::Clustering> {
            let stages = core_linalg::Stages::start(control);
            let rows = $crate::samples::checked(data.as_mat_ref())?;
            self.fit_in(rows, &stages)?.finish(&stages)
        }
    };
}

pub(crate) use fit_methods;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
