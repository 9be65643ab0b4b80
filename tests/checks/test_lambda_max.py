import numpy as np
import pytest
import statsmodels.api as sm

import glmkkt as gk
from tests.checks.cases import FAMILIES, sample, weighted_sd

X2, Y2 = [[1, 1], [1, -1], [-1, 1], [-1, -1]], [-2, -4, 4, 2]  # C = (-3, 1) at zero


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, 3),
        ({"l1_ratio": 0.25}, 12),
        ({"l1_ratio": 1e-6}, 3e6),
        ({"l1_ratio": 0}, np.inf),
        ({"lower": 0}, 1),
        ({"upper": 0}, 3),
        ({"penalty_factor": [6, 0.5]}, 2),
        ({"penalty_factor": [0, 1]}, 1),
        ({"penalty_factor": 0}, 0),
        ({"lower": 0, "upper": [1, 0]}, 0),
        ({"offset": Y2}, 0),
    ],
)
def test_by_hand(settings, expected):
    assert gk.lambda_max(gk.Problem(X2, Y2, **settings)) == pytest.approx(expected)


@pytest.mark.parametrize("family", FAMILIES)
def test_the_null_model_is_fitted_first(family):
    X, y = sample(family)
    w, offset, factor = np.arange(1, 41), np.sin(np.arange(40)), np.array([0, 2, 0, 1, 1, 3])
    kind = getattr(sm.families, family.title())()
    null = sm.GLM(y, sm.add_constant(X[:, [0, 2]]), kind, offset=offset, var_weights=w)
    C = w * (y - null.fit(tol=1e-13).mu) @ X / w.sum()
    expected = max((abs(C) / weighted_sd(X, w))[factor > 0] / factor[factor > 0]) / 0.5
    settings = {"weights": w, "offset": offset, "penalty_factor": factor, "standardize": True}
    problem = gk.Problem(X, y, family=family, l1_ratio=0.5, **settings)
    assert gk.lambda_max(problem) == pytest.approx(expected, rel=1e-8)


def test_an_unpenalized_column_keeps_to_its_limit_in_the_null_model():
    X, y = [[1, 1], [0, 1]], [4, 0]
    problem = gk.Problem(X, y, fit_intercept=False, penalty_factor=[0, 1], upper=[1, np.inf])
    assert gk.lambda_max(problem) == pytest.approx(1.5)


@pytest.mark.parametrize("family", FAMILIES)
def test_nothing_enters_when_y_or_every_column_is_constant(family):
    X, y = sample(family)
    for data in [(X, np.full(40, 0.1)), (np.full((40, 2), 0.1), y)]:
        problem = gk.Problem(*data, family=family, standardize=True)
        assert gk.lambda_max(problem) == 0
        assert not gk.solve_path(problem).coefs.any()


@pytest.mark.parametrize(("p", "ratio"), [(6, 1e-4), (40, 1e-4), (41, 1e-2)])
def test_the_grid_is_log_spaced_from_the_threshold(p, ratio):
    problem = gk.Problem(*sample(p=p))
    expected = gk.lambda_max(problem) * np.geomspace(1, ratio, 100)
    np.testing.assert_allclose(gk.lambda_sequence(problem), expected, rtol=1e-12)


@pytest.mark.parametrize("l1_ratio", [0, 1e-5, 1e-3])
def test_the_top_of_the_grid_floors_the_mix(l1_ratio):
    grid = gk.lambda_sequence(gk.Problem(X2, Y2, l1_ratio=l1_ratio), 3, 0.01)
    np.testing.assert_allclose(grid, [3000, 300, 30])


@pytest.mark.parametrize("family", FAMILIES)
def test_moving_an_unpenalized_column_far_from_zero_changes_nothing(family):
    X, y = sample(family, p=3)
    # The null slopes are near 1e5, so storing them as floats moves C by about 1e-10.
    X = (X[:, :1] + 1e-5 * X * [0, 1, 1e2] + 1e6) - 1e6
    near, far = (
        gk.lambda_max(
            gk.Problem(X + shift * np.eye(3)[1], y, family=family, penalty_factor=[0, 0, 1])
        )
        for shift in (0, 1e6)
    )
    assert far == pytest.approx(near, rel=0, abs=1e-9)
