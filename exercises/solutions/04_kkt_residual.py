"""4. The KKT residual V."""

import numpy as np


def kkt_residual(b, C, lam, l1_ratio):
    threshold = lam * l1_ratio
    left = C - lam * (1 - l1_ratio) * b
    off_zero = np.abs(left - threshold * np.sign(b))
    at_zero = np.maximum(np.abs(left) - threshold, 0)
    return np.where(b == 0, at_zero, off_zero).max()
