"""The chapter "Diagnosing Numerical Convergence in Penalized Fits"."""

from itertools import pairwise

import numpy as np
import pytest
import sympy
from sympy import Rational as R

import glmkkt as gk
from glmkkt import exact
from tests.course.both import check, close, q, sample, solve

X, Y = np.array([[1, 1], [1, 0], [0, 1], [0, 0]]) * 2, np.array([6, 4, 0, 2])
L1, L2 = R(1, 2), R(1, 4)
LAM, MIX = gk.lam_from_l1_l2(L1, L2)
NET = gk.Problem(X, Y, fit_intercept=False, l1_ratio=MIX)  # G = [[2, 1], [1, 2]], c = (5, 3)
LIPSCHITZ = 3 + L2
TWINS = gk.Problem([[1, 1], [-1, -1]], [2, -2], fit_intercept=False)


def F(b):
    r = Y - X @ b
    return r @ r / 8 + L1 * np.abs(b).sum() + L2 * (b @ b) / 2


def gradient(b):
    return -X.T @ (Y - X @ b) / 4 + L2 * b


def proximal_run(step, count):
    """Proximal gradient from zero, in fractions."""
    iterates = [np.array(q("0, 0"))]
    for _ in range(count):
        b = iterates[-1]
        iterates.append(gk.soft_threshold(b - step * gradient(b), step * L1))
    return iterates


def float_run(problem, lam, step, count, loss_scale=1, ridge=True):
    """Proximal gradient in floats, with room for the chapter's mistakes."""
    X, y = problem.given["X"], problem.given["y"]
    l1, l2 = gk.lam_to_l1_l2(lam, problem.l1_ratio)
    iterates = [np.zeros(problem.p)]
    for _ in range(count):
        b = iterates[-1]
        g = -loss_scale * X.T @ (y - X @ b) / problem.n + ridge * l2 * b
        iterates.append(gk.soft_threshold(b - step * g, step * l1))
    return iterates


@pytest.mark.parametrize("coef", ["0, 0", "1, 0", "3, -1", "2, 0.1"])
def test_the_objective_and_the_kkt_residual(coef):
    b = np.array(q(coef))
    V = [
        abs(g + L1 * sympy.sign(value)) if value else max(abs(g) - L1, 0)
        for value, g in zip(b, gradient(b), strict=True)
    ]
    report = check(NET, LAM, b)
    assert (report.objective, report.violations, report.residual) == (F(b), V, max(V))


def test_a_residual_of_zero_marks_the_minimum():
    b = solve(NET, LAM)
    assert b == q("122/65, 18/65")
    assert check(NET, LAM, b).residual == 0


def test_the_three_diagnostics():
    iterates = proximal_run(1 / LIPSCHITZ, 4)
    diagnosis, steps = gk.diagnose(NET, LAM, iterates), list(pairwise(iterates))
    norms = [(sympy.Matrix(b - a).norm(), sympy.Matrix(a).norm()) for a, b in steps]
    close(diagnosis.objective_change[1:], [abs(F(b) - F(a)) / max(1, F(a)) for a, b in steps])
    close(diagnosis.coef_change[1:], [move / max(1, size) for move, size in norms])
    close(diagnosis.residual, [check(NET, LAM, b).residual for b in iterates])
    assert diagnosis.findings == {"unfinished"}


def test_coordinate_descent_never_rises_and_never_quite_arrives():
    b, reports = np.array(q("0, 0")), []
    for j in [0, 1] * 6:
        b[j] = gk.soft_threshold((2 + L2) * b[j] - gradient(b)[j], L1) / (2 + L2)
        reports.append(exact.check(NET, LAM, b))
    assert all(after.objective <= before.objective for before, after in pairwise(reports))
    assert reports[-1].residual > 0
    run = gk.diagnose(gk.solve(NET, LAM, method="cd", trace=True))
    assert run.findings == {"converged"}


def test_a_step_of_one_over_l_descends():
    assert max(sympy.Matrix(X).singular_values()) ** 2 / 4 + L2 == LIPSCHITZ
    objectives = [check(NET, LAM, b).objective for b in proximal_run(1 / LIPSCHITZ, 8)]
    assert all(after < before for before, after in pairwise(objectives))


