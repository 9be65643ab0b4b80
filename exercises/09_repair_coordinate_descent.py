"""9. Repair a coordinate descent.

The objective has no intercept:
    RSS/(2n) + lam (l1_ratio sum|b| + (1 - l1_ratio) sum b^2/2).
This solver runs, settles down and returns sparse, believable coefficients. It has two faults.
Grade it, study the failing case, and mend them. Any minimizer passes.
"""

import numpy as np


def coordinate_descent(X, y, lam, l1_ratio):
    """Return a minimizer. No column of X is all zeros."""
    b = np.zeros(X.shape[1])
    for _ in range(5000):
        before = b.copy()
        for j, column in enumerate(X.T):
            h = column @ column
            z = h * b[j] + column @ (y - X @ b)
            b[j] = np.sign(z) * max(abs(z) - lam * l1_ratio, 0) / h
        if np.abs(b - before).max() <= 1e-12:
            break
    return b
