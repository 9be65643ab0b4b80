"""Build a case in round numbers from a list of its traits."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import hadamard

from glmkkt.model.arrays import Floats
from glmkkt.model.families import FAMILIES
from glmkkt.solvers.solve import solve
from glmkkt.testing.case import Case, Scope, rounded


@dataclass(frozen=True)
class Recipe:
    """The traits of a case. The defaults give a small, tame lasso problem."""

    n: int = 12
    p: int = 3
    design: str = "random"
    """"random", "orthogonal", "twins", "suppressor" or "indicator": see `_design`."""
    correlation: float = 0.0
    shift: float = 0.0
    """The mean of each column."""
    scales: tuple[float, ...] = (1.0,)
    """The units of the columns, repeated as far as needed."""
    extra: str | None = None
    """A column to add: "zero", "constant", "duplicate", "opposite" or "sum"."""
    outlier: float = 0.0
    """If not 0, the first row is moved out until its linear predictor is about this."""
    signal: float = 1.0
    """The standard deviation of the linear predictor."""
    noise: float = 1.0
    """A factor on the noise in a gaussian or Poisson y."""
    level: float = 0.5
    """The mean of the linear predictor."""
    y_unit: float = 1.0
    """The units of a gaussian y, or a factor on Poisson counts."""
    integers: bool = False
    l1_ratio: float = 1.0
    depth: float | None = 0.3
    """lam / lambda_max. None puts lam just below the point where the last column enters."""
    seed: int = 0
    data: tuple[Any, Any] | None = None
    """X and y written out, in place of all the traits that describe them."""

    def build(self, scope: Scope) -> Case:
        """The case with these traits. A draw with nothing to solve is drawn again."""
        rng = np.random.default_rng([self.seed, self.n, self.p])
        l1_ratio = 1.0 if scope.lasso_only else self.l1_ratio
        while not (case := Case(*self._data(rng, scope), 1.0, l1_ratio, scope)).proper:
            pass
        top = case.pull / (l1_ratio or 1.0)
        if self.depth is None:
            return replace(case, lam=float(rounded(0.995 * _last_entry(case, top), 3)))
        digits = 2 + max(0, int(-np.log10(abs(1 - self.depth))))
        return replace(case, lam=float(rounded(self.depth * top, digits)))

    def _data(self, rng: np.random.Generator, scope: Scope) -> tuple[NDArray[Any], NDArray[Any]]:
        if self.data:
            return np.array(self.data[0], dtype=float), np.array(self.data[1], dtype=float)
        X, eta = self._design(rng)
        if self.design != "indicator":
            eta = (eta - eta.mean()) / (eta.std() or 1.0)
        eta = self.signal * eta
        y = self._response(rng, scope, eta)
        if self.outlier:  # the row agrees with the others, so the fit follows it out
            far = int(np.argmax(np.sign(self.outlier) * eta))
            X[0] = np.round(X[far] * self.outlier / (eta[far] or 1.0))
            y[0] = self.outlier if scope.family == "gaussian" else self.outlier > 0
        X = self._with_extra(X + self.shift, scope)
        X, y = rounded(X * np.resize(self.scales, X.shape[1]), 12), rounded(y, 12)
        if self.integers:
            return np.round(X).astype(np.int64), np.round(y).astype(np.int64)
        return X, y

    def _design(self, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """The columns, and the combination of them that y follows."""
        n, p = self.n, self.p
        coef = rng.choice([-1, 1], p) * rng.uniform(0.3, 1, p)
        if self.design in ("orthogonal", "suppressor"):
            X = hadamard(n)[:, 1 : p + 1].astype(float)
            if self.design == "orthogonal":
                return X, X @ coef
            # The last column is unrelated to y, until the others enter and drag its C along.
            total, own = X[:, :-1].sum(axis=1), X[:, -1]
            return np.column_stack([X[:, :-1], total + own]), total - (p - 1) * own
        own, shared = rng.normal(size=(n, p)), rng.normal(size=(n, 1))
        if self.design == "twins":  # y follows the small differences between the columns
            X = np.round(shared + np.sqrt(1 / self.correlation - 1) * own, 2)
            return X, (X - X.mean(axis=1, keepdims=True)) @ (-1.0) ** np.arange(p) + X[:, 0] / 20
        X = np.round(1.5 * (self.correlation**0.5 * shared + (1 - self.correlation) ** 0.5 * own))
        if self.design == "indicator":  # a few rows are unlike all the others
            X[:, 0] = np.arange(n) < (2 if n < 1000 else 1)
            return X, X[:, 0].copy()
        return X, X @ coef

    def _response(self, rng: np.random.Generator, scope: Scope, eta: Floats) -> Floats:
        mean = FAMILIES[scope.family].mean(eta + self.level)
        if scope.family == "binomial":
            return (rng.random(self.n) < mean).astype(float)
        if scope.family == "poisson":
            return np.round((mean + self.noise * (rng.poisson(mean) - mean)) * self.y_unit)
        decimals = max(0, int(-np.log10(self.noise)))
        y = 2 * (mean + self.noise * rng.normal(size=self.n) / 2)
        return np.round(y, decimals) * self.y_unit

    def _with_extra(self, X: Floats, scope: Scope) -> Floats:
        if self.extra is None or (scope.standardized and self.extra in ("zero", "constant")):
            return X
        column = {
            "zero": np.zeros(self.n),
            "constant": np.full(self.n, 2.0),
            "duplicate": X[:, 0],
            "opposite": -X[:, 0],
            "sum": X[:, 0] + X[:, -1],
        }[self.extra]
        return np.insert(X, 1, column, axis=1)


def _last_entry(case: Case, top: float) -> float:
    """The lam at which the last column enters, by bisection."""
    low, high = top / 100, top
    while high > 1.002 * low:
        middle = (low * high) ** 0.5
        low, high = (middle, high) if solve(case.problem, middle).coef[-1] else (low, middle)
    return low
