"""Make a failing case as small and as round as it can be while it still fails."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glmkkt.testing.case import Case, rounded
from glmkkt.testing.trial import Examiner, Fault

CALLS = 400
"""The most times that the solver is called."""


def shrink(examiner: Examiner, fault: Fault) -> Fault:
    """Take each simpler case that fails in the same way, until there is none."""
    tried = {_key(fault.case)}

    def first_failure(simplify: Callable[[Case], Iterator[Case]]) -> Fault | None:
        for case in simplify(fault.case):
            if len(tried) > CALLS:
                break
            if _key(case) not in tried and case.proper:
                tried.add(_key(case))
                found = examiner.attempt(case)
                if found and _alike(found, fault) and not examiner.excuses(found):
                    return found
        return None

    before = None
    while fault is not before:
        before = fault
        for simplify in (_fewer_columns, _fewer_rows, _rounder_arrays, _rounder_penalty, _entries):
            while simpler := first_failure(simplify):
                fault = simpler
    return fault


def _alike(new: Fault, old: Fault) -> bool:
    """The same kind of fault, not much fainter, and with the same cause.

    On a tiny case almost any error looks like a wrong lam, so a cause may not change.
    """
    same_kind = new.kind == old.kind and type(new.error) is type(old.error)
    return same_kind and new.size >= min(old.size / 3, 0.01) and new.causes == old.causes


def _key(case: Case) -> tuple[Any, ...]:
    arrays = (case.columns, case.y)
    return (*(a.tobytes() for a in arrays), case.columns.shape, case.lam, case.l1_ratio)


def _subsets(size: int, least: int) -> Iterator[NDArray[np.intp]]:
    """Leave out a half, then a quarter, and so on down to one at a time."""
    width = size // 2
    while width and width >= size // 32:
        for start in reversed(range(0, size, width)):
            kept = np.delete(np.arange(size), slice(start, start + width))
            if len(kept) >= least:
                yield kept
        width //= 2


def _fewer_columns(case: Case) -> Iterator[Case]:
    for kept in _subsets(case.columns.shape[1], 1):
        yield replace(case, columns=case.columns[:, kept])


def _fewer_rows(case: Case) -> Iterator[Case]:
    for kept in _subsets(len(case.y), 2):
        fewer = replace(case, columns=case.columns[kept], y=case.y[kept])
        yield fewer
        if len(kept) < 12:  # the rows that went may have been what lifted C above lam
            yield replace(fewer, lam=float(rounded(case.lam / 3, 1)))


def _rounder_arrays(case: Case) -> Iterator[Case]:
    for name in ("columns", "y"):
        values = getattr(case, name)
        if values.dtype.kind == "i":
            yield replace(case, **{name: values.astype(float)})
        for simpler in (np.round(values) + 0, rounded(values, 1), rounded(values, 2)):
            yield replace(case, **{name: simpler.astype(values.dtype)})


def _rounder_penalty(case: Case) -> Iterator[Case]:
    for l1_ratio in (1.0, 0.5):
        if _clutter(l1_ratio) < _clutter(case.l1_ratio) or l1_ratio == 1:
            yield replace(case, l1_ratio=l1_ratio)
    power = float(f"1e{np.floor(np.log10(case.lam)):.0f}")
    for lam in (1.0, 0.5, 0.1, power, *(float(rounded(case.lam, k)) for k in (1, 2, 3))):
        if _clutter(lam) < _clutter(case.lam):
            yield replace(case, lam=lam)


def _entries(case: Case) -> Iterator[Case]:
    """Simplify one number at a time, once there are few enough to read."""
    if case.columns.size > 40:
        return
    for name in ("y", "columns"):
        values = getattr(case, name)
        for index, value in np.ndenumerate(values):
            for simpler in (0, 1, np.sign(value), rounded(value, 1), np.trunc(value / 2)):
                if _clutter(simpler) < _clutter(value):
                    changed = values.copy()
                    changed[index] = simpler
                    yield replace(case, **{name: changed})


def _clutter(value: Any) -> tuple[int, float]:
    """Shorter numbers are simpler, and then smaller ones."""
    return len(f"{float(value):.12g}"), abs(float(value))
