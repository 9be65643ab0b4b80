"""Tell a fit that stopped early from one that was made on other data.

Both leave small violations and a small excess, so size alone cannot do it. But an iterative
solver leaves marks that changed rows do not, and each test here looks for one.
"""

from __future__ import annotations

import numpy as np

from glmkkt.checks.report import Report
from glmkkt.diagnosis.conventions import Search
from glmkkt.diagnosis.impact import Impact
from glmkkt.diagnosis.origin import Origin
from glmkkt.model.arrays import Indices

FEW_PASSES = 100
MOST_FACTORED = 500


def sign_of_looseness(impact: Impact, search: Search, origin: Origin | None) -> str | None:
    """The name of a test by which the fit stopped early, or None if it passes none."""
    fit = impact.fit
    if impact.infeasible or (origin and origin.same_data is False):
        return None
    if fit.optimal:
        return "valley"
    if is_negligible(search):
        return "negligible"
    start = fit.problem.objective(fit.lam, np.zeros(fit.problem.p), 0.0)
    if not fit.objective <= start:
        return None
    if _ends_a_sweep(fit, search.active):
        return "sweep"
    limited = bool(origin and origin.evidence)
    if origin and origin.same_data and (limited or _zeros_hold_it_back(search)):
        return "records"
    if origin and origin.iterations is not None and origin.iterations <= FEW_PASSES:
        gain = fit.problem.null_loss - impact.best.objective
        if impact.excess <= gain / 2:
            return "records"
    stated = search.stated
    known = (origin is not None and not origin.stated) or stated.misfit <= stated.allowance
    if _chance_of_flatness(fit, known) <= (0.02 if limited else 1e-3):
        return "flat"
    return None


def is_negligible(search: Search) -> bool:
    """Whether the violations are well under what one changed row would cause: 1/n of a residual."""
    fit = search.fit
    share = np.clip(0.25 / max(fit.problem.n, 1), 1.5e-4, 2e-3)
    return bool(search.stated.misfit <= share * fit.scale)


def _zeros_hold_it_back(search: Search) -> bool:
    """Whether the nonzeros confirm the objective, so that what fails is mostly the zeros."""
    return search.stated.active_misfit <= search.stated.allowance


def _ends_a_sweep(fit: Report, active: Indices) -> bool:
    """Whether one condition holds to rounding while the rest fail, as after a coordinate update."""
    active = active[~fit.penalty.unpenalized[active]]
    misses = np.abs(fit.penalty.pull(fit.coef, fit.centered_correlations))[active]
    misses /= fit.problem.loss.spread[active]
    if len(active) < 2:
        return False
    exact = misses <= 1e-6 * np.median(misses)
    failing = np.median(misses) > fit.tol * fit.scale / 10
    return bool(failing and (exact.sum() == 1 or exact[-1]))


def _chance_of_flatness(fit: Report, penalty_known: bool) -> float:
    """A bound on the chance that changed data would put the violations where they are.

    Solvers are slow where the objective is flat, so that is where their violations g remain: the
    ratio gᵀMg / gᵀH⁻¹g is small, with M the metric of raw or of standardized columns. Changed rows
    give a g with covariance near H, which favors steep directions. A wrong penalty favors none.
    """
    loss = fit.problem.loss
    columns = np.flatnonzero(((fit.coef != 0) | (fit.relative_violations > 0)) & (loss.spread > 0))
    pulls = fit.penalty.pull(fit.coef, fit.centered_correlations)
    inside = (fit.penalty.lower < fit.coef) & (fit.coef < fit.penalty.upper)
    columns = columns[(inside | (pulls != 0))[columns]]
    if len(columns) > MOST_FACTORED:
        columns = columns[np.linspace(0, len(columns) - 1, MOST_FACTORED).astype(int)]
    if not columns.size:
        return 1.0
    local = loss.restrict(columns, fit.coef)
    root = local.root(local.pack(fit.coef, fit.intercept))
    H = root.T @ root + np.diag(local.pad(fit.penalty.l2, 0.0))
    g = local.pad(pulls, fit.mean_residual)
    # An intercept that is solved exactly says nothing about the slopes' solver.
    kept = slice(local.lead if abs(fit.mean_residual) <= fit.floor else 0, None)
    raw = np.eye(len(g))
    raw[local.lead :, : local.lead] = loss.center[columns, None]
    H, g, raw = H[kept, kept], g[kept], raw[:, kept]
    units = np.sqrt(H.diagonal())
    if not (units > 0).all() or not np.isfinite(H).all():
        return 1.0
    H, g, raw = H / np.outer(units, units), g / units, raw * units
    values, vectors = np.linalg.eigh(H)
    values = np.maximum(values, 1e-12)
    g, raw = vectors.T @ g, raw @ vectors
    crowding = min(1.0, 0.1 + 2 * len(g) / (fit.problem.n or np.inf))
    sd = np.sqrt(values + crowding) if penalty_known else np.ones(len(g))
    chances = []
    for metric in [np.eye(len(g)), *([raw.T @ raw] if penalty_known else [])]:
        ratio = (g @ metric @ g) / (g @ (g / values))
        form = sd[:, None] * (np.diag(ratio / values) - metric) * sd
        chances.append(
            _chance_positive(np.linalg.eigvalsh(form)) if np.isfinite(form).all() else 1.0
        )
    return min(chances)


def _chance_positive(weights):
    """Chernoff's bound on the chance that Σ weights[i] z[i]² >= 0, for standard normal z."""
    if not weights.max() > 0:
        return 0.0 if weights.min() < -1e-6 else 1.0
    t = np.array([0.03, 0.1, 0.3, 0.5, 0.7, 0.9, 0.97])[:, None] / weights.max()
    return float(np.exp(-np.log1p(-t * weights).sum(axis=1).max() / 2))
