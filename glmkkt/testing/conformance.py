"""Search for an input on which a solver is wrong."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

from hypothesis import HealthCheck, Phase, Verbosity, given, settings
from hypothesis import seed as seeded

from glmkkt.display.conformance import failure_message, summarize_conformance
from glmkkt.display.summary import Displayed, Summary
from glmkkt.model import inputs
from glmkkt.testing import catalog
from glmkkt.testing.allowance import Allowance
from glmkkt.testing.case import Case, Scope
from glmkkt.testing.recipes import Recipe
from glmkkt.testing.reproduction import reproduction
from glmkkt.testing.shrink import shrink
from glmkkt.testing.strategies import recipes
from glmkkt.testing.trial import Examiner, Fault, Solver


class SolverFailure(AssertionError):
    """A solver is wrong on `case`. `reproduction` holds the lines to paste."""

    case: Case
    kind: str
    causes: frozenset[str]
    reproduction: str


@dataclass(frozen=True, eq=False, repr=False)
class Conformance(Displayed):
    """What a solver that passed was tested on."""

    scope: Scope
    tol: float
    n_cases: int
    excused: tuple[str, ...]
    """The cases that it missed by no more than a correct solver may."""
    extreme_units: bool
    """Whether it was also tested on columns in very small and very large units."""

    def summary(self) -> Summary:
        return summarize_conformance(self)


@inputs.refuses_alpha
def check_solver(
    solver: Solver,
    *,
    family: str = "gaussian",
    lasso_only: bool = False,
    fit_intercept: bool = True,
    standardized: bool = False,
    tol: float = 1e-5,
    max_examples: int = 40,
    seed: int = 0,
) -> Conformance:
    """Search for an input on which `solver(X, y, lam, l1_ratio) -> (coef, intercept)` is wrong.

    The solver must minimize mean loss + lam (l1_ratio Σ|b| + (1 - l1_ratio) Σb²/2), with a free
    intercept and on the columns as given. Any minimizer passes. It meets the designed cases,
    then up to `max_examples` from Hypothesis. A wrong answer, an exception, NaN or a change to
    X or y raises an AssertionError with a shrunken case and lines that reproduce it.

    For a simpler solver, `lasso_only` keeps l1_ratio at 1, `fit_intercept=False` drops the
    intercept, and `standardized` gives only columns with mean 0 and mean square 1.

    >>> def lazy(X, y, lam, l1_ratio):
    ...     return [0] * X.shape[1], y.mean()
    >>> check_solver(lazy)
    Traceback (most recent call last):
    glmkkt.testing.conformance.SolverFailure: FAILED: lazy returns a fit that is not optimal...
    """
    __tracebackhide__ = True
    if not callable(solver):
        kind = type(solver).__name__
        raise TypeError(f"solver is a {kind}, but it must be a function of (X, y, lam, l1_ratio).")
    scope = Scope(family, lasso_only, fit_intercept, standardized)
    examiner = Examiner(solver, inputs.number("tol", tol, 0))
    drawn = _drawn(
        scope, inputs.count("max_examples", max_examples, 0), inputs.count("seed", seed, 0)
    )
    n_cases, excused = 0, []

    def solves(name: str, case: Case) -> bool:
        __tracebackhide__ = True
        nonlocal n_cases
        n_cases += 1
        if fault := examiner.attempt(case):
            if not examiner.excuses(fault):
                fault = shrink(examiner, fault)
                raise _failure(examiner, fault, name) from fault.error
            excused.append(name)
        return not fault

    for name, recipe in catalog.TAME + catalog.BY_FAMILY[family]:
        solves(name, recipe.build(scope))
    for case in drawn:
        solves("a random mixture of traits", case)
    for name, recipe in catalog.STEEP[family]:
        solves(name, recipe.build(scope))
    name, recipe = catalog.PROBE
    if not standardized and solves(name, recipe.build(scope)):
        examiner = replace(examiner, rescales=True)
        for name, recipe in catalog.UNITS:
            solves(name, recipe.build(scope))
    return Conformance(scope, examiner.tol, n_cases, tuple(excused), examiner.rescales)


def _drawn(scope: Scope, count: int, seed: int) -> Iterator[Case]:
    """Cases from Hypothesis, less those on which a plain method would be slow."""
    found: list[Recipe] = []

    @seeded(seed)
    @settings(
        settings.get_profile("default"),
        max_examples=max(count, 1),
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
        verbosity=Verbosity.quiet,
    )
    @given(recipes())
    def draw(recipe: Recipe) -> None:
        found.append(recipe)

    draw()
    cases = (recipe.build(scope) for recipe in found[:count])
    yield from (case for case in cases if Allowance(case).slowness < 1e-9)


def _failure(examiner: Examiner, fault: Fault, origin: str) -> SolverFailure:
    name, lines = reproduction(examiner, fault)
    failure = SolverFailure(failure_message(name, fault, origin, None, lines))
    failure.case, failure.kind, failure.reproduction = fault.case, fault.kind, lines
    failure.causes = frozenset()
    return failure
