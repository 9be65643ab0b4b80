"""Time one Python peer's path on the problem in a folder. `paths.py` runs this.

It imports no glmkkt, so a peer that needs other versions can have an interpreter to itself.
Each peer gets X in the memory order it prefers, before the clock starts.
"""

import json
import sys
import time
import warnings
from pathlib import Path

import numpy as np


def centered(path):
    """Give an intercept to a least-squares path function. The columns are centered already."""

    def run(X, y, lams, l1_ratio, family, tol):
        return path(X, y - y.mean(), lams, l1_ratio, tol), np.full(len(lams), y.mean())

    return run


@centered
def lars(X, y, lams, l1_ratio, tol):
    from sklearn.linear_model import lars_path

    gram = "auto" if X.shape[0] > X.shape[1] else None
    knots, _, coefs = lars_path(
        X, y, Gram=gram, method="lasso", alpha_min=lams[-1] * 0.999, max_iter=100_000
    )
    result = np.zeros((X.shape[1], len(lams)))
    for j in np.flatnonzero(coefs.any(axis=1)):
        result[j] = np.interp(lams, knots[::-1], coefs[j, ::-1])
    return result


@centered
def sklearn(X, y, lams, l1_ratio, tol):
    from sklearn.linear_model import enet_path

    return enet_path(X, y, l1_ratio=l1_ratio, alphas=lams, tol=tol, max_iter=10**6)[1]


@centered
def celer(X, y, lams, l1_ratio, tol):
    from celer import celer_path

    return celer_path(X, y, "lasso", alphas=lams, l1_ratio=l1_ratio, tol=tol, max_iter=1000)[1]


def skglm(X, y, lams, l1_ratio, family, tol):
    import skglm

    if family == "gaussian":
        model = skglm.ElasticNet(l1_ratio=l1_ratio, tol=tol, max_iter=1000, warm_start=True)
    else:
        model = skglm.SparseLogisticRegression(tol=tol, max_iter=1000, warm_start=True)
    coefs, intercepts = np.empty((X.shape[1], len(lams))), np.empty(len(lams))
    for k, model.alpha in enumerate(lams):
        model.fit(X, y)
        coefs[:, k], intercepts[k] = model.coef_.ravel(), np.ravel(model.intercept_)[0]
    return coefs, intercepts


def glum(X, y, lams, l1_ratio, family, tol):
    from glum import GeneralizedLinearRegressor

    model = GeneralizedLinearRegressor(
        family=family, l1_ratio=l1_ratio, alpha=list(lams), alpha_search=True, gradient_tol=tol
    ).fit(X, y)
    return model.coef_path_.T, model.intercept_path_


def adelie(X, y, lams, l1_ratio, family, tol):
    import adelie

    glm = getattr(adelie.glm, family)(y)
    limits = {"tol": tol, "irls_tol": tol, "max_iters": 10**8, "adev_tol": 1.0, "ddev_tol": 0.0}
    state = adelie.grpnet(
        X, glm, alpha=l1_ratio, lmda_path=lams, early_exit=False, progress_bar=False, **limits
    )
    return state.betas.T.toarray(), state.intercepts


def time_cross_validation(X, y, lams, l1_ratio, tol, folds):
    from sklearn.linear_model import ElasticNetCV
    from sklearn.model_selection import PredefinedSplit

    settings = {"alphas": lams, "l1_ratio": l1_ratio, "tol": tol, "max_iter": 10**6}
    model, start = ElasticNetCV(cv=PredefinedSplit(folds), **settings), time.perf_counter()
    model.fit(X, y)
    return time.perf_counter() - start


def main():
    warnings.simplefilter("ignore")  # the result is checked afterwards
    folder = Path(sys.argv[1])
    job = json.loads((folder / "job.json").read_text())
    X = np.fromfile(folder / "X").reshape((job["n"], job["p"]), order="F")
    arguments = np.fromfile(folder / "y"), np.fromfile(folder / "lams"), job["l1_ratio"]
    run, times = globals()[job["peer"]], []
    warm_up = np.asfortranarray(X[:, :5]), arguments[0], arguments[1][:2], job["l1_ratio"]
    run(*warm_up, job["family"], 1e-3)  # imports and compilation are not timed
    while len(times) < job["repeats"] and sum(times) < 5:
        start = time.perf_counter()
        coefs, intercepts = run(X, *arguments, job["family"], job["tol"])
        times.append(time.perf_counter() - start)
    if "folds" in job:
        times = [time_cross_validation(X, *arguments, job["tol"], job["folds"])]
    np.concatenate([[min(times)], np.vstack([intercepts, coefs]).ravel("F")]).tofile(folder / "out")


if __name__ == "__main__":
    main()
