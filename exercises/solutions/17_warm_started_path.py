"""17. A path with warm starts and the strong rule."""

import numpy as np


def lasso_path(X, y, lams, solve):
    coefs = np.zeros((X.shape[1], len(lams)))
    C = X.T @ y / len(y)
    for k in range(1, len(lams)):
        b = coefs[:, k - 1]
        keep = (b != 0) | (np.abs(C) >= 2 * lams[k] - lams[k - 1])
        while True:
            b = solve(lams[k], keep, b)
            C = X.T @ (y - X @ b) / len(y)
            missed = ~keep & (np.abs(C) > lams[k])
            if not missed.any():
                break
            keep = keep | missed
        coefs[:, k] = b
    return coefs
