"""12. The grid of lam.

glmnet fits n_lambda values that are evenly spaced on the log scale. The first is lambda_max. The
last is 0.01 of it when there are more columns than rows, and 0.0001 of it otherwise.
"""

import numpy as np  # noqa: F401


def lambda_grid(lam_max, n, p, n_lambda):
    """Return that grid for n rows and p columns. n_lambda is at least 2."""
    raise NotImplementedError
