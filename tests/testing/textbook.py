"""Correct solvers as a student would write them, for `unseen.py` to put one slip into each."""

import numpy as np
from scipy.special import expit


def shrink(z, t):
    return np.sign(z) * np.maximum(np.abs(z) - t, 0.0)


def mean_of(family, eta):
    return {"gaussian": np.asarray, "binomial": expit, "poisson": np.exp}[family](eta)


def loss_of(family, y, eta):
    if family == "gaussian":
        return np.mean((y - eta) ** 2) / 2
    return np.mean((np.logaddexp(0, eta) if family == "binomial" else np.exp(eta)) - y * eta)


def naive_cd(family, X, y, lam, a):
    n, p = X.shape
    x_mean, y_mean = X.mean(axis=0), y.mean()
    Z, r = X - x_mean, y - y_mean
    norms = (Z**2).sum(axis=0) / n
    b = np.zeros(p)
    for _ in range(20_000):
        change = 0.0
        for j in range(p):
            if norms[j] == 0:
                continue
            rho = Z[:, j] @ r / n + norms[j] * b[j]
            new = shrink(rho, lam * a) / (norms[j] + lam * (1 - a))
            r -= Z[:, j] * (new - b[j])
            change = max(change, abs(new - b[j]))
            b[j] = new
        if change < 1e-10:
            break
    return b, y_mean - x_mean @ b


def covariance_cd(family, X, y, lam, a):
    X = np.array(X, dtype=float)
    n, p = X.shape
    center, sd = X.mean(axis=0), X.std(axis=0)
    sd[sd < 1e-12] = 1.0
    Z = (X - center) / sd
    G, c = Z.T @ Z / n, Z.T @ (y - y.mean()) / n
    l1, l2 = lam * a / sd, lam * (1 - a) / sd**2
    b, active = np.zeros(p), np.zeros(p, dtype=bool)
    for _ in range(p + 1):
        entering = ~active & (np.abs(c - G @ b) > l1)
        if not entering.any():
            break
        active |= entering
        for _ in range(5000):
            old = b.copy()
            for j in np.flatnonzero(active):
                b[j] = shrink(c[j] - G[j] @ b + G[j, j] * b[j], l1[j]) / (G[j, j] + l2[j])
            if np.abs(b - old).max() <= 1e-10 * y.std():
                break
    return b / sd, y.mean() - center @ (b / sd)


def backtracking(family, X, y, lam, a):
    n, p = X.shape
    b, b0, t = np.zeros(p), 0.0, 1.0
    for _ in range(20_000):
        eta = b0 + X @ b
        r, f = y - mean_of(family, eta), loss_of(family, y, eta)
        g, g0 = -X.T @ r / n, -r.mean()
        while True:
            new, new0 = shrink(b - t * g, t * lam * a) / (1 + t * lam * (1 - a)), b0 - t * g0
            d, d0 = new - b, new0 - b0
            model = f + g @ d + g0 * d0 + (d @ d + d0**2) / (2 * t)
            if loss_of(family, y, new0 + X @ new) <= model + 1e-15 * abs(f) or t < 1e-30:
                break
            t *= 0.5
        b, b0 = new, new0
        if max(np.abs(d).max(), abs(d0)) < 1e-11:
            break
    return b, b0


def accelerated(family, X, y, lam, a):
    n, p = X.shape
    center, sd = X.mean(axis=0), np.where(X.std(axis=0) > 1e-12, X.std(axis=0), 1.0)
    A = np.column_stack([np.ones(n), (X - center) / sd])
    l1, l2 = np.append(0, lam * a / sd), np.append(0, lam * (1 - a) / sd**2)
    L = np.linalg.eigvalsh(A.T @ A / n)[-1] * (0.25 if family == "binomial" else 1.0)
    x, v, k = np.zeros(p + 1), np.zeros(p + 1), 1.0
    for _ in range(10_000):
        gradient = A.T @ (mean_of(family, A @ v) - y) / n
        new = shrink(L * v - gradient, l1) / (L + l2)
        following = (1 + np.sqrt(1 + 4 * k * k)) / 2
        v, moved = new + (k - 1) / following * (new - x), np.linalg.norm(new - x)
        x, k = new, following
        if moved < 1e-12:
            break
    return x[1:] / sd, x[0] - center @ (x[1:] / sd)


def splitting(family, X, y, lam, a):
    n, p = X.shape
    Z = X - X.mean(axis=0)
    G, c, rho = Z.T @ Z / n, Z.T @ (y - y.mean()) / n, 1.0
    z, u = np.zeros(p), np.zeros(p)
    for k in range(20_000):
        x = np.linalg.solve(G + (rho + lam * (1 - a)) * np.eye(p), c + rho * (z - u))
        old, z = z, shrink(x + u, lam * a / rho)
        u = u + x - z
        primal, dual = np.linalg.norm(x - z), rho * np.linalg.norm(z - old)
        if primal < 1e-11 and dual < 1e-11:
            break
        factor = 2.0 if primal > 10 * dual else 0.5 if dual > 10 * primal else 1.0
        if k < 200:
            rho, u = rho * factor, u / factor
    return z, y.mean() - X.mean(axis=0) @ z


def prox_newton(family, X, y, lam, a):
    n, p = X.shape
    b = np.zeros(p)
    b0 = np.log(y.mean() / (1 - y.mean())) if family == "binomial" else np.log(y.mean())

    def value(b, b0):
        return loss_of(family, y, b0 + X @ b) + lam * (a * np.abs(b).sum() + (1 - a) / 2 * b @ b)

    for _ in range(100):
        mu = mean_of(family, b0 + X @ b)
        w = np.maximum(mu * (1 - mu) if family == "binomial" else mu, 1e-10)
        r, new, new0 = y - mu, b.copy(), b0
        for _ in range(1000):
            shift = r.sum() / w.sum()
            r, new0, change = r - w * shift, new0 + shift, abs(shift)
            for j in range(p):
                h = w @ X[:, j] ** 2 / n
                if h > 0:
                    step = shrink(X[:, j] @ r / n + h * new[j], lam * a) / (h + lam * (1 - a))
                    r, change = r - w * X[:, j] * (step - new[j]), max(change, abs(step - new[j]))
                    new[j] = step
            if change < 1e-11:
                break
        d, d0, t, start = new - b, new0 - b0, 1.0, value(b, b0)
        while not value(b + t * d, b0 + t * d0) <= start + 1e-12 * abs(start) and t > 1e-10:
            t /= 2
        b, b0 = b + t * d, b0 + t * d0
        if max(np.abs(d).max(), abs(d0)) < 1e-9:
            break
    return b, b0
