"""The chapter "Details on the lambda sequence". Its data come from R's generator, so not here."""

import numpy as np
import pytest
from sympy import Rational as R

import glmkkt as gk
from glmkkt import exact
from tests.course.both import check, close, lambda_max, q, sample


def wide(**options):
    """The chapter's design: n = 50, p = 100, and y the sum of ten columns plus noise."""
    rng = np.random.default_rng(1)
    X = rng.normal(size=(50, 100)).round(2)
    return gk.Problem(X, (X[:, :10].sum(axis=1) + rng.normal(size=50)).round(2), **options)


def exact_deviance_ratio(problem, lam):
    null = exact.check(problem, 0, [0] * problem.p).objective
    return 1 - exact.check(problem, 0, exact.solve(problem, lam)).objective / null


def test_the_objective():
    # Residuals (1, 1, 4): RSS/(2n) = 3, and the penalty is 2 (0.75 / 2 + 0.25).
    problem = gk.Problem([[0], [1], [2]], [1, 2, 6], l1_ratio=0.25)
    assert check(problem, 2, [1], 0).objective == R("4.25")


def test_the_path_starts_at_the_smallest_lam_with_no_coefficient():
    problem = wide()
    top = lambda_max(problem)
    assert not any(exact.solve(problem, top))
    assert np.count_nonzero(exact.solve(problem, top - R(1, 10**30))) == 1
    assert gk.solve_path(problem, gk.lambda_sequence(problem)[:2]).n_nonzero[0] == 0


@pytest.mark.parametrize(
    ("problem", "options", "count", "ratio"),
    [
        pytest.param(wide(), {}, 100, R(1, 100), id="p > n"),
        pytest.param(sample(), {}, 100, R(1, 10_000), id="p < n"),
        pytest.param(sample(6, 6), {}, 100, R(1, 10_000), id="p = n"),
        pytest.param(wide(), {"n_lambda": 10, "min_ratio": 0.1}, 10, R(1, 10), id="chosen"),
    ],
)
def test_the_grid_is_even_on_the_log_scale(problem, options, count, ratio):
    expected = [lambda_max(problem) * ratio ** R(k, count - 1) for k in range(count)]
    close(gk.lambda_sequence(problem, **options), expected)


@pytest.mark.parametrize("mix", [0, 0.0005, 0.001])
def test_a_mix_below_0_001_counts_as_0_001_for_the_grid(mix):
    top = exact.lambda_max(sample(l1_ratio=0.001))
    assert top == 1000 * lambda_max(sample())
    close(gk.lambda_sequence(sample(l1_ratio=mix))[0] / float(top), 1)


def test_ridge_never_reaches_zero():
    ridge = sample(l1_ratio=0)
    assert lambda_max(ridge).is_infinite
    assert all(exact.solve(ridge, 10**30))


def test_the_path_stops_once_99_9_percent_of_the_deviance_is_explained():
    X = sample().given["X"]
    problem = gk.Problem(X, (X[:, 0] - X[:, 1]).round(1))
    path = gk.solve_path(problem)
    before, last = (exact_deviance_ratio(problem, lam) for lam in path.lams[-2:])
    assert len(path) < 100
    assert before < R("0.999") <= last
    close(path.deviance_ratio[-2:], [before, last], 1e-9)


def test_deviance_explained_is_r_squared_for_least_squares():
    problem = gk.Problem([[0], [1], [2]], [1, 2, 6])
    assert [exact_deviance_ratio(problem, lam) for lam in (2, 1, 0)] == q("0, 4/7, 25/28")
    close(gk.solve_path(problem, [2, 1, 0]).deviance_ratio, q("0, 4/7, 25/28"))


def test_the_most_expressive_model_with_at_most_k_coefficients():
    problem = sample()
    path, exact_path = gk.solve_path(problem), exact.path(problem)
    small = [lam for lam in path.lams[1:] if np.count_nonzero(exact_path.at(lam)) <= 3]
    best = max(small, key=lambda lam: exact_deviance_ratio(problem, lam))
    assert gk.choose_by_size(path, 3).lam == best


def test_the_strong_rule_predicts_the_zeros():
    problem = wide()
    lam, next_lam = gk.lambda_sequence(problem)[[20, 21]]
    kept = gk.strong_rule(problem, lam, exact.solve(problem, lam), next_lam)
    assert kept.sum() < 50
    assert not any(np.array(exact.solve(problem, next_lam))[~kept])


def test_a_validation_split_is_70_30_and_picks_the_best_prediction():
    problem, lams = sample(), [2, 0.5, 0.1, 0.001]
    choice = gk.choose_by_validation(problem, lams)
    assert R(len(choice.held_out), problem.n) == R(30, 100)
    training = problem.rows(np.setdiff1d(np.arange(problem.n), choice.held_out))
    path, held_out = exact.path(training), problem.rows(choice.held_out)
    errors = [
        2 * exact.check(held_out, 0, path.at(x), path.intercept_at(x)).objective for x in lams
    ]
    close(choice.deviance, errors, 1e-6)
    assert choice.lam == lams[errors.index(min(errors))]
