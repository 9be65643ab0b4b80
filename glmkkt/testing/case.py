"""One input for a solver, and the kinds of input that a solver promises to handle."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glmkkt.checks.lambda_max import lambda_max
from glmkkt.model import inputs
from glmkkt.model.families import FAMILIES
from glmkkt.model.problem import Problem


@dataclass(frozen=True)
class Scope:
    """What a solver promises to handle."""

    family: str = "gaussian"
    lasso_only: bool = False
    fit_intercept: bool = True
    standardized: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.family, str) or self.family not in FAMILIES:
            known = ", ".join(map(repr, FAMILIES))
            raise ValueError(f"family is {self.family!r}, but it must be one of {known}.")
        for name in ("lasso_only", "fit_intercept", "standardized"):
            inputs.flag(name, getattr(self, name))


@dataclass(frozen=True, eq=False)
class Case:
    """The arguments of one call, `solver(X, y, lam, l1_ratio)`, and the `problem` they pose."""

    columns: NDArray[Any]
    """X before any standardizing, while its numbers are still round."""
    y: NDArray[Any]
    lam: float
    l1_ratio: float
    scope: Scope

    @cached_property
    def X(self) -> NDArray[Any]:
        X = self.columns
        return (X - X.mean(axis=0)) / X.std(axis=0) if self.scope.standardized else X

    @cached_property
    def problem(self) -> Problem:
        return Problem(
            self.X,
            self.y,
            family=self.scope.family,
            l1_ratio=self.l1_ratio,
            fit_intercept=self.scope.fit_intercept,
        )

    @property
    def arguments(self) -> tuple[NDArray[Any], NDArray[Any], float, float]:
        """(X, y, lam, l1_ratio), with arrays that are the solver's own to spoil."""
        return self.X.copy(), self.y.copy(), self.lam, self.l1_ratio

    @property
    def pull(self) -> float:
        """The largest |C| at the null fit: the lasso's lambda_max."""
        return lambda_max(self.problem.replace(l1_ratio=1.0))

    @property
    def proper(self) -> bool:
        """Whether there is a minimizer, and something in X for a solver to find.

        With lam > 0 only the intercept can run away, and it cannot once y takes two values.
        """
        varies = np.ptp(self.columns, axis=0) > 0
        usable = varies.all() if self.scope.standardized else varies.any()
        return bool(self.lam > 0 and np.ptp(self.y) > 0 and usable and self.pull > 0)


def rounded(values: Any, digits: int) -> Any:
    """Round to significant digits, so that each number prints as short as it looks.

    >>> rounded([1234.5, 3 * 0.1], 2).tolist()
    [1200.0, 0.3]
    """
    short = [float(f"{value:.{digits}g}") + 0.0 for value in np.ravel(values)]
    return np.reshape(short, np.shape(values))
