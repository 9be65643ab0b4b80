"""Exact results in words."""

from __future__ import annotations

from typing import TYPE_CHECKING

from glmkkt.display.problem import convention
from glmkkt.display.summary import Summary, plural
from glmkkt.display.working import condition_line, intercept_line, shown

if TYPE_CHECKING:
    from glmkkt.exact.kkt import ExactReport

SHOWN = 5


def reading_note(binary: bool) -> str:
    """Which numbers the floats were taken for."""
    if binary:
        return "This concerns the stored binary values of the data, not their decimal reading."
    return "This concerns the decimal reading of the data: a float is the decimal it prints as."


def _first(lines: list[str], total: int) -> list[str]:
    more = [f"... and {total - len(lines):,} more."] if total > len(lines) else []
    return [f"  {line}" for line in lines + more]


def summarize_check(report: ExactReport) -> Summary:
    problem = report.problem
    where = f"at lam = {shown(report.lam)} ({convention(problem)})"
    conditions = plural(problem.p + report.intercept_checked, "condition")
    if report.optimal:
        headline, columns = f"OPTIMAL {where}: no failure in {conditions}.", list(range(problem.p))
    else:
        columns, failures = report.failing, len(report.failing) + (report.mean_residual != 0)
        verb = "fails" if failures == 1 else "fail"
        headline = f"NOT OPTIMAL {where}: {failures:,} of {conditions} {verb}."
    body = _first([condition_line(report, j) for j in columns[:SHOWN]], len(columns))
    if problem.fit_intercept:
        body.append(f"  {intercept_line(report)}")
    if not report.optimal:
        body.append("There is no tolerance here. For a solver's rounded output, use exact.prove.")
    return Summary(headline, [*body, reading_note(report.binary)])
