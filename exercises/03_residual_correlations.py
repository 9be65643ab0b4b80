"""3. Residual correlations.

Every optimality condition is a statement about C. C[j] is the mean, over the n rows, of
column j times the residual. It is not a Pearson correlation: nothing is centered or rescaled.
"""

import numpy as np  # noqa: F401


def residual_correlations(X, y, b):
    """Return the vector C at the coefficients b. X is an n by p array; there is no intercept.

    For X = [[1], [1]], y = [3, 5] and b = [1] the residuals are [2, 4], so C = [3].
    """
    raise NotImplementedError
