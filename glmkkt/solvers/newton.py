"""The default method: Newton steps on a working set of columns."""

from __future__ import annotations

import numpy as np

from glmkkt.checks.report import Report
from glmkkt.model.arrays import Floats, Indices
from glmkkt.model.problem import Problem
from glmkkt.model.refit import refit
from glmkkt.solvers.active_set import minimize_quadratic
from glmkkt.solvers.driver import Iterates
from glmkkt.solvers.hessian import hessian_of
from glmkkt.solvers.line_search import line_search

MOST_REFITTED = 2000


def newton(problem: Problem, lam: float, coef: Floats, intercept: float) -> Iterates:
    """Yield the start, then each Newton step, until rounding stops all progress."""
    report = yield coef, intercept
    zero = np.zeros(problem.p)
    if coef.any() and not report.objective <= problem.objective(lam, zero):
        report = yield zero, problem.loss.best_intercept(zero)

    best_objective, best_residual, setbacks, slow = report.objective, np.inf, 0, False
    while setbacks < 6:
        last = report
        report = yield refit_support(last) if slow else newton_step(last)
        # Newton's method is fast once the signs settle, unless XᵀX has lost too many digits.
        settled = np.array_equal(np.sign(report.coef), np.sign(last.coef))
        slow = settled and not slow and not report.relative_residual < last.relative_residual / 2
        lower = report.objective < best_objective - 1e-13 * abs(best_objective)
        setbacks = 0 if lower or report.relative_residual < best_residual / 2 else setbacks + 1
        best_objective = min(best_objective, report.objective)
        best_residual = min(best_residual, report.relative_residual)


def newton_step(report: Report) -> tuple[Floats, float]:
    """Minimize the quadratic model at a fit over its working set, and step towards the result."""
    loss = report.problem.loss
    local = loss.restrict(working_set(report), report.coef)
    x, penalty = local.pack(report.coef, report.intercept), local.penalty(report.penalty)
    slack = local.pad(loss.spread, 1.0) * (1e-12 * report.scale + report.floor / 64)
    target = minimize_quadratic(hessian_of(local.root(x)), penalty, x, local.correlations(x), slack)
    return local.unpack(target if local.quadratic else line_search(local, penalty, x, target))


def working_set(report: Report) -> Indices:
    """The nonzeros, and as many again of the zeros that are closest to breaking a condition."""
    loss, b, C = report.problem.loss, report.coef, report.centered_correlations
    low, high = report.penalty.allowed(b)
    with np.errstate(divide="ignore", invalid="ignore"):
        urgency = np.nan_to_num(np.maximum(C - high, low - C) / loss.spread, nan=-np.inf)
    urgency[(b != 0) | ((report.penalty.l1 == 0) & (report.penalty.l2 > 0))] = np.inf
    kept = int(np.count_nonzero(urgency == np.inf))
    size = kept + max(50, kept)
    if size >= len(b):
        return np.arange(len(b))
    return np.sort(np.argpartition(-urgency, size)[:size])


def refit_support(report: Report) -> tuple[Floats, float]:
    """Refit the nonzeros and the unpenalized columns without forming XᵀX."""
    columns = np.flatnonzero((report.coef != 0) | report.penalty.unpenalized)
    if len(columns) > MOST_REFITTED:
        return newton_step(report)
    return refit(report.problem.loss, report.penalty, columns, report.coef, report.intercept)
