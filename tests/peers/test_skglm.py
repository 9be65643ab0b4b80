import os

import numpy as np
import pytest

import glmkkt as gk
from tests.peers.cases import FACTORS, W, X, Y, assert_advice_cures, assert_verifies

# Compiling skglm takes forty times as long as these fits do in plain Python.
os.environ.setdefault("NUMBA_DISABLE_JIT", "1")
skglm = pytest.importorskip("skglm")
skglm.penalties.separable.bool_ = np.bool_  # numba's own type is no dtype outside compiled code
pytestmark = pytest.mark.filterwarnings("ignore:::skglm", "ignore:::numba")
datafits, penalties, solvers = skglm.datafits, skglm.penalties, skglm.solvers
General = skglm.GeneralizedLinearEstimator
y, labels, counts = Y.values()
named = np.array(["control", "case"])[labels]


@pytest.mark.parametrize(
    ("model", "y"),
    [
        (skglm.Lasso(0.3, positive=True, tol=1e-10), y),
        (skglm.ElasticNet(0.3, 0.4, fit_intercept=False, tol=1e-10), y),
        (skglm.WeightedLasso(0.3, FACTORS, tol=1e-10), y),
        (skglm.SparseLogisticRegression(0.02, 0.6, tol=1e-10), named),
        (General(datafits.Poisson(), penalties.L1(0.1), solvers.ProxNewton(tol=1e-10)), counts),
        (
            General(
                datafits.WeightedQuadratic(W), penalties.L1(0.3), solvers.AndersonCD(tol=1e-10)
            ),
            y,
        ),
    ],
    ids=lambda case: type(case).__name__,
)
def test_a_tight_fit_passes_and_fails_on_changed_data(model, y):
    assert_verifies(model.fit(X, y), X, y)


def test_cross_validation_is_read_at_its_choice():
    cv = pytest.importorskip("skglm.cv").GeneralizedLinearEstimatorCV
    model = cv(
        datafits.Quadratic(), penalties.L1(9), solvers.AndersonCD(tol=1e-10), alphas=[2, 0.1]
    )
    assert assert_verifies(model.fit(X, y), X, y).report.lam == model.alpha_


def test_following_the_advice():
    audit = assert_advice_cures(skglm.Lasso(0.05, max_iter=1, max_epochs=3), X, y)
    assert "stop_crit_" in str(audit)


@pytest.mark.parametrize(
    ("model", "words"),
    [
        (skglm.MCPRegression(), "MCPRegression"),
        (skglm.GroupLasso(2), "GroupLasso"),
        (General(datafits.Huber(1), penalties.L1(1), solvers.AndersonCD(max_iter=0)), "Huber"),
        (General(penalty=penalties.SCAD(1, 3), solver=solvers.AndersonCD(max_iter=0)), "SCAD"),
    ],
)
def test_other_objectives_are_refused_by_name(model, words):
    with pytest.raises(ValueError, match=words):
        gk.verify(model.fit(X, y) if isinstance(model, General) else model, X, y)
