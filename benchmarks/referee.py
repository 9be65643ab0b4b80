"""The objective, the verdict and the minimizer in 130-digit decimals, using none of glmkkt.

Every float converts to a decimal exactly, so the referee judges the very problem that was given.
"""

from decimal import Context, Decimal

import numpy as np

PRECISE = Context(prec=130, traps=[], Emax=10**9, Emin=-(10**9))
"""The decimal context to work in."""
ZERO, ONE, INF, EPS = Decimal(0), Decimal(1), Decimal("inf"), Decimal(2.0**-52)
DAMPING, SOLVED = Decimal("1e-70"), Decimal("1e-45")


def exact(values):
    return np.frompyfunc(Decimal, 1, 1)(np.asarray(values, dtype=float))


def solve_damped(H, rhs, damping):
    """(x, pivots) for (H + diag(damping)) x = rhs, by Gauss-Jordan elimination."""
    table, pivots = np.column_stack([H + np.diag(damping), rhs]), []
    for k in range(len(H)):
        pivots.append(table[k, k])
        row = table[k] / table[k, k]
        table -= np.outer(table[:, k], row)
        table[k] = row
    return table[:, -1], np.array(pivots)


class Referee:
    """Q as a function of x = (intercept, slopes). Limits of 0 hold a missing intercept at 0.

    Takes the arguments of `Problem`. With `c`, it is `from_gram(XᵀX, c)` instead.
    """

    def __init__(
        self, lam, X, y, family="gaussian", l1_ratio=1, fit_intercept=True, standardize=False,
        weights=1, offset=0, penalty_factor=1, lower=-np.inf, upper=np.inf, c=None,
    ):  # fmt: skip
        (n, p), self.lam, self.family = X.shape, Decimal(float(lam)), family
        used = np.broadcast_to(weights, n) > 0
        w, self.y, self.offset = (exact(np.broadcast_to(v, n)[used]) for v in (weights, y, offset))
        self.w, self.c, self.is_gram = w / w.sum(), exact(np.zeros(p + 1)), c is not None
        if self.is_gram:
            self.w, self.c[1:] = w, exact(c)
        self.X, self.has_intercept = exact(np.column_stack([np.ones(n), X])[used]), fit_intercept
        centered = self.centered(self.X)
        self.Z = np.column_stack([self.X[:, 0], (centered if fit_intercept else self.X)[:, 1:]])
        self.spread = self.rms(self.Z)
        s = self.rms(centered) if standardize else ONE
        factor, mix = exact([0, *np.broadcast_to(penalty_factor, p)]), Decimal(float(l1_ratio))
        self.weight = factor * s
        self.l1, self.l2 = self.lam * mix * factor * s, self.lam * (1 - mix) * factor * s * s
        self.upper = exact([np.inf if fit_intercept else 0, *np.broadcast_to(upper, p)])
        self.lower = exact([-np.inf if fit_intercept else 0, *np.broadcast_to(lower, p)])
        self.sigma = (fit_intercept and self.rms(self.centered(self.y))) or self.rms(self.y) or ONE
        if self.is_gram:
            sizes = [abs(c) / d for c, d in zip(self.c, self.spread, strict=True) if d]
            self.sigma = max(sizes) or ONE

    def centered(self, values):
        return values - values[0] - self.w @ (values - values[0])  # exactly 0 for a constant

    def rms(self, values):
        return np.sqrt(self.w @ (values * values))

    def fitted(self, x):
        """Each row's mean and variance."""
        eta = self.X @ x + self.offset
        if self.family == "gaussian":
            return eta, 0 * eta + 1
        mu = np.exp(eta) if self.family == "poisson" else 1 / (1 + np.exp(-eta))
        return mu, mu if self.family == "poisson" else mu * (1 - mu)

    def objective(self, x):
        """Q, up to a constant."""
        eta = self.X @ x + self.offset
        if self.family == "gaussian":
            cumulant = eta * eta / 2
        elif self.family == "poisson":
            cumulant = np.exp(eta)
        else:
            cumulant = np.array([max(e, ZERO) + (1 + (-abs(e)).exp()).ln() for e in eta])
        return (
            self.w @ (cumulant - self.y * eta) + self.l1 @ abs(x) + (self.l2 * x / 2 - self.c) @ x
        )

    def excess(self, x, best):
        return self.objective(x) - self.objective(best)

    def typical_sizes(self):
        """For each entry of x, a value that would matter to the fit."""
        eta = self.sigma if self.family == "gaussian" else ONE
        return (eta / np.where(self.spread > 0, self.spread, ONE)).astype(float)

    def correlations(self, mu, columns):
        return (self.w * (self.y - mu)) @ columns + self.c

    def relative_residual(self, x):
        """The verdict's formula, line by line."""
        mu, variance = self.fitted(x)
        C = self.correlations(mu, self.Z)
        v = {"gaussian": ONE, "binomial": ONE / 4, "poisson": self.w @ self.y or ONE}[self.family]
        u = abs(C[0]) * self.has_intercept
        for j in range(1, len(x)):
            if d := max(self.spread[j], self.l1[j] / self.sigma) or (self.l2[j] / v).sqrt():
                h, z = v * d * d + self.l2[j], v * d * d * x[j] + C[j]
                free = (z - min(max(z, -self.l1[j]), self.l1[j])) / h
                u = max(u, h * abs(min(max(free, self.lower[j]), self.upper[j]) - x[j]) / d)
        if self.is_gram:
            return u / self.sigma
        size = self.rms(self.X) @ abs(x) + self.rms(self.offset)
        noise = min(8 * EPS * self.rms(variance) * size, self.sigma / 10**7)
        given = self.rms(self.y) + (self.family == "gaussian") * self.rms(self.offset)
        excess = u - 8 * EPS * given - noise
        rho = max(self.rms(self.y - mu), self.sigma / 1000 if self.lam == 0 else ZERO)
        return excess / rho if excess > 0 else ZERO

    def margins(self, x, C):
        """How far each C lies inside its allowed range, from below and from above."""
        low = self.l2 * x + np.where(x > 0, self.l1, -self.l1)
        high = self.l2 * x + np.where(x < 0, -self.l1, self.l1)
        return np.where(x <= self.lower, INF, C - low), np.where(x >= self.upper, INF, high - C)

    def minimize(self, start):
        """A point that meets the KKT conditions to 45 digits, by Newton's method; or None."""
        x = np.minimum(np.maximum(start, self.lower), self.upper)
        units = np.where(self.spread > 0, self.spread, ONE)
        for _ in range(300):
            mu, variance = self.fitted(x)
            below, above = self.margins(x, self.correlations(mu, self.X))
            pull = np.minimum(below, ZERO) - np.minimum(above, ZERO)
            urgency = abs(pull) / units / self.sigma
            if urgency.max() < SOLVED:
                return x
            free = ((x != 0) | (self.l1 == 0)) & (self.lower < x) & (x < self.upper)
            if urgency[free].max(initial=ZERO) < SOLVED * max(urgency.max(), ONE / 10**10):
                free[urgency.argmax()] = True
            H = (self.X[:, free].T * (self.w * variance)) @ self.X[:, free] + np.diag(self.l2[free])
            step = 0 * x
            step[free] = solve_damped(H, pull[free], DAMPING * units[free] ** 2)[0]
            x = self._advance(x, step)
            if (abs(x) * units).max() > self.sigma * 10**50:
                break
        return None

    def _advance(self, x, step):
        """Go along the step as far as the first zero or limit, and no further than Q falls."""
        wall = np.where(step > 0, self.upper, self.lower)
        wall[(x * step < 0) & (self.l1 > 0)] = ZERO
        times = np.where(step != 0, (wall - x) / step, INF)
        t = min(ONE, times.min())
        if self.family != "gaussian" and (reach := t * abs(self.X @ step).max()) > 0.5:
            t, before = t * min(ONE, 50 / reach), self.objective(x)
            while not self.objective(x + t * step) <= before:
                t /= 2
        return np.where(times <= t, wall, x + t * step)

    def has_minimizer(self):
        """No direction escapes exactly if the signed rows cancel under positive weights."""
        if self.family == "gaussian":
            return not self.is_gram or self.minimize(0 * self.c) is not None
        free = (self.l1 == 0) & (self.l2 == 0) & (self.spread > 0)
        rows, axes = self.X[:, free] / self.spread[free], exact(np.eye(free.sum()))
        up = (self.y == 1) & (self.family == "binomial")
        walls = [axes[self.lower[free] > -INF], -axes[self.upper[free] < INF]]
        signed = np.vstack([rows[self.y != 0], -rows[~up], *walls])
        # Least squares with coefficients of at least 0 looks for those weights.
        cone = Referee(0, np.ones(signed.T.shape), 0, fit_intercept=False, lower=0)
        cone.X[:, 1:] = signed.T
        cone.y = rows[self.y == 0].sum(axis=0) - rows[up].sum(axis=0) + ZERO
        return cone.rms(cone.y - cone.X @ cone.minimize(0 * cone.c)) < Decimal("1e-30")

    def boundary(self, best, width):
        """The columns within `width` of their boundary, and the Gram matrix and ridge on them."""
        margin = np.minimum(*self.margins(best, self.correlations(self.fitted(best)[0], self.Z)))
        tied = (margin <= self.spread * self.sigma * width) & (np.arange(len(best)) > 0)
        H = (self.Z[:, tied].T * self.w) @ self.Z[:, tied] + np.diag(self.l2[tied])
        return tied, H, np.where(H.diagonal() > 0, H.diagonal(), ONE)

    def distance(self, x, best):
        """From x's slopes to the flat that holds every minimizer: to the minimizer, if unique."""
        (tied, H, sizes), away = self.boundary(best, Decimal("1e-35")), x - best
        damping = np.full(len(H), DAMPING * sizes.min(initial=ONE))
        away[tied] = solve_damped(H, H @ away[tied], damping)[0]
        return (away[1:] @ away[1:]).sqrt()

    def is_independent(self, best):
        """Whether each boundary column lies 1e-5 of its length or more from those before it."""
        _, H, sizes = self.boundary(best, Decimal("1e-6"))
        return (solve_damped(H, sizes, DAMPING * sizes)[1] > sizes / 10**10).all()
