"""Solve along a grid of lam, and certify every point."""

from __future__ import annotations

import warnings
from typing import Any

import numpy as np

from glmkkt.checks.kkt import check_path
from glmkkt.checks.lambda_max import lambda_sequence
from glmkkt.display.fit import stop_message
from glmkkt.display.progress import progress
from glmkkt.model import inputs
from glmkkt.model.prediction import deviance_ratio
from glmkkt.model.problem import Problem, require_problem
from glmkkt.solvers import methods
from glmkkt.solvers.results import ConvergenceWarning, Path
from glmkkt.solvers.textbook_path import textbook_path

ENOUGH_DEVIANCE = 0.999


@inputs.refuses_alpha
def solve_path(
    problem: Problem,
    lams: Any = None,
    *,
    method: str = "newton",
    tol: float = 1e-8,
    max_iter: int | None = None,
) -> Path:
    """Solve at each lam, from the largest down, each starting from the one before.

    The default grid is `lambda_sequence(problem)`, cut short once 99.9% of the null deviance is
    explained. A grid that you supply is solved whole and keeps its order. `max_iter` is per lam.

    >>> path = solve_path(Problem.from_gram([[1, 0], [0, 1]], [3, 1.2]), [2, 1, 0.5])
    >>> path.coefs.round(12).tolist()
    [[1.0, 2.0, 2.5], [0.0, 0.2, 0.7]]
    """
    require_problem(problem)
    limit = methods.iteration_limit(method, max_iter)
    grid = lambda_sequence(problem) if lams is None else inputs.lam_grid(lams)
    order = np.argsort(-grid, kind="stable")
    fits = []
    for fit in progress(textbook_path(problem, grid[order], method, tol, limit), len(grid), "path"):
        fits.append(fit)
        if lams is None and deviance_ratio(problem, np.array([fit.report.loss])) >= ENOUGH_DEVIANCE:
            break
    fits = [fits[k] for k in np.argsort(order[: len(fits)])]
    coefs = np.column_stack([fit.coef for fit in fits])
    report = check_path(problem, grid[: len(fits)], coefs, [f.intercept for f in fits], tol=tol)
    path = Path(report, np.array([f.n_iter for f in fits]), tuple(f.stop_reason for f in fits))
    if not path:
        first = stop_message(path[int(report.failing[0])])
        message = (
            f"{len(report.failing)} of {len(path)} points did not converge. The first: {first}"
        )
        warnings.warn(message, ConvergenceWarning, stacklevel=3)
    return path
