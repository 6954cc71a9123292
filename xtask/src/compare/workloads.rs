//! What is compared. A new row is one entry here and one function in `benches/peers`.

use anyhow::Result;
use core_linalg::factor;
use low_rank::{Mat, MatRef, Rpca};
use sparse_coding::{Lasso, Omp};

use super::{
    classical_methods, clustering, coding, completion, reading, representation, rpca, segmenting,
    sides::Meter,
};

pub(super) struct Workload {
    pub(super) name: &'static str,
    pub(super) peer: &'static str,
    /// The ratios of speed that are required and hoped for.
    pub(super) must: f64,
    pub(super) aim: f64,
    /// The most memory allowed, input and results included, over the size of the input.
    pub(super) memory: Option<f64>,
    /// Whether the transposed input is the same problem, and so is run too.
    pub(super) symmetric: bool,
    pub(super) prepare: fn() -> Result<Task>,
    pub(super) ours: fn(input: MatRef<'_, f64>, meter: &mut Meter) -> Result<Mat<f64>>,
}

type Score = Box<dyn Fn(MatRef<'_, f64>) -> Result<f64>>;

/// An input, and the one measure that scores both sides' answers.
pub(super) struct Task {
    pub(super) input: Mat<f64>,
    pub(super) measure: &'static str,
    pub(super) score: Score,
    /// Whether our score, then the peer's, make the comparison fair.
    pub(super) equal_quality: fn(f64, f64) -> bool,
}

pub(super) const WORKLOADS: &[Workload] = &[
    Workload {
        name: "rpca-video",
        peer: "pyrpca",
        must: 6.0,
        aim: 12.0,
        memory: Some(4.5),
        symmetric: true,
        prepare: rpca::escalator,
        ours: |input, meter| rpca::fit(Rpca::new(), input, meter),
    },
    Workload {
        name: "rpca-square",
        peer: "pyrpca",
        must: 20.0,
        aim: 50.0,
        memory: Some(4.5),
        symmetric: true,
        prepare: rpca::square,
        ours: |input, meter| rpca::fit(Rpca::new(), input, meter),
    },
    Workload {
        name: "rpca-known-rank",
        peer: "rpca",
        must: 6.0,
        aim: 15.0,
        memory: Some(4.5),
        symmetric: true,
        prepare: rpca::square,
        ours: |input, meter| rpca::fit(Rpca::new().rank(100), input, meter),
    },
    Workload {
        name: "lrr-faces",
        peer: "NumPy ALM",
        must: 20.0,
        aim: 40.0,
        memory: None,
        symmetric: false,
        prepare: representation::faces,
        ours: representation::fit_faces,
    },
    Workload {
        name: "lrr-hopkins",
        peer: "NumPy ALM",
        must: 20.0,
        aim: 50.0,
        memory: None,
        symmetric: false,
        prepare: representation::sequences,
        ours: representation::fit_sequences,
    },
    Workload {
        name: "irpca-faces",
        peer: "NumPy ALM",
        must: 8.0,
        aim: 20.0,
        memory: None,
        symmetric: false,
        prepare: representation::damaged_faces,
        ours: representation::fit_damaged_faces,
    },
    Workload {
        name: "complete-sparse",
        peer: "LIBMF",
        must: 2.0,
        aim: 2.0,
        memory: None,
        symmetric: false,
        prepare: completion::triplets,
        ours: completion::fit,
    },
    Workload {
        name: "omp-patches",
        peer: "SPAMS",
        must: 3.0,
        aim: 5.0,
        memory: Some(omp_memory((255_025, 64), 256, 10)),
        symmetric: false,
        prepare: || coding::omp_patches(1),
        ours: |input, meter| {
            coding::encode(input, (256, usize::MAX), Omp::new().sparsity(10), meter)
        },
    },
    Workload {
        name: "omp-large",
        peer: "SPAMS",
        must: 2.0,
        aim: 3.0,
        memory: Some(omp_memory((20_000, 256), 1024, 32)),
        symmetric: false,
        prepare: || coding::gaussian((20_000, 256), 1024, None),
        ours: |input, meter| {
            coding::encode(input, (1024, usize::MAX), Omp::new().sparsity(32), meter)
        },
    },
    Workload {
        name: "omp-odd",
        peer: "SPAMS",
        must: 2.0,
        aim: 3.0,
        memory: None,
        symmetric: false,
        prepare: || coding::gaussian((200_000, 37), 101, None),
        ours: |input, meter| {
            coding::encode(input, (101, usize::MAX), Omp::new().sparsity(7), meter)
        },
    },
    Workload {
        name: "omp-f32",
        peer: "SPAMS",
        must: 3.0,
        aim: 5.0,
        memory: None,
        symmetric: false,
        prepare: || coding::omp_patches(1),
        ours: |input, meter| coding::encode_in_f32(input, 256, Omp::new().sparsity(10), meter),
    },
    Workload {
        name: "omp-single",
        peer: "SPAMS",
        must: 3.0,
        aim: 5.0,
        memory: None,
        symmetric: false,
        prepare: || coding::omp_patches(100),
        ours: |input, meter| coding::encode(input, (256, 1), Omp::new().sparsity(10), meter),
    },
    Workload {
        name: "lasso-patches",
        peer: "SPAMS",
        must: 2.0,
        aim: 4.0,
        memory: None,
        symmetric: false,
        prepare: coding::lasso_patches,
        ours: |input, meter| {
            coding::encode(input, (256, usize::MAX), Lasso::new(coding::LAMBDA), meter)
        },
    },
    Workload {
        name: "lasso-odd",
        peer: "SPAMS",
        must: 2.0,
        aim: 4.0,
        memory: None,
        symmetric: false,
        prepare: || coding::gaussian((100_000, 37), 101, Some(coding::LAMBDA)),
        ours: |input, meter| {
            coding::encode(input, (101, usize::MAX), Lasso::new(coding::LAMBDA), meter)
        },
    },
    Workload {
        name: "dictionary",
        peer: "SPAMS",
        must: 3.0,
        aim: 6.0,
        memory: None,
        symmetric: false,
        prepare: coding::training_patches,
        ours: coding::learn,
    },
    Workload {
        name: "denoise",
        peer: "NumPy, SPAMS",
        must: 3.0,
        aim: 7.0,
        memory: None,
        symmetric: false,
        prepare: coding::noisy_barbara,
        ours: coding::denoise,
    },
    Workload {
        name: "spectral",
        peer: "scikit-learn",
        must: 3.0,
        aim: 5.0,
        memory: None,
        symmetric: false,
        prepare: clustering::digits,
        ours: clustering::spectral,
    },
    Workload {
        name: "kmeans",
        peer: "scikit-learn",
        must: 3.0,
        aim: 6.0,
        memory: None,
        symmetric: false,
        prepare: clustering::scores,
        ours: clustering::kmeans,
    },
    Workload {
        name: "ssc-faces",
        peer: "NumPy ADMM",
        must: 10.0,
        aim: 40.0,
        memory: None,
        symmetric: false,
        prepare: clustering::faces,
        ours: clustering::ssc,
    },
    Workload {
        name: "ssc-omp",
        peer: "NumPy, batched",
        must: 3.0,
        aim: 8.0,
        memory: None,
        symmetric: false,
        prepare: clustering::unit_digits,
        ours: clustering::ssc_omp,
    },
    Workload {
        name: "pca-tall",
        peer: "scikit-learn",
        must: 1.3,
        aim: 1.7,
        memory: Some(1.3),
        symmetric: false,
        prepare: classical_methods::tall,
        ours: |input, meter| classical_methods::pca(input, 32, meter),
    },
    Workload {
        name: "pca-wide",
        peer: "scikit-learn",
        must: 2.0,
        aim: 4.0,
        memory: Some(1.3),
        symmetric: false,
        prepare: classical_methods::wide,
        ours: |input, meter| classical_methods::pca(input, 50, meter),
    },
    Workload {
        name: "pca-linfa",
        peer: "linfa",
        must: 1.0,
        aim: 2.0,
        memory: None,
        symmetric: false,
        prepare: classical_methods::tall_part,
        ours: |input, meter| classical_methods::pca(input, 32, meter),
    },
    Workload {
        name: "cca",
        peer: "cca-zoo",
        must: 3.0,
        aim: 4.5,
        memory: Some(1.3),
        symmetric: false,
        prepare: classical_methods::halves,
        ours: classical_methods::cca,
    },
    Workload {
        name: "lda",
        peer: "scikit-learn",
        must: 3.0,
        aim: 4.0,
        memory: Some(1.3),
        symmetric: false,
        prepare: classical_methods::classes,
        ours: classical_methods::lda,
    },
    Workload {
        name: "factor",
        peer: "scikit-learn",
        must: 4.0,
        aim: 10.0,
        memory: None,
        symmetric: false,
        prepare: classical_methods::images,
        ours: classical_methods::factors,
    },
    Workload {
        name: "ica",
        peer: "scikit-learn",
        must: 4.0,
        aim: 8.0,
        memory: None,
        symmetric: false,
        prepare: classical_methods::mixtures,
        ours: classical_methods::ica,
    },
    Workload {
        name: "ica-linfa",
        peer: "linfa",
        must: 1.0,
        aim: 2.0,
        memory: None,
        symmetric: false,
        prepare: classical_methods::mixtures,
        ours: classical_methods::ica,
    },
    Workload {
        name: "kernel-pca",
        peer: "scikit-learn",
        must: 2.5,
        aim: 5.0,
        memory: Some(1.2 * 9298.0 / 256.0),
        symmetric: false,
        prepare: classical_methods::digits,
        ours: classical_methods::kernel_pca,
    },
    Workload {
        name: "segment",
        peer: "scikit-image",
        must: 10.0,
        aim: 25.0,
        memory: None,
        symmetric: false,
        prepare: segmenting::photographs,
        ours: segmenting::segment,
    },
    file("read-csv", "pandas", 2.0, || reading::files(None)),
    file("read-csv-short", "pandas", 2.0, || reading::files(Some(3))),
    file("read-loadtxt", "NumPy", 2.0, || reading::files(Some(3))),
    Workload {
        ours: |_, meter| reading::read("input.npy", meter),
        ..file("read-npy", "NumPy", 0.8, || reading::files(None))
    },
];

const fn file(
    name: &'static str,
    peer: &'static str,
    must: f64,
    prepare: fn() -> Result<Task>,
) -> Workload {
    let ours = |_: MatRef<'_, f64>, meter: &mut Meter| reading::read("input.csv", meter);
    Workload { name, peer, must, aim: 2.0 * must, memory: None, symmetric: false, prepare, ours }
}

/// 1.3 times the input and results, over the input. The results are the dictionary with its Gram
/// matrix, and for each signal a start, an error, and an index and a weight for each atom.
const fn omp_memory((signals, features): (usize, usize), atoms: usize, sparsity: usize) -> f64 {
    let results = 8 * atoms * (features + atoms) + signals * (16 + 12 * sparsity);
    1.3 * (1.0 + results as f64 / (8 * features * (signals + atoms)) as f64)
}

pub(super) fn nuclear_norm(matrix: MatRef<'_, f64>) -> Result<f64> {
    Ok(factor::singular_values(matrix)?.iter().sum())
}
