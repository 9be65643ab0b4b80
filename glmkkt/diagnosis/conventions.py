"""Search for the problem that a fit does solve.

A convention is a reading of the data, a scale for the penalty and a rule for its strengths. Its
misfit is the rms violation of the KKT conditions that it implies. Any extra cause or fitted number
lowers that a little by chance, so each has a price: a factor by which it must lower the misfit.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from glmkkt.checks.report import Report
from glmkkt.checks.verdict import movements
from glmkkt.diagnosis.readings import Reading, Variants, View, Viewer
from glmkkt.diagnosis.strengths import Rule, Strengths
from glmkkt.model.arrays import Floats, Indices
from glmkkt.model.penalty import Penalty

MOST_CAUSES = 3
TIE = 1.25
"""Conventions whose scores are within this factor cannot be told apart."""


def price(n_causes: Floats | int, n_fitted: Floats | int, spare: Floats | int) -> Floats:
    """The factor that a misfit is multiplied by. With few spare equations, luck is cheaper."""
    root = 1 / np.maximum(spare, 1)
    return np.maximum(2.5, 40**root) ** n_causes * np.maximum(3.0, 20**root) ** n_fitted


@dataclass(frozen=True)
class Convention:
    """An account of a fit, and how well it holds."""

    reading: Reading
    scale: str
    """What the penalty sees: the columns as "stated", "raw", or standardized with "n" or "n - 1"."""
    rule: Rule
    l1: float
    l2: float
    lam: float
    """The strength that the solver was given."""
    spare: int
    """How many more equations there were than fitted numbers."""
    active_misfit: float
    """The rms violation of the equations, in the units of y."""
    misfit: float
    """The same, with the violations of the zeros added in."""
    allowance: float
    """The most misfit that a solver's own looseness can plausibly leave."""
    price: float

    @cached_property
    def causes(self) -> frozenset[str]:
        scaled = {"standardization"} if self.scale != "stated" else set()
        return self.reading.causes | self.rule.causes | scaled

    @property
    def l1_ratio(self) -> float:
        return self.l1 / (self.l1 + self.l2 or 1.0)

    @property
    def score(self) -> float:
        return self.misfit * self.price

    @property
    def holds(self) -> bool:
        return self.misfit <= self.allowance


