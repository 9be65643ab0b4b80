"""Rungs 22 to 24: choosing lam, auditing other people's fits, and testing a solver."""

from __future__ import annotations

import numpy as np

from glmkkt.model.arrays import Floats
from glmkkt.teaching import mistakes as m
from glmkkt.teaching.exercise import Exercise
from glmkkt.teaching.judges import function, question
from glmkkt.teaching.ladder.cases import regressions, table
from glmkkt.teaching.ladder.counterexamples import defeats_screening, example


def _rss(X: Floats, y: Floats, coefs: Floats) -> Floats:
    return ((y[:, None] - X @ coefs) ** 2).sum(axis=0)


def _by_size(coefs: Floats, explained: Floats, most: int) -> int:
    return int(np.where(np.count_nonzero(coefs, axis=0) <= most, explained, -1).argmax())


def _before_first_too_large(coefs: Floats, explained: Floats, most: int) -> int:
    return int(np.logical_and.accumulate(np.count_nonzero(coefs, axis=0) <= most).sum()) - 1


GROWING = [[0, 1, 2], [0, 0, -1]]
LEAVING = [[0, 0, 1, 2, 3], [0, 0, 1, 2, 3], [0, 1, 1, 0, -1]]

CHOOSE_LAMBDA = Exercise(
    "22_choose_lambda",
    "implement",
    [
        function(
            "deviance_explained",
            lambda y, fitted: 1 - np.mean((y - fitted) ** 2) / y.var(),
            table(
                "y, fitted",
                ([-2, 2], [-1, 1]),
                ([1, 5], [3, 3]),
                *((y, X @ b) for X, y, b in regressions()),
            ),
            {m.NO_INTERCEPT_FIT: lambda y, fitted: 1 - np.sum((y - fitted) ** 2) / (y @ y)},
        ),
        function(
            "choose_by_size",
            _by_size,
            table(
                "coefs, explained, most",
                *((GROWING, [0, 0.5, 0.75], most) for most in (1, 2, 0)),
                *((LEAVING, [0, 0.25, 0.5, 0.75, 0.9], most) for most in (1, 2, 3)),
            ),
            {
                m.STRICT_SIZE: lambda coefs, explained, most: _by_size(coefs, explained, most - 1),
                m.UNBROKEN_SIZES: _before_first_too_large,
            },
        ),
        function(
            "choose_by_validation",
            lambda coefs, X, y, X_new, y_new: _rss(X_new, y_new, coefs).argmin(),
            table(
                "coefs, X_train, y_train, X_valid, y_valid",
                ([[0, 1, 2]], [[1]], [3], [[1]], [1]),
                ([[0, 1, 2]], [[1]], [3], [[1], [1]], [0, 0]),
                ([[0, 1, 2]], [[1]], [3], [[1], [1], [1]], [0, 0, 6]),
                (GROWING, [[1, 0], [0, 1]], [3, -2], [[1, 1], [1, -1], [2, 0]], [1, 1, 3]),
            ),
            {m.TRAINING_ERROR: lambda coefs, X, y, *_: _rss(X, y, coefs).argmin()},
        ),
    ],
    [
        "For least squares the deviance is the RSS, and the null model predicts mean(y).",
        "np.count_nonzero(coefs, axis=0) gives every fit's size.",
        "X_valid @ coefs has one column of predictions for each fit.",
    ],
)

AUDIT_FOUR_FITS = Exercise(
    "23_audit_four_fits",
    "judge",
    [
        question("optimal", "C", {m.MIXING_CONVENTIONS: "A"}),
        question("lam_of_a", 0.25, {m.MIXING_CONVENTIONS: (1, 4)}),
        question("standardized", "B"),
        question("refitted", "D"),
        question("a_must_have_a_bug", False, {m.MIXING_CONVENTIONS: True}),
    ],
    [
        "Find C for each fit, by hand or with gk.check(gk.Problem(X, y), 1, coef, 1).",
        "If every active |C[j]| is the same number, the fit is optimal at that lam.",
        "Standardizing makes each threshold lam times its column's standard deviation. Least "
        "squares makes C zero.",
    ],
)

BREAK_A_SOLVER = Exercise(
    "24_break_a_solver",
    "counterexample",
    [example("G, a, lam", defeats_screening)],
    [
        "The solver looks at C[j] only at b = 0. What can change it afterwards?",
        "Two correlated predictors are enough. Set a[1] = 0, and find C[1] once b[0] is fitted.",
    ],
)

EXERCISES = (CHOOSE_LAMBDA, AUDIT_FOUR_FITS, BREAK_A_SOLVER)
