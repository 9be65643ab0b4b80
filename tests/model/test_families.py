"""Each family's derivatives, derived from its loss by sympy; and the three notations."""

from fractions import Fraction

import numpy as np
import pytest
import sympy

import glmkkt as gk
from glmkkt.model.families import FAMILIES

y, eta = sympy.symbols("y eta", real=True)
LOSSES = {
    "gaussian": ((y - eta) ** 2 / 2, [-3, 0, 2.5]),
    "binomial": (sympy.log(1 + sympy.exp(eta)) - y * eta, [0, 0.25, 1]),
    "poisson": (sympy.exp(eta) - y * eta, [0, 0.5, 1000]),
}


@pytest.mark.parametrize("name", LOSSES)
@pytest.mark.parametrize("at", [-40, -2, 0, 0.5, 7, 40])
def test_loss_residual_and_curvature(name, at):
    family, (loss, responses) = FAMILIES[name], LOSSES[name]
    for response in responses:
        exact = loss.subs(y, sympy.Rational(response))
        best = sympy.solve(exact.diff(eta), eta)
        lowest = exact.subs(eta, best[0]) if best else 0
        for method, expression in [
            (family.loss, exact - lowest),
            (family.residual, -exact.diff(eta)),
            (family.curvature, exact.diff(eta, 2)),
        ]:
            expected = float(expression.subs(eta, sympy.Rational(at)).evalf(50))
            found = method(np.array([float(response)]), np.array([float(at)]))
            assert found[0] == pytest.approx(expected, rel=1e-13, abs=0)
    steepness = abs(loss.diff(eta, 3) / loss.diff(eta, 2)).subs(eta, sympy.Rational(at))
    assert float(steepness.evalf(50)) <= family.steepness


@pytest.mark.parametrize("name", LOSSES)
def test_the_link_inverts_the_mean(name):
    assert FAMILIES[name].mean(np.array(FAMILIES[name].link(0.3))) == pytest.approx(0.3)


def test_the_three_notations_describe_one_objective():
    X, response, b = np.array([[1, 2], [3, 1], [0, 1]]), np.array([1, 0, 2]), np.array([0.5, -1])
    half_rss, problem = sum((response - X @ b) ** 2) / 2, gk.Problem(X, response, l1_ratio=0.25)
    objective, (l1, l2) = problem.objective(0.4, b, 0), gk.lam_to_l1_l2(0.4, 0.25)
    assert objective == pytest.approx(half_rss / 3 + l1 * 1.5 + l2 * 1.25 / 2)
    summed = half_rss + gk.lam_to_summed_loss(0.4, 3) * (0.25 * 1.5 + 0.75 * 1.25 / 2)
    assert 3 * objective == pytest.approx(summed)


def test_conversions_go_back_and_keep_fractions_exact():
    lam, mix = Fraction(2, 7), Fraction(1, 3)
    assert gk.lam_from_l1_l2(*gk.lam_to_l1_l2(lam, mix)) == (lam, mix)
    assert gk.lam_from_summed_loss(gk.lam_to_summed_loss(lam, 9), 9) == lam
