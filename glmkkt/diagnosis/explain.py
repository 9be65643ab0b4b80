"""Say why a fit is not optimal, and how much it matters."""

from __future__ import annotations

from typing import Any

from glmkkt.checks.kkt import check, check_path
from glmkkt.checks.report import PathReport, Report
from glmkkt.diagnosis.audit import Audit
from glmkkt.diagnosis.impact import Impact, measure, measure_path
from glmkkt.diagnosis.origin import Origin
from glmkkt.model import inputs
from glmkkt.model.problem import Problem


@inputs.refuses_alpha
def explain(
    problem: Problem,
    lam: Any,
    coef: Any,
    intercept: Any = None,
    *,
    tol: float = 1e-6,
    origin: Origin | None = None,
) -> Audit:
    """Check a fit and, if it fails, say why."""
    report = check(problem, lam, coef, intercept, tol=tol)
    return _audit(report, [measure(report)], origin)


@inputs.refuses_alpha
def explain_path(
    problem: Problem,
    lams: Any,
    coefs: Any,
    intercepts: Any = None,
    *,
    tol: float = 1e-6,
    origin: Origin | None = None,
) -> Audit:
    """`explain` for a whole path. `coefs` has one column per lam."""
    report = check_path(problem, lams, coefs, intercepts, tol=tol)
    return _audit(report, measure_path(report), origin)


def _audit(report: Report | PathReport, impacts: list[Impact], origin: Origin | None) -> Audit:
    failing = [impact for impact in impacts if not impact.optimal]
    causes = {"stopped_early" if f.relative_excess < 1e-5 else "unknown" for f in failing}
    worst = max(failing or impacts, key=lambda impact: impact.relative_excess)
    return Audit(report, not failing, causes, None, worst, origin)
