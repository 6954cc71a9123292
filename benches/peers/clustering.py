"""scikit-learn's clustering, faiss, and two forms of SSC that no package has."""

import numpy as np
from job import Job, Matrix

ALPHA = 20.0
# The published schedule.
ITERATIONS = 150
TOLERANCE = 2e-4
ATOMS = 5
# The samples that are coded together. Their correlations then stay in cache.
BATCH = 256


def spectral(data: Matrix) -> Job[Matrix]:
    """Cut the graph of ten neighbours, with the fastest eigensolver."""
    from sklearn.cluster import SpectralClustering

    method = SpectralClustering(
        10,
        affinity="nearest_neighbors",
        n_neighbors=10,
        eigen_solver="lobpcg",
        random_state=0,
    )
    return Job(
        lambda: method.fit_predict(data), lambda labels: labels[:, None].astype(float)
    )


def kmeans(data: Matrix) -> Job[list[Matrix]]:
    """Run one start from each of five seeds."""
    from sklearn.cluster import KMeans

    methods = [KMeans(100, n_init=1, random_state=seed) for seed in range(5)]
    return Job(
        lambda: [method.fit(data).cluster_centers_ for method in methods], np.vstack
    )


def neighbors(data: Matrix) -> Job[Matrix]:
    """Search all pairs with faiss, in f32. Each sample's nearest is itself."""
    import faiss

    def fit() -> Matrix:
        points = data.astype(np.float32)
        return np.asarray(faiss.knn(points, points, 11)[1])

    return Job(fit, lambda nearest: nearest[:, 1:])


def ssc_faces(data: Matrix) -> Job[Matrix]:
    """Write X by its other rows and by single pixels, with the paper's ADMM."""

    def fit() -> Matrix:
        count, features = data.shape
        pixel = np.abs(data).sum(axis=1).max() / ALPHA
        atoms = np.vstack([data, pixel * np.eye(features)])

        def correlate(rows: Matrix) -> Matrix:
            return np.hstack([rows @ data.T, pixel * rows])

        links = correlate(data)
        np.fill_diagonal(links, 0.0)
        fit_penalty = ALPHA / np.abs(links).max(axis=1).min()
        inverse = np.linalg.inv(
            fit_penalty * atoms @ atoms.T + ALPHA * np.eye(len(atoms))
        )
        codes, split_multiplier = np.zeros_like(links), np.zeros_like(links)
        fit_multiplier = np.zeros_like(data)
        for _ in range(ITERATIONS):
            target = correlate(fit_penalty * data + fit_multiplier)
            smooth = (target + ALPHA * (codes - split_multiplier)) @ inverse
            np.fill_diagonal(smooth, 0.0)
            state = smooth + split_multiplier
            codes = state - np.clip(state, -1 / ALPHA, 1 / ALPHA)
            np.fill_diagonal(codes, 0.0)
            split_multiplier = state - codes
            misfit = data - smooth[:, :count] @ data - pixel * smooth[:, count:]
            fit_multiplier += fit_penalty * misfit
            shares = np.linalg.norm(misfit, axis=1) / np.linalg.norm(data, axis=1)
            if max(np.abs(smooth - codes).max(), shares.max()) <= TOLERANCE:
                break
        return codes[:, :count]

    return Job(fit, np.ascontiguousarray)


def ssc_omp(data: Matrix) -> Job[Matrix]:
    """Code each sample by the others, a batch at a time, in single precision."""

    def code(atoms: Matrix, own: range) -> Matrix:
        signals, rows = atoms[own], np.arange(len(own))
        residuals, picked = signals, np.empty((len(own), 0), dtype=int)
        for _ in range(ATOMS):
            correlations = residuals @ atoms.T
            correlations[rows, own] = 0.0
            best = np.abs(correlations, out=correlations).argmax(axis=1)
            picked = np.column_stack([picked, best])
            chosen = atoms[picked]
            weights = np.linalg.solve(chosen @ chosen.mT, chosen @ signals[:, :, None])
            residuals = signals - (weights.mT @ chosen)[:, 0]
        return np.hstack([picked, weights[:, :, 0]])

    def fit() -> Matrix:
        atoms, everyone = data.astype(np.float32), range(len(data))
        batches = [everyone[first : first + BATCH] for first in everyone[::BATCH]]
        return np.vstack([code(atoms, own) for own in batches])  # type: ignore[arg-type]

    return Job(fit, np.asarray)
