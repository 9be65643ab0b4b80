"""9. Repair a coordinate descent."""

import numpy as np


def coordinate_descent(X, y, lam, l1_ratio):
    b = np.zeros(X.shape[1])
    for _ in range(5000):
        before = b.copy()
        for j, column in enumerate(X.T):
            h = column @ column / len(y)  # The loss is a mean, so h and z are means too.
            z = h * b[j] + column @ (y - X @ b) / len(y)
            curvature = h + lam * (1 - l1_ratio)  # The ridge term was missing.
            b[j] = np.sign(z) * max(abs(z) - lam * l1_ratio, 0) / curvature
        if np.abs(b - before).max() <= 1e-12:
            break
    return b
