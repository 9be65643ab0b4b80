"""What every result says about itself, written once and rendered as text or HTML."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from typing import Any


def num(value: float, digits: int = 6) -> str:
    """A number as reports print it."""
    return f"{value + 0.0:.{digits}g}"


def digits_apart(one: float, other: float, otherwise: int = 6) -> int:
    """The fewest digits, from 6 to 16, at which two numbers print differently."""
    return next((d for d in range(6, 17) if num(one, d) != num(other, d)), otherwise)


def sample_rows(count: int) -> list[int]:
    """Five positions from the first to the last."""
    return sorted({round(i * (count - 1) / 4) for i in range(5)})


def plural(count: int, noun: str) -> str:
    """`1 point`, `2 points`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Sequence[str], most: int = 5) -> str:
    """The first few items, and how many more there are."""
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(items[:most]) + more


@dataclass(frozen=True)
class Table:
    """Rows of text under a header."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]

    def text(self) -> str:
        lines = [self.header, *self.rows]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        return "\n".join("  " + "  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)

    def html(self) -> str:
        rows = [_row("th", self.header), *(_row("td", row) for row in self.rows)]
        return f"<table>{''.join(rows)}</table>"


def _row(tag: str, cells: Sequence[str], span: int = 1) -> str:
    # The classes keep a notebook from reading a $ in a column's name as mathematics.
    start = f'<{tag} colspan="{span}" class="tex2jax_ignore mathjax_ignore" '
    start += 'style="text-align:left;white-space:pre-wrap">'
    return "<tr>" + "".join(f"{start}{escape(cell)}</{tag}>" for cell in cells) + "</tr>"


@dataclass(frozen=True)
class Summary:
    """A headline, which gives the verdict if there is one, then lines and tables in order."""

    headline: str
    body: Sequence[str | Table] = ()

    def text(self) -> str:
        parts = (part if isinstance(part, str) else part.text() for part in self.body)
        return "\n".join([self.headline, *parts])

    def html(self) -> str:
        rows = [
            _row("td", [part]) if isinstance(part, str) else f"<tr><td>{part.html()}</td></tr>"
            for part in self.body
        ]
        return f"<table>{_row('th', [self.headline])}{''.join(rows)}</table>"


class Displayed(ABC):
    """A result that prints as a short report and renders as a table in a notebook."""

    @abstractmethod
    def summary(self) -> Summary:
        """The report, before it is rendered."""

    def __repr__(self) -> str:
        return self.summary().text()

    def _repr_html_(self) -> str:
        return self.summary().html()

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(repr(self))
