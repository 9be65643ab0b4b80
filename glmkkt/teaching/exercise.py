"""What an exercise asks for, and what comes back from a student's file."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

Case = Mapping[str, Any]
"""The arguments of one call, in order."""


@dataclass(frozen=True)
class Attempt:
    """What one call returned, or one variable held, as plain numbers, text and lists."""

    case: Case
    value: Any = None
    blank: bool = False
    error: str | None = None
    printed: str = ""
    changed: str | None = None
    """The name of an array that the call overwrote."""
    calls: Sequence[Sequence[Any]] = ()
    """The calls that it made to a solver that it was lent."""


@dataclass(frozen=True)
class Mistake:
    """A known misconception, and what to think about in order to get past it."""

    name: str
    advice: str


Made = frozenset[Mistake]
"""Mistakes that are made together."""

NONE: Made = frozenset()


class Wrong(Exception):
    """A judge's objection, in words for the student, with the mistake if the judge saw it made."""

    def __init__(self, message: str, mistake: Mistake | None = None) -> None:
        super().__init__(message)
        self.mistake = mistake


Judge = Callable[[Attempt], None]
"""Returns if the attempt is right, and raises `Wrong` if it is not."""


@dataclass(frozen=True)
class Task:
    """A function to call on each of `cases`, smallest first; or, without cases, variables to read.

    Several variables that are judged together are named as "G, a, lam". Each of `suspects` pairs
    some mistakes with a judge that accepts what they would give, the fewest mistakes first.
    """

    name: str
    judge: Judge
    suspects: Sequence[tuple[Made, Judge]] = ()
    cases: Sequence[Case] = ()


@dataclass(frozen=True)
class Exercise:
    """One rung of the ladder, which the student answers in the file `name`.py."""

    name: str
    kind: str
    tasks: Sequence[Task]
    hints: Sequence[str]

    @property
    def number(self) -> int:
        return int(self.name[:2])
