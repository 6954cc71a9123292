"""pandas and NumPy on the files that lie beside the input."""

import sys
from pathlib import Path

import numpy as np
from job import Job, Matrix


def beside(extension: str) -> Path:
    """Return the path of the input in another format."""
    return Path(sys.argv[2]).with_suffix(extension)


def read_csv(_: Matrix) -> Job[Matrix]:
    """Read with pandas' default parser, which is its fastest without PyArrow."""
    import pandas as pd

    return Job(lambda: pd.read_csv(beside(".csv"), header=None).to_numpy(), np.asarray)


def loadtxt(_: Matrix) -> Job[Matrix]:
    """Read the same text with NumPy."""
    return Job(lambda: np.loadtxt(beside(".csv"), delimiter=","), np.asarray)


def load(_: Matrix) -> Job[Matrix]:
    """Read the array, which is one copy from the system's cache."""
    return Job(lambda: np.load(beside(".npy")), np.asarray)
