"""The chapter "Lasso Optimality Conditions"."""

import numpy as np
import pytest
from sympy import Rational as R

import glmkkt as gk
from glmkkt import exact
from tests.course.both import CORRELATED, check, q, sample, solve

ONE_ACTIVE = gk.Problem.from_gram(CORRELATED, [1.2, 0.6])
BOUNDARY = gk.Problem.from_gram(CORRELATED, [0.7, 0.55])
OPPOSITE = gk.Problem.from_gram([[1, 0.3], [0.3, 1]], [-0.57, 0.70])


@pytest.mark.parametrize(
    ("problem", "lam", "coef", "Gb", "C"),
    [
        pytest.param(ONE_ACTIVE, 0.4, "0.8, 0", "0.8, 0.4", "0.4, 0.2", id="one active"),
        pytest.param(BOUNDARY, 0.4, "0.3, 0", "0.3, 0.15", "0.4, 0.4", id="zero at the boundary"),
        pytest.param(OPPOSITE, 0.25, "-0.5, 0.6", "-0.32, 0.45", "-0.25, 0.25", id="both signs"),
    ],
)
def test_worked_example(problem, lam, coef, Gb, C):
    report = check(problem, lam, q(coef))
    assert report.optimal
    assert (report.Gb, report.correlations) == (q(Gb), q(C))
    assert solve(problem, lam) == q(coef)


def test_the_boundary_example_sits_on_a_knot():
    assert exact.path(BOUNDARY).knots == q("0.7, 0.4")
    assert gk.check(BOUNDARY, 0.4, [0.3, 0]).boundary.tolist() == [1]


def test_sufficient_statistics_give_the_mean_products_with_the_residuals():
    X, y, b = np.array([[1, 2], [-1, 0], [0, -2]]), np.array([3, -1, -2]), q("0.5, 0.25")
    summaries = gk.Problem.from_gram(X.T @ X * R(1, 3), X.T @ y * R(1, 3))
    expected = list(X.T @ (y - X @ b) / 3)
    assert check(gk.Problem(X, y), 1, b).correlations == expected
    assert check(summaries, 1, b).correlations == expected


def test_the_intercept_needs_residuals_that_sum_to_zero():
    problem = gk.Problem([[-1], [0], [1]], [1, 2, 6])
    assert check(problem, 1, [1], 3)
    assert check(problem, 1, [1], 0).mean_residual == 3


def test_a_small_step_changes_the_loss_as_the_proof_says():
    t, start = R(1, 10), check(ONE_ACTIVE, 0, q("0.3, 0.1"))
    change = check(ONE_ACTIVE, 0, q("0.4, 0.1")).objective - start.objective
    assert change == -t * start.correlations[0] + t**2 / 2


def test_redundant_predictors_allow_many_minimizers():
    twins = gk.Problem.from_gram([[1, 1], [1, 1]], [2, 2])
    assert check(twins, 1, [1, 0]) and check(twins, 1, [0.25, 0.75])
    assert exact.prove(twins, 1, [1, 0]).unique is False


def test_lam_is_in_point_hours_and_the_slope_in_points_per_hour():
    hours, points = np.array([[1], [2], [3]]), np.array([1, 2, 6])
    assert solve(gk.Problem(hours, points), 1) == [1]
    in_minutes_and_tenths = gk.Problem(60 * hours, 10 * points)
    assert solve(in_minutes_and_tenths, 600) == [R(10, 60)]
    assert check(in_minutes_and_tenths, 600, [R(10, 60)]).correlations == [600]


class TestCheckYourUnderstanding:
    def test_a_positive_coefficient_needs_a_correlation_of_lam(self):
        assert check(ONE_ACTIVE, 0.3, [1, 0]).allowed[0] == tuple(q("0.3, 0.3"))

    def test_a_zero_may_have_a_correlation_of_minus_lam(self):
        assert check(gk.Problem.from_gram([[1]], [-0.3]), 0.3, [0])

    def test_a_correlation_of_0_12_does_not_support_a_coefficient_at_0_2(self):
        report = check(gk.Problem.from_gram([[1]], [0.52]), 0.2, [0.4])
        assert not report
        assert (report.correlations, report.violations) == (q("0.12"), q("0.08"))


class TestCommonMistakes:
    def test_using_equality_for_a_zero_coefficient(self):
        demands_equality = np.linalg.solve(np.array(CORRELATED), [1.2 - 0.4, 0.6 - 0.4])
        assert check(ONE_ACTIVE, 0.4, demands_equality).failing[-1] == 1
        assert check(ONE_ACTIVE, 0.4, [0.8, 0]).violations == [0, 0]

    def test_ignoring_the_sign(self):
        all_positive = q("-191/182, 696/910")  # solves C = (+lam, +lam)
        report = check(OPPOSITE, 0.25, all_positive)
        assert report.correlations == q("0.25, 0.25")
        assert report.violations == q("0.5, 0")

    def test_using_the_correlations_from_before_the_fit(self):
        stale = gk.soft_threshold([1.2, 0.6], 0.4).round(12)
        assert check(ONE_ACTIVE, 0.4, stale).violations == q("0.1, 0.4")

    @pytest.mark.parametrize("factor", [R(1, 2), R(1, 40)], ids=["RSS/n", "RSS/2"])
    def test_mixing_objective_conventions(self, factor):
        problem = sample()
        coef = exact.solve(problem, factor)
        assert not check(problem, 1, coef)
        audit = gk.explain(problem, 1, coef)
        assert audit.causes == {"lambda"}
        assert np.isclose(audit.implied_lam, float(factor))
