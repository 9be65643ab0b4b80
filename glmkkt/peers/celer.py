"""celer: scikit-learn's objectives, with penalty factors that it calls `weights`."""

from __future__ import annotations

import math
from typing import Any

from glmkkt.peers.estimator import Estimator
from glmkkt.peers.matching import Columns
from glmkkt.peers.reading import Reading, refit_with, require_listed
from glmkkt.peers.scikit_learn import chosen, odd_intercept
from glmkkt.peers.settings import Settings

MODELS = ("Lasso", "LassoCV", "ElasticNet", "ElasticNetCV", "LogisticRegression")
TIGHTEN = refit_with("tol=1e-14, max_iter=1000")


def read(name: str, model: Any, columns: Columns, y: Any, settings: Settings) -> Reading:
    """Read a celer estimator. Its logistic regression is always a lasso without an intercept."""
    require_listed("celer", name, MODELS)
    fit = Estimator.of(model, columns, y)
    if name == "LogisticRegression":
        problem = fit.problem(family="binomial")
        n = problem.n
        origin = fit.origin(
            TIGHTEN, lam_name="C", to_library=lambda lam: 1 / (n * lam) if lam else math.inf
        )
        return Reading(problem, 1 / (n * model.C), fit.coef, fit.intercept, origin)
    problem = fit.problem(
        l1_ratio=chosen(model, "l1_ratio", 1),
        weights=fit.weights(settings),
        penalty_factor=getattr(model, "weights", None),
    )
    origin = fit.origin(TIGHTEN, mismatch=odd_intercept(fit, problem))
    return Reading(problem, chosen(model, "alpha"), fit.coef, fit.intercept, origin)
