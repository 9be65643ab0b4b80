"""Put each of the course's claims to the exact functions, then to the floating-point ones."""

import numpy as np
import sympy

import glmkkt as gk
from glmkkt import exact

CORRELATED = [[1, 0.5], [0.5, 1]]


def q(text):
    """The numbers in the text, exactly: q("0.4, 2/7") is [2/5, 2/7]."""
    return [sympy.Rational(part) for part in text.split(",")]


def close(found, expected, tol=1e-12):
    """A floating-point result is the exact one, but for rounding."""
    np.testing.assert_allclose(found, np.array(expected, dtype=float), rtol=0, atol=tol)


def check(problem, lam, coef, intercept=None):
    """The exact report, once the floating-point one is seen to agree with it."""
    report = exact.check(problem, lam, coef, intercept)
    rounded = gk.check(problem, lam, coef, intercept)
    assert rounded.optimal == report.optimal
    close(rounded.correlations, report.correlations)
    close(rounded.violations, report.violations)
    close([rounded.residual, rounded.objective], [report.residual, report.objective])
    return report


def solve(problem, lam):
    """The only minimizer, once the exact path, the proof and every solver are seen to give it."""
    coef = exact.solve(problem, lam)
    assert check(problem, lam, coef)
    assert exact.path(problem).at(lam) == coef
    for method in ("newton", "cd", "prox"):
        close(gk.solve(problem, lam, method=method, tol=1e-12).coef, coef, 1e-10)
    proof = exact.prove(problem, lam, np.array(coef, dtype=float))
    assert proof.unique and proof.coef == coef
    return coef


def lambda_max(problem):
    """The exact threshold, once the floating-point one is seen to agree with it."""
    threshold = exact.lambda_max(problem)
    close(gk.lambda_max(problem), threshold)
    return threshold


def sample(n=40, p=6, **options):
    """Correlated predictors to one decimal place, of which all but the last two matter."""
    rng = np.random.default_rng(0)
    X = (rng.normal(size=(n, p)) + rng.normal(size=(n, 1)) / 2).round(1)
    slopes = np.r_[np.resize([3, -2, 1.5, -1], p - 2), 0, 0]
    return gk.Problem(X, (X @ slopes + rng.normal(size=n)).round(1), **options)
