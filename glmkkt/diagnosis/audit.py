"""What `explain` and `verify` found."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from glmkkt.checks.report import PathReport, Report
from glmkkt.diagnosis.impact import Impact
from glmkkt.diagnosis.origin import Origin
from glmkkt.display.audit import summarize_audit
from glmkkt.display.summary import Displayed, Summary

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class Audit(Displayed):
    """The verdict on a fit or a path, why it fails, and how much that matters."""

    report: Report | PathReport
    optimal: bool
    causes: set[str]
    implied_lam: float | None
    impact: Impact
    origin: Origin | None

    def __bool__(self) -> bool:
        return self.optimal

    @property
    def excess(self) -> float:
        return self.impact.excess

    @property
    def relative_excess(self) -> float:
        return self.impact.relative_excess

    @property
    def max_coef_error(self) -> float:
        return float(self.impact.errors.max())

    def to_dict(self) -> dict[str, Any]:
        """The findings as strict JSON allows them: a number that is not finite becomes None."""
        fit = self.impact.fit
        numbers = {
            "lam": fit.lam,
            "implied_lam": self.implied_lam,
            "tol": fit.tol,
            "relative_residual": fit.relative_residual,
            "residual": fit.residual,
            "objective": fit.objective,
            "excess": self.excess,
            "relative_excess": self.relative_excess,
            "max_coef_error": self.max_coef_error,
        }
        finite = {k: v if v is not None and np.isfinite(v) else None for k, v in numbers.items()}
        return {"optimal": self.optimal, "causes": sorted(self.causes), **finite}

    def summary(self) -> Summary:
        return summarize_audit(self)

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the report."""
        return self.report.plot(ax)
