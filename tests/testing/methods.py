"""Plain NumPy solvers, written without glmkkt. Each is correct until an option breaks it."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

MEAN = {"gaussian": lambda eta: eta, "binomial": expit, "poisson": np.exp}
LINK = {"gaussian": lambda mu: mu, "binomial": lambda mu: np.log(mu / (1 - mu)), "poisson": np.log}
VARIANCE = {"gaussian": np.ones_like, "binomial": lambda mu: mu * (1 - mu), "poisson": np.abs}
CUMULANT = {
    "gaussian": lambda eta: eta**2 / 2,
    "binomial": lambda eta: np.logaddexp(0, eta),
    "poisson": np.exp,
}


def soft(z, t):
    return np.sign(z) * np.maximum(np.abs(z) - t, 0)


def small_step(tol):
    return lambda old, new: np.abs(new - old).max() < tol


def small_relative_step(tol):
    return lambda old, new: np.abs(new - old).max() <= tol * np.abs(new).max()


def coordinate(rho, square, l1, l2):
    return soft(rho, l1) / (square + l2) if square > 0 else 0.0


TIGHT = small_step(1e-11)


def objective(family, X, y, lam, a, b, b0):
    eta = b0 + X @ b
    losses = (y - eta) ** 2 / 2 if family == "gaussian" else CUMULANT[family](eta) - y * eta
    return losses.mean() + lam * (a * np.abs(b).sum() + (1 - a) * b @ b / 2)


def correlations(family, X, y, b=None, b0=None):
    """Xᵀr/n, at the null fit unless another is given."""
    return X.T @ (y - (y.mean() if b is None else MEAN[family](b0 + X @ b))) / len(y)


def descend(
    X, z, w, l1, l2, b, sweeps=10_000, done=TIGHT, update=coordinate, order=range, refresh=True
):
    """Weighted coordinate descent on Σ w (z - X b)² / 2n, from b."""
    b, weighted = b.copy(), (X * w[:, None]).T / len(z)
    r, squares = z - X @ b, np.einsum("ji,ij->j", weighted, X)
    for _ in range(sweeps):
        old = b.copy()
        for j in order(len(b)):
            b[j] = update(weighted[j] @ r + squares[j] * old[j], squares[j], l1, l2)
            if refresh and b[j] != old[j]:
                r -= X[:, j] * (b[j] - old[j])
        r = r if refresh else z - X @ b
        if done(old, b) or not np.isfinite(b).all():
            break
    return b


def admm(X, z, w, l1, l2, b, rho=None, steps=20_000, done=TIGHT, carry=1.0):
    G, c = X.T * w @ X / len(z), X.T @ (w * z) / len(z)
    rho = rho or np.trace(G) / len(b) / 3
    inverse, u = np.linalg.inv(G + (rho + l2) * np.eye(len(b))), (c - G @ b - l2 * b) / rho
    for _ in range(steps):
        x = inverse @ (c + rho * (b - u))
        old, b = b, soft(x + u, l1 / rho)
        u = carry * u + x - b
        if done(old, b) and done(x, b):
            break
    return b


def active_set(X, z, w, l1, l2, b, steps=1000, drops=True, slack=1e-10):
    """Add the worst violator, solve for the signs held, and step back at the first zero."""
    G, c = X.T * w @ X / len(z) + l2 * np.eye(len(b)), X.T @ (w * z) / len(z)
    b, signs, settled = b.copy(), np.sign(b), not b.any()
    for _ in range(steps):
        C = c - G @ b
        if settled:
            j = np.argmax(np.abs(C) * (signs == 0))
            if signs[j] or abs(C[j]) <= l1 + slack * np.abs(c).max():
                break
            signs[j] = np.sign(C[j])
        on = np.flatnonzero(signs)
        H = G[np.ix_(on, on)]
        step = np.linalg.solve(H + 1e-12 * np.diag(H.diagonal()), C[on] - l1 * signs[on])
        falling = drops & (step * signs[on] < 0)
        reach = np.divide(-b[on], step, out=np.full(len(on), np.inf), where=falling)
        t = reach.min(initial=1.0)
        b[on] = np.where(reach == t, 0.0, b[on] + t * step)
        signs, settled = np.sign(b), t == 1
    return b


def irls(
    family, X, y, lam, a, *, inner=descend, rounds=200, stop=TIGHT, damped=True, cold=False,
    mean=None, weigh=lambda w: np.maximum(w, 1e-10 * w.max()), intercept=True, **options,
):  # fmt: skip
    """Solve a weighted least-squares problem each round. A gaussian problem needs only one."""
    X, y, mean = np.asarray(X, float), np.asarray(y, float), mean or MEAN[family]
    x = np.zeros(X.shape[1] + 1)
    x[0] = LINK[family](y.mean()) if intercept and not cold else 0.0

    def value(x):
        return objective(family, X, y, lam, a, x[1:], x[0])

    for _ in range(1 if family == "gaussian" else rounds):
        eta = x[0] + X @ x[1:]
        w = weigh(VARIANCE[family](mean(eta)))
        z = eta + (y - mean(eta)) / w
        center, level = intercept * w @ X / w.sum(), intercept * w @ z / w.sum()
        b = inner(X - center, z - level, w, lam * a, lam * (1 - a), x[1:], **options)
        new, ceiling = np.append(level - center @ b, b), value(x) + 1e-13 * abs(value(x))
        for _ in range(60 if damped and family != "gaussian" else 0):
            if value(new) <= ceiling:
                break
            new = (x + new) / 2
        old, x = x, new
        if stop(old, x) or not np.isfinite(x).all():
            break
    return x[1:], x[0]


def proximal(
    family, X, y, lam, a, *, steps=20_000, done=TIGHT, momentum=False, restart=True,
    center=False, step=None, shrink=None, fall=None,
):  # fmt: skip
    """ISTA or FISTA from zero, with the intercept as a column of ones."""
    means = X.mean(axis=0) * center
    A, n = np.column_stack([np.ones(len(y)), X - means]), len(y)
    t = step(A) if step else (4 if family == "binomial" else 1) * n / np.linalg.norm(A, 2) ** 2
    strength = lam * (np.arange(A.shape[1]) > 0)
    l1, l2, mean = strength * a, strength * (1 - a), MEAN[family]
    shrink = shrink or (lambda v, t, l1, l2: soft(v, t * l1) / (1 + t * l2))
    x = ahead = np.zeros(A.shape[1])
    k, last = 0, np.inf
    for _ in range(steps):
        C = A.T @ (y - mean(A @ ahead)) / n
        new = shrink(ahead + t * C, t, l1, l2)
        if family == "poisson" and not step:
            bend = (C - A.T @ (y - mean(A @ new)) / n) @ (new - ahead)
            if not t * bend <= 1.01 * np.sum((new - ahead) ** 2):
                t /= 2
                continue
        k = 0 if restart and (ahead - new) @ (new - x) > 0 else k + 1
        old, x, base = x, new, ahead
        ahead = x + k / (k + 3) * (x - old) if momentum else x
        if fall:
            before, last = last, objective(family, A[:, 1:], y, lam, a, x[1:], x[0])
            if abs(before - last) <= fall * abs(last):
                break
        elif (done(old, x) and done(base, x)) or not np.isfinite(x).all():
            break
    return x[1:], x[0] - means @ x[1:]


def raw_descent(family, X, y, lam, a, *, sweeps=10_000, done=TIGHT):
    """Coordinate descent under a bound on the curvature, with the intercept as a coordinate."""
    A, v = np.column_stack([np.ones(len(y)), X]), 0.25 if family == "binomial" else 1.0
    x, squares = np.zeros(A.shape[1]), v * np.mean(A**2, axis=0)
    for _ in range(sweeps):
        old, eta = x.copy(), A @ x
        for j, column in enumerate(A.T):
            rho = column @ (y - MEAN[family](eta)) / len(y) + squares[j] * x[j]
            x[j] = coordinate(rho, squares[j], lam * a * (j > 0), lam * (1 - a) * (j > 0))
            eta += column * (x[j] - old[j])
        if done(old, x):
            break
    return x[1:], x[0]


def quasi_newton(family, X, y, lam, a, *, ftol=0.0, gtol=1e-12):
    """L-BFGS-B on the positive and negative parts of b, restarted until it stays put."""
    p, means = X.shape[1], X.mean(axis=0)
    units = np.where(X.std(axis=0) > 1e-9 * np.abs(means), X.std(axis=0), 1.0)
    Z = X - means

    def value_and_slope(x):
        b = (x[1 : p + 1] - x[p + 1 :]) / units
        size = np.sum((x[1 : p + 1] + x[p + 1 :]) / units)
        r = y - MEAN[family](x[0] + Z @ b)
        g = lam * (1 - a) * b - Z.T @ r / len(y)
        slope = np.concatenate([[-r.mean()], (lam * a + g) / units, (lam * a - g) / units])
        return objective(family, Z, y, lam * (1 - a), 0, b, x[0]) + lam * a * size, slope

    x, bounds = np.append(LINK[family](y.mean()), np.zeros(2 * p)), [(0, None)] * 2 * p
    for _ in range(5):
        options = {"ftol": ftol, "gtol": gtol, "maxls": 60}
        x = minimize(
            value_and_slope, x, jac=True, bounds=[(None, None), *bounds], options=options
        ).x
    b = (x[1 : p + 1] - x[p + 1 :]) / units
    return b, x[0] - means @ b
