"""15. How far can the minimizer move?"""

import numpy as np


def strong_convexity(X):
    return max(np.linalg.eigvalsh(X.T @ X / len(X))[0], 0)


def distance_bound(b, lam, next_lam, l1_ratio, mu):
    tilt = (lam - next_lam) * (l1_ratio * np.sqrt(len(b)) + (1 - l1_ratio) * np.linalg.norm(b))
    return tilt / (mu + next_lam * (1 - l1_ratio))
