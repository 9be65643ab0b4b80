"""`glmkkt fit` and `glmkkt lambda-max`."""

from __future__ import annotations

from argparse import Namespace
from typing import Any

import glmkkt as gk
from glmkkt.cli.files.stored import write_stored
from glmkkt.cli.objective import given, load_data, make_problem, protect_inputs, strengths
from glmkkt.cli.output import Outcome, save_plot


def fit(args: Namespace) -> Outcome:
    """Solve at one strength, along a path, or by cross-validation."""
    protect_inputs(args)
    if not args.cv and (stray := given(args, "folds", "seed")):
        raise ValueError(f"--{next(iter(stray))} applies only with --cv.")
    lams = strengths(args)
    single = lams is not None and len(lams) == 1
    if args.plot_kind and (args.cv or single):
        raise ValueError("--plot-kind applies only to a path.")
    data = load_data(args)
    problem = make_problem(args, data)
    result: gk.CrossValidation | gk.Fit | gk.Path
    scores: dict[str, Any] = {}
    if args.cv:
        result = cv = gk.cross_validate(problem, **given(args, "folds", "seed", "tol"))
        reports = {"lam_min": cv.path.report[cv.index_min], "lam_1se": cv.path.report[cv.index_1se]}
        scores = {"lam_min": cv.lam_min, "lam_1se": cv.lam_1se}
        scores["cv"] = {"lams": cv.lams, "mean": cv.mean, "se": cv.se}
    elif lams is not None and single:
        result = gk.solve(problem, lams[0], **given(args, "tol"))
        reports = {"s0": result.report}
    else:
        result = gk.solve_path(problem, lams, **given(args, "tol"))
        reports = {f"s{k}": report for k, report in enumerate(result.report)}
    if args.out:
        write_stored(args.out, data, reports)
    save_plot(result, args.plot, args.plot_kind)

    def record() -> dict[str, Any]:
        fits = reports.values()
        return {
            "optimal": bool(result),
            "names": data.names,
            "lams": [fit.lam for fit in fits],
            "intercepts": [fit.intercept for fit in fits],
            "coefs": [fit.coef for fit in fits],
            "relative_residuals": [fit.relative_residual for fit in fits],
            **scores,
        }

    return Outcome(bool(result), result.__repr__, record)


def lambda_max(args: Namespace) -> Outcome:
    """Give the threshold alone and in full, so that a script can use it."""
    value = gk.lambda_max(make_problem(args, load_data(args)))
    return Outcome(True, value.__repr__, lambda: {"lambda_max": value})
