"""scikit-image's normalised cuts of superpixels."""

import numpy as np
from job import Job, Matrix


def images(data: Matrix) -> list[Matrix]:
    """Return the image of each row, which holds its height and then its values."""
    return [row[1:].reshape(int(row[0]), -1, 3) for row in data]


def segment(data: Matrix) -> Job[list[Matrix]]:
    """Segment each row."""
    from skimage.graph import cut_normalized, rag_mean_color
    from skimage.segmentation import slic

    def regions(image: Matrix) -> Matrix:
        superpixels = slic(image, n_segments=400, compactness=30)
        graph = rag_mean_color(image, superpixels, mode="similarity")
        return np.ravel(cut_normalized(superpixels, graph, rng=0))

    return Job(lambda: [regions(image) for image in images(data)], np.vstack)


def superpixels(data: Matrix) -> Job[list[Matrix]]:
    """Run SLIC on each row, for as many rounds as ours."""
    from skimage.segmentation import slic

    singles = images(data.astype(np.float32))
    return Job(
        lambda: [np.ravel(slic(image, 400, max_num_iter=5)) for image in singles],
        np.vstack,
    )
