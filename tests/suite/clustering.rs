//! The clustering methods in the conformance suite.

use std::path::Path;

use cluster::{
    Affinity, AutoCluster, ClusterModel, Clustering, Control, ElasticNet, Expression, Gpca, KMeans,
    KSubspaces, LeastSquares, Lrr, Mat, MatRef, NCut, Omp, Ransac, Real, Result, Shape, Spectral,
    Ssc, SubspaceClustering, planted,
};

use crate::conformance::{Answer, Array, Axis, Change, Method, Promise, conforms};

conforms! {
    auto_blobs: OnBlobs(AutoCluster::new()),
    auto_subspaces: OnSubspaces(AutoCluster::new()),
    kmeans: OnBlobs(KMeans::new(3)),
    spectral: OnBlobs(Spectral::new()),
    spectral_rbf: OnBlobs(Spectral::new().affinity(Affinity::Rbf(None))),
    ncut: OnBlobs(NCut::new()),
    ncut_k_way: OnBlobs(NCut::new().k_way(true)),
    lrr: pipeline(Lrr::new()),
    shape: pipeline(Shape::Robust(3)),
    ssc: pipeline(Ssc::new()),
    ssc_published: pipeline(Ssc::new().published(true)),
    ssc_outliers: pipeline(Ssc::new().outlier_entries(true)),
    ssc_omp: pipeline(Omp::new().sparsity(4)),
    elastic_net: pipeline(ElasticNet::new()),
    half_norm: pipeline(cluster::HalfNorm::new()),
    least_squares: pipeline(LeastSquares::new()),
    k_subspaces: OnSubspaces(KSubspaces::new(3, 3)),
    ransac: OnSubspaces(Ransac::new(3, 3)),
    gpca: OnSubspaces(Gpca::new(3, 3)),
}

fn pipeline(expression: impl Into<Expression>) -> OnSubspaces<SubspaceClustering> {
    OnSubspaces(SubspaceClustering::new(expression))
}

trait Fit: Sync {
    /// Asks for three clusters, or as many as there are samples.
    fn labels<T: Real>(&self, data: MatRef<'_, T>, control: &Control<'_>) -> Result<Clustering>;
}

macro_rules! fits {
    ($($name:ty $(: $count:ident)?),*) => {$(
        impl Fit for $name {
            fn labels<T: Real>(&self, data: MatRef<'_, T>, control: &Control<'_>) -> Result<Clustering> {
                self.clone()$(.$count(data.nrows().clamp(1, 3)))?.fit_with(data, control)
            }
        }
    )*};
}

fits!(AutoCluster: clusters, Spectral: clusters, NCut: clusters, SubspaceClustering: clusters);
fits!(KMeans, KSubspaces, Ransac, Gpca);

struct OnBlobs<F>(F);
struct OnSubspaces<F>(F);

macro_rules! methods {
    ($($name:ident: $input:expr, $harmless:pat),*) => {$(
        impl<F: Fit> Method for $name<F> {
            fn input(&self) -> Mat<f64> {
                $input.0
            }

            fn fit<T: Real>(&self, data: MatRef<'_, T>, control: &Control<'_>) -> Result<Answer> {
                let found = self.0.labels(data, control)?;
                let arrays = vec![Array::new(together::<T>(found.labels()).as_ref(), [Axis::Samples; 2], 0)];
                Ok(Answer { arrays, report: Some(found.report().clone()) })
            }

            fn promise(&self, change: Change) -> Promise {
                match change {
                    Change::RowMajor | Change::Strided | Change::OneThread => Promise::SameBits,
                    Change::Scale(_) | Change::PermuteRows | Change::PermuteColumns => Promise::SameAnswer,
                    Change::DuplicateRow | $harmless => Promise::SameAnswer,
                    _ => Promise::Valid,
                }
            }

            fn has_stages(&self) -> bool {
                true
            }

            fn save_and_load<T: Real>(&self, data: MatRef<'_, T>, path: &Path) -> Result<[Mat<T>; 2]> {
                let found = self.0.labels(data, &Control::new())?;
                found.model()?.save(path)?;
                Ok([together(found.labels()), together(&ClusterModel::load(path)?.predict(data)?)])
            }
        }
    )*};
}

methods! {
    OnBlobs: planted::blobs(3, (40, 8), 4.0, 0), Change::Shift | Change::ConstantColumn,
    OnSubspaces: planted::subspaces(3, 3, (40, 20), 1e-4, 0).unwrap(), Change::ZeroRow
}

/// 1 for each pair with one label.
fn together<T: Real>(labels: &[usize]) -> Mat<T> {
    Mat::from_fn(labels.len(), labels.len(), |i, j| T::of(f64::from(labels[i] == labels[j])))
}
