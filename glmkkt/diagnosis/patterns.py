"""The patterns that `diagnose` looks for. Each returns its evidence, or None if it is absent.

None of them depends on the units of y. They look at the end of the run, except for `rising`.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from glmkkt.checks.report import Report
from glmkkt.diagnosis.audit import Audit
from glmkkt.diagnosis.explain import explain
from glmkkt.diagnosis.run import Run
from glmkkt.model.arrays import EPS, Floats

SLOW = 1e-3
"""A stalled run makes less than this share of the progress that a step of 1/L guarantees."""
HOPELESS = 1e-8
"""Or less than this share of the progress of one exact coordinate update."""
FALLING = 0.99
"""A residual that ends the tail below this share of where it began is still falling."""
UNSEEN = 1e-2
"""A drifting step changes the fitted values by less than this share of its columns' changes."""
STORED = 1e-6
"""How precisely iterates are taken to be stored: as float32, or to six digits in a file."""
UNKNOWN_INTERCEPT = 1e-4
"""With our intercepts in place of its own, a sound run may rise by this share of its descent."""
NEAR_ZERO = 0.02
"""A fit under this share of the minimizer's size has not settled anywhere: it has not begun."""


@dataclass(frozen=True)
class Rise:
    count: int
    """How many steps raised the objective."""
    first: int
    """The first iterate that is higher than the one before."""


@dataclass(frozen=True)
class Stall:
    steps: int
    change: float
    """The mean change in the objective over those last steps."""


@dataclass(frozen=True)
class Progress:
    steps: int
    rate: float
    """The factor by which each of those last steps multiplied the relative residual."""
    iterations_left: int | None


@dataclass(frozen=True)
class Drift:
    columns: tuple[int, ...]
    """The columns that moved most, in order of position."""
    share: float
    """The change in the fitted values, as a share of the change in the columns' own terms."""


