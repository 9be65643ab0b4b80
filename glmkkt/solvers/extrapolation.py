"""Better than a warm start: guess where the path goes next."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from glmkkt.model.arrays import Floats
from glmkkt.solvers.active_set import ActiveSet
from glmkkt.solvers.gram_sets import GramSet


def predict(solver: ActiveSet, lams: Floats, fits: Sequence[Floats]) -> None:
    """Move the solver towards the fit at its lam, given the last few lam and their fits.

    For least squares, one Newton step is exact unless a sign changes. Otherwise a polynomial in
    lam or log lam through the earlier fits costs nothing and lands closer.
    """
    if solver.local.quadratic:
        solver.step(solver.pull())
        return
    if len(fits) < 2 or not solver.lam:
        return
    *past, now = [math.log(lam) for lam in (*lams, solver.lam)]
    gaps = [a - b for a, b in zip(past, [*past[1:], now], strict=True)]
    if not 0 < max(gaps) < min(2 * min(gaps), 0.5):
        return
    if solver.problem.n > solver.problem.p:  # then the fit settles smoothly as lam nears 0
        past, now = lams.tolist(), solver.lam
    guess = np.zeros(len(solver.x))
    for t, x in zip(past, fits, strict=True):
        guess[: len(x)] += math.prod((now - u) / (t - u) for u in past if u != t) * x
    moving, x = solver.moving, solver.x
    # A coefficient that is heading for a wall stops just short, and the next step decides.
    nearest = solver.within_walls(guess[moving])
    x[moving] = np.where(nearest == guess[moving], nearest, 0.99 * nearest + 0.01 * x[moving])
    solver.C = None


def coast(solver: ActiveSet, lams: Floats) -> Floats:
    """The fits, one per row, at as many of the next `lams` as keep the present signs.

    A least-squares lasso path is a straight line until a sign changes. The solver moves to the
    last of them.
    """
    local, x = solver.local, solver.x
    if not isinstance(local, GramSet) or solver.ridged or solver.limited or solver.C is None:
        return np.empty((0, len(x)))
    factor, direction = solver.factored(), np.zeros(len(x))
    moving, l1 = solver.moving, solver.unit.l1
    direction[moving] = factor.solve(l1[moving] * solver.signs)
    fallen = solver.lam - lams[:, None]
    fits, C = x + fallen * direction, solver.C - fallen * (local.H @ direction)
    fine = np.abs(C) <= lams[:, None] * l1
    fine[:, moving] = fits[:, moving] * solver.signs * l1[moving] >= 0
    count = int(np.logical_and.accumulate(fine.all(axis=1)).sum())
    if count:
        solver.set_lam(lams[count - 1])
        solver.x, solver.C = fits[count - 1].copy(), C[count - 1]
    return fits[:count]
