from decimal import Decimal
from fractions import Fraction as F

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import sympy
from sympy import Rational as R
from sympy import oo, sqrt

import glmkkt as gk
from glmkkt import exact
from tests.exact.cases import is_minimizer

PAIR = gk.Problem.from_gram([[1, 0.5], [0.5, 1]], [1.2, 0.6])
LINE = gk.Problem([[0], [1], [2]], [1, 2, 6])  # centered: G = 2/3, c = 5/3


@pytest.mark.parametrize(
    "lam", [0.4, np.float32(0.4), F(2, 5), R(2, 5), Decimal("0.4"), sympy.Float(0.4), [0.4]]
)
def test_every_spelling_of_a_number_is_read_alike(lam):
    report = exact.check(PAIR, lam, [0.8, 0])
    assert report.optimal
    assert report.lam == R(2, 5)


def test_there_is_no_tolerance():
    assert not exact.check(PAIR, 0.4, [F(4, 5) + F(1, 10**400), 0])
    assert not exact.check(PAIR, 0.4, [0.8, 5e-324])


def test_fractions_survive_inside_a_problem():
    problem = gk.Problem([[F(1, 3)]], [R(1, 7)], fit_intercept=False, l1_ratio=F(1, 3))
    assert exact.solve(problem, F(1, 11)) == [(R(1, 21) - R(1, 33)) / (R(1, 9) + R(2, 33))]


def test_square_roots_survive_too():
    G, b = sympy.Matrix([[1, sqrt(2) / 2], [sqrt(2) / 2, 1]]), sympy.Matrix([1, sqrt(3)])
    problem = gk.Problem.from_gram(G, G * b + sympy.ones(2, 1) / 2)
    assert exact.solve(problem, 0.5) == exact.path(problem).at(0.5) == [1, sqrt(3)]
    assert exact.check(problem, 0.5, [1, sqrt(4 + 2 * sqrt(3)) - 1])
    assert not exact.check(problem, 0.5, [1, 3**0.5])
    assert exact.prove(problem, 0.5, [1, 1.7]).coef == [1, sqrt(3)]


@pytest.mark.parametrize(
    "kind", [np.array, np.float32, pd.DataFrame, scipy.sparse.csr_array, sympy.Matrix]
)
def test_every_kind_of_x_gives_the_same_answer(kind):
    problem = gk.Problem(kind([[0.0], [0.1], [0.2]]), [1, 2, 6])
    assert exact.solve(problem, 0.1) == [10]


def test_whole_numbers_beyond_a_float_are_kept():
    problem = gk.Problem(np.array([[2**62 + 1]]), np.array([2**62]), fit_intercept=False)
    assert exact.solve(problem, 0) == [R(2**62, 2**62 + 1)]


def test_binary_reads_the_stored_values():
    problem = gk.Problem.from_gram([[1]], [0.3])
    assert exact.check(problem, 0.1, [0.2])
    assert not exact.check(problem, 0.1, [0.2], binary=True)
    assert exact.solve(problem, 0.1, binary=True) == [R(0.3) - R(0.1)]
    assert exact.lambda_max(problem, binary=True) == R(0.3)
    assert exact.path(problem, binary=True).at(0.1) == [R(0.3) - R(0.1)]


def test_the_intercept_is_found_or_checked():
    unchecked = exact.check(LINE, 1, [1])
    assert (unchecked.optimal, unchecked.intercept, unchecked.objective) == (True, 2, 2)
    assert "not checked" in str(unchecked)
    assert exact.check(LINE, 1, [1], 2)
    wrong = exact.check(LINE, 1, [1], 0)
    assert (wrong.optimal, wrong.mean_residual, wrong.objective) == (False, 2, 4)
    assert wrong.correlations == [3]  # residuals (1, 1, 4)


def test_a_wrong_intercept_fails_alone():
    report = exact.check(gk.Problem([[-1], [0], [1]], [1, 2, 6]), 1, [1], 0)
    assert report.failing == []
    assert str(report).startswith("NOT OPTIMAL")


def test_limits():
    capped = LINE.replace(upper=0.5)
    assert exact.solve(capped, 1) == [R(1, 2)]
    assert "must be at least 1" in exact.check(capped, 1, [0.5]).working()
    assert exact.check(capped, 1, [1]).violations == [oo]
    assert "outside its limits" in exact.check(capped, 1, [1]).latex()


def test_coefficients_by_name():
    problem = PAIR.replace(names=["dose", "age"])
    report = exact.check(problem, 0.4, {"age": 0, "dose": F(4, 5)})
    assert report.optimal
    assert "b[dose]" in str(report)


def test_the_working_shows_each_step():
    assert exact.check(PAIR, 0.4, [1, 0]).working().splitlines()[2:] == [
        "c = (6/5, 3/5)",
        "Gb = (1, 1/2)",
        "C = c - Gb = (1/5, 1/10)",
        "b[0] = 1 is positive, so C[0] must equal 2/5. It is 1/5: off by 1/5.",
        "b[1] = 0, so C[1] must lie in [-2/5, 2/5]. It is 1/10: holds.",
        "A condition fails, so this fit is not a minimizer.",
    ]


def test_the_working_in_latex():
    latex = exact.check(PAIR, 0.4, [1, 0]).latex()
    assert r"Gb &= \begin{pmatrix}1 \\ \frac{1}{2}\end{pmatrix}" in latex
    assert r"C_{1} = \frac{1}{5} \neq \frac{2}{5}" in latex
    assert r"C_{2} = \frac{1}{10} \in \left[- \frac{2}{5}, \frac{2}{5}\right]" in latex
    assert latex.count("{") == latex.count("}")


def test_numbers_too_long_for_python_to_print_are_shown_rounded():
    report = exact.check(PAIR, 0.4, [F(4, 5) + F(1, 10**5000), 0])
    assert "b[0] = ~0.8" in str(report)
    assert "off by ~1.0e-5000" in report.working()
    assert r"\sim" in report.latex()


def test_solve_with_a_head_start_on_wide_data():
    rng = np.random.default_rng(0)
    X = rng.integers(-9, 10, (8, 30))
    problem = gk.Problem(np.hstack([X, X]), rng.integers(-9, 10, 8), upper=0.1)
    for lam in (0, 0.5):
        b = exact.solve(problem, lam)
        assert is_minimizer(problem.replace(upper=F(1, 10)), lam, b)
        assert sum(value not in (0, R(1, 10)) for value in b) < 8
