from fractions import Fraction as F

import numpy as np
import pytest
from sklearn.linear_model import Lasso
from sympy import Rational as R
from sympy import sqrt

import glmkkt as gk
from glmkkt import exact

PAIR = gk.Problem.from_gram([[1, 0.5], [0.5, 1]], [1.2, 0.6])
TWINS = gk.Problem.from_gram([[1, 1], [1, 1]], [2, 2])


def test_a_rough_fit_gives_the_minimizer_and_its_own_error():
    proof = exact.prove(PAIR, 0.4, [0.75, 0])
    assert proof and proof.unique is True
    assert (proof.coef, proof.support, proof.errors) == ([R(4, 5), 0], [0], [R(-1, 20), 0])
    assert proof.error == 0.05
    assert str(proof).startswith("PROVED")
    assert "decimal reading" in str(proof)


@pytest.mark.parametrize("coef", [[0, 0], [-0.8, 0], [0.8, 0.1], [0.8, -0.1], [0, 0.2]])
def test_a_wrong_pattern_is_refuted(coef):
    proof = exact.prove(PAIR, 0.4, coef)
    assert proof.proved is False and not proof
    assert (proof.coef, proof.unique, proof.error) == (None, None, None)
    assert proof.reason in str(proof)


def test_a_speck_in_place_of_a_zero_is_pointed_out():
    assert "b[1] = 1e-12" in exact.prove(PAIR, 0.4, [0.8, 1e-12]).reason


def test_a_speck_on_the_boundary_solves_to_zero():
    proof = exact.prove(PAIR.replace(c=[0.7, 0.55]), 0.4, [0.3, 1e-17])
    assert (proof.proved, proof.unique, proof.support) == (True, True, [0])
    assert "Exactly zero, though not in the fit: b[1]" in str(proof)


@pytest.mark.parametrize("coef", [[1, 0], [0.3, 0.7], [1e-17, 1.0000001]])
def test_any_split_between_duplicates_is_proved_but_not_unique(coef):
    proof = exact.prove(TWINS, 1, coef)
    assert (proof.proved, proof.unique, sum(proof.coef)) == (True, False, 1)
    assert proof.error < 2e-7


def test_duplicates_that_are_both_tied_at_zero_are_unique():
    assert exact.prove(TWINS, 2, [0, 0]).unique is True


def test_duplicates_with_opposite_signs_are_refuted():
    assert exact.prove(TWINS, 1, [2, -1]).proved is False


def test_a_far_off_fit_on_dependent_columns_is_left_undecided():
    proof = exact.prove(TWINS, 1, [5, 5])
    assert proof.proved is None and not proof
    assert "dependent" in proof.reason
    assert str(proof).startswith("UNDECIDED")


def test_no_pattern_is_proved_if_there_is_no_minimizer():
    problem = TWINS.replace(c=[3, 1])
    for coef in [[2.5, 0], [3, -1], [0, 0]]:
        assert exact.prove(problem, 0.5, coef).proved is False


def test_a_limit_missed_by_rounding_counts_as_reached():
    problem = gk.Problem([[1]], [3], fit_intercept=False, upper=0.3)
    for b in (np.nextafter(0.3, 0), np.nextafter(0.3, 1)):
        assert exact.prove(problem, 1, [b]).coef == [R(3, 10)]


def test_the_decimal_reading_can_break_a_collinearity_that_binary_keeps():
    x = np.array([1 / 3, 2 / 3, 1 / 7, 5 / 7])
    problem = gk.Problem(np.column_stack([x, 2 * x]), [1, 3, 0, 4], penalty_factor=[1, 2])
    coef = gk.solve(problem, 0.1).coef
    stored = exact.prove(problem, 0.1, coef, binary=True)
    assert (stored.proved, stored.unique) == (True, False)
    assert "binary values" in str(stored)
    assert exact.prove(problem, 0.1, exact.solve(problem, 0.1)).unique is True


@pytest.mark.parametrize("standardize", [False, True])
def test_a_wide_fit_from_scikit_learn(standardize):
    rng = np.random.default_rng(1)
    X = rng.normal(size=(40, 200)) * rng.uniform(0.5, 2, 200)
    y = X[:, :10].sum(axis=1) + rng.normal(size=40)
    scale = X.std(axis=0) if standardize else 1
    model = Lasso(0.4, tol=1e-14, max_iter=100_000).fit(X / scale, y)
    problem, coef = gk.Problem(X, y, standardize=standardize), model.coef_ / scale
    proof = exact.prove(problem, 0.4, coef.round(6))
    assert proof.proved and proof.unique
    assert proof.support == np.flatnonzero(coef).tolist()
    assert proof.error == pytest.approx(np.linalg.norm(coef - coef.round(6)), rel=1e-4)
    assert float(proof.intercept) == pytest.approx(model.intercept_)
    coef[proof.support[0]] = 0
    assert exact.prove(problem, 0.4, coef).proved is False


class TestStandardized:
    # Centered: G = 2/3 and c = 5/3, so b = (5/3 - lam sqrt(2/3)) / (2/3).
    line = gk.Problem([[0], [1], [2]], [1, 2, 6], standardize=True)
    top = 5 / sqrt(6)

    def test_the_enclosure_holds_the_irrational_minimizer(self):
        proof = exact.prove(self.line, 1, [1.3])
        assert 0 < abs(proof.coef[0] - (5 - sqrt(6)) / 2).evalf(200) <= proof.radius[0] < 1e-50

    @pytest.mark.parametrize(("digits", "decided"), [(40, True), (100, False)])
    def test_a_lam_next_to_a_knot_is_judged_rightly_or_not_at_all(self, digits, decided):
        below = F(int(self.top * 10**digits), 10**digits)
        above = below + F(1, 10**digits)
        cases = [(below, 1), (above, 0), (below, 0), (above, 1)]
        verdicts = [exact.prove(self.line, lam, [b]).proved for lam, b in cases]
        assert verdicts == ([True, True, False, False] if decided else [None] * 4)

    @pytest.mark.parametrize("coef", [[1.3, 0], [0.7, 0.2]])
    def test_a_rescaled_copy_is_an_exact_tie(self, coef):
        proof = exact.prove(self.line.replace(X=[[0, 0], [1, 3], [2, 6]]), 1, coef)
        assert (proof.proved, proof.unique) == (True, False)
