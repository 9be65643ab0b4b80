import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

import glmkkt as gk
from tests.peers.cases import FACTORS, NAMES, OFFSET, N, W, X, Y, advised, assert_verifies

pytestmark = pytest.mark.filterwarnings("ignore:::statsmodels")
TIGHT = {"zero_tol": 0, "cnvrg_tol": 1e-12, "maxiter": 10_000}
SLSQP = {"acc": 1e-16, "disp": 0}
y, labels, counts = Y.values()
X = X - X.mean(axis=0).round(1)  # statsmodels' sweeps are slow, and this saves most of them
ONES = sm.add_constant(X)
Binomial, POISSON = sm.families.Binomial, sm.families.Poisson()
TRIALS = np.c_[counts, 1 + np.arange(N) % 3]
REPEATS = 1 + np.arange(N) % 4


@pytest.mark.parametrize(
    ("model", "y", "l1_ratio"),
    [
        (sm.OLS(y, ONES), y, 1),
        (sm.OLS(y, ONES), y, 0.4),
        (sm.OLS(y, ONES), y, 0),
        (sm.WLS(y, ONES, weights=W), y, 0.4),
        (sm.WLS(y, ONES, weights=W), y, 0),
        (sm.GLM(y, ONES, var_weights=W), y, 0.4),
        (sm.GLM(labels, ONES, Binomial(), freq_weights=REPEATS, offset=OFFSET), labels, 1),
        (sm.GLM(TRIALS, ONES, Binomial()), TRIALS, 0.4),
        (sm.GLM(counts, ONES, POISSON, freq_weights=REPEATS, var_weights=W), counts, 0.4),
        (sm.GLM(counts, ONES, POISSON, exposure=W), counts, 1),
    ],
    ids=lambda case: type(case).__name__,
)
def test_a_tight_fit_passes_and_fails_on_changed_data(model, y, l1_ratio):
    alpha = 0.05 * np.r_[0, FACTORS]
    result = model.fit_regularized(alpha=alpha, L1_wt=l1_ratio, **TIGHT)
    assert assert_verifies(result, ONES, y, lam=alpha, l1_ratio=l1_ratio).origin.same_data
    assert gk.verify(result, X, y, lam=0.05, penalty_factor=np.r_[0, FACTORS], l1_ratio=l1_ratio)


def test_a_scalar_alpha_penalizes_the_constant():
    result = sm.OLS(y, ONES).fit_regularized(alpha=0.3, **TIGHT)
    assert "penalizes the constant" in str(assert_verifies(result, ONES, y, lam=0.3, l1_ratio=1))
    assert not gk.check(gk.Problem(X, y), 0.3, result.params[1:], result.params[0])


@pytest.mark.parametrize("alpha", [3, 3 * np.r_[0, FACTORS]])
@pytest.mark.parametrize(
    ("model", "y"),
    [
        (sm.Logit(labels, ONES), labels),
        (sm.Poisson(counts, ONES), counts),
        (sm.Poisson(counts, ONES, offset=OFFSET, exposure=W), counts),
    ],
)
def test_logit_and_poisson_remember_alpha(model, y, alpha):
    result = model.fit_regularized(alpha=alpha, L1_wt=0.5, **SLSQP)
    assert_verifies(result, ONES, y)
    assert gk.verify(result, ONES, y, lam=alpha)
    for wrong in ({"lam": 2}, {"l1_ratio": 0.5}):
        with pytest.raises(ValueError, match="was fitted with"):
            gk.verify(result, ONES, y, **wrong)


def test_an_offset_beside_an_exposure():
    mine = OFFSET.copy()  # statsmodels adds the log exposure into this array
    result = sm.GLM(counts, ONES, POISSON, offset=mine, exposure=W).fit_regularized(
        alpha=0.05, **TIGHT
    )
    for offset in (None, mine, OFFSET, OFFSET + np.log(W)):
        assert gk.verify(result, ONES, counts, lam=0.05, l1_ratio=1, offset=offset)
    assert not gk.verify(result, ONES, counts, lam=0.05, l1_ratio=1, offset=2 * OFFSET)


def test_columns_are_matched_by_name_and_the_constant_is_supplied():
    frame = pd.DataFrame(X, columns=NAMES).assign(y=y)
    for model in (
        smf.ols("y ~ dose + age", frame),
        sm.OLS(y, sm.add_constant(frame[["iron", "bmi"]])),
    ):
        assert_verifies(model.fit_regularized(alpha=0.3, **TIGHT), frame, y, lam=0.3, l1_ratio=1)


def test_a_formula_is_expanded():
    frame = pd.DataFrame(X, columns=NAMES).assign(y=y, site=np.resize(["a", "b", "c"], N))
    result = smf.ols("y ~ age * dose + C(site)", frame).fit_regularized(alpha=0.1, **TIGHT)
    assert assert_verifies(result, frame, y, lam=0.1, l1_ratio=1).origin.same_data
    assert gk.verify(result, result.model.exog, y, lam=0.1, l1_ratio=1)
    with pytest.raises(ValueError, match="does not fit the formula"):
        gk.verify(result, frame.drop(columns="site"), y, lam=0.1, l1_ratio=1)


