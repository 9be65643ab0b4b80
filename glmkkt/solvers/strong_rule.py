"""The strong rule: a guess at which coefficients stay zero at the next lam."""

from __future__ import annotations

from typing import Any

import numpy as np

from glmkkt.checks.kkt import check
from glmkkt.model import inputs
from glmkkt.model.arrays import Mask
from glmkkt.model.problem import Problem


@inputs.refuses_alpha
def strong_rule(
    problem: Problem, lam: Any, coef: Any, next_lam: Any, intercept: Any = None
) -> Mask:
    """Which columns to keep at `next_lam`, given the fit at `lam`.

    Keep j if b[j] is not zero or |C[j]| >= l1_ratio (2 next_lam - lam). The rule assumes that
    C[j] changes no faster than lam does. That can fail, so check the columns that it drops.

    >>> problem = Problem.from_gram([[1, 0], [0, 1]], [3, 1.2])
    >>> strong_rule(problem, 3, [0, 0], next_lam=2.5).tolist()
    [True, False]
    """
    report = check(problem, lam, coef, intercept)
    threshold = (2 * inputs.number("next_lam", next_lam, 0) - report.lam) * problem.unit_penalty.l1
    return np.asarray((report.coef != 0) | (np.abs(report.centered_correlations) >= threshold))
