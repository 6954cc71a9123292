"""The classical methods of scikit-learn and cca-zoo, each with its fastest solver."""

from collections.abc import Callable
from typing import Any

import numpy as np
from job import Job, Matrix


def pca(components: int, solver: str) -> Callable[[Matrix], Job[Any]]:
    """Return the job for this many components."""

    def job(data: Matrix) -> Job[Any]:
        from sklearn.decomposition import PCA

        method = PCA(components, svd_solver=solver, random_state=0)
        return Job(lambda: method.fit(data), lambda model: model.components_)

    return job


def cca(data: Matrix) -> Job[Any]:
    """Find ten pairs between the halves of each row."""
    from cca_zoo.linear import CCA

    views = [np.ascontiguousarray(half) for half in np.hsplit(data, 2)]
    return Job(
        lambda: CCA(10).fit(views), lambda model: np.hstack(model.transform(views))
    )


def lda(data: Matrix) -> Job[Any]:
    """Tell apart the classes in the last column."""
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

    images, labels = np.ascontiguousarray(data[:, :-1]), data[:, -1].astype(int)
    method = LinearDiscriminantAnalysis(solver="eigen")
    return Job(
        lambda: method.fit(images, labels), lambda model: model.predict(images)[:, None]
    )


def factor(data: Matrix) -> Job[Any]:
    """Fit twenty factors."""
    from sklearn.decomposition import FactorAnalysis

    return Job(
        lambda: FactorAnalysis(20).fit(data),
        lambda model: np.vstack([model.components_, model.noise_variance_]),
    )


def ica(data: Matrix) -> Job[Any]:
    """Unmix all channels."""
    from sklearn.decomposition import FastICA

    method = FastICA(whiten_solver="eigh", random_state=0)
    return Job(lambda: method.fit(data), lambda model: model.components_)


def ica_picard(data: Matrix) -> Job[Any]:
    """Unmix all channels by Picard, under the constraint of white sources."""
    from picard import picard

    return Job(
        lambda: picard(data.T, ortho=True, extended=True, tol=1e-5, random_state=0),
        lambda found: found[1] @ found[0],
    )


def sparse_pca(table: Matrix) -> Job[Any]:
    """Find twenty components of the counts in a table of (row, column, value)."""
    from scipy.sparse import csr_array
    from sklearn.decomposition import PCA

    places = tuple(table[:, :2].T.astype(np.int32))
    counts = csr_array((table[:, 2], places), shape=(50_000, 20_000))
    method = PCA(20, svd_solver="arpack", tol=1e-6, random_state=0)
    return Job(lambda: method.fit(counts), lambda model: model.components_)


def incremental_pca(data: Matrix) -> Job[Any]:
    """Find twenty components from batches of 200."""
    from sklearn.decomposition import IncrementalPCA

    method = IncrementalPCA(20, batch_size=200)
    return Job(lambda: method.fit(data), lambda model: model.components_)
