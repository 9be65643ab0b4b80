"""The same grid, coefficients, deviance ratios and cross-validation curve as R's glmnet."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import glmkkt as gk
from tests.checks.cases import FAMILIES

FOLDER = Path(__file__).parent / "glmnet"
DATA, EXPECTED = (pd.read_csv(FOLDER / name) for name in ("data.csv", "expected.csv"))
X = DATA.filter(regex="^x")
WEIGHTED = {"weights": DATA.weights, "offset": DATA.offset, "standardize": True}
CASES = {
    "plain": {},
    "net": WEIGHTED | {"l1_ratio": 0.4, "penalty_factor": [0, 2, 0.5, 1, 1.5]},
    "limits": WEIGHTED
    | {"lower": [-np.inf, -0.1, -np.inf, -np.inf, 0], "upper": [0.3] + [np.inf] * 4},
    "origin": {"fit_intercept": False, "standardize": True},
}


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("case", CASES)
def test_against_glmnet(family, case):
    problem = gk.Problem(X, DATA[family], family=family, **CASES[case])
    glmnet = EXPECTED[(EXPECTED.family == family) & (EXPECTED.case == case)]
    np.testing.assert_allclose(gk.lambda_sequence(problem, 8), glmnet.lam, rtol=1e-7)
    assert gk.check_path(problem, glmnet.lam, glmnet[X.columns].T, glmnet.intercept)

    cv = gk.cross_validate(problem, glmnet.lam, folds=DATA.fold)
    np.testing.assert_allclose(cv.path.coefs, glmnet[X.columns].T, atol=1e-6)
    np.testing.assert_allclose(cv.path.intercepts, glmnet.intercept, atol=1e-6)
    np.testing.assert_allclose(cv.path.deviance_ratio, glmnet.ratio, atol=1e-7)
    np.testing.assert_allclose([cv.mean, cv.se], [glmnet["mean"], glmnet.se], rtol=1e-5)
    assert [cv.lam_min, cv.lam_1se] == [glmnet.lam @ glmnet["min"], glmnet.lam @ glmnet.one_se]
