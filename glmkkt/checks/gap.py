"""The duality gap.

Any vector θ in place of the residuals gives a lower bound on min Q, provided that its
correlations are feasible: zero for the intercept and the unpenalized columns, and within ±l1
for the lasso's. We take the residuals of the exact minimizer over the intercept and the
unpenalized columns, which meet the first condition, and shrink them by t to meet the second.
"""

from __future__ import annotations

import numpy as np

from glmkkt.checks.enclosure import SAFETY, Enclosure, Measured
from glmkkt.model.arrays import EPS, Floats, Mask
from glmkkt.model.penalty import Penalty


def duality_gap(fit: Measured, free: Mask, enclosure: Enclosure) -> float:
    """Bound Q(fit) - min Q, given an enclosure of the minimizer over the `free` columns."""
    problem, rest = fit.problem, ~free
    penalty, b = fit.penalty[rest], fit.coef[rest]
    doubt = (fit.errors + enclosure.drift)[rest]
    low, high = fit.correlations[rest] - doubt, fit.correlations[rest] + doubt

    push = np.maximum(high * np.isinf(penalty.upper), -low * np.isinf(penalty.lower))
    over = (push > penalty.l1) & (penalty.l1 > 0)
    feasible = float(np.min(penalty.l1[over] / push[over], initial=1.0)) * (1 - 4 * EPS)

    def gap_at(t: float) -> float:
        # The loss's share is convex in t. It is 0 at t = 1, and at most loss - lowest at t = 0.
        shrinkage = (1 - t) ** (2 if problem.family.quadratic else 1)
        in_loss = shrinkage * (fit.loss - problem.loss.lowest) if t < 1 else 0.0
        shares = np.maximum(_share(penalty, b, t * low), _share(penalty, b, t * high))
        return in_loss + float(shares.sum())

    return SAFETY * (enclosure.drop + min(gap_at(1.0), gap_at(feasible)))


def _share(penalty: Penalty, b: Floats, correlations: Floats) -> Floats:
    """The most that penalty(z) - C z can fall below its value at b, for each coordinate."""
    beyond = correlations - np.clip(correlations, -penalty.l1, penalty.l1)
    with np.errstate(all="ignore"):
        z = penalty.clip(np.where(beyond == 0, 0.0, beyond / penalty.l2))
        fall = penalty.l1 * (np.abs(b) - np.abs(z)) + (penalty.l2 * (b + z) / 2 - correlations) * (
            b - z
        )
        rounding = (
            8 * EPS * np.abs(b - z) * (penalty.l1 + np.abs(correlations) + penalty.l2 * np.abs(b))
        )
    return np.where(np.isfinite(z), np.maximum(fall, 0.0) + rounding, np.inf)
