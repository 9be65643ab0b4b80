"""scikit-learn's logistic regression, whose arguments changed meaning in 1.8 and in 1.10."""

from __future__ import annotations

import math
import sys
from dataclasses import replace
from typing import Any

import numpy as np

from glmkkt.checks.report import Report
from glmkkt.display.summary import num
from glmkkt.model import inputs
from glmkkt.peers.estimator import Estimator
from glmkkt.peers.matching import Columns, times
from glmkkt.peers.reading import Reading, refit_with, refusal
from glmkkt.peers.settings import Settings
from glmkkt.peers.stopping import crawls, meets_own_tolerance

FORGOTTEN = (
    "Pass the X and y that fit received, and its sample_weight as weights=...: the model does "
    "not record whether it had any."
)


def read_logistic(fit: Estimator, settings: Settings) -> Reading:
    """The objective is C Σ w loss + penalty, so lam = 1/(C Σw)."""
    model = fit.model
    if not getattr(model, "refit", True):
        raise refusal(f"{fit.title} with refit=False", "an average of folds solves no problem")
    lam_name, strength = _strength(model)
    l1_ratio, weights = _l1_ratio(model), _weights(fit, settings)
    settings.agree("fit_intercept", model.fit_intercept)
    fit_intercept, notes = bool(model.fit_intercept), []
    if model.class_weight is not None:
        notes.append("class_weight is multiplied into the weights.")

    # Two softmax rows, -b and b, give the log odds 2b and pay the penalty twice.
    per_row = 1.0
    if getattr(model, "multi_class", None) == "multinomial":
        fit = replace(fit, coef=2 * fit.coef, intercept=2 * fit.intercept)
        per_row = (1 + l1_ratio) / 2
        l1_ratio /= per_row
        notes.append("With multi_class='multinomial', the log odds are twice coef_ and intercept_.")
    if model.solver == "liblinear" and fit_intercept:
        fit, note = _intercept_as_column(fit)
        fit_intercept = False
        notes.append(note)

    problem = fit.problem(
        family="binomial", l1_ratio=l1_ratio, weights=weights, fit_intercept=fit_intercept
    )
    unit = per_row / problem.total_weight

    def to_library(lam: float) -> float:
        return lam / unit if lam_name == "alpha" else unit / lam if lam else math.inf

    origin = fit.origin(
        _advice(model, l1_ratio),
        lam_name=lam_name,
        to_library=to_library,
        notes=notes,
        proof=_proof(model, fit.check(problem, strength * unit)),
        unknown=FORGOTTEN,
    )
    if model.fit_intercept and not fit_intercept:
        origin = replace(origin, intercept="a penalized intercept")
    return Reading(problem, strength * unit, fit.coef, fit.intercept, origin)


def _version() -> tuple[int, ...]:
    return tuple(map(int, sys.modules["sklearn"].__version__.split(".")[:2]))


def _is_set(model: Any, name: str) -> bool:
    """Whether this version has the argument, and the caller used it."""
    value = getattr(model, name, "deprecated")
    return not (isinstance(value, str) and value == "deprecated")


def _strength(model: Any) -> tuple[str, float]:
    """The name under which the strength was given, and 1/C."""
    lam_name = "C" if _is_set(model, "C") or _is_set(model, "Cs") else "alpha"
    if _is_set(model, "penalty") and model.penalty is None:
        return lam_name, 0.0
    if hasattr(model, "alpha_"):
        return lam_name, np.ravel(model.alpha_)[0]
    if lam_name == "alpha":
        return lam_name, model.alpha
    return lam_name, 1 / np.ravel(model.C_ if hasattr(model, "C_") else model.C)[0]


def _l1_ratio(model: Any) -> float:
    if _is_set(model, "penalty") and model.penalty != "elasticnet":
        return float(model.penalty == "l1")
    return float(
        np.ravel(model.l1_ratio_ if hasattr(model, "l1_ratio_") else model.l1_ratio)[0] or 0
    )


def _weights(fit: Estimator, settings: Settings) -> Any:
    weights, class_weight = fit.weights(settings), fit.model.class_weight
    if class_weight is None:
        return weights
    which = fit.y.astype(int)
    if class_weight == "balanced":
        counted = None
        if weights is not None and _version() >= (1, 7):
            counted = inputs.vector("weights", weights, len(which), "row of X")
        totals = np.bincount(which, counted, minlength=2)
        per_class = totals.sum() / (2 * np.where(totals > 0, totals, np.inf))
    else:
        per_class = np.array([class_weight.get(label, 1.0) for label in fit.model.classes_])
    return times(weights, per_class[which])


def _intercept_as_column(fit: Estimator) -> tuple[Estimator, str]:
    """liblinear fits the intercept as the penalized coefficient of a constant column."""
    model, p = fit.model, len(fit.coef)
    # LogisticRegressionCV uses intercept_scaling in the folds, but not in its final fit.
    scaled = _is_set(model, "intercept_scaling") and not hasattr(model, "refit")
    height = model.intercept_scaling if scaled else 1.0
    named = Columns(fit.columns.X, fit.columns.names or list(map(str, range(p))), fit.columns.notes)
    columns = named.with_constant(p, "intercept", height)
    coef = np.append(fit.coef, fit.intercept / height)
    note = (
        "liblinear penalizes the intercept, so it is checked as the coefficient of a last "
        f"column equal to {num(height)}. Other solvers leave it free and give another fit."
    )
    return replace(fit, columns=columns, coef=coef, intercept=0.0), note


def _proof(model: Any, report: Report) -> list[str]:
    if model.solver in ("sag", "saga"):
        from_zero = np.size(model.n_iter_) == 1 and not getattr(model, "warm_start", True)
        return crawls(report, int(np.max(model.n_iter_))) if from_zero else []
    return [] if model.solver == "liblinear" else meets_own_tolerance(report, "tol", model.tol)


def second_order_advice(l1_ratio: float) -> str:
    """The Newton solvers do not mind the scale of the columns. The one for L1 came in 1.10."""
    solver = "newton-cd" if l1_ratio else "newton-cholesky"
    return refit_with(f"solver='{solver}', tol=1e-10, max_iter=1000")


def _advice(model: Any, l1_ratio: float) -> str:
    if model.solver == "liblinear":
        return refit_with("tol=1e-9, max_iter=10000")
    if l1_ratio and _version() < (1, 10):
        return refit_with(
            "tol=1e-10, max_iter=1000000",
            "saga crawls when columns differ in scale or lie far from zero. StandardScaler "
            "cures that, but changes what is penalized.",
        )
    return second_order_advice(l1_ratio)
