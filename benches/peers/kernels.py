"""The kernel methods of scikit-learn and cca-zoo, each with its fastest solver."""

from typing import Any

import numpy as np
from job import Job, Matrix

USPS_GAMMA = 0.004
LANDMARKS = 1000


def pca(data: Matrix) -> Job[Any]:
    """Find twenty components of the RBF kernel."""
    from sklearn.decomposition import KernelPCA

    method = KernelPCA(
        20, kernel="rbf", gamma=USPS_GAMMA, eigen_solver="arpack", random_state=0
    )
    return Job(lambda: method.fit(data), lambda model: model.eigenvalues_[:, None])


def on_landmarks(method: object) -> Any:  # noqa: ANN401 (scikit-learn has no types)
    """Return the pipeline that runs `method` on Nyström features."""
    from sklearn.kernel_approximation import Nystroem
    from sklearn.pipeline import make_pipeline

    features = Nystroem(gamma=USPS_GAMMA, n_components=LANDMARKS, random_state=0)
    return make_pipeline(features, method)


def nystroem(data: Matrix) -> Job[Any]:
    """Find twenty components in the span of the landmarks."""
    from sklearn.decomposition import PCA

    method = on_landmarks(PCA(20, svd_solver="covariance_eigh"))
    return Job(
        lambda: method.fit(data),
        lambda model: model[-1].singular_values_[:, None] ** 2,
    )


def lda(data: Matrix) -> Job[Any]:
    """Learn the classes in the last column from the training digits; label the rest."""
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

    seen, unseen = np.vsplit(np.ascontiguousarray(data[:, :-1]), [7291])
    labels = data[: len(seen), -1].astype(int)
    method = on_landmarks(LinearDiscriminantAnalysis(solver="eigen"))
    return Job(
        lambda: method.fit(seen, labels), lambda model: model.predict(unseen)[:, None]
    )


def cca(data: Matrix) -> Job[Any]:
    """Find ten pairs in the first half of the samples, and score the rest."""
    from cca_zoo.nonparametric import KCCA

    seen, unseen = (np.hsplit(part, 2) for part in np.vsplit(data, 2))
    # This is about our default ridge: a thousandth of each view's variance.
    method = KCCA(10, kernel="rbf", gamma=0.02, shrinkage=6.5e-4)
    return Job(
        lambda: method.fit(seen), lambda model: np.hstack(model.transform(unseen))
    )
