//! What is compared. A new row is one entry here and one function in `benches/peers`.

use classical::IcaSolver;
use low_rank::Rpca;
use sparse_coding::{Lasso, Missing, Omp};

use super::{
    classical_methods, clustering, coding, completion, kernels, reading, representation, rpca,
    segmenting,
    task::{Workload, row},
};

/// The ratios that are required of, and hoped for from, a method without targets of its own.
const USUAL: (f64, f64) = (2.0, 4.0);

pub(super) const WORKLOADS: &[Workload] = &[
    row("rpca-video", "pyrpca", (6.0, 12.0), rpca::escalator, |input, meter| {
        rpca::fit(Rpca::new(), input, meter)
    })
    .within(4.5)
    .symmetric(),
    row("rpca-square", "pyrpca", (20.0, 50.0), rpca::square, |input, meter| {
        rpca::fit(Rpca::new(), input, meter)
    })
    .within(4.5)
    .symmetric(),
    row("rpca-known-rank", "rpca", (6.0, 15.0), rpca::square, |input, meter| {
        rpca::fit(Rpca::new().rank(100), input, meter)
    })
    .within(4.5)
    .symmetric(),
    row("lrr-faces", "NumPy ALM", (20.0, 40.0), representation::faces, representation::fit_faces),
    row(
        "lrr-hopkins",
        "NumPy ALM",
        (20.0, 50.0),
        representation::sequences,
        representation::fit_sequences,
    ),
    row(
        "irpca-faces",
        "NumPy ALM",
        (8.0, 20.0),
        representation::damaged_faces,
        representation::fit_damaged_faces,
    ),
    row("outlier-pursuit", "NumPy ALM", USUAL, representation::outlying, representation::screen),
    row("complete-sparse", "LIBMF", (2.0, 2.0), completion::triplets, completion::fit),
    row(
        "omp-patches",
        "SPAMS",
        (3.0, 5.0),
        || coding::omp_patches(1),
        |input, meter| coding::encode(input, (256, usize::MAX), Omp::new().sparsity(10), meter),
    )
    .within(omp_memory((255_025, 64), 256, 10)),
    row(
        "omp-large",
        "SPAMS",
        (2.0, 3.0),
        || coding::gaussian((20_000, 256), 1024, None),
        |input, meter| coding::encode(input, (1024, usize::MAX), Omp::new().sparsity(32), meter),
    )
    .within(omp_memory((20_000, 256), 1024, 32)),
    row(
        "omp-odd",
        "SPAMS",
        (2.0, 3.0),
        || coding::gaussian((200_000, 37), 101, None),
        |input, meter| coding::encode(input, (101, usize::MAX), Omp::new().sparsity(7), meter),
    ),
    row(
        "omp-f32",
        "SPAMS",
        (3.0, 5.0),
        || coding::omp_patches(1),
        |input, meter| coding::encode_in_f32(input, 256, Omp::new().sparsity(10), meter),
    ),
    row(
        "omp-single",
        "SPAMS",
        (3.0, 5.0),
        || coding::omp_patches(100),
        |input, meter| coding::encode(input, (256, 1), Omp::new().sparsity(10), meter),
    ),
    row("omp-missing", "SPAMS", USUAL, coding::gappy_patches, |input, meter| {
        coding::encode(
            input,
            (256, usize::MAX),
            Omp::new().sparsity(8).missing(Missing::Nan),
            meter,
        )
    }),
    row("lasso-patches", "SPAMS", (2.0, 4.0), coding::lasso_patches, |input, meter| {
        coding::encode(input, (256, usize::MAX), Lasso::new(coding::LAMBDA), meter)
    }),
    row(
        "lasso-odd",
        "SPAMS",
        (2.0, 4.0),
        || coding::gaussian((100_000, 37), 101, Some(coding::LAMBDA)),
        |input, meter| coding::encode(input, (101, usize::MAX), Lasso::new(coding::LAMBDA), meter),
    ),
    row("elastic-net", "SPAMS", USUAL, coding::ridge_patches, |input, meter| {
        coding::encode(
            input,
            (256, usize::MAX),
            Lasso::new(coding::LAMBDA).ridge(coding::RIDGE),
            meter,
        )
    }),
    row("dictionary", "SPAMS", (3.0, 6.0), coding::training_patches, coding::learn),
    row("ksvd", "NumPy, SPAMS", USUAL, coding::training_patches, coding::ksvd),
    row("denoise", "NumPy, SPAMS", (3.0, 7.0), coding::noisy_barbara, coding::denoise),
    row("spectral", "scikit-learn", (3.0, 5.0), clustering::digits, clustering::spectral),
    row("kmeans", "scikit-learn", (3.0, 6.0), clustering::scores, clustering::kmeans),
    row("neighbors", "faiss", USUAL, clustering::near_digits, clustering::neighbors),
    row("ssc-faces", "NumPy ADMM", (10.0, 40.0), clustering::faces, clustering::ssc),
    row("ssc-omp", "NumPy, batched", (3.0, 8.0), clustering::unit_digits, clustering::ssc_omp),
    row("pca-tall", "scikit-learn", (1.3, 1.7), classical_methods::tall, |input, meter| {
        classical_methods::pca(input, 32, meter)
    })
    .within(1.3),
    row("pca-wide", "scikit-learn", (2.0, 4.0), classical_methods::wide, |input, meter| {
        classical_methods::pca(input, 50, meter)
    })
    .within(1.3),
    row(
        "pca-sparse",
        "scikit-learn",
        USUAL,
        classical_methods::counts,
        classical_methods::sparse_pca,
    ),
    row(
        "pca-incremental",
        "scikit-learn",
        USUAL,
        classical_methods::wide_part,
        classical_methods::incremental_pca,
    ),
    row("pca-linfa", "linfa", (1.0, 2.0), classical_methods::tall_part, |input, meter| {
        classical_methods::pca(input, 32, meter)
    }),
    row("cca", "cca-zoo", (3.0, 4.5), classical_methods::halves, classical_methods::cca)
        .within(1.3),
    row("lda", "scikit-learn", (3.0, 4.0), classical_methods::classes, classical_methods::lda)
        .within(1.3),
    row(
        "factor",
        "scikit-learn",
        (4.0, 10.0),
        classical_methods::images,
        classical_methods::factors,
    ),
    row("ica", "scikit-learn", (4.0, 8.0), classical_methods::mixtures, |input, meter| {
        classical_methods::ica(input, IcaSolver::default(), meter)
    }),
    row("ica-picard", "python-picard", USUAL, classical_methods::mixtures, |input, meter| {
        classical_methods::ica(input, IcaSolver::Picard, meter)
    }),
    row("ica-linfa", "linfa", (1.0, 2.0), classical_methods::mixtures, |input, meter| {
        classical_methods::ica(input, IcaSolver::default(), meter)
    }),
    row("kernel-pca", "scikit-learn", (2.5, 5.0), kernels::digits, kernels::pca)
        .within(1.2 * 9298.0 / 256.0),
    row("nystroem", "scikit-learn", USUAL, kernels::many_digits, kernels::nystroem),
    row("kernel-cca", "cca-zoo", USUAL, kernels::halves, kernels::cca),
    row("kernel-lda", "scikit-learn", USUAL, kernels::classes, kernels::lda),
    row("segment", "scikit-image", (10.0, 25.0), segmenting::photographs, segmenting::segment),
    row("slic", "scikit-image", USUAL, segmenting::superpixel_photographs, segmenting::slic),
    row("read-csv", "pandas", USUAL, || reading::files(None), reading::csv),
    row("read-csv-short", "pandas", USUAL, || reading::files(Some(3)), reading::csv),
    row("read-loadtxt", "NumPy", USUAL, || reading::files(Some(3)), reading::csv),
    row("read-npy", "NumPy", (0.8, 1.6), || reading::files(None), reading::npy),
];

/// 1.3 times the input and results, over the input. The results are the dictionary with its Gram
/// matrix, and for each signal a start, an error, and an index and a weight for each atom.
const fn omp_memory((signals, features): (usize, usize), atoms: usize, sparsity: usize) -> f64 {
    let results = 8 * atoms * (features + atoms) + signals * (16 + 12 * sparsity);
    1.3 * (1.0 + results as f64 / (8 * features * (signals + atoms)) as f64)
}
