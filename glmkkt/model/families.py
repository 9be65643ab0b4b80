"""Response families: the loss of one observation y at the linear predictor eta."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glmkkt.model import inputs
from glmkkt.model.arrays import Floats


class Family(ABC):
    """A loss that is convex in eta, with its first two derivatives.

    Subclass it and pass an instance as `Problem(family=...)` to add a family. Every method
    works element by element, and `eta` may hold one row per fit.
    """

    name: str
    formula: str
    """The mean loss, as reports print it."""
    quadratic = False
    steepness = math.inf
    """A bound on |d log(curvature) / d eta| for all eta, if there is one."""

    @abstractmethod
    def mean(self, eta: Floats) -> Floats:
        """The fitted mean, mu."""

    @abstractmethod
    def link(self, mu: float) -> float:
        """The eta whose fitted mean is mu."""

    @abstractmethod
    def loss(self, y: Floats, eta: Floats) -> Floats:
        """Half the deviance: the negative log-likelihood, less its lowest possible value."""

    def residual(self, y: Floats, eta: Floats) -> Floats:
        """-d loss / d eta, which is y - mu under a canonical link."""
        return y - self.mean(eta)

    @abstractmethod
    def curvature(self, y: Floats, eta: Floats) -> Floats:
        """d² loss / d eta², which is the variance at mu under a canonical link."""

    def steepness_near(self, eta: Floats) -> float:
        """`steepness`, but only within 1 of these eta. `gap` and `coef_error` need a finite one."""
        return self.steepness

    def typical_curvature(self, y_mean: float) -> float:
        """The fixed curvature with which the verdict measures a coordinate step."""
        return 1.0

    def escape(self, y: Floats) -> Floats:
        """+1 or -1 where the loss falls for ever as eta goes that way, and 0 elsewhere."""
        return np.zeros_like(y)

    def read(self, y: NDArray[Any]) -> tuple[Floats, tuple[Any, Any] | None]:
        """The response as numbers, and the labels that 0 and 1 stand for, if it had labels."""
        return inputs.vector("y", y, None, "row of X"), None

    def __repr__(self) -> str:
        return self.name


class Gaussian(Family):
    """loss = (y - eta)² / 2."""

    name = "gaussian"
    formula = "RSS/(2n)"
    quadratic = True
    steepness = 0.0

    def mean(self, eta: Floats) -> Floats:
        return eta

    def link(self, mu: float) -> float:
        return mu

    def loss(self, y: Floats, eta: Floats) -> Floats:
        return np.square(y - eta) / 2

    def curvature(self, y: Floats, eta: Floats) -> Floats:
        return np.ones_like(eta)


class Binomial(Family):
    """loss = log(1 + exp(eta)) - y eta, for y from 0 to 1 (less its minimum, for a proportion)."""

    name = "binomial"
    formula = "binomial deviance/(2n)"
    steepness = 1.0

    def mean(self, eta: Floats) -> Floats:
        return 1 / (1 + np.exp(-np.maximum(eta, -700.0)))

    def link(self, mu: float) -> float:
        return math.log(mu) - math.log1p(-mu)

    def loss(self, y: Floats, eta: Floats) -> Floats:
        lowest = -y * _log_or_zero(y) - (1 - y) * _log_or_zero(1 - y)
        return np.log1p(np.exp(-np.abs(eta))) + ((eta > 0) - y) * eta - lowest

    def residual(self, y: Floats, eta: Floats) -> Floats:
        against = np.exp(np.minimum(-eta, 700.0))  # in terms of odds, 1 - mu keeps its digits
        return (y * against - (1 - y)) / (1 + against)

    def curvature(self, y: Floats, eta: Floats) -> Floats:
        odds = np.exp(-np.abs(eta))
        return odds / np.square(1 + odds)

    def typical_curvature(self, y_mean: float) -> float:
        return 0.25

    def escape(self, y: Floats) -> Floats:
        return np.subtract(y == 1, y == 0, dtype=float)

    def read(self, y: NDArray[Any]) -> tuple[Floats, tuple[Any, Any] | None]:
        if y.dtype.kind == "O" and any(isinstance(cell, str) for cell in y):
            is_text = np.array([isinstance(cell, str) for cell in y])
            inputs.require("y", y, is_text, "the other values are text labels")
            labels = sorted(set(map(str, y)))
            if len(labels) != 2:
                shown = ", ".join(map(repr, labels[:5])) + (", ..." if len(labels) > 5 else "")
                raise ValueError(f"y has {len(labels)} labels ({shown}), but binomial needs two.")
            return (y == labels[1]).astype(float), (labels[0], labels[1])
        values, _ = super().read(y)
        in_range = (values >= 0) & (values <= 1)
        if not in_range.all():
            levels = np.unique(values)
            if len(levels) == 2 and (levels == levels.round()).all():
                return (values == levels[1]).astype(float), (int(levels[0]), int(levels[1]))
        inputs.require("y", values, in_range, "binomial needs values from 0 to 1, or two labels")
        return values, None


class Poisson(Family):
    """loss = exp(eta) - y eta, less its minimum, for y >= 0."""

    name = "poisson"
    formula = "Poisson deviance/(2n)"
    steepness = 1.0

    def mean(self, eta: Floats) -> Floats:
        return np.exp(eta)

    def link(self, mu: float) -> float:
        return math.log(mu)

    def loss(self, y: Floats, eta: Floats) -> Floats:
        miss = eta - _log_or_zero(y)  # in terms of log(mu / y), large counts do not cancel
        return np.where(y > 0, y * (np.expm1(miss) - miss), np.exp(eta))

    def curvature(self, y: Floats, eta: Floats) -> Floats:
        return np.exp(eta)

    def typical_curvature(self, y_mean: float) -> float:
        return y_mean or 1.0

    def escape(self, y: Floats) -> Floats:
        return np.where(y == 0, -1.0, 0.0)

    def read(self, y: NDArray[Any]) -> tuple[Floats, tuple[Any, Any] | None]:
        values, _ = super().read(y)
        inputs.require("y", values, values >= 0, "poisson needs values of at least 0")
        return values, None


def _log_or_zero(y: Floats) -> Floats:
    return np.log(np.where(y > 0, y, 1.0))


FAMILIES = {family.name: family for family in (Gaussian(), Binomial(), Poisson())}


def as_family(family: str | Family) -> Family:
    """Look a family up by name; an instance stands for itself."""
    if isinstance(family, Family):
        return family
    if not isinstance(family, str) or family not in FAMILIES:
        known = ", ".join(map(repr, FAMILIES))
        raise ValueError(f"family is {family!r}, but it must be one of {known}, or a Family.")
    return FAMILIES[family]
