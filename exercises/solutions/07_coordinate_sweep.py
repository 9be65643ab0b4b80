"""7. One sweep of coordinate descent."""

import numpy as np


def sweep(X, y, b, lam, l1_ratio):
    b, residuals = b.copy(), y - X @ b
    for j, column in enumerate(X.T):
        h = np.mean(column**2)
        z = h * b[j] + np.mean(column * residuals)
        new = np.sign(z) * max(abs(z) - lam * l1_ratio, 0) / (h + lam * (1 - l1_ratio))
        residuals -= (new - b[j]) * column
        b[j] = new
    return b
