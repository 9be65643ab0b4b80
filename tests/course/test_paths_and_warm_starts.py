"""The chapter "Regularization Paths and Warm Starts"."""

import numpy as np
import pytest
import sympy
from sympy import Rational as R
from sympy import sqrt

import glmkkt as gk
from glmkkt import exact
from tests.course.both import CORRELATED, check, close, lambda_max, q, sample, solve

ORTHOGONAL = gk.Problem.from_gram([[1, 0], [0, 1]], [3, 1.2])
ELASTIC = gk.Problem.from_gram(CORRELATED, [1.25, 0.8], l1_ratio=0.5)
LOGISTIC = gk.Problem([[1, 0], [0, 1], [1, 0], [0, 1], [0, 0]], [1, 0, 1, 0, 0], family="binomial")


def to_four_places(value):
    return sympy.floor(value * 10**4 + R(1, 2)) / 10**4


class TestOrthogonalPath:
    @pytest.mark.parametrize(
        ("lam", "coef"),
        [
            (4, "0, 0"),
            (3, "0, 0"),
            (2, "1, 0"),
            (1.2, "1.8, 0"),
            (1, "2, 0.2"),
            (0.9, "2.1, 0.3"),
            (0.5, "2.5, 0.7"),
        ],
    )
    def test_each_fit(self, lam, coef):
        assert solve(ORTHOGONAL, lam) == q(coef)
        assert gk.soft_threshold(q("3, 1.2"), R(str(lam))).tolist() == q(coef)
        close(gk.solve_path(ORTHOGONAL, [lam]).coefs[:, 0], q(coef))

    def test_the_formulas(self):
        path = exact.path(ORTHOGONAL)
        lam = path.symbol
        assert path.knots == q("3, 1.2")
        assert [piece.coef for piece in path.pieces] == [
            [0, 0],
            [3 - lam, 0],
            [3 - lam, R("1.2") - lam],
        ]
        assert lambda_max(ORTHOGONAL) == 3

    def test_the_summed_loss_on_data_with_those_cross_products(self):
        problem = gk.Problem(
            [[0.6, 0.8], [0.8, -0.6], [0, 0]], [2.76, 1.68, 7], fit_intercept=False
        )
        assert solve(problem, gk.lam_from_summed_loss(R(1), n=3)) == q("2, 0.2")


class TestLogisticThreshold:
    null = np.log(0.4 / 0.6)

    def test_the_threshold(self):
        assert lambda_max(LOGISTIC) == R("0.24") == R(6, 25)

    def test_the_scores(self):
        # Least squares has the same null fit, 0.4, so the same residuals.
        report = check(LOGISTIC.replace(family="gaussian"), 0.24, [0, 0])
        assert report.intercept == R("0.4")
        assert [5 * C for C in report.correlations] == q("1.2, -0.8")
        assert [-C for C in report.correlations] == q("-0.24, 0.16")
        assert lambda_max(LOGISTIC.replace(upper=0)) == R("0.16")
        close(gk.check(LOGISTIC, 0.24, [0, 0], self.null).correlations, q("0.24, -0.16"))
        close(gk.solve(LOGISTIC, 0.24).predict([[0, 0]]), [0.4])

    @pytest.mark.parametrize("lam", [0.24, 0.3, 1000])
    def test_the_null_fit_is_optimal_from_the_threshold_up(self, lam):
        assert gk.check(LOGISTIC, lam, [0, 0], self.null)

    def test_at_0_2_the_first_score_is_too_large(self):
        report = gk.check(LOGISTIC, 0.2, [0, 0], self.null)
        assert report.failing.tolist() == [0]
        close(report.violations, q("0.04, 0"))

    def test_the_data_are_separable_so_there_is_no_fit_at_zero(self):
        with pytest.warns(gk.ConvergenceWarning):
            assert gk.solve(LOGISTIC, 0).stop_reason == "no_minimizer"
        assert not gk.check(LOGISTIC, 0, [80, 0], -40)

    def test_the_threshold_is_divided_by_the_mix_and_ridge_has_none(self):
        assert lambda_max(LOGISTIC.replace(l1_ratio=0.5)) == R("0.48")
        assert lambda_max(LOGISTIC.replace(l1_ratio=0)) == sympy.oo


