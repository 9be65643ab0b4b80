"""20. Repair a proximal gradient."""

import numpy as np


def proximal_gradient(X, y, lam, l1_ratio):
    n, p = X.shape
    l1, l2 = lam * l1_ratio, lam * (1 - l1_ratio)
    L = np.linalg.norm(X, 2) ** 2 / n + l2  # The steepest direction, not the steepest column.
    b, tol = np.zeros(p), 1e-8
    for _ in range(5000):
        gradient = -X.T @ (y - X @ b) / n + l2 * b
        misses = np.where(b == 0, np.abs(gradient) - l1, np.abs(gradient + l1 * np.sign(b)))
        if misses.max() <= tol:  # V, not the change in the objective.
            break
        z = b - gradient / L
        b = np.sign(z) * np.maximum(np.abs(z) - l1 / L, 0)
    return b
