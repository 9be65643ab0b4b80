"""Small problems that are full of ties, and a KKT check that shares no code with the package."""

from fractions import Fraction as F
from math import inf

import numpy as np
from hypothesis import strategies as st

import glmkkt as gk

LAMS = st.sampled_from([F(0), F(1, 10), F(1, 4), F(1, 2), F(1), F(2)])


def vectors(values, size):
    return st.lists(st.sampled_from(values), min_size=size, max_size=size)


@st.composite
def problems(draw, mixes=(1, 1, F(1, 2), 0), most=5, standardize=False):
    """Whole-number data, often with p > n or a repeated column, and any mix of the options."""
    n, p = draw(st.integers(2, 6)), draw(st.integers(1, most))
    X = np.array([draw(vectors([1, -1, 0, 2, -2], n)) for _ in range(p)]).T
    if p > 1 and draw(st.booleans()):
        X[:, -1] = draw(st.sampled_from([1, -1, 2])) * X[:, 0]
    options = {
        "weights": vectors([1, 2, F(1, 2), 0], n).filter(any),
        "offset": vectors([0, 1, F(-1, 2)], n),
        "penalty_factor": vectors([1, 2, F(1, 2), 0], p),
        "lower": vectors([-inf, 0, F(-1, 2), -1], p),
        "upper": vectors([inf, 0, F(1, 3), 1], p),
    }
    return gk.Problem(
        X,
        draw(vectors([3, -2, 1, 0, 5, -4], n)),
        l1_ratio=draw(st.sampled_from(mixes)),
        fit_intercept=draw(st.booleans()),
        standardize=standardize,
        **draw(st.fixed_dictionaries({}, optional=options)),
    )


@st.composite
def singular_grams(draw, l1_ratio=1, most=4):
    """G = AᵀA of low rank, with a c that need not lie in its range."""
    p = draw(st.integers(2, most))
    A = np.array(draw(st.lists(vectors([1, -1, 0, 2], p), min_size=1, max_size=p - 1)))
    return gk.Problem.from_gram(A.T @ A, draw(vectors([1, -2, 3, 0], p)), l1_ratio=l1_ratio)


def is_minimizer(problem, lam, coef):
    """No coordinate has a direction of descent, going by the residuals in fractions."""

    def given(name, default, size):
        values = problem.given[name]
        return np.array([default] * size if values is None else values.tolist(), dtype=object)

    b, lam, mix = np.array([F(str(v)) for v in coef]), F(str(lam)), F(problem.given["l1_ratio"])
    X, w = problem.given["X"].astype(object), F(1) * given("weights", 1, problem.n)
    r = given("y", 0, problem.n) - given("offset", 0, problem.n) - X @ b
    if problem.fit_intercept:
        r = r - w @ r / w.sum()
    C, factor = X.T @ (w * r) / w.sum(), given("penalty_factor", 1, problem.p)
    lower, upper = given("lower", -inf, problem.p), given("upper", inf, problem.p)
    for j in range(problem.p):
        for way, end in [(-1, lower[j]), (1, upper[j])]:
            kink = 1 if way * b[j] >= 0 else -1
            slope = lam * factor[j] * (mix * kink + (1 - mix) * way * b[j]) - way * C[j]
            if way * b[j] > way * end or (b[j] != end and slope < 0):
                return False
    return True


def floats(values):
    return np.array([float(value) for value in values])
