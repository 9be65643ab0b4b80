"""7. One sweep of coordinate descent.

The objective has no intercept:
    RSS/(2n) + lam (l1_ratio sum|b| + (1 - l1_ratio) sum b^2/2).
A sweep visits j = 0, 1, ..., p - 1 in turn. It sets b[j] to the value that minimizes the
objective while the other coefficients stay at their latest values.
"""

import numpy as np  # noqa: F401


def sweep(X, y, b, lam, l1_ratio):
    """Return the coefficients after one sweep from b, and leave b itself as it was.

    The columns of X are not standardized, but none is all zeros.
    """
    raise NotImplementedError
