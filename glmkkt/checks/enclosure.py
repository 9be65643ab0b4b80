"""Prove that the minimizer over some columns lies close to a given fit.

Let H be the Hessian on those columns, v a subgradient there, and ν = ‖v‖ in the norm of H⁻¹.
Moving by τ in the norm of H changes no eta by more than ℓτ, so no curvature by more than a
factor exp(Mℓτ), where M is the family's steepness. With a = Mℓν < 1, the objective therefore
rises along every ray beyond τ = ν / (1 - a), and a minimizer lies within that radius.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from glmkkt.model.arrays import EPS, Floats, Indices
from glmkkt.model.penalty import Penalty
from glmkkt.model.problem import Problem
from glmkkt.model.refit import hessian_root

SAFETY = 1.01
"""Covers the rounding in the bounds' own arithmetic, which is relative and far smaller."""


@dataclass(frozen=True, eq=False)
class Measured:
    """A fit within its limits, with what was computed there and how wrong that can be."""

    problem: Problem
    penalty: Penalty
    coef: Floats
    intercept: float
    loss: float
    objective: float
    objective_error: float
    correlations: Floats
    errors: Floats
    """Bounds the rounding in each correlation, and in the threshold it is compared with."""
    mean_residual: float
    mean_error: float

    @classmethod
    def at(cls, problem: Problem, penalty: Penalty, coef: Floats, intercept: float) -> Measured:
        loss = problem.loss
        at = loss.at(coef, intercept)
        errors, mean_error, loss_error = loss.rounding(coef, intercept)
        # Standard deviations are rounded sums too, and they scale the penalty.
        in_weights = np.full(problem.p, 8 * EPS)
        if problem.standardize:
            design = problem.data("standardizing").design
            off_center = np.abs(design.mean if design.shift is None else design.drift)
            ratio = np.minimum(
                off_center / np.where(design.sd > 0, design.sd, np.inf), 32 + design.n**0.5
            )
            in_weights += 4 * (design.n + 2) * EPS * (1 + ratio**2)
        slopes = penalty.l1 + penalty.l2 * np.abs(coef)
        value, cost = float(at.value[0]), float(penalty.value(coef))
        cost_error = (
            float((in_weights * slopes) @ np.abs(coef)) + np.count_nonzero(coef) * EPS * cost
        )
        return cls(
            problem,
            penalty,
            coef,
            intercept,
            loss=value + loss_error,
            objective=value + cost,
            objective_error=float(loss_error + cost_error + EPS * abs(value + cost)),
            correlations=at.correlations[0],
            errors=errors + in_weights * slopes,
            mean_residual=float(at.mean_residual[0]),
            mean_error=mean_error,
        )

    @property
    def slack(self) -> Floats:
        """How far each C can move and provably still meet its condition; negative if it fails."""
        low, high = self.penalty.allowed(self.coef)
        return np.minimum(self.correlations - low, high - self.correlations) - self.errors


@dataclass(frozen=True, eq=False)
class Enclosure:
    """Bounds on what changes between a fit and the minimizer over some columns."""

    distance: float
    """In the coefficients, Euclidean."""
    drop: float
    """In the objective."""
    drift: Floats
    """In each of the p correlations."""


def enclose(fit: Measured, columns: Indices) -> Enclosure | None:
    """Enclose the minimizer over the intercept and `columns`; None if they are not independent."""
    loss = fit.problem.loss
    local = loss.restrict(columns, fit.coef)
    x = local.pack(fit.coef, fit.intercept)
    if not x.size:
        return Enclosure(0.0, 0.0, np.zeros(len(fit.coef)))
    units, s, Vt = hessian_root(local, local.penalty(fit.penalty), x)
    noise = local.resolution * s[0]
    if len(s) < len(x) or s[-1] <= 2 * noise:
        return None
    inflate = SAFETY / (1 - noise / s[-1])
    inverse_root = inflate * Vt.T / s / units[:, None]  # H⁻¹ is at most its square

    v = local.pad(fit.penalty.pull(fit.coef, fit.correlations), fit.mean_residual)
    v_error = local.pad(fit.errors, fit.mean_error) + len(x) * EPS * np.abs(v)
    nu = np.linalg.norm(v @ inverse_root) + inflate * np.linalg.norm(v_error / units) / s[-1]
    a = 0.0 if local.quadratic else local.steepness * local.reach(inverse_root) * nu
    if not a < 0.5:
        return None
    radius = float(nu / (1 - a))
    slopes = inverse_root[local.lead :]
    return Enclosure(
        distance=radius * float(np.linalg.norm(slopes, 2)) if slopes.size else 0.0,
        drop=float(nu * radius),
        drift=SAFETY * loss.spread * np.sqrt(local.peak_curvature(x)) * radius / (1 - a),
    )
