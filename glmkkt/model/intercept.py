"""The best intercept for slopes that are held fixed."""

import numpy as np

from glmkkt.model.arrays import EPS, Floats
from glmkkt.model.families import Family


def best_intercept(family: Family, y: Floats, weights: Floats, eta: Floats) -> float:
    """The b0 at which the residuals of b0 + eta have mean zero; 0 if there is no such b0.

    The mean residual falls as b0 rises, so Newton's method is kept inside a shrinking bracket.
    """
    if family.quadratic:
        return float(weights @ (y - eta))
    y_mean = np.array([np.clip(weights @ y, y.min(), y.max())])
    if family.escape(y_mean)[0]:
        return 0.0
    level = family.link(float(y_mean[0]))
    low, high = level - eta.max() - 10, level - eta.min() + 10
    b0, last_step = level - float(weights @ eta), np.inf
    with np.errstate(all="ignore"):  # an overflow only narrows the bracket
        for _ in range(2200):  # enough to bisect the whole range of floats
            pull = float(weights @ family.residual(y, b0 + eta))
            step = float(pull / (weights @ family.curvature(y, b0 + eta)))
            if pull == 0 or abs(step) <= 1e-9:
                return float(b0 + step if pull else b0)
            low, high = (b0, high) if pull > 0 else (low, b0)
            if not (low < b0 + step < high and abs(step) < abs(last_step) / 2):
                step = (low + high) / 2 - b0
            if not abs(step) > EPS * abs(b0):
                break
            b0, last_step = b0 + step, step
    return float(b0)