def tail(run: Run) -> int:
    """How many of the last steps count as the end of the run: a tenth, or three if frozen."""
    steps = len(run) - 1
    frozen = not np.diff(run.coefs[-4:], axis=0).any()
    return min(steps, 3 if frozen else max(3, steps // 10))


def _rounding(report: Report) -> float:
    """How far rounding, in our arithmetic and in the stored iterate, may move the objective."""
    loss = report.problem.loss
    with np.errstate(over="ignore", invalid="ignore"):
        stored = loss.typical_curvature * (STORED * loss.spread @ np.abs(report.coef)) ** 2
        total = loss.rounding(report.coef, report.intercept)[2] + 16 * EPS * abs(report.objective)
    return float(np.nan_to_num(2 * total + stored, posinf=0.0))


def rising(run: Run, best: Report) -> Rise | None:
    """The objective goes up by more than rounding. A step back inside the limits may."""
    before, after = run.objective[:-1], run.objective[1:]
    inside = ~run.last.penalty[run.support].outside(run.coefs[:-1]).any(axis=1)
    with np.errstate(invalid="ignore"):
        excused = _rounding(best) + 1e-13 * np.abs(before)
        if run.problem.fit_intercept and not run.intercepts_given:
            excused += UNKNOWN_INTERCEPT * np.nan_to_num(before[:1] - best.objective, posinf=0.0)
        rises = np.flatnonzero(inside & (after > before + excused))
    return Rise(len(rises), int(rises[0]) + 1) if rises.size else None


def _residual_ratio(run: Run, steps: int) -> float:
    """The relative residual at the end of the last steps, over that at their start.

    Each is the largest of a few iterates, so that a zigzag does not pass for a trend.
    """
    residuals, few = run.relative_residual[-steps - 1 :], 2 * (steps // 8) + 1
    with np.errstate(divide="ignore", invalid="ignore"):
        return float(
            (residuals[-few:].max() / residuals[:few].max()) ** (steps / (steps + 1 - few))
        )


def _safe_length(report: Report, L: float) -> float:
    """The length of a proximal gradient step of 1/L from this fit."""
    with np.errstate(all="ignore"):
        move = report.penalty.move(report.coef, report.correlations, np.full(len(report.coef), L))
        return float(np.hypot(np.linalg.norm(move), np.divide(report.mean_residual, L)))


def stalled(run: Run, lipschitz: Callable[[], float]) -> Stall | None:
    """The residual has stopped falling, and the objective moves far less than it safely could."""
    last, steps = run.last, tail(run)
    if not steps or not np.isfinite(run.objective[-steps - 1 :]).all():
        return None
    if _residual_ratio(run, steps) < FALLING:
        return None
    change = float(np.abs(np.diff(run.objective[-steps - 1 :])).mean())
    stall = Stall(steps, change)
    moved = np.linalg.norm(np.diff(run.coefs[-steps - 1 :], axis=0), axis=1).mean()
    if not moved and not np.diff(run.intercepts[-steps - 1 :]).any():
        return stall
    L, noise = lipschitz(), _rounding(last) / steps
    with np.errstate(all="ignore"):
        safe = _safe_length(last, L)
        exact = np.square(last.relative_residual * last.scale) / last.problem.loss.typical_curvature
        possible = max(SLOW * L * safe * safe, HOPELESS * exact) / 2
    # Where rounding hides the objective's changes, the length of the steps must tell.
    barely = change < possible if possible > noise else moved < SLOW * safe
    return stall if barely and np.isfinite(possible) else None


def unfinished(run: Run, rise: Rise | None) -> Progress | None:
    """The residual is still falling; or it pauses, as it may, while the objective falls."""
    if not (steps := tail(run)):
        return None
    ratio, descending = _residual_ratio(run, steps), run.objective[-1] < run.objective[-steps - 1]
    if rise and not (descending and ratio < 1):
        return None
    left = None
    if 0 < ratio < 1 and run.tol:
        left = int(np.ceil(steps * np.log(run.tol / run.relative_residual[-1]) / np.log(ratio)))
    return Progress(steps, ratio ** (1 / steps), left)


def drifting(run: Run) -> Drift | None:
    """Coefficients move by more than the tolerance, in ways that cancel in the fitted values."""
    last, steps = run.last, tail(run)
    if not steps or run.overflow:
        return None
    loss = run.problem.loss
    units = np.where(loss.spread > 0, loss.spread, loss.rms)[run.support]
    terms: Floats = np.diff(run.coefs[-steps - 1 :], axis=0) * units
    with np.errstate(over="ignore", invalid="ignore"):
        moved, fitted = np.linalg.norm(terms, axis=1), run.fitted_steps[-steps:]
        visible = 10 * run.tol * last.scale / loss.typical_curvature
        visible += 1e-9 * np.linalg.norm(run.coefs[-1] * units)
    drifts = (moved > visible) & (fitted < UNSEEN * moved)
    if last.optimal:  # the steps that brought a run to its minimizer were not wasted
        drifts &= run.relative_residual[-steps - 1 : -1] <= run.tol
    if drifts.sum() < (1 if last.optimal else min(2, steps)):
        return None
    shares = np.abs(terms[drifts]).sum(axis=0)
    columns = run.support[shares >= 0.05 * shares.max()]
    return Drift(tuple(columns.tolist()), float(fitted[drifts].sum() / moved[drifts].sum()))


def wrong_objective(run: Run, stall: Stall | None, lipschitz: Callable[[], float]) -> Audit | None:
    """The run has settled, away from zero, on the optimum of another convention.

    A healthy run can pass through such an optimum: with two nonzeros, its slow direction is
    often that of a change in lam. So one that is still moving counts only if it has landed
    exactly, as Newton's method does, with two equations to spare to confirm it.
    """
    last = run.last
    if not np.isfinite(run.objective[-1]) or not last.coef.any():
        return None
    intercept = last.intercept if run.intercepts_given else None
    audit = explain(run.problem, run.lam, last.coef, intercept, tol=run.tol)
    spread, found = run.problem.loss.spread, audit.points[0].accounts[0].convention
    if not found or spread @ np.abs(last.coef) < NEAR_ZERO * spread @ np.abs(audit.reference.coef):
        return None
    if stall:
        creeping = (np.diff(run.objective[-stall.steps - 1 :]) < 0).all() and not _died_out(
            run, lipschitz
        )
        return None if creeping else audit
    landed = found.spare >= 2 and found.misfit <= 1e-4 * last.relative_residual * last.scale
    return audit if landed or (found.spare >= 1 and _died_out(run, lipschitz)) else None


def _died_out(run: Run, lipschitz: Callable[[], float]) -> bool:
    """Whether the steps have shrunk while the residual has not. Healthy steps keep pace with it.

    They must be a hundredth of the run's own first pace, and of a safe step.
    """
    lengths = np.linalg.norm(np.diff(run.coefs, axis=0), axis=1)
    pace = lengths / np.maximum(run.relative_residual[:-1], run.relative_residual[-1])
    if len(pace) < 2 or not pace[-1] < pace[:3].max() / 100:
        return False
    return bool(lengths[-1] < _safe_length(run.last, lipschitz()) / 100)
