"""11. lambda_max."""

import numpy as np


def lambda_max(X, y, l1_ratio):
    C = X.T @ (y - y.mean()) / len(y)
    return np.abs(C).max() / l1_ratio
