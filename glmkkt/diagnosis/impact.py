"""How much a fit's error matters, measured against our own solution."""

from __future__ import annotations

import warnings
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from glmkkt.checks.report import PathReport, Report
from glmkkt.model.arrays import Floats, Indices
from glmkkt.solvers.path import solve_path
from glmkkt.solvers.results import ConvergenceWarning
from glmkkt.solvers.solve import polish


@dataclass(frozen=True, eq=False)
class Impact:
    """A fit, beside the best one that we can find at its lam."""

    fit: Report
    best: Report

    @cached_property
    def excess(self) -> float:
        """Q(fit) - Q(best). Outside the limits, Q is infinite."""
        drop = self.fit.objective - self.best.objective
        return np.inf if np.isnan(drop) or self._infeasible else max(drop, 0.0)

    @property
    def _infeasible(self) -> bool:
        fit = self.fit
        return bool(fit.penalty.outside(fit.coef)[fit.failing].any())

    @property
    def relative_excess(self) -> float:
        """The share of the objective that can be removed."""
        if self.excess in (0, np.inf):
            return self.excess
        return self.excess / max(abs(self.fit.objective), abs(self.best.objective))

    @cached_property
    def improvable(self) -> bool:
        """Whether the objective can be lowered by more than `tol` of itself.

        Near a perfect fit any drop is a large share of almost nothing. So a drop does not count
        if rounding could cause it, or if it moves the fitted values by under tol/30 of y's spread.
        """
        fit, loss = self.fit, self.fit.problem.loss
        if not self.relative_excess > fit.tol:
            return False
        rounding = sum(loss.rounding(r.coef, r.intercept)[2] for r in (fit, self.best))
        unseen = (fit.tol / 30 * loss.sigma) ** 2 / (2 * loss.typical_curvature)
        return bool(self.excess > rounding + unseen)

    @cached_property
    def optimal(self) -> bool:
        return self.fit.optimal and not self.improvable

    @cached_property
    def errors(self) -> Floats:
        """|b - b*| for each coefficient."""
        return np.abs(self.fit.coef - self.best.coef)

    @property
    def wrongly_in(self) -> Indices:
        return np.flatnonzero((self.fit.coef != 0) & (self.best.coef == 0))

    @property
    def wrongly_out(self) -> Indices:
        return np.flatnonzero((self.fit.coef == 0) & (self.best.coef != 0))


def measure(report: Report) -> Impact:
    """Set a fit beside its polished self."""
    return Impact(report, report if report.no_minimizer else polish(report))


def measure_path(report: PathReport) -> list[Impact]:
    """Set each point beside our own path."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        ours = solve_path(report.problem, report.lams, tol=1e-9).report
    return [Impact(fit, best) for fit, best in zip(report, ours, strict=True)]
