"""Robust PCA. The answer is the low-rank part."""

import numpy as np
from job import Job, Matrix


def pursuit(data: Matrix) -> Job[Matrix]:
    """Run pyrpca's inexact ALM with the usual weight."""
    from pyrpca import rpca_pcp_ialm

    weight = max(data.shape) ** -0.5
    return Job(lambda: rpca_pcp_ialm(data, weight, verbose=False)[0], np.asarray)


def known_rank(data: Matrix) -> Job[Matrix]:
    """Run rpca's accelerated alternating projections.

    It centres the data, which adds one to the rank. Its default tolerance leaves an
    error of 3e-4; this one stops at the first iterate within 2e-6.
    """
    from rpca import RobustPCA

    model = RobustPCA(n_components=101, tol=4e-8, verbose=False, copy=False)
    return Job(lambda: model.fit(data).low_rank_, lambda part: part + model.mean_)
