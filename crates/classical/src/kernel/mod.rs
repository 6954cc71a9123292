//! The kernels, and the methods that run a linear one on their features.

mod anchors;
mod cca;
mod features;
mod lda;
mod pca;
mod triangle;

use std::{fmt, sync::Arc};

use serde::{Deserialize, Serialize};

pub use cca::{KernelCca, KernelCcaModel};
pub(crate) use features::Features;
pub use lda::{KernelLda, KernelLdaModel};
pub use pca::{KernelPca, KernelPcaModel};

/// The inner product k(x, y) of two samples. A γ that is `None` comes from the data, as 1 over the
/// mean of what it multiplies.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kernel {
    /// exp(−γ·‖x − y‖²), the default.
    Rbf(Option<f64>),
    /// exp(−γ·‖x − y‖₁).
    Laplacian(Option<f64>),
    /// x·y.
    Linear,
    /// (γ·x·y + offset)^degree.
    Polynomial {
        /// At least 1.
        degree: u32,
        /// From the data, it is 1 over the mean of x·x.
        gamma: Option<f64>,
        /// At least 0.
        offset: f64,
    },
    /// Each row of the input holds a sample's products with all samples of the fit.
    Precomputed,
    /// See [`Kernel::own`].
    #[serde(skip_deserializing, serialize_with = "refuse")]
    Own(OwnKernel),
}

impl Default for Kernel {
    fn default() -> Self {
        Self::Rbf(None)
    }
}

impl Kernel {
    /// Your own symmetric, positive semidefinite function. A model that has one cannot be saved.
    pub fn own(function: impl Fn(&[f64], &[f64]) -> f64 + Send + Sync + 'static) -> Self {
        Self::Own(OwnKernel(Arc::new(function)))
    }
}

type Function = dyn Fn(&[f64], &[f64]) -> f64 + Send + Sync;

/// The function inside [`Kernel::Own`].
#[derive(Clone)]
pub struct OwnKernel(Arc<Function>);

impl fmt::Debug for OwnKernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("..")
    }
}

fn refuse<S: serde::Serializer>(_: &OwnKernel, _: S) -> Result<S::Ok, S::Error> {
    Err(serde::ser::Error::custom("a kernel that is your own function cannot be saved"))
}

/// The settings that choose between the exact form and Nyström's.
macro_rules! landmark_settings {
    () => {
        /// Works in the span of at most this many samples (Nyström's method), in time linear in the
        /// samples. Pivoted Cholesky picks them, and stops early once they span the rest.
        pub fn landmarks(self, count: usize) -> Self {
            Self { landmarks: Some(count), ..self }
        }

        /// The most samples of the exact form, which keeps a samples x samples matrix. The default is
        /// 20,000 for PCA, and 8,192 for CCA and LDA.
        pub fn max_samples(self, count: usize) -> Self {
            Self { max_samples: count, ..self }
        }

        /// The seed of the landmarks and of the eigensolver.
        pub fn seed(self, seed: u64) -> Self {
            Self { seed, ..self }
        }
    };
}

use landmark_settings;

fn check_exact(samples: usize, landmarks: Option<usize>, most: usize) -> crate::Result<()> {
    let instead = format!("landmarks, such as {}", features::LANDMARKS.0);
    let most = if landmarks.is_some() { usize::MAX } else { most };
    core_linalg::check::sample_limit(samples, most, "an exact kernel method", &instead)
}
