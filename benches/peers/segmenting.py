"""scikit-image's normalised cuts of superpixels."""

import numpy as np
from job import Job, Matrix


def segment(data: Matrix) -> Job[list[Matrix]]:
    """Segment each row, which holds an image's height and then its values."""
    from skimage.graph import cut_normalized, rag_mean_color
    from skimage.segmentation import slic

    def regions(image: Matrix) -> Matrix:
        superpixels = slic(image, n_segments=400, compactness=30)
        graph = rag_mean_color(image, superpixels, mode="similarity")
        return np.ravel(cut_normalized(superpixels, graph, rng=0))

    images = [row[1:].reshape(int(row[0]), -1, 3) for row in data]
    return Job(lambda: [regions(image) for image in images], np.vstack)
