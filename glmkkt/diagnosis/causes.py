"""Decide why a fit fails, and why each point of a path does."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from glmkkt.diagnosis.conventions import Convention
from glmkkt.diagnosis.impact import Impact
from glmkkt.diagnosis.looseness import is_negligible, is_on_record, sign_of_looseness
from glmkkt.diagnosis.origin import Origin
from glmkkt.diagnosis.readings import Reading, Variants
from glmkkt.diagnosis.rounding import Grid, Rounding
from glmkkt.diagnosis.search import Search
from glmkkt.model.problem import Problem

MOST_SEARCHES = 8
"""On a path, only this many points are tried on other data. All are tried on other penalties."""


@dataclass(frozen=True)
class Account:
    """One explanation of a fit. With none of its parts, the cause is unknown."""

    convention: Convention | None = None
    grid: Grid | None = None
    """The precision that the numbers were rounded to."""
    looseness: str | None = None
    """The test by which the fit stopped early."""
    solved_at: float | None = None
    """The lam that the library's own records give for the fit."""

    @property
    def causes(self) -> frozenset[str]:
        parts = {
            "rounded": self.grid,
            "stopped_early": self.looseness,
            "lambda": self.solved_at is not None,
        }
        found = frozenset(name for name, present in parts.items() if present)
        return found | (self.convention.causes if self.convention else set()) or frozenset(
            {"unknown"}
        )


class Detective:
    """Explains fits of one problem. What it establishes at one lam, it tries first at the next."""

    def __init__(self, problem: Problem, origin: Origin | None) -> None:
        self.origin, self.variants = origin, Variants(problem)
        self.known: list[Convention] = []
        self.searches = 0
        self.has_tested = False

    def accounts(self, impact: Impact) -> tuple[Account, ...]:
        """The best account of a failing fit, then any that the numbers cannot tell from it."""
        if impact.fit.no_minimizer or not np.isfinite(impact.fit.objective + impact.fit.scale):
            return (Account(),)
        with np.errstate(all="ignore"):  # an absurd reading may overflow, and then it loses
            found = self._accounts(impact)
        self.has_tested |= len(found) == 1
        return tuple({account.causes: account for account in reversed(found)}.values())[::-1]

    def _accounts(self, impact: Impact) -> list[Account]:
        fit, origin = impact.fit, self.origin
        if origin and origin.solved_at is not None:
            return [Account(solved_at=origin.solved_at)]
        rounding = Rounding.of(fit)
        if rounding and rounding.fine and rounding.gives(impact, 0.51):
            return [Account(grid=rounding.grid)]
        if is_on_record(impact, origin):
            return [Account(looseness="records")]

        search = Search(fit, self.variants, origin.recorded if origin else frozenset())
        if conventions := self._recall(search) or self._search(search):
            # Stopping early shrinks a fit much as a ridge term does; the library knows which.
            doubted = origin and origin.evidence and conventions[0].causes & origin.recorded
            if doubted and (sign := sign_of_looseness(impact, search, origin)):
                return [Account(looseness=sign)]
            return [_with_rounding(one, rounding) for one in conventions]
        if rounding and (account := _as_rounded(impact, search, rounding)):
            return [account]
        if found := self._on_nonzeros(search):
            return [Account(one, looseness="records") for one in found]
        sign = sign_of_looseness(impact, search, origin)
        return self._guesses(search, sign) or [Account(looseness=sign)]

    def _recall(self, search: Search) -> list[Convention]:
        """A convention from elsewhere on the path, if it holds here too."""
        for known in self.known:
            here = search.retest(known)
            if here and here.misfit <= min(
                max(here.allowance, 10 * known.misfit), 1.5 * search.stated.misfit
            ):
                return [here]
        return []

    def _search(self, search: Search) -> list[Convention]:
        self.searches += 1
        found = search.best(
            self.variants.readings if self.searches <= MOST_SEARCHES else [Reading()]
        )
        self.known += found[:1]
        if found and len(search.active) == 1 and len(found[0].causes) == 1:
            # One equation is met by some lam, whatever else meets it.
            mixed = 0 < search.fit.problem.l1_ratio < 1
            found += [one for one in search.untested() if mixed or "lambda" in one.causes]
        return found

    def _on_nonzeros(self, search: Search) -> list[Convention]:
        """A mistyped setting, on a fit that its library also left with zeros frozen."""
        if not (self.origin and self.origin.same_data):
            return []
        found = search.best([Reading()], trust_zeros=False)
        return [one for one in found if one.spare >= 2]

    def _guesses(self, search: Search, sign: str | None) -> list[Account]:
        """Everything that could explain a fit with too few nonzeros to test anything on."""
        origin = self.origin
        doubtful = not origin or (origin.same_data is not False and not sign)
        if self.has_tested or not doubtful or (sign and len(search.active) > 1):
            return []
        if is_negligible(search) and search.stated.misfit <= search.stated.allowance / 50:
            return []
        guesses = [Account(one) for one in search.untested()]
        if guesses and not origin and (sign or not len(search.active)):
            guesses.append(Account(looseness=sign or "unmoved"))
        return guesses


def _with_rounding(one: Convention, rounding: Rounding | None) -> Account:
    """Add `rounded` to a convention if that is what keeps it from holding exactly."""
    if rounding and not one.exact and rounding.leaves(one.misfit):
        return Account(one, rounding.grid)
    return Account(one)


def _as_rounded(impact: Impact, search: Search, rounding: Rounding) -> Account | None:
    """Rounding as the cause, where the digits are very few or are not all the optimum's."""
    if rounding.gives(impact, 0.51):
        return Account(grid=rounding.grid)
    if not rounding.leaves(search.stated.misfit) or impact.infeasible:
        return None
    # Digits that are far out, with no violations to show for it, are out along a flat direction.
    return Account(grid=rounding.grid, looseness=None if rounding.gives(impact, 4) else "flat")
