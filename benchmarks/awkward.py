"""Small seeded problems, each with a few of the features that trouble solvers and checkers."""

import numpy as np
import scipy.sparse

import glmkkt as gk

FAMILIES = ["gaussian", "binomial", "poisson"]


def draw(seed):
    """(problem, the same problem as the referee's arguments). Every tenth comes from G and c."""
    rng = np.random.default_rng(seed)
    n, p = rng.choice([2, 3, 5, 8, 14, 24]), rng.choice([1, 2, 3, 5, 8, 12])
    if seed % 10 == 9:
        return _from_gram(rng, n, p)
    family = FAMILIES[seed % 10 % 3]
    whole = rng.random() < 0.4
    X = rng.integers(-2, 3, (n, p)).astype(float) if whole else rng.normal(size=(n, p))
    y = _response(rng, family, X[:, 0] - X[:, -1] / 2, whole)
    arguments = {"X": _columns(rng, X, whole, family), "y": y, "family": family}
    arguments |= _settings(rng, n, p)
    stored = scipy.sparse.csr_array(arguments["X"]) if rng.random() < 0.1 else arguments["X"]
    return gk.Problem(**arguments | {"X": stored}), arguments


def _from_gram(rng, n, p):
    """Whole numbers and powers of two keep G exact, so that it is singular when it should be."""
    units = 2.0 ** (rng.integers(-12, 13, p) * rng.integers(2))
    X, l1_ratio = rng.integers(-2, 3, (n, p)) * units, rng.choice([1, 1, 0.5])
    c = rng.integers(-3, 4, n) @ X + rng.integers(2) * rng.integers(-1, 2, p) * units
    arguments = {"X": X, "y": 0, "c": c, "l1_ratio": l1_ratio, "fit_intercept": False}
    return gk.Problem.from_gram(X.T @ X, c, l1_ratio=l1_ratio), arguments


def _response(rng, family, signal, whole):
    n, kind = len(signal), rng.choice(["plain", "plain", "plain", "noiseless", "odd", "extreme"])
    if family == "gaussian":
        y = signal + (kind != "noiseless") * rng.normal(size=n)
        y = y.round() if whole else y
        return {"odd": y + 1e6, "extreme": y * rng.choice([1e-9, 1e9])}.get(kind, y)
    if family == "binomial":
        noise = {"noiseless": 0, "extreme": 0.2}.get(kind, 1)
        events = (noise * rng.logistic(size=n) < signal).astype(float)
        return rng.integers(0, 4, n) / 3 if kind == "odd" else events
    counts = rng.poisson(np.exp(signal)).astype(float)
    units = {"odd": rng.choice([1e-6, 1e6]), "extreme": np.where(signal > 0, 1e7, 1)}
    return np.exp(signal) if kind == "noiseless" else counts * units.get(kind, 1)


def _columns(rng, X, whole, family):
    """Ties are exact, except in least squares: rounding must not decide a separation."""
    p = X.shape[1]
    if rng.random() < 0.2 and not whole:
        X = X[:, :1] + X * rng.choice([0.1, 1e-3, 1e-7])
    if rng.random() < 0.15:
        X[:, -1] = rng.choice([0, 3, 0.1])
    if rng.random() < 0.15:
        X = X + 1e6 * rng.integers(0, 2, p)
    elif rng.random() < 0.3:
        powers = rng.integers(-9, 10, rng.choice([1, p]))
        X = X * (8.0**powers if whole else 10.0**powers)
    if rng.random() < 0.2 and p > 1:
        X[:, 1] = X[:, 0] * rng.choice([1, 1, -1, 2, 0.1 if family == "gaussian" else 4])
    if rng.random() < 0.1:
        X[-1] = X[0]
    return X


def _settings(rng, n, p):
    settings = {"l1_ratio": rng.choice([1, 1, 1, 0.5, 0.999, 0])}
    settings |= {"fit_intercept": rng.random() < 0.8, "standardize": rng.random() < 0.4}
    if rng.random() < 0.3:
        settings["weights"] = np.append(1, rng.choice([0, 1, 2, 3, rng.choice([1e-6, 1])], n - 1))
    if rng.random() < 0.2:
        settings["offset"] = rng.normal(size=n) * rng.choice([0.3, 3])
    if rng.random() < 0.3:
        settings["penalty_factor"] = rng.choice([0, 1, 1, 1, 2, 0.01], p)
    if rng.random() < 0.3:
        settings["lower"] = rng.choice([0, -0.1, -np.inf, -np.inf], p)
        settings["upper"] = rng.choice([0, 0.1, np.inf, np.inf], p)
    return settings
