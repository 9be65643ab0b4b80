"""Enclose a minimizer when some columns are exact copies of others, as markers often are.

A copy has the same correlation as its original. So while the original stays off zero and off
its limits, the copy's condition holds too, and the copy need not move.
"""

from __future__ import annotations

import numpy as np

from glmkkt.checks.enclosure import Enclosure, affordable, enclose
from glmkkt.checks.measurement import Measured
from glmkkt.model.arrays import Floats, Indices
from glmkkt.model.gram_loss import GramLoss
from glmkkt.model.problem import Problem


def enclose_despite_copies(fit: Measured) -> Enclosure | None:
    """Enclose one of the minimizers, with every copy held where it is."""
    penalty, b = fit.penalty, fit.coef
    tied = ~(fit.slack > 0) & ~fit.idle & (penalty.l2 == 0)
    if not affordable(fit, tied):
        return None
    columns = np.flatnonzero(tied)[np.argsort(-np.abs(b[tied]), kind="stable")]
    originals = _originals(fit, columns)
    copied = originals != columns
    if not copied.any():
        return None
    enclosure = enclose(fit, ~np.isin(np.arange(len(b)), columns[copied]))
    low, high = penalty.orthant(np.sign(b))
    room = np.minimum(b - low, high - b)[originals[copied]].min()
    return enclosure if enclosure and enclosure.distance < room else None


def _originals(fit: Measured, columns: Indices) -> Indices:
    """For each column, the first that has the same values and the same condition."""
    first: dict[tuple[bytes, float], int] = {}
    originals = []
    for j, values in zip(columns, _values(fit.problem, columns), strict=True):
        # Under a lasso, turn the column so that its condition is C = +l1; else any fixed way.
        kinked = fit.penalty.l1[j] > 0
        side = (fit.coef[j] or fit.correlations[j]) if kinked else values[np.abs(values).argmax()]
        turned = (values if side > 0 else -values) + 0.0
        originals.append(
            first.setdefault((turned.tobytes(), kinked * fit.problem.penalty_factor[j]), j)
        )
    return np.array(originals, dtype=np.intp)


def _values(problem: Problem, columns: Indices) -> Floats:
    """All that the loss knows of each of these columns, as a row."""
    if isinstance(problem.loss, GramLoss):
        return np.column_stack([problem.loss.G[columns], problem.loss.c[columns]])
    loss = problem.data("comparing columns")
    return np.asarray(loss.design.raw_columns(columns)[loss.weights > 0].T)
