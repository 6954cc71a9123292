"""Sparse coding by SPAMS. A coder's input is the atoms stacked on the signals."""

from collections.abc import Callable
from typing import Any

import numpy as np
from job import Job, Matrix
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy.sparse import csc_matrix, hstack

Single = NDArray[np.float32]
THREADS = 2
LAMBDA = 0.15
SIGMA = 25
SIDE = 8


def as_table(runs: list[csc_matrix]) -> Matrix:
    """Return a row of (signal, atom, weight) for each entry of these sparse columns."""
    codes = hstack(runs).tocoo()
    return np.column_stack([codes.col, codes.row, codes.data]).astype(np.float64)


def omp(
    count: int, sparsity: int, dtype: type = np.float64, singly: bool = False
) -> Callable[[Matrix], Job[Any]]:
    """Run order-recursive OMP with `count` atoms, on all signals or `singly`."""

    def prepare(stacked: Matrix) -> Job[Any]:
        import spams

        columns: Matrix = stacked.astype(dtype, copy=False).T
        atoms, signals = columns[:, :count], columns[:, count:]
        runs = np.hsplit(signals, signals.shape[1] if singly else 1)
        threads = 1 if singly else THREADS
        # With these left out, SPAMS returns empty codes on some runs in f32.
        limits = {"L": sparsity, "eps": 0.0, "lambda1": 0.0}
        return Job(
            lambda: [
                spams.omp(run, atoms, numThreads=threads, **limits) for run in runs
            ],
            as_table,
            blas_threads=1,
        )

    return prepare


def omp_missing(stacked: Matrix) -> Job[Any]:
    """Run OMP on the entries that are not NaN."""
    import spams

    atoms, signals = stacked[:256].T, stacked[256:].T
    known, values = ~np.isnan(signals), np.nan_to_num(signals)
    limits = {"L": 8, "eps": 0.0, "lambda1": 0.0}
    return Job(
        lambda: [spams.ompMask(values, atoms, known, numThreads=THREADS, **limits)],
        as_table,
        blas_threads=1,
    )


def lasso(count: int, ridge: float = 0.0) -> Callable[[Matrix], Job[Any]]:
    """Run LARS with `count` atoms."""

    def prepare(stacked: Matrix) -> Job[Any]:
        import spams

        atoms, signals = stacked[:count].T, stacked[count:].T
        return Job(
            lambda: [
                spams.lasso(
                    signals,
                    atoms,
                    lambda1=LAMBDA,
                    lambda2=ridge,
                    mode=2,
                    numThreads=THREADS,
                )
            ],
            as_table,
            blas_threads=1,
        )

    return prepare


def dictionary(patches: Matrix) -> Job[Any]:
    """Run the online learner for 800 batches, with OMP of 8 atoms."""
    import spams

    def fit() -> Matrix:
        atoms: Matrix = spams.trainDL(
            patches.T,
            K=256,
            mode=3,
            lambda1=8,
            iter=800,
            batchsize=512,
            numThreads=THREADS,
            verbose=False,
        )
        return atoms

    return Job(fit, np.transpose, blas_threads=1)


def cosines() -> Single:
    """Return the overcomplete DCT, an atom a column."""
    waves = np.cos(np.outer(np.arange(SIDE), np.arange(16)) * np.pi / 16)
    waves[:, 1:] -= waves[:, 1:].mean(axis=0)
    waves /= np.linalg.norm(waves, axis=0)
    return np.asfortranarray(np.kron(waves, waves), dtype=np.float32)


def refit_atoms(atoms: Single, codes: csc_matrix, patches: Single) -> None:
    """Make one sweep of approximate K-SVD."""
    residuals, by_atom = patches - codes.T @ atoms.T, codes.tocsr()
    for atom in np.flatnonzero(np.diff(by_atom.indptr)):
        span = slice(by_atom.indptr[atom], by_atom.indptr[atom + 1])
        users, weights = by_atom.indices[span], by_atom.data[span]
        target = residuals[users] + np.outer(weights, atoms[:, atom])
        direction = weights @ target
        atoms[:, atom] = direction / np.linalg.norm(direction)
        residuals[users] = target - np.outer(target @ atoms[:, atom], atoms[:, atom])


def ksvd(data: Matrix) -> Job[Single]:
    """Run 20 sweeps of approximate K-SVD in NumPy, with SPAMS as its coder, in f32."""
    import spams

    def fit() -> Single:
        patches = data.astype(np.float32)
        first = np.random.default_rng(0).choice(patches, 256, replace=False)
        atoms: Single = first.T / np.linalg.norm(first, axis=1)
        limits = {"L": 8, "eps": 0.0, "lambda1": 0.0}
        for _ in range(20):
            codes = spams.omp(patches.T, atoms, numThreads=THREADS, **limits)
            refit_atoms(atoms, codes, patches)
        return atoms

    return Job(fit, lambda atoms: atoms.T.astype(np.float64), blas_threads=1)


def denoise(noisy: Matrix) -> Job[Matrix]:
    """Run K-SVD denoising in NumPy, with SPAMS as its coder, in f32 as ours is."""
    import spams

    def code(patches: Single, atoms: Single) -> csc_matrix:
        target = SIDE**2 * (1.15 * SIGMA) ** 2
        return spams.omp(patches.T, atoms, L=32, eps=target, numThreads=THREADS)

    def fit() -> Matrix:
        windows = sliding_window_view(noisy.astype(np.float32), (SIDE, SIDE))
        patches = windows.reshape(-1, SIDE**2)
        means = patches.mean(axis=1, keepdims=True)
        patches -= means
        training = patches[
            np.random.default_rng(0).choice(len(patches), 65_000, replace=False)
        ]
        atoms = cosines()
        for _ in range(10):
            refit_atoms(atoms, code(training, atoms), training)
        clean = (code(patches, atoms).T @ atoms.T + means).reshape(windows.shape)

        weights = np.full(noisy.shape, 30 / SIGMA)
        sums = weights * noisy
        rows, columns = windows.shape[:2]
        for i, j in np.ndindex(SIDE, SIDE):
            sums[i : i + rows, j : j + columns] += clean[:, :, i, j]
            weights[i : i + rows, j : j + columns] += 1
        return np.asarray(sums / weights)

    return Job(fit, np.asarray, blas_threads=1)