def test_a_ridge_part_makes_the_minimizer_unique():
    assert exact.prove(TWINS, 1, [1, 0]).unique is False
    assert solve(TWINS.replace(l1_ratio=0.5), 1) == q("0.6, 0.6")


def test_the_combined_rule_records_why_it_stopped():
    rule = gk.StoppingRule(NET, LAM, max_iter=500)
    last = next(b for b in float_run(NET, 0.75, 0.3, 500) if rule(b))
    expected = {"stop_reason": "converged", "l1": 0.5, "l2": 0.25, "max_iter": 500}
    assert rule.record["loss"] == "RSS/(2n)"
    assert {key: rule.record[key] for key in expected} == pytest.approx(expected)
    assert exact.prove(NET, LAM, last).error < 1e-5


class TestCommonMistakes:
    problem = sample(fit_intercept=False, l1_ratio=0.5)

    def test_the_objective_barely_changed_so_the_fit_is_optimal(self):
        iterates = proximal_run(R(1, 10**12), 5)
        assert F(iterates[-2]) - F(iterates[-1]) < R(1, 10**10)
        assert check(NET, LAM, iterates[-1]).residual > 4
        assert gk.diagnose(NET, LAM, iterates).findings == {"stalled"}
        rule = gk.StoppingRule(NET, LAM, max_iter=5)
        assert [rule(b) for b in iterates] == [False] * 5 + [True]
        assert rule.stop_reason == "max_iter"

    def test_the_coefficients_changed_so_the_predictions_are_unstable(self):
        iterates = [[R(k, 10), 1 - R(k, 10)] for k in range(11)]
        reports = [check(TWINS, 1, b) for b in iterates]
        assert {(r.optimal, r.objective, *r.Gb) for r in reports} == {(True, R(3, 2), 1, 1)}
        assert gk.diagnose(TWINS, 1, iterates).findings == {"converged", "drifting"}

    @pytest.mark.parametrize(("size", "passes"), [(1, False), (10**7, True)])
    def test_a_residual_of_0_05_is_small_in_every_problem(self, size, passes):
        problem, coef = gk.Problem.from_gram([[1]], [3 * size]), [2 * size + R("0.05")]
        assert exact.check(problem, size, coef).residual == R("0.05")
        report = gk.check(problem, size, coef)
        close(report.residual, 0.05, 1e-8)
        assert report.optimal is passes

    def test_too_long_a_step(self):
        iterates = proximal_run(3 / LIPSCHITZ, 6)
        assert check(NET, LAM, iterates[1]).objective > check(NET, LAM, iterates[0]).objective
        diagnosis = gk.diagnose(NET, LAM, iterates)
        assert "rising" in diagnosis.findings
        close(diagnosis.safe_step, 1 / LIPSCHITZ)

    def test_a_gradient_of_rss_over_2_with_the_penalty_of_rss_over_2n(self):
        iterates = float_run(self.problem, 1, 0.005, 600, loss_scale=40)
        assert "wrong_objective" in gk.diagnose(self.problem, 1, iterates).findings
        assert gk.explain(self.problem, 1, iterates[-1]).causes == {"lambda"}

    def test_leaving_the_ridge_term_out_of_the_gradient(self):
        iterates = float_run(self.problem, 0.4, 0.2, 600, ridge=False)
        assert "wrong_objective" in gk.diagnose(self.problem, 0.4, iterates).findings
        report = check(self.problem, 0.4, exact.solve(self.problem.replace(l1_ratio=1), 0.2))
        assert report.violations == [abs(b) / 5 for b in report.coef]

    def test_forgetting_the_intercept(self):
        problem = NET.replace(fit_intercept=True)
        report = check(problem, LAM, solve(NET, LAM), 0)
        assert (report.optimal, report.failing, report.mean_residual) == (False, [], R(11, 13))

    def test_forgetting_a_constraint(self):
        assert check(NET.replace(upper=1), LAM, solve(NET, LAM)).failing == [0]

    def test_taking_the_iteration_limit_for_convergence(self):
        with pytest.warns(gk.ConvergenceWarning):
            fit = gk.solve(self.problem, 0.4, method="prox", max_iter=2)
        assert (fit.converged, fit.stop_reason) == (False, "max_iter")
        assert not check(self.problem, 0.4, fit.coef)