class TestWarmStart:
    report = gk.check_warm_start(ORTHOGONAL, 1, [2, 0.2], 0.9, [2.1, 0.3])

    def test_the_distance_meets_the_bound_with_equality(self):
        step = sympy.Matrix(solve(ORTHOGONAL, 0.9)) - sympy.Matrix(solve(ORTHOGONAL, 1))
        assert list(step) == q("0.1, 0.1")
        assert step.norm() == sqrt(R("0.02")) == (1 - R("0.9")) * sqrt(2)
        assert to_four_places(step.norm()) == R("0.1414")
        assert self.report.holds
        close([self.report.distance, self.report.bound, self.report.mu], [*[step.norm()] * 2, 1])

    def test_the_residual_at_the_warm_start(self):
        warm = check(ORTHOGONAL, 0.9, [2, 0.2])
        assert [R("0.9") - C for C in warm.correlations] == q("-0.1, -0.1")
        norm = sympy.Matrix(warm.violations).norm()
        assert to_four_places(norm) == R("0.1414")
        close([self.report.warm_residual, self.report.warm_norm], [warm.residual, norm])

    def test_the_residual_at_a_cold_start(self):
        assert check(ORTHOGONAL, 0.9, [0, 0]).violations == q("2.1, 0.3")
        close([self.report.cold_residual, self.report.cold_norm], [2.1, sqrt(R("4.5"))])

    def test_the_elastic_net_bound(self):
        b, next_b = solve(ELASTIC, 1), solve(ELASTIC, 0.5)
        mu = half = R(1, 2)
        bound = half * (half * sqrt(2) + half * sympy.Matrix(b).norm()) / (mu + half * half)
        assert (sympy.Matrix(b) - sympy.Matrix(next_b)).norm() < bound
        report = gk.check_warm_start(ELASTIC, 1, b, 0.5, next_b)
        assert report.holds
        close([report.mu, report.bound], [mu, bound])

    def test_the_lasso_bound_needs_strong_convexity(self):
        twins = gk.Problem.from_gram([[1, 1], [1, 1]], [2, 2])
        assert check(twins, 1, [1, 0]) and check(twins, 0.99, [0, 1.01])
        assert gk.check_warm_start(twins, 1, [1, 0], 0.99, [0, 1.01]).holds is None


class TestCorrelatedElasticNet:
    G = sympy.Matrix([q("1, 0.5"), q("0.5, 1")])

    @pytest.mark.parametrize(
        ("lam", "diagonal", "right", "determinant", "coef"),
        [
            ("0.5", "1.25", "1, 0.55", "1.3125", "26/35, 1/7"),
            ("1", "1.5", "0.75, 0.3", "2", "0.4875, 0.0375"),
        ],
    )
    def test_both_positive(self, lam, diagonal, right, determinant, coef):
        b, system = solve(ELASTIC, R(lam)), self.G + R(lam) / 2 * sympy.eye(2)
        assert b == q(coef)
        assert (system[0, 0], system.det()) == (R(diagonal), R(determinant))
        assert (
            list(system * sympy.Matrix(b)) == q(right) == [c - R(lam) / 2 for c in q("1.25, 0.8")]
        )

    def test_the_quoted_decimals(self):
        b = solve(ELASTIC, 0.5)
        assert [value * R("1.3125") for value in b] == q("0.975, 0.1875")
        assert list(map(to_four_places, b)) == q("0.7429, 0.1429")
        assert exact.prove(ELASTIC, 0.5, [0.7429, 0.1429]).coef == b

    def test_the_second_is_zero_at_1_5(self):
        assert solve(ELASTIC, 1.5) == q("2/7, 0") == [(R("1.25") - R("0.75")) / R("1.75"), 0]
        report = check(ELASTIC, 1.5, q("2/7, 0"))
        assert report.correlations[1] == R("0.8") - R(1, 7)
        assert to_four_places(report.correlations[1]) == R("0.6571")
        assert report.allowed[1] == tuple(q("-0.75, 0.75"))

    def test_the_knots(self):
        assert exact.path(ELASTIC).knots == [R(5, 2), (3 + sqrt(79)) / 10]
        assert lambda_max(ELASTIC) == R(5, 2)

    def test_g_is_positive_definite(self):
        assert self.G.det() == R("0.75")
        assert solve(ELASTIC, 0) == list(self.G.inv() * sympy.Matrix(q("1.25, 0.8")))

    def test_coordinatewise_thresholding_is_wrong_here(self):
        separately = gk.soft_threshold(q("1.25, 0.8"), R("0.25")) / R("1.25")
        assert check(ELASTIC, 0.5, separately).violations == q("0.22, 0.4")


class TestCommonMistakes:
    def test_calling_lambda_max_the_largest_zeroing_penalty(self):
        assert all(check(ORTHOGONAL, lam, [0, 0]) for lam in (3, 4, 10**9))
        assert not check(ORTHOGONAL, 2.999, [0, 0])

    def test_assuming_that_a_path_is_monotone(self):
        problem = gk.Problem.from_gram([[5, 2], [2, 1]], [3, 2])
        path = exact.path(problem)
        assert [e.kind for e in path.events if e.column == 0] == ["enters", "leaves", "enters"]
        assert [solve(problem, lam)[0] for lam in (2, 0.5, 0)] == q("0.2, 0, -1")
        never_shrinks = q("0.2, 1.1")
        assert check(problem, 0.5, never_shrinks).failing == [0]

    def test_taking_a_warm_start_for_convergence(self):
        lams = [1, 0.9, 0.5]
        stayed = np.transpose([[2, 0.2]] * 3)
        assert gk.check_path(ORTHOGONAL, lams, stayed).failing.tolist() == [1, 2]
        assert check(ORTHOGONAL, 0.9, [2, 0.2]).residual == R("0.1")

    def test_comparing_paths_without_checking_the_scaling(self):
        problem = sample()
        scaled = gk.solve(problem.replace(standardize=True), 0.3).coef
        assert gk.explain(problem, 0.3, scaled).causes == {"standardization"}

    def test_reading_entry_as_evidence(self):
        # Recording the second predictor in smaller units is enough to put it first.
        rescaled = gk.Problem.from_gram([[1, 0], [0, 100]], [3, 12])
        for problem, order in [(ORTHOGONAL, [0, 1]), (rescaled, [1, 0])]:
            assert [event.column for event in exact.path(problem).events] == order
            assert gk.solve_path(problem).entry_order.tolist() == order
