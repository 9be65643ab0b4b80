"""skglm: its named estimators, and GeneralizedLinearEstimator with the parts that we cover."""

from __future__ import annotations

from typing import Any

from glmkkt.display.summary import num
from glmkkt.peers.estimator import Estimator, require_fitted
from glmkkt.peers.matching import Columns
from glmkkt.peers.reading import Reading, identify, refit_with, refusal, require_listed
from glmkkt.peers.settings import Settings
from glmkkt.peers.stopping import meets_own_tolerance

FAMILIES = {
    "Lasso": "gaussian",
    "WeightedLasso": "gaussian",
    "ElasticNet": "gaussian",
    "SparseLogisticRegression": "binomial",
    "GeneralizedLinearEstimator": None,
    "GeneralizedLinearEstimatorCV": None,
}
DATAFITS = {
    "Quadratic": "gaussian",
    "WeightedQuadratic": "gaussian",
    "Logistic": "binomial",
    "Poisson": "poisson",
}
PENALTIES = ("L1", "WeightedL1", "L1_plus_L2")


def read(name: str, model: Any, columns: Columns, y: Any, settings: Settings) -> Reading:
    """A named estimator holds the arguments that a general one spreads over three parts."""
    require_listed("skglm", name, FAMILIES)
    require_fitted(model, "coef_")
    model = getattr(model, "best_estimator_", model)
    family, penalty, solver, weights = FAMILIES[name], model, model, None
    if family is None:
        penalty, solver = model.penalty, model.solver
        family = DATAFITS[_part("datafit", model.datafit, DATAFITS)]
        _part("penalty", penalty, PENALTIES)
        weights = getattr(model.datafit, "sample_weights", None)
    fit = Estimator.of(model, columns, y)
    problem = fit.problem(
        family=family,
        l1_ratio=getattr(penalty, "l1_ratio", 1),
        fit_intercept=bool(solver.fit_intercept),
        weights=None if weights is None else settings.take("weights", weights),
        penalty_factor=getattr(penalty, "weights", None),
        lower=0 if getattr(penalty, "positive", False) else None,
    )
    report = fit.check(problem, penalty.alpha)
    proof = meets_own_tolerance(report, "tol", solver.tol)
    if not proof and report.residual <= model.stop_crit_ * (1 + 1e-6):
        proof = [f"It ended with stop_crit_ = {num(model.stop_crit_, 2)}, above tol={solver.tol}."]
    where = "" if solver is model else "These are arguments of the solver."
    origin = fit.origin(refit_with("tol=1e-10, max_iter=1000", where), proof=proof)
    return Reading(problem, penalty.alpha, fit.coef, fit.intercept, origin)


def _part(role: str, part: Any, covered: Any) -> str:
    name = identify(part)[1]
    if name not in covered:
        raise refusal(f"skglm with the {role} {name}", f"only {', '.join(covered)} are covered")
    return name
