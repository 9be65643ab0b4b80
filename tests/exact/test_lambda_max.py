import pytest
from sympy import Rational as R
from sympy import log, oo

import glmkkt as gk
from glmkkt import exact

X = [[1, 0], [2, 0], [0, 1], [3, 1], [1, 1]]
EVENTS, COUNTS = [1, 0, 0, 1, 1], [1, 4, 0, 3, 2]


@pytest.mark.parametrize(
    ("family", "y", "options", "expected"),
    [
        ("binomial", EVENTS, {}, R(4, 25)),
        ("binomial", ["yes", "no", "no", "yes", "yes"], {"l1_ratio": 0.5}, R(8, 25)),
        ("binomial", EVENTS, {"fit_intercept": False}, R(3, 10)),
        ("binomial", EVENTS, {"offset": [0.7] * 5}, R(4, 25)),
        ("binomial", EVENTS, {"weights": [2, 1, 1, 1, 0]}, R(4, 25)),
        ("binomial", EVENTS, {"penalty_factor": [1, 0]}, R(1, 6)),
        ("binomial", EVENTS, {"upper": [0, 1]}, R(1, 25)),
        ("poisson", COUNTS, {}, R(6, 5)),
        ("poisson", COUNTS, {"fit_intercept": False}, R(13, 5)),
        ("poisson", COUNTS, {"offset": [0, 0, log(2), log(3), log(3)]}, R(1)),
        ("poisson", COUNTS, {"penalty_factor": [2, 0]}, R(7, 12)),
        ("gaussian", COUNTS, {"penalty_factor": [2, 0]}, R(7, 12)),
        ("gaussian", [2] * 5, {"l1_ratio": 0}, 0),
        ("gaussian", COUNTS, {"l1_ratio": 0}, oo),
    ],
)
def test_thresholds_worked_on_paper(family, y, options, expected):
    problem = gk.Problem(X, y, family=family, **options)
    assert exact.lambda_max(problem) == expected
    assert gk.lambda_max(problem) == pytest.approx(float(expected))


@pytest.mark.parametrize("family", ["binomial", "poisson"])
@pytest.mark.parametrize(
    "options",
    [
        {"offset": [0, 1, 0, 0, 0]},
        {"offset": [1] * 5, "fit_intercept": False},
        {"penalty_factor": [0, 1]},
        {"penalty_factor": [1, 0], "upper": 0.1},
    ],
)
def test_an_irrational_null_model_is_refused(family, options):
    with pytest.raises(ValueError, match="rational"):
        exact.lambda_max(gk.Problem(X, EVENTS, family=family, **options))


@pytest.mark.parametrize(
    ("family", "y", "factor"),
    [("binomial", [1] * 5, 1), ("poisson", [0] * 5, 1), ("binomial", [1, 0, 1, 1, 1], [1, 0])],
)
def test_a_null_model_that_does_not_exist(family, y, factor):
    with pytest.raises(gk.NoMinimizerError):
        exact.lambda_max(gk.Problem(X, y, family=family, penalty_factor=factor))
