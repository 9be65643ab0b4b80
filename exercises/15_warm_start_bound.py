"""15. How far can the minimizer move?

The objective has no intercept:
    RSS/(2n) + lam (l1_ratio sum|b| + (1 - l1_ratio) sum b^2/2).
Suppose that the loss curves by at least mu > 0 in every direction, and b is the minimizer at lam.
Then the minimizer at next_lam <= lam is no further from b, in Euclidean distance, than

    (the most that the change in lam can tilt the objective at b) / (the curvature at next_lam).

For the lasso that is (lam - next_lam) sqrt(p) / mu. Extend it to the elastic net, whose ridge
term adds to both the tilt and the curvature. Bound the two parts of the tilt separately.
"""

import numpy as np  # noqa: F401


def strong_convexity(X):
    """Return the largest mu that holds for the loss RSS/(2n). It is 0 if there is none."""
    raise NotImplementedError


def distance_bound(b, lam, next_lam, l1_ratio, mu):
    """Return the bound. p is the length of b, zeros included."""
    raise NotImplementedError
