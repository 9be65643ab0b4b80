"""Data for the adapters' tests, and the two assertions that every adapter must meet."""

import ast
import re
from pathlib import Path

import numpy as np

import glmkkt as gk

rng = np.random.default_rng(0)
N, P = 120, 6
_correlation = 0.6 ** np.abs(np.subtract.outer(np.arange(P), np.arange(P)))
X = (rng.multivariate_normal(np.zeros(P), _correlation, N) + 0.5) * [1, 3, 0.4, 2, 1, 0.7]
_eta = X @ [1, -0.3, 1.5, 0, 0, -0.8]
Y = {
    "gaussian": 5 + 3 * _eta + 2 * rng.normal(size=N),
    "binomial": (rng.random(N) < 1 / (1 + np.exp(-1 - _eta))).astype(int),
    "poisson": rng.poisson(np.exp(0.5 + _eta / 3)),
}
W = rng.uniform(0.5, 3, N)
OFFSET = rng.normal(scale=0.3, size=N)
FACTORS = np.array([1, 0, 2, 1, 3, 0.5])
NAMES = ["age", "dose", "bmi", "pulse", "sleep", "iron"]
RDS = Path(__file__).parent / "rds"


def assert_verifies(model, X, y, **settings):
    """The fit passes on its own data, and fails once a few responses trade places."""
    audit = gk.verify(model, X, y, **settings)
    assert audit.optimal and not audit.causes, audit
    changed = np.array(y)
    changed[:20] = changed[:20][::-1]
    assert not gk.verify(model, X, changed, **settings).optimal
    return audit


def advised(audit, cause="stopped_early"):
    """The keyword arguments that the printed report says to refit with."""
    advice = audit.origin.advice[cause]
    assert advice in " ".join(str(audit).split())
    arguments = re.search(r"Refit with (.*?)\.( |$)", advice)[1]
    call = ast.parse(f"f({arguments})", mode="eval").body
    return {keyword.arg: ast.literal_eval(keyword.value) for keyword in call.keywords}


def assert_advice_cures(model, X, y):
    """A loose estimator is said to have stopped early, and passes once refitted as advised."""
    audit = gk.verify(model.fit(X, y), X, y)
    assert audit.causes == {"stopped_early"}, audit
    cured = gk.verify(model.set_params(**advised(audit)).fit(X, y), X, y)
    assert cured.optimal, cured
    return audit
