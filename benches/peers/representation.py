"""LRR, IRPCA and outlier pursuit by inexact ALM, which no package provides."""

from collections.abc import Callable

import numpy as np
from job import Job, Matrix

# The published schedule.
FIRST_PENALTY = 1e-6
PENALTY_GROWTH = 1.1
LARGEST_PENALTY = 1e10
TOLERANCE = 1e-8


def shrink_singular_values(matrix: Matrix, threshold: float) -> Matrix:
    """Apply the proximal operator of the nuclear norm."""
    left, values, right = np.linalg.svd(matrix, full_matrices=False)
    rank = np.count_nonzero(values > threshold)
    return np.asarray((left[:, :rank] * (values[:rank] - threshold)) @ right[:rank])


def clip_rows(matrix: Matrix, bound: float) -> Matrix:
    """Return what shrinking by the l2,1 norm takes away."""
    lengths = np.sqrt(np.einsum("ij,ij->i", matrix, matrix))
    return np.asarray(matrix * (bound / np.maximum(lengths, bound))[:, None])


def clip_entries(matrix: Matrix, bound: float) -> Matrix:
    """Return what shrinking by the l1 norm takes away."""
    return np.clip(matrix, -bound, bound)


def largest_magnitude(matrix: Matrix) -> float:
    """Find it without a temporary matrix."""
    return float(max(matrix.max(), -matrix.min()))


def inexact_alm(
    data: Matrix, weight: float, clip: Callable[[Matrix, float], Matrix]
) -> tuple[Matrix, Matrix, Matrix]:
    """Minimise ‖L‖* + λ‖E‖ with X = LA + E, and return L, U and A.

    X = UA is the skinny SVD, with A = ΣVᵀ, so the coefficients over X itself are LUᵀ
    and (I + AAᵀ)⁻¹ is diagonal. The multipliers are kept divided by the penalty μ.
    """
    left, values, right = np.linalg.svd(data, full_matrices=False)
    rank = np.count_nonzero(values > values[0] * max(data.shape) * np.finfo(float).eps)
    basis, dictionary = left[:, :rank], values[:rank, None] * right[:rank]
    inverse = 1 / (1 + values[:rank] ** 2)

    coefficients, copy_multiplier = np.zeros(basis.shape), np.zeros(basis.shape)
    target, fit_multiplier = data, np.zeros(data.shape)
    penalty = FIRST_PENALTY
    while True:
        copy = shrink_singular_values(coefficients + copy_multiplier, 1 / penalty)
        coefficients = (target @ dictionary.T + copy - copy_multiplier) * inverse
        fitted = coefficients @ dictionary
        # E is this matrix less its clipped part, which is the next multiplier.
        clipped = clip(data - fitted + fit_multiplier, weight / penalty)
        fit_residual, copy_residual = clipped - fit_multiplier, coefficients - copy
        if max(map(largest_magnitude, (fit_residual, copy_residual))) < TOLERANCE:
            return coefficients, basis, dictionary

        growth = min(PENALTY_GROWTH, LARGEST_PENALTY / penalty)
        penalty *= growth
        fit_multiplier = clipped / growth
        copy_multiplier = (copy_multiplier + copy_residual) / growth
        target = fitted + fit_residual + fit_multiplier  # X - E + Y₁/μ


def lrr(samples: Matrix, weight: float) -> Matrix:
    """Return the n x n matrix Z of X = ZX + E."""
    coefficients, basis, _ = inexact_alm(samples, weight, clip_rows)
    return coefficients @ basis.T


def lrr_faces(samples: Matrix) -> Job[Matrix]:
    """Find Z for one set of faces."""
    return Job(lambda: lrr(samples, 0.18), np.asarray)


def lrr_hopkins(table: Matrix) -> Job[list[Matrix]]:
    """Find Z for each sequence.

    A row of `table` is a sequence's number, then a sample padded with NaN. The same
    row of the answer is that sample's row of Z, padded with zeros.
    """
    members = [np.flatnonzero(table[:, 0] == key) for key in np.unique(table[:, 0])]
    padded = (table[rows, 1:] for rows in members)
    sequences = [block.compress(~np.isnan(block[0]), axis=1) for block in padded]

    def join(blocks: list[Matrix]) -> Matrix:
        answer = np.zeros((len(table), max(map(len, members))))
        for rows, block in zip(members, blocks, strict=True):
            answer[rows, : len(rows)] = block
        return answer

    def fit() -> list[Matrix]:
        return [lrr(samples, 4.0) for samples in sequences]

    return Job(fit, join, blas_threads=1)


def irpca_faces(samples: Matrix) -> Job[Matrix]:
    """Find the cleaned samples XPᵀ. IRPCA is LRR of the features, with l1 errors."""

    def fit() -> Matrix:
        features = np.ascontiguousarray(samples.T)
        coefficients, _, dictionary = inexact_alm(features, 0.003, clip_entries)
        return coefficients @ dictionary

    return Job(fit, np.transpose, blas_threads=1)


def outlier_pursuit(samples: Matrix) -> Job[Matrix]:
    """Minimise ‖L‖* + λ‖E‖ with X = L + E, by robust PCA's inexact ALM."""

    def fit() -> Matrix:
        penalty = 1.25 / np.linalg.norm(samples, 2)
        errors, multiplier = np.zeros(samples.shape), np.zeros(samples.shape)
        while True:
            shifted = samples + multiplier / penalty
            low_rank = shrink_singular_values(shifted - errors, 1 / penalty)
            rest = shifted - low_rank
            errors = rest - clip_rows(rest, 0.17 / penalty)
            misfit = samples - low_rank - errors
            if np.linalg.norm(misfit) < 1e-7 * np.linalg.norm(samples):
                return low_rank
            multiplier += penalty * misfit
            penalty *= 1.5

    return Job(fit, np.asarray)
