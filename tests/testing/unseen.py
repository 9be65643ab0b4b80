"""A second collection, written after the kit's cases were tuned on the first.

Each faulty solver is a correct one from `textbook.py`, with one edit to its source.
"""

import inspect
from functools import partial

from tests.testing import textbook
from tests.testing.correct import ALL, BINOMIAL, BOUNDED, GAUSSIAN, GLMS, POISSON, elastic_net


def edited(solver, old, new):
    source, names = inspect.getsource(solver), dict(vars(textbook))
    assert old in source, f"{solver.__name__} has no {old!r}"
    exec(source.replace(old, new), names)
    return names[solver.__name__]


cd, gram, ista, fista, admm, newton = (
    partial(edited, getattr(textbook, name))
    for name in [
        "naive_cd",
        "covariance_cd",
        "backtracking",
        "accelerated",
        "splitting",
        "prox_newton",
    ]
)
MU, CHANGE = "mu = mean_of(family, b0 + X @ b)", "max(change, abs(new - b[j]))"


def remembering():
    """A solver that keeps the column norms of the last X of the same shape."""
    solver = cd("norms = (Z**2).sum(axis=0) / n", "norms = memo.setdefault(X.shape, Z.var(axis=0))")
    solver.__globals__["memo"] = {}
    return solver


FAULTY = {
    "centering forgotten": (GAUSSIAN, cd("X - x_mean, y", "X, y")),
    "y not centered back": (GAUSSIAN, cd("b, y_mean - x_mean @ b", "b, -x_mean @ b")),
    "norms before centering": (GAUSSIAN, cd("+ norms[j] * b[j]", "+ X[:, j] @ X[:, j] / n * b[j]")),
    "partial residual forgotten": (GAUSSIAN, cd(" + norms[j] * b[j]", "")),
    "first column skipped": (GAUSSIAN, cd("in range(p)", "in range(1, p)")),
    "break for continue": (GAUSSIAN, cd("continue", "break")),
    "isclose to zero": (GAUSSIAN, cd("norms[j] == 0", "np.isclose(norms[j], 0)")),
    "zeros stay zero": (GAUSSIAN, cd("norms[j] == 0", "norms[j] == 0 or (_ > 1 and b[j] == 0)")),
    "change without abs": (GAUSSIAN, cd(CHANGE, "max(change, new - b[j])")),
    "squared change under 1e-10": (GAUSSIAN, cd(CHANGE, "max(change, (new - b[j]) ** 2)")),
    "change of magnitudes": (GAUSSIAN, cd(CHANGE, "change + abs(new) - abs(b[j])")),
    "tolerance of 1e-5": (GAUSSIAN, cd("1e-10", "1e-5")),
    "300 sweeps": (GAUSSIAN, cd("20_000", "300")),
    "10 p sweeps": (GAUSSIAN, cd("20_000", "10 * p")),
    "zeros_like a row": (GAUSSIAN, cd("np.zeros(p)", "np.zeros_like(X[0])")),
    "float32 coefficients": (GAUSSIAN, cd("np.zeros(p)", "np.zeros(p, np.float32)")),
    "squeezed X": (GAUSSIAN, cd("X.shape", "np.squeeze(X).shape")),
    "wide X transposed": (GAUSSIAN, cd("n, p = X.shape", "n, p = max(X.shape), min(X.shape)")),
    "norms remembered": (GAUSSIAN, remembering()),
    "ridge weight over sd": (GAUSSIAN, gram("/ sd**2", "/ sd")),
    "sd of zero": (GAUSSIAN, gram("sd[sd < 1e-12] = 1.0", "pass")),
    "sample covariance": (GAUSSIAN, gram("Z.T @ Z / n", "np.atleast_2d(np.cov(Z.T))")),
    "old is an alias": (GAUSSIAN, gram("b.copy()", "b")),
    "two rounds of violators": (GAUSSIAN, gram("range(p + 1)", "range(2)")),
    "violators without abs": (GAUSSIAN, gram("np.abs(c - G @ b)", "(c - G @ b)")),
    "violators by 1%": (GAUSSIAN, gram("> l1)", "> 1.01 * l1)")),
    "violators by 1e-4": (GAUSSIAN, gram("> l1)", "> l1 + 1e-4)")),
    "np.allclose": (
        GAUSSIAN,
        gram("np.abs(b - old).max() <= 1e-10 * y.std()", "np.allclose(b, old)"),
    ),
    "intercept from scaled slopes": (GAUSSIAN, gram("center @ (b / sd)", "center @ b")),
    "threshold without rho": (GAUSSIAN, admm("lam * a / rho", "lam * a")),
    "primal residual only": (GAUSSIAN, admm("primal < 1e-11 and dual < 1e-11", "primal < 1e-11")),
    "dual residual only": (GAUSSIAN, admm("primal < 1e-11 and dual < 1e-11", "dual < 1e-11")),
    "intercept thresholded": (ALL, ista("b0 - t * g0", "shrink(b0 - t * g0, t * lam * a)")),
    "intercept left out of the rule": (ALL, ista("max(np.abs(d).max(), abs(d0))", "abs(d).max()")),
    "smallest step of 1e-3": (ALL, ista("t < 1e-30", "t < 1e-3")),
    "1,000 gradient steps": (ALL, ista("20_000", "1000")),
    "L from the smallest eigenvalue": (BOUNDED, fista("[-1]", "[0]")),
    "100 accelerated steps": (BOUNDED, fista("10_000", "100")),
    "ridge on the intercept": (
        BOUNDED,
        fista("np.append(0, lam * (1", "np.append(lam * (1 - a), lam * (1"),
    ),
    "weights normalized": (GLMS, newton("r / n + h", "r / w.sum() + h")),
    "intercept frozen": (GLMS, newton("r.sum() / w.sum()", "0.0")),
    "line search without the penalty": (GLMS, newton("+ lam * (a * np.abs", "+ 0 * (a * np.abs")),
    "no line search": (GLMS, newton("t > 1e-10", "False")),
    "three halvings": (GLMS, newton("t > 1e-10", "t > 0.2")),
    "five rounds": (GLMS, newton("range(100)", "range(5)")),
    "one sweep a round": (GLMS, newton("range(1000)", "range(1)")),
    "rounds until 1e-2": (GLMS, newton("< 1e-9", "< 1e-2")),
    "labels as -1 and 1": (BINOMIAL, newton("y - mu,", "2 * y - 1 - mu,")),
    "eta clipped at 10": (GLMS, newton(MU, "mu = mean_of(family, np.clip(b0 + X @ b, -10, 10))")),
    "mu at least 1e-4": (GLMS, newton(MU, MU + ".clip(1e-4)")),
    "mu at most 1e6": (POISSON, newton(MU, MU + ".clip(0, 1e6)")),
    "log of each count": (POISSON, newton("np.log(y.mean())\n", "np.log(y).mean()\n")),
    "math.exp": (
        BINOMIAL,
        newton(MU, "from math import exp; mu = 1 / (1 + np.vectorize(exp)(-b0 - X @ b))"),
    ),
}

