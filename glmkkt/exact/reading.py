"""Read what callers pass as exact numbers, and hand results back as sympy's."""

from __future__ import annotations

import math
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
import sympy
from numpy.typing import NDArray

from glmkkt.exact.irrational import Irrational
from glmkkt.model import inputs
from glmkkt.model.problem import Problem

Number: TypeAlias = Any
"""A Fraction or an Irrational. A limit may also be an infinite float."""
Numbers: TypeAlias = NDArray[Any]
"""An array of exact numbers, on which NumPy calls Python's own arithmetic."""

ZERO: Number = Fraction(0)
ONE: Number = Fraction(1)


def _ratio(value: Any, binary: bool) -> tuple[Any, int]:
    if isinstance(value, float | np.floating):
        return value.as_integer_ratio() if binary else Decimal(str(value)).as_integer_ratio()
    if isinstance(value, np.integer | np.bool_):
        return int(value), 1
    if isinstance(value, sympy.Basic):
        reading = {x: sympy.Rational(x if binary else str(x)) for x in value.atoms(sympy.Float)}
        value = sympy.expand(value.xreplace(reading))
        return (value.p, value.q) if value.is_Rational else (Irrational(value), 1)
    return (value, 1) if isinstance(value, Irrational) else value.as_integer_ratio()


def exact(value: Any, binary: bool = False) -> Number:
    """A float is the decimal it prints as or, with `binary`, the value that is stored.

    >>> exact(0.4), exact(0.4, binary=True)
    (Fraction(2, 5), Fraction(3602879701896397, 9007199254740992))
    """
    if isinstance(value, float | np.floating | Decimal | sympy.Basic) and math.isinf(value):
        return float(value)
    numerator, denominator = _ratio(value, binary)
    return numerator * Fraction(1, denominator)


def exact_array(values: Iterable[Any], binary: bool = False) -> Numbers:
    """`exact`, for each of the values."""
    return np.array([exact(value, binary) for value in values], dtype=object)


def filled(size: int, value: Number = ZERO) -> Numbers:
    """A vector that repeats one exact number."""
    return np.full(size, value, dtype=object)


def whole_numbers(values: Numbers, binary: bool = False) -> tuple[Numbers, int]:
    """Numerators over one denominator: sums of them need no reducing, so they are fast.

    >>> whole_numbers(np.array([0.5, 1.2]))
    (array([5, 12], dtype=object), 10)
    """
    cells = values.tolist() if values.dtype == float else values
    ratios = [_ratio(cell, binary) for cell in cells]
    common = math.lcm(*{denominator for _, denominator in ratios})
    return np.array([top * (common // bottom) for top, bottom in ratios], dtype=object), common


def read_number(name: str, value: Any, binary: bool, low: float = -math.inf) -> Number:
    """A caller's finite number of at least `low`."""
    inputs.number(name, value, low)
    number = exact(inputs.as_array(name, value).reshape(-1)[0], binary)
    if number < low:  # by too little for a float to show
        raise ValueError(f"{name} is just below {low:g}, but it must be at least {low:g}.")
    return number


def read_coef(problem: Problem, coef: Any, binary: bool) -> Numbers:
    """A caller's slopes."""
    cells = inputs.as_array("coef", inputs.by_name("coef", coef, problem.names))
    inputs.vector("coef", cells, problem.p, "column")
    return exact_array(cells.reshape(-1), binary)


def to_sympy(values: Iterable[Number]) -> list[Any]:
    """The values as sympy numbers."""
    return [sympy.sympify(value) for value in values]
