"""The call that a glmnet fit stores, which is its only record of the objective."""

from __future__ import annotations

from typing import Any

import numpy as np

from glmkkt.peers.rds import Code, Record
from glmkkt.peers.reading import refusal
from glmkkt.peers.settings import Settings

OBJECTIVE = {
    "alpha": ("l1_ratio", 1.0),
    "standardize": ("standardize", True),
    "intercept": ("fit_intercept", True),
    "weights": ("weights", None),
    "offset": ("offset", None),
    "penalty.factor": ("penalty_factor", 1.0),
    "exclude": ("exclude", None),
    "lower.limits": ("lower", None),
    "upper.limits": ("upper", None),
}
"""For each of glmnet's arguments that shape the objective: our name for it, and its default."""
OTHERS = (
    *("x", "y", "family", "lambda", "nlambda", "lambda.min.ratio", "control", "thresh", "maxit"),
    *("dfmax", "pmax", "type.gaussian", "type.logistic", "type.multinomial", "cox.ties"),
    *("standardize.response", "trace.it", "relax", "gamma", "path", "maxp", "type.measure"),
    *("nfolds", "foldid", "alignment", "grouped", "keep", "parallel"),
)
CONSTANTS = {"T": True, "F": False}
CLASSES = {"elnet": "gaussian", "lognet": "binomial", "fishnet": "poisson"}
NOT_COVERED = ("Gamma", "inverse.gaussian", "quasi", "negative.binomial", "tweedie")
LINKS = {
    "gaussian": ("gaussian", "identity"),
    "binomial": ("binomial", "logit"),
    "quasibinomial": ("binomial", "logit"),
    "poisson": ("poisson", "log"),
    "quasipoisson": ("poisson", "log"),
}


def literal(value: Any) -> Any:
    """The constant that a value spells, such as `F`, `-1` or `c(0, Inf)`; otherwise the `Code`."""
    if not isinstance(value, Code):
        return value
    if value.arguments is None:
        return np.array([CONSTANTS[value.name]]) if value.name in CONSTANTS else value
    parts = [literal(part) for _, part in value.arguments]
    if parts and all(isinstance(part, np.ndarray) for part in parts):
        if value.name == "c":
            return np.concatenate(parts)
        if value.name == "-" and len(parts) == 1:
            return -parts[0].astype(float)
    return value


def arguments(fit: Record) -> dict[str, Any]:
    """The call's arguments, with names completed as R does. cv.glmnet stores `alp = 0.5`."""
    call, found = fit.get("call"), {}
    for name, value in (call.arguments or ()) if isinstance(call, Code) else ():
        longer = [full for full in (*OBJECTIVE, *OTHERS) if full.startswith(name)]
        if name not in longer:
            longer = [full for full in longer if full not in found and full != "lambda"]
        found[longer[0] if len(longer) == 1 else name] = literal(value)
    return found


def ignored(call: dict[str, Any]) -> list[str]:
    """A note on each argument that glmnet does not have: it swallows them without a word."""
    return [
        f"glmnet has no argument {name!r}, and ignored it."
        for name in call
        if name not in OBJECTIVE and name not in OTHERS
    ]


def objective(fit: Record, call: dict[str, Any], settings: Settings) -> dict[str, Any]:
    """The values that glmnet was given, under our names: from the call, or else the caller."""
    recorded = {name: call.get(name) for name in OBJECTIVE}
    unknown = {
        OBJECTIVE[name][0]: f"the call has {name} = {value}, whose value was not saved"
        for name, value in recorded.items()
        if isinstance(value, Code)
    }
    optional = []
    if "x" not in call:
        for name in ("alpha", "standardize", "intercept"):
            unknown[OBJECTIVE[name][0]] = f"the call, which held {name}, was removed from the fit"
        optional = ["weights", "penalty_factor", "exclude", "lower", "upper"]
    if not fit["offset"][0]:
        unknown.pop("offset", None)
        recorded["offset"] = None
    elif recorded["offset"] is None:
        unknown["offset"] = "the fit had one"
    if "exclude" in unknown:
        unknown["exclude"] += " (count the columns from 1, as R does)"
    settings.require(unknown)

    values = {}
    for name, (ours, default) in OBJECTIVE.items():
        value = recorded[name]
        if ours in unknown or ours in optional:
            values[ours] = settings.take(ours, default)
        elif value is not None or default is not None:
            values[ours] = settings.agree(
                ours, default if value is None else _plain(value, default)
            )
        else:
            values[ours] = None
    return values


def _plain(value: Any, default: Any) -> Any:
    """R has no scalars, and takes 0 and 1 for FALSE and TRUE."""
    if np.size(value) != 1:
        return value
    return bool(value[0]) if isinstance(default, bool) else value[0]


def family(fit: Record, call: dict[str, Any], settings: Settings) -> str:
    """The family: from the class if it was given by name, and from the call if as an object."""
    for name in fit.classes:
        if name in CLASSES:
            return CLASSES[name]
    given = call.get("family", Code("something"))
    if isinstance(given, Code) and given.name in LINKS:
        ours, canonical = LINKS[given.name]
        link = given.arguments[0][1] if given.arguments else [canonical]
        if isinstance(link, list) or str(link) in ("logit", "probit", "cloglog", "log", "identity"):
            if (link := link[0] if isinstance(link, list) else str(link)) != canonical:
                raise refusal(
                    f"a glmnet fit of {given.name} with the {link} link",
                    f"only the {canonical} link is covered",
                )
            return ours
    elif str(given).removesuffix("(...)") in NOT_COVERED:
        raise refusal(f"a glmnet fit of {given}", "only gaussian, binomial and poisson are covered")
    why = f"the call has family = {given}. Only gaussian, binomial and poisson with their usual "
    settings.require({"family": why + "links are covered"})
    return settings.take("family")
