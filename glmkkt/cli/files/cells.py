"""Read the text of a cell as a number."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass

MISSING = {"", "na", "n/a", "nan", "null", "missing", "#n/a", "<na>", "?", "."}
TRUTH = {"true": 1.0, "false": 0.0}
OTHER = {".": ",", ",": "."}

FRACTION = re.compile(r"[.,](?=\d+(?:[eE][-+]?\d+)?\s*$)")
DOUBTFUL = re.compile(r"\s*[-+−]?[1-9]\d{0,2}[.,]\d{3}\s*")
"""1,234 is a little over one in Berlin, and over a thousand in Boston."""
GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([., '\xa0\u202f])\d{3}(\1\d{3})*((?!\1)[.,]\d+)?")


@dataclass(frozen=True)
class Notation:
    """How a file writes its numbers."""

    mark: str = "."
    """The decimal mark."""
    doubtful: str = ","
    """The marks that are refused in a cell like 1,234, because nothing settles their meaning."""

    @classmethod
    def of(cls, cells: Iterable[str], delimiter: str, told: str | None) -> Notation:
        """Follow the first cell that shows its decimal mark, or else what the user has `told`."""
        for cell in cells:
            if (found := FRACTION.search(cell)) and not DOUBTFUL.fullmatch(cell):
                mark = found[0] if cell.count(found[0]) == 1 else OTHER[found[0]]
                return cls(mark, "" if told == mark else OTHER[mark])
        if told:
            return cls(told, "")
        return {",": cls(".", ","), ";": cls(",", ".")}.get(delimiter, cls())

    def plain(self, text: str) -> str:
        """Respell the commonest forms for a reader of plain numbers. It must refuse the others."""
        if self.mark == ",":
            text = text.replace(".", "?").replace(",", ".")
        if "E" in text or "e" in text:
            for word, digit in [
                ("TRUE", " 1 "),
                ("True", " 1 "),
                ("FALSE", " 0 "),
                ("False", " 0 "),
            ]:
                text = text.replace(word, digit)
        return text

    def number(self, cell: str, *, finite: bool = False) -> float:
        """The value of a cell. The ValueError for a bad one completes "This cell ...".

        >>> Notation(",", ".").number("−1.234,5")
        -1234.5
        """
        text = cell.strip().replace("−", "-")
        if text.casefold() in MISSING and (finite or text.casefold() != "nan"):
            raise ValueError(f"is missing ({text!r})" if text else "is empty")
        if text.casefold() in TRUTH:
            return TRUTH[text.casefold()]
        if DOUBTFUL.fullmatch(text) and text[-4] in self.doubtful:
            raise ValueError(
                f"is {text!r}, where {text[-4]!r} could mark decimals or thousands: "
                "pass --decimal point or --decimal comma"
            )
        if (grouped := GROUPED.fullmatch(text)) and grouped[1] != self.mark:
            text = text.replace(grouped[1], "")
        try:
            if "_" in text:  # Python alone reads 1_2 as twelve
                raise ValueError
            value = float(text.replace(",", "."))
        except ValueError:
            raise ValueError(f"is {cell.strip()!r}, which is not a number") from None
        if OTHER[self.mark] in text:
            raise ValueError(f"is {text!r}, but other cells have {self.mark!r} as decimal mark")
        if finite and not math.isfinite(value):
            raise ValueError(f"is {text!r}, but it must be finite")
        return value


def is_number(cell: str) -> bool:
    """Whether the cell is a number under either decimal mark."""
    for mark in OTHER:
        try:
            Notation(mark, "").number(cell)
        except ValueError:
            continue
        return True
    return False


def is_text(cell: str) -> bool:
    """Whether the cell holds words: neither a number nor a sign that one is missing."""
    return cell.strip().casefold() not in MISSING and not is_number(cell)