def test_what_statsmodels_forgets_is_asked_for():
    result = sm.OLS(y, ONES).fit_regularized(alpha=0.3)
    with pytest.raises(ValueError, match=r"Pass lam=.*alpha.*Pass l1_ratio=.*L1_wt"):
        gk.verify(result, ONES, y)
    with pytest.raises(ValueError, match="Pass l1_ratio="):
        gk.verify(result, ONES, y, lam=0.3)
    assert gk.verify(sm.OLS(y, ONES).fit_regularized(alpha=0.3, L1_wt=0), ONES, y, lam=0.3)


def test_a_wrong_lam_is_not_blamed_on_the_solver():
    result = sm.OLS(y, ONES).fit_regularized(alpha=0.3, **TIGHT)
    audit = gk.verify(result, ONES, y, lam=0.15, l1_ratio=1)
    assert audit.causes == {"lambda"} and audit.implied_lam == pytest.approx(0.3)


def test_converged_with_a_coefficient_frozen_at_zero():
    rng = np.random.default_rng(2)
    X = rng.normal(size=(60, 1)) + 0.6 * rng.normal(size=(60, 6))
    y = X @ [2, -2, 1, 0, 0.5, -1] + rng.normal(size=60)
    model = sm.OLS(y, X)
    result = model.fit_regularized(alpha=0.05, maxiter=1000)
    audit = gk.verify(result, X, y, lam=0.05, l1_ratio=1)
    assert result.converged and audit.causes == {"stopped_early"}
    assert "Frozen at zero" in str(audit) and "converged=True" in str(audit)
    cured = model.fit_regularized(alpha=0.05, **advised(audit))
    assert gk.verify(cured, X, y, lam=0.05, l1_ratio=1)
    assert np.count_nonzero(cured.params) > np.count_nonzero(result.params)


@pytest.mark.parametrize(
    ("model", "y", "loose", "settings"),
    [
        (sm.GLM(counts, ONES, POISSON), counts, {"maxiter": 3}, {"l1_ratio": 1}),
        (sm.GLM(labels, ONES, Binomial()), labels, {"L1_wt": 0}, {}),
        (sm.Logit(labels, ONES), labels, {"disp": 0, "acc": 1e-6}, {}),
    ],
)
def test_following_the_advice(model, y, loose, settings):
    audit = gk.verify(model.fit_regularized(alpha=0.02, **loose), ONES, y, lam=0.02, **settings)
    assert audit.causes == {"stopped_early"}
    arguments = loose | advised(audit)
    cured = model.fit_regularized(alpha=0.02, **arguments)
    assert gk.verify(cured, ONES, y, lam=0.02, l1_ratio=arguments.get("L1_wt", 1))


def test_a_family_object_that_two_models_share_spoils_the_fit():
    shared, alpha = Binomial(), 0.05 * np.r_[0, FACTORS]
    sm.GLM(TRIALS, ONES, shared)
    result = sm.GLM(labels, ONES, shared).fit_regularized(alpha=alpha, **TIGHT)
    audit = gk.verify(result, ONES, labels, lam=alpha, l1_ratio=1)
    assert result.converged and not audit.optimal and "family object of its own" in str(audit)


@pytest.mark.parametrize("model", [sm.OLS(y, ONES), sm.WLS(y, ONES, weights=W)])
def test_a_refit_is_named(model):
    result = model.fit_regularized(alpha=0.8, refit=True, **TIGHT)
    audit = gk.verify(result, ONES, y, lam=0.8, l1_ratio=1)
    assert audit.causes == {"refit"}
    cured = model.fit_regularized(alpha=0.8, **advised(audit, "refit"), **TIGHT)
    assert gk.verify(cured, ONES, y, lam=0.8, l1_ratio=1)


@pytest.mark.parametrize(
    ("X", "y", "words"), [(X[5:], y[5:], "120 rows"), (X, y + 0.01, "y is not")]
)
def test_other_data_are_told_from_stopping_early(X, y, words):
    result = sm.OLS(Y["gaussian"], ONES).fit_regularized(alpha=0.3, maxiter=5)
    audit = gk.verify(result, X, y, lam=0.3, l1_ratio=1)
    assert "stopped_early" not in audit.causes and words in str(audit)


@pytest.mark.parametrize(
    ("fit", "words"),
    [
        (lambda: sm.Probit(labels, ONES).fit_regularized(alpha=1, disp=0), "Probit"),
        (lambda: sm.MNLogit(counts % 3, ONES).fit_regularized(alpha=1, disp=0), "MNLogit"),
        (lambda: sm.GLS(y, ONES, W).fit_regularized(alpha=1), "GLS"),
        (lambda: sm.OLS(y, ONES).fit(), "fit_regularized"),
        (lambda: sm.OLS(y, ONES), "fit_regularized"),
        (lambda: sm.GLM(y, ONES).fit_regularized(alpha=1, L1_wt=0), "L1_wt=0"),
        (
            lambda: sm.GLM(
                labels, ONES, sm.families.Binomial(sm.families.links.CLogLog())
            ).fit_regularized(alpha=1),
            "cloglog",
        ),
    ],
)
def test_other_objectives_are_refused_by_name(fit, words):
    with pytest.raises((TypeError, ValueError), match=words):
        gk.verify(fit(), ONES, y, lam=1)
