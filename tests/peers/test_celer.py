import numpy as np
import pytest

import glmkkt as gk
from tests.peers.cases import FACTORS, W, X, Y, assert_advice_cures, assert_verifies

celer = pytest.importorskip("celer")
pytestmark = pytest.mark.filterwarnings("ignore:::celer", "ignore:::sklearn")
y, labels, _ = Y.values()


@pytest.mark.parametrize(
    ("model", "y"),
    [
        (celer.Lasso(0.3, tol=1e-14), y),
        (celer.Lasso(0.3, positive=True, fit_intercept=False, tol=1e-14), y),
        (celer.ElasticNet(0.3, 0.4, weights=FACTORS + 1, tol=1e-14), y),
        (celer.Lasso(0.3, weights=np.r_[np.inf, FACTORS[1:] + 1], tol=1e-14), y),
        (celer.LogisticRegression(C=0.2, tol=1e-14), np.array(["control", "case"])[labels]),
    ],
    ids=lambda case: type(case).__name__,
)
def test_a_tight_fit_passes_and_fails_on_changed_data(model, y):
    assert_verifies(model.fit(X, y), X, y)


def test_sample_weights():
    assert_verifies(celer.Lasso(0.3, tol=1e-14).fit(X, y, sample_weight=W), X, y, weights=W)


@pytest.mark.parametrize("name", ["LassoCV", "ElasticNetCV"])
def test_cross_validation(name):
    try:
        model = getattr(celer, name)(alphas=[1, 0.1], cv=2, tol=1e-14)
    except TypeError:
        pytest.skip("celer's cross-validation needs scikit-learn 1.8 or older")
    assert_verifies(model.fit(X, y), X, y)


@pytest.mark.parametrize(
    ("model", "y"),
    [(celer.Lasso(0.05, max_iter=1, max_epochs=3), y), (celer.LogisticRegression(), labels)],
)
def test_following_the_advice(model, y):
    assert_advice_cures(model, X, y)


def test_groups_are_refused_by_name():
    with pytest.raises(ValueError, match="celer GroupLasso"):
        gk.verify(celer.GroupLasso(2).fit(X, y), X, y)
