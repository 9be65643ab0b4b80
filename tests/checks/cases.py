"""Problems whose answers are known without any solver, and the objective in plain NumPy."""

from dataclasses import dataclass

import numpy as np
from hypothesis import strategies as st
from scipy.optimize import brentq
from scipy.special import expit, xlogy

import glmkkt as gk

FAMILIES = ["gaussian", "binomial", "poisson"]
METHODS = ["newton", "cd", "prox"]
MEAN = {"gaussian": lambda eta: eta, "binomial": expit, "poisson": np.exp}


def sample(family="gaussian", n=40, p=6, seed=0):
    """Correlated columns of different sizes, and a response that depends on the first two."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, p)) + 0.5 * rng.normal(size=(n, 1))
    mu = MEAN[family](0.3 + X[:, :2] @ [0.7, -0.5][:p])
    draw = {"gaussian": rng.normal, "poisson": rng.poisson}.get(family)
    y = draw(mu) if draw else rng.binomial(1, mu)
    return X * rng.uniform(0.5, 2, p) + rng.normal(size=p), y.astype(float)


def half_deviance(family, y, eta):
    mu = MEAN[family](eta)
    if family == "gaussian":
        return (y - mu) ** 2 / 2
    if family == "poisson":
        return xlogy(y, y / mu) - y + mu
    return np.logaddexp(0, eta) - y * eta + xlogy(y, y) + xlogy(1 - y, 1 - y)


def weighted_sd(X, weights):
    mean = np.average(X, axis=0, weights=weights)
    return np.sqrt(np.average((X - mean) ** 2, axis=0, weights=weights))


@dataclass
class Planted:
    """A problem that was built backwards from its only minimizer."""

    arguments: dict
    lam: float
    coef: np.ndarray
    intercept: float

    def problem(self, **changes):
        return gk.Problem(**self.arguments | changes)

    def objective(self, coef, intercept):
        a = self.arguments
        losses = half_deviance(a["family"], a["y"], intercept + a["X"] @ coef + a["offset"])
        scaled = coef * (weighted_sd(a["X"], a["weights"]) if a["standardize"] else 1)
        terms = a["l1_ratio"] * abs(scaled) + (1 - a["l1_ratio"]) * scaled**2 / 2
        return np.average(losses, weights=a["weights"]) + self.lam * a["penalty_factor"] @ terms


def plant(
    seed, family="gaussian", n=30, p=6, l1_ratio=1.0, fit_intercept=True, standardize=False,
    extras=False,
):  # fmt: skip
    """Choose the fit and its residuals, then tilt each column until its condition holds.

    `extras` adds weights (one of them zero), penalty factors (one zero) and two active limits.
    """
    rng, lam = np.random.default_rng(seed), 0.05
    weights, factor = np.ones(n), np.ones(p)
    lower, upper = np.full(p, -np.inf), np.full(p, np.inf)
    coef = np.zeros(p)
    size = min(p, 4) if l1_ratio else p
    coef[:size] = rng.choice([-1, 1], size) * rng.uniform(0.2, 0.6, size)
    push = np.zeros(p)
    if extras:
        weights, factor = rng.integers(1, 4, n) * (np.arange(n) != 3), rng.uniform(0.5, 2, p)
        factor[0] = 0
        (upper if coef[1] > 0 else lower)[1], push[1] = coef[1], 0.1 * np.sign(coef[1])
        coef[2], lower[2], push[2] = 0, 0, -0.3
    w = weights / weights.sum()

    y = np.resize([0.0, 1.0], n) + (0 if family == "binomial" else rng.integers(0, 4, n))
    eta = 0.3 * rng.normal(size=n)
    if fit_intercept:
        eta += brentq(lambda level: w @ (y - MEAN[family](eta + level)), -5, 5, xtol=1e-16)
    r = y - MEAN[family](eta)
    signs = np.where(coef != 0, np.sign(coef), rng.uniform(-0.8, 0.8, p))
    X = rng.normal(size=(n, p)) + rng.normal(size=p)
    for _ in range(40):  # tilting changes a standard deviation a little, and with it the target
        s = weighted_sd(X, w) if standardize else 1
        wanted = lam * factor * (l1_ratio * s * signs + (1 - l1_ratio) * s**2 * coef) + push
        X += np.outer(r, wanted - (w * r) @ X) / (w @ r**2)
    intercept = 0.4 * fit_intercept
    arguments = {"X": X, "y": y, "family": family, "l1_ratio": l1_ratio, "weights": weights}
    arguments |= {"fit_intercept": fit_intercept, "standardize": standardize}
    arguments |= {"offset": eta - intercept - X @ coef, "penalty_factor": factor}
    return Planted(arguments | {"lower": lower, "upper": upper}, lam, coef, intercept)


seeds = st.integers(0, 10**6)


def planted(**fixed):
    """A strategy for planted problems of every kind, or with some arguments `fixed`."""
    free = {
        "family": st.sampled_from(FAMILIES),
        "p": st.sampled_from([3, 6, 45]),
        "l1_ratio": st.sampled_from([1.0, 0.5, 0.0]),
        "fit_intercept": st.booleans(),
        "standardize": st.booleans(),
        "extras": st.booleans(),
    }
    return st.builds(plant, seeds, **free | {name: st.just(v) for name, v in fixed.items()})
