"""What glmnet minimizes, given the arguments that it was called with."""

from __future__ import annotations

from typing import Any

import numpy as np

from glmkkt.display.summary import listed, num
from glmkkt.model import inputs
from glmkkt.model.arrays import Floats, Mask
from glmkkt.model.problem import Problem
from glmkkt.peers.glmnet_saved import SavedPath
from glmkkt.peers.matching import Columns, events, proportions, times, worth_naming


def glmnet_problem(
    saved: SavedPath, family: str, given: dict[str, Any], columns: Columns, y: Any
) -> tuple[Problem, float, list[str]]:
    """The problem, our lam per unit of glmnet's lambda, and notes on what glmnet changed."""
    rows = {"y": y, "weights": given["weights"], "offset": given["offset"]}
    classes = None
    if family == "binomial":
        rows, classes = _binomial(saved, **rows)
    plain = Problem(
        columns.X,
        family=family,
        fit_intercept=given["fit_intercept"],
        standardize=given["standardize"],
        names=columns.names,
        **rows,
    )
    penalty, notes = _per_column(saved, plain, given)

    # Dividing y by its spread rescales the L1 term with the loss, but not the ridge term.
    alpha = float(np.clip(inputs.number("l1_ratio", given["l1_ratio"]), 0, 1))
    scale = saved.response_scale(plain)
    unit = alpha + (1 - alpha) / scale
    if scale != 1 and alpha < 1:
        notes.append(
            f"glmnet divides its ridge strength by sd(y) = {num(scale)}, so its alpha = "
            f"{num(alpha)} is l1_ratio = {num(alpha / unit)}, and lam is {num(unit)} lambda."
        )
    problem = plain.replace(l1_ratio=alpha / unit, **penalty)
    problem.classes = worth_naming(classes)
    return problem, unit, notes


def _binomial(saved: SavedPath, y: Any, weights: Any, offset: Any) -> tuple[dict[str, Any], Any]:
    """The second level, or column, is the event. A family object takes the first column."""
    if np.ndim(offset) == 2 and np.shape(offset)[1] == 2:
        offset = np.asarray(offset)[:, 0]
    labels, cells = saved.fit.get("classnames"), inputs.as_array("y", y)
    shares = cells.dtype.kind == "f" and ((cells > 0) & (cells < 1)).any()
    if labels and cells.size == len(cells) and not shares:
        return {"y": events(y, labels), "weights": weights, "offset": offset}, tuple(labels)
    y, trials = proportions(y, successes=1 if saved.by_name else 0)
    return {"y": y, "weights": times(weights, trials), "offset": offset}, None


def _per_column(
    saved: SavedPath, plain: Problem, given: dict[str, Any]
) -> tuple[dict[str, Any], list[str]]:
    """Penalty factors rescaled to average 1, and limits of 0 on the columns that are left out."""
    factors = _spread("penalty_factor", given["penalty_factor"], 1.0, plain)
    inputs.require("penalty_factor", factors, ~np.isnan(factors), "it must be a number")
    excluded = (factors == np.inf) | _excluded(given["exclude"], plain.p)
    # Only the compiled route on a sparse x keeps a constant column, and then it shows.
    constant = (plain.data("verify").design.sd == 0) & (abs(saved.coefs).sum(axis=1) == 0)
    reset = excluded if saved.by_name else excluded | constant
    factors = np.where(reset, 1.0, np.maximum(factors, 0))
    if not factors.any():
        raise ValueError("penalty_factor is 0 for every column, which glmnet does not allow.")

    changes, notes = {}, []
    if np.ptp(factors):
        changes["penalty_factor"] = factors / factors.mean()
        notes.append("glmnet rescales the penalty factors to average 1.")
    dropped = excluded | constant
    for name, default in [("lower", -np.inf), ("upper", np.inf)]:
        if given[name] is not None or dropped.any():
            changes[name] = np.where(dropped, 0.0, _spread(name, given[name], default, plain))
    if dropped.any():
        names = listed([repr(plain.name(j)) for j in np.flatnonzero(dropped).tolist()])
        notes.append(f"glmnet holds excluded and constant columns at 0: {names}.")
    return changes, notes


def _spread(name: str, value: Any, default: float, problem: Problem) -> Floats:
    """One value per column."""
    value = inputs.by_name(name, default if value is None else value, problem.names)
    values = inputs.real_array(name, value).astype(float)
    if values.size == 1:
        return np.full(problem.p, values.item())
    return inputs.flat(name, values, problem.p, "column")


def _excluded(exclude: Any, p: int) -> Mask:
    numbers = inputs.vector("exclude", [] if exclude is None else exclude, None, "column")
    every = np.arange(1, p + 1)
    inputs.require("exclude", numbers, np.isin(numbers, every), f"columns count from 1 to {p}")
    return np.isin(every, numbers)