CORRECT = {
    "naive updates": (GAUSSIAN, textbook.naive_cd),
    "naive updates, until the KKT residual is 1e-9": (
        GAUSSIAN,
        cd(CHANGE, "max(change, norms[j] * abs(new - b[j]) / 10)"),
    ),
    "naive updates, 1e-12 for zero": (GAUSSIAN, cd("norms[j] == 0", "norms[j] < 1e-12")),
    "covariance updates": (GAUSSIAN, textbook.covariance_cd),
    "backtracking": (ALL, textbook.backtracking),
    "backtracking by fifths": (ALL, ista("t *= 0.5", "t *= 0.2")),
    "backtracking that grows again": (
        ALL,
        ista("b, b0 = new, new0", "b, b0, t = new, new0, 1.1 * t"),
    ),
    "standardized FISTA": (BOUNDED, textbook.accelerated),
    "standardized ISTA": (BOUNDED, fista("(k - 1) / following", "0")),
    "adaptive ADMM": (GAUSSIAN, textbook.splitting),
    "ADMM with rho = lam": (GAUSSIAN, edited(textbook.splitting, "1.0\n    z, u", "lam\n    z, u")),
    "proximal Newton": (GLMS, textbook.prox_newton),
    "proximal Newton, damped by 1e-12": (GLMS, newton("** 2 / n", "** 2 / n + 1e-12")),
    "proximal Newton from zero": (GLMS, newton("    def value", "    b0 = 0.0\n    def value")),
    "scikit-learn, shuffled": (
        GAUSSIAN,
        partial(elastic_net, tol=1e-12, max_iter=10_000, selection="random"),
    ),
    "scikit-learn, from the Gram matrix": (
        GAUSSIAN,
        partial(elastic_net, tol=1e-8, max_iter=10_000, precompute=True),
    ),
}
