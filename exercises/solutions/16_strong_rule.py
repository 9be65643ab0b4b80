"""16. The strong rule."""

import numpy as np


def strong_rule(b, C, lam, next_lam, l1_ratio):
    return (b != 0) | (np.abs(C) >= l1_ratio * (2 * next_lam - lam))
