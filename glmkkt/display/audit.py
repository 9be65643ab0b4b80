"""Audits in words."""

from __future__ import annotations

from typing import TYPE_CHECKING

from glmkkt.display.problem import formula
from glmkkt.display.summary import Summary, num

if TYPE_CHECKING:
    from glmkkt.diagnosis.audit import Audit


def summarize_audit(audit: Audit) -> Summary:
    fit = audit.impact.fit
    verdict = "OPTIMAL" if audit.optimal else f"NOT OPTIMAL ({', '.join(sorted(audit.causes))})"
    return Summary(
        f"{verdict}: the objective can be lowered by {num(audit.relative_excess, 2)} of itself.",
        [f"Checked: {formula(fit.problem, fit.lam)}."],
    )
