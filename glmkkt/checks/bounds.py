"""Proven bounds on a fit's excess objective and on its distance from a minimizer.

A loose fit is a poor place to prove anything, so the bounds are proven at a refitted point
nearby and carried back. The refit only proposes that point: the proofs do not rely on it.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from glmkkt.checks.enclosure import SAFETY, Enclosure, Measured, enclose
from glmkkt.checks.gap import duality_gap
from glmkkt.model.arrays import Floats, Mask
from glmkkt.model.problem import Problem
from glmkkt.model.refit import refit

MOST_COLUMNS, MOST_NUMBERS = 2000, 50_000_000
"""The largest set of columns that the proofs will factorize."""


@dataclass(frozen=True)
class Bounds:
    gap: float = np.inf
    coef_error: float = np.inf


def prove_bounds(problem: Problem, lam: float, coef: Floats, intercept: float) -> Bounds:
    """Bound Q(fit) - min Q and the distance to a minimizer. What cannot be proven is inf."""
    penalty = problem.penalty(lam)
    if problem.why_no_minimizer(lam):
        return Bounds()
    with np.errstate(all="ignore"):  # overflow leaves inf or NaN, and neither proves anything
        given = Measured.at(problem, penalty, coef, intercept)
        if not np.isfinite(given.errors).all() or not np.isfinite(given.objective_error):
            return Bounds()
        near = _refitted(Measured.at(problem, penalty, penalty.clip(coef), intercept))
        gap, error = _dual_gap(near), np.inf
        if enclosure := _enclose_minimizer(near):
            gap, error = min(gap, enclosure.drop), enclosure.distance
        # A ridge term on every column makes Q rise at least quadratically from its minimizer.
        if (weakest := np.min(penalty.l2, where=~_idle(near), initial=np.inf)) > 0:
            error = min(error, SAFETY * float(np.sqrt(2 * gap / weakest)))
        descent = given.objective - near.objective + given.objective_error + near.objective_error
        gap = min(gap + descent, given.objective + given.objective_error - problem.loss.lowest)
    feasible = not penalty.outside(coef).any() or _only_dust_outside(given)
    return Bounds(
        gap=max(float(gap), 0.0) if feasible and gap < np.inf else np.inf,
        coef_error=(error + float(np.linalg.norm(coef - near.coef))) * (1 + 1e-12),
    )


def _only_dust_outside(fit: Measured) -> bool:
    """Whether the limits are missed only by amounts like -1e-17 for a lower limit of 0."""
    miss = np.abs(fit.coef - fit.penalty.clip(fit.coef))
    return bool(miss.max() <= 1e-14 * np.abs(fit.coef).max())


def _idle(fit: Measured) -> Mask:
    """Columns that need no proof: fixed by their limits, or with no effect on Q at all."""
    penalty, loss = fit.penalty, fit.problem.loss
    inert = (loss.spread == 0) & (fit.correlations == 0) & penalty.unpenalized
    return np.asarray(inert | (penalty.lower == penalty.upper))


def _affordable(fit: Measured, chosen: Mask) -> bool:
    count = int(chosen.sum())
    return count <= MOST_COLUMNS and count * fit.problem.n <= MOST_NUMBERS


def _refitted(fit: Measured) -> Measured:
    """Refit the nonzeros and the worst violators a few times, or else the unpenalized columns."""
    problem, penalty, loss = fit.problem, fit.penalty, fit.problem.loss
    for _ in range(8):
        chosen = (fit.coef != 0) | penalty.unpenalized
        need = np.where(chosen, 0.0, -(fit.slack + 2 * fit.errors)) / np.maximum(
            loss.spread, 1e-300
        )
        room = max(1, min(loss.rank_limit - 1 - int(chosen.sum()), 20))
        worst = np.argsort(-need)[:room]
        chosen[worst[need[worst] > 0]] = True
        if not (whole := _affordable(fit, chosen)):
            chosen = penalty.unpenalized & _affordable(fit, penalty.unpenalized)
        coef, _ = refit(loss, penalty, np.flatnonzero(chosen), fit.coef, fit.intercept)
        coef = np.where(
            (loss.spread == 0) & ~penalty.unpenalized & (fit.correlations == 0), 0.0, coef
        )
        fit = Measured.at(problem, penalty, coef, loss.best_intercept(coef))
        if not whole or (fit.slack + 2 * fit.errors >= 0)[coef == 0].all():
            break
    return fit


def _enclose_growing(fit: Measured, among: Mask) -> tuple[Mask, Enclosure] | None:
    """Enclose the minimizer over `among`, moving only columns that cannot be proven to stay."""
    among, slack = among & ~_idle(fit), fit.slack
    moving = among & ~(slack > 0)
    while _affordable(fit, moving) and (enclosure := enclose(fit, np.flatnonzero(moving))):
        doubtful = among & ~moving & ~(slack > enclosure.drift)
        if not doubtful.any():
            return moving, enclosure
        moving |= doubtful
    return None


def _enclose_minimizer(fit: Measured) -> Enclosure | None:
    found = _enclose_growing(fit, np.ones(len(fit.coef), dtype=bool))
    return found[1] if found else None


def _dual_gap(fit: Measured) -> float:
    found = _enclose_growing(fit, fit.penalty.unpenalized)
    return duality_gap(fit, found[0] | _idle(fit), found[1]) if found else np.inf
