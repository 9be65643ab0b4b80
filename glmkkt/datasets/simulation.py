"""Simulated data that looks like a genetic association study."""

from __future__ import annotations

from statistics import NormalDist

import numpy as np

from glmkkt.datasets.dataset import Dataset


def simulate(
    n: int = 100,
    p: int = 1000,
    *,
    family: str = "gaussian",
    n_active: int = 10,
    rho: float = 0.9,
    block: int = 20,
    genotypes: bool = True,
    seed: int = 0,
) -> Dataset:
    """Correlated markers, of which `n_active` (or all p, if fewer) affect the response.

    Within each run of `block` columns, a hidden Gaussian has correlation rho^distance. A
    genotype counts, over two copies of it, how many fall below a threshold: 0, 1 or 2. With
    `genotypes=False` the columns are the Gaussian itself, like expression levels.

    >>> simulate(50, 200, family="binomial").X.shape
    (50, 200)
    """
    for name, value, low in [
        ("n", n, 2),
        ("p", p, 1),
        ("n_active", n_active, 0),
        ("block", block, 1),
    ]:
        if not isinstance(value, int | np.integer) or value < low:
            raise ValueError(f"{name} is {value!r}, but it must be a whole number, {low} or more.")
    if not -1 <= rho <= 1:
        raise ValueError(f"rho is {rho}, but it must be from -1 to 1.")
    signals = {"gaussian": 2.0, "binomial": 2.0, "poisson": 0.7}
    if family not in signals:
        raise ValueError(f"family is {family!r}, but it must be one of {', '.join(signals)}.")

    random = np.random.default_rng(seed)
    hidden = random.standard_normal((p, 2 if genotypes else 1, n))
    for j in range(p):
        if j % block:
            hidden[j] = rho * hidden[j - 1] + np.sqrt(1 - rho**2) * hidden[j]
    if genotypes:
        cuts = np.array([NormalDist().inv_cdf(f) for f in random.uniform(0.1, 0.5, p)])
        hidden = (hidden < cuts[:, None, None]).astype(float)
    X = np.ascontiguousarray(hidden.sum(axis=1).T)

    coef, size = np.zeros(p), min(n_active, p)
    effects = random.choice([-1, 1], size) * random.uniform(0.5, 1.5, size)
    coef[random.choice(p, size, replace=False)] = effects
    coef *= signals[family] / (np.std(X @ coef) or 1.0)
    eta = X @ coef - np.mean(X @ coef)
    if family == "gaussian":
        y = eta + random.standard_normal(n)
    elif family == "binomial":
        y = (random.logistic(size=n) < eta).astype(float)
    else:
        y = random.poisson(np.exp(1 + eta)).astype(float)
    names = tuple(f"marker{j + 1}" for j in range(p))
    return Dataset(X, y, names, "y", f"Simulated ({family}, seed {seed}).", coef)
