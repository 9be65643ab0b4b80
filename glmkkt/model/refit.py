"""Fit a few coefficients to full precision with their signs fixed, as the null model needs."""

from __future__ import annotations

import numpy as np

from glmkkt.model.arrays import EPS, Floats, Indices, length
from glmkkt.model.loss import Loss, Subproblem
from glmkkt.model.penalty import Penalty


def refit(
    loss: Loss, penalty: Penalty, columns: Indices, coef: Floats, intercept: float
) -> tuple[Floats, float]:
    """Minimize over the intercept and `columns`, without letting a penalized sign flip.

    A zero may move the way its correlation pulls it. The objective is then smooth, and Newton's
    method applies. Steps come from the singular values of the columns, not from XᵀX, so columns
    that are nearly collinear are still told apart.
    """
    columns = columns[(loss.spread[columns] > 0) & (penalty.lower < penalty.upper)[columns]]
    if not columns.size:
        return coef, loss.best_intercept(coef)
    local = loss.restrict(columns, coef)
    x, penalty = local.pack(coef, intercept), local.penalty(penalty)
    signs = np.where(x != 0, np.sign(x), np.where(local.correlations(x) < 0, -1.0, 1.0))
    low, high = penalty.orthant(signs)
    objective, last_gain = local.value(x) + penalty.value(x), np.inf
    for _ in range(200):
        pull = local.correlations(x) - penalty.l1 * signs - penalty.l2 * x
        target = _newton_target(local, penalty, x, pull, low, high)
        gain = float(pull @ (target - x))
        settled = gain <= 1e-9 * abs(objective)
        if not gain > 0 or (settled and gain > last_gain / 4):
            break
        for halvings in range(60):
            trial = target if not halvings else x + (target - x) / 2**halvings
            value = local.value(trial) + penalty.value(trial)
            if value <= objective + 64 * EPS * abs(objective):
                break
        else:
            break
        if halvings and value >= objective:
            break
        x, objective, last_gain = trial, value, gain
    return local.unpack(penalty.clip(x))


def hessian_root(local: Subproblem, penalty: Penalty, x: Floats) -> tuple[Floats, Floats, Floats]:
    """(units, s, Vt) such that A = diag(s) Vt diag(units) has AᵀA = Hessian + diag(l2)."""
    root = local.root(x)
    if penalty.l2.any():
        root = np.vstack([root, np.diag(np.sqrt(penalty.l2))])
    units = np.linalg.norm(root, axis=0)
    units[units == 0] = 1.0
    _, s, Vt = np.linalg.svd(np.linalg.qr(root / units, mode="r"), full_matrices=False)
    return units, s, Vt


def _newton_target(
    local: Subproblem, penalty: Penalty, x: Floats, pull: Floats, low: Floats, high: Floats
) -> Floats:
    """The minimizer, from low to high, of the quadratic model at x."""
    units, s, Vt = hessian_root(local, penalty, x)
    real = s > local.resolution * s[0]
    s, Vt = s[real], Vt[real]
    wanted = Vt @ (pull / units) / s
    target: Floats = x + (wanted / s) @ Vt / units
    if ((low <= target) & (target <= high)).all():
        return target
    from scipy.optimize import lsq_linear

    size = length(wanted)
    down, up = (low - x) * units / size, (high - x) * units / size
    if not (room := down < up).any():
        return x
    bounds = down[room], up[room]
    found = lsq_linear((s[:, None] * Vt)[:, room], wanted / size, bounds, method="bvls", tol=1e-15)
    target, side = x.copy(), np.zeros(len(x))
    target[room] += found.x * size / units[room]
    side[room] = found.active_mask
    return np.clip(np.select([side < 0, side > 0], [low, high], target), low, high)
