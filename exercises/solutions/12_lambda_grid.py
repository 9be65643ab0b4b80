"""12. The grid of lam."""

import numpy as np


def lambda_grid(lam_max, n, p, n_lambda):
    ratio = 1e-2 if p > n else 1e-4
    return lam_max * ratio ** np.linspace(0, 1, n_lambda)
