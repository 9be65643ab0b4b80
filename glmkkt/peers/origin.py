"""An adapter's account of a fit, with what the fit's own records prove."""

from dataclasses import dataclass

from glmkkt.diagnosis import origin


@dataclass(frozen=True)
class Origin(origin.Origin):
    same_data: bool | None = None
    stated: frozenset[str] = frozenset()
    solved_at: float | None = None
