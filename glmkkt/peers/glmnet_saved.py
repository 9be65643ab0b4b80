"""The numbers that a saved glmnet or cv.glmnet fit holds."""

from __future__ import annotations

import os
from dataclasses import dataclass
from typing import Any

import numpy as np

from glmkkt.display.summary import num
from glmkkt.model import inputs
from glmkkt.model.arrays import Floats
from glmkkt.model.problem import Problem
from glmkkt.peers.matching import Columns
from glmkkt.peers.rds import Record, read_rds
from glmkkt.peers.reading import refusal

OTHER_MODELS = {"multnet": "multinomial (multiclass)", "mrelnet": "mgaussian", "coxnet": "cox"}
CONSTANT = "(Intercept)"
"""The column of ones that R's model.matrix puts first."""


@dataclass(frozen=True, eq=False)
class SavedPath:
    """A glmnet path, in glmnet's own units."""

    fit: Record
    lambdas: Floats
    coefs: Any
    """Sparse, with one column per lambda."""
    intercepts: Floats
    names: list[str]
    rows: int
    null_deviance: float
    deviance_ratios: Floats
    choices: dict[str, float]
    """lambda.min and lambda.1se, after cv.glmnet."""
    notes: tuple[str, ...]

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> SavedPath:
        """Read the file, or say what it holds instead."""
        outer = read_rds(path)
        classes = getattr(outer, "classes", ())
        fit = outer.get("glmnet.fit") if "cv.glmnet" in classes else outer
        if "glmnet" not in getattr(fit, "classes", ()):
            held = f"an R object of class {classes[0]}" if classes else "no fitted model"
            raise ValueError(f"{path} holds {held}, but it must hold a glmnet or cv.glmnet fit.")
        for name in set(fit.classes) & set(OTHER_MODELS):
            why = "only gaussian, binomial and poisson are covered"
            raise refusal(f"a glmnet fit of the family {OTHER_MODELS[name]}", why)
        try:
            saved = cls._of(fit, outer)
        except (LookupError, TypeError, ValueError, AttributeError) as error:
            raise ValueError(f"{path} is a damaged glmnet fit: {error!r}.") from None
        if np.isinf(saved.lambdas[0]):
            raise ValueError(
                f"{path} holds no solution: glmnet gave up at its first lambda (jerr = "
                f"{fit['jerr'][0]}). Refit with a larger maxit or pmax."
            )
        return saved

    @classmethod
    def _of(cls, fit: Record, outer: Record) -> SavedPath:
        import scipy.sparse

        beta, lambdas = fit["beta"], fit["lambda"].astype(float)
        coefs = scipy.sparse.csc_array((beta["x"], beta["i"], beta["p"]), tuple(beta["Dim"]))
        coefs.check_format()
        intercepts, ratios = fit["a0"].ravel()[: len(lambdas)], fit["dev.ratio"]
        names, sizes = beta["Dimnames"]["0"], {len(lambdas), len(intercepts), len(ratios)}
        if sizes != {coefs.shape[1]} or len(names) != coefs.shape[0] or "offset" not in fit:
            raise ValueError("its parts do not fit together")
        if not (np.isfinite(np.r_[coefs.data, intercepts]).all() and (lambdas >= 0).all()):
            raise ValueError("beta, a0 or lambda holds an impossible number")
        choices = {
            key: float(outer[key][0]) for key in ("lambda.min", "lambda.1se") if key in outer
        }
        chosen = " and ".join(f"{key} = {num(value)}" for key, value in choices.items())
        notes = [f"cv.glmnet chose {chosen}."] if choices else []
        if code := int(fit["jerr"][0]):
            limit = "maxit" if code > -10_000 else "pmax" if code > -20_000 else "saturation"
            notes.append(f"glmnet cut the path short at {limit} (jerr = {code}).")
        if "relaxed" in fit.classes:
            notes.append("The penalized path is checked, and not its relaxed refits.")
        rows, null = int(fit["nobs"][0]), float(fit["nulldev"][0])
        return cls(
            fit, lambdas, coefs, intercepts, list(names), rows, null, ratios, choices, tuple(notes)
        )

    @property
    def by_name(self) -> bool:
        """Whether the family was given as text, which takes glmnet's compiled route."""
        return "glmnetfit" not in self.fit.classes

    def point(self, k: int) -> Floats:
        """The slopes at the k-th lambda."""
        return self.coefs[:, [k]].toarray()[:, 0]

    def response_scale(self, problem: Problem) -> float:
        """What glmnet divides y by before it solves: its spread, for "gaussian" alone."""
        scales = self.by_name and problem.family.name == "gaussian"
        return float(np.sqrt(2 * problem.null_loss)) or 1.0 if scales else 1.0

    def selected(self, s: Any) -> Floats:
        """The values that `s` stands for in `coef(fit, s=)`."""
        if isinstance(s, str) and s in self.choices:
            s = self.choices[s]
        values = inputs.vector("lam", s, None, "strength")
        inputs.require("lam", values, values >= 0, "it must be at least 0")
        return values

    def match(self, columns: Columns) -> Columns:
        """The caller's columns in the fit's order. V1, V2, ... is what glmnet calls no names."""
        p = len(self.names)
        made_up = self.names == [f"V{j + 1}" for j in range(p)]
        if made_up and not set(self.names) <= set(columns.names or ()):
            return columns.matched(p, None)
        absent = CONSTANT not in columns.names if columns.names else columns.X.shape[1] == p - 1
        if self.names[0] == CONSTANT and absent:
            columns = columns.with_constant(0, CONSTANT)
        return columns.matched(p, self.names)
