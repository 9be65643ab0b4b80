"""The best intercept for slopes that are held fixed."""

import numpy as np

from glmkkt.model.arrays import EPS, Floats
from glmkkt.model.families import Family


def best_intercepts(family: Family, y: Floats, weights: Floats, etas: Floats) -> Floats:
    """For each row eta, the b0 at which the residuals of b0 + eta have mean zero; 0 if none.

    The mean residual falls as b0 rises, so Newton's method is kept inside a shrinking bracket.
    """
    if family.quadratic:
        return (y - etas) @ weights
    y_mean = np.array([np.clip(weights @ y, y.min(), y.max())])
    if family.escape(y_mean)[0]:
        return np.zeros(len(etas))
    level = family.link(float(y_mean[0]))
    low, high = level - etas.max(axis=1) - 10, level - etas.min(axis=1) + 10
    b0, last_step = level - etas @ weights, np.full(len(etas), np.inf)
    unsettled = np.ones(len(etas), dtype=bool)
    with np.errstate(all="ignore"):  # an overflow only narrows the bracket
        for _ in range(2200):  # enough to bisect the whole range of floats
            eta = b0[:, None] + etas
            pull = family.residual(y, eta) @ weights
            step = np.where(pull == 0, 0.0, pull / (family.curvature(y, eta) @ weights))
            low, high = np.where(pull > 0, b0, low), np.where(pull > 0, high, b0)
            arrived = np.abs(step) <= 1e-9
            safe = (low < b0 + step) & (b0 + step < high) & (np.abs(step) < np.abs(last_step) / 2)
            last_step = np.where(arrived | safe, step, (low + high) / 2 - b0)
            b0 = np.where(unsettled, b0 + last_step, b0)
            unsettled &= ~arrived & (np.abs(last_step) > EPS * np.abs(b0))
            if not unsettled.any():
                break
    return b0
