"""Array types, and the unit in which rounding is counted."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]
Matrix = Any
"""A NumPy array, a SciPy sparse matrix or a Dask array."""

EPS = float(np.finfo(np.float64).eps)


def rms(values: Floats, weights: Floats) -> float:
    """The root mean square, under weights that sum to 1."""
    return float(np.sqrt(weights @ np.square(values)))
