"""8. One step of proximal gradient."""

import numpy as np


def proximal_step(X, y, b, lam, l1_ratio, step):
    gradient = -X.T @ (y - X @ b) / len(y) + lam * (1 - l1_ratio) * b
    z = b - step * gradient
    return np.sign(z) * np.maximum(np.abs(z) - step * lam * l1_ratio, 0)
