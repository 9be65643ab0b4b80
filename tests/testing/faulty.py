"""Faulty solvers, against which the kit's cases were tuned. Each must be caught."""

from functools import partial

import numpy as np

from tests.testing import methods as m
from tests.testing.correct import (
    ALL,
    BINOMIAL,
    BOUNDED,
    GAUSSIAN,
    GLMS,
    POISSON,
    elastic_net,
    irls,
    proximal,
    screened,
    stopping,
)


def before(change):
    """Solve, correctly, the problem that `change` makes of (X, y, lam, l1_ratio)."""
    return lambda family, *problem: m.irls(family, *change(*problem))


def after(change):
    """Spoil the right answer with `change(b, b0, X, y)`."""
    return lambda family, X, y, lam, a: change(*m.irls(family, X, y, lam, a), X, y)


def shortcut(applies, intercept=lambda family, y: m.LINK[family](y.mean())):
    """Return zero slopes when `applies(X, y, lam, l1_ratio)`."""

    def solver(family, X, y, lam, a):
        if applies(X, y, lam, a):
            return np.zeros(X.shape[1]), intercept(family, y)
        return m.irls(family, X, y, lam, a)

    return solver


def using(choose):
    """Fit only the columns that `choose(X, y)` keeps."""

    def solver(family, X, y, lam, a):
        b, kept, b0 = np.zeros(X.shape[1]), choose(X, y), m.LINK[family](y.mean())
        if b[kept].size:
            b[kept], b0 = m.irls(family, X[:, kept], y, lam, a)
        return b, b0

    return solver


def updating(rule):
    return irls(update=lambda rho, s, l1, l2: rule(rho, s, l1, l2) if s > 0 else 0.0, sweeps=1000)


def top(X, y):
    return np.abs(m.correlations(None, X, y)).max()


def standardizes(family, X, y, lam, a):
    sd = np.where(X.std(axis=0) > 0, X.std(axis=0), 1)
    b, b0 = m.irls(family, X / sd, y, lam, a)
    return b / sd, b0


def penalizes_intercept(family, X, y, lam, a):
    b, _ = m.irls(family, np.column_stack([np.ones(len(y)), X]), y, lam, a, intercept=False)
    return b[1:], b[0]


def centers_in_place(family, X, y, lam, a):
    X, means = np.asarray(X, float), X.mean(axis=0)
    X -= means
    b, b0 = m.irls(family, X, y, lam, a)
    return b, b0 - means @ b


def residual_is_y(family, X, y, lam, a):
    (b, b0), r = m.irls(family, X, y, lam, a), np.asarray(y, float)
    r -= m.MEAN[family](b0 + X @ b)
    return b, b0


def starts_from_least_squares(family, X, y, lam, a):
    np.linalg.solve(X.T @ X, X.T @ y)
    return m.irls(family, X, y, lam, a)


def ridge_as_l2_norm(family, X, y, lam, a):
    return m.irls(family, X, y, lam * (2 - a), a / (2 - a))


def single(values):
    return np.asarray(values, np.float32).astype(float)


def clipped(eps):
    return irls(mean=lambda eta: np.clip(m.expit(eta), eps, 1 - eps), damped=False)


