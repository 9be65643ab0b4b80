"""glum's GeneralizedLinearRegressor and its cross-validated form."""

from __future__ import annotations

from typing import Any

import numpy as np

from glmkkt.model import inputs
from glmkkt.peers.estimator import Estimator, require_fitted
from glmkkt.peers.matching import Columns
from glmkkt.peers.reading import Reading, identify, refit_with, refusal, require_listed
from glmkkt.peers.scikit_learn import chosen
from glmkkt.peers.settings import Settings, same

MODELS = ("GeneralizedLinearRegressor", "GeneralizedLinearRegressorCV")
FAMILIES = {
    ("Normal", "Identity"): "gaussian",
    ("Binomial", "Logit"): "binomial",
    ("Poisson", "Log"): "poisson",
}
FORGOTTEN = (
    "Pass the X and y that fit received, with its sample_weight as weights=... and its offset "
    "as offset=...: the model does not record whether it had any."
)


def read(name: str, model: Any, columns: Columns, y: Any, settings: Settings) -> Reading:
    """Read one fit or, after `alpha_search`, the whole path."""
    require_listed("glum", name, MODELS)
    require_fitted(model, "coef_")
    family = _family(model)
    for constraint in ("A_ineq", "monotonic_constraints"):
        if getattr(model, constraint, None) is not None:
            raise refusal(f"glum with {constraint}", "only limits on each coefficient are covered")
    names = model.feature_names_
    unnamed = all(name.startswith("_col_") or name.isdigit() for name in map(str, names))
    fit = Estimator.of(model, _encoded(model, columns), y, None if unnamed else names)
    l1_ratio, path = chosen(model, "l1_ratio"), model.alpha_search and name == MODELS[0]
    problem = fit.problem(
        family=family,
        l1_ratio=l1_ratio,
        standardize=bool(model.scale_predictors),
        weights=fit.weights(settings),
        offset=settings.take("offset"),
        penalty_factor=_factors(model, l1_ratio, len(fit.coef)),
        **_limits(model),
    )
    origin = fit.origin(refit_with("gradient_tol=1e-10, max_iter=1000"), unknown=FORGOTTEN)
    if path:
        lams = np.asarray(model._alphas, dtype=float)
        return Reading(problem, lams, model.coef_path_.T, model.intercept_path_, origin)
    lam = model.alpha_ if name == MODELS[1] else model.alpha or 0.0
    return Reading(problem, lam, fit.coef, fit.intercept, origin)


def _family(model: Any) -> str:
    family = identify(model.family_instance)[1].removesuffix("Distribution")
    link = identify(model.link_instance)[1].removesuffix("Link")
    if family == "Tweedie":
        family = {0: "Normal", 1: "Poisson"}.get(model.family_instance.power, family)
    if (family, link) not in FAMILIES:
        why = "only normal, binomial and poisson with their default links are covered"
        raise refusal(f"glum with the family {family} and the {link} link", why)
    return FAMILIES[family, link]


def _encoded(model: Any, columns: Columns) -> Columns:
    """Let the model expand its formula, or its categorical columns, in a data frame."""
    expands = hasattr(model, "X_model_spec_") or getattr(model, "categorical_levels_", None)
    if not expands or not columns.names or set(model.feature_names_) <= set(columns.names):
        return columns
    matrix = model._convert_from_df(columns.X)
    return Columns(
        matrix.tocsr() if hasattr(matrix, "tocsr") else matrix.toarray(), matrix.column_names
    )


def _factors(model: Any, l1_ratio: float, p: int) -> Any:
    """P1 weighs the L1 term and P2 the ridge term. We have one factor for both."""
    used = {}
    for name, share in [("P1", l1_ratio), ("P2", 1 - l1_ratio)]:
        value = getattr(model, name)
        if share:
            plain = value is None or isinstance(value, str)
            used[name] = np.ones(p) if plain else inputs.real_array(name, value)
    if "P2" in used and (matrix := used["P2"]).ndim == 2:
        used["P2"] = np.diag(matrix)
        if np.count_nonzero(matrix) > np.count_nonzero(used["P2"]):
            raise refusal("glum with a matrix P2", "a penalty across coefficients is not covered")
    for name, values in used.items():
        if len(values) != p:
            why = "give glum one value for each coefficient"
            raise refusal(f"glum with a {name} for each column before encoding", why)
    first, *second = used.values()
    if second and not same(first, second[0]):
        why = "our penalty factors weigh the L1 and ridge terms alike"
        raise refusal("glum with P1 different from P2", why)
    return None if (first == 1).all() else first


def _limits(model: Any) -> dict[str, Any]:
    limits = {"lower": model.lower_bounds, "upper": model.upper_bounds}
    for (name, values), sign in zip(limits.items(), (1, -1), strict=True):
        if values is not None and (sign * np.asarray(values) > 0).any():
            raise refusal(f"glum with {name}_bounds that exclude 0", "limits must contain 0")
    return limits
