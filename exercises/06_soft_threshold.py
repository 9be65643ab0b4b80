"""6. Soft thresholding.

S(z, t) is the b that minimizes (b - z)^2/2 + t |b|: a lasso with one coefficient. Both of the
solvers that follow are built on it.
"""

import numpy as np  # noqa: F401


def soft_threshold(z, t):
    """Return S(z, t) for t >= 0. z is a number, or an array to treat entry by entry.

    S(3, 1) = 2.
    """
    raise NotImplementedError