class Search:
    """Tests conventions on one fit. With `trust_zeros=False`, only its nonzeros are evidence."""

    def __init__(self, fit: Report, variants: Variants, trust_zeros: bool = True) -> None:
        self.fit, self.variants, self.trust_zeros = fit, variants, trust_zeros
        self.viewer, loss = Viewer(fit, variants), fit.problem.loss
        self.floor = min(fit.tol, 1e-6) * min(fit.scale, loss.sigma) / 4 + fit.floor
        """Misfits below this are all equally good."""
        self._strengths: dict[bool, Strengths] = {}
        self._all: list[Convention] | None = None

    @cached_property
    def active(self) -> Indices:
        """The coefficients whose condition is an equation: not zero, dust or at a limit."""
        b, problem = self.fit.coef, self.fit.problem
        size = np.abs(b) * problem.loss.spread
        inside = (b > problem.lower * (1 - 1e-9)) & (b < problem.upper * (1 - 1e-9))
        return np.flatnonzero(inside & (size > 1e-5 * size.max()))

    @cached_property
    def stated(self) -> Convention:
        """The problem as it was stated."""
        view = self.viewer.view(Reading())
        assert view is not None
        return next(self._test(Reading(), view, "stated", np.inf, only=Rule()))

    def retest(self, known: Convention) -> Convention | None:
        """Try a convention that was found at another lam."""
        view = self.viewer.view(known.reading)
        found = self._test(known.reading, view, known.scale, np.inf, known.rule) if view else None
        return next(found, None) if found else None

    def best(self, readings: Sequence[Reading]) -> list[Convention]:
        """The best convention that beats the stated one and holds, then any that tie with it."""
        bar, found = self.stated.score, []
        for reading in readings:
            if self.floor * price(len(reading.causes), 0, 99) > TIE * bar:
                break
            view = self.viewer.view(reading)
            for scale in self._scales(reading) if view else ():
                assert view is not None
                for one in self._test(reading, view, scale, TIE * bar):
                    if one.holds and one.spare > 0 and self._improves(one):
                        found.append(one)
                        bar = min(bar, one.score)
        found.sort(key=lambda one: one.score)
        if not found or found[0].score >= self.stated.score:
            return []
        size = len(found[0].causes)
        return [one for one in found if one.score <= TIE * bar and len(one.causes) == size]

    def untested(self) -> list[Convention]:
        """Another lam, or another mix, where too few coefficients are active to refute it."""
        view, found = self.viewer.view(Reading()), []
        assert view is not None
        for rule in (Rule("free"), Rule(mix="free")):
            found += self._test(Reading(), view, "stated", np.inf, rule)
        limit = max(self.stated.misfit / 30, self.floor)
        return [one for one in found if one.spare <= 1 and one.holds and one.misfit <= limit]

    def _improves(self, one: Convention) -> bool:
        """Whether it explains the equations better, and does not merely excuse the zeros."""
        if one.rule.factor == "refit" and not self.fit.lam:
            return True
        return 2 * one.active_misfit <= self.stated.active_misfit

    def _scales(self, reading: Reading) -> list[str]:
        if self.fit.problem.standardize:
            return ["stated", "raw", *self.variants.divisors[1:]]
        divisors = [reading.unscaled] if reading.unscaled else self.variants.divisors
        return ["stated", *divisors]

    def _sizes(self, reading: Reading, scale: str) -> Floats:
        """s[j] in the objective."""
        problem = self.fit.problem
        if scale == "raw" or (scale == "stated" and not problem.standardize):
            return np.broadcast_to(1.0, problem.p)
        return self.variants.sd(reading, "n" if scale == "stated" else scale)

    def _rules(self, reading: Reading) -> Strengths:
        if reading.unweighted not in self._strengths:
            sd = self.variants.response_sd(reading)
            self._strengths[reading.unweighted] = Strengths(self.fit.problem, self.fit.lam, sd)
        return self._strengths[reading.unweighted]

    def _equations(self, reading: Reading, view: View, sizes: Floats) -> tuple[Floats, Floats]:
        """(terms, C) such that (l1, l2) @ terms = C, in the units of y. The intercept is last."""
        problem, j = self.fit.problem, self.active
        b, s = view.coef[j], sizes[j]
        table = np.zeros((3, len(j) + 1))
        table[:2, :-1] = problem.penalty_factor[j] * s * np.array([np.sign(b), s * b])
        table[2, :-1] = view.correlations[j]
        table[:, :-1] /= problem.loss.spread[j]
        if reading.intercept != "penalized":
            table[2, -1] = view.pull
        elif view.level:
            k = reading.constant
            table[:, -1] = np.sign(view.level) / k, view.level / k**2, view.pull
        return table[:2], table[2]

    def _test(
        self, reading: Reading, view: View, scale: str, bar: float, only: Rule | None = None
    ) -> Iterator[Convention]:
        """The rules that score under `bar` with this reading and scale, or else `only` one."""
        sizes, rules = self._sizes(reading, scale), self._rules(reading)
        terms, C = self._equations(reading, view, sizes)
        if not np.isfinite(terms.sum() + C.sum()):
            return
        n_equations, n_causes = len(self.active), len(reading.causes) + (scale != "stated")
        units = np.abs(terms).max(axis=1) + 1e-300
        plane = np.linalg.lstsq(terms.T / units, C)[0] / units
        least = np.linalg.norm(C - plane @ terms) / np.sqrt(max(n_equations, 1))
        if only is None and max(least, self.floor) * price(n_causes, 0, n_equations) > bar:
            return

        strengths = rules.estimate(terms, C, plane)
        gradients = strengths @ terms
        squares = np.square(C - gradients).sum(axis=1)
        spare = n_equations - rules.n_fitted
        counts = np.maximum(spare, 1)
        misfits = np.maximum(np.sqrt(squares / counts), self.floor)
        prices = price(n_causes + rules.n_causes, rules.n_fitted, spare)
        scores = np.where(n_causes + rules.n_causes <= MOST_CAUSES, misfits * prices, np.inf)
        chosen = [r for r in np.argsort(scores)[:8] if scores[r] <= bar]
        if only is not None:
            chosen = [r for r, rule in enumerate(rules.rules) if rule == only]
        for r in chosen:
            if only is None and scores[r] > bar:
                return
            rule, (l1, l2) = rules.rules[r], strengths[r]
            if not n_equations and rule.factor == "free":
                l1, l2 = self._least_strengths(view, sizes, rules.directions[r])
            others = 0.0
            if self.trust_zeros and rule.factor != "refit":
                others = self._other_squares(reading, view, sizes, l1, l2)
            misfit = max(np.sqrt((squares[r] + others) / counts[r]), self.floor)
            gradient = np.linalg.norm(gradients[r]) / np.sqrt(max(n_equations, 1))
            allowance = max(0.05 * gradient, 0.005 * min(view.scale, self.fit.problem.loss.sigma))
            numbers = map(float, (misfits[r], misfit, max(allowance, self.floor), prices[r]))
            lam = float(l1 + l2) / rules.totals.get(rule.mix, 1.0)
            found = Convention(
                reading, scale, rule, float(l1), float(l2), lam, int(spare[r]), *numbers
            )
            if found.holds and found.spare > 0 and self._improves(found) if only is None else False:
                bar = min(bar, TIE * found.score)
            yield found

    def _least_strengths(self, view: View, sizes: Floats, mix: Floats) -> Floats:
        """With no equations, the weakest penalty that holds every zero in place."""
        problem = self.fit.problem
        C, weight = view.correlations, problem.penalty_factor * sizes * mix[0]
        push = np.maximum(C * (problem.upper > 0), -C * (problem.lower < 0))
        held = (view.coef == 0) & (weight > 0)
        return np.max(push[held] / weight[held], initial=0.0) * mix

    def _other_squares(
        self, reading: Reading, view: View, sizes: Floats, l1: float, l2: float
    ) -> float:
        """The squared violations of the conditions that are not equations."""
        problem = self.fit.problem
        weight = problem.penalty_factor * sizes
        live = (np.abs(view.correlations) > l1 * weight) | (view.coef != 0)
        live[self.active] = False
        total = 0.0
        if (j := np.flatnonzero(live)).size:
            penalty = Penalty(
                l1 * weight[j], l2 * weight[j] * sizes[j], problem.lower[j], problem.upper[j]
            )
            moved = movements(
                problem.loss, problem.loss.spread[j], penalty, view.coef[j], view.correlations[j]
            )
            total = float(moved @ moved)
        if reading.intercept == "penalized" and not view.level:
            total += max(abs(view.pull) - l1 / reading.constant, 0.0) ** 2
        return total