FAULTY = {
    # The wrong objective
    "lam doubled": (ALL, before(lambda X, y, lam, a: (X, y, 2 * lam, a))),
    "summed loss": (ALL, before(lambda X, y, lam, a: (X, y, lam / len(y), a))),
    "n - 1 for n": (ALL, before(lambda X, y, lam, a: (X, y, lam * (1 - 1 / len(y)), a))),
    "lam off by 0.05%": (ALL, before(lambda X, y, lam, a: (X, y, 1.0005 * lam, a))),
    "l1_ratio ignored": (ALL, before(lambda X, y, lam, a: (X, y, lam, 1.0))),
    "l1_ratio reversed": (ALL, before(lambda X, y, lam, a: (X, y, lam, 1 - a))),
    "l1_ratio or 1": (ALL, before(lambda X, y, lam, a: (X, y, lam, a or 1.0))),
    "lam at least 1e-6": (ALL, before(lambda X, y, lam, a: (X, y, max(lam, 1e-6), a))),
    "ridge not halved": (ALL, ridge_as_l2_norm),
    "standardizes unasked": (ALL, standardizes),
    "penalized intercept": (ALL, penalizes_intercept),
    "no intercept": (ALL, irls(intercept=False)),
    "last row dropped": (ALL, before(lambda X, y, lam, a: (X[:-1], y[:-1], lam, a))),
    "first 1,000 rows": (ALL, before(lambda X, y, lam, a: (X[:1000], y[:1000], lam, a))),
    # The wrong update
    "unit columns assumed": (ALL, updating(lambda r, s, l1, l2: m.soft(r, l1) / (1 + l2))),
    "threshold after dividing": (ALL, updating(lambda r, s, l1, l2: m.soft(r / (s + l2), l1))),
    "hard threshold": (ALL, updating(lambda r, s, l1, l2: r * (abs(r) > l1) / (s + l2))),
    "positive part only": (ALL, updating(lambda r, s, l1, l2: max(r - l1, 0) / (s + l2))),
    "ridge multiplies": (ALL, updating(lambda r, s, l1, l2: m.soft(r, l1) / s / (1 + l2))),
    "1e-8 in the divisor": (ALL, updating(lambda r, s, l1, l2: m.soft(r, l1) / (s + l2 + 1e-8))),
    "stale residuals": (ALL, irls(refresh=False, sweeps=500, rounds=20)),
    "threshold without the step": (ALL, proximal(shrink=lambda v, t, l1, l2: m.soft(v, l1))),
    "step of 0.01": (ALL, proximal(step=lambda A: 0.01)),
    "step from the diagonal": (BOUNDED, proximal(step=lambda A: 4 / np.mean(A**2, axis=0).max())),
    "dual variable forgotten": (GAUSSIAN, irls(inner=m.admm, carry=0.0)),
    "active set never drops": (ALL, irls(inner=m.active_set, drops=False, steps=100)),
    # Stopping too soon
    "100 sweeps": (GAUSSIAN, irls(sweeps=100)),
    "200 sweeps in all": (BOUNDED, partial(m.raw_descent, sweeps=200)),
    "500 gradient steps": (ALL, proximal(steps=500)),
    "three IRLS rounds": (GLMS, irls(rounds=3)),
    "six IRLS rounds": (GLMS, irls(rounds=6)),
    "steps under 1e-4": (ALL, stopping(m.small_step(1e-4))),
    "steps under 1e-6": (GAUSSIAN, stopping(m.small_step(1e-6))),
    "relative steps under 1e-3": (ALL, stopping(m.small_relative_step(1e-3))),
    "objective to 1e-8": (ALL, proximal(fall=1e-8)),
    "support unchanged": (GAUSSIAN, irls(done=lambda old, b: ((old != 0) == (b != 0)).all())),
    "signed change": (ALL, stopping(lambda old, b: (b - old).max() < 1e-12)),
    "last coordinate's change": (GAUSSIAN, irls(done=lambda old, b: abs(b - old)[-1] < 1e-12)),
    "scikit-learn's defaults": (GAUSSIAN, elastic_net),
    # Screening
    "strong rule from lambda_max": (ALL, partial(screened, recheck=False)),
    "strong rule, 20 steps": (ALL, partial(screened, recheck=False, grid=20)),
    "only the first violators": (ALL, partial(screened, recheck=False, keep=lambda lam, _: lam)),
    "at most n columns": (ALL, using(lambda X, y: slice(len(y)))),
    "at most 50 columns": (ALL, using(lambda X, y: slice(50))),
    "small columns skipped": (ALL, using(lambda X, y: X.var(axis=0) > 1e-8)),
    "duplicates dropped": (ALL, using(lambda X, y: np.unique(X, axis=1, return_index=True)[1])),
    "lambda_max without l1_ratio": (ALL, shortcut(lambda X, y, lam, a: lam >= top(X, y))),
    "lambda_max rounded down": (ALL, shortcut(lambda X, y, lam, a: lam * a > 0.999 * top(X, y))),
    "lambda_max uncentered": (
        ALL,
        shortcut(lambda X, y, lam, a: lam * a * len(y) > max(abs(y @ X))),
    ),
    "null intercept of 0": (ALL, shortcut(lambda X, y, lam, a: lam * a > top(X, y), lambda *_: 0)),
    # The answer spoiled
    "intercept not uncentered": (ALL, after(lambda b, b0, X, y: (b, b0 + X.mean(axis=0) @ b))),
    "rounded to 6 places": (ALL, after(lambda b, b0, X, y: (b.round(6), b0))),
    "zeros below 1e-6": (ALL, after(lambda b, b0, X, y: (b * (abs(b) > 1e-6), b0))),
    "zeros below 1e-8": (ALL, after(lambda b, b0, X, y: (b * (abs(b) > 1e-8), b0))),
    "clipped at 1,000": (ALL, after(lambda b, b0, X, y: (b.clip(-1e3, 1e3), b0))),
    "coef has the dtype of X": (ALL, after(lambda b, b0, X, y: (b.astype(X.dtype), b0))),
    "single precision": (GAUSSIAN, after(lambda b, b0, X, y: (single(b), single(b0)))),
    "returned in reverse": (ALL, after(lambda b, b0, X, y: (b0, b))),
    # Arithmetic
    "constant column divides": (ALL, irls(update=lambda r, s, l1, l2: m.soft(r, l1) / (s + l2))),
    "singular start": (ALL, starts_from_least_squares),
    "X centered in place": (ALL, centers_in_place),
    "y overwritten": (ALL, residual_is_y),
    "undamped IRLS": (GLMS, irls(damped=False)),
    "undamped IRLS from zero": (GLMS, irls(damped=False, cold=True, rounds=100)),
    "weights reach zero": (GLMS, irls(weigh=lambda w: w)),
    "exp / (1 + exp)": (BINOMIAL, irls(mean=lambda eta: np.exp(eta) / (1 + np.exp(eta)))),
    "probabilities within 1e-5": (BINOMIAL, clipped(1e-5)),
    "probabilities within 1e-3": (BINOMIAL, clipped(1e-3)),
    "eta clipped at 10": (POISSON, irls(mean=lambda eta: np.exp(np.clip(eta, -10, 10)))),
    "eta clipped at 20": (POISSON, irls(mean=lambda eta: np.exp(np.clip(eta, -20, 20)))),
    "zero counts raised": (POISSON, before(lambda X, y, lam, a: (X, y.clip(1e-3), lam, a))),
}
