"""The conformance kit's findings in words."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from glmkkt.display.problem import formula
from glmkkt.display.summary import Summary, listed, num, plural

if TYPE_CHECKING:
    from glmkkt.testing.conformance import Conformance
    from glmkkt.testing.trial import Fault

DEEDS = {
    "raises": "raises an exception",
    "changes its input": "changes the caller's arrays",
    "wrong form": "does not return (coef, intercept) as numbers",
    "not finite": "returns NaN or infinity",
    "not optimal": "returns a fit that is not optimal",
}


def failure_message(name: str, fault: Fault, origin: str, audit: Any, lines: str) -> str:
    problem = fault.case.problem
    return "\n".join(
        [
            f"FAILED: {name} {DEEDS[fault.kind]}.",
            f"Found with {origin}; shrunk to {plural(problem.n, 'row')} and "
            f"{plural(problem.p, 'column')}. Minimize {formula(problem, fault.case.lam)}.",
            fault.detail or str(fault.report),
            "To reproduce it, paste:",
            "",
            lines,
        ]
    )


def summarize_conformance(result: Conformance) -> Summary:
    cases = plural(result.n_cases, f"{result.scope.family} case")
    body = [f"Excused: {listed(result.excused)}."] if result.excused else []
    return Summary(f"PASSED: no fault in {cases} (tolerance {num(result.tol)}).", body)
