"""Correct solvers, as functions of (family, X, y, lam, l1_ratio). None may be accused."""

from functools import partial
from itertools import pairwise

import numpy as np

import glmkkt as gk
from tests.testing import methods as m

ALL = ("gaussian", "binomial", "poisson")
GAUSSIAN, BINOMIAL, POISSON, GLMS, BOUNDED = ALL[:1], ALL[1:2], ALL[2:], ALL[1:], ALL[:2]


def ours(family, X, y, lam, a, method):
    fit = gk.solve(gk.Problem(X, y, family=family, l1_ratio=a), lam, method=method)
    return fit.coef, fit.intercept


def elastic_net(family, X, y, lam, a, **options):
    from sklearn.linear_model import ElasticNet

    model = ElasticNet(alpha=lam, l1_ratio=a, **options).fit(X, y)
    return model.coef_, model.intercept_


def last_of_duplicates(family, X, y, lam, a):
    """Another minimizer: the columns are visited in reverse."""
    b, b0 = m.irls(family, X[:, ::-1], y, lam, a)
    return list(b[::-1]), float(b0)


def dusty(family, X, y, lam, a):
    """Zeros that are not quite zero, as an interior-point method gives."""
    b, b0 = m.irls(family, X, y, lam, a)
    return b + 1e-14 * np.abs(b).max(), b0


def tidy(family, X, y, lam, a):
    b, b0 = m.irls(family, X, y, lam, a)
    return np.where(np.abs(b) < 1e-12, 0.0, b), b0


def screened(family, X, y, lam, a, recheck=True, grid=2, keep=lambda lam, last: 2 * lam - last):
    """Follow a path down to lam under the strong rule."""
    C, b, b0 = m.correlations(family, X, y), np.zeros(X.shape[1]), m.LINK[family](y.mean())
    lams = np.geomspace(max(np.abs(C).max() / max(a, 1e-3), lam), lam, grid)
    for last, now in pairwise(lams):
        kept = (np.abs(C) >= a * keep(now, last)) | (b != 0)
        while kept.any():
            b[kept], b0 = m.irls(family, X[:, kept], y, now, a)
            C = m.correlations(family, X, y, b, b0)
            missed = ~kept & (np.abs(C) > a * now)
            if not (recheck and missed.any()):
                break
            kept |= missed
    return b, b0


def irls(**options):
    return partial(m.irls, **options)


def proximal(**options):
    return partial(m.proximal, **options)


def stopping(rule, **options):
    return irls(done=rule, stop=rule, **options)


CORRECT = {
    "coordinate descent": (ALL, irls()),
    "1,000 sweeps, steps under 1e-8": (ALL, stopping(m.small_step(1e-8), sweeps=1000, rounds=50)),
    "relative steps under 1e-9": (ALL, stopping(m.small_relative_step(1e-9))),
    "shuffled coordinates": (ALL, irls(order=lambda p: np.random.default_rng().permutation(p))),
    "damped IRLS from zero": (GLMS, irls(cold=True)),
    "weights floored at 1e-5": (GLMS, irls(weigh=lambda w: np.maximum(w, 1e-5), rounds=1000)),
    "eta clipped at 30": (BINOMIAL, irls(mean=lambda eta: m.expit(np.clip(eta, -30, 30)))),
    "uncentered descent": (BOUNDED, m.raw_descent),
    "ISTA": (ALL, proximal(steps=50_000)),
    "ISTA, 5,000 steps, 1e-8": (ALL, proximal(steps=5000, done=m.small_step(1e-8))),
    "ISTA, objective to 1e-13": (ALL, proximal(fall=1e-13)),
    "ISTA, Frobenius step": (GAUSSIAN, proximal(step=lambda A: len(A) / np.sum(A**2), center=True)),
    "FISTA": (ALL, proximal(momentum=True, center=True, steps=5000)),
    "FISTA without restarts": (ALL, proximal(momentum=True, restart=False, steps=10_000)),
    "ADMM": (ALL, irls(inner=m.admm, steps=5000, rounds=30)),
    "ADMM with rho = 1": (GAUSSIAN, irls(inner=m.admm, rho=1.0)),
    "active set": (ALL, irls(inner=m.active_set)),
    "L-BFGS-B": (ALL, m.quasi_newton),
    "strong rule, rechecked": (ALL, partial(screened, grid=4)),
    "another minimizer": (ALL, last_of_duplicates),
    "inexact zeros": (ALL, dusty),
    "zeros below 1e-12": (ALL, tidy),
    "scikit-learn": (GAUSSIAN, partial(elastic_net, tol=1e-10, max_iter=100_000)),
    **{f"glmkkt {name}": (ALL, partial(ours, method=name)) for name in ("newton", "cd", "prox")},
}
