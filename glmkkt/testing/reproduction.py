"""Write a failure as lines of Python that fail again."""

from __future__ import annotations

import re
from typing import Any

from numpy.typing import NDArray

from glmkkt.testing.trial import Examiner, Fault, Solver


def reproduction(examiner: Examiner, fault: Fault) -> tuple[str, str]:
    """The name that the lines call the solver by, and the lines."""
    case, scope, name = fault.case, fault.case.scope, _name(examiner.solver)
    lines = ["import numpy as np", "import glmkkt as gk"]
    lines += [_assignment("X", case.columns), _assignment("y", case.y)]
    if scope.standardized:
        lines.append("X = (X - X.mean(axis=0)) / X.std(axis=0)")
    lines.append(f"lam, l1_ratio = {case.lam!r}, {case.l1_ratio!r}")
    if fault.random:
        lines.append("np.random.seed(0)")
    if fault.kind == "changes its input":
        lines += [
            "X_before, y_before = X.copy(), y.copy()",
            f"{name}(X, y, lam, l1_ratio)",
            'assert np.array_equal(X, X_before) and np.array_equal(y, y_before), "input changed"',
        ]
        return name, "\n".join(lines)
    options = "" if scope.family == "gaussian" else f', family="{scope.family}"'
    options += "" if scope.fit_intercept else ", fit_intercept=False"
    lines.append(f"coef, intercept = {name}(X.copy(), y.copy(), lam, l1_ratio)")
    if fault.kind == "wrong form" and scope.fit_intercept:
        lines.append("assert intercept is not None")
    lines += [
        f"problem = gk.Problem(X, y, l1_ratio=l1_ratio{options})",
        f"gk.testing.assert_optimal(problem, lam, coef, intercept, tol={examiner.tol!r})",
    ]
    return name, "\n".join(lines)


def _name(solver: Solver) -> str:
    """The function's own name if its module knows it by that, and otherwise `solver`."""
    name = getattr(solver, "__name__", "solver")
    known = getattr(solver, "__globals__", {}).get(name) is solver
    return name if known else "solver"


def _assignment(name: str, values: NDArray[Any]) -> str:
    """`X = np.array(...)`, exact to the last bit, and a row a line while that is readable."""
    start, end = f"{name} = np.array([", "], dtype=float)" if values.dtype.kind == "f" else "])"
    rows = [re.sub(r"\.0\b", "", repr(row)) for row in values.tolist()]
    tall = values.ndim == 2 and len(values) <= 12 and values.shape[1] > 1
    per_line = 1 if tall else max(1, 72 // (max(map(len, rows)) + 2))
    lines = [", ".join(rows[k : k + per_line]) for k in range(0, len(rows), per_line)]
    return start + f",\n{' ' * len(start)}".join(lines) + end
