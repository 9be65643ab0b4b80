"""A statsmodels model keeps its data: its weights and offset are read, and the rest compared."""

from __future__ import annotations

from typing import Any

import numpy as np

from glmkkt.model import inputs
from glmkkt.model.problem import Problem
from glmkkt.peers.matching import Columns, proportions, times
from glmkkt.peers.reading import identify
from glmkkt.peers.settings import Settings, same


def constant(model: Any) -> int | None:
    """The position of the constant column, if there is one."""
    found = np.flatnonzero((np.ptp(model.exog, axis=0) == 0) & (model.exog[0] != 0))
    return int(found[0]) if found.size else None


def match(result: Any, columns: Columns) -> Columns:
    """The caller's columns in the model's order, with its constant if they lack it."""
    model = result.model
    if hasattr(model, "formula") and hasattr(columns.X, "iloc") and columns.names:
        columns = _expand_formula(result, columns)
    p, j = model.exog.shape[1], constant(model)
    names = Columns.of(model.data.orig_exog).names if model.data.orig_exog.ndim == 2 else None
    if j is not None:
        name = model.exog_names[j]
        by_name = names and columns.names
        if name not in (columns.names or ()) if by_name else columns.X.shape[1] == p - 1:
            columns = columns.with_constant(min(j, columns.X.shape[1]), name, model.exog[0, j])
    return columns.matched(p, names)


def _expand_formula(result: Any, columns: Columns) -> Columns:
    """Let the result build its terms from a data frame, unless the frame has them already."""
    terms = result.model.exog_names
    if set(terms) - {"Intercept"} <= set(columns.X.columns):
        return columns
    try:
        return Columns(result._transform_predict_exog(columns.X)[0], terms)
    except Exception as error:  # each formula engine has errors of its own
        raise ValueError(f"X does not fit the formula {result.model.formula!r}: {error}") from None


def _weights(model: Any) -> Any:
    """The weights that the model was given, less the trials of a binomial response."""
    kind = identify(model)[1]
    if kind == "GLM":
        return model.freq_weights * model.var_weights
    return np.broadcast_to(model.weights if kind == "WLS" else 1.0, len(model.endog))


def _offset(model: Any) -> Any:
    """offset + log(exposure). Fitting a GLM can add the second into `model.offset` itself."""
    parts = [getattr(model, name, None) for name in ("offset", "exposure")]
    total = getattr(model, "_offset_exposure", sum(part for part in parts if part is not None))
    return np.broadcast_to(total, len(model.endog))


def rows(model: Any, family: str, n: int, y: Any, settings: Settings) -> dict[str, Any]:
    """y, weights and offset. The model's own weights and offset serve unless others are given."""
    y, trials = proportions(y, successes=0) if family == "binomial" else (y, None)
    weights, offset = _weights(model), _offset(model)
    if trials is None:
        weights = weights * getattr(model, "n_trials", 1)
    own = {"weights": weights if (weights != 1).any() else None}
    own["offset"] = offset if offset.any() else None
    if n != len(model.endog):
        why = f"the model's own are for {len(model.endog):,} rows, and X has {n:,}"
        settings.require({name: why for name, value in own.items() if value is not None})
    chosen = {name: settings.take(name, value) for name, value in own.items()}
    if (log_exposure := getattr(model, "exposure", None)) is not None and any(
        same(chosen["offset"], given)
        for given in (model.__dict__.get("offset"), offset - log_exposure)
    ):
        chosen["offset"] = offset
    return {"y": y, "weights": times(chosen["weights"], trials), "offset": chosen["offset"]}


def mismatch(model: Any, problem: Problem) -> list[str]:
    """A note, if the data to be checked are not the model's own."""
    if problem.n != len(model.endog):
        return [f"The model was fitted on {len(model.endog):,} rows, but X has {problem.n:,}."]
    weights, offset = (problem.given[name] for name in ("weights", "offset"))
    pairs = {
        "X": (inputs.as_array("X", problem.given["X"]), model.exog),
        "y": (problem.data("verify").y, model.endog),
        "weights": (
            1 if weights is None else weights,
            _weights(model) * getattr(model, "n_trials", 1),
        ),
        "offset": (0 if offset is None else offset, _offset(model)),
    }
    return [
        f"{name} is not what the model holds, so these are not the data that were fitted."
        for name, pair in pairs.items()
        if not same(*pair)
    ][:1]
