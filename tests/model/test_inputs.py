"""Every way of holding the same data gives the same answer."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import scipy.sparse

import glmkkt as gk
from tests.checks.cases import FAMILIES, METHODS, plant, sample

NAMES = list("abcdef")
COEF = [0.01, -0.02, 0, 0, 0.005, 0]


def memmap(X, folder):
    np.save(folder / "X.npy", X)
    return np.load(folder / "X.npy", mmap_mode="r")


def split_entries(X):
    """A CSR matrix that stores each cell twice, zeros included."""
    n, p = X.shape
    parts = np.repeat(X.ravel() / 2, 2), np.tile(np.repeat(np.arange(p), 2), n)
    return scipy.sparse.csr_array((*parts, 2 * p * np.arange(n + 1)))


STORAGE = {
    **{
        dtype: lambda X, _, dtype=dtype: X.astype(dtype)
        for dtype in ["f2", "f4", "longdouble", ">f8", "i1", "u1", "i8", "O"]
    },
    "lists": lambda X, _: X.tolist(),
    "fractions": lambda X, _: [list(map(Fraction, row)) for row in X],
    "fortran": lambda X, _: np.asfortranarray(X),
    "strided": lambda X, _: np.repeat(X, 2, axis=1)[:, ::2],
    "memmap": memmap,
    "csr": lambda X, _: scipy.sparse.csr_matrix(X.astype("i1")),
    "csc": lambda X, _: scipy.sparse.csc_array(X.astype("f4")),
    "lil": lambda X, _: scipy.sparse.lil_array(X),
    "repeated entries": lambda X, _: split_entries(X),
    "pandas": lambda X, _: pd.DataFrame(X, columns=NAMES).astype({"a": int, "b": "Int64"}),
    "polars": lambda X, _: pytest.importorskip("polars").DataFrame(X, NAMES, orient="row"),
}


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("storage", STORAGE)
def test_storage_changes_nothing(family, storage, tmp_path):
    X, y = sample(family)
    X = np.clip((15 * X).round(), 0, 100)
    X[:, 5] = 120 + X[:, 5] % 2
    plain, stored = (
        gk.Problem(columns, y, family=family, standardize=True)
        for columns in (X, STORAGE[storage](X, tmp_path))
    )
    found, expected = (gk.check(problem, 0.1, COEF, 0.1) for problem in (stored, plain))
    np.testing.assert_allclose(found.correlations, expected.correlations, rtol=1e-11)
    assert found.objective == pytest.approx(expected.objective, rel=1e-12)
    cv = gk.cross_validate(stored, [0.1, 0.03], folds=2)
    assert gk.check_path(plain, cv.lams, cv.path.coefs, cv.path.intercepts)
    assert cv.path.report[1].coef_error < 1e-5
    assert ("b[a]" in str(found)) == (storage in ("pandas", "polars"))


@pytest.mark.parametrize("family", FAMILIES)
def test_a_tall_problem_matches_the_plain_formula(family):
    case = plant(0, family, n=7000, extras=True, standardize=True)
    assert gk.check(case.problem(), case.lam, case.coef, case.intercept, tol=1e-11)
    np.testing.assert_allclose(gk.solve(case.problem(), case.lam).coef, case.coef, atol=1e-6)


@pytest.mark.parametrize(
    ("coding", "event"),
    [
        (lambda y: y == 1, None),
        (lambda y: y.astype("u1")[:, None], None),
        (lambda y: 2 * y - 1, "1"),
        (lambda y: y + 1, "2"),
        (lambda y: np.where(y, "control", "case").tolist(), "'control'"),
        (lambda y: pd.Series(np.where(y, "yes", "no")), "'yes'"),
        (lambda y: pd.Categorical(np.where(y, "yes", "no"), ["yes", "no"]), "'yes'"),
        (lambda y: pd.DataFrame({"y": np.where(y, "yes", "no")}), "'yes'"),
    ],
)
def test_the_label_that_sorts_last_is_the_event(coding, event):
    X, y = sample("binomial")
    fit = gk.solve(gk.Problem(X, y, family="binomial"), 0.05)
    report = gk.check(gk.Problem(X, coding(y), family="binomial"), 0.05, fit.coef, fit.intercept)
    assert report
    assert f"event (y = 1) is {event}" in str(report) if event else "event" not in str(report)


def test_weighted_proportions_equal_their_trials():
    grouped = gk.Problem([[0], [1]], [1 / 4, 2 / 3], family="binomial", weights=[4, 3])
    trials = gk.Problem([[0]] * 4 + [[1]] * 3, [1, 0, 0, 0, 1, 1, 0], family="binomial")
    assert gk.solve(grouped, 0).coef == pytest.approx([np.log(6)])
    assert gk.solve(grouped, 0.05).coef == pytest.approx(gk.solve(trials, 0.05).coef)


@pytest.mark.parametrize("family", FAMILIES)
def test_a_row_of_no_weight_has_no_say(family):
    X, y = sample(family)
    fit = gk.solve(gk.Problem(X[1:], y[1:], family=family, standardize=True), 0.05)
    X[0] = 1e12
    problem = gk.Problem(X, y, family=family, standardize=True, weights=np.arange(40) > 0)
    assert gk.check(problem, 0.05, fit.coef, fit.intercept).coef_error < 1e-6
    np.testing.assert_allclose(gk.solve(problem, 0.05).coef, fit.coef, atol=1e-6)


def test_named_coefficients_are_matched_to_columns():
    X, y = sample()
    problem = gk.Problem(pd.DataFrame(X, columns=NAMES), y)
    fit = gk.solve(problem, 0.05)
    backwards = pd.Series(fit.coef, NAMES)[::-1]
    assert gk.check(problem, 0.05, backwards)
    assert gk.check(problem, 0.05, backwards.to_dict())
    shuffled = pd.DataFrame(X, columns=NAMES)[NAMES[::-1]]
    np.testing.assert_allclose(fit.predict(shuffled), X @ fit.coef + fit.intercept)


def test_predictions_are_means_unless_the_link_is_asked_for():
    problem = gk.Problem([[0], [1]], [1, 3], family="poisson", offset=[0, 1])
    settings = {"coef": [[1, 0]], "intercept": [0.5, 2], "offset": [1]}
    assert gk.predict(problem, [[2]], **settings, kind="link").tolist() == [[3.5, 3]]
    np.testing.assert_allclose(gk.predict(problem, [[2]], **settings), np.exp([[3.5, 3]]))


@pytest.mark.parametrize("method", METHODS)
def test_the_callers_arrays_are_never_changed(method):
    case = plant(0, "poisson", extras=True, standardize=True)
    lams, start = np.array([0.05, 0.1]), np.full(6, 0.1)
    for array in [*case.arguments.values(), lams, start]:
        if isinstance(array, np.ndarray):
            array.flags.writeable = False
    problem = case.problem()
    assert gk.solve(problem, 0.05, method=method, start=start).report.gap < 1e-9
    assert gk.solve_path(problem, lams, method=method)
    assert gk.cross_validate(problem, lams, folds=3)


def test_a_report_keeps_its_own_copy_of_the_fit():
    coef, problem = np.array([0.5]), gk.Problem.from_gram([[1]], [1])
    reports = gk.check(problem, 0.5, coef), gk.check_path(problem, [0.5], coef[None])[0]
    coef[0] = 7
    assert [report.coef[0] for report in reports] == [0.5, 0.5]
