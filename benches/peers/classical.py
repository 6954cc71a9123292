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


def kernel_pca(data: Matrix) -> Job[Any]:
    """Find twenty components of the RBF kernel."""
    from sklearn.decomposition import KernelPCA

    method = KernelPCA(
        20, kernel="rbf", gamma=0.004, eigen_solver="arpack", random_state=0
    )
    return Job(lambda: method.fit(data), lambda model: model.eigenvalues_[:, None])
