"""Minimize a quadratic plus the penalty, exactly, by the active-set method.

Once the signs of b are fixed, the KKT conditions are linear equations. Solve them, and walk
towards the answer. A coefficient that reaches zero, or a limit, stays there while the others
walk on. Then let in the zeros that break their condition, and repeat until none does.
"""

from __future__ import annotations

import numpy as np

from glmkkt.model.arrays import Floats, Mask
from glmkkt.model.penalty import Penalty, clip
from glmkkt.solvers.hessian import Hessian, Solve


def minimize_quadratic(
    hessian: Hessian, penalty: Penalty, b: Floats, correlations: Floats, slack: Floats
) -> Floats:
    """Minimize -C·d + dᵀHd/2 + penalty(b + d), to within `slack` in each condition."""
    b, C = b.copy(), correlations.copy()
    curvature = hessian.diagonal + penalty.l2 + 1e-290
    for rounds in range(100):
        pull = penalty.pull(b, C)
        violated = np.abs(pull) > slack
        inside = (b != 0) & (penalty.lower < b) & (b < penalty.upper)
        entering = np.flatnonzero(violated & ~inside)
        if not entering.size and (rounds or not violated.any()):
            break
        # Without a ridge term, more columns than rows would only be dependent.
        room = max(1, hessian.rank - int(inside.sum()))
        if len(entering) > room and not penalty.l2.any():
            entering = entering[np.argsort(-(pull[entering] ** 2) / curvature[entering])[:room]]
        inside[entering] = True

        signs = np.sign(np.where(b != 0, b, pull))
        low, high = penalty.orthant(signs)
        moving = np.flatnonzero(inside)
        while moving.size:
            start, l2 = b[moving], penalty.l2[moving]
            pull = C[moving] - (penalty.l1 * signs)[moving] - l2 * start
            solve = hessian.factor(moving, l2)
            b[moving], unfinished = _walk(
                solve, curvature[moving], pull, start, low[moving], high[moving]
            )
            b[(curvature * np.abs(b) <= slack / 2) & (penalty.l1 > 0) & inside] = 0.0  # dust
            C -= hessian.times(moving, b[moving] - start)
            moving = moving[unfinished]
    return b


def _walk(
    solve: Solve, curvature: Floats, pull: Floats, b: Floats, low: Floats, high: Floats
) -> tuple[Floats, Mask]:
    """Follow the Newton step, pinning each coefficient that meets a wall.

    Return the new b, and which coefficients must go on with their equations factored afresh.
    """
    step, free = solve(pull), np.ones(len(b), dtype=bool)
    removed = np.zeros((0, len(b)))  # H⁻¹ - removedᵀ removed is the inverse on the free ones
    while True:
        wall = np.where(step > 0, high, low)
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            time = np.where(step != 0, (wall - b) / step, np.inf)
        j = int(time.argmin())
        if not time[j] < 1:
            return clip(b + step, low, high), np.zeros_like(free)
        b = clip(b + time[j] * step, low, high)
        b[j], free[j] = wall[j], False
        column = solve(np.eye(1, len(b), j)[0])
        if not 0 < column[j] * curvature[j] < 1e7:  # j depended on the others
            return b, free
        column -= removed[:, j] @ removed
        step = (1 - time[j]) * (step - column * (step[j] / column[j])) * free
        removed = np.vstack([removed, column / np.sqrt(column[j])])
