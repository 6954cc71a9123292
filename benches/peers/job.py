"""What every peer provides."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float64]
Fitted = TypeVar("Fitted")


@dataclass(frozen=True)
class Job(Generic[Fitted]):
    """A fit whose imports and input are ready. Only `fit` is timed."""

    fit: Callable[[], Fitted]
    answer: Callable[[Fitted], Matrix]
    # Set where BLAS is faster on fewer threads than the comparison allows.
    blas_threads: int | None = None
